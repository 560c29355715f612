//! The runtimes and drivers, and what keeps their devices from being used.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use hipspv::{Device, Problem, Runtime};

use super::SETUP;
use super::finding::{Finding, Status};

/// The file through which ROCm reaches AMD's GPUs on Linux.
const KFD: &str = "/dev/kfd";

pub(super) fn findings() -> Vec<Finding> {
    let runtimes = hipspv::runtimes().into_iter().map(describe);
    runtimes.chain(amd_driver(Path::new(KFD))).collect()
}

pub(super) fn devices() -> impl Iterator<Item = Device> {
    (hipspv::runtimes().into_iter()).flat_map(|runtime| runtime.devices)
}

fn describe(runtime: Runtime) -> Finding {
    let status = match runtime.devices.is_empty() {
        true => Status::Absent,
        false => Status::Ok,
    };
    let mut finding = Finding::new(status, runtime.name);
    if let Some(version) = runtime.version {
        finding = finding.version(version);
    }
    if let Some(library) = runtime.library {
        finding = finding.path(library.display());
    }
    runtime.problems.into_iter().fold(finding, with_problem)
}

fn with_problem(finding: Finding, problem: Problem) -> Finding {
    let fix = match problem {
        Problem::NotFound { .. } => return finding,
        Problem::NoSpirv { .. } | Problem::NoSharedVirtualMemory { .. } => {
            format!("use a newer driver, or ROCm for an AMD GPU; for a CPU device, {SETUP}")
        }
        Problem::Unloadable { .. } => "install what it lacks, or reinstall it".to_owned(),
        _ => return finding.detail(problem),
    };
    finding
        .with_status(Status::Warning)
        .detail(problem)
        .fix(fix)
}

/// Nothing on a machine without AMD's kernel driver.
fn amd_driver(kfd: &Path) -> Option<Finding> {
    let finding = Finding::new(Status::Ok, "AMD's kernel driver").path(kfd.display());
    match File::options().read(true).write(true).open(kfd) {
        Ok(_) => Some(finding),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(finding.with_status(Status::Error).detail(error).fix(
            "run `sudo usermod -aG render,video $USER` and log in again; give a container \
             `--device /dev/kfd --device /dev/dri`",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_without_spirv_gets_its_fix() {
        let problem = Problem::NoSpirv {
            device: "Old CPU".to_owned(),
        };
        let report = with_problem(Finding::new(Status::Absent, "PoCL"), problem).to_string();
        assert_eq!(
            Vec::from_iter(report.lines().map(str::trim)),
            [
                "warning  PoCL",
                "Old CPU does not take SPIR-V",
                "fix: use a newer driver, or ROCm for an AMD GPU; for a CPU device, run `cargo hipspv setup`",
            ]
        );
    }

    #[test]
    fn a_driver_file_that_cannot_be_opened_gets_its_fix() {
        // Not even root can open a folder for writing.
        let folder = tempfile::tempdir().unwrap();
        let finding = amd_driver(folder.path()).unwrap();
        assert_eq!(finding.status, Status::Error);
        assert!(finding.to_string().contains("usermod -aG render,video"));
        assert!(amd_driver(&folder.path().join("kfd")).is_none());
    }
}
