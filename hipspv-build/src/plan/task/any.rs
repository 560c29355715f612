//! Every kind of task, and what does it.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::bundle;
use hipspv_format::target::Target;

use super::bind::Bind;
use super::error::TaskError;
use super::read::Read;
use super::seal::Seal;
use super::text::Text;
use crate::host::{self, Symbols};
use crate::host_target::HostTarget;
use crate::json;
use crate::lines::{self, Lines};
use crate::{files, lower};

/// A step that needs no process. Like a command, it holds all that its result depends on but
/// the contents of files, and it can be written down.
#[derive(Clone, Debug)]
pub(crate) enum Task {
    Read(Read),
    Repair {
        input: Utf8PathBuf,
        output: Utf8PathBuf,
    },
    RepairForAmd {
        input: Utf8PathBuf,
        output: Utf8PathBuf,
    },
    DropRestrict {
        input: Utf8PathBuf,
        output: Utf8PathBuf,
    },
    MarkLines {
        input: Utf8PathBuf,
        output: Utf8PathBuf,
    },
    Lower {
        input: Utf8PathBuf,
        /// LLVM assembly of the same sources, in which to find the line of an error.
        line_tables: Vec<Utf8PathBuf>,
        output: Utf8PathBuf,
    },
    MarkForChipStar {
        input: Utf8PathBuf,
        output: Utf8PathBuf,
    },
    Bundle {
        images: Vec<(Text<Target>, Utf8PathBuf)>,
        /// The same images as clang's bundler compressed them, if that was asked for.
        compressed: Option<Utf8PathBuf>,
        output: Utf8PathBuf,
    },
    Bind(Bind),
    Seal(Seal),
    Archive {
        host: Text<HostTarget>,
        /// Each module's ID and bundle.
        modules: Vec<(String, Utf8PathBuf)>,
        objects: Vec<Utf8PathBuf>,
        output: Utf8PathBuf,
    },
}

json::choice!(Task {
    Read(task),
    Repair { input, output },
    RepairForAmd { input, output },
    DropRestrict { input, output },
    MarkLines { input, output },
    Lower { input, line_tables, output },
    MarkForChipStar { input, output },
    Bundle { images, compressed, output },
    Bind(task),
    Seal(task),
    Archive { host, modules, objects, output },
});

impl Task {
    /// Does the task. One that parses C++ takes `extra_args` too, and returns the files that it
    /// read if its result may be kept.
    pub(crate) fn run(&self, extra_args: &[String]) -> Result<Option<Vec<Utf8PathBuf>>, TaskError> {
        match self {
            Self::Read(read) => return read.run(extra_args),
            Self::Repair { input, output } => {
                files::write(output, lower::repair(&files::read_text(input)?))?;
            }
            Self::RepairForAmd { input, output } => {
                files::write(output, lower::repair_for_amd(&files::read_text(input)?))?;
            }
            Self::DropRestrict { input, output } => {
                files::write(output, lower::without_restrict(&files::read_text(input)?))?;
            }
            Self::MarkLines { input, output } => {
                files::write(output, lines::mark(&files::read_text(input)?))?;
            }
            Self::Lower {
                input,
                line_tables,
                output,
            } => {
                let assemblies = line_tables
                    .iter()
                    .filter_map(|it| files::read_text(it).ok());
                let mut raw = files::read(input)?;
                let lines = Lines::take(&mut raw);
                let lowered = lower::lower(&raw).map_err(|error| error.locate(assemblies))?;
                files::write(output, lines.annotate(lowered))?;
            }
            Self::MarkForChipStar { input, output } => {
                files::write(output, lower::mark_for_chipstar(&files::read(input)?)?)?
            }
            Self::Bundle {
                images,
                compressed,
                output,
            } => {
                files::write(output, bundle_of(images, compressed.as_deref())?)?;
            }
            Self::Bind(bind) => bind.run()?,
            Self::Seal(seal) => seal.run()?,
            Self::Archive {
                host,
                modules,
                objects,
                output,
            } => {
                let modules = modules
                    .iter()
                    .map(|(cuid, bundle)| (Symbols::new(cuid), bundle.as_path()));
                let objects: Vec<_> = objects.iter().map(Utf8PathBuf::as_path).collect();
                host::write_archive(&host.0, &modules.collect::<Vec<_>>(), &objects, output)?;
            }
        }
        Ok(None)
    }
}

fn bundle_of(
    images: &[(Text<Target>, Utf8PathBuf)],
    compressed: Option<&Utf8Path>,
) -> Result<Vec<u8>, TaskError> {
    let contents = images.iter().map(|(_, path)| files::read(path));
    let contents = contents.collect::<Result<Vec<_>, _>>()?;
    // The runtime must see whether a module can report a failed assertion, and it cannot look
    // into a compressed bundle.
    let name = hipspv_format::fault::VARIABLE.to_bytes();
    let can_fault = |image: &Vec<u8>| image.windows(name.len()).any(|window| window == name);
    if let Some(path) = compressed.filter(|_| !contents.iter().any(can_fault)) {
        return Ok(files::read(path)?);
    }
    let images = images.iter().zip(&contents);
    let images: Vec<_> = images
        .map(|((target, _), image)| (&target.0, image.as_slice()))
        .collect();
    Ok(bundle::write(&images)?)
}
