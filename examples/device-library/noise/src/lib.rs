//! A hash function. Kernels get it from `<noise.h>`, and Rust from here.

/// What `noise::hash` gives on a device.
pub fn hash(seed: u32, index: u32) -> u32 {
    (0..3).fold(seed.wrapping_add(index), |bits, _| {
        (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1)
    })
}
