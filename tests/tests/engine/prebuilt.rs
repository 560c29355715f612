//! Crates that ship their kernels.

use std::fs;

use hipspv_tests::{
    Built, Crate, Driver, Folder, Project, Run, cargo, command, target_dir, tools, workspace,
};
use insta::assert_snapshot;

use crate::{KERNEL, project};

const SETTINGS: &str = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']\ninclude = ['inc']";
const SOURCE: &str = "#include \"a.h\"\n__global__ void k(int *x) { *x = V; }\n";
const STORED: &str = "hipspv-prebuilt/kernels/x86_64-unknown-linux-gnu";

/// A project whose code has been stored, on a machine that then has no compiler.
fn prebuilt(name: &str) -> (Project, Built) {
    let mut project = project(name, SETTINGS);
    project
        .write("k.hip", SOURCE)
        .write("inc/a.h", "#define V 1\n");
    project
        .env("TARGET", "x86_64-unknown-linux-gnu")
        .env("HIPSPV_PREBUILD_PACKAGES", "other,p");
    let built = project.env("HIPSPV_PREBUILD", "store").build();
    project
        .env("HIPSPV_PREBUILD", "")
        .env("HIP_CLANG_PATH", "/nowhere");
    (project, built)
}

#[test]
fn stored_code_is_used_however_its_sources_were_checked_out() {
    let (mut project, mut original) = prebuilt("prebuilt-used");
    project.write("k.hip", format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")));
    fs::remove_dir_all(project.join("out")).unwrap();
    original
        .products
        .retain(|name, _| !name.ends_with(".hipfb"));
    assert!(project.build().products == original.products);
    assert!(
        project
            .env("HIPSPV_TARGETS", "gfx1100")
            .env("HIPSPV_PREBUILD", "check")
            .build()
            .ran
            .is_empty()
    );
}

#[test]
fn stale_code_is_rebuilt_and_fails_the_check() {
    let (mut project, original) = prebuilt("prebuilt-stale");
    project.write("inc/a.h", "#define V 2\n");
    let rebuilt = project.env("HIP_CLANG_PATH", "").build();
    assert!(rebuilt.image("spirv64") != original.image("spirv64"));
    assert_snapshot!(project.env("HIPSPV_PREBUILD", "check").error(), @"
    error: the prebuilt code in $CRATE/hipspv-prebuilt/kernels/x86_64-unknown-linux-gnu cannot be used: ./inc/a.h has changed
    run `cargo hipspv prebuild`
    ");
}

#[test]
fn without_a_compiler_the_error_says_what_differs() {
    let difference = |change: &dyn Fn(&mut Project)| {
        let (mut project, _) = prebuilt("prebuilt-differs");
        change(&mut project);
        let error = project.error();
        assert!(
            error.contains("\nnor can it be rebuilt: HIP_CLANG_PATH"),
            "{error}"
        );
        error
            .lines()
            .next()
            .unwrap()
            .split_once("cannot be used: ")
            .unwrap()
            .1
            .to_owned()
    };
    assert_snapshot!(difference(&|p| _ = p.write("a.h", "#define V 3\n")), @"./a.h has changed");
    assert_snapshot!(difference(&|p| _ = p.configure(&format!("{SETTINGS}\ndefines = ['A']"))), @r#"`defines` was not set, and is now ["A"]"#);
    assert_snapshot!(difference(&|p| _ = p.env("HIPSPV_TARGETS", "gfx90a")), @"it has no code for gfx90a");
    assert_snapshot!(difference(&|p| _ = p.env("TARGET", "aarch64-apple-darwin")), @"there is some only for x86_64-unknown-linux-gnu");
    assert_snapshot!(difference(&|p| _ = p.write(&format!("{STORED}/archive.bin"), "")), @"its archive.bin is missing or damaged");
    assert_snapshot!(difference(&|p| _ = p.write(&format!("{STORED}/manifest.json"), "{\"format\": 99}")), @"it has format 99, and this hipspv reads up to 2");
}

#[test]
fn a_header_of_the_workspace_is_compared_where_there_is_one() {
    let shared = Folder::new("prebuilt-workspace-headers");
    shared.write("a.h", "#define V 1\n");
    let include = format!("include = ['../{}']", shared.file_name().unwrap());
    let mut project = project(
        "prebuilt-workspace",
        &format!("sources = ['k.hip']\n{include}"),
    );
    project.write("k.hip", SOURCE);
    project.env("HIPSPV_PREBUILD_PACKAGES", "p");
    project.env("HIPSPV_PREBUILD", "store").build();

    project.env("HIPSPV_PREBUILD", "check");
    shared.write("a.h", "#define V 2\n");
    assert!(project.error().contains("a.h has changed"));
    fs::remove_file(shared.join("a.h")).unwrap();
    assert!(!project.build().directives.contains("a.h"));
}

#[test]
fn a_header_that_an_absolute_path_leads_to_is_compared_where_there_is_one() {
    let far = Folder::new("far-headers");
    let far_name = far.as_str();
    for (setting, name) in [
        (String::new(), far.join("a.h").as_str()),
        (format!("include = ['{far_name}']"), "a.h"),
        (format!("flags = ['-isystem', '{far_name}']"), "a.h"),
    ] {
        far.write("a.h", "#define V 1\n");
        let mut project = project("prebuilt-far", &format!("sources = ['k.hip']\n{setting}"));
        project.write(
            "k.hip",
            format!("#include <cmath>\n{}", SOURCE.replace("a.h", name)),
        );
        project.env("TARGET", "x86_64-unknown-linux-gnu");
        project.env("HIPSPV_PREBUILD_PACKAGES", "p");
        let original = project.env("HIPSPV_PREBUILD", "store").build();
        let manifest = fs::read_to_string(project.join(STORED).join("manifest.json")).unwrap();
        assert!(!manifest.contains(r#"math.h": ""#), "{manifest}");

        far.write("a.h", "#define V 2\n");
        let rebuilt = project.env("HIPSPV_PREBUILD", "").build();
        assert!(rebuilt.image("spirv64") != original.image("spirv64"));
        let error = project.env("HIPSPV_PREBUILD", "check").error();
        assert!(error.contains("a.h has changed"), "{error}");
        fs::remove_file(far.join("a.h")).unwrap();
        project.build();
    }
}

#[test]
fn every_byte_of_an_embedded_file_counts() {
    for name in ["\"data.txt\"", "NAME", "STR(data.txt)"] {
        let mut project = project("prebuilt-embed", "sources = ['k.hip']");
        let source = format!(
            "#define NAME \"data.txt\"\n#define STR(x) #x\n__device__ char data[] = {{\n\
             #embed {name}\n}};\n"
        );
        project.write("k.hip", source).write("data.txt", "a\nb\n");
        project.env("HIPSPV_PREBUILD_PACKAGES", "p");
        project.env("HIPSPV_PREBUILD", "store").build();
        project.env("HIPSPV_PREBUILD", "check").build();
        for text in ["a\r\nb\r\n", "\u{feff}a\nb\n"] {
            project.write("data.txt", text);
            assert!(project.error().contains("./data.txt has changed"), "{name}");
        }
    }
}

#[test]
fn format_1_serves_where_there_is_no_compiler_but_fails_the_check() {
    let mut project = project("prebuilt-older", "");
    let fixture = workspace().join("tests/fixtures/prebuilt-format-1/.");
    command("cp")
        .arg("-R")
        .args([&*fixture, &**project])
        .succeeds();
    project
        .env("TARGET", "x86_64-unknown-linux-gnu")
        .env("CARGO_PKG_NAME", "prebuilt-format-1")
        .env("HIPSPV_PREBUILD_PACKAGES", "prebuilt-format-1")
        .env("HIPSPV_SDK", "");
    let rebuilt = project.build();
    assert!(!rebuilt.ran.is_empty() && rebuilt.warnings().is_empty());
    let built = project.env("HIP_CLANG_PATH", "/no/clang").build();
    assert!(built.ran.is_empty() && built.warnings()[0].contains("out of date"));
    project.env("HIP_CLANG_PATH", "");
    assert_snapshot!(project.env("HIPSPV_PREBUILD", "check").error(), @"
    error: the prebuilt code in $CRATE/hipspv-prebuilt/kernels/x86_64-unknown-linux-gnu is out of date: it has format 1, in which kernels can give wrong results on CPUs and `Default` ignores C++'s initialisers
    run `cargo hipspv prebuild`
    ");
    project.env("HIPSPV_PREBUILD", "store").build();
    project.env("HIPSPV_PREBUILD", "check").build();
}

#[test]
fn a_crate_inside_the_home_folder_still_has_its_sources_compared() {
    let mut project = project("prebuilt-home", "sources = ['k.hip']");
    let home = project.parent().unwrap().to_owned();
    project.write("k.hip", KERNEL);
    project
        .env("HIPSPV_HOME", home)
        .env("HIP_CLANG_PATH", tools::llvm("clang"))
        .env("HIPSPV_PREBUILD_PACKAGES", "p");
    project.env("HIPSPV_PREBUILD", "store").build();
    project.write("k.hip", KERNEL.replace('1', "2"));
    let error = project.env("HIPSPV_PREBUILD", "check").error();
    assert!(error.contains("k.hip has changed"), "{error}");
}

/// The fixture was stored by the first release. It must never be stored again.
#[test]
fn a_package_in_format_1_builds_and_runs_with_no_compiler() {
    let folder = Folder::new("prebuilt-format-1");
    let fixture = workspace().join("tests/fixtures/prebuilt-format-1");
    command("cp")
        .arg("-R")
        .arg(fixture.join("."))
        .arg(&*folder)
        .succeeds();
    fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let patches = [("hipspv", "runtime-shim"), ("hipspv-build", "hipspv-build")];
    let patches = patches.map(|(name, path)| {
        format!(
            "--config=patch.crates-io.{name}.path='{}'",
            workspace().join(path)
        )
    });
    cargo(&folder)
        .args([
            "package",
            "--no-verify",
            "--allow-dirty",
            "--exclude-lockfile",
        ])
        .args(&patches)
        .succeeds();
    command("tar")
        .current_dir(&*folder)
        .arg("xf")
        .arg(target_dir().join("package/prebuilt-format-1-0.1.0.crate"))
        .succeeds();

    let package = folder.join("prebuilt-format-1-0.1.0");
    fs::copy(folder.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    // Cargo drops the table that keeps the package out of this repository's workspace.
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    fs::write(package.join("Cargo.toml"), manifest + "\n[workspace]\n").unwrap();
    let mut build = cargo(&package);
    build
        .arg("build")
        .args(&patches)
        .env_remove("HIPSPV_SDK")
        .env("DOCS_RS", "1");
    build
        .env("HIP_CLANG_PATH", "/nowhere")
        .env("LIBCLANG_PATH", "/nowhere")
        .succeeds();
    let printed = Driver::Pocl
        .select(&mut command(target_dir().join("debug/prebuilt-format-1")))
        .succeeds();
    assert_eq!(printed.stdout, "[5.0, 8.0, 11.0] after 2 launches\n");
}

/// Has the package in `folder` depend on this checkout, with no engine.
fn leave_the_engine_out(folder: &Folder) {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    let is_ours = |line: &&str| line.starts_with("hipspv") || line.ends_with("dependencies]");
    let others: Vec<_> = manifest.lines().filter(|line| !is_ours(line)).collect();
    let (others, root) = (others.join("\n"), workspace());
    let manifest = format!(
        "{others}\n[dependencies]\nhipspv.path = '{root}/runtime-shim'\n[build-dependencies]\n\
         hipspv-build = {{ path = '{root}/hipspv-build', default-features = false }}\n"
    );
    let lock = fs::read(root.join("Cargo.lock")).unwrap();
    folder
        .write("Cargo.toml", manifest)
        .write("Cargo.lock", lock);
}

#[test]
fn format_1_serves_without_the_engine() {
    let folder = Folder::new("engineless-format-1");
    let fixture = workspace().join("tests/fixtures/prebuilt-format-1/.");
    command("cp")
        .arg("-R")
        .args([&*fixture, &*folder])
        .succeeds();
    leave_the_engine_out(&folder);
    // Another test runs the fixture's binary.
    fs::create_dir(folder.join("src/bin")).unwrap();
    fs::rename(
        folder.join("src/main.rs"),
        folder.join("src/bin/engineless-1.rs"),
    )
    .unwrap();
    let built = cargo(&folder)
        .arg("build")
        .env_remove("HIPSPV_SDK")
        .succeeds();
    assert!(built.stderr.contains("it has format 1"), "{}", built.stderr);
    let printed = Driver::Pocl
        .select(&mut command(target_dir().join("debug/engineless-1")))
        .succeeds();
    assert_eq!(printed.stdout, "[5.0, 8.0, 11.0] after 2 launches\n");
}

#[test]
fn without_the_engine_stored_code_serves_or_the_error_names_the_feature() {
    let settings = "[package.metadata.hipspv]\nsources = ['affine.hip']\ntargets = ['spirv64']";
    let package = Crate::new("engineless", settings);
    leave_the_engine_out(&package);
    let fixture = workspace().join("tests/fixtures/prebuilt-format-1");
    for name in ["affine.hip", "src/main.rs"] {
        package.write(name, fs::read(fixture.join(name)).unwrap());
    }
    let with_engine = || package.cargo(&["build", "--features", "hipspv-build/engine"]);
    let remedy = "the `engine` feature of hipspv-build is off\n";
    assert!(package.cargo(&["build"]).fails().stderr.contains(remedy));

    with_engine()
        .env("HIPSPV_PREBUILD", "store")
        .env("HIPSPV_PREBUILD_PACKAGES", "engineless")
        .succeeds();
    package.cargo(&["build"]).succeeds();
    let printed = package.run_on(Driver::Pocl);
    assert_eq!(printed.stdout, "[5.0, 8.0, 11.0] after 2 launches\n");
    let tree = package.cargo(&["tree"]).succeeds().stdout;
    assert!(
        tree.contains("hipspv-build") && !tree.contains(" object v"),
        "{tree}"
    );

    let mut build = package.cargo(&["build"]);
    let error = build.env("HIPSPV_TARGETS", "gfx1100").fails().stderr;
    assert!(
        error.contains("it has no code for gfx1100") && error.contains(remedy),
        "{error}"
    );
    with_engine().env("HIPSPV_TARGETS", "gfx1100").succeeds();
}
