//! One line of the report.

use std::fmt::{self, Display};

use console::style;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Finding {
    pub(super) status: Status,
    name: String,
    version: Option<String>,
    path: Option<String>,
    details: Vec<String>,
    fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Ok,
    /// It is not there, and need not be.
    Absent,
    /// Some kernels or devices will not work.
    Warning,
    Error,
}

impl Finding {
    pub(super) fn new(status: Status, name: impl Display) -> Self {
        Self {
            status,
            name: name.to_string(),
            version: None,
            path: None,
            details: Vec::new(),
            fix: None,
        }
    }

    /// An error of the engine's. Those about the toolchain give their remedy on the last line.
    pub(super) fn failed(name: impl Display, error: &hipspv_build::Error) -> Self {
        let (finding, message) = (Self::new(Status::Error, name), error.to_string());
        match (error, message.rsplit_once('\n')) {
            (hipspv_build::Error::Toolchain(_), Some((cause, fix))) => {
                finding.detail(cause).fix(fix)
            }
            _ => finding.detail(message),
        }
    }

    pub(super) fn version(mut self, version: impl Display) -> Self {
        self.version = Some(version.to_string());
        self
    }

    pub(super) fn path(mut self, path: impl Display) -> Self {
        self.path = Some(path.to_string());
        self
    }

    pub(super) fn detail(mut self, detail: impl Display) -> Self {
        (self.details).extend(detail.to_string().lines().map(str::to_owned));
        self
    }

    pub(super) fn fix(mut self, fix: impl Display) -> Self {
        self.fix = Some(fix.to_string());
        self
    }

    pub(super) fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    pub(super) fn at_most_a_warning(self) -> Self {
        let status = self.status.min(Status::Warning);
        self.with_status(status)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let status = match self.status {
            Status::Ok => style("ok").green(),
            Status::Absent => style("absent").dim(),
            Status::Warning => style("warning").yellow(),
            Status::Error => style("error").red(),
        };
        write!(f, "{:>9}  {}", status.bold(), self.name)?;
        if let Some(version) = &self.version {
            write!(f, " {version}")?;
        }
        if let Some(path) = &self.path {
            write!(f, " at {path}")?;
        }
        writeln!(f)?;
        for detail in &self.details {
            writeln!(f, "{:13}{detail}", "")?;
        }
        if let Some(fix) = &self.fix {
            writeln!(f, "{:13}{} {fix}", "", style("fix:").cyan().bold())?;
        }
        Ok(())
    }
}
