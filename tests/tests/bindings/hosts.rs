//! Bindings follow the target, not the build machine.

use crate::{assert_has, project};

const SOURCE: &str = "\
#include <hip/hip_runtime.h>
struct Bits { char a : 3; int b : 4; };
#define WIDE (-1L)
__global__ void k(long l, wchar_t w, char c, size_t n, Bits bits) {}";

#[test]
fn scalars_symbols_and_bit_fields_follow_the_target() {
    for (target, [long, wide, char], symbol) in [
        (
            "x86_64-unknown-linux-gnu",
            ["i64", "i32", "i8"],
            "_Z1klwcm4Bits",
        ),
        (
            "aarch64-unknown-linux-gnu",
            ["i64", "u32", "u8"],
            "_Z1klwcm4Bits",
        ),
        (
            "aarch64-apple-darwin",
            ["i64", "i32", "i8"],
            "_Z1klwcm4Bits",
        ),
        (
            "x86_64-pc-windows-gnu",
            ["i32", "u16", "i8"],
            "_Z1klwcy4Bits",
        ),
        (
            "x86_64-pc-windows-msvc",
            ["i32", "u16", "i8"],
            "_Z1klwcy4Bits",
        ),
    ] {
        let mut project = project(
            target,
            "targets = ['spirv64', 'gfx1100']",
            &[("k.hip", SOURCE)],
        );
        let built = project.env("TARGET", target).build();
        let texts = [
            format!("l: {long},"),
            format!("w: {wide},"),
            format!("c: {char},"),
            format!("pub const WIDE: {long} = -1;"),
            format!("c\"{symbol}\""),
        ];
        assert_has(built.bindings(), &texts.each_ref().map(String::as_str));
        let bits = match target.ends_with("msvc") {
            true => ["size_of::<Bits>() == 8", "32..36, true"],
            false => ["size_of::<Bits>() == 4", "3..7, true"],
        };
        assert_has(built.bindings(), &["n: usize,", bits[0], bits[1]]);
        for image in ["spirv64", "gfx1100"].map(|device| built.image(device)) {
            assert!(
                image
                    .windows(symbol.len())
                    .any(|it| it == symbol.as_bytes()),
                "{target}"
            );
        }
    }
}

#[test]
fn bit_fields_that_windows_host_code_places_elsewhere_are_an_error() {
    let source =
        format!("{SOURCE}\nextern \"C\" void launch() {{ k<<<1, 1>>>(0, 0, 0, 0, {{}}); }}");
    let mut project = project("windows-host", "", &[("k.hip", &source)]);
    insta::assert_snapshot!(project.env("TARGET", "x86_64-pc-windows-gnu").error());
}
