//! `cargo hipspv`, as a user runs it.

#![cfg(unix)]

mod compile;
mod doctor;
mod scaffold;
mod tooling;
mod verbs;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::{Crate, Folder, Run, command};

const KERNEL: &str = "__global__ void fill(int *x) { *x = 7; }\n";

/// A crate with [`KERNEL`] in `kernels/fill.hip`, and a `main` with this body.
fn with_kernel(name: &str, main: &str) -> Crate {
    let tables = "[features]\nloud = []\n[package.metadata.hipspv]\nsources = ['kernels/*.hip']";
    let package = Crate::new(name, tables);
    let kernels = "pub mod kernels { hipspv::include_kernels!(\"kernels\"); }";
    package.write("kernels/fill.hip", KERNEL).write(
        "src/main.rs",
        format!("{kernels}\nfn main() {{ {main} }}\n"),
    );
    package
}

fn write_script(folder: &Folder, path: &str, body: &str) {
    folder.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(folder.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn bash_completes_a_subcommands_option() {
    let folder = Folder::new("command-completions");
    let script = hipspv(&folder, &["completions", "bash"]).succeeds().stdout;
    folder.write("script", script);
    let complete = "source ./script; COMP_WORDS=(cargo-hipspv inspect --js); COMP_CWORD=2; \
                    read -ra how < <(complete -p cargo-hipspv | grep -o -- '-F [^ ]*'); \
                    ${how[1]} cargo-hipspv --js inspect; echo ${COMPREPLY[@]}";
    let mut bash = command("bash");
    let printed = bash.current_dir(&*folder).args(["-c", complete]).succeeds();
    assert_eq!(printed.stdout, "--json\n");
}
