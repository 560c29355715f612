//! The fat binaries in this program. Recording one reads nothing and loads nothing.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;
use std::{ptr, slice};

use hipspv_format::bundle;
use hipspv_format::target::AmdTarget;

use crate::sync::lock;
use crate::{Device, Error, Result, Target};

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
    registered().iter().map(|module| module.label).collect()
}

pub(crate) fn registered() -> Vec<Module> {
    lock(&MODULES).clone()
}

impl Wrapper {
    /// A wrapper of a bundle of `image` alone. Both last as long as the program.
    pub(crate) fn leak(target: &Target, image: &[u8]) -> &'static Self {
        let bundle = bundle::write(&[(target, image)]).expect("one target fits in the table");
        Box::leak(Box::new(Self {
            magic: bundle::WRAPPER_MAGIC,
            version: bundle::WRAPPER_VERSION,
            bundle: bundle.leak().as_ptr(),
            unused: ptr::null(),
        }))
    }
}

impl Module {
    /// # Safety
    ///
    /// `wrapper` and the bundle that it points to must be well formed, and last as long as the
    /// program. An uncompressed bundle must be at least [`bundle::TABLE_LIMIT`] bytes long.
    pub const unsafe fn new(label: &'static str, wrapper: *const Wrapper) -> Self {
        Self { label, wrapper }
    }

    /// Records this module, so that [`Device::open`] can choose a device that runs it.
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
    pub(crate) fn images(&self) -> Option<Vec<(Target, &'static [u8])>> {
        // SAFETY: promised to `new`; each range below is one that a well-formed bundle has.
        let bytes = |start, len| unsafe { slice::from_raw_parts(self.bundle().add(start), len) };
        if bytes(0, bundle::COMPRESSED_MAGIC.len()) == bundle::COMPRESSED_MAGIC {
            return None;
        }
        let table = bundle::table(bytes(0, bundle::TABLE_LIMIT)).unwrap_or_default();
        let image = |e: &bundle::Entry| Some((e.target()?, bytes(e.range.start, e.range.len())));
        Some(table.iter().filter_map(image).collect())
    }

    pub(crate) fn spirv(&self) -> Option<&'static [u8]> {
        let mut images = self.images()?.into_iter();
        Some(images.find(|(target, _)| *target == Target::Spirv)?.1)
    }

    /// The image that `device` runs. It is `None` in a compressed bundle, which only ROCm opens.
    pub(crate) fn image(&self, device: Device) -> Result<Option<&'static [u8]>> {
        let wanted = &device.properties().target;
        let images = match self.images() {
            None if matches!(wanted, Target::Amd(_)) => return Ok(None),
            images => images.unwrap_or_default(),
        };
        let fitting = images
            .iter()
            .filter_map(|(t, image)| Some((fit(t, wanted)?, *image)));
        let (_, image) = fitting
            .min_by_key(|&(fit, _)| fit)
            .ok_or_else(|| self.no_code(device))?;
        Ok(Some(image))
    }

    pub(crate) fn lacks(&self, symbol: &CStr) -> Error {
        Error::Symbol {
            module: self.label,
            symbol: symbol.to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn no_code(&self, device: Device) -> Error {
        let images = self.images().unwrap_or_default();
        Error::NoCode {
            device,
            module: self.label,
            targets: images.into_iter().map(|(target, _)| target).collect(),
        }
    }
}

/// How well code suits a device, best first, as ROCm ranks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Generic,
    Portable,
}

fn fit(code: &Target, device: &Target) -> Option<Fit> {
    match (code, device) {
        (Target::Spirv, Target::Spirv) => Some(Fit::Exact),
        (Target::AmdSpirv, Target::Amd(_)) => Some(Fit::Portable),
        (Target::Amd(code), Target::Amd(device)) => {
            if !code.features_suit(device) {
                None
            } else if code.processor == device.processor {
                Some(Fit::Exact)
            } else {
                is_in_family(device, code).then_some(Fit::Generic)
            }
        }
        _ => None,
    }
}

/// `gfx10-3-generic` covers `gfx103…`, and so on, except that AMD's compute cards of the ninth
/// generation are not in its family.
fn is_in_family(device: &AmdTarget, family: &AmdTarget) -> bool {
    let processor = device.processor.as_str();
    match family.processor.strip_suffix("-generic") {
        Some("gfx9") => {
            processor.starts_with("gfx90") && !["gfx908", "gfx90a"].contains(&processor)
        }
        Some("gfx9-4") => processor.starts_with("gfx94") || processor.starts_with("gfx95"),
        Some("gfx12") => processor.starts_with("gfx120"),
        Some(prefix) => processor.starts_with(&prefix.replace('-', "")),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_fits_the_devices_that_rocm_would_load_it_on() {
        for (code, device, expected) in [
            ("spirv64", "spirv64", Some(Fit::Exact)),
            ("spirv64", "gfx1100", None),
            ("amdgcnspirv", "spirv64", None),
            ("amdgcnspirv", "gfx1100", Some(Fit::Portable)),
            ("gfx1100", "gfx1101", None),
            ("gfx90a", "gfx90a:sramecc+:xnack-", Some(Fit::Exact)),
            ("gfx90a:xnack-", "gfx90a:sramecc+:xnack-", Some(Fit::Exact)),
            ("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", None),
            ("gfx11-generic", "gfx1151", Some(Fit::Generic)),
            ("gfx10-3-generic", "gfx1036", Some(Fit::Generic)),
            ("gfx10-3-generic", "gfx1010", None),
            ("gfx9-generic", "gfx90c", Some(Fit::Generic)),
            ("gfx9-generic", "gfx90a", None),
            ("gfx9-4-generic", "gfx950", Some(Fit::Generic)),
            ("gfx12-generic", "gfx1250", None),
        ] {
            let found = fit(&code.parse().unwrap(), &device.parse().unwrap());
            assert_eq!(found, expected, "{code} on {device}");
        }
    }
}
