//! HIP's own value types.

pub(crate) mod half;
pub mod vector;
