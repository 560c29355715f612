//! Finds and describes the device code in any file, whoever made it.
//!
//! A file has `Section`s, a section holds `FatBinary`s, and a fat binary has one `Image` for
//! each target. None of the input is trusted: sizes are checked before anything is allocated, and
//! at most one compressed bundle is unpacked at a time.

mod amd;
mod compressed;
mod container;
mod disassembly;
mod fat_binary;
mod image;
mod kernel;
mod report;
mod selection;
mod spirv;
mod table;

use std::fs::File;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use memmap2::Mmap;

use self::container::Section;
use self::fat_binary::FatBinary;
pub(crate) use self::image::{Image, ImageFormat};
pub(crate) use self::kernel::is_named;
pub use self::report::Report;
pub(crate) use self::selection::Selection;

/// The bytes of a file, which are read only as they are touched.
pub(crate) fn map(path: &Utf8Path) -> Result<Mmap> {
    let map = || -> Result<Mmap> {
        ensure!(path.metadata()?.is_file(), "it is not a regular file");
        // SAFETY: the map is only read. Like a linker or a debugger, we rely on nobody rewriting
        // the file while we do.
        Ok(unsafe { Mmap::map(&File::open(path)?)? })
    };
    map().with_context(|| format!("cannot read {path}"))
}

/// Calls `visit` with each image in `file` and the number of its fat binary.
pub(crate) fn for_each_image(
    file: &[u8],
    mut visit: impl FnMut(usize, Image) -> Result<()>,
) -> Result<()> {
    let (_, sections) = container::read(file)?;
    for (number, fat_binary) in sections.iter().flat_map(FatBinary::all_in).enumerate() {
        fat_binary?.images().try_for_each(|i| visit(number, i))?;
    }
    Ok(())
}
