//! Device code that one crate offers to another through cargo's `links` metadata.
//!
//! What travels is sources, not bitcode: only the importer knows which targets and which
//! compiler the code is needed for.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::flags::{Scope, ScopedFlags};
use super::{Options, SettingsError, Source, compiler_flags, sources};
use crate::{Error, env, files};

/// The metadata key whose value is the path of an [`Export`].
pub(crate) const METADATA_KEY: &str = "hipspv_export";

/// What one crate offers. A file holds those of the crate and of all that it imports.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Export {
    pub(crate) links: String,
    pub(crate) root: Utf8PathBuf,
    pub(crate) includes: Vec<Utf8PathBuf>,
    sources: Vec<(Utf8PathBuf, Vec<String>)>,
    pub(crate) flags: Vec<String>,
    /// Further flags, by the name of their scope.
    pub(crate) scoped: BTreeMap<String, Vec<String>>,
}

impl Export {
    /// What the crate at `root` offers: its own code, then what it imports.
    pub(crate) fn all_of(root: &Utf8Path, options: &Options) -> Result<Vec<Self>, Error> {
        let links = env::unwatched("CARGO_MANIFEST_LINKS");
        let sources = sources::find(root, options)?.into_iter();
        let own = Self {
            links: links.ok_or(SettingsError::ExportWithoutLinks)?,
            root: root.to_owned(),
            includes: super::includes(root, options)?,
            sources: sources.map(|s| (s.path, s.instances)).collect(),
            flags: compiler_flags(&options.defines, &options.flags),
            scoped: (options.scoped.iter())
                .map(|(name, own)| (name.clone(), compiler_flags(&own.defines, &own.flags)))
                .collect(),
        };
        Ok([vec![own], Self::imported(&options.import)?].concat())
    }

    /// What the dependencies with these `links` names offer, each crate once.
    pub(super) fn imported(names: &[String]) -> Result<Vec<Self>, Error> {
        let mut exports = Vec::new();
        for links in names {
            let variable = format!("DEP_{links}_{METADATA_KEY}");
            let path = env::unwatched(&variable.to_uppercase().replace('-', "_"))
                .ok_or_else(|| SettingsError::UnknownImport(links.clone()))?;
            exports.extend(files::read_json::<Vec<Self>>(Utf8Path::new(&path))?);
        }
        exports.sort_by(|a, b| a.links.cmp(&b.links));
        exports.dedup();
        Ok(exports)
    }

    pub(super) fn sources(&self) -> Result<Vec<Source>, Error> {
        let mut flags = vec![(Scope::All, self.flags.clone())];
        for (name, own) in &self.scoped {
            flags.push((Scope::parse(name)?, own.clone()));
        }
        let flags = ScopedFlags::new(flags);
        let sources = self.sources.iter().map(|(path, instances)| Source {
            path: path.clone(),
            label: format!("{}/{}", self.links, sources::label(&self.root, path)),
            flags: flags.clone(),
            instances: instances.clone(),
        });
        Ok(sources.collect())
    }
}
