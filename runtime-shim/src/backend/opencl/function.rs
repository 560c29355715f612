//! A kernel on an OpenCL device.

use std::ffi::c_void;
use std::ptr::{self, null};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use hipspv_format::spirv::Parameter;

use super::binary::Binary;
use super::context::{Allocations, Context};
use super::marker::Marker;
use super::queue::{Queue, Queues, State};
use crate::backend::cl::ffi::*;
use crate::driver::{ALLOCATION_ALIGNMENT, Function, Geometry, KernelLimits, RawStream, Result};
use crate::support::{c_string, lock};

pub(super) struct OpenClFunction {
    context: &'static Context,
    queues: &'static Queues,
    handle: Handle,
    parameters: Vec<Parameter>,
    /// Bytes of scratch memory for the spilled arguments.
    spill_room: usize,
    /// Whether the driver must be told of all memory, as the kernel may find pointers in it.
    /// That makes each launch take time for every allocation.
    must_announce_memory: bool,
    /// A `cl_kernel` holds its arguments, so this is locked from the first of them to the launch.
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    /// Whether a launch has been queued that is not known to have failed.
    has_been_launched: Arc<AtomicBool>,
    /// The generation of allocations that the driver was last told of.
    told_of: u64,
}

impl OpenClFunction {
    pub(super) fn new(
        queues: &'static Queues,
        binary: &Binary,
        name: &str,
        parameters: Vec<Parameter>,
        has_indirect_access: bool,
    ) -> Result<Self> {
        let (context, symbol) = (binary.context, c_string(name));
        let mut function = Self {
            context,
            queues,
            // SAFETY: the program is live and built.
            handle: unsafe {
                create!(context.api, clCreateKernel(binary.handle, symbol.as_ptr()))?
            },
            spill_room: parameters.iter().map(spill_room).sum(),
            parameters,
            must_announce_memory: false,
            history: Mutex::default(),
        };
        if has_indirect_access {
            // SAFETY: the kernel is new, so no other thread has it.
            function.must_announce_memory = !unsafe { context.calls.open_all_to(function.handle)? };
        }
        Ok(function)
    }

    pub(super) fn limits(&self) -> Result<KernelLimits> {
        let query = |key| -> Result<u64> {
            let mut answer = 0_u64;
            let (device, to) = (self.context.device.id, (&raw mut answer).cast());
            // SAFETY: the kernel is live, and both answers have 64 bits.
            unsafe {
                call!(
                    self.context.api,
                    clGetKernelWorkGroupInfo(self.handle, device, key, 8, to, ptr::null_mut())
                )?
            };
            Ok(answer)
        };
        Ok(KernelLimits {
            max_threads: query(KERNEL_WORK_GROUP_SIZE)?
                .try_into()
                .unwrap_or(u32::MAX),
            static_shared_memory: query(KERNEL_LOCAL_MEM_SIZE)? as usize,
        })
    }

    /// # Safety
    ///
    /// As for [`Function::launch`].
    #[inline]
    pub(super) unsafe fn enqueue(
        &self,
        queue: &Queue,
        geometry: &Geometry,
        args: *const *const c_void,
    ) -> Result<()> {
        let Geometry {
            grid,
            block,
            shared_memory,
            fault_record,
        } = *geometry;
        // HIP has no use for the offset of a grid, so `diagnostics.h` finds its record by that.
        let offset = [0, 0, fault_record];
        let local = [block.x as usize, block.y as usize, block.z as usize];
        let global = [
            grid.x as usize * local[0],
            grid.y as usize * local[1],
            grid.z as usize * local[2],
        ];
        queue.submit(|state| {
            let mut history = lock(&self.history);
            // SAFETY: promised by the caller.
            unsafe { self.set_arguments(state, args, shared_memory)? };
            // Held until the launch is queued, so that whoever frees any of it waits for that.
            let allocations = self
                .must_announce_memory
                .then(|| lock(&self.context.allocations));
            if let Some(allocations) = allocations
                .as_ref()
                .filter(|a| a.generation != history.told_of)
            {
                self.tell_of(allocations)?;
                history.told_of = allocations.generation;
            }
            let (api, queue, kernel) = (self.context.api, state.handle, self.handle);
            let [offset, global, local] = [&offset, &global, &local].map(|sizes| sizes.as_ptr());
            // SAFETY: the arguments are set, and each array has three dimensions.
            let launch = |event| unsafe {
                call!(
                    api,
                    clEnqueueNDRangeKernel(
                        queue,
                        kernel,
                        3,
                        offset,
                        global,
                        local,
                        0,
                        null(),
                        event
                    )
                )
            };
            if history.has_been_launched.load(Ordering::Relaxed) {
                return launch(ptr::null_mut());
            }
            let first = (Marker::of(api, launch)?, history.has_been_launched.clone());
            first.1.store(true, Ordering::Relaxed);
            state.first_launches.push(first);
            Ok(())
        })
    }

    /// # Safety
    ///
    /// `args` must hold the address of a value for each parameter that the source has.
    #[inline]
    unsafe fn set_arguments(
        &self,
        queue: &mut State,
        args: *const *const c_void,
        shared_memory: usize,
    ) -> Result<()> {
        let (api, calls, kernel) = (self.context.api, self.context.calls, self.handle);
        let mut spill = queue.scratch.reserve(queue.handle, self.spill_room)?;
        for (index, parameter) in (0..).zip(&self.parameters) {
            // SAFETY: promised by the caller. The scratch memory has room for every spill, and the
            // copy to it comes after the launch that last used it.
            unsafe {
                let value = || args.add(index as usize).read();
                match *parameter {
                    Parameter::Value { size } => {
                        call!(api, clSetKernelArg(kernel, index, size as usize, value()))
                    }
                    Parameter::Pointer => {
                        let pointer = value().cast::<*const u8>().read_unaligned();
                        self.context.check_argument(pointer)?;
                        calls.set_argument(kernel, index, pointer)
                    }
                    // OpenCL refuses a size of zero.
                    Parameter::DynamicShared => call!(
                        api,
                        clSetKernelArg(kernel, index, shared_memory.max(1), null())
                    ),
                    Parameter::Spilled { size } => {
                        let (to, from) = (spill, value().cast());
                        spill = spill.wrapping_add(spill_room(parameter));
                        let copy = |event| calls.copy(queue.handle, to, from, size as usize, event);
                        Marker::of(api, copy)?.wait()?;
                        calls.set_argument(kernel, index, to)
                    }
                    Parameter::Opaque => unreachable!("such a module is refused at load"),
                }?;
            }
        }
        Ok(())
    }

    /// OpenCL takes neither an empty list nor a null pointer, so the list has a placeholder.
    #[cold]
    fn tell_of(&self, allocations: &Allocations) -> Result<()> {
        let visible = allocations.iter().filter(|a| a.is_visible_to_kernels);
        let mut pointers: Vec<_> = visible.map(|allocation| allocation.start).collect();
        pointers.push(self.context.placeholder()?);
        let (bytes, list) = (size_of_val(pointers.as_slice()), pointers.as_ptr().cast());
        // SAFETY: the list is valid for its size.
        unsafe {
            call!(
                self.context.api,
                clSetKernelExecInfo(self.handle, KERNEL_EXEC_INFO_SVM_PTRS, bytes, list)
            )
        }
    }
}

impl Function for OpenClFunction {
    unsafe fn launch(
        &self,
        stream: RawStream,
        geometry: &Geometry,
        args: *const *const c_void,
    ) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.enqueue(self.queues.queue(stream)?, geometry, args) }
    }
}

impl Drop for OpenClFunction {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and each queued launch holds its own.
        unsafe { (self.context.api.clReleaseKernel)(self.handle) };
    }
}

fn spill_room(parameter: &Parameter) -> usize {
    match *parameter {
        Parameter::Spilled { size } => (size as usize).next_multiple_of(ALLOCATION_ALIGNMENT),
        _ => 0,
    }
}
