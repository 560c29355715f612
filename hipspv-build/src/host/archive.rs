//! The static archive that carries a library to the linker.
//!
//! Bundles travel this way, not through `include_bytes!`, so that rustc never holds them as
//! constants and they stay out of crate metadata.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use camino::Utf8Path;
use object::{Object, ObjectSymbol};

use super::embed::embed;
use super::symbols::ANCHOR_PREFIX;
use super::target::System;
use super::{Error, HostTarget, Symbols};

/// Writes an archive of `modules`, each given with its bundle's file, and of the `objects` that
/// hold host code. The same inputs give the same bytes, and no external tool is run.
pub(crate) fn write_archive(
    host: &HostTarget,
    modules: &[(Symbols, &Utf8Path)],
    objects: &[&Utf8Path],
    output: &Utf8Path,
) -> Result<(), Error> {
    let member = |name, data| NewArchiveMember::new(data, &DEFAULT_OBJECT_READER, name);
    let mut members = Vec::new();
    let mut anchors = Vec::new();
    for path in objects {
        let data = fs::read(path).map_err(Error::at(path))?;
        anchors.extend(anchor(&data).map_err(Error::at(path))?);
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
    write().map_err(Error::at(output))
}

/// The name of the anchor in an object of host code, without Mach-O's leading underscore.
fn anchor(data: &[u8]) -> io::Result<Option<String>> {
    let object = object::File::parse(data).map_err(io::Error::other)?;
    Ok(object.symbols().find_map(|symbol| {
        let (_, id) = symbol.name().ok()?.split_once(ANCHOR_PREFIX)?;
        Some(format!("{ANCHOR_PREFIX}{id}"))
    }))
}
