//! Settings from the environment.

use std::env;

/// The value of an environment variable, unless it is unset or blank.
pub(crate) fn setting(variable: &str) -> Option<String> {
    let value = env::var_os(variable)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}
