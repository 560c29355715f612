//! This checkout's `cargo hipspv`.

use std::env;
use std::process::Command;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Run, cargo, command, workspace};

/// Set by `cargo xtask test`, which has already built the installer. A test that is run by hand
/// does not wait for that.
const WHOLE_VARIABLE: &str = "HIPSPV_TEST_WHOLE_COMMAND";

static BINARY: LazyLock<Utf8PathBuf> =
    LazyLock::new(|| build(env::var_os(WHOLE_VARIABLE).is_some()));

/// Builds the command, with or without `setup`, and returns its path.
pub fn build(with_setup: bool) -> Utf8PathBuf {
    command(env!("CARGO"))
        .current_dir(workspace())
        .args(["build", "--package=cargo-hipspv", "--target-dir"])
        .arg(workspace_target_dir())
        .args((!with_setup).then_some("--no-default-features"))
        .succeeds();
    workspace_target_dir().join("debug/cargo-hipspv")
}

/// The target folder that the running test was built in.
pub fn workspace_target_dir() -> Utf8PathBuf {
    let test = Utf8PathBuf::try_from(env::current_exe().unwrap()).unwrap();
    test.ancestors().nth(3).unwrap().to_owned()
}

/// `cargo hipspv` with these arguments, in `folder` and in the environment of [`cargo`].
pub fn hipspv(folder: &Utf8Path, args: &[&str]) -> Command {
    let mut hipspv = Command::new(&*BINARY);
    for (name, value) in cargo(folder).get_envs() {
        match value {
            Some(value) => hipspv.env(name, value),
            None => hipspv.env_remove(name),
        };
    }
    hipspv.current_dir(folder).arg("hipspv").args(args);
    hipspv.stdin(std::process::Stdio::null());
    hipspv
}
