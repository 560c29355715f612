//! What was found when each runtime was tried.

use std::fmt;
use std::path::PathBuf;

use super::device::Device;
use crate::driver::{Backend, Problem};

/// One runtime that was tried: ROCm, chipStar, or one OpenCL platform.
///
/// ```
/// for runtime in hipspv::runtimes() {
///     println!("{}: {} devices", runtime.name, runtime.devices.len());
/// }
/// assert!(hipspv::runtimes().iter().any(|runtime| !runtime.devices.is_empty()));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Runtime {
    /// The kind of runtime.
    pub backend: Backend,
    /// Its name: `ROCm`, `chipStar`, or an OpenCL platform's.
    pub name: String,
    /// The library that was loaded. A bare file name was found by the system's own search.
    pub library: Option<PathBuf>,
    /// The version that it reports.
    pub version: Option<String>,
    /// The devices that can be used.
    pub devices: Vec<Device>,
    /// Why the runtime, or any other of its devices, cannot be used.
    pub problems: Vec<Problem>,
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Some(library) = &self.library {
            write!(f, " ({})", library.display())?;
        }
        let devices = self.devices.iter().map(|d| d.properties().name.clone());
        let findings = devices.chain(self.problems.iter().map(Problem::to_string));
        write!(f, ": {}", findings.collect::<Vec<_>>().join("; "))
    }
}
