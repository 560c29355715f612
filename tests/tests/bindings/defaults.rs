//! `Default` gives what C++ gives, or does not exist.

use hipspv_tests::{Crate, Driver, Run};

use crate::{assert_has, project};

pub(crate) const SOURCE: &str = include_str!("defaults.hip");

const TARGETS: &str = "targets = ['spirv64', 'gfx1100']";

const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }
use kernels::*;

fn main() -> hipspv::Result<()> {
    let p = Params::default();
    assert_eq!((p.n, p.scale, p.bias, p.is_on), (0, 1.0, -0.25, true));
    assert_eq!((p.mode, p.derived, p.data.as_raw().addr()), (Mode::Fast, 2.5, 0));
    let nested = Nested::default();
    assert_eq!((nested.tag, nested.one, nested.many), (0, p, [[p; 2]; 3]));
    assert_eq!(nested.given, Params { n: 7, scale: 8.0, derived: 6.0, ..p });
    assert_eq!((nested.size.x, nested.size.y, nested.size.z), (1, 1, 1));
    assert_eq!(Derived::default(), Derived { base_x: 1, y: 2, z: 3, x: 4 });

    let (first, tables) = (First { x: 1, y: 2 }, Tables::default());
    assert_eq!((tables.some, tables.text, tables.pair), ([1, -2, 0, 0], [97, 98, 99, 0, 0, 0], [5, 6]));
    assert_eq!((tables.colour.x, tables.colour.w), (1.0, 4.0));
    assert!(tables.large == [0.0; 10000] && tables.crowd == [first; 5000]);

    let bits = Bits::default();
    assert_eq!((bits.a(), bits.b(), bits.c()), (5, -7, true));
    assert_eq!(Squares::default().at, [4, 9, 16, 25, 36, 49, 64, 81]);
    assert_eq!(Partial::default(), Partial { n: 0, scale: 2.0 });
    let filter = Filter_f32_4::default();
    assert_eq!((filter.gain, filter.taps[3].weight), (0.25, 4.0));
    assert_eq!(Filter_f32_4_Tap::default().weight, 4.0);
    assert_eq!(Filter_f64_ptr_0::default().size, 8);
    let unions = Unions::default();
    assert_eq!((unsafe { unions.anon_1.f }, unions.unnamed[1].inner), (2.0, 9));
    assert_eq!(Unions_unnamed::default().inner, 9);
    assert_eq!(Packed::default(), Packed { c: 1, i: 0x01020304 });
    let spaced = Spaced { c: 5, ..Default::default() };
    assert_eq!((spaced.c, spaced.i), (5, 2));
    assert_eq!(Typedef::default(), Typedef { n: 0, first });
    assert_eq!((app::config::default().level, hidden::default().level), (11, 12));
    assert_eq!(std_pair_First_i32::default().first, first);
    assert_eq!((Holder::default().idle.x, Explicit::default().x), (0.0, 0));
    let ray = Ray::default();
    assert_eq!((ray.origin.x, ray.far, ray.bounces, ray.is_new), (0.0, 1e30, 8, true));
    assert_eq!(Owner::default(), Owner { count: -1, mode: Mode::Fast });

    let padded = HasRuns { runs: Runs { x: 1 }, ..hipspv::bytemuck::Zeroable::zeroed() };
    assert_eq!((padded.c, padded.runs.x), (0, 1));

    let stream = hipspv::Device::open()?.stream()?;
    let mut x = stream.zeros(1)?;
    unsafe { scaled(&stream, hipspv::Launch::new(1, 1), p, &mut x)? };
    assert_eq!(stream.download(&x)?, [3.0]);
    Ok(())
}"#;

#[test]
fn default_runs_the_initialisers_and_constructors() {
    let manifest = format!("[package.metadata.hipspv]\nsources = ['k.hip']\n{TARGETS}");
    let package = Crate::new("bindings-defaults", &manifest);
    package.write("k.hip", SOURCE).write("src/main.rs", MAIN);
    package.cargo(&["build"]).succeeds();
    package.run_on(Driver::Pocl);
}

/// The records in `bindings` that have no `Default`.
fn without_default(bindings: &str) -> Vec<&str> {
    let lines = bindings.lines().map(str::trim);
    let heads = lines.filter_map(|line| line.strip_suffix(" {")?.strip_prefix("pub "));
    let names =
        heads.filter_map(|head| head.strip_prefix("struct ").or(head.strip_prefix("union ")));
    let lacks = |name: &&str| !bindings.contains(&format!("Default for {name} {{"));
    names.filter(lacks).collect()
}

#[test]
fn there_is_no_default_where_it_is_not_one_constant() {
    let built = project("no-default", TARGETS, &[("k.hip", SOURCE)]).build();
    assert_eq!(
        without_default(built.bindings()),
        ["HasRuns", "Points", "Runs", "Unions_anon_1", "Varies"]
    );
    assert_has(built.bindings(), &["It has no `Default`"]);
}

#[cfg(feature = "system-packages")]
#[test]
fn clang_19_finds_the_same_defaults() {
    // It cannot read the bases of a pair.
    let source = SOURCE.replace("std::pair<First, int>", "");
    let mut project = project("defaults-19", TARGETS, &[("k.hip", &source)]);
    let new = project.build();
    let old = project
        .env("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin")
        .build();
    let defaults = |bindings: &str| -> Vec<String> {
        let lines = bindings.lines().map(String::from);
        lines
            .filter(|it| it.contains("bytes") || it.contains("Default for"))
            .collect()
    };
    assert_eq!(defaults(old.bindings()), defaults(new.bindings()));
}

#[test]
fn types_that_differ_only_in_their_defaults_are_kept_apart() {
    let source = |n: u32| format!("struct S {{ int n = {n}; }};\n__global__ void k{n}(S) {{}}");
    let sources = [("a.hip", &*source(1)), ("b.hip", &*source(2))];
    let built = project("two-defaults", "", &sources).build();
    assert_has(built.bindings(), &["arg0: a::S", "arg0: b::S"]);
}

#[test]
fn a_local_type_does_not_get_the_default_of_its_namesake() {
    let source = "\
struct S { int n[1] = {1}; };
template <class T> __global__ void k(T) {}
extern \"C\" void f() { struct S { int n[1] = {2}; }; k<<<1, 1>>>(S()); }";
    let source = format!("#include <hip/hip_runtime.h>\n{source}");
    let built = project("local-default", "", &[("k.hip", &source)]).build();
    assert!(!built.bindings().contains("copy_from_slice(&[1])"));
}
