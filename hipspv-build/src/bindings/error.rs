//! Why bindings could not be made.

use std::fmt;

/// Why a library's sources cannot be given Rust bindings.
#[derive(Debug)]
pub(crate) enum Error {
    /// Two passes over one source disagree on something that Rust passes to it.
    Mismatch {
        /// The source's path.
        source: String,
        /// The field, parameter or type that differs.
        subject: String,
        /// What it is in each of the two passes.
        sides: [String; 2],
    },
    /// Several C++ items would have the same Rust name.
    Clash {
        /// The Rust name.
        name: String,
        /// Each item, as `Build::rename` would name it.
        items: Vec<String>,
    },
    /// A rename matches no item.
    UnknownRename(String),
    /// A rename asks for something that is not a Rust identifier.
    InvalidRename(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch {
                source,
                subject,
                sides: [first, second],
            } => write!(
                f,
                "{source}: {subject} is {first}, but {second}\n\
                 help: one Rust type serves every target, so make it the same on all of them"
            ),
            Self::Clash { name, items } => write!(
                f,
                "these would all be `{name}` in Rust:\n  {}\n\
                 help: give one another name with `.rename({:?}, \"new_name\")`",
                items.join("\n  "),
                items[0]
            ),
            Self::UnknownRename(name) => write!(
                f,
                "cannot rename `{name}`: no kernel, function, variable, type or constant has that name"
            ),
            Self::InvalidRename(name) => write!(
                f,
                "cannot rename anything to `{name}`: it is not a Rust identifier"
            ),
        }
    }
}

impl std::error::Error for Error {}
