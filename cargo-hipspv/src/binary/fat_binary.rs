//! Splits a section into fat binaries, and those into images.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hipspv_format::bundle;
use hipspv_format::offload_binary::OffloadBinary;

use super::compressed::{self, Compression};
use super::container::Contents;
use super::{Image, Section};

/// The device code of one module.
pub(super) struct FatBinary<'a> {
    /// Where it starts in its section.
    pub(super) offset: usize,
    /// The bytes that it takes there.
    pub(super) size: usize,
    pub(super) compression: Option<Compression>,
    data: Cow<'a, [u8]>,
    entries: Entries,
}

/// The ID of each device image, and where it lies.
type Entries = Vec<(String, Range<usize>)>;

impl<'a> FatBinary<'a> {
    /// The fat binaries of a section. The first error is the last item.
    pub(super) fn all_in(section: &Section<'a>) -> impl Iterator<Item = Result<Self>> {
        let mut rest = section.data;
        iter::from_fn(move || {
            // Linkers pad between their inputs with zeros.
            rest = &rest[rest.iter().position(|&byte| byte != 0)?..];
            let offset = section.size - rest.len();
            let read = match section.holds {
                Contents::Wrappers => return None,
                Contents::Bundles => Self::bundle(rest),
                Contents::OffloadBinaries => Self::offload_binary(rest),
                Contents::Image => Ok(Self::image(section.name.as_deref(), rest)),
            };
            rest = read.as_ref().map_or(&[], |read| &rest[read.size..]);
            Some(
                read.map(|read| Self { offset, ..read })
                    .with_context(|| format!("at byte {offset} of {}", section.place())),
            )
        })
    }

    pub(super) fn images(&self) -> impl Iterator<Item = Image<'_>> {
        let entries = self.entries.iter();
        entries.map(|(id, range)| Image::new(id, &self.data[range.clone()]))
    }

    fn plain(data: &'a [u8], entries: Entries) -> Self {
        Self {
            offset: 0,
            size: data.len(),
            compression: None,
            data: data.into(),
            entries,
        }
    }

    fn image(section_name: Option<&str>, data: &'a [u8]) -> Self {
        let id = section_name.and_then(|name| name.get(bundle::MAGIC.len()..));
        let entry = (id.unwrap_or_default().to_owned(), 0..data.len());
        Self::plain(data, vec![entry])
    }

    fn bundle(data: &'a [u8]) -> Result<Self> {
        if !data.starts_with(bundle::COMPRESSED_MAGIC) {
            let (size, entries) = bundle_entries(data)?;
            return Ok(Self::plain(&data[..size], entries));
        }
        let mut rest = data;
        let (compression, unpacked) = compressed::unpack(&mut rest)?;
        Ok(Self {
            offset: 0,
            size: data.len() - rest.len(),
            compression: Some(compression),
            entries: bundle_entries(&unpacked)?.1,
            data: unpacked.into(),
        })
    }

    fn offload_binary(data: &'a [u8]) -> Result<Self> {
        let OffloadBinary { size, images } = OffloadBinary::read(data)?;
        Ok(Self::plain(&data[..size], images))
    }
}

const CUT_SHORT: &str = "the fat binary is cut short";

/// The length of the plain bundle at the start of `data`, and its device entries.
fn bundle_entries(data: &[u8]) -> Result<(usize, Entries)> {
    let table = bundle::table(data)?;
    let rows = table.iter().map(|entry| 3 * 8 + entry.id.len());
    let table_size = bundle::MAGIC.len() + 8 + rows.sum::<usize>();
    let ends = table.iter().map(|entry| entry.range.end);
    let size = ends.fold(table_size, usize::max);
    ensure!(size <= data.len(), bundle::Error::Truncated);
    let mut sizes = table.iter().map(|entry| entry.range.len());
    ensure!(
        sizes.try_fold(size, usize::checked_sub).is_some(),
        "the entries of the offload bundle overlap"
    );
    let entries = (table.into_iter())
        .filter(|entry| !entry.id.starts_with("host-"))
        .map(|entry| (entry.id.to_owned(), entry.range));
    Ok((size, entries.collect()))
}

/// Takes a little-endian number of `N` bytes off the front of `data`.
pub(super) fn number<const N: usize>(data: &mut &[u8]) -> Result<usize> {
    let mut wide = [0; 8];
    wide[..N].copy_from_slice(data.split_off(..N).context(CUT_SHORT)?);
    Ok(u64::from_le_bytes(wide).try_into()?)
}
