//! Where chipStar's runtime is, and how to start it.
//!
//! chipStar ends the process if it finds no OpenCL device of the sort that its variables name,
//! which is a GPU of the first platform by default. So the device is found first.

use std::env::{self, consts};
use std::path::PathBuf;

use hipspv_format::spirv;

use super::environment;
use super::environment::Variables;
use super::runtime::Hardware;
use crate::backend::cl::Platform;
use crate::backend::library::Library;
use crate::backend::{cl, library};
use crate::driver::{DeviceKind, Problem};
use crate::registration::{Module, registered_modules};
use crate::support::setting;

const DEVICE_TYPE: &str = "CHIP_DEVICE_TYPE";
const PLATFORM: &str = "CHIP_PLATFORM";
const STRATEGY: &str = "CHIP_OCL_USE_ALLOC_STRATEGY";
const BARRIER_METHOD: &str = "POCL_WORK_GROUP_METHOD";

/// A device for chipStar.
struct Choice {
    hardware: Hardware,
    /// What to add to the environment so that it is used.
    needed: Variables,
    is_pocl: bool,
}

impl Choice {
    fn variables(mut self, for_pocl: &Variables) -> Variables {
        if self.is_pocl {
            self.needed.extend_from_slice(for_pocl);
        }
        self.needed
    }
}

/// The variables that get around PoCL 7.1's faults, and that the user has not set.
fn for_pocl() -> Variables {
    // PoCL reads past the end of the list of allocations that chipStar otherwise gives it.
    let mut variables = vec![(STRATEGY, "svm".to_owned())];
    // PoCL's default method gets barriers wrong, and code from chipStar's SDK has no twins.
    if registered_modules().iter().any(is_from_sdk) {
        variables.push((BARRIER_METHOD, "cbs".to_owned()));
    }
    variables.retain(|(name, _)| setting(name).is_none());
    variables
}

fn is_from_sdk(module: &Module) -> bool {
    let contents = module.spirv().map(spirv::Module::read);
    matches!(contents, Some(Ok(contents)) if contents.needs_chipstar)
}

/// Loads the runtime, and tells what it will run on.
pub(super) fn load() -> Result<(Library, Hardware), Problem> {
    let name = [consts::DLL_PREFIX, "CHIP", consts::DLL_SUFFIX].concat();
    let candidates: Vec<_> = folders().iter().map(|folder| folder.join(&name)).collect();
    library::can_load()?;
    let is_loaded = Library::loaded(&name).is_some();
    if !is_loaded && !candidates.iter().any(|path| path.is_file()) {
        return Err(Problem::NotFound { tried: candidates });
    }
    let hardware = match setting("CHIP_BE") {
        Some(backend) if backend.eq_ignore_ascii_case("level0") => Hardware::GPUS,
        // chipStar read its variables when it was loaded, so it is too late to set any.
        _ if is_loaded => choose_device(&platforms()?)?.hardware,
        _ => point_at_device()?,
    };
    Ok((Library::loaded_or_first_of(&[&name], candidates)?, hardware))
}

/// Sees to it that chipStar's variables name the best device that they allow.
fn point_at_device() -> Result<Hardware, Problem> {
    let choose = || choose_device(&platforms()?);
    let for_pocl = for_pocl();
    if !for_pocl.is_empty() || [DEVICE_TYPE, PLATFORM].map(setting).contains(&None) {
        environment::set_if_alone(|| choose().map_or(Vec::new(), |it| it.variables(&for_pocl)));
    }
    let Choice {
        hardware, needed, ..
    } = choose()?;
    if needed.is_empty() {
        return Ok(hardware);
    }
    let reason = format!(
        "run the program with {}, which cannot be set once it may have threads",
        environment::spell(&needed)
    );
    Err(Problem::NoDevice { reason })
}

/// Absolute paths alone, so that chipStar's absence is known before OpenCL is loaded for it.
fn folders() -> Vec<PathBuf> {
    let mut folders = library::sdk_folders(&["HIP_PATH"]);
    let programs = env::var_os("PATH").unwrap_or_default();
    let with_hipconfig = env::split_paths(&programs)
        .find(|folder| folder.is_absolute() && folder.join("hipconfig").is_file());
    folders.extend(with_hipconfig.and_then(|bin| Some(library::libraries_of(bin.parent()?))));
    folders.extend(library::search_path());
    if cfg!(unix) {
        folders.push("/usr/local/lib".into());
    }
    folders
}

/// The platforms that chipStar will see. If the system has none, the loader from `setup` is
/// loaded in its loader's place, and chipStar then binds to that. It lists its own drivers.
fn platforms() -> Result<Vec<Platform>, Problem> {
    cl::platforms_of_loader(cl::loader_candidates()).or_else(|problem| {
        cl::platforms_of_loader(Vec::from_iter(cl::installed(cl::LOADER))).or(Err(problem))
    })
}

/// The best device that chipStar's variables allow.
fn choose_device(platforms: &[Platform]) -> Result<Choice, Problem> {
    let kinds = [
        (DeviceKind::Gpu, "gpu"),
        (DeviceKind::Accelerator, "accel"),
        (DeviceKind::Cpu, "cpu"),
    ];
    let wanted_number = setting("CHIP_DEVICE").map_or(Some(0), |number| number.parse().ok());
    for (kind, kind_name) in kinds {
        for (index, platform) in platforms.iter().enumerate() {
            // Each variable, the value that means this device, and chipStar's default.
            let choices = [
                (DEVICE_TYPE, kind_name.to_owned(), "gpu"),
                (PLATFORM, index.to_string(), "0"),
            ];
            let agrees = |set: &str, value: &str| {
                set.eq_ignore_ascii_case(value) || (set, value) == ("pocl", "cpu")
            };
            let is_allowed = choices
                .iter()
                .all(|(name, value, _)| setting(name).is_none_or(|set| agrees(&set, value)));
            let mut usable = platform
                .devices()
                .into_iter()
                .filter(|d| d.kind() == kind && d.check().is_ok());
            if is_allowed && let Some(device) = wanted_number.and_then(|n| usable.nth(n)) {
                let needed = choices
                    .into_iter()
                    .filter(|(name, value, default)| value != default && setting(name).is_none());
                return Ok(Choice {
                    hardware: Hardware {
                        kind,
                        compute_units: (kind == DeviceKind::Cpu)
                            .then(|| platform.compute_units(device)),
                    },
                    needed: needed.map(|(name, value, _)| (name, value)).collect(),
                    is_pocl: platform.text(cl::ffi::PLATFORM_NAME) == cl::POCL_PLATFORM,
                });
            }
        }
    }
    let reason =
        "no OpenCL device takes SPIR-V and fits CHIP_PLATFORM, CHIP_DEVICE_TYPE and CHIP_DEVICE";
    Err(Problem::NoDevice {
        reason: reason.to_owned(),
    })
}
