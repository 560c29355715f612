//! Measures hipspv and its baselines in turn, and prints a table of ratios.
//!
//! `cargo benchmark [WORD]...` runs the groups whose names have one of the words, or all of them.
//! It needs Debian's ROCm headers and ccache. With `HIP_PATH` it measures chipStar too.

mod builds;
mod first_build;
mod report;
mod runtime;
mod workloads;

const GROUPS: &[(&str, fn())] = &[
    ("small", builds::small),
    ("one", builds::one_file),
    ("templates", builds::templates),
    ("host", builds::host_code),
    ("rdc", builds::rdc),
    ("large", builds::large),
    ("hipcc", builds::hipcc),
    ("first-build", first_build::crates),
    ("first-install", first_build::commands),
    ("runtime", runtime::measure),
    ("registration", runtime::registration),
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    report::heading();
    for (name, measure) in GROUPS {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            measure();
        }
    }
}

fn has_chipstar() -> bool {
    if !cfg!(chipstar) {
        eprintln!("skipped a comparison with chipStar: HIP_PATH names none");
    }
    cfg!(chipstar)
}
