//! What is read from a source, and what is not.

use crate::{assert_has, launchers, project};

#[test]
fn what_rust_cannot_call_is_left_out_with_a_reason() {
    let source = "\
#include <hip/hip_runtime.h>
struct Shape { __device__ virtual int area(); };
struct Owner { int *data; ~Owner() {} };
struct Pair { int a, b; };
template <class T> __device__ T total;
template <class T> constexpr T ONE = 1;
__global__ void by_value(Shape) {}
__global__ void by_pointer(Shape *shape) { total<int> = ONE<int>; total<float> = 2; }
__global__ void member(int Pair::*) {}
__global__ void indirect(int (*)(int)) {}
extern \"C\" void consume(Owner) {}
extern \"C\" float widen(_Float16 half) { return 0; }";
    let built = project("obstacles", "", &[("k.hip", source)]).build();
    assert_eq!(launchers(built.bindings()), ["by_pointer"]);
    assert_has(built.bindings(), &["shape: impl ::hipspv::MutVoidPointer"]);
    let notes: Vec<_> = built
        .bindings()
        .lines()
        .filter(|it| it.contains("left out"))
        .collect();
    insta::assert_snapshot!(notes.join("\n"));
}

#[test]
fn only_the_users_items_appear() {
    let source = "\
#include <hip/hip_runtime.h>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>
using List = std::vector<int>;
static_assert(sizeof(List) > 0);
__global__ void k(std::array<float, 3> a, std::pair<int, char> p, std::size_t n, hipError_t e,
                  const List *list) {}";
    let built = project("standard", "", &[("k.hip", source)]).build();
    let bindings = built.bindings();
    assert_has(
        bindings,
        &[
            "a: [f32; 3],",
            "p: std_pair_i32_char,",
            "n: usize,",
            "e: u32,",
            "list: impl ::hipspv::ConstVoidPointer,",
        ],
    );
    let kinds = ["pub struct ", "pub const ", "pub type ", "pub mod "];
    assert_eq!(
        kinds.map(|kind| bindings.matches(kind).count()),
        [1, 0, 0, 0]
    );
}

#[test]
fn macros_that_are_no_values_do_no_harm() {
    let mut source = "\
#define OPEN {
#define CLOSE )
#define TYPE unsigned int
#define HERE __FILE__
#define CUT \"a\\0b\"
#define TWICE 1
#undef TWICE
#define TWICE 2
constexpr const char *PATH = __FILE__;
#define M0 1
"
    .to_owned();
    source.extend((1..64).map(|n| format!("#define M{n} (M{0} + M{0})\n", n - 1)));
    source += "#define LAST (FROM_FLAG + 1)\n__global__ void k() {}";
    let project = project("macros", "defines = ['FROM_FLAG=6']", &[("k.hip", &source)]);
    let built = project.build();
    let bindings = built.bindings();
    assert_has(bindings, &["M8: i32 = 256;", "LAST: i32 = 7;"]);
    for absent in [
        "OPEN",
        "CLOSE",
        "TYPE",
        "HERE",
        "CUT",
        "TWICE",
        "M63",
        project.as_str(),
    ] {
        assert!(!bindings.contains(absent), "{absent} is in:\n{bindings}");
    }
}

#[test]
fn only_code_that_the_host_can_reach_gets_a_host_pass() {
    let device_only = "\
__host__ __device__ int helper() { return 1; }
inline int unused() { return 2; }
static const int TABLE[] = {1, 2};
constexpr float3 ORIGIN(0, 0, 0);
__global__ void k() {}
[[maybe_unused]] static void launch() { k<<<1, 1>>>(); }";
    for (index, (extra, expected)) in [
        ("", false),
        ("int linked;", true),
        ("static int startup = unused();", true),
        ("struct S { void method(); }; void S::method() {}", true),
        ("[[gnu::constructor]] static void start() {}", true),
        (
            "extern \"C\" __host__ __device__ int both() { return 3; }",
            true,
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let source = format!("#include <hip/hip_runtime.h>\n{device_only}\n{extra}");
        let built = project(&format!("host-pass-{index}"), "", &[("k.hip", &source)]).build();
        let is_host_pass = |step: &String| step.starts_with("compile") && step.contains("host");
        assert_eq!(
            built.ran.iter().any(is_host_pass),
            expected,
            "{extra}: {:?}",
            built.ran
        );
    }
}

#[test]
fn a_mistake_that_only_the_host_sees_is_reported() {
    let source = "__global__ void k() {}\n\
                  #ifndef __HIP_DEVICE_COMPILE__\nextern \"C\" void f(Unknown) {}\n#endif";
    let error = project("host-mistake", "", &[("k.hip", source)]).error();
    assert!(error.contains("unknown type name 'Unknown'"), "{error}");
}

/// The bindings of the suite's sources, without the lines that hold hashes.
fn suite(name: &str, env: &[(&str, &str)]) -> Vec<String> {
    let mut project = project(name, "", &crate::rustc::SUITE);
    for (name, value) in env {
        project.env(name, value);
    }
    let built = project.build();
    let lines = built.bindings().lines();
    lines
        .filter(|it| !it.contains("\"__hipspv_") && !it.contains("link_name"))
        .map(String::from)
        .collect()
}

#[test]
fn every_libclang_reads_the_same() {
    let expected = suite("clang-22", &[]);
    let clang_23 = hipspv_tests::tools::Prefix::Clang23.join("bin");
    assert_eq!(
        suite("clang-23", &[("HIP_CLANG_PATH", clang_23.as_str())]),
        expected
    );
}

#[cfg(feature = "system-packages")]
#[test]
fn clang_19_reads_the_same() {
    let old = suite("clang-19", &[("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin")]);
    assert_eq!(old, suite("clang-default", &[]));
}

/// Checks that an SDK's vector and half types become the shim's.
fn assert_maps_types(name: &str, target: &str, env: &[(&str, &str)]) {
    let source = "\
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
struct Ray { float3 at; double4 wide; __half2 pair; };
__global__ void k(Ray ray, __half half, const uchar4 *pixels, dim3 size) {}";
    let mut project = project(
        name,
        &format!("targets = ['{target}']"),
        &[("k.hip", source)],
    );
    for (name, value) in env {
        project.env(name, value);
    }
    let texts = [
        "at: ::hipspv::vector::float3,",
        "wide: ::hipspv::vector::double4,",
        "pair: ::hipspv::Half2,",
        "half: ::hipspv::Half,",
        "ConstPointer<::hipspv::vector::uchar4>",
        "size: ::hipspv::Dim3,",
        "size_of::<Ray>() == 96",
    ];
    let built = project.build();
    assert_has(built.bindings(), &texts);
    assert_eq!(built.bindings().matches("pub struct").count(), 1);
}

#[cfg(feature = "system-packages")]
#[test]
fn rocms_types_are_the_shims() {
    let env = [
        ("HIPSPV_SDK", "rocm"),
        ("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin"),
    ];
    assert_maps_types("rocm", "gfx90a", &env);
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn chipstars_types_are_the_shims() {
    let root = hipspv_tests::tools::chipstar();
    assert_maps_types(
        "chipstar",
        "spirv64",
        &[("HIPSPV_SDK", "chipstar"), ("HIP_PATH", root.as_str())],
    );
}
