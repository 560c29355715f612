//! Clang's uncompressed offload bundle, the "fat binary" that holds one image for each target.
//!
//! A bundle is [`MAGIC`], the number of entries, and for each entry its offset, size, ID length
//! and ID. Numbers are 64 bits wide and little-endian. The first entry is the host's, and empty.

use std::fmt;
use std::ops::Range;

use crate::target::Target;

/// The first bytes of a bundle.
pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The first bytes of a compressed bundle.
pub const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The alignment of a bundle, and of each image in it.
pub const ALIGNMENT: usize = 4096;

/// The most that an entry table can take: ROCm reads this much to find it, and no more.
pub const TABLE_LIMIT: usize = 4096;

/// The first field of the wrapper that points a HIP runtime at a bundle.
pub const WRAPPER_MAGIC: u32 = 0x4849_5046;

/// The second field of that wrapper.
pub const WRAPPER_VERSION: u32 = 1;

/// Runtimes skip the host entry, so one ID serves every host.
const HOST_ID: &str = "host-x86_64-unknown-linux-gnu-";

/// A row of a bundle's table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The offload kind, triple and target ID.
    pub id: &'a str,
    /// Where the image lies, counted from the start of the bundle.
    pub range: Range<usize>,
}

/// Why a bundle cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The data does not start with [`MAGIC`].
    NotABundle,
    /// The table or an image runs past the end of the data.
    Truncated,
    /// An entry's ID or extent makes no sense.
    CorruptEntry,
    /// The table would be longer than [`TABLE_LIMIT`].
    TooManyTargets,
}

impl Entry<'_> {
    /// The device target that this entry holds code for, if it is a HIP device entry.
    pub fn target(&self) -> Option<Target> {
        Target::from_bundle_id(self.id)
    }
}

/// Reads the table at the start of a bundle. The images need not be in `data`.
pub fn table(data: &[u8]) -> Result<Vec<Entry<'_>>, Error> {
    let mut rest = data.strip_prefix(MAGIC).ok_or(Error::NotABundle)?;
    (0..number(&mut rest)?)
        .map(|_| {
            let (offset, size) = (number(&mut rest)?, number(&mut rest)?);
            let id_length = number(&mut rest)?;
            let id = rest.split_off(..id_length).ok_or(Error::Truncated)?;
            Ok(Entry {
                id: str::from_utf8(id).map_err(|_| Error::CorruptEntry)?,
                range: offset..offset.checked_add(size).ok_or(Error::CorruptEntry)?,
            })
        })
        .collect()
}

/// Reads the device images of the bundle at the start of `data`.
pub fn images(data: &[u8]) -> Result<Vec<(Target, &[u8])>, Error> {
    table(data)?
        .into_iter()
        .filter_map(|entry| Some((entry.target()?, entry.range)))
        .map(|(target, range)| Ok((target, data.get(range).ok_or(Error::Truncated)?)))
        .collect()
}

/// Makes a bundle of `images`, in the order of their targets.
pub fn write(images: &[(&Target, &[u8])]) -> Result<Vec<u8>, Error> {
    let mut images = images.to_vec();
    images.sort_by_key(|&(target, _)| target);
    let entries: Vec<(String, &[u8])> = [(HOST_ID.to_owned(), &[][..])]
        .into_iter()
        .chain(images.iter().map(|&(t, image)| (t.bundle_id(), image)))
        .collect();

    let mut table = MAGIC.to_vec();
    table.extend((entries.len() as u64).to_le_bytes());
    let mut bundle = vec![0; TABLE_LIMIT];
    for (id, image) in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
        for field in [bundle.len(), image.len(), id.len()] {
            table.extend((field as u64).to_le_bytes());
        }
        table.extend(id.as_bytes());
        bundle.extend_from_slice(image);
    }
    if table.len() > TABLE_LIMIT {
        return Err(Error::TooManyTargets);
    }
    bundle[..table.len()].copy_from_slice(&table);
    Ok(bundle)
}

fn number(data: &mut &[u8]) -> Result<usize, Error> {
    let (bytes, rest) = data.split_first_chunk().ok_or(Error::Truncated)?;
    *data = rest;
    usize::try_from(u64::from_le_bytes(*bytes)).map_err(|_| Error::CorruptEntry)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotABundle => "not an offload bundle",
            Self::Truncated => "the offload bundle is cut short",
            Self::CorruptEntry => "the offload bundle has a corrupt entry",
            Self::TooManyTargets => {
                "too many targets for one bundle: ROCm reads only 4096 bytes of its table"
            }
        })
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let gfx = "gfx1100".parse().unwrap();
        write(&[
            (&Target::AmdSpirv, b"late"),
            (&gfx, &[7; 5000]),
            (&Target::Spirv, b"first"),
        ])
        .unwrap()
    }

    #[test]
    fn images_come_back_aligned_with_plain_spirv_first() {
        let bundle = sample();
        let read = images(&bundle).unwrap();
        assert_eq!(read[0], (Target::Spirv, &b"first"[..]));
        assert_eq!(read[1].1, [7; 5000]);
        assert_eq!(read[2], (Target::AmdSpirv, &b"late"[..]));
        for entry in table(&bundle).unwrap() {
            assert_eq!(entry.range.start % ALIGNMENT, 0);
        }
    }

    #[test]
    fn every_truncation_is_an_error() {
        let bundle = sample();
        for length in 0..bundle.len() {
            assert!(images(&bundle[..length]).is_err(), "{length} bytes");
        }
    }

    #[test]
    fn a_table_that_rocm_cannot_read_is_refused() {
        let targets: Vec<Target> = (0..100)
            .map(|n| format!("gfx{n}").parse().unwrap())
            .collect();
        let images: Vec<_> = targets.iter().map(|t| (t, &[0][..])).collect();
        assert_eq!(write(&images), Err(Error::TooManyTargets));
    }
}
