//! Runs the engine on sources that belong to no crate.

use anyhow::Result;
use camino::{Utf8Path, absolute_utf8};
use hipspv_build::tooling::{self, Context, HostTarget};

/// The context for building a library whose paths are relative to `root`. The host defaults to this
/// machine.
pub(crate) fn context(
    name: &str,
    root: &Utf8Path,
    out_dir: &Utf8Path,
    host: Option<HostTarget>,
) -> Result<Context> {
    Ok(Context {
        name: name.to_owned(),
        owner: env!("CARGO_PKG_NAME").to_owned(),
        root: absolute_utf8(root)?,
        out_dir: absolute_utf8(out_dir)?,
        host: host.map_or_else(|| tooling::build_machine().parse(), Ok)?,
    })
}
