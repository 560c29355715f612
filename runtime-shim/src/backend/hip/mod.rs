//! The HIP backend: ROCm's `libamdhip64` and chipStar's `libCHIP`.

use crate::{Backend, Problem, Runtime};

pub(super) fn discover(backend: Backend) -> Runtime {
    Runtime::new(backend).with(Problem::NotFound { tried: Vec::new() })
}
