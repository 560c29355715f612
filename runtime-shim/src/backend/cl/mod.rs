//! OpenCL's C API and the search for its devices, which the OpenCL backend and chipStar both need.

pub(super) mod ffi;
mod platform;

pub(super) use self::platform::{
    DeviceId, LOADER, POCL_PLATFORM, Platform, WARP_SIZE, are_drivers_chosen, array, installed,
    loader_candidates, platforms_of_driver, platforms_of_loader, text,
};
