//! Takes the bitcode out of static device libraries.
//!
//! A library is bitcode, a bundle of bitcode, an object from either of clang's offload drivers,
//! or an archive of any of those.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::bundle;
use hipspv_format::target::Target;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use crate::error::{DeviceLibraryError, Error};
use crate::files;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::view::View;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const OFFLOAD_BINARY_MAGIC: &[u8] = b"\x10\xff\x10\xad";

/// Bitcode, and its target if its container names one.
type Member<'a> = (Option<Target>, &'a [u8]);

/// Writes the libraries' bitcode for each target into the work folder.
pub(super) fn unpack(
    settings: &Settings,
    toolchain: &Toolchain,
) -> Result<Vec<(Target, Utf8PathBuf)>, Error> {
    let mut unpacked = Vec::new();
    for (scope, path) in &settings.device_libraries {
        let data = files::read(path)?;
        let members = members(&data).ok_or_else(|| DeviceLibraryError::Unreadable(path.clone()))?;
        let targets = toolchain.compilers.iter().map(|compiler| &compiler.target);
        for target in targets.filter(|&target| scope.covers(&View::Device(target.clone()))) {
            let before = unpacked.len();
            for (_, bitcode) in members
                .iter()
                .filter(|(made_for, _)| made_for.as_ref().is_none_or(|it| it.covers(target)))
            {
                let file = member_path(settings, path, unpacked.len());
                files::write(&file, bitcode)?;
                unpacked.push((target.clone(), file));
            }
            if unpacked.len() == before {
                return Err(DeviceLibraryError::NoCode(path.clone(), target.clone()).into());
            }
        }
    }
    Ok(unpacked)
}

fn member_path(settings: &Settings, library: &Utf8Path, index: usize) -> Utf8PathBuf {
    let name = library.file_stem().unwrap_or_default();
    settings
        .steps_dir()
        .join(format!("libraries/{index}-{name}.bc"))
}

fn members(data: &[u8]) -> Option<Vec<Member<'_>>> {
    let Ok(archive) = ArchiveFile::parse(data) else {
        return members_of_file(data);
    };
    let files = archive
        .members()
        .map(|member| members_of_file(member.ok()?.data(data).ok()?));
    files
        .collect::<Option<Vec<_>>>()
        .map(|members| members.concat())
}

fn members_of_file(data: &[u8]) -> Option<Vec<Member<'_>>> {
    let mut members = Vec::new();
    if data.starts_with(BITCODE_MAGIC) {
        members.push((None, data));
    } else if let Ok(images) = bundle::images(data) {
        members.extend(
            images
                .into_iter()
                .map(|(target, image)| (Some(target), image)),
        );
    } else {
        for section in object::File::parse(data).ok()?.sections() {
            let (name, contents) = (section.name_bytes().ok()?, section.data().ok()?);
            // The old driver has a section for each target, and the new one a list of them all.
            if let Some(id) = name.strip_prefix(bundle::MAGIC) {
                let target = Target::from_bundle_id(str::from_utf8(id).ok()?);
                members.extend(target.map(|target| (Some(target), contents)));
            } else if name == b".llvm.offloading" {
                members.extend(offload_binaries(contents)?);
            }
        }
    }
    members.retain(|(_, image)| image.starts_with(BITCODE_MAGIC));
    Some(members)
}

/// Reads LLVM's `OffloadBinary` records. Each has a header with its size and the offset of its
/// entries, and each 40-byte entry has the offsets of a table of strings and of an image.
fn offload_binaries(mut data: &[u8]) -> Option<Vec<Member<'_>>> {
    let mut members = Vec::new();
    while data.starts_with(OFFLOAD_BINARY_MAGIC) {
        let binary = data;
        let number =
            |at: usize| usize::try_from(u64::from_le_bytes(*binary.get(at..)?.first_chunk()?)).ok();
        let string = |at: usize| {
            std::ffi::CStr::from_bytes_until_nul(binary.get(number(at)?..)?)
                .ok()?
                .to_str()
                .ok()
        };
        let offset = |at: usize| number(at).filter(|&offset| offset <= binary.len());
        // Version 1 has one entry, and its size where later versions have their count.
        let entries = if binary.get(4) == Some(&1) {
            1
        } else {
            offset(24)?
        };
        for index in 0..entries {
            let entry = offset(16)? + 40 * index;
            // A key and a value; later versions add the value's length.
            let row = if binary.get(4) == Some(&1) { 16 } else { 24 };
            let (table, rows) = (offset(entry + 8)?, offset(entry + 16)?);
            let value = |key| {
                (0..rows)
                    .map(|i| table + row * i)
                    .find(|&at| string(at) == Some(key))
                    .and_then(|at| string(at + 8))
            };
            let id = format!(
                "hip-{}--{}",
                value("triple")?,
                value("arch").unwrap_or_default()
            );
            let image = binary
                .get(offset(entry + 24)?..)?
                .get(..number(entry + 32)?)?;
            members.extend(Target::from_bundle_id(&id).map(|target| (Some(target), image)));
        }
        data = data
            .get(offset(8)?.max(1).next_multiple_of(8)..)
            .unwrap_or_default();
    }
    Some(members)
}
