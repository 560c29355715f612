//! A small kernel to compile and run.

use std::fs;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use hipspv::abi::{Arg, OwnedModule};
use hipspv::{Device, Launch};
use hipspv_build::Build;
use hipspv_build::tooling::{self, WorkFolder};
use hipspv_format::target::Target;
use tempfile::TempDir;

use crate::standalone;

/// It needs the maths library, so that a broken one shows.
const SOURCE: &str = r#"#include <hip/hip_runtime.h>
extern "C" __global__ void trial(float *x) { x[threadIdx.x] = floorf(x[threadIdx.x]) + 1; }
"#;

/// A folder with the kernel, and what has been compiled from it.
pub(super) struct Trial {
    folder: Utf8PathBuf,
    _cleanup: TempDir,
}

impl Trial {
    pub(super) fn new() -> Result<Self> {
        let cleanup = TempDir::with_prefix("hipspv-")?;
        let folder = Utf8PathBuf::try_from(cleanup.path().to_owned())?;
        fs::write(folder.join("trial.hip"), SOURCE)?;
        fs::write(
            folder.join("cxx.hip"),
            format!("#include <array>\n{SOURCE}"),
        )?;
        Ok(Self {
            folder,
            _cleanup: cleanup,
        })
    }

    /// Compiles the kernel, and returns the warnings.
    pub(super) fn compile(&self, target: &Target) -> Result<Vec<String>> {
        self.build("trial.hip", target, &self.out_dir(target))
    }

    /// Compiles the kernel after a header of the C++ library.
    pub(super) fn compile_with_cxx(&self, target: &Target) -> Result<Vec<String>> {
        self.build("cxx.hip", target, &self.folder.join("cxx"))
    }

    fn build(&self, source: &str, target: &Target, out_dir: &Utf8Path) -> Result<Vec<String>> {
        let context = standalone::context("trial", &self.folder, out_dir, None)?;
        let mut build = Build::new();
        build.file(source).targets([target.to_string()]);
        Ok(tooling::build(&build, context, &|_| {})?.warnings)
    }

    /// The kernel's fat binary, if it has compiled for `target`.
    pub(super) fn bundle(&self, target: &Target) -> Option<Utf8PathBuf> {
        (WorkFolder::all_in(&self.out_dir(target)).first()?.bundles()).pop()
    }

    fn out_dir(&self, target: &Target) -> Utf8PathBuf {
        self.folder.join(target.to_string().replace(':', "_"))
    }
}

/// Runs the kernel in `fat_binary`, and checks what it computes.
pub(super) fn launch(device: Device, fat_binary: &[u8]) -> Result<()> {
    // SAFETY: the engine made the bundle.
    let module = unsafe { OwnedModule::new("trial", fat_binary) };
    let kernel = module.kernel(c"trial", "trial");

    let stream = device.stream()?;
    let mut x = stream.upload(&[0.5_f32, 1.5, 2.5, -0.5])?;
    // SAFETY: the kernel takes one pointer to floats, and touches an element for each thread.
    unsafe { kernel.launch(&stream, Launch::new(1, 4), [Arg::output(&&mut x)])? };
    let x = stream.download(&x)?;
    ensure!(
        x == [1.0, 2.0, 3.0, 0.0],
        "a kernel gave a wrong result: {x:?}"
    );
    Ok(())
}
