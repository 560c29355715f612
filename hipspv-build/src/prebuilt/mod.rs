//! Libraries that are stored in a crate, so that its users need no compiler.
//!
//! `hipspv-prebuilt/<library>/<Rust target>/` holds `manifest.json`, `bindings.rs` and the
//! archives. Every later release must read what this one stores: a change to those files, or to
//! what their code needs of the runtime, takes a new [`FORMAT`] and a migration.

mod error;
mod manifest;
mod migrate;
mod recipe;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::home;
use hipspv_format::target::Target;

use self::error::FORMAT;
pub use self::error::{Mismatch, PrebuiltError};
use self::manifest::Manifest;
use self::recipe::Folders;
use crate::Error;
use crate::env::{self, Env};
use crate::files::{self, At};
use crate::library::Library;
use crate::library::Link;
use crate::library::Products;
use crate::settings::{Options, Settings, SettingsError};
use crate::watched::Role;
use crate::watched::Watched;

const FOLDER: &str = "hipspv-prebuilt";
const BINDINGS: &str = "bindings.rs";
/// The name does not end in `.a`, because many `.gitignore` files would keep that out of the
/// package.
const ARCHIVE: &str = "archive.bin";

const MODE_VARIABLE: &str = "HIPSPV_PREBUILD";
const PACKAGES_VARIABLE: &str = "HIPSPV_PREBUILD_PACKAGES";

/// The place where one library is stored for one Rust target. There may be nothing in it.
struct Prebuilt<'a> {
    settings: &'a Settings,
    recipe: BTreeMap<String, String>,
    folder: Utf8PathBuf,
}

/// The library for a build script: the stored one if it matches, or else what `build` makes.
/// `cargo hipspv prebuild` sets variables to choose another behaviour.
pub(crate) fn library(
    options: &Options,
    settings: &Settings,
    env: &Env,
    build: impl FnOnce() -> Result<Library, Error>,
) -> Result<Library, Error> {
    let context = &settings.context;
    let hosts = context.root.join(FOLDER).join(&context.name);
    let packages = env.get(PACKAGES_VARIABLE).unwrap_or_default();
    let is_chosen = env::unwatched("CARGO_PKG_NAME")
        .is_some_and(|name| packages.split(',').any(|chosen| chosen == name));
    let mode = env.get(MODE_VARIABLE).filter(|_| is_chosen);
    if mode.is_none() && !hosts.exists() {
        return build();
    }

    let prebuilt = Prebuilt {
        settings,
        recipe: recipe::settings(options, settings, env),
        folder: hosts.join(context.host.to_string()),
    };
    let mut library = match mode.as_deref() {
        None => prebuilt.use_or(build),
        Some("check") => {
            let manifest = prebuilt.check().and_then(Manifest::current);
            prebuilt.load(&manifest.map_err(|mismatch| prebuilt.error(mismatch))?)
        }
        Some("store") => build().and_then(|library| prebuilt.store(&library).map(|()| library)),
        Some("bypass") => build(),
        Some(other) => Err(SettingsError::Variable {
            name: MODE_VARIABLE,
            value: other.to_owned(),
            expected: "`store`, `check` or `bypass`",
        }
        .into()),
    }?;
    library.watched.add(Role::Own, [hosts]);
    Ok(library)
}

impl Prebuilt<'_> {
    fn use_or(&self, build: impl FnOnce() -> Result<Library, Error>) -> Result<Library, Error> {
        let has_gpus_here = |manifest: &Manifest| {
            self.settings
                .native
                .iter()
                .all(|gpu| manifest.targets.contains(&gpu.to_string()))
        };
        let stored = self.check();
        if let Some(manifest) = stored
            .as_ref()
            .ok()
            .filter(|manifest| manifest.format == FORMAT && has_gpus_here(manifest))
        {
            return self.load(manifest);
        }
        match (build(), stored) {
            // The stored code lacks this machine's GPU or has an older format. A rebuild would be
            // better, but without a compiler the stored code will do.
            (Err(Error::Toolchain(_)), Ok(manifest)) => self.load(&manifest),
            (Err(Error::Toolchain(cause)), Err(mismatch)) => Err(PrebuiltError {
                toolchain: Some(cause.into()),
                ..self.error(mismatch)
            }
            .into()),
            (result, _) => result,
        }
    }

    fn error(&self, mismatch: Mismatch) -> PrebuiltError {
        PrebuiltError {
            folder: self.folder.clone(),
            mismatch,
            toolchain: None,
        }
    }

    /// The manifest, if the stored code is what a build would make.
    fn check(&self) -> Result<Manifest, Mismatch> {
        let manifest = self.manifest()?;
        let mut names = manifest.settings.keys().chain(self.recipe.keys());
        if let Some(name) = names.find(|&name| manifest.settings.get(name) != self.recipe.get(name))
        {
            let value = |values: &BTreeMap<String, String>| {
                values
                    .get(name)
                    .map_or("not set", String::as_str)
                    .to_owned()
            };
            return Err(Mismatch::Setting {
                name: name.clone(),
                stored: value(&manifest.settings),
                wanted: value(&self.recipe),
            });
        }
        let mut wanted = self.settings.targets.iter().map(Target::to_string);
        if let Some(target) = wanted.find(|target| !manifest.targets.contains(target)) {
            return Err(Mismatch::Target(target));
        }
        let folders = Folders::of(self.settings);
        for (name, stored) in &manifest.inputs {
            let now = folders.path(name).filter(|path| path.exists());
            // A published package does not include files from outside its crate, so those may be
            // missing.
            if now.is_none() && recipe::is_outside(name) {
                continue;
            }
            let digest = |path| recipe::digest(path, manifest.embedded.contains(name));
            if now.as_deref().map(|path| digest(path).unwrap_or_default()) != *stored {
                return Err(Mismatch::File(name.clone()));
            }
        }
        for (name, stored) in &manifest.contents {
            if recipe::digest(&self.folder.join(name), false) != *stored {
                return Err(Mismatch::Damaged(name.clone()));
            }
        }
        Ok(manifest)
    }

    fn manifest(&self) -> Result<Manifest, Mismatch> {
        if !self.folder.exists() {
            let hosts = self.folder.parent().map(files::list).unwrap_or_default();
            let names = hosts.iter().filter_map(|path| path.file_name());
            return Err(Mismatch::OtherHosts(names.map(str::to_owned).collect()));
        }
        Manifest::read(&self.folder)
    }

    fn load(&self, manifest: &Manifest) -> Result<Library, Error> {
        let products = Products {
            bundles: Vec::new(),
            bindings: self.settings.bindings_file(),
            archive: self.settings.archive_file(),
        };
        // An earlier build from source may have left files for tools, which would now be wrong.
        files::remove_folder(&self.settings.work_dir())?;
        let mut bindings = files::read_text(&self.folder.join(BINDINGS))?;
        if manifest.format == 1 {
            bindings = migrate::bindings_of_format_1(&bindings);
        }
        files::write(&products.bindings, bindings)?;
        copy(&self.folder.join(ARCHIVE), &products.archive)?;

        let (folders, mut watched) = (Folders::of(self.settings), Watched::default());
        for path in manifest.inputs.keys().filter_map(|name| folders.path(name)) {
            if path.exists() {
                watched.add(Role::Own, [path]);
            } else {
                watched.absent.insert(path.into_string());
            }
        }
        let link = |name: &String| {
            if manifest.contents.contains_key(name) {
                Link::Static(self.folder.join(name))
            } else {
                Link::System(name.clone())
            }
        };
        let older = (manifest.format < FORMAT).then_some(Mismatch::OlderFormat(manifest.format));
        Ok(Library {
            products,
            targets: manifest
                .targets
                .iter()
                .filter_map(|name| name.parse().ok())
                .collect(),
            links: manifest.links.iter().map(link).collect(),
            warnings: Vec::from_iter(older.map(|it| self.error(it).to_string())),
            watched,
        })
    }

    fn store(&self, library: &Library) -> Result<(), Error> {
        let mut wanted = self.settings.targets.iter();
        if let Some(target) = wanted.find(|target| !library.targets.contains(target)) {
            return Err(self.error(Mismatch::LeftOut(target.to_string())).into());
        }
        let mut copies = vec![
            (BINDINGS.to_owned(), &library.products.bindings),
            (ARCHIVE.to_owned(), &library.products.archive),
        ];
        let mut links = Vec::new();
        for link in &library.links {
            links.push(match link {
                Link::System(name) | Link::Shared { name, .. } => name.clone(),
                Link::Static(path) => {
                    let name = format!("{}.bin", path.file_stem().unwrap_or_default());
                    copies.push((name.clone(), path));
                    name
                }
            });
        }
        files::remove_folder(&self.folder)?;
        let mut contents = BTreeMap::new();
        for (name, path) in copies {
            copy(path, &self.folder.join(&name))?;
            contents.insert(name, recipe::digest(path, false));
        }

        let folders = Folders::of(self.settings);
        // The toolchain may be installed inside the crate, but is no part of it.
        let home = home::home().filter(|home| !self.settings.context.root.starts_with(home));
        let is_installed = |path: &Utf8Path| home.iter().any(|home| path.starts_with(home));
        let present = library
            .watched
            .present
            .iter()
            .map(|(path, role)| (path, *role));
        let absent = library.watched.absent.iter().map(|path| (path, Role::Own));
        let (mut inputs, mut embedded) = (BTreeMap::new(), BTreeSet::new());
        for (path, role) in present.chain(absent) {
            let path = Utf8Path::new(path);
            let absolute = || (role != Role::Installed).then(|| path.to_string());
            let name = folders.name(path).or_else(absolute);
            if let Some(name) = name.filter(|_| !is_installed(path) && !path.is_dir()) {
                embedded.extend((role == Role::Embedded).then(|| name.clone()));
                inputs.insert(name, recipe::digest(path, role == Role::Embedded));
            }
        }
        let manifest = Manifest {
            format: FORMAT,
            targets: library.targets.iter().map(Target::to_string).collect(),
            settings: self.recipe.clone(),
            inputs,
            embedded,
            contents,
            links,
        };
        Ok(manifest.write(&self.folder)?)
    }
}

/// Unlike `fs::copy`, this does not pass on that a published crate's files are read-only.
fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<(), Error> {
    files::create_parent(to)?;
    std::io::copy(
        &mut fs::File::open(from).at(from)?,
        &mut fs::File::create(to).at(to)?,
    )
    .at(to)?;
    Ok(())
}
