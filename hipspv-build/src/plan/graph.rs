//! A list of steps, and the shell script that it prints as.

use std::collections::BTreeSet;
use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

use super::step::{Action, Stage, Step};
use crate::json::Json;

/// The steps of a build. Its `Display` form is a shell script that carries them out.
#[derive(Debug)]
pub struct Plan {
    root: Utf8PathBuf,
    /// Each step comes after the steps whose outputs it reads.
    pub(crate) steps: Vec<Step>,
}

impl Plan {
    /// A plan with no steps yet, whose commands will run in `root`.
    pub(super) fn new(root: &Utf8Path) -> Self {
        Self {
            root: root.to_owned(),
            steps: Vec::new(),
        }
    }

    /// Adds `step`, and returns its first output.
    pub(crate) fn add(&mut self, step: Step) -> Utf8PathBuf {
        let output = step.outputs[0].clone();
        self.steps.push(step);
        output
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
