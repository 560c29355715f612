//! Takes the bitcode out of static device libraries.
//!
//! A library is bitcode, a bundle of bitcode, an object from either of clang's offload drivers,
//! or an archive of any of those.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::bundle;
use hipspv_format::offload_binary::{self, OffloadBinary};
use hipspv_format::target::Target;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use crate::error::{DeviceLibraryError, Error};
use crate::files;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::view::View;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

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
            } else if name == offload_binary::SECTION {
                members.extend(offload_binaries(contents)?);
            }
        }
    }
    members.retain(|(_, image)| image.starts_with(BITCODE_MAGIC));
    Some(members)
}

fn offload_binaries(mut data: &[u8]) -> Option<Vec<Member<'_>>> {
    let mut members = Vec::new();
    while data.starts_with(offload_binary::MAGIC) {
        let binary = OffloadBinary::read(data).ok()?;
        for (id, range) in binary.images {
            members.extend(Target::from_bundle_id(&id).map(|target| (Some(target), &data[range])));
        }
        data = data
            .get(binary.size.next_multiple_of(8)..)
            .unwrap_or_default();
    }
    Some(members)
}
