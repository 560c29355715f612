//! A [`Report`] for people to read.

use std::fmt::{self, Display, Formatter};

use hipspv_terminal::HumanBytes;

use super::Report;
use super::compressed::Method;
use super::container::Format;
use super::image::ImageFormat;
use super::kernel::{Argument, ArgumentKind, Kernel};
use super::report::{FatBinaryReport, ImageReport};

/// Writes lines with tabs between their columns, for the caller to line up.
impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let count = self.fat_binaries.len();
        let noun = if count == 1 { "binary" } else { "binaries" };
        writeln!(f, "{} with {count} fat {noun}", self.format)?;
        for section in self.sections.iter().filter(|s| s.name.is_some()) {
            let (place, size) = (section.place(), bytes(section.size));
            let place = place.escape_debug();
            writeln!(f, "  {place}\t{size}\taligned to {}", section.alignment)?;
        }
        for (number, fat_binary) in self.fat_binaries.iter().enumerate() {
            let place = self.sections[fat_binary.section].place();
            let (offset, place) = (fat_binary.offset, place.escape_debug());
            write!(f, "\nfat binary {number} at byte {offset} of {place}: ")?;
            fat_binary.fmt(f)?;
        }
        Ok(())
    }
}

impl Display for FatBinaryReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", bytes(self.size))?;
        if let Some(compression) = self.compression {
            let method = match compression.method {
                Method::Zlib => "zlib",
                Method::Zstd => "zstd",
            };
            let (version, size) = (compression.version, bytes(compression.unpacked_size));
            write!(f, ", compressed from {size} ({method}, version {version})")?;
        }
        writeln!(f)?;
        self.images.iter().try_for_each(|image| image.fmt(f))
    }
}

impl Display for ImageReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (format, columns) = match self.format {
            ImageFormat::Spirv => ("SPIR-V", "shared"),
            ImageFormat::AmdCodeObject => (
                "AMD code object",
                "LDS\tscratch\tSGPRs\tVGPRs\tAGPRs\tspills\twave",
            ),
            ImageFormat::LlvmBitcode => ("LLVM bitcode", ""),
            ImageFormat::Unknown => ("unknown format", ""),
        };
        writeln!(f, "  {}: {format}, {}", self.target, bytes(self.size))?;
        if !self.kernels.is_empty() {
            writeln!(f, "    {columns}\targuments\tkernel")?;
        }
        self.kernels.iter().try_for_each(|kernel| kernel.fmt(f))
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "    {}\t", self.shared_memory)?;
        if let Some(amd) = &self.amd {
            let spills = u64::from(amd.sgpr_spills) + u64::from(amd.vgpr_spills);
            write!(f, "{}\t{}\t{}\t", amd.scratch, amd.sgprs, amd.vgprs)?;
            write!(f, "{}\t{spills}\t{}\t", amd.agprs, amd.wavefront_size)?;
        }
        let arguments: Vec<_> = self.arguments.iter().map(Argument::to_string).collect();
        let signature = self.signature.escape_debug();
        writeln!(f, "{}\t{signature}", arguments.join(" "))
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.kind {
            ArgumentKind::Value => write!(f, "{}B", self.size),
            ArgumentKind::Pointer => f.write_str("ptr"),
        }
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Elf => "ELF file",
            Self::Coff => "COFF object",
            Self::Pe => "PE image",
            Self::MachO => "Mach-O file",
            Self::UniversalMachO => "universal Mach-O file",
            Self::Archive => "archive",
            Self::Bundle => "offload bundle",
            Self::Image => "device image",
        })
    }
}

fn bytes(size: usize) -> HumanBytes {
    HumanBytes(size as u64)
}
