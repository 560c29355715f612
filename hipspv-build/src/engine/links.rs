//! Works out which libraries a library's host code must be linked with.

use crate::files::{self, FileError};
use crate::host::{self, Names};
use crate::library::Link;
use crate::plan::Unit;
use crate::toolchain::{Sdk, Toolchain};
use crate::view::View;

/// The libraries that the objects of `units` need, in the linker's order.
pub(super) fn needed(toolchain: &Toolchain, units: &[Unit]) -> Result<Vec<Link>, FileError> {
    let mut imported = Vec::new();
    for path in units
        .iter()
        .filter(|unit| unit.has_host_pass)
        .map(Unit::host_object)
    {
        imported.extend(Names::read(&path, &files::read(&path)?)?.imported);
    }
    let mut links = Vec::new();
    // chipStar's headers give host code some of the device's maths functions.
    if let Sdk::ChipStar(install) = toolchain.compiler(&View::Host).pipeline.sdk()
        && imported.iter().any(|name| name.starts_with("__ocml_"))
    {
        links.push(Link::Static(
            install.root.join("lib/libocml_host_math_funcs.a"),
        ));
    }
    links.extend(toolchain.runtime.clone());
    if imported.iter().any(|name| host::is_from_cxx_library(name)) {
        links.extend(toolchain.cxx.library.clone());
    }
    Ok(links)
}
