//! What the built-in SPIR-V path refuses, and what it gets past the backend.

use hipspv_tests::{Project, Run, command, tools};
use insta::assert_snapshot;

fn project(name: &str, source: &str) -> Project {
    let settings = "sources = ['k é.hip']\ntargets = ['spirv64']";
    let project = Project::new(
        env!("CARGO_BIN_EXE_build-script"),
        &format!("lowering-{name}"),
        settings,
    );
    project.write("k é.hip", format!("#include <hip/hip_runtime.h>\n{source}"));
    project
}

/// The error for a kernel whose body is on line 4, after `declarations` on line 2.
fn refusal(declarations: &str, body: &str) -> String {
    let source = format!("{declarations}\n__global__ void k(int *x) {{\n  {body}\n}}\n");
    let error = project("refusal", &source).error();
    let lines = error
        .lines()
        .filter(|line| line.contains("error: ") || line.contains("rdc"));
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn what_devices_cannot_do_is_an_error_at_its_line() {
    let fib =
        "namespace n { __device__ int fib(int i) { return i < 2 ? i : fib(i - 1) + fib(i - 2); } }";
    let large =
        "struct L { char c[70000]; }; __global__ void large(L l, char *x) { *x = l.c[*x]; }";
    let errors = [
        refusal(fib, "*x = n::fib(*x);"),
        refusal("__device__ int (*step)(int);", "*x = step(*x);"),
        refusal(
            "struct B { __device__ virtual int f(); };",
            "*x = ((B *)x)->f();",
        ),
        refusal("", r#"asm volatile("s_sleep 1");"#),
        refusal("", "*(void **)x = malloc(*x);"),
        refusal("", "*(int **)x = new int;"),
        refusal(
            "",
            "volatile char *v = (char *)__builtin_alloca(*x); *x = v[1];",
        ),
        refusal("", "*x = tex1Dfetch<int>(0, 1);"),
        refusal("__managed__ int m;", "*x = m;"),
        refusal("", "printf((const char *)x, 1);"),
        refusal("", r#"printf("%*d", x[0], x[1]);"#),
        refusal("namespace n { extern __device__ int v; }", "*x = n::v;"),
        refusal(large, ""),
    ];
    assert_snapshot!("refusals", errors.join("\n"));
}

/// Each of these crashes the backend, or makes it write an invalid module.
const AWKWARD: &str = r#"
struct Node { Node *next; long address; };
__device__ Node node = {&node, (long)&node};
struct __attribute__((packed)) Bits { unsigned low : 20, high : 4; };
__device__ int never_called(int i) { return i < 2 ? i : never_called(i - 1) + never_called(i - 2); }
__global__ void k(int *x, Bits *bits) {
  asm volatile("" : "+r"(x[0]) : : "memory");
  x[1] = __builtin_add_overflow(x[2], x[3], x + 4) + __builtin_bitreverse32(x[5]);
  if (bits->high > 2) bits->low += node.next->address;
}
"#;

#[test]
fn awkward_code_gives_a_valid_module_that_needs_no_extension() {
    let project = project("awkward", AWKWARD);
    let built = project.build();
    let image = built.image("spirv64");
    project.write("k.spv", image);
    command(tools::Prefix::Spirv.join("bin/spirv-val"))
        .arg(project.join("k.spv"))
        .succeeds();
    assert!(!String::from_utf8_lossy(image).contains("SPV_"));
}

/// Whether a kernel with this body is made to run in rounds, which is slower.
fn runs_in_rounds(body: &str) -> bool {
    let source = format!(
        "__global__ void k(int n, int *x) {{\n{body}\n__syncthreads(); x[threadIdx.x] += n; }}"
    );
    let project = project("rounds", &source);
    project.write("k.spv", project.build().image("spirv64"));
    let assembly = command(tools::Prefix::Spirv.join("bin/spirv-dis"))
        .arg(project.join("k.spv"))
        .succeeds();
    assembly.stdout.contains("OpSwitch")
}

#[test]
fn only_threads_that_leave_apart_cost_rounds() {
    assert!(runs_in_rounds("if (threadIdx.x >= n) return;"));
    assert!(runs_in_rounds("assert(x[threadIdx.x] > 0);"));
    assert!(!runs_in_rounds(
        "if (blockIdx.x >= n) return; assert(*x > 0);"
    ));
    assert!(!runs_in_rounds(
        "for (int i = *x; i > 0; i /= 2) { if (threadIdx.x < i) x[threadIdx.x] += x[i]; __syncthreads(); }"
    ));
    assert!(!runs_in_rounds(
        "for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = i;"
    ));
}
