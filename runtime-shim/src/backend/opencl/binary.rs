//! Has the driver compile SPIR-V.

use std::ffi::{CStr, CString};
use std::ptr;

use super::cache;
use super::context::Context;
use crate::backend::cl;
use crate::backend::cl::ffi::*;
use crate::backend::cl::{DeviceId, POCL_PLATFORM, Platform};
use crate::driver::Result;
use crate::support::c_string;

/// To give out its binary PoCL compiles every kernel, and not only those that are launched. Modules
/// with more kernels than this are left to its own cache.
const POCL_MOST_KERNELS: usize = 4;

/// A `cl_program` that has been built.
pub(super) struct Binary {
    pub(super) context: &'static Context,
    pub(super) handle: Handle,
}

impl Binary {
    /// Builds `image`, or loads the build that an earlier run kept. An error is the driver's log.
    /// An image that holds addresses is of no use to another run, and is not kept.
    pub(super) fn build(
        context: &'static Context,
        platform: &Platform,
        image: &[u8],
        kernel_count: usize,
        holds_addresses: bool,
    ) -> Result<Self, String> {
        let (api, device) = (context.api, context.device);
        let options = &options_for(device);
        let compiler = [
            &platform.text(PLATFORM_VERSION),
            &device.text(DEVICE_NAME),
            &device.text(DEVICE_VERSION),
            &device.text(DRIVER_VERSION),
            &device.text(DEVICE_EXTENSIONS),
            &*options.to_string_lossy(),
        ];
        let is_worth_keeping =
            kernel_count <= POCL_MOST_KERNELS || platform.text(PLATFORM_NAME) != POCL_PLATFORM;
        let entry = (is_worth_keeping && !holds_addresses)
            .then(|| cache::Entry::new(&compiler, image))
            .flatten();

        if let Some(kept) = entry.as_ref().and_then(cache::Entry::read) {
            let (length, start, none) = (kept.len(), kept.as_ptr(), ptr::null_mut());
            // SAFETY: each list has one element, and the binary is this driver's own.
            let created = unsafe {
                create!(
                    api,
                    clCreateProgramWithBinary(context.handle, 1, &device.id, &length, &start, none)
                )
            };
            if let Ok(binary) = Self::finish(context, created, options) {
                return Ok(binary);
            }
        }
        // SAFETY: the image is valid for its length.
        let created = unsafe {
            create!(
                api,
                clCreateProgramWithIL(context.handle, image.as_ptr(), image.len())
            )
        };
        let binary = Self::finish(context, created, options)?;
        if let Some(entry) = entry {
            entry.write(|| binary.bytes());
        }
        Ok(binary)
    }

    fn finish(
        context: &'static Context,
        created: Result<Handle>,
        options: &CStr,
    ) -> Result<Self, String> {
        let handle = created.map_err(|error| error.to_string())?;
        let binary = Self { context, handle };
        let (api, device, none) = (context.api, context.device.id, ptr::null_mut());
        // SAFETY: the program is live, and with no callback the call waits for the build.
        match unsafe {
            call!(
                api,
                clBuildProgram(handle, 1, &device, options.as_ptr(), none, none)
            )
        } {
            Ok(()) => Ok(binary),
            Err(error) => Err(format!("{error}\n{}", binary.log())),
        }
    }

    fn log(&self) -> String {
        let (api, device) = (self.context.api, self.context.device.id);
        // SAFETY: `array` passes a valid buffer and size.
        cl::text(&cl::array(|room, to, size| unsafe {
            (api.clGetProgramBuildInfo)(self.handle, device, PROGRAM_BUILD_LOG, room, to, size)
        }))
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        // SAFETY: the program has one device, so both answers are arrays of one word.
        let query = |key, word: *mut usize| unsafe {
            let (room, none) = (size_of::<usize>(), ptr::null_mut());
            call!(
                self.context.api,
                clGetProgramInfo(self.handle, key, room, word.cast(), none)
            )
            .ok()
        };
        let mut length = 0;
        query(PROGRAM_BINARY_SIZES, &raw mut length)?;
        let mut bytes = vec![0_u8; length];
        let mut start = bytes.as_mut_ptr();
        query(PROGRAM_BINARIES, (&raw mut start).cast())?;
        (length > 0).then_some(bytes)
    }
}

fn options_for(device: DeviceId) -> CString {
    // Intel's driver has no atomics unless it is given a language, which the device must know.
    let mut options = if device.text(DEVICE_VERSION).starts_with("OpenCL 2.") {
        "-cl-std=CL2.0".to_owned()
    } else {
        "-cl-std=CL3.0".to_owned()
    };
    // HIP's `/` and `sqrtf` are correctly rounded.
    if device.number::<u64>(DEVICE_SINGLE_FP_CONFIG) & FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    c_string(&options)
}

impl Drop for Binary {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and each kernel holds its own.
        unsafe { (self.context.api.clReleaseProgram)(self.handle) };
    }
}
