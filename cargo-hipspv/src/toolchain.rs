//! The compiler, as the commands need it.

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use hipspv_build::{Tool, tooling};
use hipspv_format::home;
use hipspv_format::target::Target;

use crate::commands::Setup;
use crate::shell;

/// Offers to run `setup`, if there is no compiler and someone to ask.
///
/// Declining is no error: the crate may be prebuilt, and if it is not, the build says what to do.
pub(crate) fn offer_setup() -> Result<()> {
    let could_help = cfg!(feature = "setup") && home::installed_toolchain().is_none();
    if could_help && shell::is_interactive() && tooling::compiler(&Target::Spirv).is_err() {
        shell::warn("no compiler for HIP kernels was found");
        Setup::offer()?;
    }
    Ok(())
}

/// An LLVM tool from beside the best clang that has it.
pub(crate) fn llvm_tool(tool: Tool) -> Result<Utf8PathBuf> {
    let clangs = tooling::installed()?.clangs;
    (clangs.iter().flatten().find_map(|clang| clang.tool(tool))).with_context(|| {
        let name = tool.name();
        format!("no clang has `{name}` beside it; `cargo hipspv setup` installs both")
    })
}
