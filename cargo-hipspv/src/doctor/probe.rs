//! Touches drivers only in child processes, since a broken one can take its process with it.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use hipspv_terminal::HumanBytes;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::finding::{Finding, Status};
use super::runtimes;
use super::trial::{self, Trial};

/// The options with which `doctor` runs itself.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Probe {
    /// Write the runtimes and devices to this file; drivers may print on stdout
    #[arg(long, hide = true)]
    survey: Option<Utf8PathBuf>,
    /// Launch the trial kernel from this bundle
    #[arg(long, hide = true)]
    launch: Option<Utf8PathBuf>,
    /// The index of the device to launch it on
    #[arg(long, hide = true, default_value_t)]
    device: usize,
}

#[derive(Deserialize, Serialize)]
pub(super) struct FoundDevice {
    pub(super) target: String,
    finding: Finding,
}

type Survey = (Vec<Finding>, Vec<FoundDevice>);

impl Probe {
    /// Does a child's work, if this process is one.
    pub(crate) fn run(self) -> Option<Result<()>> {
        let survey = |path| {
            let found: Survey = (
                runtimes::findings(),
                runtimes::devices().map(describe).collect(),
            );
            Ok(fs::write(path, serde_json::to_vec(&found)?)?)
        };
        let launch = |bundle| {
            let device = runtimes::devices().nth(self.device);
            trial::launch(device.context("the device has gone")?, &fs::read(bundle)?)
        };
        self.survey.map(survey).or_else(|| self.launch.map(launch))
    }
}

fn describe(device: hipspv::Device) -> FoundDevice {
    let properties = device.properties();
    let (kind, backend, target) = (properties.kind, properties.backend, &properties.target);
    let (units, memory) = (properties.compute_units, HumanBytes(properties.memory));
    FoundDevice {
        target: target.to_string(),
        finding: Finding::new(Status::Ok, &properties.name).detail(format!(
            "{kind} through {backend}, {target}, {units} compute units, {memory}"
        )),
    }
}

/// The runtimes, and their devices in the order that [`try_device`] counts them.
pub(super) fn survey() -> Result<Survey> {
    let file = NamedTempFile::new()?;
    if let Err(error) = run(child()?.arg("--survey").arg(file.path())) {
        let finding = Finding::new(Status::Error, "a driver crashed as it was loaded")
            .detail(error)
            .fix("remove or reinstall it; OCL_ICD_VENDORS can name a folder of the others");
        return Ok((vec![finding], Vec::new()));
    }
    Ok(serde_json::from_slice(&fs::read(file.path())?)?)
}

pub(super) fn try_device(index: usize, device: FoundDevice, trial: &Trial) -> Result<Finding> {
    let finding = device.finding;
    let Some(bundle) = trial.bundle(&device.target.parse()?) else {
        let finding = finding.with_status(Status::Warning);
        return Ok(finding.detail("not tried, as no kernel could be compiled for it"));
    };
    let mut child = child()?;
    child.args(["--launch", bundle.as_str(), "--device", &index.to_string()]);
    Ok(match run(&mut child) {
        Ok(()) => finding.detail("ran a kernel, with the right result"),
        Err(error) => (finding.with_status(Status::Error).detail(error))
            .fix("update its driver, or choose another device with HIPSPV_DEVICE"),
    })
}

fn child() -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["doctor", "--color=never"]);
    Ok(command)
}

fn run(child: &mut Command) -> Result<()> {
    let output = child.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}\n{said}", output.status);
    Ok(())
}
