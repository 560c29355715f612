//! Examines the machine: can it compile a kernel, and can it run one?

mod compilers;
mod finding;
mod probe;
mod runtimes;
mod trial;
mod versions;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use console::style;
use hipspv_build::tooling;
use hipspv_format::target::Target;
use serde::Serialize;

use self::finding::{Finding, Status};
pub(crate) use self::probe::Probe;
use self::trial::Trial;

/// The fix for most problems.
const SETUP: &str = "run `cargo hipspv setup`";

/// Stands for the AMD targets on a machine that has none.
const SAMPLE_AMD_TARGET: &str = "gfx1100";

#[derive(Serialize)]
pub(crate) struct Report {
    /// Whether no finding is an error.
    pub(crate) ok: bool,
    compilers: Vec<Finding>,
    sdks: Vec<Finding>,
    targets: Vec<Finding>,
    runtimes: Vec<Finding>,
    devices: Vec<Finding>,
}

impl Report {
    pub(crate) fn examine(wanted: Vec<Target>) -> Result<Self> {
        let (runtimes, devices) = probe::survey()?;
        let mut needed = BTreeSet::from([Target::Spirv]);
        needed.extend(wanted);
        for device in &devices {
            needed.insert(device.target.parse()?);
        }

        let trial = Trial::new()?;
        let mut targets = Vec::new();
        for target in &needed {
            targets.extend(compilers::for_target(target, &trial));
        }
        if !needed.iter().any(|target| matches!(target, Target::Amd(_))) {
            let sample = compilers::for_target(&SAMPLE_AMD_TARGET.parse()?, &trial);
            targets.extend(sample.into_iter().map(Finding::at_most_a_warning));
        }

        let mut devices: Vec<_> = (devices.into_iter().enumerate())
            .map(|(index, device)| probe::try_device(index, device, &trial))
            .collect::<Result<_>>()?;
        if devices.is_empty() {
            let finding = Finding::new(Status::Error, "no device");
            devices.push(finding.fix(format!("{SETUP} for a CPU device, or install a GPU driver")));
        }

        let (compilers, sdks) = match tooling::installed() {
            Ok(installed) => compilers::installed(installed),
            Err(error) => (vec![Finding::failed("settings", &error)], Vec::new()),
        };
        let mut report = Self {
            ok: false,
            compilers,
            sdks,
            targets,
            runtimes,
            devices,
        };
        let is_fine = |finding: &Finding| finding.status != Status::Error;
        report.ok = (report.sections().iter()).all(|(_, findings)| findings.iter().all(is_fine));
        Ok(report)
    }

    fn sections(&self) -> [(&str, &[Finding]); 5] {
        [
            ("Compilers", &self.compilers),
            ("SDKs", &self.sdks),
            ("Targets", &self.targets),
            ("Runtimes", &self.runtimes),
            ("Devices", &self.devices),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (title, findings) in self.sections() {
            writeln!(f, "{}", style(title).bold())?;
            findings.iter().try_for_each(|finding| finding.fmt(f))?;
        }
        Ok(())
    }
}
