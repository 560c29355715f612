//! The device code for one target.

use anyhow::{Context, Result};
use hipspv_format::target::Target;
use serde::Serialize;

use super::kernel::Kernel;
use super::{amd, spirv};

#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    /// The ID of its bundle entry, or nothing outside a bundle.
    pub(super) id: &'a str,
    pub(crate) format: ImageFormat,
    pub(crate) data: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ImageFormat {
    Spirv,
    AmdCodeObject,
    LlvmBitcode,
    Unknown,
}

impl<'a> Image<'a> {
    pub(super) fn new(id: &'a str, data: &'a [u8]) -> Self {
        let format = ImageFormat::of(data);
        Self { id, format, data }
    }

    pub(crate) fn target(&self) -> Option<Target> {
        Target::from_bundle_id(self.id)
    }

    /// What to call this image: its target if that is known.
    pub(crate) fn label(&self) -> String {
        match self.target() {
            Some(target) => target.to_string(),
            None if self.id.is_empty() => "image".to_owned(),
            None => self.id.escape_debug().to_string(),
        }
    }

    /// A name for a file that holds this image. It is safe whatever the bundle's ID says.
    pub(crate) fn file_name(&self) -> String {
        let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '-');
        let extension = match self.format {
            ImageFormat::Spirv => "spv",
            ImageFormat::AmdCodeObject => "hsaco",
            ImageFormat::LlvmBitcode => "bc",
            ImageFormat::Unknown => "bin",
        };
        format!("{}.{extension}", self.label().replace(is_unsafe, "_"))
    }

    /// Its kernels. The list is empty for bitcode, whose kernels are not known until it is linked.
    pub(super) fn kernels(&self) -> Result<Vec<Kernel>> {
        let kernels = match self.format {
            ImageFormat::Spirv => spirv::kernels(self.data),
            ImageFormat::AmdCodeObject => amd::kernels(self.data),
            ImageFormat::Unknown if self.target().is_some() && !self.data.is_empty() => {
                Err(anyhow::anyhow!("it is no SPIR-V, code object or bitcode"))
            }
            ImageFormat::LlvmBitcode | ImageFormat::Unknown => Ok(Vec::new()),
        };
        kernels.with_context(|| format!("in the code for {}", self.label()))
    }
}

impl ImageFormat {
    pub(super) fn of(data: &[u8]) -> Self {
        if data.starts_with(&hipspv_format::spirv::MAGIC.to_le_bytes()) {
            Self::Spirv
        } else if data.starts_with(b"BC\xc0\xde") {
            Self::LlvmBitcode
        } else if amd::is_code_object(data) {
            Self::AmdCodeObject
        } else {
            Self::Unknown
        }
    }
}
