//! AMD's emulator, rocjitsu, which runs AMD code under the real `libamdhip64` with no GPU.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell};

use crate::{suites, tools};

/// Names the folder that the emulator is installed in.
pub(crate) const VARIABLE: &str = "HIPSPV_TEST_EMULATOR";

/// A processor with 32 lanes and one with 64, and the emulator's description of each.
pub(crate) const GPUS: [(&str, &str); 2] = [
    ("gfx1100", "gfx1100_w7900.json"),
    ("gfx942", "gfx942_cdna3_kmd.json"),
];

pub(crate) struct Emulator {
    prefix: PathBuf,
}

impl Emulator {
    pub(crate) fn from_env() -> Option<Self> {
        let prefix = env::var_os(VARIABLE).filter(|prefix| !prefix.is_empty())?;
        let prefix = std::path::absolute(prefix).ok()?;
        Some(Self { prefix })
    }

    /// Makes `cargo test` build for all of [`GPUS`], and run on the one with this description.
    pub(crate) fn select<'a>(&self, sh: &Shell, test: Cmd<'a>, gpu: &str) -> Result<Cmd<'a>> {
        let program = self.prefix.join("bin/rocjitsu");
        let description = self.prefix.join("share/rocjitsu/configs").join(gpu);
        for file in [&program, &description] {
            let name = file.display();
            ensure!(file.is_file(), "{VARIABLE} is set, but there is no {name}");
        }
        // A list of strings is written alike in JSON and TOML.
        let runner = serde_json::json!([program, "--config", description, "--"]);
        let folder = suites::target_folder(sh, "for-emulator");
        Ok(test
            .arg(format!("--config=target.'cfg(all())'.runner={runner}"))
            // The emulator has one thread, so tests gain nothing by running side by side.
            .args(["--", "--test-threads=1"])
            .env("CARGO_TARGET_DIR", &folder)
            .env("ROCJITSU_RUNTIME_DIR", folder.join("rocjitsu"))
            .env("HIPSPV_TARGETS", GPUS.map(|(name, _)| name).join(" "))
            .env("ROCM_PATH", tools::test_tool("rocm")?)
            .envs([("HIPSPV_SDK", "builtin"), ("HIPSPV_BACKEND", "rocm")])
            // Copies then run as kernels, which is how the suites have been tried.
            .env("HSA_ENABLE_SDMA", "0"))
    }
}
