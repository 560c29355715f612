//! One node of a plan.

use std::fmt;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::command::Command;
use super::task::Task;
use crate::json;
use crate::view::View;

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Parsing the headers that sources start with, once for them all.
    Precompile,
    /// Reading a source's kernels and types.
    Read,
    /// Compiling a source for one target or for the host.
    Compile,
    /// Linking device code.
    Link,
    /// Rewriting code into what a runtime accepts.
    Lower,
    /// Turning bitcode into SPIR-V or machine code.
    Emit,
    /// Putting a module's images into a fat binary.
    Bundle,
    /// Writing the Rust bindings.
    Bind,
    /// Writing the host archive.
    Archive,
}

json::choice!(Stage {
    Precompile,
    Read,
    Compile,
    Link,
    Lower,
    Emit,
    Bundle,
    Bind,
    Archive,
});

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Run(Command),
    Task(Task),
}

/// A clang and its flags. Sources that share one can share precompiled headers.
#[derive(Debug)]
pub(crate) struct Frontend {
    pub(crate) clang: Utf8PathBuf,
    pub(crate) args: Vec<String>,
    /// The arguments that the user wrote.
    pub(crate) user_flags: Vec<String>,
    /// The libraries that it links in.
    pub(super) tools: Vec<Utf8PathBuf>,
}

impl Frontend {
    pub(crate) fn command(&self) -> Command {
        Command::new(&self.clang).args(&self.args)
    }
}

/// What the executor must know of a step that reads C++, and so headers that no plan can list.
#[derive(Clone, Debug)]
pub(crate) struct Parse {
    pub(crate) frontend: Arc<Frontend>,
    pub(crate) source: Utf8PathBuf,
    /// The output of the step that can speed this one up. It does not change the result.
    pub(crate) precompiled: Option<Utf8PathBuf>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) stage: Stage,
    /// What it works on, for messages.
    pub(crate) subject: String,
    pub(crate) view: Option<View>,
    pub(crate) action: Action,
    /// The files that it reads. It runs after the steps that write them.
    pub(crate) inputs: Vec<Utf8PathBuf>,
    /// The installed programs, libraries and folders of libraries that it uses.
    pub(crate) tools: Vec<Utf8PathBuf>,
    /// The files that it writes. There is at least one.
    pub(crate) outputs: Vec<Utf8PathBuf>,
    pub(crate) parse: Option<Parse>,
    /// Steps that run in turn in its place if it fails. They make the same outputs, or a
    /// better error.
    pub(crate) fallback: Vec<Step>,
    /// Roughly how long it takes, compared with others.
    pub(crate) weight: u64,
}

impl Step {
    pub(crate) fn new(
        stage: Stage,
        subject: &str,
        action: impl Into<Action>,
        output: &Utf8Path,
    ) -> Self {
        let action = action.into();
        Self {
            stage,
            subject: subject.to_owned(),
            view: None,
            inputs: Vec::new(),
            tools: match &action {
                Action::Run(command) => vec![command.program.clone()],
                Action::Task(_) => Vec::new(),
            },
            outputs: vec![output.to_owned()],
            parse: None,
            fallback: Vec::new(),
            weight: 0,
            action,
        }
    }

    pub(crate) fn view(self, view: &View) -> Self {
        Self {
            view: Some(view.clone()),
            ..self
        }
    }

    pub(crate) fn inputs(mut self, paths: impl IntoIterator<Item: AsRef<Utf8Path>>) -> Self {
        self.inputs
            .extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    pub(crate) fn tools(mut self, paths: impl IntoIterator<Item: AsRef<Utf8Path>>) -> Self {
        self.tools
            .extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// A step that only copies its inputs is quicker to do than to restore.
    pub(crate) fn is_worth_caching(&self) -> bool {
        !matches!(
            self.action,
            Action::Task(Task::Bundle { .. } | Task::Archive { .. })
        )
    }
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Run(command)
    }
}

impl From<Task> for Action {
    fn from(task: Task) -> Self {
        Self::Task(task)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.stage, self.subject)?;
        match &self.view {
            Some(View::Device(target)) => write!(f, " for {target}"),
            Some(View::Host) => f.write_str(" for the host"),
            None => Ok(()),
        }
    }
}
