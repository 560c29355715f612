//! A SPIR-V module on an OpenCL device, and the storage of its variables.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr;

use hipspv_format::fault;
use hipspv_format::spirv::{self, Parameter, Threads};

use super::binary::Binary;
use super::function::OpenClFunction;
use super::queue::{Queue, Queues, Role, raw_stream};
use super::requirements;
use crate::backend::cl::Platform;
use crate::backend::cl::ffi::DEVICE_NAME;
use crate::backend::shadows::initializers;
use crate::driver::{
    ALLOCATION_ALIGNMENT, DevicePtr, Function, Geometry, KernelLimits, LoadError, Memory,
    NullStreamOrder, Program, Result,
};

pub(super) struct OpenClProgram {
    binary: Binary,
    queues: &'static Queues,
    threads: Threads,
    has_indirect_access: bool,
    kernels: HashMap<String, spirv::Kernel>,
    variables: HashMap<String, (DevicePtr<u8>, usize)>,
    /// The allocations that hold the variables.
    storage: Vec<DevicePtr<u8>>,
    initializers: Vec<String>,
}

impl OpenClProgram {
    pub(super) fn load(
        queues: &'static Queues,
        platform: &Platform,
        image: &[u8],
    ) -> Result<Self, LoadError> {
        let context = queues.context;
        let failure = |log| LoadError::Build { log };
        let mut module = spirv::Module::read(image).map_err(|error| failure(error.to_string()))?;
        if let Some(feature) = requirements::unmet(&module, context.device) {
            return Err(LoadError::Unsupported {
                device: context.device.text(DEVICE_NAME),
                feature,
            });
        }
        let threads = context.device.threads();
        let image = module.for_device(image, threads);
        let image = image.map_err(|error| failure(error.to_string()))?;
        let mut program = Self {
            threads,
            binary: Binary::build(context, platform, &image, module.kernels.len())
                .map_err(failure)?,
            queues,
            has_indirect_access: module.has_indirect_access,
            kernels: module
                .kernels
                .drain(..)
                .map(|k| (k.name.clone(), k))
                .collect(),
            variables: HashMap::new(),
            storage: Vec::new(),
            initializers: initializers(&module),
        };
        if module.has_reset_kernel || !module.variables.is_empty() {
            with_queue(queues, |queue| program.start_variables(&module, queue))?;
        }
        Ok(program)
    }

    /// Allocates the variables, and queues the shadow kernels that bind and initialise them.
    fn start_variables(&mut self, module: &spirv::Module, queue: &Queue) -> Result<()> {
        for variable in &module.variables {
            let (bytes, alignment) = (variable.size as usize, variable.alignment.max(1) as usize);
            let room = bytes.max(1) + alignment.saturating_sub(ALLOCATION_ALIGNMENT);
            let start = self.binary.context.allocate(Memory::Device, room)?;
            self.storage.push(start);
            let start = start.as_raw();
            // SAFETY: the memory has just been allocated.
            unsafe { queue.fill(start, 0, room)? };
            let start = DevicePtr::from_raw(start.map_addr(|a| a.next_multiple_of(alignment)));
            let bind = [spirv::BIND_PREFIX, &variable.name].concat();
            self.run_shadow(queue, &bind, Some(start))?;
            self.variables.insert(variable.name.clone(), (start, bytes));
        }
        // An initialiser may take the address of any variable, so all are bound by now.
        self.initialize(queue)
    }

    fn initialize(&self, queue: &Queue) -> Result<()> {
        (self.initializers.iter()).try_for_each(|name| self.run_shadow(queue, name, None))
    }

    fn run_shadow(&self, queue: &Queue, name: &str, pointer: Option<DevicePtr<u8>>) -> Result<()> {
        let parameters = Vec::from_iter(pointer.map(|_| Parameter::Pointer));
        let function = OpenClFunction::new(self.queues, &self.binary, name, parameters, true)?;
        let args = Vec::from_iter(pointer.as_ref().map(|p| ptr::from_ref(p).cast()));
        // SAFETY: a binding kernel takes the address of its variable, and the others take nothing.
        unsafe { function.enqueue(queue, &Geometry::ONE_THREAD, args.as_ptr()) }
    }
}

impl Program for OpenClProgram {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits), LoadError> {
        let kernel = self.kernels.get(&*symbol.to_string_lossy());
        let kernel = kernel.ok_or_else(|| LoadError::lacks(symbol))?;
        let function = OpenClFunction::new(
            self.queues,
            &self.binary,
            &kernel.name,
            kernel.parameters.clone(),
            self.has_indirect_access,
        )?;
        let limits = function.limits()?;
        Ok((Box::new(function), limits))
    }

    fn frame_size(&self, kernel: &CStr) -> Option<u64> {
        let kernel = self.kernels.get(kernel.to_str().ok()?)?;
        kernel.frame_size_on(self.threads)
    }

    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize), LoadError> {
        let variable = self.variables.get(&*symbol.to_string_lossy()).copied();
        variable
            .filter(|&(_, size)| size >= bytes)
            .ok_or_else(|| LoadError::lacks(symbol))
    }

    fn fault_records(&self) -> usize {
        let records = self.variable(fault::VARIABLE, fault::SIZE);
        records.map_or(0, |(_, bytes)| bytes / fault::SIZE)
    }

    fn restart_variables(&self) -> Result<(), LoadError> {
        Ok(with_queue(self.queues, |queue| self.initialize(queue))?)
    }
}

impl Drop for OpenClProgram {
    fn drop(&mut self) {
        for &start in &self.storage {
            // If the device cannot be waited for, the memory stays allocated.
            let _ = self
                .binary
                .context
                .free(start, || self.queues.synchronize());
        }
    }
}

/// Has `work` fill a queue that waits for no other, and waits for it.
fn with_queue(queues: &'static Queues, work: impl FnOnce(&Queue) -> Result<()>) -> Result<()> {
    let queue = queues.add_queue(Role::Other(NullStreamOrder::Independent))?;
    let outcome = work(&queue).and(queue.finish());
    queues.remove_queue(raw_stream(&queue));
    outcome
}
