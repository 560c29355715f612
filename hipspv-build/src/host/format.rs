//! The object files of each host target.

use object::{Architecture, BinaryFormat};

use crate::host_target::{Arch, HostTarget, System};

impl HostTarget {
    pub(super) fn architecture(&self) -> Architecture {
        match self.arch() {
            Arch::X86_64 => Architecture::X86_64,
            Arch::Aarch64 => Architecture::Aarch64,
        }
    }

    pub(super) fn format(&self) -> BinaryFormat {
        match self.system() {
            System::LinuxGnu | System::LinuxMusl => BinaryFormat::Elf,
            System::WindowsMsvc | System::WindowsGnu => BinaryFormat::Coff,
            System::MacOs => BinaryFormat::MachO,
        }
    }
}
