//! The sizes of grids and blocks.

/// HIP's `dim3`: a size in three dimensions.
///
/// ```
/// let block = hipspv::Dim3::new(16, 16, 1);
/// assert_eq!(hipspv::Launch::new(1, block), hipspv::Launch::new(1, (16, 16)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The first dimension.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// The third dimension.
    pub z: u32,
}

/// The size of a grid or a block: a number, a tuple or array of two or three, or a [`Dim3`].
///
/// ```
/// use hipspv::Extent;
///
/// assert_eq!((640_usize, 480).dimensions(), [640, 480, 1]);
/// ```
pub trait Extent {
    /// The size in x, y and z. A negative number counts as zero, which no launch allows.
    fn dimensions(self) -> [u64; 3];
}

/// What one kernel can take on one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelLimits {
    pub(crate) max_threads: u32,
    pub(crate) static_shared_memory: usize,
}

/// A launch that is within its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub(crate) grid: Dim3,
    pub(crate) block: Dim3,
    pub(crate) shared_memory: usize,
    /// Which of its module's fault records the kernel is to use.
    pub(crate) fault_record: usize,
}

impl Geometry {
    /// How shadow kernels run.
    pub(crate) const ONE_THREAD: Self = Self {
        grid: Dim3::new(1, 1, 1),
        block: Dim3::new(1, 1, 1),
        shared_memory: 0,
        fault_record: 0,
    };
}

impl Dim3 {
    /// The size `x` by `y` by `z`.
    #[inline]
    pub const fn new(x: u32, y: u32, z: u32) -> Self {
        Self { x, y, z }
    }
}

/// One in each dimension, as in C++.
impl Default for Dim3 {
    fn default() -> Self {
        Self::new(1, 1, 1)
    }
}

// SAFETY: three integers, with no padding.
unsafe impl bytemuck::Zeroable for Dim3 {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Dim3 {}

impl Extent for Dim3 {
    #[inline]
    fn dimensions(self) -> [u64; 3] {
        [self.x, self.y, self.z].dimensions()
    }
}

macro_rules! extents {
    (@ $number:ty, $form:ty, |$parts:pat_param| $all:expr) => {
        impl Extent for $form {
            #[inline]
            fn dimensions(self) -> [u64; 3] {
                let $parts = self;
                <[$number; 3]>::dimensions($all)
            }
        }
    };
    ($($number:ty),*) => {$(
        impl Extent for [$number; 3] {
            #[inline]
            fn dimensions(self) -> [u64; 3] {
                let size = |number| u64::try_from(number).unwrap_or(0);
                [size(self[0]), size(self[1]), size(self[2])]
            }
        }
        extents!(@ $number, $number, |x| [x, 1, 1]);
        extents!(@ $number, [$number; 2], |[x, y]| [x, y, 1]);
        extents!(@ $number, ($number, $number), |(x, y)| [x, y, 1]);
        extents!(@ $number, ($number, $number, $number), |(x, y, z)| [x, y, z]);
    )*};
}

extents!(i32, u32, u64, usize);
