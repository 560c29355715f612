//! The places in device memory where a module's kernels leave their faults.

use std::ptr;
use std::sync::Mutex;

use hipspv_format::fault;

use crate::driver::{DevicePtr, LoadError, Program, Result};

/// The records of one module. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct Watch(pub(super) &'static [Record]);

pub(super) struct Record {
    /// Its place among the module's.
    pub(super) index: usize,
    pub(super) address: DevicePtr<u8>,
    /// Held to read the record, and to take it from a stream. That stream cannot end meanwhile.
    pub(super) key: Mutex<()>,
}

impl Watch {
    /// Finds the records of `program`, if its kernels can fail.
    pub(crate) fn of(program: &dyn Program) -> Result<Option<Self>, LoadError> {
        let count = program.fault_records();
        if count == 0 {
            return Ok(None);
        }
        let (first, _) = program.variable(fault::VARIABLE, count * fault::SIZE)?;
        let records = (0..count).map(|index| Record {
            index,
            address: DevicePtr::from_raw(first.as_raw().wrapping_add(index * fault::SIZE)),
            key: Mutex::new(()),
        });
        Ok(Some(Self(Vec::from_iter(records).leak())))
    }

    #[inline]
    pub(super) fn has(self, record: &Record) -> bool {
        self.0.as_ptr_range().contains(&ptr::from_ref(record))
    }
}
