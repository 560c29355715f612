//! A module and its kernels on a HIP device.

use std::ffi::{CStr, CString, c_void};
use std::ptr;

use hipspv_format::fault;

use super::code_object;
use super::device::HipDevice;
use super::ffi::*;
use super::first_values::{FreshCopy, relocate};
use crate::backend::shadows::initializers;
use crate::driver::hip_abi::FunctionAttributes;
use crate::driver::{
    Backend, Completion, DevicePtr, Driver, DriverError, Function, Geometry, KernelLimits,
    LoadError, Program, RawStream, Result, image_for,
};
use crate::registration::{HostSymbols, Key, Module, SymbolKind};
use crate::support::c_string;

pub(super) struct HipProgram {
    driver: &'static HipDevice,
    module: Module,
    is_compressed: bool,
}

struct HipFunction {
    driver: &'static HipDevice,
    key: Key,
}

/// Whether the code of `module` for `device` has a fault record. Nothing is compiled to tell.
pub(crate) fn can_fault(device: &'static HipDevice, module: &Module) -> bool {
    HipProgram::new(device, module).is_ok_and(|program| program.fault_records() > 0)
}

impl HipProgram {
    pub(super) fn new(driver: &'static HipDevice, module: &Module) -> Result<Self, LoadError> {
        let device = driver.properties();
        let is_compressed = image_for(module, &device.target)?.is_none();
        if let Some(code) = driver.too_recent(module) {
            return Err(LoadError::Unsupported {
                device: device.title(),
                feature: format!(
                    "ROCm 6.4 or newer for its `{code}` code; upgrade ROCm, or add `{}` to the \
                     module's targets",
                    device.target
                ),
            });
        }
        Ok(Self {
            driver,
            module: *module,
            is_compressed,
        })
    }

    /// Registers a symbol. A runtime may abort when asked for one that its image lacks.
    fn key(&self, symbol: &CStr, kind: SymbolKind) -> Result<Key, LoadError> {
        let name = symbol.to_string_lossy();
        let key = self.driver.registrar.with(&self.module, |registered| {
            let exists = match (&registered.contents, kind) {
                (Some(contents), SymbolKind::Variable { size, .. }) => contents
                    .variables
                    .iter()
                    .any(|v| v.name == name && v.size >= size as u64),
                (Some(contents), _) => contents.kernel(&name).is_some(),
                (None, SymbolKind::Variable { size, .. }) => self.defines(symbol, size),
                (None, _) => self.defines(symbol, 0),
            };
            exists.then(|| registered.key(self.driver.hip, symbol, kind))
        });
        key.ok_or(LoadError::NoCode)?
            .ok_or_else(|| LoadError::lacks(symbol))
    }

    /// Whether the AMD image has `symbol`, as far as can be told.
    fn defines(&self, symbol: &CStr, size: usize) -> bool {
        let image = image_for(&self.module, &self.driver.properties().target);
        (image.ok().flatten()).is_none_or(|image| code_object::defines(image, symbol, size))
    }

    /// Restarts the variables on chipStar, by the module's own shadow kernels.
    fn run_initializers(&self) -> Result<()> {
        let hip = self.driver.hip;
        let keys = self.driver.registrar.with(&self.module, |registered| {
            let names = registered.contents.iter().flat_map(initializers);
            let names = Vec::from_iter(names.map(|name| c_string(&name)));
            let key = |name: &CString| registered.key(hip, name, SymbolKind::Function);
            Vec::from_iter(names.iter().map(key))
        });
        for key in keys.unwrap_or_default() {
            let driver = self.driver;
            let function = HipFunction { driver, key };
            // SAFETY: these kernels take no argument.
            unsafe { function.launch(RawStream::NULL, &Geometry::ONE_THREAD, [].as_ptr())? };
        }
        self.driver.synchronize()
    }

    /// Restarts the variables that host code has registered, on ROCm.
    fn copy_first_values(&self) -> Result<(), LoadError> {
        let symbols = HostSymbols::of(&self.module, 0).into_iter();
        let variables = symbols.filter_map(|symbol| match symbol.kind {
            SymbolKind::Variable {
                size: size @ 1.., ..
            } if self.defines(symbol.name, size) => Some((symbol.name, size)),
            _ => None,
        });
        let variables = Vec::from_iter(variables);
        if variables.is_empty() {
            return Ok(());
        }
        self.driver.enter(|hip| {
            let load = || FreshCopy::load(hip, &self.module);
            let (fresh, twin) = (load()?, load()?);
            variables.into_iter().try_for_each(|(name, size)| {
                let live = self.variable(name, size)?.0.as_raw();
                let (from, from_twin) = (fresh.address_of(name)?, twin.address_of(name)?);
                let (mut value, mut twin_value) = (vec![0; size], vec![0; size]);
                // SAFETY: each copy below is between the variable and a vector of its size.
                let copy = |to, from| unsafe {
                    (self.driver).copy(RawStream::NULL, to, from, size, Completion::Wait)
                };
                copy(value.as_mut_ptr(), from.cast_const())?;
                copy(twin_value.as_mut_ptr(), from_twin)?;
                relocate(
                    &mut value,
                    &twin_value,
                    live.addr().wrapping_sub(from.addr()),
                );
                Ok(copy(live, value.as_ptr())?)
            })
        })
    }

    /// The runtime compiles or loads the module on the first call that needs it.
    fn explain(&self, error: DriverError) -> LoadError {
        let DriverError::Call {
            backend: Backend::Rocm,
            code: NO_BINARY_FOR_GPU | INVALID_KERNEL_FILE,
            ..
        } = error
        else {
            return error.into();
        };
        if !self.is_compressed {
            return error.into();
        }
        // ROCm unpacks a bundle for one GPU after another, and stops at the first without code.
        let device = self.driver.properties();
        let mut earlier = self.driver.hip.devices[..self.driver.ordinal].iter();
        match earlier.find(|gpu| gpu.target != device.target) {
            None => LoadError::NoCode,
            Some(gpu) => LoadError::Unsupported {
                device: device.title(),
                feature: format!(
                    "code for `{}` too, as it is compressed and ROCm lists {} first; add that \
                     target, turn `compress` off, or hide that GPU with HIP_VISIBLE_DEVICES",
                    gpu.target,
                    gpu.title(),
                ),
            },
        }
    }
}

impl Program for HipProgram {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits), LoadError> {
        let key = self.key(symbol, SymbolKind::Function)?;
        let mut attributes = FunctionAttributes::default();
        // SAFETY: the key is registered, and the call fills in one `hipFuncAttributes`.
        let asked = self
            .driver
            .enter(|hip| unsafe { call!(hip, hipFuncGetAttributes(&mut attributes, key)) });
        asked.map_err(|error| self.explain(error))?;
        let limits = KernelLimits {
            max_threads: attributes.max_threads.cast_unsigned(),
            static_shared_memory: attributes.shared_bytes,
        };
        Ok((
            Box::new(HipFunction {
                driver: self.driver,
                key,
            }),
            limits,
        ))
    }

    fn frame_size(&self, kernel: &CStr) -> Option<u64> {
        self.driver.registrar.frame_size(&self.module, kernel)
    }

    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize), LoadError> {
        let key = self.key(symbol, SymbolKind::variable(bytes))?;
        let mut start = ptr::null_mut();
        // SAFETY: the key is registered, and the call stores one pointer.
        let asked = self
            .driver
            .enter(|hip| unsafe { call!(hip, hipGetSymbolAddress(&mut start, key)) });
        asked.map_err(|error| self.explain(error))?;
        Ok((DevicePtr::from_raw(start), bytes))
    }

    /// HIP has no way to tell a kernel of any record but the first.
    fn fault_records(&self) -> usize {
        let find = || self.key(fault::VARIABLE, SymbolKind::variable(fault::SIZE));
        // The build compresses no bundle that has a fault record.
        usize::from(!self.is_compressed && find().is_ok())
    }

    fn restart_variables(&self) -> Result<(), LoadError> {
        match self.driver.hip.backend {
            Backend::Rocm => self.copy_first_values(),
            _ => Ok(self.run_initializers()?),
        }
    }
}

impl Function for HipFunction {
    unsafe fn launch(
        &self,
        stream: RawStream,
        geometry: &Geometry,
        args: *const *const c_void,
    ) -> Result<()> {
        self.driver.enter(|hip| {
            let shared_memory = hip.shared_memory_for(geometry.shared_memory);
            // SAFETY: promised by the caller; the key is registered.
            unsafe {
                call!(
                    hip,
                    hipLaunchKernel(
                        self.key,
                        geometry.grid,
                        geometry.block,
                        args,
                        shared_memory,
                        stream
                    )
                )
            }
        })
    }
}
