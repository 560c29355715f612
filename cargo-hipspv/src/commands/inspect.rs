//! `cargo hipspv inspect`.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::Target;

use crate::binary::{self, Report, Selection};
use crate::shell;

/// List the fat binaries, targets and kernels in a file
#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// An executable, library, archive, object, bundle or device image
    file: Utf8PathBuf,
    /// Print JSON instead of a table
    #[arg(long, group = "action")]
    json: bool,
    /// Print the code of each image
    #[arg(short, long, group = "action")]
    disassemble: bool,
    /// Write each image to a file in DIR
    #[arg(short = 'x', long, value_name = "DIR", group = "action")]
    extract: Option<Utf8PathBuf>,
    /// Only the images for these targets
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    offload_arch: Vec<Target>,
    /// Only this kernel: its name, a template's name, or its symbol
    #[arg(long, value_name = "NAME", conflicts_with = "extract")]
    kernel: Option<String>,
}

impl Inspect {
    pub(crate) fn run(self) -> Result<()> {
        let file = binary::map(&self.file)?;
        let selection = Selection {
            targets: self.offload_arch,
            kernel: self.kernel,
        };
        let result = if let Some(folder) = &self.extract {
            extract(&file, &selection, folder)
        } else if self.disassemble {
            disassemble(&file, &selection)
        } else {
            Report::of_selection(&file, &selection).and_then(|report| match self.json {
                true => shell::print_json(&report),
                false => shell::print(shell::align(&report.to_string())?),
            })
        };
        result.with_context(|| format!("cannot inspect {}", self.file))
    }
}

const NO_MATCH: &str =
    "it has no such device code; run `inspect` with no options to see what it has";

fn disassemble(file: &[u8], selection: &Selection) -> Result<()> {
    let mut any = false;
    binary::for_each_image(file, |number, image| {
        let Some(text) = selection.disassemble(&image)? else {
            return Ok(());
        };
        any = true;
        shell::print(format!(
            "; fat binary {number}, {}\n{text}\n",
            image.label()
        ))
    })?;
    ensure!(any, NO_MATCH);
    Ok(())
}

fn extract(file: &[u8], selection: &Selection, folder: &Utf8Path) -> Result<()> {
    let mut written = HashSet::new();
    binary::for_each_image(file, |number, image| {
        if !selection.has(&image) {
            return Ok(());
        }
        let path = folder.join(format!("{number}-{}", image.file_name()));
        ensure!(
            written.insert(path.clone()),
            "fat binary {number} has two images for {}",
            image.label()
        );
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, image.data))
            .with_context(|| format!("cannot write {path}"))?;
        shell::print(format!("{path}\n"))
    })?;
    ensure!(!written.is_empty(), NO_MATCH);
    Ok(())
}
