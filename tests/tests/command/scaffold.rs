//! `new` and `init`.

use std::fs;

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::{Driver, Folder, Run, cargo, workspace};

fn lock_as_we_do(folder: &Folder) {
    folder.write(
        "Cargo.lock",
        fs::read(workspace().join("Cargo.lock")).unwrap(),
    );
}

#[test]
fn a_new_crate_joins_its_workspace_and_runs_as_it_is() {
    let folder = Folder::new("command-new");
    lock_as_we_do(folder.write("Cargo.toml", "[workspace]\nresolver = '3'\n"));
    hipspv(&folder, &["new", "fresh", "--vcs=none"]).succeeds();
    for driver in Driver::OPENCL {
        for profile in ["dev", "release"] {
            let mut run = hipspv(&folder, &["run", "-p", "fresh", "--profile", profile]);
            let printed = driver.select(&mut run).succeeds();
            assert!(
                printed
                    .stdout
                    .ends_with(" computed [12.0, 24.0, 36.0, 48.0]\n")
            );
            assert!(!printed.stderr.contains("warning"), "{}", printed.stderr);
        }
    }

    folder.write("fresh/src/main.rs", "mine");
    let error = hipspv(&folder, &["new", "fresh"]).fails().stderr;
    assert!(error.contains("already exists"), "{error}");
    assert_eq!(fs::read(folder.join("fresh/src/main.rs")).unwrap(), b"mine");
}

const MANIFEST: &str = "\
# Keep me.
[package]
name    = 'grown'   # aligned
version = '0.1.0'
edition = '2021'

[workspace]

[dependencies]
# None yet.
";

#[test]
fn init_keeps_the_manifest_as_it_was_saved() {
    let folder = Folder::new("command-init");
    let main =
        "pub mod kernels { hipspv::include_kernels!(\"kernels\"); }\npub use kernels::saxpy;";
    lock_as_we_do(folder.write("src/lib.rs", main));
    let init = |manifest: &str| {
        folder.write("Cargo.toml", manifest);
        hipspv(&folder.join("src"), &["init"]).succeeds();
        fs::read_to_string(folder.join("Cargo.toml")).unwrap()
    };
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));

    let clean = init(MANIFEST);
    let mut lines = clean.lines();
    assert!(
        MANIFEST.lines().all(|old| lines.any(|line| line == old)),
        "{clean}"
    );
    assert_eq!(init(&clean), clean);
    assert_eq!(init(&as_on_windows(MANIFEST)), as_on_windows(&clean));
    cargo(&folder).arg("check").succeeds();
}

#[test]
fn init_replaces_no_build_script_and_adds_no_kernel_to_yours() {
    let folder = Folder::new("command-init-own");
    folder
        .write("Cargo.toml", MANIFEST)
        .write("src/lib.rs", "")
        .write("build.rs", "fn main() {}")
        .write("kernels/deep/mine.HIP", crate::KERNEL);
    let notes = hipspv(&folder, &["init"]).succeeds().stderr;
    assert!(notes.contains("add this to its `main`"), "{notes}");
    assert_eq!(fs::read(folder.join("build.rs")).unwrap(), b"fn main() {}");
    assert!(!folder.join("kernels/saxpy.hip").exists());
}
