//! LLVM's `OffloadBinary`, in which clang's new offload driver keeps device code in an object.
//!
//! It has a header, a list of entries, and for each entry an image and a table of keys and values.
//! Numbers are little-endian, and offsets count from the start of the header.

use std::fmt;
use std::ops::Range;

/// The section of an object that holds offload binaries, one after another.
pub const SECTION: &[u8] = b".llvm.offloading";

/// The first bytes of an offload binary.
pub const MAGIC: &[u8] = b"\x10\xff\x10\xad";

const ENTRY_SIZE: usize = 40;

/// Texts are cut at this length, which no real triple or processor name reaches.
const LONGEST_TEXT: usize = 256;

/// The layout of one offload binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OffloadBinary {
    /// How many bytes it takes.
    pub size: usize,
    /// For each image, the ID that it would have in a bundle, and where it lies.
    pub images: Vec<(String, Range<usize>)>,
}

/// Why an offload binary cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The data does not start with [`MAGIC`].
    NotAnOffloadBinary,
    /// It has this version, which is neither 1 nor 2.
    UnknownVersion(u32),
    /// A part of it runs past its end.
    Truncated,
    /// An entry has no triple, or overlaps another.
    CorruptEntry,
}

impl OffloadBinary {
    /// Reads the offload binary at the start of `data`.
    pub fn read(data: &[u8]) -> Result<Self, Error> {
        let header = data.strip_prefix(MAGIC).ok_or(Error::NotAnOffloadBinary)?;
        let version = u32::from_le_bytes(*header.first_chunk().ok_or(Error::Truncated)?);
        let (count, row_size) = match version {
            // Version 1 has one entry. Its header has that entry's size where version 2 has the
            // count.
            1 => (1, 16),
            // In version 2, each row of the table also has the length of its value.
            2 => (number(data, 24)?, 24),
            _ => return Err(Error::UnknownVersion(version)),
        };
        let data = part(data, 0, number(data, 8)?, 1)?;
        let entries = part(data, number(data, 16)?, count, ENTRY_SIZE)?;

        let mut unclaimed = data.len();
        let image = |entry: &[u8]| {
            let table = part(data, number(entry, 8)?, number(entry, 16)?, row_size)?;
            let start = number(entry, 24)?;
            let size = part(data, start, number(entry, 32)?, 1)?.len();
            let rest = unclaimed.checked_sub(table.len() + size);
            unclaimed = rest.ok_or(Error::CorruptEntry)?;
            let value = |key| {
                let mut rows = table.chunks(row_size);
                let row = rows.find(|row| text(data, row, 0) == Some(key))?;
                Some(String::from_utf8_lossy(text(data, row, 8)?))
            };
            let triple = value(b"triple".as_slice()).ok_or(Error::CorruptEntry)?;
            let processor = value(b"arch").unwrap_or_default();
            Ok((format!("hip-{triple}--{processor}"), start..start + size))
        };
        Ok(Self {
            size: data.len(),
            images: entries
                .chunks(ENTRY_SIZE)
                .map(image)
                .collect::<Result<_, _>>()?,
        })
    }
}

/// The `count` items of `size` bytes at `start`.
fn part(data: &[u8], start: usize, count: usize, size: usize) -> Result<&[u8], Error> {
    let length = count.saturating_mul(size);
    data.get(start..start.saturating_add(length))
        .ok_or(Error::Truncated)
}

fn number(data: &[u8], at: usize) -> Result<usize, Error> {
    let bytes = data.get(at..).and_then(<[u8]>::first_chunk);
    let number = u64::from_le_bytes(*bytes.ok_or(Error::Truncated)?);
    number.try_into().map_err(|_| Error::Truncated)
}

/// The C string in `data` whose offset `row` has at `at`.
fn text<'a>(data: &'a [u8], row: &[u8], at: usize) -> Option<&'a [u8]> {
    let rest = data.get(number(row, at).ok()?..)?;
    rest[..rest.len().min(LONGEST_TEXT)]
        .split(|&byte| byte == 0)
        .next()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnOffloadBinary => f.write_str("not an offload binary"),
            Self::UnknownVersion(version) => write!(f, "unknown offload binary version {version}"),
            Self::Truncated => f.write_str("the offload binary is cut short"),
            Self::CorruptEntry => f.write_str("the offload binary has a corrupt entry"),
        }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    /// A binary with one image, `code`. Its table has 48 bytes, and its texts start at 120.
    fn binary(version: u32) -> Vec<u8> {
        let (count, table) = match version {
            1 => (40, [120, 127, 131, 136, 0, 0]),
            _ => (1, [120, 127, 3, 131, 136, 3]),
        };
        let numbers = [&[144, 32, count][..], &[0, 72, 2, 140, 4], &table].concat();
        let numbers: Vec<_> = numbers.into_iter().flat_map(u64::to_le_bytes).collect();
        let texts = b"triple\0amd\0arch\0gfx\0code";
        [MAGIC, &version.to_le_bytes(), &numbers, texts].concat()
    }

    #[test]
    fn both_versions_are_read_and_no_other() {
        for version in [1, 2] {
            let read = OffloadBinary::read(&[binary(version), vec![7; 8]].concat()).unwrap();
            assert_eq!(read.size, 144);
            assert_eq!(read.images, [("hip-amd--gfx".to_owned(), 140..144)]);
        }
        assert_eq!(
            OffloadBinary::read(&binary(3)),
            Err(Error::UnknownVersion(3))
        );
    }

    #[test]
    fn damage_never_leads_outside_the_data() {
        for (version, at) in (1..=2).flat_map(|version| (0..144).map(move |at| (version, at))) {
            let mut data = binary(version);
            assert!(OffloadBinary::read(&data[..at]).is_err());
            data[at] = 0xff;
            let images = OffloadBinary::read(&data).map_or(Vec::new(), |read| read.images);
            assert!(images.iter().all(|(_, range)| range.end <= data.len()));
        }
    }
}
