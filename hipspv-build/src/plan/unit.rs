//! Sources and modules, as a plan sees them.

use camino::Utf8PathBuf;

use crate::digest::Digest;
use crate::host::Symbols;
use crate::settings::{Settings, Source};
use crate::view::View;

/// How much a source gets without asking. Each is tried only if those before it will not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prelude {
    /// Nothing that needs a C or C++ library. It is much quicker to parse.
    Light,
    /// The standard headers that ROCm's bring, which programs lean on without including them.
    Hosted,
    /// HIP's runtime header too, as `nvcc` gives CUDA's to every source.
    Implied,
}

/// A source, and what is known of it.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub(crate) source: Source,
    /// Tells it from every other source in a program.
    pub(crate) cuid: String,
    /// The folder for what is made from it.
    pub(crate) folder: Utf8PathBuf,
    pub(crate) prelude: Prelude,
    /// Whether its preamble has HIP's runtime header.
    pub(crate) includes_runtime: bool,
    /// A file with the includes that it starts with.
    pub(crate) preamble: Option<Utf8PathBuf>,
    /// The views whose interface has been read.
    pub(crate) views: Vec<View>,
    pub(crate) has_host_pass: bool,
    /// Whether the host code of another source needs something that it defines.
    pub(crate) is_used_by_host: bool,
    /// Whether its own host code depends on `warpSize`.
    pub(crate) host_uses_warp_size: bool,
    /// Whether it has no host code, and does not even parse for the host.
    pub(crate) is_for_device_only: bool,
    /// Roughly how long it takes to compile.
    pub(crate) weight: u64,
}

impl Unit {
    pub(crate) fn new(settings: &Settings, source: &Source) -> Self {
        let cuid = Digest::of_list(&[settings.id().as_str(), &source.label]).short();
        Self {
            folder: settings
                .steps_dir()
                .join(format!("{}-{}", stem(source), &cuid[..8])),
            source: source.clone(),
            cuid,
            prelude: Prelude::Light,
            includes_runtime: false,
            preamble: None,
            views: Vec::new(),
            has_host_pass: false,
            is_used_by_host: false,
            host_uses_warp_size: false,
            is_for_device_only: false,
            weight: 0,
        }
    }

    /// The prelude to try if this one will not do.
    pub(crate) fn next_prelude(&self) -> Option<Prelude> {
        match self.prelude {
            Prelude::Light => Some(Prelude::Hosted),
            Prelude::Hosted if !self.includes_runtime => Some(Prelude::Implied),
            Prelude::Hosted | Prelude::Implied => None,
        }
    }

    /// The file, made from this source for `view`, with this extension.
    pub(crate) fn file(&self, view: &View, extension: &str) -> Utf8PathBuf {
        self.folder.join(file_name(view, extension))
    }

    /// The file that holds the source's interface for `view`.
    pub(crate) fn interface(&self, view: &View) -> Utf8PathBuf {
        self.file(view, "json")
    }

    /// The object that its host pass ends in.
    pub(crate) fn host_object(&self) -> Utf8PathBuf {
        self.file(&View::Host, "o")
    }

    /// The file that asks for its template instances, if it has any. That is then what is
    /// compiled, with the source included ahead of it.
    pub(crate) fn instances_file(&self) -> Option<Utf8PathBuf> {
        (!self.source.instances.is_empty()).then(|| self.folder.join("instances.hip"))
    }

    /// What clang appends, with relocatable device code, to the symbols of internal kernels.
    pub(super) fn internal_suffix(&self) -> String {
        let [low @ .., _, _, _, _, _, _, _, _] = md5::compute(&self.cuid).0;
        format!(".intern.{:x}", u64::from_le_bytes(low))
    }
}

/// The sources whose device code is linked together, into one fat binary.
#[derive(Debug)]
pub(crate) struct PlannedModule<'a> {
    pub(crate) label: &'a str,
    pub(crate) units: &'a [Unit],
    pub(crate) cuid: String,
    folder: Utf8PathBuf,
    pub(crate) bundle: Utf8PathBuf,
}

impl<'a> PlannedModule<'a> {
    /// One module for each source or, with relocatable device code, one for them all.
    pub(crate) fn all(settings: &'a Settings, units: &'a [Unit]) -> Vec<Self> {
        let (name, out_dir) = (&settings.context.name, &settings.context.out_dir);
        if settings.rdc {
            return vec![Self {
                label: name,
                units,
                cuid: settings.id(),
                folder: settings.steps_dir().join("linked"),
                bundle: out_dir.join(format!("{name}.hipfb")),
            }];
        }
        let mut stems = std::collections::HashSet::new();
        let module = |unit: &'a Unit| {
            let stem = stem(&unit.source);
            let is_new = stems.insert(stem.to_lowercase());
            let stem = if is_new {
                &stem
            } else {
                unit.folder.file_name().unwrap_or(&stem)
            };
            Self {
                label: &unit.source.label,
                units: std::slice::from_ref(unit),
                cuid: unit.cuid.clone(),
                folder: unit.folder.clone(),
                bundle: out_dir.join(format!("{name}.{stem}.hipfb")),
            }
        };
        units.iter().map(module).collect()
    }

    pub(crate) fn symbols(&self) -> Symbols {
        Symbols::new(&self.cuid)
    }

    /// The file, made from this module for `view`, with this extension.
    pub(crate) fn file(&self, view: &View, extension: &str) -> Utf8PathBuf {
        self.folder.join(file_name(view, extension))
    }
}

/// The source's name up to its first dot, in characters that every tool takes.
fn stem(source: &Source) -> String {
    let name = source.path.file_name().unwrap_or_default().chars();
    let name = name.take_while(|&c| c != '.').take(64);
    name.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect()
}

fn file_name(view: &View, extension: &str) -> String {
    match view {
        // Windows allows no colon.
        View::Device(target) => format!("{target}.{extension}").replace(':', "_"),
        View::Host => format!("host.{extension}"),
    }
}
