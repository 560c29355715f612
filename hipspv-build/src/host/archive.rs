//! The static archive that carries a library to the linker.
//!
//! Bundles travel this way, not through `include_bytes!`, so that rustc never holds them as
//! constants and they stay out of crate metadata.

use std::fs::File;
use std::io::{BufWriter, Write};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use camino::Utf8Path;

use super::embed::embed;
use super::symbols::ANCHOR_PREFIX;
use super::{Names, Symbols};
use crate::error::HostError;
use crate::files::{self, At};
use crate::host_target::HostTarget;
use crate::host_target::System;

/// Writes an archive of `modules`, each given with its bundle's file, and of the `objects` that
/// hold host code. The same inputs give the same bytes, and no external tool is run.
pub(crate) fn write_archive(
    host: &HostTarget,
    modules: &[(Symbols, &Utf8Path)],
    objects: &[&Utf8Path],
    output: &Utf8Path,
) -> Result<(), HostError> {
    let member = |name, data| NewArchiveMember::new(data, &DEFAULT_OBJECT_READER, name);
    let mut members = Vec::new();
    let mut anchors = Vec::new();
    for path in objects {
        let data = files::read(path)?;
        let mut names = Names::read(path, &data)?.defined.into_iter();
        anchors.extend(names.find(|name| name.starts_with(ANCHOR_PREFIX)));
        members.push(member(format!("hip-host-{}.o", members.len()), data));
    }
    members.push(member(
        "hip-fatbin.o".to_owned(),
        embed(host, modules, &anchors)?,
    ));

    let kind = match host.system() {
        System::LinuxGnu | System::LinuxMusl | System::WindowsGnu => ArchiveKind::Gnu,
        System::WindowsMsvc => ArchiveKind::Coff,
        System::MacOs => ArchiveKind::Darwin,
    };
    let write = || {
        let mut file = BufWriter::new(File::create(output)?);
        ar_archive_writer::write_archive_to_stream(&mut file, &members, kind, false, Some(false))?;
        file.flush()
    };
    Ok(write().at(output)?)
}
