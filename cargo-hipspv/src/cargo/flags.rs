//! Picks out the few of cargo's flags that matter to us. The rest are passed on unchecked.

use std::ffi::OsString;

use clap::ValueEnum;

use crate::shell;

/// Arguments for one of cargo's own commands.
#[derive(Clone, Copy)]
pub(crate) struct Flags<'a>(pub(crate) &'a [OsString]);

impl<'a> Flags<'a> {
    /// Whether cargo is asked to put diagnostics on stdout, as JSON.
    pub(crate) fn wants_json_diagnostics(self) -> bool {
        let formats = Vec::from_iter(self.values("--message-format"))
            .concat()
            .to_lowercase();
        formats.contains("json") && !formats.contains("json-render-diagnostics")
    }

    pub(crate) fn timings(self) -> bool {
        self.own().any(|flag| flag.starts_with("--timings"))
    }

    /// The options for our own output, so that it follows cargo's.
    pub(crate) fn output(self) -> shell::Options {
        let has = |flags: &[&str]| self.own().any(|flag| flags.contains(&flag));
        let color = self.values("--color").last();
        shell::Options {
            quiet: has(&["-q", "--quiet"]),
            verbose: has(&["-v", "-vv", "--verbose"]).into(),
            color: color.and_then(|when| ValueEnum::from_str(when, true).ok()),
        }
    }

    /// Each value of `flag`, whether written `flag=value` or `flag value`.
    pub(crate) fn values(self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        let next = self.own().skip(1).map(Some).chain([None]);
        (self.own().zip(next)).filter_map(move |(this, next)| match this.strip_prefix(flag)? {
            "" => next,
            rest => rest.strip_prefix('='),
        })
    }

    /// The arguments for cargo itself, as opposed to the program that it runs.
    fn own(self) -> impl Iterator<Item = &'a str> {
        let own = self.0.iter().take_while(|&argument| argument != "--");
        own.map(|argument| argument.to_str().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_in_both_spellings_but_not_after_the_separator() {
        let line = "--color never --colors=x -q --color=always -- --color auto --timings";
        let arguments: Vec<OsString> = line.split(' ').map(Into::into).collect();
        let flags = Flags(&arguments);
        assert!(flags.values("--color").eq(["never", "always"]));
        assert!(flags.output().quiet);
        assert!(!flags.timings());
    }
}
