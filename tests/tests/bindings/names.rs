//! Clashes, renames, and names that do not depend on order.

use crate::{assert_has, launchers, project};

const TWO_SOURCES: [(&str, &str); 2] = [
    ("a.hip", "__global__ void step(int *x) { *x = 1; }"),
    ("b.hip", "__global__ void step(int *x) { *x = 2; }"),
];

#[test]
fn one_kernel_name_in_two_sources_is_an_error_that_a_rename_cures() {
    let error = project("clash", "", &TWO_SOURCES).error();
    insta::assert_snapshot!(error);

    let settings = "rename = { 'a.hip:step(int *)' = 'first' }";
    let built = project("cured", settings, &TWO_SOURCES).build();
    assert_eq!(launchers(built.bindings()), ["first", "step"]);
}

#[test]
fn an_instance_can_clash_with_a_kernel() {
    let source = "template <int N> __global__ void k() {}\n\
                  template __global__ void k<1>();\n\
                  __global__ void k_1() {}";
    insta::assert_snapshot!(project("instance", "", &[("k.hip", source)]).error());
}

#[test]
fn a_rename_must_match_an_item_and_be_an_identifier() {
    let error = |name, rename| project(name, rename, &TWO_SOURCES[..1]).error();
    insta::assert_snapshot!(error("typo", "rename = { stpe = 'x' }"));
    insta::assert_snapshot!(error("code", "rename = { step = 'x() {} fn y' }"));
}

#[test]
fn names_do_not_depend_on_order() {
    let mut lines = [
        "__global__ void add(float) {}",
        "__global__ void add(double, int *) {}",
        "template __global__ void fill<long>();",
        "template __global__ void fill<long long>();",
        "template __global__ void fill<unsigned char>();",
    ];
    for name in ["forwards", "backwards"] {
        let source = format!(
            "template <class T> __global__ void fill() {{}}\n{}",
            lines.join("\n")
        );
        let built = project(name, "", &[("k.hip", &source)]).build();
        let expected = [
            "add_f32",
            "add_f64_i32_ptr",
            "fill_long",
            "fill_long_long",
            "fill_u8",
        ];
        assert_eq!(launchers(built.bindings()), expected);
        lines.reverse();
    }
}

#[test]
fn instances_that_clang_prints_alike_get_names_from_their_symbols() {
    let declarations = "\
template <auto F> __global__ void by_value() {}
template <class T> __global__ void by_type() {}
template <int N> __device__ int times(int x) { return x * N; }
template <class T> __device__ T table;
__device__ int twice(int);
__device__ float twice(float);
inline auto one() { struct Local {}; return Local{}; }
inline auto two() { struct Local {}; return Local{}; }
inline auto first() { return [] {}; }
inline auto second() { return [] {}; }
";
    let mut instances = [
        "by_value<times<2>>",
        "by_value<times<3>>",
        "by_value<&table<int>>",
        "by_value<&table<float>>",
        "by_value<(int (*)(int))twice>",
        "by_value<(float (*)(float))twice>",
        "by_type<decltype(one())>",
        "by_type<decltype(two())>",
        "by_type<decltype(first())>",
        "by_type<decltype(second())>",
    ];
    let settings = "rename = { by_value_ref_times_3 = 'triple' }\ntargets = ['spirv64', 'gfx1100']";
    for name in ["alike-forwards", "alike-backwards"] {
        let lines = instances.map(|it| format!("template __global__ void {it}();\n"));
        let source = declarations.to_owned() + &lines.concat();
        let built = project(name, settings, &[("k.hip", &source)]).build();
        let expected = [
            "by_type_Local_one",
            "by_type_Local_two",
            "by_type_unnamed_first",
            "by_type_unnamed_second",
            "by_value_ref_table_float",
            "by_value_ref_table_int",
            "by_value_ref_times_2",
            "by_value_ref_twice_10408cd4",
            "by_value_ref_twice_cc2c0577",
            "triple",
        ];
        assert_eq!(launchers(built.bindings()), expected);
        instances.reverse();
    }
}

#[test]
fn what_a_shared_header_makes_differently_is_kept_apart() {
    let header = "__device__ int state;\n\
                  static __global__ void same(int *x) { *x = 0; }\n\
                  static __global__ void scaled(int *x) { *x *= SCALE; }";
    let sources = [
        ("shared.h", header),
        ("one/k.hip", "#define SCALE 2\n#include \"../shared.h\""),
        ("two/k.hip", "#define SCALE 3\n#include \"../shared.h\""),
    ];
    let built = project("shared", "", &sources).build();
    let bindings = built.bindings();
    assert_eq!(launchers(bindings), ["same", "scaled", "scaled"]);
    assert_has(bindings, &["pub mod one_k_hip {", "pub mod two_k_hip {"]);
    assert_eq!(bindings.matches("pub static state").count(), 2);
}

#[test]
fn a_kernel_in_a_header_is_kept_apart_if_what_it_uses_differs() {
    let header = "\
static __device__ int twice(int n) { return n > 9 ? twice(n - 1) : 2 * SIZE; }
static __device__ int one() { int local = 1; return local; }
static __global__ void by_constant(int *x) { *x = twice(*x); }
static __global__ void by_type(int *x) { *x = sizeof(Real); }
template <int N> __global__ void by_function(int *x) { *x = op(N); }
template __global__ void by_function<2>(int *);
static __global__ void same(int *x) { *x = one(); }";
    let source = |size: u32, real: &str, op: char| {
        format!(
            "constexpr int SIZE = {size};\nusing Real = {real};\n\
             static __device__ int op(int x) {{ return x {op} 1; }}\n#include \"shared.h\""
        )
    };
    let (a, b) = (source(1, "float", '+'), source(2, "double", '-'));
    let sources = [("shared.h", header), ("a.hip", &a), ("b.hip", &b)];
    let built = project("configured", "", &sources).build();
    let apart = ["by_constant", "by_function_2", "by_type"];
    assert_eq!(
        launchers(built.bindings()),
        [&["same"][..], &apart, &apart].concat()
    );
}

#[test]
fn two_thousand_kernels_get_launchers() {
    let kernel = |n| format!("/// Number {n}.\n__global__ void k{n}(int n, const float *x) {{}}\n");
    let source: String = (0..2000).map(kernel).collect();
    let built = project("many", "", &[("k.hip", &source)]).build();
    assert_eq!(launchers(built.bindings()).len(), 2000);
}

#[test]
fn static_kernels_have_the_symbols_that_linking_gives_them() {
    let kernel = |value| format!("static __global__ void init(int *x) {{ *x = {value}; }}");
    let sources = [("a.hip", &*kernel(1)), ("b.hip", &*kernel(2))];
    let built = project(
        "rdc",
        "rdc = true\ntargets = ['spirv64', 'gfx1100']",
        &sources,
    )
    .build();
    let literals = built.bindings().split(" c\"").skip(1);
    let symbols: Vec<_> = literals.filter_map(|it| it.split('"').next()).collect();
    assert!(
        symbols.len() == 2 && symbols[0] != symbols[1],
        "{symbols:?}"
    );
    for (symbol, target) in symbols
        .iter()
        .flat_map(|it| [(it, "spirv64"), (it, "gfx1100")])
    {
        let name = format!("{symbol}\0");
        let mut windows = built.image(target).windows(name.len());
        assert!(
            windows.any(|it| it == name.as_bytes()),
            "{symbol} on {target}"
        );
    }
}
