//! How a whole program finds a runtime and behaves on it. The API itself is tested in
//! `suites/runtime`.

mod chipstar_1_3;
mod choosing;
mod desktops;
mod features;
mod owned;
mod recorded;
mod running;
mod warp_size;

use std::process::Command;
use std::sync::LazyLock;

use camino::Utf8PathBuf;
use hipspv_tests::{Crate, Run, command};

const MANIFEST: &str = "[package.metadata.hipspv]\n\
    sources = ['*.hip']\n\
    targets = ['spirv64', 'gfx1100']";

/// The program in `program/`, doing one of the things that it can.
fn scenario(name: &str) -> Command {
    let mut command = command(program());
    command.arg(name);
    command
}

fn program() -> &'static Utf8PathBuf {
    static PROGRAM: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
        let package = Crate::new("runtime-scenarios", MANIFEST);
        package
            .write("kernels.hip", include_str!("program/kernels.hip"))
            .write("guarded.hip", include_str!("program/guarded.hip"))
            .write("src/main.rs", include_str!("program/scenarios.rs"));
        package.cargo(&["build"]).succeeds();
        package.binary()
    });
    &PROGRAM
}
