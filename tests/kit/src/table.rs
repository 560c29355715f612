//! The report, as a Markdown table that can be pasted into an issue.

use std::fmt;

#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<(String, String)>,
    has_failures: bool,
}

impl Table {
    pub(crate) fn add(&mut self, check: &str, result: &str) {
        self.rows.push((check.to_owned(), result.to_owned()));
    }

    pub(crate) fn add_failure(&mut self, check: &str, result: &str) {
        self.has_failures = true;
        self.add(check, &format!("FAILED: {result}"));
    }

    pub(crate) fn has_failures(&self) -> bool {
        self.has_failures
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.rows.iter().map(|(check, _)| check.len());
        let width = widths.max().unwrap_or_default();
        writeln!(f, "| {:width$} | result", "check")?;
        writeln!(f, "| {:-<width$} | ------", "")?;
        (self.rows.iter())
            .try_for_each(|(check, result)| writeln!(f, "| {check:width$} | {result}"))
    }
}
