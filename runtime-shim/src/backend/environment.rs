//! Shows variables to a library that reads them as it starts, and has no other way to be told.

use std::ffi::OsString;

use crate::Problem;

/// Calls `action` with `variables` added to the environment.
pub(super) fn with_variables<T>(
    variables: &[(&str, OsString)],
    action: impl FnOnce() -> T,
) -> Result<T, Problem> {
    if variables.is_empty() {
        return Ok(action());
    }
    with_some(variables, action)
}

/// `setenv` may free the array that another thread is reading. This publishes a longer copy
/// instead, and frees neither, so every reader sees one whole array or the other.
#[cfg(target_os = "linux")]
fn with_some<T>(variables: &[(&str, OsString)], action: impl FnOnce() -> T) -> Result<T, Problem> {
    use std::ffi::c_char;
    use std::os::unix::ffi::OsStrExt;
    use std::sync::atomic::{AtomicPtr, Ordering};
    use std::{env, ptr};

    unsafe extern "C" {
        safe static environ: AtomicPtr<*mut c_char>;
    }

    // The first entry of a name is the one that counts.
    let added = variables
        .iter()
        .map(|(name, value)| (name.into(), value.clone()));
    let entries = added
        .chain(env::vars_os())
        .map(|(name, value): (OsString, _)| {
            let entry = [name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat();
            entry.leak().as_mut_ptr().cast::<c_char>()
        });
    let longer = Vec::from_iter(entries.chain([ptr::null_mut()]))
        .leak()
        .as_mut_ptr();
    let original = environ.swap(longer, Ordering::SeqCst);
    let result = action();
    // If a driver has called `setenv` meanwhile, the original may be gone, and the copy stays.
    let _ = environ.compare_exchange(longer, original, Ordering::SeqCst, Ordering::SeqCst);
    Ok(result)
}

#[cfg(not(target_os = "linux"))]
fn with_some<T>(variables: &[(&str, OsString)], _: impl FnOnce() -> T) -> Result<T, Problem> {
    let settings = variables
        .iter()
        .map(|(name, value)| format!("{name}={}", value.display()));
    let reason = format!("it needs {}", Vec::from_iter(settings).join(" and "));
    Err(Problem::NoDevice { reason })
}
