//! A real chipStar install, and copies of it that are changed or broken.

use std::fs;
use std::os::unix::fs::symlink;

use camino::Utf8PathBuf;
use hipspv_tests::{Crate, Driver, Project, Run, cargo, command, target_dir, tools, workspace};

use crate::{MAIN, SUM, TOTAL, contains, project};

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn its_code_shares_a_bundle_with_rocms_and_runs_only_on_its_runtime() {
    let package = Crate::new(
        "both-sdks",
        "[package.metadata.hipspv]\nsources = ['k.hip']\ntargets = ['spirv64', 'gfx90a']",
    );
    let check = "#if defined(__SPIRV__) && !defined(__HIP_PLATFORM_SPIRV__) || defined(__AMDGCN__) && HIP_VERSION_MAJOR != 5\n#error wrong headers\n#endif\n";
    package
        .write("src/main.rs", MAIN)
        .write("k.hip", format!("{SUM}{check}"));
    package
        .cargo(&["build"])
        .env("HIPSPV_SDK", "auto")
        .env("HIP_PATH", tools::chipstar())
        .succeeds();
    assert_eq!(package.run_on(Driver::ChipStar).stdout, TOTAL);
    let refusal = Driver::Pocl
        .select(&mut command(package.binary()))
        .fails()
        .stderr;
    assert!(refusal.to_lowercase().contains("chipstar"), "{refusal}");
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn the_examples_give_right_answers_with_its_headers() {
    for example in ["host-launch", "rdc", "device-library"] {
        let mut build = cargo(workspace());
        // The examples' other tests share the usual target folder, and want the built-in headers.
        let target = target_dir().with_file_name("chipstar-target");
        build
            .args(["run", "-p", example])
            .env("CARGO_TARGET_DIR", target)
            .env("HIPSPV_SDK", "chipstar");
        Driver::ChipStar.select(&mut build).succeeds();
    }
}

/// A project with a chipStar of its own, made of links to the real one. Returns its plugin too.
fn with_own_install(name: &str, triple: &str) -> (Project, Utf8PathBuf) {
    let mut project = project(name, "sources = ['k.hip']");
    let (real, own) = (tools::chipstar(), project.join("chip star"));
    let info = fs::read_to_string(real.join("share/.hipInfo")).unwrap();
    let recorded = info
        .split("--offload=")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    project.write("k.hip", SUM).write(
        "chip star/share/.hipInfo",
        info.replace(
            &format!("--offload={recorded}"),
            &format!("--offload={triple}"),
        ),
    );
    fs::create_dir_all(own.join("lib/hip-device-lib")).unwrap();
    symlink(real.join("include"), own.join("include")).unwrap();
    let library = |triple| format!("lib/hip-device-lib/hipspv-{triple}.bc");
    symlink(real.join(library(recorded)), own.join(library(triple))).unwrap();
    let plugin = own.join("lib/libLLVMHipSpvPasses.so");
    let plugins =
        ["lib", "lib/llvm"].map(|folder| real.join(folder).join("libLLVMHipSpvPasses.so"));
    fs::copy(plugins.iter().find(|path| path.exists()).unwrap(), &plugin).unwrap();
    project.env("HIPSPV_SDK", "auto").env("HIP_PATH", own);
    (project, plugin)
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn its_own_triple_works_on_an_unpatched_clang() {
    let (project, _) = with_own_install("chipstar-triple", "spirv64v1.2-unknown-chipstar");
    let built = project.build();
    let image = built.image("spirv64");
    assert!(
        image[5] <= 2 && contains(image, "__chip_var_info_start") && built.warnings().is_empty()
    );
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn a_new_plugin_runs_again_and_a_missing_one_is_an_error() {
    let (project, plugin) = with_own_install("chipstar-plugin", "spirv64");
    let lowers = |project: &Project| {
        project
            .build()
            .ran
            .contains(&"lower k.hip for spirv64".to_owned())
    };
    assert!(lowers(&project) && !lowers(&project));
    fs::write(&plugin, [fs::read(&plugin).unwrap(), vec![0]].concat()).unwrap();
    assert!(lowers(&project));
    fs::remove_file(plugin).unwrap();
    assert!(
        project
            .error()
            .contains("has no $CRATE/chip star/lib/libLLVMHipSpvPasses.so")
    );
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn a_loop_that_the_optimiser_sums_in_an_odd_width_runs() {
    let package = Crate::new(
        "chipstar-odd",
        "[package.metadata.hipspv]\nsources = ['k.hip']",
    );
    let source = "#include <hip/hip_runtime.h>
        __global__ void sum(int *total) {
          int count = blockDim.x, sum = 0;
          for (int i = 0; i < count; i++) sum += i;
          *total = sum;
        }";
    package.write("src/main.rs", MAIN).write("k.hip", source);
    let mut build = package.cargo(&["build"]);
    build.env("HIPSPV_SDK", "chipstar");
    build.env("HIP_PATH", tools::chipstar()).succeeds();
    assert_eq!(package.run_on(Driver::ChipStar).stdout, "2016");
}
