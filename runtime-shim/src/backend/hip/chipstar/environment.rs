//! Sets variables for a library that reads them as it starts, and has no other way to be told.
//!
//! That is sound only while the process has one thread, and an OpenCL driver starts more as soon
//! as it is asked for its devices. So it is a forked child that works out the values.

/// Names and their values, neither of which holds a space or `=`.
pub(super) type Variables = Vec<(&'static str, String)>;

/// Sets the variables that `choose` gives, if this is the process's only thread.
#[cfg(target_os = "linux")]
pub(super) fn set_if_alone(choose: impl FnOnce() -> Variables) {
    use std::{env, fs};

    // Only a thread of the process can start another, so the answer holds until this one does.
    let is_alone = || fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1);
    // SAFETY: there is no other thread.
    let answer = is_alone().then(|| unsafe { in_child(|| spell(&choose())) });
    // A library may have started a thread in its handler for `fork`, so this looks again.
    let answer = answer.flatten().filter(|_| is_alone()).unwrap_or_default();
    for (name, value) in answer.split(' ').filter_map(|word| word.split_once('=')) {
        // SAFETY: there is no other thread.
        unsafe { env::set_var(name, value) };
    }
}

/// Other systems are not asked how many threads there are.
#[cfg(not(target_os = "linux"))]
pub(super) fn set_if_alone(_: impl FnOnce() -> Variables) {}

/// The variables as a shell takes them.
pub(super) fn spell(variables: &Variables) -> String {
    let words = variables
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    Vec::from_iter(words).join(" ")
}

/// The line that `work` gives in a forked child.
///
/// # Safety
///
/// The process must have no other thread.
#[cfg(target_os = "linux")]
unsafe fn in_child(work: impl FnOnce() -> String) -> Option<String> {
    use std::ffi::c_int;
    use std::io::{self, BufRead, BufReader, Write};
    use std::panic::{self, AssertUnwindSafe};

    unsafe extern "C" {
        fn fork() -> c_int;
        safe fn _exit(status: c_int) -> !;
        safe fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
    }

    let (reader, mut writer) = io::pipe().ok()?;
    // SAFETY: with one thread, the child inherits no lock that another holds.
    match unsafe { fork() } {
        ..0 => None,
        0 => {
            // The child must never return into the program.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| writeln!(writer, "{}", work())));
            _exit(0)
        }
        child => {
            drop(writer);
            let line = BufReader::new(reader).lines().next();
            waitpid(child, &mut 0, 0);
            line?.ok()
        }
    }
}
