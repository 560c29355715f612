//! Device code that one crate offers to another through cargo's `links` metadata.
//!
//! Crates export sources and not bitcode, because only the importer knows which targets and which
//! compiler the code is needed for.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::flags::{Scope, ScopedFlags};
use super::{Options, SettingsError, Source, compiler_flags, sources};
use crate::{Error, env, json};

/// The metadata key whose value is the path of an [`Export`].
pub(crate) const METADATA_KEY: &str = "hipspv_export";

/// The device code that one crate offers. An export file lists the crate's own, and that of every
/// crate that it imports.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Export {
    pub(crate) links: String,
    pub(crate) root: Utf8PathBuf,
    pub(crate) includes: Vec<Utf8PathBuf>,
    /// Each source, with the template instances that it must have.
    sources: BTreeMap<Utf8PathBuf, Vec<String>>,
    pub(crate) flags: Vec<String>,
    /// Further flags, by the name of their scope.
    pub(crate) scoped: BTreeMap<String, Vec<String>>,
}

json::record! { Export { links, root, includes, sources, flags, scoped } }

impl Export {
    /// What the crate at `root` offers: its own code, then what it imports.
    pub(crate) fn all_of(root: &Utf8Path, options: &Options) -> Result<Vec<Self>, Error> {
        let links = env::unwatched("CARGO_MANIFEST_LINKS");
        let mut own = Self {
            links: links.ok_or(SettingsError::ExportWithoutLinks)?,
            root: root.to_owned(),
            includes: super::includes(root, options)?,
            sources: BTreeMap::new(),
            flags: compiler_flags(&options.defines, &options.flags),
            scoped: BTreeMap::new(),
        };
        for source in sources::find(root, options)? {
            own.sources.insert(source.path, source.instances);
        }
        for (name, scope) in &options.scoped {
            let flags = compiler_flags(&scope.defines, &scope.flags);
            own.scoped.insert(name.clone(), flags);
        }
        Ok([vec![own], Self::imported(&options.import)?].concat())
    }

    /// What the dependencies with these `links` names offer, each crate once.
    pub(super) fn imported(names: &[String]) -> Result<Vec<Self>, Error> {
        let mut exports = Vec::new();
        for links in names {
            let variable = format!("DEP_{links}_{METADATA_KEY}");
            let path = env::unwatched(&variable.to_uppercase().replace('-', "_"))
                .ok_or_else(|| SettingsError::UnknownImport(links.clone()))?;
            exports.extend(json::read::<Vec<Self>>(Utf8Path::new(&path))?);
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
