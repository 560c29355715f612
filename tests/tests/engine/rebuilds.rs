//! When cargo runs the build script again.

use std::fs;
use std::os::unix::fs::symlink;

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

/// Builds, and returns whether that ran the build script.
fn reruns(package: &Crate) -> bool {
    // A cache that is new makes the build write the built-in headers too.
    let mut build = package.cargo(&["build", "-v"]);
    build.env("HIPSPV_CACHE_DIR", package.join("made/cache"));
    let script = format!("/{}-", package.file_name().unwrap());
    build.succeeds().stderr.lines().any(|line| {
        line.contains("Running") && line.contains(&script) && line.ends_with("build-script-build`")
    })
}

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
    let reruns = || reruns(&package);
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
fn a_link_that_is_pointed_at_an_older_file_runs_the_build_script() {
    let settings = "[package.metadata.hipspv]\nsources = ['k.hip']\ninclude = ['inc']";
    let package = Crate::new("relinked", settings);
    package.write("src/main.rs", MAIN).write("made/note", "");
    for n in [1, 2] {
        let source = format!(
            "#include \"a.h\"\n#include <b.h>\n\
             __global__ void value(int *x) {{ *x = {n}00 + 10 * A + B; }}\n"
        );
        package
            .write(&format!("k{n}.hip"), source)
            .write(&format!("all/a{n}.h"), format!("#define A {n}\n"))
            .write(&format!("v{n}/b.h"), format!("#define B {n}\n"));
    }
    let link = |path: &str, target: &str| {
        let _ = fs::remove_file(package.join(path));
        symlink(target, package.join(path)).unwrap();
    };
    link("k.hip", "k1.hip");
    link("a.h", "all/current.h");
    link("all/current.h", "a1.h");
    link("inc", "made/version");
    link("made/version", "../v1");
    assert!(reruns(&package));

    for (path, target, value) in [
        ("k.hip", "k2.hip", "211"),
        ("all/current.h", "a2.h", "221"),
        ("made/version", "../v2", "222"),
        ("inc", "v1", "221"),
    ] {
        // This stands for `target/`, which every build writes to.
        package.write("made/note", path);
        assert!(!reruns(&package), "nothing changed before {path}");
        link(path, target);
        assert!(reruns(&package), "{path}");
        assert_eq!(package.run_on(Driver::Pocl).stdout, value);
    }
}

#[test]
fn a_file_that_is_asked_about_through_a_macro_runs_the_build_script() {
    let package = Crate::new("asked", "[package.metadata.hipspv]\nsources = ['k.hip']");
    package.write("src/main.rs", MAIN);
    for (name, path) in [("\"a.h\"", "a.h"), ("STR(b.h)", "b.h")] {
        let source = format!(
            "#define STR(x) #x\n#define NAME {name}\n__global__ void value(int *x) {{\n\
             #if __has_include(NAME)\n*x = 1;\n#endif\n}}\n"
        );
        package.write("k.hip", source);
        assert!(reruns(&package) && package.run_on(Driver::Pocl).stdout == "0");
        package.write(path, "");
        assert!(reruns(&package) && package.run_on(Driver::Pocl).stdout == "1");
    }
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

    symlink(tools::toolchain("bin"), package.join("llvm")).unwrap();
    build.succeeds();
    assert_eq!(package.run_on(Driver::Pocl).stdout, "7");
}
