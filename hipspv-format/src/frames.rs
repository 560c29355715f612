//! The pool of memory for a twin whose threads have more variables than fit on a stack.
//!
//! The constant [`SIZE_PREFIX`]`KERNEL` gives the bytes of one *frame*, which serves one block while
//! it runs. Before the first launch, the runtime allocates a frame for each block that can run at
//! once, and describes them in the device variable [`HEADER_PREFIX`]`KERNEL`:
//! `struct { uint64_t start, count; uint32_t is_taken[1024]; }`.

/// The prefix of the constant with the size of a frame.
pub const SIZE_PREFIX: &str = "__hipspv_frame_size_";

/// The prefix of the device variable that describes the pool.
pub const HEADER_PREFIX: &str = "__hipspv_frames_";

/// What the address and the size of each frame are a multiple of.
pub const ALIGNMENT: usize = 4096;

/// The most frames in a pool.
pub const MOST: usize = 1024;

/// The offset in the header of the first frame's address.
pub const START: usize = 0;

/// The offset in the header of the number of frames.
pub const COUNT: usize = 8;

/// The offset in the header of the flags that say which frames are taken.
pub const FLAGS: usize = 16;

/// The size of the header.
pub const HEADER_SIZE: usize = FLAGS + MOST * size_of::<u32>();

/// The header of a pool of `count` frames at the address `start`, none of which is taken.
pub fn header(start: u64, count: u64) -> [u8; HEADER_SIZE] {
    let mut header = [0; HEADER_SIZE];
    header[START..COUNT].copy_from_slice(&start.to_le_bytes());
    header[COUNT..FLAGS].copy_from_slice(&count.to_le_bytes());
    header
}
