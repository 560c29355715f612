//! Where chipStar's runtime is, and how to start it.
//!
//! chipStar may end the process if its variables contradict each other or name no device, and by
//! default they name a GPU. So the device is found first.

mod choice;
mod environment;
mod machine;
mod release;

use std::env::{self, consts};
use std::path::PathBuf;

use hipspv_format::spirv;

use self::environment::Variables;
use self::machine::{Candidate, Machine};
use self::release::Release;
use super::runtime::Hardware;
use crate::backend::library::{self, Library};
use crate::driver::Problem;
use crate::registration::{Module, registered_modules};
use crate::support::setting;

const STRATEGY: &str = "CHIP_OCL_USE_ALLOC_STRATEGY";
const BARRIER_METHOD: &str = "POCL_WORK_GROUP_METHOD";

/// Loads the runtime, and tells what it will run on.
pub(super) fn load() -> Result<(Library, Hardware), Problem> {
    let name = [consts::DLL_PREFIX, "CHIP", consts::DLL_SUFFIX].concat();
    library::can_load()?;
    if let Some(library) = Library::loaded(&name) {
        // It read its variables when it was loaded, so they are right for one release or the other.
        let newest = Release::Since1_3 {
            has_level_zero: true,
        };
        let as_it_is = |release| choose(release).and_then(if_nothing_is_needed);
        return Ok((
            library,
            as_it_is(newest).or_else(|_| as_it_is(Release::UpTo1_2))?,
        ));
    }
    let candidates: Vec<_> = folders().iter().map(|folder| folder.join(&name)).collect();
    let Some(path) = candidates.iter().find(|path| path.is_file()) else {
        return Err(Problem::NotFound { tried: candidates });
    };
    let hardware = point_at_device(Release::of(path))?;
    Ok((Library::first_of(vec![path.clone()])?, hardware))
}

/// Sees to it that chipStar's variables name the best device that they allow.
fn point_at_device(release: Release) -> Result<Hardware, Problem> {
    environment::set_if_alone(|| match choose(release) {
        Ok((device, needed)) if device.is_pocl => [needed, for_pocl()].concat(),
        Ok((_, needed)) => needed,
        Err(_) => Vec::new(),
    });
    if_nothing_is_needed(choose(release)?)
}

fn if_nothing_is_needed((device, needed): (Candidate, Variables)) -> Result<Hardware, Problem> {
    if needed.is_empty() {
        return Ok(device.hardware);
    }
    let reason = format!(
        "run the program with {}, which cannot be set once it may have threads",
        environment::spell(&needed)
    );
    Err(Problem::NoDevice { reason })
}

/// The best device that chipStar's variables allow, and those that it still needs.
fn choose(release: Release) -> Result<(Candidate, Variables), Problem> {
    // To chipStar a variable that is empty is still set, and letter case does not matter.
    let read = |name| Some((name, env::var(name).ok()?.to_lowercase()));
    let set = choice::NAMES.into_iter().filter_map(read).collect();
    if let Some(reason) = choice::contradiction(release, &set) {
        return Err(Problem::NoDevice { reason });
    }
    let (machine, problem) = Machine::survey();
    choice::best(release, &machine, &set).ok_or_else(|| {
        problem.unwrap_or_else(|| {
            let reason = match set.as_slice() {
                [] => "no OpenCL device takes SPIR-V".to_owned(),
                _ => format!("it would find none with {}", environment::spell(&set)),
            };
            Problem::NoDevice { reason }
        })
    })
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
