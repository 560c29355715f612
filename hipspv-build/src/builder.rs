//! The builder that build scripts use.

use std::path::Path;

use crate::settings::{Options, Runtime, SdkChoice, manifest};
use crate::{Error, cargo};

/// Compiles HIP sources into a library of the crate being built, and writes its bindings.
///
/// Relative paths start at the crate's manifest. Nothing is checked until [`Build::compile`].
///
/// ```no_run
/// hipspv_build::Build::new()
///     .file("kernels/saxpy.hip")
///     .targets(["spirv64", "gfx1100"])
///     .compile("kernels");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub(crate) options: Options,
}

impl Build {
    /// A build with no sources, for `spirv64` and the build machine's AMD GPUs.
    pub fn new() -> Self {
        Self::default()
    }

    /// A build with the settings in the crate's `[package.metadata.hipspv]`.
    ///
    /// If the table cannot be read, this stops the build script with a message.
    pub fn from_manifest() -> Self {
        Self::try_from_manifest().unwrap_or_else(|error| stop(&error))
    }

    /// Like [`Build::from_manifest`], but returns the error.
    ///
    /// # Errors
    ///
    /// If the table has an unknown key or a value of the wrong type.
    pub fn try_from_manifest() -> Result<Self, Error> {
        let options = manifest::read(&cargo::manifest_dir()?.join("Cargo.toml"))?;
        Ok(Self { options })
    }

    /// Adds a source. It is compiled as HIP whatever its extension.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.options.files.push(path.as_ref().to_owned());
        self
    }

    /// Adds several sources.
    pub fn files(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Adds the sources that match a pattern such as `kernels/**/*.hip`. A new file that matches
    /// makes the build script run again.
    pub fn glob(&mut self, pattern: impl AsRef<str>) -> &mut Self {
        self.options.sources.push(pattern.as_ref().to_owned());
        self
    }

    /// Adds a folder to look for headers in.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.options.include.push(folder.as_ref().to_owned());
        self
    }

    /// Adds several folders to look for headers in.
    pub fn includes(&mut self, folders: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        folders.into_iter().fold(self, Self::include)
    }

    /// Defines a macro, with a value or with `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.options.defines.push(definition(name, value.into()));
        self
    }

    /// Defines a macro in some passes only. `scope` is as for [`Build::flag_for`].
    pub fn define_for<'a>(
        &mut self,
        scope: impl AsRef<str>,
        name: &str,
        value: impl Into<Option<&'a str>>,
    ) -> &mut Self {
        self.options
            .scope(scope.as_ref())
            .defines
            .push(definition(name, value.into()));
        self
    }

    /// Adds one argument to clang's command line. The default optimisation level, in every cargo
    /// profile, is `-O3`.
    pub fn flag(&mut self, flag: impl AsRef<str>) -> &mut Self {
        self.options.flags.push(flag.as_ref().to_owned());
        self
    }

    /// Adds one argument in some passes only. `scope` is a device target, an AMD processor (for
    /// all of its target IDs), `amd` or `host`.
    pub fn flag_for(&mut self, scope: impl AsRef<str>, flag: impl AsRef<str>) -> &mut Self {
        self.options
            .scope(scope.as_ref())
            .flags
            .push(flag.as_ref().to_owned());
        self
    }

    /// Sets the device targets: `spirv64`, AMD target IDs such as `gfx90a:xnack-`, `amdgcnspirv`
    /// `portable` or `native`. An item may itself be a list, as in `"gfx90a;gfx1100"`.
    ///
    /// `HIPSPV_TARGETS` replaces them.
    pub fn targets(&mut self, targets: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.options.targets = targets
            .into_iter()
            .map(|target| target.as_ref().to_owned())
            .collect();
        self
    }

    /// Links the sources' device code together, so that they can use each other's device
    /// functions and variables.
    pub fn rdc(&mut self, rdc: bool) -> &mut Self {
        self.options.rdc = rdc;
        self
    }

    /// Links in a static device library: an archive or object compiled with `-fgpu-rdc`, or
    /// bitcode. This needs [`Build::rdc`].
    pub fn device_library(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.options.device_libraries.push(path.as_ref().to_owned());
        self
    }

    /// Links in a static device library for some targets only. `scope` is as for
    /// [`Build::flag_for`].
    pub fn device_library_for(
        &mut self,
        scope: impl AsRef<str>,
        path: impl AsRef<Path>,
    ) -> &mut Self {
        self.options
            .scope(scope.as_ref())
            .device_libraries
            .push(path.as_ref().to_owned());
        self
    }

    /// Compiles in the device code, and finds the headers, of the dependency whose manifest has
    /// this `links` key and whose build script calls [`Build::export`]. This turns on
    /// [`Build::rdc`].
    pub fn import(&mut self, links: impl AsRef<str>) -> &mut Self {
        self.options.import.push(links.as_ref().to_owned());
        self
    }

    /// Asks for an instance, such as `reduce<float, 256>`, of a kernel template in `source`.
    pub fn instantiate(
        &mut self,
        source: impl AsRef<Path>,
        instance: impl AsRef<str>,
    ) -> &mut Self {
        let instances = self.options.instantiate.entry(source.as_ref().to_owned());
        instances.or_default().push(instance.as_ref().to_owned());
        self
    }

    /// Chooses the Rust name of a kernel, given its name in C++.
    pub fn rename(&mut self, kernel: impl AsRef<str>, rust_name: impl AsRef<str>) -> &mut Self {
        self.options
            .rename
            .insert(kernel.as_ref().to_owned(), rust_name.as_ref().to_owned());
        self
    }

    /// Chooses whose HIP headers to use. `HIPSPV_SDK` replaces the choice.
    pub fn sdk(&mut self, sdk: SdkChoice) -> &mut Self {
        self.options.sdk = sdk;
        self
    }

    /// Makes SPIR-V with `llvm-spirv` even if clang has a backend for it.
    pub fn translator(&mut self, translator: bool) -> &mut Self {
        self.options.translator = translator;
        self
    }

    /// Compresses the fat binaries, if all targets are AMD's. They then need ROCm 6.2 or newer.
    pub fn compress(&mut self, compress: bool) -> &mut Self {
        self.options.compress = compress;
        self
    }

    /// Links host code straight to a vendor's HIP runtime, which the program then cannot start
    /// without. By default its HIP calls go to the backend that is chosen at run time.
    pub fn link_runtime(&mut self, runtime: Runtime) -> &mut Self {
        self.options.link_runtime = Some(runtime);
        self
    }

    /// Builds the library. `hipspv::include_kernels!(name)` then brings in its bindings.
    ///
    /// If it fails, this stops the build script with a message.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            cargo::announce_failure(name, &error);
            stop(&error);
        }
    }

    /// Like [`Build::compile`], but returns the error.
    ///
    /// # Errors
    ///
    /// If the settings make no sense, the toolchain is unfit, or a source does not compile.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        cargo::compile(&self.options, name)
    }

    /// Offers the sources, include folders, defines and flags to the crates that
    /// [import](Build::import) this one, which compile them for their own targets.
    ///
    /// If it fails, this stops the build script with a message.
    pub fn export(&self) {
        self.try_export().unwrap_or_else(|error| stop(&error));
    }

    /// Like [`Build::export`], but returns the error.
    ///
    /// # Errors
    ///
    /// If the manifest has no `links` key, or a source is missing.
    pub fn try_export(&self) -> Result<(), Error> {
        cargo::export(&self.options)
    }
}

fn definition(name: &str, value: Option<&str>) -> String {
    value.map_or_else(|| name.to_owned(), |value| format!("{name}={value}"))
}

/// A panic would bury the message under its own.
fn stop(error: &Error) -> ! {
    eprintln!("error: {error}");
    std::process::exit(1)
}
