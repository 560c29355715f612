//! A SPIR-V module on an OpenCL device, and the storage of its variables.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr;

use hipspv_format::fault;
use hipspv_format::spirv::{self, Parameter};

use super::binary::Binary;
use super::context::{Context, Role, raw_stream};
use super::function::OpenClFunction;
use super::queue::Queue;
use super::requirements;
use crate::abi::Module;
use crate::backend::cl::Platform;
use crate::backend::cl::api::DEVICE_NAME;
use crate::backend::{ALLOCATION_ALIGNMENT, Function, Memory, NullStreamOrder, Program};
use crate::launch::{Geometry, KernelLimits};
use crate::{DevicePtr, Dim3, Error, Result};

pub(super) struct OpenClProgram {
    binary: Binary,
    module: Module,
    has_indirect_access: bool,
    kernels: HashMap<String, spirv::Kernel>,
    variables: HashMap<String, (DevicePtr<u8>, usize)>,
}

impl OpenClProgram {
    pub(super) fn load(
        context: &'static Context,
        platform: &Platform,
        source: &Module,
        image: &[u8],
    ) -> Result<Self> {
        let label = source.label;
        let failure = |log| Error::Build { module: label, log };
        let mut module = spirv::Module::read(image).map_err(|error| failure(error.to_string()))?;
        if let Some(feature) = requirements::unmet(&module, context.device) {
            return Err(Error::Unsupported {
                device: context.device.text(DEVICE_NAME),
                module: label,
                feature,
            });
        }
        let mut program = Self {
            binary: Binary::build(context, platform, image, module.kernels.len())
                .map_err(failure)?,
            module: *source,
            has_indirect_access: module.has_indirect_access,
            kernels: module
                .kernels
                .drain(..)
                .map(|k| (k.name.clone(), k))
                .collect(),
            variables: HashMap::new(),
        };
        if module.has_reset_kernel || !module.variables.is_empty() {
            let queue = context.add_queue(Role::Other(NullStreamOrder::Independent))?;
            let started = program.start_variables(&module, &queue);
            let finished = queue.finish();
            context.remove_queue(raw_stream(&queue));
            started.and(finished)?;
        }
        Ok(program)
    }

    /// Allocates the variables, and queues the shadow kernels that bind and initialise them.
    fn start_variables(&mut self, module: &spirv::Module, queue: &Queue) -> Result<()> {
        for variable in &module.variables {
            let (bytes, alignment) = (variable.size as usize, variable.alignment.max(1) as usize);
            let room = bytes.max(1) + alignment.saturating_sub(ALLOCATION_ALIGNMENT);
            let start = self.binary.context.allocate(Memory::Device, room)?.as_raw();
            // SAFETY: the memory has just been allocated.
            unsafe { queue.fill(start, 0, room)? };
            let start = DevicePtr::from_raw(start.map_addr(|a| a.next_multiple_of(alignment)));
            self.run_shadow(queue, spirv::BIND_PREFIX, &variable.name, Some(start))?;
            self.variables.insert(variable.name.clone(), (start, bytes));
        }
        // An initialiser may take the address of any variable, so all are bound by now.
        for variable in module.variables.iter().filter(|v| v.has_initializer) {
            self.run_shadow(queue, spirv::INIT_PREFIX, &variable.name, None)?;
        }
        if module.has_reset_kernel {
            self.run_shadow(queue, spirv::RESET_KERNEL, "", None)?;
        }
        Ok(())
    }

    fn run_shadow(
        &self,
        queue: &Queue,
        prefix: &str,
        name: &str,
        pointer: Option<DevicePtr<u8>>,
    ) -> Result<()> {
        let name = [prefix, name].concat();
        let parameters = Vec::from_iter(pointer.map(|_| Parameter::Pointer));
        let function = OpenClFunction::new(&self.binary, &name, parameters, true)?;
        let one_thread = Geometry {
            grid: Dim3::default(),
            block: Dim3::default(),
            shared_memory: 0,
        };
        let args = Vec::from_iter(pointer.as_ref().map(|p| ptr::from_ref(p).cast()));
        // SAFETY: a binding kernel takes the address of its variable, and the others take nothing.
        unsafe { function.enqueue(queue, &one_thread, args.as_ptr()) }
    }
}

impl Program for OpenClProgram {
    fn function(&self, symbol: &CStr) -> Result<(Box<dyn Function>, KernelLimits)> {
        let kernel = self.kernels.get(&*symbol.to_string_lossy());
        let kernel = kernel.ok_or_else(|| self.module.lacks(symbol))?;
        let is_emulated = kernel.has_emulated_twin && !self.binary.context.device.has_warps();
        let prefix = if is_emulated {
            spirv::EMULATED_PREFIX
        } else {
            ""
        };
        let name = [prefix, &kernel.name].concat();
        let function = OpenClFunction::new(
            &self.binary,
            &name,
            kernel.parameters.clone(),
            self.has_indirect_access,
        )?;
        let limits = function.limits()?;
        Ok((Box::new(function), limits))
    }

    fn variable(&self, symbol: &CStr, bytes: usize) -> Result<(DevicePtr<u8>, usize)> {
        let variable = self.variables.get(&*symbol.to_string_lossy()).copied();
        variable
            .filter(|&(_, size)| size >= bytes)
            .ok_or_else(|| self.module.lacks(symbol))
    }

    fn can_fault(&self) -> bool {
        self.variable(fault::VARIABLE, fault::SIZE).is_ok()
    }
}
