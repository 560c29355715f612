//! Finds a call by its name.

use super::{copies, devices, events, hints, launches, memory, registered, streams};
use crate::host::exports::Export;

pub(in crate::host) fn resolve(name: &str) -> Option<Export> {
    // With -fgpu-default-stream=per-thread, ROCm's headers add this to names.
    let name = name.strip_suffix("_spt").unwrap_or(name);
    let tables = [
        copies::find,
        devices::find,
        events::find,
        launches::find,
        memory::find,
        registered::find,
        streams::find,
        hints::find,
    ];
    tables.iter().find_map(|find| find(name))
}
