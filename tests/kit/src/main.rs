//! Runs every program in the kit on the device that `Device::open` picks, and prints one table.

mod program;
mod table;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use self::program::{Program, Runner};
use self::table::Table;

/// The option with which this program asks itself for the device, in case a driver crashes.
const DESCRIBE: &str = "--device";

const LOG: &str = "hipspv-check.log";

fn main() -> ExitCode {
    let outcome = match env::args().nth(1).as_deref() {
        Some(DESCRIBE) => describe_device().map_err(io::Error::other),
        None => check(),
        Some(_) => Err(io::Error::other(
            "`check` takes no argument; choose a device with HIPSPV_BACKEND or HIPSPV_DEVICE",
        )),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn describe_device() -> hipspv::Result<bool> {
    let device = hipspv::Device::open()?;
    let hipspv::Properties {
        target, warp_size, ..
    } = device.properties();
    println!("{device}, {target}, {warp_size} lanes");
    Ok(true)
}

/// Whether everything passed.
fn check() -> io::Result<bool> {
    let this = env::current_exe()?;
    let kit = this.parent().unwrap_or(&this);
    let mut runner = Runner::new(Path::new(LOG))?;
    let Some(device) = runner.output_of(&this, &[DESCRIBE])? else {
        return Err(io::Error::other(fs::read_to_string(LOG)?.trim_end()));
    };

    let mut table = Table::default();
    table.add("device", device.trim());
    for suite in Program::all_in(&kit.join("suites"))? {
        eprintln!("testing {}", suite.name);
        run_suite(&suite, &mut runner, &mut table)?;
    }
    for benchmark in Program::all_in(&kit.join("benchmarks"))? {
        eprintln!("timing {}", benchmark.name);
        run_benchmark(&benchmark, &mut runner, &mut table)?;
    }
    print!("\n{table}");
    if table.has_failures() {
        println!("\nWhat the failures printed is in {LOG}.");
    } else {
        fs::remove_file(LOG)?;
    }
    Ok(!table.has_failures())
}

fn run_suite(suite: &Program, runner: &mut Runner, table: &mut Table) -> io::Result<()> {
    let start = Instant::now();
    let Some(list) = runner.output_of(&suite.path, &["--list"])? else {
        table.add_failure(&suite.name, "does not start");
        return Ok(());
    };
    let tests = Vec::from_iter(list.lines().filter_map(|line| line.strip_suffix(": test")));
    if runner.output_of(&suite.path, &[])?.is_some() {
        let seconds = start.elapsed().as_secs_f64();
        let outcome = format!("all {} passed, in {seconds:.1} s", tests.len());
        table.add(&suite.name, &outcome);
        return Ok(());
    }
    // A crash or a hang takes the other tests with it, so each now gets a process of its own.
    let mut failed = Vec::new();
    for &test in &tests {
        if runner.output_of(&suite.path, &["--exact", test])?.is_none() {
            failed.push(test);
        }
    }
    let passed = tests.len() - failed.len();
    let outcome = format!("{passed} of {} passed on their own", tests.len());
    table.add_failure(&suite.name, &outcome);
    for test in failed {
        table.add_failure(&suite.name, test);
    }
    Ok(())
}

/// Each line that a benchmark prints is a name and a time in nanoseconds.
fn run_benchmark(benchmark: &Program, runner: &mut Runner, table: &mut Table) -> io::Result<()> {
    let Some(readings) = runner.output_of(&benchmark.path, &["all"])? else {
        table.add_failure(&benchmark.name, "does not finish");
        return Ok(());
    };
    for (name, nanoseconds) in readings.lines().filter_map(|line| line.split_once(' ')) {
        if let Ok(nanoseconds) = nanoseconds.parse::<f64>() {
            let time = Duration::from_secs_f64(nanoseconds / 1e9);
            table.add(
                &format!("{}: {name}", benchmark.name),
                &format!("{time:.2?}"),
            );
        }
    }
    Ok(())
}
