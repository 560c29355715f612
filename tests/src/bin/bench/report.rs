//! Timing, and the table.

use std::time::{Duration, Instant};

pub(crate) fn heading() {
    println!("| work | hipspv | baseline | baseline / hipspv |\n| --- | --- | --- | --- |");
}

pub(crate) fn row(work: &str, ours: Duration, baseline: Duration) {
    println!(
        "| {work} | {ours:.2?} | {baseline:.2?} | {:.2} |",
        baseline.div_duration_f64(ours)
    );
}

pub(crate) fn lone_row(work: &str, ours: Duration) {
    println!("| {work} | {ours:.2?} | | |");
}

pub(crate) fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Runs each contestant in turn, `rounds` times over, and returns the median of each.
pub(crate) fn in_turn<const N: usize>(
    rounds: usize,
    mut contestants: [&mut dyn FnMut() -> Duration; N],
) -> [Duration; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contestant, times) in contestants.iter_mut().zip(&mut times) {
            times.push(contestant());
        }
    }
    times.map(median)
}
