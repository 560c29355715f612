//! Compiles the kernels, and writes and compiles the generated programs.

mod cooperation;
mod generator;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use hipspv_build::Build;

/// The programs to generate, as `FIRST..END`.
const SEEDS: &str = "HIPSPV_TEST_SEEDS";
const PROGRAMS_IN_A_SOURCE: usize = 25;

fn main() {
    let topics = [
        "arguments",
        "atomics",
        "barriers",
        "faults",
        "library",
        "narrow",
        "pointers",
        "printing",
        "shared",
        "variables",
        "vectors",
    ];
    Build::new()
        .files(topics.map(|topic| format!("kernels/{topic}.hip")))
        .targets(["spirv64", "gfx1100", "gfx90a"])
        .compile("kernels");
    compile_generated();
}

fn seeds() -> Range<u64> {
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let Ok(text) = env::var(SEEDS) else {
        return 0..100;
    };
    let (first, end) = text.split_once("..").expect("the seeds are FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn compile_generated() {
    let out_dir = env::var_os("OUT_DIR").unwrap();
    let write = |name: &str, text: &str| {
        let path = Path::new(&out_dir).join(name);
        // A file that is new at every run would make cargo run this again.
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            fs::write(&path, text).unwrap();
        }
        path
    };
    let mut build = Build::new();
    let mut batches = String::new();
    let all = seeds();
    for first in all.clone().step_by(PROGRAMS_IN_A_SOURCE) {
        let seeds = first..all.end.min(first + PROGRAMS_IN_A_SOURCE as u64);
        let name = format!("batch_{first}");
        build.file(write(
            &format!("{name}.hip"),
            &generator::source(&name, seeds.clone()),
        ));
        batches += &format!("batch!({name}, {name}_on_device, {name}_on_host, {seeds:?});\n");

        let name = format!("cooperating_{first}");
        let (source, table) = cooperation::batch(seeds);
        build.file(write(&format!("{name}.hip"), &source));
        batches += &format!("cooperating!({name}, {table});\n");
    }
    write(
        "batches.rs",
        &format!("const INPUTS: usize = {};\n{batches}", generator::INPUTS),
    );
    build
        .include("kernels")
        .flag("-w")
        .targets(["spirv64"])
        .compile("programs");
}
