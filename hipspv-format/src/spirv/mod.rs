//! Reads what a runtime must know about a SPIR-V module, which follows chipStar's conventions.
//!
//! - A kernel's dynamic shared memory is a trailing `Workgroup` pointer.
//! - An argument that is *spilled* is passed as a pointer to a copy in device memory. The array
//!   `__chip_spilled_args_<kernel>` holds `size << 16 | index` for each.
//! - The runtime allocates each device variable, and *shadow kernels* describe it, point the
//!   module at it and initialise it.
//!
//! Any input gives a [`Module`] or an [`Error`], in memory proportional to its size.

mod entry_points;
mod generic;
mod index;
mod instruction;
mod storage;
#[cfg(test)]
mod tests;
mod types;

use std::fmt;

pub use self::entry_points::{Threads, without_kernels};
use self::index::Index;
pub use self::storage::Storage;

/// The first word of a module.
pub const MAGIC: u32 = 0x0723_0203;

/// The `OpSourceExtension` that marks code which only chipStar's runtime can run.
pub const NEEDS_CHIPSTAR: &str = "hipspv_needs_chipstar";

/// The prefix of the shadow kernel that stores a variable's size and alignment.
pub const INFO_PREFIX: &str = "__chip_var_info_";

/// The prefix of the shadow kernel that takes a variable's address.
pub const BIND_PREFIX: &str = "__chip_var_bind_";

/// The prefix of the shadow kernel that gives a variable its first value.
pub const INIT_PREFIX: &str = "__chip_var_init_";

/// The shadow kernel that initialises the variables that the host cannot name.
pub const RESET_KERNEL: &str = "__chip_reset_non_symbols";

/// The prefix of a kernel's twin, which takes the same launch and runs a block's threads itself.
pub const EMULATED_PREFIX: &str = "__hipspv_emulated_";

/// The prefix of the array that lists a kernel's spilled arguments.
pub const SPILL_PREFIX: &str = "__chip_spilled_args_";

/// The variable that is not zero if kernels reach no memory but through their pointer arguments.
pub const NO_INDIRECT_ACCESS: &str = "__chip_module_has_no_IGBAs";

/// A summary of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// The major and minor version of SPIR-V.
    pub version: (u8, u8),
    /// The operands of its `OpCapability` instructions.
    pub capabilities: Vec<u32>,
    /// The SPIR-V extensions that it declares.
    pub extensions: Vec<String>,
    /// Whether it is marked with [`NEEDS_CHIPSTAR`].
    pub needs_chipstar: bool,
    /// Whether a kernel may reach memory through a pointer that is not one of its arguments.
    pub has_indirect_access: bool,
    /// Whether it has the [`RESET_KERNEL`].
    pub has_reset_kernel: bool,
    /// Whether it has variables of its own in global memory, which some drivers refuse.
    pub has_global_variables: bool,
    /// The kernels in order of name, without the shadow kernels and the twins.
    pub kernels: Vec<Kernel>,
    /// The variables that the runtime must allocate.
    pub variables: Vec<Variable>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The mangled name.
    pub name: String,
    /// The parameters in order, with any [`Parameter::DynamicShared`] last.
    pub parameters: Vec<Parameter>,
    /// Bytes in the `__shared__` variables that it uses.
    pub static_shared_memory: u64,
    /// The warp size that it insists on.
    pub subgroup_size: Option<u32>,
    /// Whether it has any value of type `double`, itself or in a function that it calls.
    pub uses_doubles: bool,
    /// Whether it has a twin with [`EMULATED_PREFIX`].
    pub has_emulated_twin: bool,
    /// The size of each of the [frames](crate::frames) that its twin needs, if it needs any.
    pub frame_size: Option<u64>,
}

/// How an argument reaches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A pointer to device memory.
    Pointer,
    /// A scalar, vector or struct.
    Value {
        /// Its size in bytes.
        size: u64,
    },
    /// A value that the runtime copies to device memory, to pass its address.
    Spilled {
        /// Its size in bytes.
        size: u64,
    },
    /// The `extern __shared__` memory. The source has no such parameter.
    DynamicShared,
    /// An image or a sampler, which is what chipStar makes of a texture.
    Opaque,
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The mangled name.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub alignment: u64,
    /// Whether it has a shadow kernel with [`INIT_PREFIX`].
    pub has_initializer: bool,
}

/// Why bytes are not a module that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// They do not start with a little-endian SPIR-V header.
    NotSpirv,
    /// An instruction is empty, or runs past the end.
    Truncated,
    /// An entry point has no function, or a shadow kernel does not describe its variable.
    Malformed,
}

impl Module {
    /// Reads a whole module.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (version, instructions) = instruction::split(bytes)?;
        let index = Index::new(instructions)?;
        let mut module = Self {
            version,
            capabilities: index.capabilities.clone(),
            extensions: index.extensions.clone(),
            needs_chipstar: index.needs_chipstar,
            has_indirect_access: index.numbers_in(NO_INDIRECT_ACCESS).all(|flag| flag == 0),
            has_reset_kernel: index.has_entry_point(RESET_KERNEL),
            has_global_variables: !index.global_variables.is_empty(),
            kernels: Vec::new(),
            variables: Vec::new(),
        };
        for (name, function) in index.entry_points() {
            if let Some(name) = name.strip_prefix(INFO_PREFIX) {
                let [size, alignment, ..] = index.stored_numbers(function)[..] else {
                    return Err(Error::Malformed);
                };
                module.variables.push(Variable {
                    name: name.to_owned(),
                    size,
                    alignment,
                    has_initializer: index.has_entry_point(&format!("{INIT_PREFIX}{name}")),
                });
            } else if !is_shadow_kernel(name) {
                module.kernels.push(index.kernel(name, function)?);
            }
        }
        Ok(module)
    }

    /// The kernel with this symbol.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        let found = self
            .kernels
            .binary_search_by(|it| it.name.as_str().cmp(name));
        Some(&self.kernels[found.ok()?])
    }
}

fn is_shadow_kernel(name: &str) -> bool {
    let prefixes = [RESET_KERNEL, BIND_PREFIX, INIT_PREFIX, EMULATED_PREFIX];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotSpirv => "not a SPIR-V module",
            Self::Truncated => "the SPIR-V module is cut short",
            Self::Malformed => "the SPIR-V module has a malformed entry point",
        })
    }
}

impl std::error::Error for Error {}
