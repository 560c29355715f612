//! What is to be done, as data: a pure function of the settings, the toolchain and what the
//! sources hold. Nothing here runs a tool or touches a file, but for [`Task::run`].

mod amd;
mod builtin_spirv;
mod chipstar;
mod command;
mod frontend;
mod host;
mod image;
mod library;
mod optimizer;
mod source;
mod step;
mod task;
#[cfg(test)]
mod tests;
mod unit;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use camino::Utf8PathBuf;

pub(crate) use self::command::Command;
pub(crate) use self::frontend::Frontend;
pub use self::step::Stage;
pub(crate) use self::step::{Action, Parse, Step};
pub(crate) use self::task::Task;
pub(crate) use self::unit::{Module, Prelude, Unit};
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::view::View;

/// The steps of a build. Its `Display` form is a shell script that carries them out.
#[derive(Debug)]
pub struct Plan {
    root: Utf8PathBuf,
    /// Each comes after those whose outputs it reads.
    pub(crate) steps: Vec<Step>,
}

/// Gathers the steps of a plan.
pub(crate) struct Planner<'a> {
    settings: &'a Settings,
    toolchain: &'a Toolchain,
    steps: Vec<Step>,
    frontends: HashMap<(View, Prelude, Vec<String>), Arc<Frontend>>,
    precompiled: HashSet<String>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(settings: &'a Settings, toolchain: &'a Toolchain) -> Self {
        Self {
            settings,
            toolchain,
            steps: Vec::new(),
            frontends: HashMap::new(),
            precompiled: HashSet::new(),
        }
    }

    /// Adds `step`, and returns its first output.
    pub(crate) fn add(&mut self, step: Step) -> Utf8PathBuf {
        let output = step.outputs[0].clone();
        self.steps.push(step);
        output
    }

    pub(crate) fn finish(self) -> Plan {
        Plan {
            root: self.settings.context.root.clone(),
            steps: self.steps,
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Precompiled headers change nothing but the time taken.
        let steps = || {
            self.steps
                .iter()
                .filter(|step| step.stage != Stage::Precompile)
        };
        let folders = steps()
            .flat_map(|step| &step.outputs)
            .filter_map(|path| path.parent());
        let folders: BTreeSet<_> = folders.map(|folder| folder.as_str()).collect();
        writeln!(f, "{}", shell_line(["cd", self.root.as_str()]))?;
        writeln!(
            f,
            "{}",
            shell_line(["mkdir", "-p"].into_iter().chain(folders))
        )?;
        for step in steps() {
            writeln!(f, "\n# {step}\n{}", script(step))?;
        }
        Ok(())
    }
}

fn script(step: &Step) -> String {
    let line = match &step.action {
        Action::Run(command) => shell_line(command.words().iter().map(String::as_str)),
        Action::Task(task) => shell_line(["cargo", "hipspv", "task", &task.to_json()]),
    };
    if step.fallback.is_empty() {
        return line;
    }
    let grouped = |step: &Step| match step.fallback[..] {
        [] => script(step),
        _ => format!("{{ {}; }}", script(step)),
    };
    let instead: Vec<_> = step.fallback.iter().map(grouped).collect();
    let instead = instead.join(" &&\n").replace('\n', "\n    ");
    format!("{line} || {{\n    {instead}\n}}")
}

fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+,-./:=@_".contains(c);
    let quote = |word: &str| {
        if !word.is_empty() && word.chars().all(is_plain) {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
