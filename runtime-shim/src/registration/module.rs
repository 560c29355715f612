//! The fat binaries in this program. Recording one reads nothing and loads nothing.

use std::ffi::c_void;
use std::sync::Mutex;
use std::{ptr, slice};

use hipspv_format::bundle;
use hipspv_format::target::Target;

use crate::support::lock;

static MODULES: Mutex<Vec<Module>> = Mutex::new(Vec::new());

/// The record in `.hipFatBinSegment` that points a HIP runtime at a bundle.
#[repr(C)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    bundle: *const u8,
    unused: *const c_void,
}

/// One fat binary.
#[derive(Clone, Copy)]
pub struct Module {
    pub(crate) label: &'static str,
    pub(crate) wrapper: *const Wrapper,
}

// SAFETY: the wrapper and its bundle are never written.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

/// The labels of the modules that have been registered, in that order.
///
/// Constructors register them before `main`, without loading a runtime.
///
/// ```
/// # use runtime_suite as _;
/// assert!(hipspv::modules().contains(&"kernels/basic.hip"));
/// ```
pub fn modules() -> Vec<&'static str> {
    registered_modules()
        .iter()
        .map(|module| module.label)
        .collect()
}

pub(crate) fn registered_modules() -> Vec<Module> {
    lock(&MODULES).clone()
}

impl Wrapper {
    pub(super) fn of(bundle: *const u8) -> Self {
        Self {
            magic: bundle::WRAPPER_MAGIC,
            version: bundle::WRAPPER_VERSION,
            bundle,
            unused: ptr::null(),
        }
    }
}

impl Module {
    /// # Safety
    ///
    /// `wrapper` and the bundle that it points to must be well formed, and last as long as the
    /// module is in use. An uncompressed bundle must have at least [`bundle::TABLE_LIMIT`] bytes.
    pub const unsafe fn new(label: &'static str, wrapper: *const Wrapper) -> Self {
        Self { label, wrapper }
    }

    /// Records this module, so that a device that runs it can be chosen.
    pub fn register(&self) {
        lock(&MODULES).push(*self);
    }

    /// The bundle's address. Rust and host code have a wrapper each, but share the bundle.
    pub(crate) fn id(&self) -> usize {
        self.bundle().addr()
    }

    pub(crate) fn bundle(&self) -> *const u8 {
        // SAFETY: promised to `new`.
        unsafe { (*self.wrapper).bundle }
    }

    /// The images in the bundle, or `None` if it is compressed.
    pub(crate) fn images(&self) -> Option<Vec<(Target, &[u8])>> {
        // SAFETY: promised to `new`; each range below is one that a well-formed bundle has.
        let bytes = |start, len| unsafe { slice::from_raw_parts(self.bundle().add(start), len) };
        if bytes(0, bundle::COMPRESSED_MAGIC.len()) == bundle::COMPRESSED_MAGIC {
            return None;
        }
        let table = bundle::table(bytes(0, bundle::TABLE_LIMIT)).unwrap_or_default();
        let image = |e: &bundle::Entry| Some((e.target()?, bytes(e.range.start, e.range.len())));
        Some(table.iter().filter_map(image).collect())
    }

    pub(crate) fn spirv(&self) -> Option<&[u8]> {
        let mut images = self.images()?.into_iter();
        Some(images.find(|(target, _)| *target == Target::Spirv)?.1)
    }
}
