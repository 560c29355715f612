//! Makes kernels whose threads cooperate, from seeds, and works out what each must give.
//!
//! They have no race, and every barrier is reached by all threads that have not returned.

mod choose;
mod model;
mod program;
mod source;

use std::ops::Range;

/// A source with a kernel for each of `seeds`, and the rows of the macro that tests them.
pub(crate) fn batch(seeds: Range<u64>) -> (String, String) {
    let mut text = "#include \"cooperation.h\"\n".to_owned();
    let mut rows = Vec::new();
    for seed in seeds {
        let (name, program) = (format!("together_{seed}"), choose::program(seed));
        text += &source::kernel(&name, &program);
        let program::Program { grid, block, n, .. } = program;
        let expected = model::run(&program);
        rows.push(format!(
            "({seed}, {name}, {grid}, {block:?}, {n}, {expected:?})"
        ));
    }
    (text, rows.join(",\n"))
}
