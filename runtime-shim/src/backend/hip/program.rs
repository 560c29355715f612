//! A module and its kernels on a HIP device.

use std::ffi::{CStr, CString, c_void};
use std::ptr;

use hipspv_format::fault;

use super::api::*;
use super::first_values::{FreshCopy, relocate};
use super::{HipDriver, code_object};
use crate::abi::Module;
use crate::backend::{self, Completion, Driver, Function, Program, RawStream, c_string};
use crate::host::registry::{self, Kind};
use crate::launch::{Geometry, KernelLimits};
use crate::sync::lock;
use crate::{Backend, Device, DevicePtr, Error, Result};

pub(super) struct HipProgram {
    driver: &'static HipDriver,
    device: Device,
    module: Module,
    /// `None` if the bundle is compressed.
    image: Option<&'static [u8]>,
}

struct HipFunction {
    driver: &'static HipDriver,
    key: Key,
}

impl HipProgram {
    pub(super) fn new(
        driver: &'static HipDriver,
        device: Device,
        module: &Module,
        image: Option<&'static [u8]>,
    ) -> Self {
        Self {
            driver,
            device,
            module: *module,
            image,
        }
    }

    /// Registers a symbol. A runtime may abort when asked for one that its image lacks.
    fn key(&self, symbol: &CStr, kind: Kind) -> Result<Key> {
        let hip = self.driver.hip;
        let mut registrar = lock(&hip.registrar);
        let registered = registrar.complete(hip, &self.module);
        let registered = registered.ok_or_else(|| self.module.no_code(self.device))?;
        let name = symbol.to_string_lossy();
        let exists = match (&registered.contents, kind) {
            (Some(contents), Kind::Variable { size, .. }) => contents
                .variables
                .iter()
                .any(|v| v.name == name && v.size >= size as u64),
            (Some(contents), _) => contents.kernel(&name).is_some(),
            (None, Kind::Variable { size, .. }) => self.defines(symbol, size),
            (None, _) => self.defines(symbol, 0),
        };
        if !exists {
            return Err(self.module.lacks(symbol));
        }
        Ok(registered.key(hip, symbol, kind))
    }

    /// Whether the AMD image has `symbol`, as far as can be told.
    fn defines(&self, symbol: &CStr, size: usize) -> bool {
        self.image
            .is_none_or(|image| code_object::defines(image, symbol, size))
    }

    /// Restarts the variables on chipStar, by the module's own shadow kernels.
    fn run_initializers(&self) -> Result<()> {
        let hip = self.driver.hip;
        let keys =
            lock(&hip.registrar)
                .complete(hip, &self.module)
                .map_or(Vec::new(), |registered| {
                    let names = registered.contents.iter().flat_map(backend::initializers);
                    let names = Vec::from_iter(names.map(|name| c_string(&name)));
                    let key = |name: &CString| registered.key(hip, name, Kind::Function);
                    names.iter().map(key).collect()
                });
        for key in keys {
            let driver = self.driver;
            let function = HipFunction { driver, key };
            // SAFETY: these kernels take no argument.
            unsafe { function.launch(RawStream::NULL, &Geometry::ONE_THREAD, [].as_ptr())? };
        }
        self.driver.synchronize()
    }

    /// Restarts the variables that host code has registered, on ROCm.
    fn copy_first_values(&self) -> Result<()> {
        let symbols = registry::symbols_of(&self.module, 0).into_iter();
        let variables = symbols.filter_map(|symbol| match symbol.kind {
            Kind::Variable {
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
                copy(live, value.as_ptr())
            })
        })
    }

    /// The runtime compiles or loads the module on the first call that needs it.
    fn explain(&self, error: Error) -> Error {
        let Error::Driver {
            backend: Backend::Rocm,
            code: NO_BINARY_FOR_GPU | INVALID_KERNEL_FILE,
            ..
        } = error
        else {
            return error;
        };
        if self.image.is_none() {
            return self.module.no_code(self.device);
        }
        // ROCm 6 unpacks a bundle for one GPU after another, and stops at the first without code.
        let gpus = &backend::runtimes(Backend::Rocm)[0].devices;
        let mut earlier = gpus[..self.device.ordinal()].iter();
        match earlier.find(|&&gpu| self.module.image(gpu).is_err()) {
            None => error,
            Some(gpu) => Error::Unsupported {
                device: self.device.to_string(),
                module: self.module.label,
                feature: format!(
                    "code for {gpu} too, which ROCm lists first; add `{}` to its targets, \
                     or hide that GPU with HIP_VISIBLE_DEVICES",
                    gpu.properties().target
                ),
            },
        }
    }
}

impl Program for HipProgram {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits)> {
        let key = self.key(symbol, Kind::Function)?;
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
        self.driver.hip.frame_size(&self.module, kernel)
    }

    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize)> {
        let key = self.key(symbol, Kind::variable(bytes))?;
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
        let find = || self.key(fault::VARIABLE, Kind::variable(fault::SIZE));
        // The build compresses no bundle that has a fault record.
        usize::from(self.image.is_some() && find().is_ok())
    }

    fn restart_variables(&self) -> Result<()> {
        match self.driver.hip.backend {
            Backend::Rocm => self.copy_first_values(),
            _ => self.run_initializers(),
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
