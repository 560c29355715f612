//! A task that failed.

/// Why a task failed.
pub(crate) type TaskError = Box<dyn std::error::Error + Send + Sync>;
