//! `compile` and `cache`.

use std::{env, fs};

use hipspv_format::bundle;
use hipspv_tests::subcommand::{hipspv, workspace_target_dir};
use hipspv_tests::{Folder, Run, command};
use serde_json::Value;

use crate::KERNEL;

#[test]
fn it_writes_a_library_and_a_pasted_dry_run_writes_the_same() {
    let folder = Folder::new("command-compile");
    folder
        .write("my headers/twice.h", "__device__ int twice(int);")
        .write(
            "a.hip",
            "#include <twice.h>\n__global__ void NAME(int *x) { *x = twice(*x); }",
        )
        .write(
            "it's b.hip",
            "__device__ int twice(int x) { return 2 * x; }",
        );
    let compile = |out_dir: &str| {
        let mut compile = hipspv(&folder, &["compile", "a.hip", "it's b.hip", "--rdc"]);
        compile
            .args(["-I", "my headers", "-DNAME=double_it", "--name", "lib"])
            .args(["--offload-arch", "spirv64,gfx1100", "--out-dir", out_dir])
            .env("HIPSPV_TARGETS", "gfx90a");
        compile
    };

    let timings = compile("real").arg("--timings").succeeds().stderr;
    assert!(
        timings.contains("stage ") && timings.contains("\nlink "),
        "{timings}"
    );
    let read = |path: &str| fs::read(folder.join(path)).unwrap();
    let fat_binary = read("real/lib.hipfb");
    let images = bundle::images(&fat_binary).unwrap();
    let targets: Vec<_> = images
        .iter()
        .map(|(target, _)| target.to_string())
        .collect();
    assert_eq!(
        targets,
        ["spirv64", "gfx1100"],
        "the flag beats the variable"
    );
    let bindings = String::from_utf8(read("real/lib.rs")).unwrap();
    assert!(bindings.contains("pub unsafe fn double_it("), "{bindings}");

    let script = compile("pasted").arg("--dry-run").succeeds().stdout;
    assert!(!folder.join("pasted/lib.hipfb").exists());
    let path = format!(
        "{}/debug:{}",
        workspace_target_dir(),
        env::var("PATH").unwrap()
    );
    command("sh")
        .args(["-ec", &script])
        .env("PATH", path)
        .succeeds();
    for file in ["lib.hipfb", "lib.rs", "liblib.a"] {
        let same = read(&format!("real/{file}")) == read(&format!("pasted/{file}"));
        assert!(same, "{file} differs");
    }
}

#[test]
fn the_cache_is_measured_and_emptied() {
    let folder = Folder::new("command-cache");
    folder
        .write("k.hip", KERNEL)
        .write("cache/notes.txt", "mine");
    let run = |args: &[&str]| {
        let mut command = hipspv(&folder, args);
        command
            .env("HIPSPV_CACHE_DIR", folder.join("cache"))
            .succeeds()
    };
    let compiles = || {
        run(&["compile", "k.hip", "--out-dir=out"])
            .stderr
            .contains("Compiling k.hip")
    };
    let entries =
        |args| serde_json::from_str::<Value>(&run(args).stdout).unwrap()["entries"].clone();

    assert!(compiles() && !compiles());
    assert_ne!(entries(&["cache", "trim", "--json"]), 0);
    assert_eq!(entries(&["cache", "clean", "--json"]), 0);
    assert!(compiles());
    assert!(folder.join("cache/notes.txt").exists());
}
