//! The symbols of an AMD image. ROCm aborts when it is asked for one that is not there.

use std::ffi::CStr;

const SECTION_HEADER_SIZE: usize = 64;
const SYMBOL_SIZE: usize = 24;
const DYNAMIC_SYMBOLS: usize = 11;

/// Whether `image` exports `symbol`, with at least `size` bytes. `amdgcnspirv` has no symbols
/// until ROCm compiles it, so there it is enough to hold the name.
pub(super) fn defines(image: &[u8], symbol: &CStr, size: usize) -> bool {
    let name = symbol.to_bytes_with_nul();
    if image.starts_with(b"\x7fELF") {
        exported_size(image, name).is_some_and(|found| found >= size)
    } else {
        image.windows(name.len()).any(|text| text == name)
    }
}

fn exported_size(elf: &[u8], name: &[u8]) -> Option<usize> {
    let (headers, count) = (elf.get(field(elf, 0x28, 8)?..)?, field(elf, 0x3c, 2)?);
    let sections = || headers.chunks_exact(SECTION_HEADER_SIZE).take(count);
    let contents = |section| {
        let (offset, size) = (field(section, 0x18, 8)?, field(section, 0x20, 8)?);
        elf.get(offset..)?.get(..size)
    };

    let table = sections().find(|section| field(section, 4, 4) == Some(DYNAMIC_SYMBOLS))?;
    let names = contents(sections().nth(field(table, 0x28, 4)?)?)?;
    contents(table)?
        .chunks_exact(SYMBOL_SIZE)
        .find_map(|symbol| {
            let (name_at, section) = (field(symbol, 0, 4)?, field(symbol, 6, 2)?);
            let is_defined = section != 0 && names.get(name_at..)?.starts_with(name);
            field(symbol, 16, 8).filter(|_| is_defined)
        })
}

/// The little-endian number of `width` bytes at `offset`.
fn field(bytes: &[u8], offset: usize, width: usize) -> Option<usize> {
    let digits = bytes.get(offset..offset + width)?.iter();
    Some(digits.rfold(0, |number, &digit| number << 8 | usize::from(digit)))
}
