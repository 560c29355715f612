//! Seals the files of a library's host code.

use std::collections::HashSet;

use camino::Utf8PathBuf;

use super::error::TaskError;
use super::text::Text;
use crate::files;
use crate::host::{Sealer, Symbols, register_entries};
use crate::host_target::HostTarget;
use crate::interface::Interface;
use crate::json;

#[derive(Clone, Debug)]
pub(crate) struct Seal {
    pub(crate) host: Text<HostTarget>,
    pub(crate) prefix: String,
    pub(crate) links_runtime: bool,
    /// The sources' interfaces, which say what the user declares.
    pub(crate) interfaces: Vec<Utf8PathBuf>,
    pub(crate) files: Vec<SealedFile>,
}

json::record! { Seal { host, prefix, links_runtime, interfaces, files } }

/// One source's LLVM IR.
#[derive(Clone, Debug)]
pub(crate) struct SealedFile {
    /// The ID of the module with its kernels.
    pub(crate) module: String,
    pub(crate) input: Utf8PathBuf,
    pub(crate) output: Utf8PathBuf,
}

json::record! { SealedFile { module, input, output } }

impl Seal {
    pub(super) fn run(&self) -> Result<(), TaskError> {
        let mut user_functions = HashSet::new();
        for path in &self.interfaces {
            user_functions.extend(json::read::<Interface>(path)?.declares);
        }
        let mut code = Vec::new();
        for file in &self.files {
            let ir = register_entries(files::read_text(&file.input)?);
            code.push((Symbols::new(&file.module), ir));
        }
        let sealer = Sealer {
            host: &self.host.0,
            prefix: &self.prefix,
            links_runtime: self.links_runtime,
            user_functions,
        };
        for (file, sealed) in self.files.iter().zip(sealer.seal(&code)) {
            files::write(&file.output, sealed)?;
        }
        Ok(())
    }
}
