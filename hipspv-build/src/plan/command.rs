//! A command line.

use camino::{Utf8Path, Utf8PathBuf};

/// A program and its arguments. It runs in the root folder, with no shell in between.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub(crate) program: Utf8PathBuf,
    pub(crate) args: Vec<String>,
    pub(crate) env: Vec<(&'static str, &'static str)>,
}

impl Command {
    pub(crate) fn new(program: &Utf8Path) -> Self {
        Self {
            program: program.to_owned(),
            args: Vec::new(),
            env: Vec::new(),
        }
    }

    pub(crate) fn arg(self, arg: impl AsRef<str>) -> Self {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Passes each argument straight to clang's front end.
    pub(crate) fn xclang(self, args: impl IntoIterator<Item: AsRef<str>>) -> Self {
        args.into_iter()
            .fold(self, |command, arg| command.arg("-Xclang").arg(arg))
    }

    pub(crate) fn output(self, path: &Utf8Path) -> Self {
        self.arg("-o").arg(path)
    }

    /// The words that run it in a shell.
    pub(crate) fn words(&self) -> Vec<String> {
        let mut words: Vec<_> = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        if !words.is_empty() {
            words.insert(0, "env".to_owned());
        }
        words.push(self.program.to_string());
        words.extend_from_slice(&self.args);
        words
    }
}
