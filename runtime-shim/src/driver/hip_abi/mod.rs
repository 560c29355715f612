//! HIP's C types and constants. The HIP backend reads them, and the API for host code writes them.

pub(crate) mod device_prop;
mod values;

pub(crate) use self::device_prop::{Abi, DeviceProp};
pub(crate) use self::values::{
    EVENT_DISABLE_TIMING, FunctionAttributes, MEM_ATTACH_GLOBAL, MEMCPY_DEFAULT,
    MEMCPY_DEVICE_TO_DEVICE, MEMCPY_HOST_TO_DEVICE, STREAM_NON_BLOCKING,
};
