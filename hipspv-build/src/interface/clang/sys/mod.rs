//! The part of libclang's C API that reading uses, under the names that its headers give.
//!
//! `clang-sys` has all of this, but compiling it would add a tenth to every user's first build.
//! It is a dependency of the tests instead, which compare each declaration here with its own.

#![allow(non_camel_case_types, non_snake_case, reason = "libclang's names")]

mod constants;
mod functions;
mod types;

pub(crate) use self::constants::*;
pub(crate) use self::functions::Functions;
pub(crate) use self::types::*;
