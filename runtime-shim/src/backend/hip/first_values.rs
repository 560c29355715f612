//! The first values of a module's variables on ROCm, which has no call that restores them.
//!
//! They are read from a fresh copy of the module. A word that differs between two such copies is
//! an address within the module, and is moved to the same place in the one that is in use.

use std::ffi::{CStr, c_char};
use std::ptr;

use super::ffi::Status;
use super::runtime::Hip;
use super::tailoring::tailor;
use crate::driver::Result;
use crate::registration::{Key, Module, OwnedBundle};

/// `hipErrorNotSupported`.
const NOT_SUPPORTED: Status = 801;

type Load = unsafe extern "C" fn(*mut Key, *const u8) -> Status;
type Locate = unsafe extern "C" fn(*mut *mut u8, *mut usize, Key, *const c_char) -> Status;
type Unload = unsafe extern "C" fn(Key) -> Status;

/// A copy of a module on the current device, in which nothing runs.
pub(super) struct FreshCopy<'a> {
    hip: &'a Hip,
    handle: Key,
    /// ROCm reads the image where it lies.
    _bundle: Option<OwnedBundle>,
}

impl<'a> FreshCopy<'a> {
    pub(super) fn load(hip: &'a Hip, module: &Module) -> Result<Self> {
        let tailored = tailor(hip, module);
        let wrapper = tailored.as_ref().map_or(module.wrapper, |it| &it.wrapper);
        // SAFETY: either wrapper is well formed, and lives through this call.
        let bundle = unsafe { Module::new(module.label, wrapper) }.bundle();
        let mut handle = Key(0);
        // SAFETY: the function of this name has this type, and takes a bundle.
        let status = unsafe {
            let load = hip.function::<Load>(c"hipModuleLoadData");
            load.map_or(NOT_SUPPORTED, |load| load(&mut handle, bundle))
        };
        hip.check("hipModuleLoadData", status)?;
        Ok(Self {
            hip,
            handle,
            _bundle: tailored,
        })
    }

    pub(super) fn address_of(&self, variable: &CStr) -> Result<*mut u8> {
        let (mut start, mut bytes) = (ptr::null_mut(), 0);
        // SAFETY: the function of this name has this type, and the module is loaded.
        let status = unsafe {
            let locate = self.hip.function::<Locate>(c"hipModuleGetGlobal");
            locate.map_or(NOT_SUPPORTED, |locate| {
                locate(&mut start, &mut bytes, self.handle, variable.as_ptr())
            })
        };
        self.hip.check("hipModuleGetGlobal", status).map(|()| start)
    }
}

impl Drop for FreshCopy<'_> {
    fn drop(&mut self) {
        // SAFETY: the function of this name has this type, and the module is ours.
        unsafe {
            if let Some(unload) = self.hip.function::<Unload>(c"hipModuleUnload") {
                unload(self.handle);
            }
        }
    }
}

/// Adds `distance` to each word of `value` that is not the same in `twin`.
pub(super) fn relocate(value: &mut [u8], twin: &[u8], distance: usize) {
    let words = value.as_chunks_mut().0.iter_mut().zip(twin.as_chunks().0);
    for (word, _) in words.filter(|(word, other)| word != other) {
        *word = usize::from_ne_bytes(*word)
            .wrapping_add(distance)
            .to_ne_bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_move() {
        let image = |base: usize| [7, base + 16].map(usize::to_ne_bytes).concat();
        let mut value = image(0x5000);
        relocate(
            &mut value,
            &image(0x9000),
            0x1000_usize.wrapping_sub(0x5000),
        );
        assert_eq!(value, image(0x1000));
    }
}
