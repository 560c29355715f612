//! What a library is made from, written so that it reads the same on every machine.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::zip;

use camino::{Utf8Path, Utf8PathBuf};
use nojson::{DisplayJson, Json, JsonFormatter};

use crate::digest::Digest;
use crate::env::Env;
use crate::files;
use crate::settings::{Choice, Options, ScopedOptions, Settings, sources};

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
        // Longer paths go first, so that a folder is matched before any folder that contains it.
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

    /// Replaces the path of each folder in the JSON `text` with the folder's name.
    fn make_portable(&self, text: &mut String) {
        for (name, folder) in &self.0 {
            *text = text.replace(json(folder.as_str()).trim_matches('"'), name);
        }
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

/// The settings that differ from their defaults, as JSON. Leaving out the defaults lets a later
/// release add settings without making stored code stale.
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
        sdk: settings.sdk,
        translator: settings.translator,
        ..options.clone()
    };
    let mut values = without_defaults(&effective);
    values.insert("package".to_owned(), json(&settings.context.owner));
    values.extend(
        env.get("HIPFLAGS")
            .map(|flags| ("HIPFLAGS".to_owned(), json(flags))),
    );
    for source in settings
        .sources
        .iter()
        .filter(|it| !it.instances.is_empty())
    {
        values.insert(source.label.clone(), json(&source.instances));
    }
    for import in &settings.imports {
        let flags = format!("[{},{}]", json(&import.flags), json(&import.scoped));
        values.insert(format!("flags of {}", import.links), flags);
    }

    let folders = Folders::of(settings);
    for value in values.values_mut() {
        folders.make_portable(value);
    }
    values
}

fn without_defaults(options: &Options) -> BTreeMap<String, String> {
    let mut changed = BTreeMap::new();
    for ((name, value), (_, default)) in zip(fields(options), fields(&Options::default())) {
        if value != default {
            changed.insert(name.to_owned(), value);
        }
    }
    changed
}

/// Each setting's manifest key and value. Stored code is matched by comparing these texts, so they
/// must never change. The keys of every object are sorted.
fn fields(options: &Options) -> Vec<(&'static str, String)> {
    let Options {
        // The caller has put these among `sources`.
        files: _,
        // Targets are compared separately, because stored code may have more than are asked for.
        targets: _,
        sources,
        include,
        defines,
        flags,
        device_libraries,
        scoped,
        rdc,
        sdk,
        translator,
        compress,
        link_runtime,
        instantiate,
        rename,
        import,
    } = options;
    // Paths sort by their components, and these keys must sort as texts.
    let mut instances = BTreeMap::new();
    for (path, names) in instantiate {
        instances.insert(path.display().to_string(), names.clone());
    }
    vec![
        ("sources", json(sources)),
        ("include", json(include)),
        ("defines", json(defines)),
        ("flags", json(flags)),
        ("device-libraries", json(device_libraries)),
        ("for", json(scoped)),
        ("rdc", json(rdc)),
        ("sdk", json(sdk.name())),
        ("translator", json(translator)),
        ("compress", json(compress)),
        ("link-runtime", json(link_runtime.map(Choice::name))),
        ("instantiate", json(instances)),
        ("rename", json(rename)),
        ("import", json(import)),
    ]
}

impl DisplayJson for ScopedOptions {
    fn fmt(&self, f: &mut JsonFormatter) -> fmt::Result {
        let Self {
            defines,
            device_libraries,
            flags,
        } = self;
        f.object(|f| {
            f.member("defines", defines)?;
            f.member("device-libraries", device_libraries)?;
            f.member("flags", flags)
        })
    }
}

fn json(value: impl DisplayJson) -> String {
    Json(value).to_string()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Runtime;

    /// Published crates hold these very texts, and would stop fitting if one changed.
    #[test]
    fn settings_are_written_as_they_always_were() {
        let instances = |path: &str| (path.into(), vec!["k<int>".to_owned()]);
        let mut options = Options {
            defines: vec!["S=\"\\\té\"".to_owned()],
            instantiate: ["a/k.hip", "a-b/k.hip"].map(instances).into(),
            link_runtime: Some(Runtime::ChipStar),
            rdc: true,
            ..Options::default()
        };
        options.scope("amd").flags.push("-O2".to_owned());
        let expected = [
            ("defines", r#"["S=\"\\\té\""]"#),
            (
                "for",
                r#"{"amd":{"defines":[],"device-libraries":[],"flags":["-O2"]}}"#,
            ),
            (
                "instantiate",
                r#"{"a-b/k.hip":["k<int>"],"a/k.hip":["k<int>"]}"#,
            ),
            ("link-runtime", r#""chipstar""#),
            ("rdc", "true"),
        ];
        let expected = expected.map(|(name, json)| (name.to_owned(), json.to_owned()));
        assert_eq!(without_defaults(&options), expected.into());
    }
}
