//! What a library is made from, written so that it reads the same on every machine.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::digest::Digest;
use crate::env::Env;
use crate::files;
use crate::settings::{Options, Settings, sources};

/// The folders that hold a crate's own inputs, each with the name that stands for it.
pub(super) struct Folders(Vec<(String, Utf8PathBuf)>);

impl Folders {
    pub(super) fn of(settings: &Settings) -> Self {
        let context = &settings.context;
        let imports = settings.imports.iter();
        let mut folders: Vec<_> = imports
            .map(|import| (format!("${}", import.links), import.root.clone()))
            .collect();
        folders.push(("$OUT_DIR".to_owned(), context.out_dir.clone()));
        folders.push((".".to_owned(), context.root.clone()));
        // A folder inside another must be seen first.
        folders.sort_by_key(|(_, folder)| std::cmp::Reverse(folder.as_str().len()));
        Self(folders)
    }

    /// The portable name of `path`, if it starts at one of the folders.
    pub(super) fn name(&self, path: &Utf8Path) -> Option<String> {
        let (name, folder) = self.0.iter().find(|(_, folder)| path.starts_with(folder))?;
        Some(format!("{name}/{}", sources::label(folder, path)))
    }

    /// The file with this portable name or absolute path.
    pub(super) fn path(&self, name: &str) -> Option<Utf8PathBuf> {
        if Utf8Path::new(name).is_absolute() {
            return Some(name.into());
        }
        let (start, rest) = name.split_once('/')?;
        let (_, folder) = self.0.iter().find(|(name, _)| name == start)?;
        Some(folder.join(rest))
    }

    fn portable(&self, json: &str) -> String {
        let replace = |json: String, (name, folder): &(String, Utf8PathBuf)| {
            json.replace(
                Value::from(folder.as_str()).to_string().trim_matches('"'),
                name,
            )
        };
        self.0.iter().fold(json.to_owned(), replace)
    }
}

/// Whether `name` is an absolute path, or leaves the folder that it starts at.
pub(super) fn is_outside(name: &str) -> bool {
    let step = |depth: usize, part| match part {
        ".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    !name.starts_with(['.', '$']) || name.split('/').skip(1).try_fold(0, step).is_none()
}

/// The settings that differ from their defaults, as JSON. A later release can add settings and
/// still find the same for a crate that does not use them.
pub(super) fn settings(
    options: &Options,
    settings: &Settings,
    env: &Env,
) -> BTreeMap<String, String> {
    let effective = Options {
        sources: settings
            .sources
            .iter()
            .map(|source| source.label.clone())
            .collect(),
        // Code for more targets than are asked for will do.
        targets: Vec::new(),
        sdk: settings.sdk,
        translator: settings.translator,
        ..options.clone()
    };
    let mut values = without_defaults(&effective);
    values.insert("package".to_owned(), settings.context.owner.as_str().into());
    values.extend(
        env.get("HIPFLAGS")
            .map(|flags| ("HIPFLAGS".to_owned(), flags.into())),
    );
    for source in settings
        .sources
        .iter()
        .filter(|it| !it.instances.is_empty())
    {
        values.insert(source.label.clone(), source.instances.clone().into());
    }
    for import in &settings.imports {
        let flags = serde_json::json!([import.flags, import.scoped]);
        values.insert(format!("flags of {}", import.links), flags);
    }

    let folders = Folders::of(settings);
    values
        .into_iter()
        .map(|(name, value)| (name, folders.portable(&value.to_string())))
        .collect()
}

fn without_defaults(options: &Options) -> serde_json::Map<String, Value> {
    let fields = |options: &Options| match serde_json::to_value(options) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("the paths have been found to be UTF-8"),
    };
    let (mut values, defaults) = (fields(options), fields(&Options::default()));
    values.retain(|name, value| defaults[name] != *value);
    values
}

/// The digest of a file, if it is there. Git may check text out with other line ends, and an
/// editor may add a BOM, which matters only if the file `is_embedded`.
pub(super) fn digest(path: &Utf8Path, is_embedded: bool) -> Option<String> {
    let bytes = files::read(path).ok()?;
    let digest = match str::from_utf8(&bytes) {
        Ok(text) if !is_embedded => {
            Digest::of(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
        }
        _ => Digest::of(&bytes),
    };
    Some(digest.to_string())
}
