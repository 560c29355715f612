//! Where chipStar's runtime is, and how to start it.
//!
//! chipStar ends the process if it finds no OpenCL device of the sort that its variables name,
//! which is a GPU of the first platform by default. So the device is found first.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::PathBuf;

use hipspv_format::home;

use crate::backend::cl::{self, Platform};
use crate::backend::environment::with_variables;
use crate::backend::library::{self, Library};
use crate::selection::setting;
use crate::{DeviceKind, Problem};

/// Loads the runtime, and has `start` call it for the first time.
pub(super) fn load(
    start: impl FnOnce(Library, DeviceKind) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let name = [consts::DLL_PREFIX, "CHIP", consts::DLL_SUFFIX].concat();
    let candidates: Vec<_> = folders().iter().map(|folder| folder.join(&name)).collect();
    library::can_load()?;
    if Library::loaded(&name).is_none() && !candidates.iter().any(|path| path.is_file()) {
        return Err(Problem::NotFound { tried: candidates });
    }
    let (kind, variables) = match setting("CHIP_BE") {
        Some(backend) if backend.eq_ignore_ascii_case("level0") => (DeviceKind::Gpu, Vec::new()),
        _ => choose_device(&platforms()?)?,
    };
    with_variables(&variables, || {
        start(Library::loaded_or_first_of(&[&name], candidates)?, kind)
    })?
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
/// loaded in its loader's place, and chipStar then binds to that.
fn platforms() -> Result<Vec<Platform>, Problem> {
    cl::platforms_of_loader(cl::loader_candidates()).or_else(|problem| {
        let vendors = home::installed_toolchain().map(|prefix| prefix.join("etc/OpenCL/vendors"));
        let vendors = vendors.filter(|_| !cl::are_drivers_chosen());
        let variables = Vec::from_iter(vendors.map(|folder| (cl::VENDORS_VARIABLE, folder.into())));
        let loader = Vec::from_iter(cl::installed(cl::LOADER));
        with_variables(&variables, || cl::platforms_of_loader(loader))?.or(Err(problem))
    })
}

type Variables = Vec<(&'static str, OsString)>;

/// The best device that chipStar's variables allow, and the variables to add so that it is used.
fn choose_device(platforms: &[Platform]) -> Result<(DeviceKind, Variables), Problem> {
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
                ("CHIP_DEVICE_TYPE", kind_name.to_owned(), "gpu"),
                ("CHIP_PLATFORM", index.to_string(), "0"),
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
            if is_allowed && wanted_number.is_some_and(|number| usable.nth(number).is_some()) {
                let needed = choices
                    .into_iter()
                    .filter(|(name, value, default)| value != default && setting(name).is_none());
                return Ok((
                    kind,
                    needed
                        .map(|(name, value, _)| (name, value.into()))
                        .collect(),
                ));
            }
        }
    }
    let reason =
        "no OpenCL device takes SPIR-V and fits CHIP_PLATFORM, CHIP_DEVICE_TYPE and CHIP_DEVICE";
    Err(Problem::NoDevice {
        reason: reason.to_owned(),
    })
}
