//! `build`, `run`, `test` and `check`.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::{Folder, Run, command, tools};
use serde_json::Value;

use crate::{KERNEL, with_kernel, write_script};

#[test]
fn cargos_habits_carry_over() {
    let main = r#"println!("{:?} {}", Vec::from_iter(std::env::args().skip(1)), cfg!(feature = "loud"));
                  std::process::exit(7)"#;
    let package = with_kernel("command-habits", main);
    let cache = package.join("cache");
    let run = |args: &[&str]| {
        let mut command = hipspv(&package.join(".."), args);
        command.env("HIPSPV_CACHE_DIR", &cache);
        command
    };
    let manifest = "--manifest-path=command-habits/Cargo.toml";
    let targets = "--offload-arch=spirv64,gfx1030";

    let log = run(&["build", manifest, targets, "-Floud", "--timings"])
        .succeeds()
        .stderr;
    assert!(
        log.contains("   Compiling kernels/fill.hip for gfx1030 ["),
        "{log}"
    );
    assert!(
        log.contains(" s  compile kernels/fill.hip for spirv64\n"),
        "{log}"
    );

    let mut quiet = run(&["run", "-q", manifest, "--features", "loud", targets]);
    let output = quiet
        .args(["--", "--offload-arch", "-h", "a b"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(7));
    assert_eq!(
        output.stdout,
        b"[\"--offload-arch\", \"-h\", \"a b\"] true\n"
    );
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");

    package.write("kernels/fill.hip", KERNEL.replace('7', "8"));
    let log = run(&["--color", "always", "check", manifest, "-v"])
        .succeeds()
        .stderr;
    assert!(
        log.contains("Running\x1b[0m bundle kernels/fill.hip"),
        "{log}"
    );
    let listed = run(&["test", manifest, "--", "--list"]).succeeds().stdout;
    assert!(listed.contains("0 tests, 0 benchmarks"), "{listed}");
    let unknown = run(&["build", manifest, "--no-such-flag"])
        .output()
        .unwrap();
    assert_eq!(
        unknown.status.code(),
        Some(1),
        "cargo's own code for a usage error"
    );
}

#[test]
fn a_diagnostic_is_shown_once_to_people_and_once_to_editors() {
    let package = with_kernel("command-errors", "");
    let source = package.join("kernels/fill.hip");
    let check = |flags: &[&str]| {
        let mut check = hipspv(
            &package,
            &["check", "--offload-arch=spirv64,gfx1100,gfx90a"],
        );
        check.args(flags).env_remove("RUST_BACKTRACE");
        check
    };
    let messages = |stdout: String| {
        let all: Vec<Value> = stdout
            .lines()
            .map(|l| serde_json::from_str(l).unwrap())
            .collect();
        assert_eq!(all.last().unwrap()["reason"], "build-finished");
        let ours = all
            .iter()
            .filter(|m| m["message"]["spans"][0]["file_name"] == source.as_str());
        let line = |m: &Value| {
            let (span, level) = (&m["message"]["spans"][0], &m["message"]["level"]);
            let (line, column) = (&span["line_start"], &span["column_start"]);
            format!("{line}:{column} {level} {}", m["message"]["message"])
        };
        ours.map(line).collect::<Vec<_>>()
    };

    package.write("kernels/fill.hip", KERNEL.replace('7', "seven"));
    let log = check(&[]).fails().stderr;
    let heading = format!("{source}:1:37: error: use of undeclared identifier 'seven'");
    assert_eq!(log.matches(&heading).count(), 1, "{log}");
    assert!(
        !log.contains("panicked") && !log.contains("cargo:"),
        "{log}"
    );
    assert_eq!(
        messages(check(&["--message-format=json"]).fails().stdout),
        [r#"1:37 "error" "use of undeclared identifier 'seven'""#]
    );

    package.write("kernels/fill.hip", format!("{KERNEL}#warning careful\n"));
    let log = check(&[]).succeeds().stderr;
    assert_eq!(log.matches("2:2: warning: careful").count(), 1, "{log}");
    assert_eq!(
        messages(check(&["--message-format", "json"]).succeeds().stdout),
        [r#"2:2 "warning" "careful [-W#warnings]""#]
    );
}

/// Waits until a process has written its ID to `pid`, and returns that.
fn await_pid(folder: &Folder, parent: &mut Child) -> String {
    loop {
        let pid = fs::read_to_string(folder.join("pid")).unwrap_or_default();
        if let Some(pid) = pid.strip_suffix('\n') {
            fs::remove_file(folder.join("pid")).unwrap();
            return pid.to_owned();
        }
        assert_eq!(parent.try_wait().unwrap(), None, "the command ended early");
        thread::sleep(Duration::from_millis(20));
    }
}

fn ends_soon(pid: &str) -> bool {
    (0..500).any(|_| {
        thread::sleep(Duration::from_millis(20));
        let state = fs::read_to_string(format!("/proc/{pid}/stat"));
        state.map_or(true, |state| state.contains(") Z "))
    })
}

#[test]
fn signals_leave_no_process_and_no_broken_state() {
    let main = r#"std::fs::write("pid", format!("{}\n", std::process::id())).unwrap();
                  std::thread::sleep(std::time::Duration::from_secs(600))"#;
    let package = with_kernel("command-signals", main);
    let stall = "case \"$*\" in *fill.hip*) [ -e stall ] && echo $$ >pid && exec sleep 600; esac";
    let clang = tools::llvm("clang");
    write_script(
        &package,
        "bin/clang",
        &format!("{stall}\nexec '{clang}' \"$@\""),
    );
    package.write("stall", "");

    // Ctrl-C goes to the whole group, in the middle of a compile. SIGTERM goes to us alone, once
    // the program runs.
    for (signal, group) in [(2, "-"), (15, "")] {
        let mut run = hipspv(&package, &["run", "--offload-arch=spirv64"]);
        run.env("HIP_CLANG_PATH", package.join("bin"))
            .stderr(Stdio::null());
        let mut run = run.process_group(0).spawn().unwrap();
        let last_descendant = await_pid(&package, &mut run);
        let kill = format!("kill -{signal} -- {group}{}", run.id());
        command("bash").args(["-c", &kill]).succeeds();
        assert_eq!(run.wait().unwrap().signal(), Some(signal));
        assert!(ends_soon(&last_descendant));
        let _ = fs::remove_file(package.join("stall"));
    }
}
