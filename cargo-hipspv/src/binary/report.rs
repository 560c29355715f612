//! All that `inspect` says about a file, as data.

use anyhow::{Context, Result};
use serde::Serialize;

use super::compressed::Compression;
use super::container::{self, Format};
use super::image::ImageFormat;
use super::kernel::Kernel;
use super::{FatBinary, Image, Section, Selection};

/// The sections, fat binaries, images and kernels of a file.
#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub(super) format: Format,
    pub(super) sections: Vec<Section<'a>>,
    pub(super) fat_binaries: Vec<FatBinaryReport>,
}

#[derive(Debug, Serialize)]
pub(super) struct FatBinaryReport {
    /// An index into the file's sections.
    pub(super) section: usize,
    pub(super) offset: usize,
    pub(super) size: usize,
    pub(super) compression: Option<Compression>,
    pub(super) images: Vec<ImageReport>,
}

#[derive(Debug, Serialize)]
pub(super) struct ImageReport {
    pub(super) target: String,
    pub(super) id: String,
    pub(super) format: ImageFormat,
    pub(super) size: usize,
    pub(super) kernels: Vec<Kernel>,
}

impl<'a> Report<'a> {
    /// Describes the bytes of a file, or says where they are corrupt.
    pub fn read(file: &'a [u8]) -> Result<Self> {
        Self::of_selection(file, &Selection::default())
    }

    pub(crate) fn of_selection(file: &'a [u8], selection: &Selection) -> Result<Self> {
        let (format, sections) = container::read(file)?;
        let mut fat_binaries = Vec::new();
        for (index, section) in sections.iter().enumerate() {
            for fat_binary in FatBinary::all_in(section) {
                let fat_binary = fat_binary?;
                let images = (fat_binary.images())
                    .filter(|image| selection.has(image))
                    .map(|image| ImageReport::read(image, selection))
                    .collect::<Result<_>>()
                    .with_context(|| format!("in fat binary {}", fat_binaries.len()))?;
                fat_binaries.push(FatBinaryReport {
                    section: index,
                    offset: fat_binary.offset,
                    size: fat_binary.size,
                    compression: fat_binary.compression,
                    images,
                });
            }
        }
        Ok(Self {
            format,
            sections,
            fat_binaries,
        })
    }
}

impl ImageReport {
    fn read(image: Image, selection: &Selection) -> Result<Self> {
        Ok(Self {
            target: image.label(),
            id: image.id.to_owned(),
            format: image.format,
            size: image.data.len(),
            kernels: selection.kernels(&image)?,
        })
    }
}
