//! A SPIR-V module on an OpenCL device, and the storage of its variables.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr;

use hipspv_format::fault;
use hipspv_format::spirv::{self, Parameter, Storage};

use super::binary::Binary;
use super::function::OpenClFunction;
use super::queue::{Queue, Queues, Role, raw_stream};
use super::requirements::{Abilities, Admitted};
use crate::backend::cl::Platform;
use crate::backend::shadows::initializers;
use crate::driver::{
    ALLOCATION_ALIGNMENT, DevicePtr, Function, Geometry, KernelLimits, LoadError, Memory,
    NullStreamOrder, Program, Result,
};

pub(super) struct OpenClProgram {
    binary: Binary,
    queues: &'static Queues,
    abilities: &'static Abilities,
    has_indirect_access: bool,
    kernels: HashMap<String, spirv::Kernel>,
    /// The kernels that the device cannot run, each with the feature that it needs.
    left_out: HashMap<String, &'static str>,
    variables: HashMap<String, (DevicePtr<u8>, usize)>,
    memory: VariableMemory,
    initializers: Vec<String>,
}

/// The allocations that hold a module's variables.
struct VariableMemory {
    queues: &'static Queues,
    allocations: Vec<DevicePtr<u8>>,
}

impl OpenClProgram {
    pub(super) fn load(
        queues: &'static Queues,
        platform: &Platform,
        abilities: &'static Abilities,
        image: &[u8],
    ) -> Result<Self, LoadError> {
        let Admitted {
            mut module,
            left_out,
            storage,
        } = abilities.admit(image)?;
        let mut image = module.for_device(image, abilities.threads)?;
        if !left_out.is_empty() {
            let names: Vec<&str> = left_out.keys().map(String::as_str).collect();
            image = Cow::Owned(spirv::without_kernels(&image, &names)?);
        }
        let mut memory = VariableMemory {
            queues,
            allocations: Vec::new(),
        };
        if let Some(storage) = &storage {
            let address = with_queue(queues, |queue| memory.add_block(queue, storage))?;
            image = Cow::Owned(storage.bind(&image, address.as_raw().addr() as u64)?);
        }
        let (kernel_count, is_bound) = (module.kernels.len(), storage.is_some());
        let binary = Binary::build(queues.context, platform, &image, kernel_count, is_bound);
        let mut program = Self {
            binary: binary.map_err(|log| LoadError::Build { log })?,
            queues,
            abilities,
            has_indirect_access: module.has_indirect_access || is_bound,
            kernels: module
                .kernels
                .drain(..)
                .map(|k| (k.name.clone(), k))
                .collect(),
            left_out,
            variables: HashMap::new(),
            memory,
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
            let start = self.memory.add(queue, variable.size, variable.alignment)?;
            let bind = [spirv::BIND_PREFIX, &variable.name].concat();
            self.run_shadow(queue, &bind, Some(start))?;
            (self.variables).insert(variable.name.clone(), (start, variable.size as usize));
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

impl VariableMemory {
    /// Allocates memory, and queues the command that zeroes it.
    fn add(&mut self, queue: &Queue, bytes: u64, alignment: u64) -> Result<DevicePtr<u8>> {
        let (bytes, alignment) = (bytes.max(1) as usize, alignment.max(1) as usize);
        let room = bytes + alignment.saturating_sub(ALLOCATION_ALIGNMENT);
        let start = self.queues.context.allocate(Memory::Device, room)?;
        self.allocations.push(start);
        // SAFETY: the memory has just been allocated.
        unsafe { queue.fill(start.as_raw(), 0, room)? };
        let aligned = start.as_raw().map_addr(|a| a.next_multiple_of(alignment));
        Ok(DevicePtr::from_raw(aligned))
    }

    /// Allocates and fills the block for the variables that the driver cannot hold.
    fn add_block(&mut self, queue: &Queue, storage: &Storage) -> Result<DevicePtr<u8>> {
        let start = self.add(queue, storage.size, storage.alignment)?;
        let (calls, contents) = (self.queues.context.calls, &storage.contents);
        if !contents.is_empty() {
            let (to, from) = (start.as_raw(), contents.as_ptr());
            // SAFETY: the block has room for its contents, and the copy is waited for.
            let copy = |queue, event| unsafe { calls.copy(queue, to, from, contents.len(), event) };
            queue.submit_and_wait(copy)?;
        }
        Ok(start)
    }
}

impl Program for OpenClProgram {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits), LoadError> {
        let kernel = self.kernels.get(&*symbol.to_string_lossy());
        let kernel = kernel.ok_or_else(|| LoadError::lacks(symbol))?;
        if let Some(feature) = self.left_out.get(&kernel.name) {
            return Err(self.abilities.refusal(feature));
        }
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
        kernel.frame_size_on(self.abilities.threads)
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

impl Drop for VariableMemory {
    fn drop(&mut self) {
        let queues = self.queues;
        for &start in &self.allocations {
            // If the device cannot be waited for, the memory stays allocated.
            let _ = queues.context.free(start, || queues.synchronize());
        }
    }
}

/// Has `work` fill a queue that waits for no other, and waits for it.
fn with_queue<T>(queues: &'static Queues, work: impl FnOnce(&Queue) -> Result<T>) -> Result<T> {
    let queue = queues.add_queue(Role::Other(NullStreamOrder::Independent))?;
    let (outcome, finished) = (work(&queue), queue.finish());
    queues.remove_queue(raw_stream(&queue));
    outcome.and_then(|result| finished.map(|()| result))
}
