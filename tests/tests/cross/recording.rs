//! The recording runtime, built for another system.

use std::fs;
use std::process::Command;

use hipspv_tests::{Folder, Run, cargo, workspace};

use crate::platform;

/// A ROCm install whose runtime writes down its calls.
pub(crate) struct Recording(Folder);

impl Recording {
    pub(crate) fn new(target: &str) -> Self {
        let mut build = cargo(workspace());
        build.args(["build", "--package", "recording-runtime"]);
        platform::aim(&mut build, target).succeeds();
        let (built, installed) = if target.contains("windows") {
            ("recording_runtime.dll", "bin/amdhip64.dll")
        } else {
            ("librecording_runtime.so", "lib/libamdhip64.so")
        };
        let root = Folder::new(&format!("cross-rocm-{target}"));
        root.write(installed, fs::read(platform::built(target, built)).unwrap());
        Self(root)
    }

    /// Runs `program`. Returns what it printed, and the record of each launch.
    pub(crate) fn run(&self, program: &mut Command) -> (String, Vec<String>) {
        let log = self.0.write("calls", "").join("calls");
        // Wine gives Linux's root folder this drive letter.
        let drive = if self.0.join("bin").exists() {
            "Z:"
        } else {
            ""
        };
        program.env("ROCM_PATH", format!("{drive}{}", self.0.as_str()));
        let printed = program
            .env("RECORDING_LOG", format!("{drive}{log}"))
            .succeeds();
        let calls = fs::read_to_string(log).unwrap();
        let launches = calls
            .lines()
            .filter_map(|call| call.strip_prefix("hipLaunchKernel "));
        (printed.stdout, launches.map(str::to_owned).collect())
    }
}
