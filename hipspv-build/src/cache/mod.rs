//! Keeps the results of steps, under a key made from their inputs.
//!
//! A step's key covers what is known before it runs: its command, inputs, tools and environment.
//! The headers that it reads are known only afterwards, so a key can have several entries, each
//! valid for one set of [`Dependencies`]. Most sets are the same for every source, so they are
//! stored separately under their digests, and each is checked once in a build.

mod dependencies;
mod hints;
mod portable;
mod state;
mod store;
mod upkeep;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::dependencies::{Dependencies, SearchPath};
use self::portable::Anchors;
use self::state::States;
pub(crate) use self::state::fingerprint;
pub(crate) use self::store::Store;
pub use self::upkeep::{CacheFolder, CacheUsage};
use crate::digest::Digest;
use crate::env::Env;
use crate::files::{self, FileError};
use crate::json::{self, Json};
use crate::plan::{Action, Stage, Step};

/// A digest of the engine's source, so that a changed engine does not use old results.
pub(crate) const ENGINE_ID: &str = env!("HIPSPV_ENGINE_ID");

/// The variables that clang and lld read, apart from those that our flags override.
const TOOL_VARIABLES: &[&str] = &[
    "CCC_OVERRIDE_OPTIONS",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "EXTERNAL_INCLUDE",
    "INCLUDE",
    "MACOSX_DEPLOYMENT_TARGET",
    "SDKROOT",
    FIXED_TIME,
];

/// The variable that fixes the value of `__TIME__`, `__DATE__` and `__TIMESTAMP__`.
const FIXED_TIME: &str = "SOURCE_DATE_EPOCH";

/// How many results are kept for one step, each for different contents of its headers.
const ENTRIES_PER_KEY: usize = 8;

/// What is kept of a step besides its output files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub(crate) diagnostics: String,
    /// The names of its sets of [`Dependencies`].
    pub(crate) dependencies: Vec<String>,
}

json::record! { Record { diagnostics, dependencies } }

type Checked = Arc<OnceLock<Option<Arc<Dependencies>>>>;

pub(crate) struct Cache<'a> {
    store: &'a Store,
    anchors: Anchors,
    environment: String,
    is_time_fixed: bool,
    states: States,
    fingerprints: Mutex<HashMap<String, String>>,
    /// Each set of dependencies that has been checked, or `None` for one that no longer holds.
    sets: Mutex<HashMap<String, Checked>>,
}

impl<'a> Cache<'a> {
    /// `folders` are the folders whose paths differ from one checkout to another.
    pub(crate) fn new(store: &'a Store, folders: &[&Utf8Path], env: &Env) -> Self {
        let values = TOOL_VARIABLES
            .iter()
            .map(|name| env.get(name).unwrap_or_default());
        let (anchors, values) = (Anchors::new(folders), values.collect::<Vec<_>>().join("\0"));
        Self {
            store,
            // These variables are not rewritten for another checkout, where they would go on naming
            // this one's folders. So the key has their values both with markers and without.
            environment: anchors.portable(&values) + &values,
            anchors,
            is_time_fixed: env.get(FIXED_TIME).is_some(),
            states: States::new(),
            fingerprints: Mutex::default(),
            sets: Mutex::default(),
        }
    }

    pub(crate) fn key(&self, step: &Step) -> Result<Digest, FileError> {
        let action = match &step.action {
            Action::Run(command) => command.words().join("\0"),
            Action::Task(task) => task.to_json(),
        };
        let mut parts = vec![ENGINE_ID.to_owned(), self.environment.clone()];
        // A precompiled header records absolute paths, so its key keeps them too.
        parts.push(match step.stage {
            Stage::Precompile => action.replace(step.outputs[0].as_str(), ""),
            _ => self.anchors.portable(&action),
        });
        if let Some(parse) = &step.parse {
            // A path in the user's flags may be the value of a macro and end up in the code, so the
            // key has these flags unchanged.
            parts.push(parse.frontend.user_flags.join("\0"));
        }
        for input in &step.inputs {
            parts.push(Digest::of(files::read(input)?).to_string());
        }
        let mut fingerprints = self.fingerprints.lock().unwrap();
        for tool in &step.tools {
            let known = fingerprints.entry(tool.to_string());
            parts.push(known.or_insert_with(|| fingerprint(tool)).clone());
        }
        Ok(Digest::of_list(&parts))
    }

    /// Writes the outputs of an earlier run with this key, if its headers have not changed since.
    pub(crate) fn restore(&self, key: Digest, outputs: &[Utf8PathBuf]) -> Option<Record> {
        let names = self.store.newest_in(&key.to_string(), ENTRIES_PER_KEY);
        names.iter().find_map(|name| {
            let entry = self.store.get(name)?;
            let (heading, mut contents) = entry.split_at(memchr::memchr(b'\n', &entry)? + 1);
            let (mut record, lengths): (Record, Vec<usize>) = json::recall(heading)?;
            if !record
                .dependencies
                .iter()
                .all(|name| self.dependencies(name).is_some())
            {
                return None;
            }
            for (path, length) in outputs.iter().zip(lengths) {
                files::write(path, contents.split_off(..length)?).ok()?;
            }
            record.diagnostics = self.anchors.local(&record.diagnostics);
            Some(record)
        })
    }

    /// Keeps the outputs of a step, unless they could never be used again.
    pub(crate) fn save(&self, key: Digest, record: &Record, outputs: &[Utf8PathBuf]) -> Option<()> {
        let mut sets = record
            .dependencies
            .iter()
            .map(|name| self.dependencies(name));
        sets.all(|set| set.is_some_and(|set| set.may_hold_again()))
            .then_some(())?;
        let contents = outputs.iter().map(|path| files::read(path).ok());
        let contents = contents.collect::<Option<Vec<_>>>()?;
        let lengths: Vec<usize> = contents.iter().map(Vec::len).collect();
        let portable = Record {
            diagnostics: self.anchors.portable(&record.diagnostics),
            dependencies: record.dependencies.clone(),
        };
        // An entry is a line of JSON, followed by the contents of the outputs.
        let mut entry = ((portable, lengths).to_json() + "\n").into_bytes();
        contents
            .iter()
            .for_each(|bytes| entry.extend_from_slice(bytes));
        let name = format!("{key}/{}", Digest::of_list(&record.dependencies));
        self.store.put(&name, entry);
        Some(())
    }

    /// Stores the dependencies of a compile that read these files, and returns their name.
    /// `None` if a file changed during the build, so that the result must not be kept.
    pub(crate) fn record(&self, read: &[Utf8PathBuf], search: &SearchPath) -> Option<String> {
        let dependencies = Dependencies::record(read, search, self)?;
        let text = self.anchors.portable(&dependencies.encode());
        let name = Digest::of(&text).to_string();
        self.store.put(&name, text.into_bytes());
        let checked = Arc::new(OnceLock::from(Some(Arc::new(dependencies))));
        self.sets.lock().unwrap().insert(name.clone(), checked);
        Some(name)
    }

    /// The set of dependencies with this name, unless the file system no longer matches it.
    pub(crate) fn dependencies(&self, name: &str) -> Option<Arc<Dependencies>> {
        let checked = self
            .sets
            .lock()
            .unwrap()
            .entry(name.to_owned())
            .or_default()
            .clone();
        let check = || {
            let text = String::from_utf8(self.store.get(name)?).ok()?;
            let dependencies = Dependencies::decode(&self.anchors.local(&text))?;
            dependencies
                .still_hold(&self.states)
                .then(|| Arc::new(dependencies))
        };
        checked.get_or_init(check).clone()
    }
}
