//! Writes the bindings from the interfaces in files.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::error::TaskError;
use super::text::Text;
use crate::host_target::HostTarget;
use crate::interface::Interface;
use crate::json;
use crate::view::View;
use crate::{bindings, files};

#[derive(Clone, Debug)]
pub(crate) struct Bind {
    pub(crate) name: String,
    pub(crate) host: Text<HostTarget>,
    pub(crate) symbol_prefix: String,
    pub(crate) renames: BTreeMap<String, String>,
    pub(crate) modules: Vec<BoundModule>,
    pub(crate) output: Utf8PathBuf,
}

json::record! { Bind { name, host, symbol_prefix, renames, modules, output } }

#[derive(Clone, Debug)]
pub(crate) struct BoundModule {
    pub(crate) label: String,
    pub(crate) wrapper_symbol: String,
    pub(crate) sources: Vec<BoundSource>,
}

json::record! { BoundModule { label, wrapper_symbol, sources } }

#[derive(Clone, Debug)]
pub(crate) struct BoundSource {
    pub(crate) label: String,
    pub(crate) internal_suffix: String,
    /// The file that holds each view's interface.
    pub(crate) views: Vec<(Text<View>, Utf8PathBuf)>,
}

json::record! { BoundSource { label, internal_suffix, views } }

impl Bind {
    pub(super) fn run(&self) -> Result<(), TaskError> {
        let mut interfaces: BTreeMap<&str, Interface> = BTreeMap::new();
        let sources = self.modules.iter().flat_map(|module| &module.sources);
        for (_, path) in sources.flat_map(|source| &source.views) {
            interfaces.insert(path.as_str(), json::read(path)?);
        }

        let mut modules = Vec::new();
        for module in &self.modules {
            let sources = module.sources.iter().map(|source| {
                let views = source.views.iter();
                bindings::Source {
                    path: &source.label,
                    internal_suffix: &source.internal_suffix,
                    views: views
                        .map(|(view, path)| (view.0.clone(), &interfaces[path.as_str()]))
                        .collect(),
                }
            });
            modules.push(bindings::ModuleInterface {
                label: &module.label,
                wrapper_symbol: module.wrapper_symbol.clone(),
                sources: sources.collect(),
            });
        }
        let library = bindings::Library {
            name: &self.name,
            host: &self.host.0,
            symbol_prefix: &self.symbol_prefix,
            renames: &self.renames,
            modules,
        };
        let code = bindings::generate(&library)?;
        Ok(files::write(&self.output, code)?)
    }
}
