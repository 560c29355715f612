//! `cargo hipspv emit`.

use anyhow::{Result, bail};
use hipspv_build::tooling::{CompileCommand, WorkFolder};
use xshell::Shell;

use crate::binary::{self, ImageFormat, Selection};
use crate::cargo::{Packages, Prebuilt};
use crate::shell;

/// Show the assembly, LLVM IR or SPIR-V of a crate's kernels
#[derive(clap::Args)]
pub(crate) struct Emit {
    form: Form,
    /// Only this kernel: its name, a template's name, or its symbol
    kernel: Option<String>,
    #[command(flatten)]
    packages: Packages,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// The machine code for each AMD target
    Asm,
    /// What clang makes of each source for each target
    LlvmIr,
    /// The SPIR-V that the program holds
    Spirv,
}

impl Emit {
    pub(crate) fn run(self) -> Result<()> {
        let packages = self.packages.with_kernels()?;
        let built = self.packages.check(&packages, Prebuilt::Bypass)?;
        built.result?;
        let selection = Selection {
            targets: Vec::new(),
            kernel: self.kernel,
        };
        let mut texts = Vec::new();
        for (library, _) in &built.libraries {
            texts.extend(match self.form {
                Form::Asm => images(library, ImageFormat::AmdCodeObject, &selection)?,
                Form::Spirv => images(library, ImageFormat::Spirv, &selection)?,
                Form::LlvmIr => llvm_ir(library, &selection)?,
            });
        }

        if texts.is_empty() {
            let what = (selection.kernel).map_or("kernel".to_owned(), |k| format!("kernel `{k}`"));
            match self.form {
                Form::Asm => {
                    bail!("no {what} is built for an AMD target; `--offload-arch` sets the targets")
                }
                Form::Spirv => {
                    bail!("no {what} is built for spirv64; `--offload-arch` sets the targets")
                }
                Form::LlvmIr => bail!("no {what} is compiled from source"),
            }
        }
        texts.iter().try_for_each(shell::print)
    }
}

fn images(library: &WorkFolder, format: ImageFormat, selection: &Selection) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for bundle in library.bundles() {
        binary::for_each_image(&binary::map(&bundle)?, |_, image| {
            if image.format == format
                && let Some(text) = selection.disassemble(&image)?
            {
                let name = bundle.file_stem().unwrap_or_default();
                texts.push(format!("; {name} for {}\n{text}\n", image.label()));
            }
            Ok(())
        })?;
    }
    Ok(texts)
}

fn llvm_ir(library: &WorkFolder, selection: &Selection) -> Result<Vec<String>> {
    let sh = Shell::new()?;
    let mut texts = Vec::new();
    for command in library.compile_commands() {
        let CompileCommand {
            directory,
            file,
            arguments,
        } = command;
        sh.change_dir(directory);
        let clang = sh.cmd(&arguments[0]).args(&arguments[1..]);
        let module = clang.args(["-w", "-S", "-emit-llvm", "-o", "-"]).read()?;
        let text = match &selection.kernel {
            None => module,
            Some(name) => {
                let triple = module
                    .lines()
                    .find(|line| line.starts_with("target triple"));
                let kernels = definitions(&module, name);
                if kernels.is_empty() {
                    continue;
                }
                format!("{}\n{kernels}", triple.unwrap_or_default())
            }
        };
        texts.push(format!("; {file}\n{text}\n"));
    }
    Ok(texts)
}

/// The definitions in an LLVM module of the kernels that `name` means.
fn definitions(module: &str, name: &str) -> String {
    let functions = module.split("\ndefine ").skip(1).filter_map(|rest| {
        let (function, _) = rest.split_once("\n}")?;
        let (attributes, signature) = function.split_once('@')?;
        let symbol = signature.split('(').next()?;
        let is_meant = attributes.contains("_kernel ") && binary::is_named(symbol, name);
        is_meant.then(|| format!("\ndefine {function}\n}}\n"))
    });
    functions.collect()
}
