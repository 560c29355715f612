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
        refusal("", "*x = (_BitInt(100)(x[1]) << x[2]) / x[3];"),
        refusal(
            "template <class T> using V = T __attribute__((ext_vector_type(6)));",
            "*(V<int> *)x = __builtin_masked_load(*(V<bool> *)x, x + 8);",
        ),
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

/// The project's module as text, after a check that it is valid.
#[track_caller]
fn valid_module(project: &Project) -> String {
    project.write("k.spv", project.build().image("spirv64"));
    let run = |tool| {
        command(tools::Prefix::Spirv.join(tool))
            .arg(project.join("k.spv"))
            .succeeds()
    };
    run("bin/spirv-val");
    run("bin/spirv-dis").stdout
}

#[test]
fn awkward_code_gives_a_valid_module_that_needs_no_extension() {
    assert!(!valid_module(&project("awkward", AWKWARD)).contains("SPV_"));
}

/// The backend takes each of these without a word, and gets it wrong.
#[test]
fn what_the_backend_lets_through_is_mended() {
    let six = "using V = int __attribute__((ext_vector_type(6))); *x = (*(V *)x * 3)[x[9]];";
    let aligned = "alignas(128) volatile int a[4]; a[*x] = 1;";
    for (body, text, is_wanted) in [
        (six, "OpTypeVector", false),
        ("*(_Float16 *)x *= 3;", "OpTypeFloat 16", false),
        ("__sync_fetch_and_add((char *)x, 1);", "OpAtomicIAdd", false),
        ("while (__atomic_load_n(x, 2)) {}", "OpAtomicLoad", true),
        ("__atomic_store_n(x, 1, 3);", "OpAtomicStore", true),
        (aligned, "Alignment 128", true),
    ] {
        let source = format!("__global__ void k(int *x) {{ {body} }}");
        let module = valid_module(&project("let-through", &source));
        assert_eq!(module.contains(text), is_wanted, "{body}");
    }
}

#[test]
fn a_driver_is_told_not_to_vectorise_the_filling_of_an_array() {
    let is_told = |body: &str| {
        let source = format!("__global__ void k(int *x) {{ {body} }}");
        valid_module(&project("vectoriser", &source)).contains("VecTypeHint")
    };
    assert!(is_told("int a[4] = {}; a[x[0]] = 1; x[1] = a[x[2]];"));
    assert!(!is_told("x[threadIdx.x] *= 2;"));
}

/// The backend makes the same plain load of both orderings.
#[test]
fn a_repaired_module_is_cached_for_its_own_flags() {
    let source = "__global__ void k(int *x) { x[1] = __atomic_load_n(x, ORDER); }";
    let mut project = project("repair-cached", source);
    let relaxed = project.env("HIPFLAGS", "-DORDER=0").build();
    let ordered = project.env("HIPFLAGS", "-DORDER=2").build();
    assert_ne!(relaxed.image("spirv64"), ordered.image("spirv64"));
    assert!(!project.build().ran.concat().contains("lower"));
}

#[test]
fn vectors_narrow_numbers_and_atomics_are_valid_without_optimisation() {
    let kernels = hipspv_tests::workspace().join("tests/suites/language/kernels");
    let includes = ["atomics", "library", "narrow", "vectors"];
    let includes = includes.map(|name| format!("#include \"{kernels}/{name}.hip\"\n"));
    let mut project = project("unoptimised", &includes.concat());
    valid_module(project.env("HIPFLAGS", "-O0"));
}

/// Whether a kernel with this body is made to run in rounds on a GPU, which is slower.
fn runs_in_rounds(body: &str) -> bool {
    let source = format!(
        "__global__ void k(int n, int *x) {{\n{body}\n__syncthreads(); x[threadIdx.x] += n; }}"
    );
    let project = project("rounds", &source);
    let module = valid_module(&project);
    let mut functions = module.split(" = OpFunction ");
    functions.any(|it| it.contains("OpControlBarrier") && it.contains("OpSwitch"))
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
