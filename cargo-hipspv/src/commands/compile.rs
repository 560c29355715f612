//! `cargo hipspv compile`.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use camino::Utf8PathBuf;
use hipspv_build::Build;
use hipspv_build::tooling::{self, HostTarget, Progress};

use crate::progress::Tracker;
use crate::{shell, standalone, toolchain};

/// Compile sources without a crate, into fat binaries, bindings and a host archive
#[derive(clap::Args)]
pub(crate) struct Compile {
    /// The HIP sources
    #[arg(required = true, value_name = "FILE")]
    files: Vec<Utf8PathBuf>,
    /// Device targets, such as `spirv64,gfx1100` [default: spirv64 and this machine's AMD GPUs]
    #[arg(long, value_name = "LIST")]
    pub(super) offload_arch: Vec<String>,
    /// Where to write `*.hipfb`, `NAME.rs` and the archive
    #[arg(long, value_name = "DIR")]
    out_dir: Utf8PathBuf,
    /// The library's name
    #[arg(long, default_value = "kernels")]
    name: String,
    /// The Rust target of the program that will hold the kernels [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<HostTarget>,
    /// Link device code across the sources
    #[arg(long)]
    rdc: bool,
    /// Compress the fat binaries that are for AMD alone
    #[arg(long)]
    compress: bool,
    /// Search DIR for headers
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<Utf8PathBuf>,
    /// Define a macro
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Print the plan as shell commands, and do not carry it out
    #[arg(long)]
    dry_run: bool,
    /// Show where the time went
    #[arg(long, conflicts_with = "dry_run")]
    timings: bool,
    /// Further flags for clang
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

impl Compile {
    pub(crate) fn run(self) -> Result<()> {
        toolchain::offer_setup()?;
        let build = self.build();
        let context = standalone::context(&self.name, ".".into(), &self.out_dir, self.target)?;
        if self.dry_run {
            return shell::print(tooling::plan(&build, context)?);
        }

        let tracker = Mutex::new(Tracker::default());
        let lock = || tracker.lock().unwrap_or_else(PoisonError::into_inner);
        let observe = |progress: &Progress| lock().observe(progress.clone());
        let library = tooling::build(&build, context, &observe)?;
        library.warnings.iter().for_each(shell::warn);

        let products = library.products;
        let files = (products.bundles.iter()).chain([&products.bindings, &products.archive]);
        for name in files.filter_map(|path| path.file_name()) {
            shell::status("Wrote", self.out_dir.join(name));
        }
        if self.timings {
            std::mem::take(&mut *lock()).print_timings()?;
        }
        Ok(())
    }

    fn build(&self) -> Build {
        let mut build = Build::new();
        (build.files(&self.files).includes(&self.include))
            .targets(&self.offload_arch)
            .rdc(self.rdc)
            .compress(self.compress);
        for definition in &self.define {
            build.define(definition, None);
        }
        for flag in &self.flags {
            build.flag(flag);
        }
        build
    }
}
