//! Finds the HIP sections of executables, libraries, objects and archives.

use anyhow::{Context, Result, bail, ensure};
use hipspv_format::bundle;
use object::read::archive::ArchiveFile;
use object::read::macho::{FatArch, FatArch32, FatArch64, MachOFatFile};
use object::{FileKind, Object, ObjectSection};
use serde::Serialize;

use super::image::ImageFormat;

/// What kind of file this is.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Format {
    Elf,
    Coff,
    Pe,
    MachO,
    UniversalMachO,
    Archive,
    Bundle,
    Image,
}

/// A stretch of a file that has to do with HIP.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Section<'a> {
    /// The archive member, or the architecture of a universal binary, that it is part of.
    pub(super) member: Option<String>,
    /// `None` where the whole file or member is a bundle or an image.
    pub(super) name: Option<String>,
    pub(super) holds: Contents,
    pub(super) size: usize,
    pub(super) alignment: u64,
    #[serde(skip)]
    pub(super) data: &'a [u8],
}

/// What a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Contents {
    /// Offload bundles, one after another.
    Bundles,
    /// The wrappers that point a runtime at bundles.
    Wrappers,
    /// A single image.
    Image,
    /// Relocatable device code, as clang's new offload driver packs it.
    OffloadBinaries,
}

/// Reads the format of a file and its HIP sections.
pub(super) fn read(file: &[u8]) -> Result<(Format, Vec<Section<'_>>)> {
    let mut reader = Reader {
        sections: Vec::new(),
        unclaimed: file.len(),
    };
    let format = match FileKind::parse(file) {
        Ok(FileKind::MachOFat32) => Some(reader.universal::<FatArch32>(file)?),
        Ok(FileKind::MachOFat64) => Some(reader.universal::<FatArch64>(file)?),
        _ => reader.archive_or_object(file, None)?,
    };
    let format = format.context("it is no executable, library, archive, object or bundle")?;
    Ok((format, reader.sections))
}

struct Reader<'a> {
    sections: Vec<Section<'a>>,
    /// How many bytes of the file no section has claimed yet. This stops a corrupt header from
    /// listing the same bytes over and over.
    unclaimed: usize,
}

impl<'a> Reader<'a> {
    fn universal<Arch: FatArch>(&mut self, file: &'a [u8]) -> Result<Format> {
        let mut unread = file.len();
        for arch in MachOFatFile::<Arch>::parse(file)?.arches() {
            let slice = arch.data(file)?;
            unread = (unread.checked_sub(slice.len())).context("its architectures overlap")?;
            self.archive_or_object(slice, Some(format!("{:?}", arch.architecture())))?;
        }
        Ok(Format::UniversalMachO)
    }

    fn archive_or_object(
        &mut self,
        data: &'a [u8],
        name: Option<String>,
    ) -> Result<Option<Format>> {
        if FileKind::parse(data) != Ok(FileKind::Archive) {
            return self.object(data, name);
        }
        let archive = ArchiveFile::parse(data)?;
        ensure!(
            !archive.is_thin(),
            "it is a thin archive, which only names its members; inspect those"
        );
        // An archive does not record how many members it has, so only its symbol index can show
        // that it was cut short.
        let indexed = archive.symbols().and_then(|symbols| {
            let mut symbols = symbols.into_iter().flatten();
            symbols.try_for_each(|symbol| archive.member(symbol?.offset()).map(drop))
        });
        indexed.context("the archive is cut short, or its index is corrupt")?;
        for member in archive.members() {
            let member = member?;
            let name = short_text(member.name());
            let context = format!("in the member {name}");
            let data = member.data(data).context(context.clone())?;
            self.object(data, Some(name)).context(context)?;
        }
        Ok(Some(Format::Archive))
    }

    /// `None` if `data` is of no kind that could hold device code.
    fn object(&mut self, data: &'a [u8], member: Option<String>) -> Result<Option<Format>> {
        let whole = |holds| Section {
            member: member.clone(),
            name: None,
            holds,
            size: data.len(),
            alignment: 1,
            data,
        };
        if data.starts_with(bundle::MAGIC) || data.starts_with(bundle::COMPRESSED_MAGIC) {
            self.push(whole(Contents::Bundles))?;
            return Ok(Some(Format::Bundle));
        }
        if matches!(
            ImageFormat::of(data),
            ImageFormat::Spirv | ImageFormat::AmdCodeObject
        ) {
            self.push(whole(Contents::Image))?;
            return Ok(Some(Format::Image));
        }
        let format = match FileKind::parse(data) {
            Ok(FileKind::Elf32 | FileKind::Elf64) => Format::Elf,
            Ok(FileKind::Coff | FileKind::CoffBig) => Format::Coff,
            Ok(FileKind::Pe32 | FileKind::Pe64) => Format::Pe,
            Ok(FileKind::MachO32 | FileKind::MachO64) => Format::MachO,
            _ => return Ok(None),
        };

        let object = object::File::parse(data).context("its headers are cut short or corrupt")?;
        for section in object.sections() {
            let name = section.name_bytes()?;
            let Some(holds) = Contents::of_section(name) else {
                continue;
            };
            let name = short_text(name);
            let Ok(data) = section.data() else {
                bail!("its section {name} runs past the end of the file");
            };
            self.push(Section {
                name: Some(name),
                size: data.len(),
                alignment: section.align(),
                data,
                ..whole(holds)
            })?;
        }
        Ok(Some(format))
    }

    fn push(&mut self, section: Section<'a>) -> Result<()> {
        let rest = self.unclaimed.checked_sub(section.size);
        self.unclaimed = rest.context("its sections overlap")?;
        self.sections.push(section);
        Ok(())
    }
}

impl Section<'_> {
    /// Names this section for the user.
    pub(super) fn place(&self) -> String {
        match (&self.name, &self.member) {
            (Some(name), Some(member)) => format!("{name} in {member}"),
            (Some(place), None) | (None, Some(place)) => place.clone(),
            (None, None) => "the file".to_owned(),
        }
    }
}

impl Contents {
    fn of_section(name: &[u8]) -> Option<Self> {
        // A PE image keeps only the first eight bytes of a name.
        if name.starts_with(b".hip_fat") || name == b"__hip_fatbin" {
            Some(Self::Bundles)
        } else if name.starts_with(b".hipFatB") || name == b"__fatbin" {
            Some(Self::Wrappers)
        } else if name == hipspv_format::offload_binary::SECTION {
            Some(Self::OffloadBinaries)
        } else {
            // The old offload driver gives relocatable code a section for each bundle entry.
            let id = name.strip_prefix(bundle::MAGIC)?;
            (!id.starts_with(b"host-")).then_some(Self::Image)
        }
    }
}

/// A name from a string table. Its length is capped, because a corrupt file could have many headers
/// that share one huge string.
pub(super) fn short_text(name: &[u8]) -> String {
    String::from_utf8_lossy(&name[..name.len().min(256)]).into_owned()
}
