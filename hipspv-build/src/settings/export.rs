//! Device code that one crate offers to another through cargo's `links` metadata.
//!
//! Crates export sources and not bitcode, because only the importer knows which targets and which
//! compiler the code is needed for.

use std::collections::BTreeMap;
use std::{fmt, io};

use camino::{Utf8Path, Utf8PathBuf};
use nojson::{DisplayJson, Json, JsonFormatter, JsonParseError, RawJsonValue};

use super::flags::{Scope, ScopedFlags};
use super::{Options, SettingsError, Source, compiler_flags, sources};
use crate::files::{self, At};
use crate::{Error, env};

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
            let path = Utf8Path::new(&path);
            let offered = files::read_text(path)?.parse::<Json<Vec<Self>>>();
            exports.extend(offered.map_err(io::Error::other).at(path)?.0);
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

impl DisplayJson for Export {
    fn fmt(&self, f: &mut JsonFormatter) -> fmt::Result {
        let includes: Vec<_> = self.includes.iter().map(|it| it.as_str()).collect();
        f.object(|f| {
            f.member("links", &self.links)?;
            f.member("root", self.root.as_str())?;
            f.member("includes", &includes)?;
            f.member("sources", &self.sources)?;
            f.member("flags", &self.flags)?;
            f.member("scoped", &self.scoped)
        })
    }
}

impl TryFrom<RawJsonValue<'_, '_>> for Export {
    type Error = JsonParseError;

    fn try_from(json: RawJsonValue) -> Result<Self, JsonParseError> {
        let member = |name| json.to_member(name)?.required();
        let includes: Vec<String> = member("includes")?.try_into()?;
        Ok(Self {
            links: member("links")?.try_into()?,
            root: String::try_from(member("root")?)?.into(),
            includes: includes.into_iter().map(Into::into).collect(),
            sources: member("sources")?.try_into()?,
            flags: member("flags")?.try_into()?,
            scoped: member("scoped")?.try_into()?,
        })
    }
}
