//! Finds OpenCL platforms and their devices.

use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::{fs, mem, ptr};

use bytemuck::Pod;
use hipspv_format::home;
use hipspv_format::spirv::Threads;

use super::ffi::*;
use crate::backend::library::{Library, as_function};
use crate::driver::{DeviceKind, Problem};
use crate::support::setting;

/// A platform, in a library that stays loaded.
#[derive(Clone)]
pub(crate) struct Platform {
    pub(crate) api: &'static Api,
    pub(crate) library: PathBuf,
    id: Handle,
}

/// A device of a [`Platform`].
#[derive(Clone, Copy)]
pub(crate) struct DeviceId {
    pub(crate) api: &'static Api,
    pub(crate) id: Handle,
}

type ListPlatforms = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> Status;

/// The file name of the ICD loader.
pub(crate) const LOADER: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_vendor = "apple") {
    "libOpenCL.1.dylib"
} else {
    "libOpenCL.so.1"
};

/// The subgroup size that the built-in headers pin.
pub(crate) const WARP_SIZE: usize = 32;

/// The name of PoCL's platform.
pub(crate) const POCL_PLATFORM: &str = "Portable Computing Language";

/// The variable that names the folder in which an ICD loader finds drivers.
const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";

/// Whether the user has told the ICD loader which drivers to load.
pub(crate) fn are_drivers_chosen() -> bool {
    [VENDORS_VARIABLE, "OCL_ICD_FILENAMES"]
        .into_iter()
        .any(|name| setting(name).is_some())
}

/// The places of the system's ICD loader. Apple's own OpenCL takes no SPIR-V.
pub(crate) fn loader_candidates() -> Vec<PathBuf> {
    let mut candidates = vec![PathBuf::from(LOADER)];
    if cfg!(target_vendor = "apple") {
        let in_homebrew = |root| {
            Path::new(root)
                .join("opt/opencl-icd-loader/lib")
                .join(LOADER)
        };
        candidates.extend(["/opt/homebrew", "/usr/local"].map(in_homebrew));
    }
    candidates
}

/// The path of a library that `cargo hipspv setup` installs, unless that has been cut short.
pub(crate) fn installed(name: &str) -> Option<PathBuf> {
    let prefix = home::toolchain_prefix()?;
    let path = prefix
        .join(if cfg!(windows) { "Library/bin" } else { "lib" })
        .join(name);
    (!path.exists() || home::completion_marker(&prefix).is_file()).then_some(path)
}

/// The platforms of the first ICD loader among `candidates`. One that has none is unloaded.
pub(crate) fn platforms_of_loader(candidates: Vec<PathBuf>) -> Result<Vec<Platform>, Problem> {
    let library = Library::first_of(candidates)?;
    let list = library.symbol(c"clGetPlatformIDs");
    // SAFETY: both functions are looked up by their own names.
    unsafe { platforms(library, list, |library, _, name, _| library.symbol(name)) }
        .map_err(|problem| unloadable_driver().unwrap_or(problem))
}

/// A loader skips a driver that it cannot load, without a word. This finds the reason.
fn unloadable_driver() -> Option<Problem> {
    let vendors = setting(VENDORS_VARIABLE).or(cfg!(unix).then(|| "/etc/OpenCL/vendors".into()))?;
    let files = fs::read_dir(vendors)
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let mut files = files.filter(|path| path.extension().is_some_and(|end| end == "icd"));
    files.find_map(|file| {
        let driver = fs::read_to_string(file).ok()?.trim().into();
        // One that does load may have started threads, so it stays.
        Library::first_of(vec![driver]).map(mem::forget).err()
    })
}

/// The platforms of an installable client driver, which is used without a loader.
pub(crate) fn platforms_of_driver(candidates: Vec<PathBuf>) -> Result<Vec<Platform>, Problem> {
    type FindExtension = unsafe extern "system" fn(*const c_char) -> *const c_void;
    const FIND: &CStr = c"clGetExtensionFunctionAddress";

    let library = Library::first_of(candidates)?;
    // SAFETY: as `cl_khr_icd` has it, a driver exports this function, finds its list of platforms
    // through it, and begins each object with the address of its dispatch table.
    unsafe {
        let find = as_function::<FindExtension>(library.symbol(FIND));
        let list = find.ok_or_else(|| library.lacks(FIND))?(c"clIcdGetPlatformIDsKHR".as_ptr());
        platforms(library, list, |_, platform, _, slot| {
            *platform.0.cast::<*const *const c_void>().read().add(slot)
        })
    }
}

/// # Safety
///
/// `list` must be null or a [`ListPlatforms`], and `find` must give a platform's functions.
unsafe fn platforms(
    library: Library,
    list: *const c_void,
    find: impl Fn(&Library, Handle, &CStr, usize) -> *const c_void,
) -> Result<Vec<Platform>, Problem> {
    // SAFETY: promised by the caller.
    let list = unsafe { as_function::<ListPlatforms>(list) };
    let list = list.ok_or_else(|| library.lacks(c"clGetPlatformIDs"))?;
    // SAFETY: `handles` passes a valid array and count.
    let ids = handles(|room, ids, count| unsafe { list(room, ids, count) });
    let Some(&first) = ids.first() else {
        let reason = format!("{} finds no OpenCL driver", library.path.display());
        return Err(Problem::NoDevice { reason });
    };
    // Drivers start threads, so this one can never be unloaded.
    let library = &*Box::leak(Box::new(library));
    // SAFETY: promised by the caller.
    let api = unsafe { Api::load(|name, slot| find(library, first, name, slot[0])) };
    let api = &*Box::leak(Box::new(api.map_err(|name| library.lacks(name))?));
    let platform = |id| Platform {
        api,
        library: library.path.clone(),
        id,
    };
    Ok(ids.into_iter().map(platform).collect())
}

/// Runs a query that lists objects. A failure lists none.
fn handles(query: impl Fn(u32, *mut Handle, *mut u32) -> Status) -> Vec<Handle> {
    let mut count = 0;
    query(0, ptr::null_mut(), &mut count);
    let mut handles = vec![Handle::NULL; count as usize];
    if count > 0 && query(count, handles.as_mut_ptr(), ptr::null_mut()) != SUCCESS {
        handles.clear();
    }
    handles
}

/// Runs a `clGet…Info` query for an array. A failure gives an empty one.
pub(crate) fn array<T: Pod>(query: impl Fn(usize, *mut c_void, *mut usize) -> Status) -> Vec<T> {
    let mut bytes = 0;
    query(0, ptr::null_mut(), &mut bytes);
    let mut values = vec![T::zeroed(); bytes / size_of::<T>()];
    let bytes = size_of_val(values.as_slice());
    if bytes > 0 && query(bytes, values.as_mut_ptr().cast(), ptr::null_mut()) != SUCCESS {
        values.clear();
    }
    values
}

/// Makes text of a query's answer.
pub(crate) fn text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_end_matches('\0').trim().to_owned()
}

impl Platform {
    pub(crate) fn text(&self, key: u32) -> String {
        // SAFETY: `array` passes a valid buffer and size.
        let query =
            |room, to, size| unsafe { (self.api.clGetPlatformInfo)(self.id, key, room, to, size) };
        text(&array(query))
    }

    /// The compute units of `device` that are sure to run a kernel. Intel's CPU driver counts one
    /// for a host thread, which joins in only during some waits.
    pub(crate) fn compute_units(&self, device: DeviceId) -> u32 {
        let counts_the_host =
            device.kind() == DeviceKind::Cpu && self.text(PLATFORM_NAME).starts_with("Intel");
        let listed: u32 = device.number(DEVICE_MAX_COMPUTE_UNITS);
        listed.saturating_sub(counts_the_host.into()).max(1)
    }

    /// The functions of Intel's unified shared memory, if the platform has them.
    pub(crate) fn unified_memory(&self) -> Option<UnifiedMemory> {
        let find = self.api.clGetExtensionFunctionAddressForPlatform;
        // SAFETY: each function is looked up by its own name.
        unsafe { UnifiedMemory::load(|name, _| find(self.id, name.as_ptr())) }.ok()
    }

    pub(crate) fn devices(&self) -> Vec<DeviceId> {
        let api = self.api;
        // SAFETY: `handles` passes a valid array and count.
        let list = |room, to, count| unsafe {
            (api.clGetDeviceIDs)(self.id, DEVICE_TYPE_ALL, room, to, count)
        };
        handles(list)
            .into_iter()
            .map(|id| DeviceId { api, id })
            .collect()
    }
}

impl DeviceId {
    pub(crate) fn array<T: Pod>(self, key: u32) -> Vec<T> {
        // SAFETY: `array` passes a valid buffer and size.
        array(|room, to, size| unsafe { (self.api.clGetDeviceInfo)(self.id, key, room, to, size) })
    }

    /// A number, which is zero if the driver does not know the query.
    pub(crate) fn number<T: Pod>(self, key: u32) -> T {
        self.array(key).first().copied().unwrap_or(T::zeroed())
    }

    pub(crate) fn text(self, key: u32) -> String {
        text(&self.array(key))
    }

    pub(crate) fn kind(self) -> DeviceKind {
        match self.number::<u64>(DEVICE_TYPE) {
            bits if bits & DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            bits if bits & DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            _ => DeviceKind::Accelerator,
        }
    }

    /// Whether a module can have variables in global memory, which OpenCL 3 leaves optional.
    pub(crate) fn has_program_variables(self) -> bool {
        self.number::<usize>(DEVICE_MAX_GLOBAL_VARIABLE_SIZE) > 0
    }

    /// Whether it has generic pointers. OpenCL 2 has them, and not the query.
    pub(crate) fn has_generic_pointers(self) -> bool {
        self.array::<u32>(DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) != [0]
    }

    /// Whether kernels run in the host's own address space, and so reach any memory unannounced.
    pub(crate) fn reaches_all_memory(self) -> bool {
        let capabilities = self.number::<u64>(DEVICE_SVM_CAPABILITIES);
        self.kind() == DeviceKind::Cpu && capabilities & SVM_FINE_GRAIN_SYSTEM != 0
    }

    /// A driver that has several subgroup sizes lets a kernel choose only with Intel's extension.
    pub(crate) fn threads(self) -> Threads {
        let sizes = self.array::<usize>(DEVICE_SUB_GROUP_SIZES_INTEL);
        let extensions = self.text(DEVICE_EXTENSIONS);
        let can_choose = extensions.contains("cl_intel_required_subgroup_size");
        if self.kind() == DeviceKind::Cpu {
            Threads::InTurn
        } else if sizes.contains(&WARP_SIZE) && (can_choose || sizes.len() == 1) {
            Threads::InWarps
        } else {
            Threads::SideBySide
        }
    }

    /// Whether the device can run HIP kernels.
    pub(crate) fn check(self) -> Result<(), Problem> {
        let device = self.text(DEVICE_NAME);
        if !self.text(DEVICE_IL_VERSION).contains("SPIR-V_1.") {
            Err(Problem::NoSpirv { device })
        } else if self.number::<u64>(DEVICE_SVM_CAPABILITIES) & SVM_COARSE_GRAIN_BUFFER == 0 {
            Err(Problem::NoSharedVirtualMemory { device })
        } else {
            Ok(())
        }
    }
}
