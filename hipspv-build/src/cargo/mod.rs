//! Reads what cargo passes to a build script, and prints the directives for cargo.

mod link;
mod symlinks;
mod watch;

use camino::Utf8PathBuf;

use crate::Error;
use crate::announce::{Failure, announce};
use crate::env::{self, Env};
use crate::settings::export::{self, Export};
use crate::settings::{self, Context, Options, Settings, SettingsError};
use crate::watched::Role;
use crate::{engine, json, prebuilt};

fn variable(name: &'static str) -> Result<String, SettingsError> {
    match std::env::var(name) {
        Ok(value) => Ok(value),
        Err(std::env::VarError::NotUnicode(path)) => Err(SettingsError::UnusablePath(path.into())),
        Err(std::env::VarError::NotPresent) => Err(SettingsError::OutsideBuildScript(name)),
    }
}

pub(crate) fn manifest_dir() -> Result<Utf8PathBuf, SettingsError> {
    variable("CARGO_MANIFEST_DIR").map(Into::into)
}

fn context(name: &str) -> Result<Context, SettingsError> {
    // A program can have several versions of a crate, but no two that are compatible. So the
    // compatible part of the version is enough to tell them apart.
    let version = env::unwatched("CARGO_PKG_VERSION").unwrap_or_default();
    let zeros = version.split('.').take_while(|&part| part == "0").count();
    let compatible: Vec<_> = version.split('.').take(zeros + 1).collect();
    Ok(Context {
        name: name.to_owned(),
        owner: format!("{} {}", variable("CARGO_PKG_NAME")?, compatible.join(".")),
        root: manifest_dir()?,
        out_dir: variable("OUT_DIR")?.into(),
        host: variable("TARGET")?
            .parse()
            .map_err(SettingsError::HostTarget)?,
    })
}

/// Builds a library in a build script. Nothing is printed unless it succeeds, so that cargo has
/// no directives to show above an error.
pub(crate) fn compile(options: &Options, name: &str) -> Result<(), Error> {
    let env = Env::default();
    let settings = Settings::resolve(options, context(name)?, &env)?;
    let build = || engine::library(&settings, &env);
    let mut library = prebuilt::library(options, &settings, &env, build)?;

    let folders = settings::source_folders(&settings.context.root, options);
    for folder in &folders {
        if let Some(target) = settings::sources::build_folder(folder, &settings.context.out_dir) {
            library.warnings.push(format!(
                "a source pattern looks through the folder that holds {target}, so this crate is \
                 rebuilt every time; name its sources, or move them to a folder of their own"
            ));
        }
    }
    library.watched.add(Role::Own, folders);
    let mut directives = link::directives(&settings, &library)?;
    directives.extend(watch::directives(&settings, library.watched)?);
    directives.extend(
        env.watched()
            .iter()
            .map(|name| format!("rerun-if-env-changed={name}")),
    );
    let warnings = library.warnings.iter().flat_map(|warning| warning.lines());
    directives.extend(warnings.map(|line| format!("warning={line}")));
    tell(&directives);
    Ok(())
}

/// Tells `cargo hipspv` why the library `name` could not be built.
pub(crate) fn announce_failure(name: &str, error: &Error) {
    if let Ok(Context { root, out_dir, .. }) = context(name) {
        let message = error.to_string();
        announce(&Failure {
            root,
            out_dir,
            message,
        });
    }
}

/// Offers the crate's device code to the crates that depend on it.
pub(crate) fn export(options: &Options) -> Result<(), Error> {
    let root = manifest_dir()?;
    let out_dir = Utf8PathBuf::from(variable("OUT_DIR")?);
    let path = settings::sources::absolute(&out_dir, "hipspv-export.json".as_ref())?;
    json::write(&path, &Export::all_of(&root, options)?)?;
    let mut folders = settings::source_folders(&root, options);
    folders.retain(|folder| !folder.starts_with(&out_dir));
    let watched = folders.into_iter().chain([root.join("Cargo.toml")]);
    let mut directives: Vec<_> = watched
        .map(|path| format!("rerun-if-changed={path}"))
        .collect();
    directives.push(format!("metadata={}={path}", export::METADATA_KEY));
    tell(&directives);
    Ok(())
}

fn tell(directives: &[String]) {
    // Line breaks are replaced, so that the text of one directive cannot start another.
    let line = |directive: &String| format!("cargo::{}\n", directive.replace(['\n', '\r'], " "));
    print!("{}", directives.iter().map(line).collect::<String>());
}
