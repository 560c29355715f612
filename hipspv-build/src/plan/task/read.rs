//! Reads a source's interface into a file.

use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::TaskError;
use crate::files;
use crate::interface::{self, Libclang};

#[derive(Clone, Debug, Deserialize, Serialize)]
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

impl Read {
    pub(super) fn run(&self, extra_args: &[String]) -> Result<Option<Vec<Utf8PathBuf>>, TaskError> {
        let args = [&self.args, extra_args].concat();
        let reading =
            interface::read(&*libclang(&self.libclang)?, &self.source, &args, &self.root)?;
        files::write_json(&self.output, &reading.interface)?;
        Ok((self.may_fail || !reading.interface.has_errors).then_some(reading.files))
    }
}

/// The library at `path`, loaded on first use.
pub(super) fn libclang(path: &Utf8Path) -> Result<Arc<Libclang>, interface::Error> {
    static LOADED: Mutex<Vec<(Utf8PathBuf, Arc<Libclang>)>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock().unwrap();
    if let Some((_, library)) = loaded.iter().find(|(known, _)| known == path) {
        return Ok(library.clone());
    }
    let library = Arc::new(Libclang::load(path)?);
    loaded.push((path.to_owned(), library.clone()));
    Ok(library)
}
