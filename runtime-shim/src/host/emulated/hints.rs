//! The calls that only tune speed, which a runtime is free to ignore.

use crate::host::exports::exports;
use crate::host::status::Code;

exports! {
    hipInit() = hipSetDeviceFlags
        | hipDeviceSetCacheConfig
        | hipDeviceSetSharedMemConfig
        | hipFuncSetAttribute
        | hipFuncSetCacheConfig
        | hipFuncSetSharedMemConfig
        | hipMemAdvise
        | hipMemPrefetchAsync
        | hipProfilerStart
        | hipProfilerStop,
}

/// Stands for a function with any parameters: in C, it is the caller that clears them away.
extern "C" fn hipInit() -> Code {
    Code::SUCCESS
}
