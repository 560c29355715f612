//! When cargo runs the build script again.

use hipspv_tests::{Crate, Driver, Run, tools};

const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let mut x = stream.zeros::<i32>(1)?;
    unsafe { kernels::value(&stream, hipspv::Launch::new(1, 1), &mut x)? };
    print!("{}", stream.download(&x)?[0]);
    Ok(())
}"#;

#[test]
fn the_build_script_runs_just_when_it_must() {
    let settings = "sources = ['src/k.hip', 'more/*.hip']\ntargets = ['spirv64', 'gfx1100']\ninclude = ['inc']";
    let package = Crate::new(
        "rebuilds",
        &format!("[package.metadata.hipspv]\n{settings}"),
    );
    package
        .write("src/main.rs", MAIN)
        .write(
            "src/k.hip",
            "#include \"a.h\"\n__global__ void value(int *x) { *x = V; }\n",
        )
        .write("more/a.hip", "__global__ void a() {}\n")
        .write(
            "inc/a.h",
            "#ifdef __gfx1100__\n#include \"amd.h\"\n#else\n#include \"b.h\"\n#endif\n",
        )
        .write("inc/b.h", "#define V 1\n")
        .write("inc/amd.h", "#define V 0\n");
    let reruns = || {
        // A cache that is new makes the build write the built-in headers too.
        let mut build = package.cargo(&["build", "-v"]);
        let log = build
            .env("HIPSPV_CACHE_DIR", package.join("cache"))
            .succeeds()
            .stderr;
        log.lines().any(|line| {
            line.contains("Running")
                && line.contains("/rebuilds-")
                && line.ends_with("build-script-build`")
        })
    };
    let value = || package.run_on(Driver::Pocl).stdout;

    assert!(reruns() && value() == "1");
    assert!(!reruns(), "nothing changed");
    package
        .write("src/main.rs", format!("{MAIN}\n"))
        .write("src/unrelated.h", "");
    assert!(!reruns(), "only the sources' neighbours changed");

    package.write("inc/b.h", "#define V 2\n");
    assert!(reruns() && value() == "2");
    package.write("inc/amd.h", "#define V -1\n");
    assert!(reruns(), "a header of one target changed");
    package.write("src/a.h", "#define V 3\n");
    assert!(reruns() && value() == "3");
    package.write("more/b.hip", "__global__ void b() {}\n");
    assert!(reruns(), "a new file matches the pattern");
    assert!(!reruns(), "nothing changed");
}

#[test]
fn a_compiler_installed_after_a_failed_build_is_noticed() {
    let package = Crate::new(
        "installed-later",
        "[package.metadata.hipspv]\nsources = ['k.hip']",
    );
    // The kernels are the binary's although the package has a library.
    package.write("src/main.rs", MAIN).write("src/lib.rs", "");
    package.write("k.hip", "__global__ void value(int *x) { *x = 7; }\n");
    let mut build = package.cargo(&["build"]);
    build.env("HIP_CLANG_PATH", package.join("llvm"));
    let log = build.fails().stderr;
    assert!(
        log.contains("holds no clang") && !log.contains("panicked") && !log.contains("cargo:"),
        "{log}"
    );

    std::os::unix::fs::symlink(tools::toolchain("bin"), package.join("llvm")).unwrap();
    build.succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "7");
}
