//! What rustc, clippy and rustdoc make of the bindings.

use std::fs;

use hipspv_tests::{Crate, Run};

/// The sources of `suites/bindings`, which have every form of item.
pub(crate) const SUITE: [(&str, &str); 4] = [
    (
        "arguments.hip",
        include_str!("../../suites/bindings/kernels/arguments.hip"),
    ),
    (
        "forms.hip",
        include_str!("../../suites/bindings/kernels/forms.hip"),
    ),
    (
        "shared.h",
        include_str!("../../suites/bindings/kernels/shared.h"),
    ),
    (
        "twin.hip",
        include_str!("../../suites/bindings/kernels/twin.hip"),
    ),
];

const MANIFEST: &str = "[package.metadata.hipspv]\nsources = ['*.hip']\ntargets = ['spirv64']";

#[test]
fn mistakes_in_a_launch_do_not_compile() {
    let package = Crate::new("bindings-mistakes", MANIFEST);
    package.write(
        "saxpy.hip",
        "__global__ void saxpy(int n, float a, const float *x, float *y) {}",
    );
    for (name, arguments) in [
        ("wrong_type", "4, 2.0, &integers, &mut y"),
        ("wrong_count", "4, &x, &mut y"),
        ("shared_for_mutable", "4, 2.0, &x, &y"),
        ("host_slice", "4, 2.0, &host[..], &mut y"),
        ("double_for_float", "4, 20.0_f64, &x, &mut y"),
        ("right", "4, 2.0, &x, &mut y"),
    ] {
        package.write(
            "src/main.rs",
            format!(
                "#![allow(unused)]
mod kernels {{ hipspv::include_kernels!(\"kernels\"); }}
fn main() -> hipspv::Result<()> {{
    let (stream, launch) = (hipspv::Device::open()?.stream()?, hipspv::Launch::new(1, 4));
    let host = [1.0_f32; 4];
    let (x, mut y, integers) = (stream.upload(&host)?, stream.upload(&host)?, stream.upload(&[1_i32])?);
    unsafe {{ kernels::saxpy(&stream, launch, {arguments}) }}
}}"
            ),
        );
        let mut check = package.cargo(&["check", "--quiet", "--message-format=short"]);
        if name == "right" {
            check.succeeds();
        } else {
            let printed = check.fails().stderr;
            let errors: Vec<_> = printed
                .lines()
                .filter(|it| it.starts_with("src/"))
                .collect();
            insta::assert_snapshot!(name, errors.join("\n"));
        }
    }
}

#[test]
fn safe_code_cannot_name_a_symbol() {
    let package = Crate::new("bindings-symbols", "");
    package.write("build.rs", "fn main() {}").write(
        "src/lib.rs",
        "static M: hipspv::abi::Module = hipspv::register_module!(M, \"m\", \"malloc\");\n\
         pub static V: hipspv::Variable<u8> = hipspv::abi::variable(&M, c\"v\", \"v\");\n",
    );
    let printed = package
        .cargo(&["check", "--message-format=short"])
        .fails()
        .stderr;
    assert_eq!(printed.matches("error[E0133]").count(), 2, "{printed}");
}

#[test]
fn the_output_is_clean_and_holds_no_doctest() {
    let package = Crate::new("bindings-lints", MANIFEST);
    for (path, text) in SUITE {
        package.write(path, text);
    }
    package
        .write("defaults.hip", crate::defaults::SOURCE)
        .write("awk\"ward */ {.hip", include_str!("awkward.hip"))
        .write(
            "src/lib.rs",
            "//! Public and unused bindings.\n\
         #![warn(clippy::pedantic, missing_docs, unreachable_pub, unsafe_op_in_unsafe_fn)]\n\
         #![warn(clippy::undocumented_unsafe_blocks)]\n\
         hipspv::include_kernels!(\"kernels\");\n\
         mod unused { hipspv::include_kernels!(\"kernels\"); }\n",
        );
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    for edition in ["2021", "2024"] {
        package.write(
            "Cargo.toml",
            manifest.replace("'2024'", &format!("'{edition}'")),
        );
        package
            .cargo(&["clippy", "--no-deps", "--", "-Dwarnings"])
            .succeeds();
    }
    let doctests = package.cargo(&["test", "--doc"]).succeeds().stdout;
    assert!(doctests.contains("running 0 tests"), "{doctests}");
    let mut rustdoc = package.cargo(&["doc", "--no-deps"]);
    rustdoc.env("RUSTDOCFLAGS", "-Dwarnings").succeeds();
}
