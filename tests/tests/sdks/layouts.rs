//! Installs laid out as packagers lay them out, made of real parts.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::{Built, Project, Run, command, tools};

use crate::{SUM, clang_dir, link, project, script, wrap};

/// A project for one AMD processor, on a machine where `setup` has not been run.
fn without_setup(name: &str) -> Project {
    let mut project = project(name, "sources = ['k.hip']\ntargets = ['gfx942']");
    project.write("k.hip", SUM);
    let home = project.join("no home");
    project.env("HIPSPV_HOME", home);
    project
}

/// Links the device libraries whose names pass `is_kept` into `folder`. They are from LLVM 19.
fn install_libraries(project: &Project, folder: &str, is_kept: fn(&str) -> bool) -> Utf8PathBuf {
    let real = tools::toolchain("lib/amdgcn/bitcode");
    for file in real.read_dir_utf8().unwrap().flatten() {
        if is_kept(file.file_name()) {
            link(
                project,
                &format!("{folder}/{}", file.file_name()),
                file.path(),
            );
        }
    }
    project.join(folder)
}

/// Whether the build used the tool or folder at `path`.
fn uses(built: &Built, path: &Utf8Path) -> bool {
    let directive = format!("rerun-if-changed={path}\n");
    built.directives.contains(&directive)
}

#[test]
fn device_libraries_are_found_in_each_layout() {
    let mut project = without_setup("layout-libraries");
    project.env("HIP_CLANG_PATH", clang_dir(19));
    for (root, folder) in [
        ("amd", "lib/llvm/lib/clang/19/lib/amdgcn/bitcode"),
        ("debian-13", "lib/llvm-17/lib/clang/17/amdgcn/bitcode"),
        ("fedora-40", "lib/clang/17/amdgcn/bitcode"),
        ("fedora-42", "lib64/rocm/llvm/lib/clang/18/amdgcn/bitcode"),
        ("fedora", "lib64/rocm/llvm/lib/clang/19/lib/amdgcn/bitcode"),
        ("therock", "lib/llvm/amdgcn/bitcode"),
    ] {
        let folder = install_libraries(&project, &format!("{root}/{folder}"), |_| true);
        let root = project.join(root);
        assert!(uses(&project.env("ROCM_PATH", &root).build(), &folder));
    }
}

#[test]
fn libraries_from_a_newer_llvm_are_passed_over() {
    let mut project = project("layout-newer", "sources = ['k.hip']\ntargets = ['gfx942']");
    project.write("k.hip", SUM);
    let folder = install_libraries(&project, "rocm/amdgcn/bitcode", |name| name != "ocml.bc");
    let mut rewrite = command(clang_dir(23).join("clang"));
    rewrite.args([
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-c",
        "-emit-llvm",
    ]);
    rewrite.args(["-Xclang", "-disable-llvm-passes"]);
    rewrite.arg(tools::toolchain("lib/amdgcn/bitcode/ocml.bc"));
    rewrite.arg("-o").arg(folder.join("ocml.bc")).succeeds();

    let root = project.join("rocm");
    assert!(!uses(&project.env("ROCM_PATH", root).build(), &folder));
    let error = project.env("HIP_DEVICE_LIB_PATH", &folder).error();
    let reason = "rocm/amdgcn/bitcode are from LLVM 23, which clang 22 cannot read";
    assert!(error.contains(reason), "{error}");
    let built = project.env("HIP_CLANG_PATH", clang_dir(23)).build();
    assert!(uses(&built, &folder));

    project.write("rocm/amdgcn/bitcode/ocml.bc", "BC");
    assert!(project.error().contains("are not LLVM bitcode"));
}

#[test]
fn libraries_without_the_files_that_rocm_dropped_give_the_same_code() {
    let mut project = without_setup("layout-dropped");
    let whole = install_libraries(&project, "whole", |_| true);
    let newer = install_libraries(&project, "newer", |name| {
        !name.contains("daz_opt") && !name.contains("rounded_sqrt") && name != "hip.bc"
    });
    // Clang 23 comes without a linker.
    project.env("PATH", format!("{}:/usr/bin", clang_dir(22)));
    for version in [19, 22, 23] {
        project.env("HIP_CLANG_PATH", clang_dir(version));
        let [whole, newer] =
            [&whole, &newer].map(|folder| project.env("HIP_DEVICE_LIB_PATH", folder).build());
        assert!(whole.bundles() == newer.bundles(), "clang {version}");
        assert_eq!(newer.warnings(), [""; 0]);
    }
}

#[test]
fn an_sdk_that_was_only_found_compiles_with_its_own_clang() {
    for (name, llvm) in [("therock", "lib/llvm"), ("fedora", "lib64/rocm/llvm")] {
        let settings = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1030']";
        let mut project = project(&format!("layout-own-clang-{name}"), settings);
        let check = "#if (__clang_major__ == 19) != defined(__AMDGCN__)\n#error wrong\n#endif\n";
        project.write("k.hip", format!("{SUM}{check}"));
        link(&project, "rocm/include/hip", "/usr/include/hip".as_ref());
        let debians = "/usr/lib/x86_64-linux-gnu/amdgcn".as_ref();
        link(&project, "rocm/amdgcn", debians);
        let clang = wrap(&project, &format!("rocm/{llvm}/bin"), 19);
        let bin = script(&project, "rocm/bin/hipconfig", "").with_file_name("");
        project.env("PATH", format!("{bin}:/usr/bin:/bin"));
        let built = project.env("HIPSPV_SDK", "auto").build();
        assert!(uses(&built, &clang) && built.warnings().is_empty());
    }
}

#[test]
fn homebrews_clang_and_lld_are_found_although_neither_is_on_the_path() {
    let mut project = without_setup("layout-homebrew");
    let libraries = tools::toolchain("lib/amdgcn/bitcode");
    let (brew, apple) = (project.join("brew"), project.join("apple"));
    script(&project, "apple/clang", "echo 'Apple clang version 21.0.0'");
    project
        .env("PATH", &apple)
        .env("HOMEBREW_PREFIX", &brew)
        .env("HIP_DEVICE_LIB_PATH", libraries)
        .env("HIPFLAGS", "-fgpu-rdc");
    wrap(&project, "brew/Cellar/llvm/22.1.8/bin", 22);
    link(&project, "brew/opt/llvm", &brew.join("Cellar/llvm/22.1.8"));
    let lld = link(&project, "brew/opt/lld/bin/lld", &tools::llvm("lld"));
    assert!(uses(&project.build(), &lld));

    // An older lld links machine code, but cannot read this clang's bitcode.
    fs::remove_file(&lld).unwrap();
    link(&project, "brew/opt/lld/bin/lld", &clang_dir(19).join("lld"));
    project.env("HIP_CLANG_PATH", brew.join("opt/llvm/bin"));
    assert!(project.error().contains("install `lld` of LLVM 22"));
    assert!(uses(&project.env("HIPFLAGS", "").build(), &lld));

    let error = project.env("HIP_CLANG_PATH", apple).error();
    assert!(error.contains("is Apple's clang"), "{error}");
}
