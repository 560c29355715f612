//! What a device is, and what it can take.

use std::fmt;

use hipspv_format::target::Target;

use super::geometry::Dim3;

/// A kind of runtime that drives devices.
///
/// ```
/// let backend = hipspv::Device::open()?.properties().backend;
/// assert!(hipspv::Backend::ALL.contains(&backend));
/// assert_eq!(hipspv::Backend::Rocm.to_string(), "rocm");
/// # Ok::<(), hipspv::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// AMD's `libamdhip64`.
    Rocm,
    /// chipStar's `libCHIP`.
    ChipStar,
    /// An OpenCL driver that takes SPIR-V.
    OpenCl,
}

/// The sort of hardware that a device is. The better sort compares as less.
///
/// ```
/// use hipspv::{Device, DeviceKind};
///
/// if Device::open()?.properties().kind == DeviceKind::Cpu {
///     println!("no GPU: using a smaller problem");
/// }
/// # Ok::<(), hipspv::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics or compute card, discrete or integrated.
    Gpu,
    /// Another kind of accelerator.
    Accelerator,
    /// The host's own processor.
    Cpu,
}

/// The facts about a [`Device`](crate::Device).
///
/// ```
/// let properties = hipspv::Device::open()?.properties();
/// println!("{}: {} MiB", properties.name, properties.memory >> 20);
/// assert!(properties.max_threads_per_block > 0);
/// # Ok::<(), hipspv::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The name that the driver gives.
    pub name: String,
    /// The sort of hardware.
    pub kind: DeviceKind,
    /// Whether it uses the host's memory, as a CPU does and a GPU inside the processor.
    pub is_integrated: bool,
    /// The runtime that drives it.
    pub backend: Backend,
    /// What to compile for.
    pub target: Target,
    /// Bytes of global memory.
    pub memory: u64,
    /// Compute units, which CUDA calls multiprocessors.
    pub compute_units: u32,
    /// The highest clock rate, in kilohertz.
    pub clock_khz: u32,
    /// Threads in a warp.
    pub warp_size: u32,
    /// The most threads in one block.
    pub max_threads_per_block: u32,
    /// The largest block, in each dimension.
    pub max_block: Dim3,
    /// The largest grid, in each dimension.
    pub max_grid: Dim3,
    /// Bytes of shared memory for one block, static and dynamic together.
    pub shared_memory_per_block: usize,
}

impl Properties {
    /// The most threads that HIP has in a block, and so the most that kernels are written for.
    pub(crate) const HIP_MAX_THREADS: u32 = 1024;

    /// How messages name the device.
    pub(crate) fn title(&self) -> String {
        format!("{} ({})", self.name, self.backend)
    }

    /// The most blocks that a compute unit runs at once. A CPU's takes one at a time.
    pub(crate) fn blocks_per_unit(&self) -> u32 {
        match self.kind {
            DeviceKind::Cpu => 1,
            _ => self.max_threads_per_block,
        }
    }
}

impl Backend {
    /// Every backend, in the order that they are tried.
    pub const ALL: [Self; 3] = [Self::Rocm, Self::ChipStar, Self::OpenCl];
}

/// Writes the name that `HIPSPV_BACKEND` takes.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rocm => "rocm",
            Self::ChipStar => "chipstar",
            Self::OpenCl => "opencl",
        })
    }
}

/// Writes the name that `HIPSPV_DEVICE` takes.
impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "gpu",
            Self::Accelerator => "accelerator",
            Self::Cpu => "cpu",
        })
    }
}
