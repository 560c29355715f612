//! The device API as tables of cases. A case is a HIP expression, a host reference and a bound.
//!
//! The build script makes a kernel of each table, and the tests run it on seeded operands.

pub mod case;
pub mod tables;
pub mod value;
