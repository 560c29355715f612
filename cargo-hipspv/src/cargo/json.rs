//! Adds the kernels' diagnostics to cargo's JSON messages, so that editors show them in place.

use std::cell::LazyCell;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::thread;

use anyhow::Result;
use cargo_metadata::{Message, MetadataCommand, Package};
use hipspv_build::tooling::{self, WorkFolder};
use serde_json::{Value, json};

use super::invocation::{Journal, Outcome};
use super::packages::root;
use super::{Flags, Invocation};

/// Runs `invocation`, whose arguments ask for JSON.
pub(crate) fn run(mut invocation: Invocation, flags: Flags) -> Result<Outcome> {
    let (reader, writer) = io::pipe()?;
    invocation.cargo.stdout(writer);
    let journal = invocation.journal()?;

    let mut members = MetadataCommand::new();
    members.no_deps().cargo_path(super::program());
    if let Some(path) = flags.values("--manifest-path").last() {
        members.manifest_path(path);
    }
    let relay = thread::spawn(move || relay(reader, journal, &members));
    let outcome = invocation.run()?;
    relay.join().expect("the relay does not panic")?;
    Ok(outcome)
}

fn relay(cargo: PipeReader, journal: Journal, members: &MetadataCommand) -> io::Result<()> {
    // Show warnings only for the workspace's own packages, as cargo does.
    let members = LazyCell::new(|| members.exec().map(|m| m.packages).unwrap_or_default());
    let (mut cargo, mut stdout) = (BufReader::new(cargo), io::stdout());
    let mut line = Vec::new();
    while cargo.read_until(b'\n', &mut line)? > 0 {
        match serde_json::from_slice(&line) {
            Ok(Message::BuildScriptExecuted(script)) => {
                let folders = WorkFolder::all_in(&script.out_dir);
                for warning in folders.iter().flat_map(WorkFolder::warnings) {
                    let package = members.iter().find(|p| p.id == script.package_id);
                    report(package, "warning", &warning)?;
                }
            }
            Ok(Message::BuildFinished(_)) => break,
            _ => {}
        }
        stdout.write_all(&line)?;
        line.clear();
    }
    for failure in journal.failures() {
        let package = members.iter().find(|p| root(p) == failure.root);
        let mut diagnostics = tooling::split_diagnostics(&failure.message);
        if diagnostics.iter().any(|text| Heading::of(text).is_some()) {
            diagnostics.retain(|text| Heading::of(text).is_some());
        }
        (diagnostics.iter()).try_for_each(|text| report(package, "error", text))?;
    }
    stdout.write_all(&line)?;
    // What follows the build is the output of a program or a test.
    io::copy(&mut cargo, &mut stdout).map(drop)
}

fn report(package: Option<&Package>, level: &str, text: &str) -> io::Result<()> {
    let Some(package) = package else {
        return Ok(());
    };
    let message = json!({
        "reason": "compiler-message",
        "package_id": package.id,
        "manifest_path": package.manifest_path,
        "target": package.targets.iter().find(|target| target.is_custom_build()),
        "message": diagnostic(level, text),
    });
    writeln!(io::stdout(), "{message}")
}

/// A diagnostic as rustc writes one. `level` is for a text that does not give its own.
fn diagnostic(level: &str, text: &str) -> Value {
    let heading = Heading::of(text);
    let span = heading.as_ref().map(|heading| {
        json!({
            "file_name": heading.file,
            "line_start": heading.line,
            "line_end": heading.line,
            "column_start": heading.column,
            "column_end": heading.column + 1,
            "byte_start": 0,
            "byte_end": 0,
            "is_primary": true,
            "text": [],
        })
    });
    json!({
        "$message_type": "diagnostic",
        "level": heading.as_ref().map_or(level, |heading| heading.level),
        "message": heading.as_ref().map_or(text, |heading| heading.message),
        "code": null,
        "spans": span.as_slice(),
        "children": [],
        "rendered": format!("{text}\n"),
    })
}

/// Clang's `FILE:LINE:COLUMN: LEVEL: MESSAGE`.
#[derive(Debug, PartialEq, Eq)]
struct Heading<'a> {
    file: &'a str,
    line: u32,
    column: u64,
    level: &'static str,
    message: &'a str,
}

impl<'a> Heading<'a> {
    fn of(diagnostic: &'a str) -> Option<Self> {
        let marks = [
            (": error: ", "error"),
            (": fatal error: ", "error"),
            (": warning: ", "warning"),
        ];
        let parse = |text: &'a str, (mark, level)| {
            let (place, message) = text.split_once::<&str>(mark)?;
            let (place, column) = place.rsplit_once(':')?;
            let (file, line) = place.rsplit_once(':')?;
            Some(Self {
                file,
                line: line.parse().ok()?,
                column: column.parse::<u32>().ok()?.into(),
                level,
                message,
            })
        };
        (diagnostic.lines()).find_map(|text| marks.into_iter().find_map(|mark| parse(text, mark)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heading_follows_the_include_stack_and_may_have_a_drive_letter() {
        let text = "In file included from k.hip:1:\nC:\\a b.h:2:30: fatal error: no 'x'\n  2 | x";
        let expected = Heading {
            file: "C:\\a b.h",
            line: 2,
            column: 30,
            level: "error",
            message: "no 'x'",
        };
        assert_eq!(Heading::of(text), Some(expected));
        assert_eq!(Heading::of("lld: error: undefined symbol: f"), None);
    }
}
