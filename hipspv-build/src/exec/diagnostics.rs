//! Tidies what clang prints, so that each diagnostic is shown once and not once for each target.

use crate::error::StepFailure;
use crate::lower;

/// Drops the lines that tell the user nothing.
pub(super) fn tidy(stderr: &str) -> String {
    let is_noise = |line: &&str| {
        line.is_empty() || line.contains(" generated when compiling for ")
            || line.ends_with(" generated.")
            || line.contains("command failed with exit code")
            // `opt` warns that it has no SPIR-V backend, but needs none to run chipStar's passes.
            || line.contains("WARNING: failed to create target machine")
            // The linker warns of SPIR-V triples that differ in their version or vendor, which does
            // no harm.
            || line.starts_with("warning: Linking two") && line.matches("' is 'spirv64").count() == 2
    };
    let lines: Vec<_> = stderr.lines().filter(|line| !is_noise(line)).collect();
    lines.join("\n")
}

/// What a tool said before LLVM's crash report, if there is one.
pub(super) fn before_crash(stderr: &str) -> Option<&str> {
    let starts = ["PLEASE submit a bug report", "Stack dump:", " #0 0x"];
    let end = starts.iter().filter_map(|start| stderr.find(start)).min()?;
    Some(stderr[..end].trim_end())
}

/// The line with the first error that the tool of a failed step reported.
pub(crate) fn first_error(failure: &StepFailure) -> Option<&str> {
    match failure {
        StepFailure::Diagnostics(text) | StepFailure::Crashed(text) => {
            text.lines().find(|line| line.contains("error: "))
        }
        StepFailure::Ended { .. } | StepFailure::Other(_) => None,
    }
}

/// Whether a step failed because a device function or variable was not defined.
pub(super) fn is_undefined_symbol(failure: &StepFailure) -> bool {
    let is_report = |line: &str| line.contains("error: undefined") && line.contains("symbol");
    match failure {
        StepFailure::Diagnostics(text) => text.lines().any(is_report),
        StepFailure::Other(cause) => cause
            .downcast_ref()
            .is_some_and(lower::Error::is_undefined_symbol),
        StepFailure::Crashed(_) | StepFailure::Ended { .. } => false,
    }
}

/// The distinct diagnostics in these outputs, each with its notes, in their order.
pub(super) fn distinct<'a>(outputs: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let all = outputs.into_iter().flat_map(split);
    all.filter(|diagnostic| seen.insert(diagnostic.clone()))
        .collect()
}

/// Each diagnostic in what clang printed, with its notes.
pub fn split(output: &str) -> Vec<String> {
    let mut diagnostics: Vec<Vec<&str>> = Vec::new();
    // The "In file included from" lines belong to the diagnostic that follows them.
    let mut stack = Vec::new();
    for line in output.lines() {
        if line.starts_with("In file included from ") {
            stack.push(line);
            continue;
        }
        let is_heading =
            !line.starts_with(' ') && (line.contains("warning: ") || line.contains("error: "));
        if is_heading || diagnostics.is_empty() {
            diagnostics.push(Vec::new());
        }
        if let Some(current) = diagnostics.last_mut() {
            current.append(&mut stack);
            current.push(line);
        }
    }
    diagnostics.iter().map(|lines| lines.join("\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHARED: &str = "In file included from k.hip:1:\na.h:2:3: warning: unused\n    2 | int x;";

    #[test]
    fn a_warning_is_shown_once_for_all_targets() {
        let spirv = tidy(&format!(
            "{SHARED}\n1 warning generated when compiling for .\n"
        ));
        let amd = tidy(&format!(
            "k.hip:1:1: warning: amd\nk.hip:1:2: note: here\n{SHARED}\n"
        ));
        assert_eq!(
            distinct([spirv.as_str(), &amd]),
            [SHARED, "k.hip:1:1: warning: amd\nk.hip:1:2: note: here"]
        );
    }

    #[test]
    fn a_stack_dump_is_cut_off() {
        let stderr = "LLVM ERROR: cannot select\nPLEASE submit a bug report to\nStack dump:\n#0";
        assert_eq!(before_crash(stderr), Some("LLVM ERROR: cannot select"));
        assert_eq!(before_crash(SHARED), None);
    }
}
