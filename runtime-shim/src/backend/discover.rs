//! The one place that lists the backends.

use crate::driver::{Backend, Discovery};

/// Loads the runtimes of `backend`. Call it once for each backend.
///
/// One that `is_demanded` by the user is loaded even where it is unlikely to find a device.
#[cfg_attr(
    all(feature = "minimal", not(feature = "hip")),
    expect(unused_variables)
)]
pub(crate) fn discover(backend: Backend, is_demanded: bool) -> Vec<Discovery> {
    match backend {
        #[cfg(any(feature = "hip", not(feature = "minimal")))]
        Backend::Rocm => vec![super::hip::discover_rocm(is_demanded)],
        #[cfg(any(feature = "hip", not(feature = "minimal")))]
        Backend::ChipStar => vec![super::hip::discover_chipstar()],
        #[cfg(all(feature = "minimal", not(feature = "hip")))]
        Backend::Rocm | Backend::ChipStar => {
            vec![Discovery::new(backend).with(crate::driver::Problem::FeatureOff)]
        }
        #[cfg(feature = "opencl")]
        Backend::OpenCl => super::opencl::discover(),
        #[cfg(not(feature = "opencl"))]
        Backend::OpenCl => vec![Discovery::new(backend).with(crate::driver::Problem::FeatureOff)],
    }
}
