//! The HIP API as C++ host code sees it.
//!
//! Host code imports no HIP function. It asks `hipspv_resolve_v1` for each one, the first time
//! that it calls it.

#![allow(non_snake_case, reason = "these are HIP's names")]

mod choice;
mod configuration;
#[cfg(feature = "opencl")]
mod emulated;
mod errors;
mod exports;
mod kernels;
mod occupancy;
mod out;
#[cfg(any(feature = "hip", not(feature = "minimal")))]
mod passthrough;
mod registry;
mod reset;
mod resolve;
#[cfg(test)]
mod signature;
mod status;
mod streams;
#[cfg(all(test, feature = "hip", feature = "opencl"))]
mod tests;
