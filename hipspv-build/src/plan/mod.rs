//! What is to be done, as data: a pure function of the settings, the toolchain and what the
//! sources hold. Nothing here runs a tool or touches a file, but for [`Task::run`].
//!
//! Each layer uses only those below it:
//!
//! | files | job |
//! | --- | --- |
//! | `library`, `host` | the plan of a whole library |
//! | `planner`, `frontend` | the flags and precompiled headers of each pass |
//! | `pipeline` | all that differs between vendors |
//! | `image`, `pass`, `optimizer`, `clang` | the steps and flags that pipelines share |
//! | `graph`, `step`, `task`, `command`, `unit` | the data |

mod clang;
mod command;
mod frontend;
mod graph;
mod host;
mod image;
mod library;
mod optimizer;
mod pass;
mod pipeline;
mod planner;
mod step;
mod task;
#[cfg(test)]
mod tests;
mod unit;

pub(crate) use self::command::Command;
pub use self::graph::Plan;
pub(crate) use self::planner::Planner;
pub use self::step::Stage;
pub(crate) use self::step::{Action, Frontend, Parse, Step};
pub(crate) use self::task::Task;
pub(crate) use self::unit::{Prelude, Unit};
