//! Reads a source's interface into a file.

use camino::Utf8PathBuf;

use super::error::TaskError;
use crate::interface::{self, Libclang};
use crate::json;

#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub(crate) libclang: Utf8PathBuf,
    pub(crate) root: Utf8PathBuf,
    pub(crate) source: Utf8PathBuf,
    pub(crate) args: Vec<String>,
    /// Whether errors in the source only lead to another try, and so may be remembered. What a
    /// failed parse depends on is not wholly known.
    pub(crate) may_fail: bool,
    pub(crate) output: Utf8PathBuf,
}

json::record! { Read { libclang, root, source, args, may_fail, output } }

impl Read {
    pub(super) fn run(&self, extra_args: &[String]) -> Result<Option<Vec<Utf8PathBuf>>, TaskError> {
        let libclang = Libclang::load(&self.libclang)?;
        let list = self.output.with_extension("json.d");
        let args = [&self.args, extra_args].concat();
        let reading = interface::read(&libclang, &self.source, &args, &self.root, &list)?;
        json::write(&self.output, &reading.interface)?;
        Ok((self.may_fail || !reading.interface.has_errors).then_some(reading.files))
    }
}
