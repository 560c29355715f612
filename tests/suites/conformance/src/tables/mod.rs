//! The cases, one table for each part of the API.

mod integer;
mod library;
mod math;
mod narrow;
mod reference;
mod rounding;
mod threads;

use rustc_apfloat::ieee::{BFloat, Half};

use super::case::{Case, Table};

const NARROW: &[&str] = &["hip/hip_fp16.h", "hip/hip_bf16.h"];
const VECTORS: &[&str] = &[
    "hip/hip_bfloat16.h",
    "hip/hip_complex.h",
    "hip/hip_math_constants.h",
];
const STANDARD: &[&str] = &[
    "algorithm",
    "array",
    "cmath",
    "complex",
    "limits",
    "new",
    "tuple",
    "type_traits",
];
const GROUPS: &[&str] = &[
    "hip/hip_cooperative_groups.h",
    "hip/hip_fp16.h",
    "threads.h",
];

type Entry = (&'static str, &'static [&'static str], fn() -> Vec<Case>);

const TABLES: &[Entry] = &[
    ("single_math", &[], math::functions::<f32>),
    ("double_math", &[], math::functions::<f64>),
    ("fast_math", &[], math::fast),
    ("single_rounding", &[], rounding::operations::<f32>),
    ("double_rounding", &[], rounding::operations::<f64>),
    ("integers", &[], integer::intrinsics),
    ("halves", NARROW, narrow::operations::<Half>),
    ("bfloat16s", NARROW, narrow::operations::<BFloat>),
    ("every_narrow_value", NARROW, narrow::every_value),
    ("vectors", VECTORS, library::vectors),
    ("standard_library", STANDARD, library::standard),
    ("blocks", GROUPS, threads::blocks),
    ("whole_warps", GROUPS, threads::whole_warps),
    ("divergent_warps", GROUPS, threads::divergent_warps),
];

fn build(&(name, headers, cases): &Entry) -> Table {
    Table {
        name,
        headers,
        cases: cases(),
    }
}

/// Every table.
pub fn all() -> impl Iterator<Item = Table> {
    TABLES.iter().map(build)
}

/// The table whose kernel is called `name`.
pub fn named(name: &str) -> Option<Table> {
    TABLES.iter().find(|entry| entry.0 == name).map(build)
}
