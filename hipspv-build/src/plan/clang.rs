//! Parts of clang's command line that are the same for every pipeline.

use camino::Utf8Path;

use super::command::Command;
use super::unit::Unit;
use crate::settings::{Settings, flags};
use crate::toolchain::Compiler;
use crate::view::View;

/// Clang, with nothing that depends on how it was packaged.
pub(super) fn command(compiler: &Compiler) -> Command {
    Command::new(&compiler.clang.path).args([
        "--no-default-config",
        "-Qunused-arguments",
        "-fno-crash-diagnostics",
    ])
}

/// Keeps `folder` out of `__FILE__` and debug information.
pub(super) fn prefix_map(folder: &Utf8Path, replacement: &str) -> Option<String> {
    // The flag has no way to escape its separator.
    (!folder.as_str().contains('='))
        .then(|| format!("-ffile-prefix-map={}={replacement}", folder.join("")))
}

/// The user's flags for one pass, without those that would harm it.
pub(super) fn user_flags(settings: &Settings, unit: &Unit, view: &View) -> Vec<String> {
    let all = settings.flags_for(&unit.source, view);
    if *view == View::Host {
        all
    } else {
        flags::for_device(&all)
    }
}
