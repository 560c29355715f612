//! The places in device memory where a module's kernels leave their faults.

use std::ptr;
use std::sync::{Mutex, PoisonError, RwLock};

use hipspv_format::fault;

use crate::driver::{DevicePtr, LoadError, Program, Result};

/// The records of one module. There is at least one.
#[derive(Clone, Copy)]
pub(crate) struct Watch(pub(super) &'static [Record]);

pub(super) struct Record {
    /// Its place among the module's records.
    pub(super) index: usize,
    /// `None` once the module has been unloaded. A wait that began earlier may still look here.
    address: RwLock<Option<DevicePtr<u8>>>,
    /// A thread holds this lock while it reads the record or takes it from a stream. That keeps the
    /// stream from being destroyed in the meantime.
    pub(super) key: Mutex<()>,
}

impl Record {
    /// Calls `action` with the record's address, unless its module has been unloaded.
    pub(super) fn with_address(&self, action: impl FnOnce(*mut u8) -> Result<()>) -> Result<()> {
        let address = self.address.read().unwrap_or_else(PoisonError::into_inner);
        address.map_or(Ok(()), |address| action(address.as_raw()))
    }

    pub(super) fn forget_address(&self) {
        *self.address.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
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
            address: RwLock::new(Some(first.offset((index * fault::SIZE).cast_signed()))),
            key: Mutex::new(()),
        });
        Ok(Some(Self(Vec::from_iter(records).leak())))
    }

    #[inline]
    pub(super) fn has(self, record: &Record) -> bool {
        self.0.as_ptr_range().contains(&ptr::from_ref(record))
    }
}
