//! Reads the metadata note of an AMD code object (version 3 and later).

use anyhow::{Context, Result, bail};
use object::LittleEndian;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use serde::Deserialize;

use super::kernel::{AmdResources, Argument, ArgumentKind, Kernel};

const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelMetadata>,
}

#[derive(Deserialize)]
struct KernelMetadata {
    #[serde(rename = ".name")]
    name: String,
    #[serde(rename = ".args", default)]
    arguments: Vec<ArgumentMetadata>,
    #[serde(rename = ".group_segment_fixed_size")]
    lds: u64,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch: u64,
    #[serde(rename = ".wavefront_size")]
    wavefront_size: u32,
    #[serde(rename = ".sgpr_count")]
    sgprs: u32,
    #[serde(rename = ".vgpr_count")]
    vgprs: u32,
    #[serde(rename = ".agpr_count", default)]
    agprs: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    sgpr_spills: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    vgpr_spills: u32,
}

#[derive(Deserialize)]
struct ArgumentMetadata {
    #[serde(rename = ".size")]
    size: u64,
    #[serde(rename = ".value_kind")]
    kind: String,
}

/// Whether `data` starts as an ELF file for an AMD GPU.
pub(super) fn is_code_object(data: &[u8]) -> bool {
    FileHeader64::parse(data).is_ok_and(|header| header.e_machine(LittleEndian) == elf::EM_AMDGPU)
}

pub(super) fn kernels(data: &[u8]) -> Result<Vec<Kernel>> {
    let sections = FileHeader64::parse(data)?.section_headers(LittleEndian, data)?;
    let Some(mut notes) = (sections.iter())
        .find_map(|section| section.notes(LittleEndian, data).transpose())
        .transpose()?
    else {
        bail!("the code object has no notes");
    };
    // A code object that was linked from several has a note from each.
    let mut kernels = Vec::new();
    while let Some(note) = notes.next()? {
        if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
            let metadata: Metadata =
                rmp_serde::from_slice(note.desc()).context("its metadata is corrupt")?;
            kernels.extend(metadata.kernels.into_iter().map(Kernel::from));
        }
    }
    Ok(kernels)
}

impl From<KernelMetadata> for Kernel {
    fn from(kernel: KernelMetadata) -> Self {
        let arguments = (kernel.arguments.iter())
            .filter(|argument| !argument.kind.starts_with("hidden_"))
            .map(|argument| Argument {
                kind: match &*argument.kind {
                    "by_value" => ArgumentKind::Value,
                    _ => ArgumentKind::Pointer,
                },
                size: argument.size,
            });
        let resources = AmdResources {
            wavefront_size: kernel.wavefront_size,
            sgprs: kernel.sgprs,
            vgprs: kernel.vgprs,
            agprs: kernel.agprs,
            scratch: kernel.scratch,
            sgpr_spills: kernel.sgpr_spills,
            vgpr_spills: kernel.vgpr_spills,
        };
        Self {
            amd: Some(resources),
            ..Self::new(kernel.name, arguments.collect(), kernel.lds)
        }
    }
}
