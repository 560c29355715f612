//! The names that tie a module to its bindings and to its host code.

/// Starts the name of the one symbol that marks each object of host code.
pub(super) const ANCHOR_PREFIX: &str = "__hipspv_anchor_";

/// The linker's names for the parts of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Symbols {
    cuid: String,
}

impl Symbols {
    /// `cuid` is letters, digits and underscores that no other module in the program has.
    pub(crate) fn new(cuid: &str) -> Self {
        Self {
            cuid: cuid.to_owned(),
        }
    }

    /// The record that points a HIP runtime at the bundle. Bindings and host code both use it.
    pub(crate) fn wrapper(&self) -> String {
        format!("__hipspv_wrapper_{}", self.cuid)
    }

    /// Where host code keeps what the runtime returned when the module was registered.
    pub(super) fn handle(&self) -> String {
        format!("__hipspv_handle_{}", self.cuid)
    }

    /// The offload bundle.
    pub(super) fn bundle(&self) -> String {
        format!("__hip_fatbin_{}", self.cuid)
    }
}
