//! The object that holds a library's bundles and their wrappers.

use camino::Utf8Path;
use hipspv_format::bundle::{ALIGNMENT, WRAPPER_MAGIC, WRAPPER_VERSION};
use object::write::{
    MachOBuildVersion, Object, Relocation, SectionId, StandardSection, Symbol, SymbolId,
    SymbolSection,
};
use object::{
    BinaryFormat, Endianness, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope,
};

use super::Symbols;
use crate::error::HostError;
use crate::files;
use crate::host_target::HostTarget;

const POINTER_SIZE: u64 = 8;

/// Makes the object for `modules`. It also refers to each of `anchors`, so that a linker which
/// takes this object from the archive takes the host code too, static initialisers and all.
pub(super) fn embed(
    host: &HostTarget,
    modules: &[(Symbols, &Utf8Path)],
    anchors: &[String],
) -> Result<Vec<u8>, HostError> {
    let (mut object, bundles, wrappers) = skeleton(host);

    // The magic, the version, the bundle's address and a null pointer.
    let wrapper = [WRAPPER_MAGIC, WRAPPER_VERSION, 0, 0, 0, 0].map(u32::to_le_bytes);
    for (symbols, path) in modules {
        let data = files::read(path)?;
        let bundle = object.add_symbol(symbol(&symbols.bundle()));
        object.add_symbol_data(bundle, bundles, &data, ALIGNMENT as u64);

        let id = object.add_symbol(symbol(&symbols.wrapper()));
        let start = object.add_symbol_data(id, wrappers, wrapper.as_flattened(), POINTER_SIZE);
        object.add_relocation(wrappers, pointer(start + POINTER_SIZE, bundle))?;
    }

    for anchor in anchors {
        let section = object.section_id(StandardSection::ReadOnlyDataWithRel);
        let offset = object.append_section_data(section, &0_u64.to_le_bytes(), POINTER_SIZE);
        let anchor = object.add_symbol(symbol(anchor));
        object.add_relocation(section, pointer(offset, anchor))?;
    }
    Ok(object.write()?)
}

/// An empty object, with its sections for bundles and for wrappers.
fn skeleton(host: &HostTarget) -> (Object<'static>, SectionId, SectionId) {
    let mut object = Object::new(host.format(), host.architecture(), Endianness::Little);
    match host.format() {
        BinaryFormat::Elf => {
            // Without this note, GNU ld gives the whole program an executable stack.
            object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        }
        BinaryFormat::MachO => {
            // Apple's linker warns of an object that names no platform.
            let mut version = MachOBuildVersion::default();
            version.platform = object::macho::PLATFORM_MACOS;
            let (major, minor) = host.oldest_macos();
            version.minos = major << 16 | minor << 8;
            object.set_macho_build_version(version);
        }
        _ => {}
    }
    let (segment, bundles, wrappers) = match host.format() {
        BinaryFormat::MachO => ("__HIP", "__hip_fatbin", "__fatbin"),
        _ => ("", ".hip_fatbin", ".hipFatBinSegment"),
    };
    let bundles = object.add_section(segment.into(), bundles.into(), SectionKind::ReadOnlyData);
    // Wrappers are writable because the loader relocates them.
    let wrappers = object.add_section(segment.into(), wrappers.into(), SectionKind::Data);
    (object, bundles, wrappers)
}

/// A data symbol that is not exported from the program, undefined until it is given data.
fn symbol(name: &str) -> Symbol {
    Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Data,
        scope: SymbolScope::Linkage,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}

fn pointer(offset: u64, symbol: SymbolId) -> Relocation {
    Relocation {
        offset,
        symbol,
        addend: 0,
        flags: RelocationFlags::Generic {
            kind: RelocationKind::Absolute,
            encoding: RelocationEncoding::Generic,
            size: 64,
        },
    }
}

impl From<object::write::Error> for HostError {
    fn from(error: object::write::Error) -> Self {
        Self::Embed(error.into())
    }
}
