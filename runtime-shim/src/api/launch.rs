//! The shape of a launch, and the limits on it.

use std::fmt;

use crate::driver::{Dim3, Extent, Geometry, KernelLimits, Properties};

/// The block of [`Launch::for_elements`], unless the kernel needs a smaller one.
const DEFAULT_BLOCK: u64 = 256;

/// How many threads run a kernel, and with how much dynamic shared memory.
///
/// ```
/// use hipspv::Launch;
///
/// let image = Launch::new((120, 68), (16, 16));
/// assert_eq!(image, Launch::new([120, 68, 1], [16, 16, 1]));
/// let reduction = Launch::new(64, 256).shared_memory(256 * size_of::<f32>());
/// let map = Launch::for_elements(1_000_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Launch {
    shape: Shape,
    shared_memory: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Fixed { grid: [u64; 3], block: [u64; 3] },
    Elements(u64),
}

/// The limit that a launch ran into.
///
/// ```
/// let limit = hipspv::Limit::Threads { asked: 512, limit: 256 };
/// assert_eq!(limit.to_string(), "a block of 512 threads is beyond its limit of 256");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A dimension of the grid is zero, or beyond the device's.
    Grid {
        /// The grid.
        asked: [u64; 3],
        /// The largest grid, for blocks of this size.
        limit: [u64; 3],
    },
    /// A dimension of the block is zero, or beyond the device's.
    Block {
        /// The block.
        asked: [u64; 3],
        /// The largest block.
        limit: [u64; 3],
    },
    /// The block has more threads than the kernel's `__launch_bounds__` or the device allow.
    Threads {
        /// Threads in the block.
        asked: u64,
        /// The most for this kernel.
        limit: u32,
    },
    /// There is not that much dynamic shared memory.
    SharedMemory {
        /// Bytes asked for.
        asked: usize,
        /// Bytes that the kernel's static shared memory leaves.
        limit: usize,
    },
}

impl Launch {
    /// A `grid` of blocks, each a `block` of threads.
    #[inline]
    pub fn new(grid: impl Extent, block: impl Extent) -> Self {
        let (grid, block) = (grid.dimensions(), block.dimensions());
        Self {
            shape: Shape::Fixed { grid, block },
            shared_memory: 0,
        }
    }

    /// At least one thread for each of `count` elements, in one dimension. Blocks have 256
    /// threads, or fewer where the kernel needs that. The kernel must check its index, since the
    /// last block may run past the end. A launch for no elements does nothing.
    #[inline]
    pub fn for_elements(count: usize) -> Self {
        Self {
            shape: Shape::Elements(count as u64),
            shared_memory: 0,
        }
    }

    /// Gives each block `bytes` of `extern __shared__` memory.
    #[inline]
    pub fn shared_memory(mut self, bytes: usize) -> Self {
        self.shared_memory = bytes;
        self
    }

    pub(crate) fn is_for_no_elements(&self) -> bool {
        self.shape == Shape::Elements(0)
    }

    #[inline]
    pub(crate) fn check(
        &self,
        kernel: KernelLimits,
        device: &Properties,
    ) -> Result<Geometry, Limit> {
        let (grid, block) = match self.shape {
            Shape::Fixed { grid, block } => (grid, block),
            Shape::Elements(count) => {
                let block = DEFAULT_BLOCK.min(kernel.max_threads.into()).max(1);
                ([count.div_ceil(block), 1, 1], [block, 1, 1])
            }
        };
        let fit = |[x, y, z]: [u64; 3], limit: [u64; 3]| {
            let fits = x.wrapping_sub(1) < limit[0]
                && y.wrapping_sub(1) < limit[1]
                && z.wrapping_sub(1) < limit[2];
            fits.then_some(Dim3::new(x as u32, y as u32, z as u32))
        };

        let (asked, limit) = (
            block[0].saturating_mul(block[1]).saturating_mul(block[2]),
            kernel.max_threads,
        );
        if asked > limit.into() {
            return Err(Limit::Threads { asked, limit });
        }
        let (asked, limit) = (block, device.max_block.dimensions());
        let block = fit(asked, limit).ok_or(Limit::Block { asked, limit })?;

        // HIP numbers the threads of each dimension with 32 bits.
        let most = |grid: u32, block: u32| u64::from(grid.min(u32::MAX / block));
        let Dim3 { x, y, z } = device.max_grid;
        let (asked, limit) = (grid, [most(x, block.x), most(y, block.y), most(z, block.z)]);
        let grid = fit(asked, limit).ok_or(Limit::Grid { asked, limit })?;

        let asked = self.shared_memory;
        let limit = device
            .shared_memory_per_block
            .saturating_sub(kernel.static_shared_memory);
        if asked > limit {
            return Err(Limit::SharedMemory { asked, limit });
        }
        Ok(Geometry {
            grid,
            block,
            shared_memory: asked,
            fault_record: 0,
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, asked, limit) = match *self {
            Self::Grid { asked, limit } => ("grid", asked, limit),
            Self::Block { asked, limit } => ("block", asked, limit),
            Self::Threads { asked, limit } => {
                return write!(
                    f,
                    "a block of {asked} threads is beyond its limit of {limit}"
                );
            }
            Self::SharedMemory { asked, limit } => {
                return write!(
                    f,
                    "{asked} bytes of dynamic shared memory are beyond its limit of {limit}"
                );
            }
        };
        let show = |[x, y, z]: [u64; 3]| format!("{x} x {y} x {z}");
        write!(f, "a {what} of {} is ", show(asked))?;
        if asked.contains(&0) {
            f.write_str("empty; each dimension must be at least 1")
        } else {
            write!(f, "beyond its limit of {}", show(limit))
        }
    }
}
