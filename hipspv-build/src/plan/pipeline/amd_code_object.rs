//! Machine code for one AMD processor. The steps are those that clang's driver would run.

use camino::Utf8PathBuf;
use hipspv_format::target::AmdTarget;

use super::amd;
use super::recipe::{Libraries, Reading, Recipe};
use crate::host_target::HostTarget;
use crate::plan::command::Command;
use crate::plan::graph::Plan;
use crate::plan::image::Image;
use crate::plan::optimizer::FOR_COOPERATING_THREADS;
use crate::plan::step::Stage;
use crate::toolchain::{AmdCodeObject, Clang};

impl Recipe for AmdCodeObject {
    fn host_flags(&self, host: &HostTarget) -> Vec<String> {
        amd::host_flags(host)
    }

    fn offload_flag(&self, _: &Clang) -> String {
        format!("--offload-arch={}", self.target)
    }

    fn device_libraries(&self) -> Libraries {
        let folder = &self.libraries.folder;
        let mut flags = vec![format!("--rocm-device-lib-path={folder}")];
        for file in &self.libraries.unasked {
            let path = folder.join(file);
            flags.extend(
                [
                    "-Xclang",
                    "-mlink-builtin-bitcode",
                    "-Xclang",
                    path.as_str(),
                ]
                .map(From::from),
            );
        }
        Libraries {
            path: Some(folder.clone()),
            flags,
        }
    }

    fn abi_flags(&self, reading: &Reading) -> Vec<String> {
        // The user's device libraries most likely have clang's default, and lld refuses a mix.
        if !reading.settings.device_libraries.is_empty() {
            return Vec::new();
        }
        let version = self.libraries.code_object_version;
        vec![format!("-mcode-object-version={version}")]
    }

    fn header_flags(&self, reading: &Reading) -> Vec<String> {
        let wave_size = self.warp_size(reading.user_flags);
        amd::header_flags(reading, self.rocm.as_ref(), wave_size)
    }

    fn overriding_flags(&self, _: &Reading) -> Vec<String> {
        Vec::new()
    }

    fn warp_size(&self, user_flags: &[String]) -> Option<u32> {
        // Processors from gfx10 on run 32 lanes unless told otherwise, and older ones 64.
        let choice = user_flags
            .iter()
            .rfind(|flag| flag.ends_with("wavefrontsize64"));
        let can_run_32 = self.target.processor.starts_with("gfx1");
        let runs_32 = can_run_32 && choice.is_none_or(|flag| flag.starts_with("-mno-"));
        Some(if runs_32 { 32 } else { 64 })
    }

    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf {
        let mut link = Command::new(&self.lld).args([
            "-flavor",
            "gnu",
            "-m",
            "elf64_amdgpu",
            "--no-undefined",
            "-shared",
        ]);
        let inputs = if image.settings.rdc {
            link = link.args(code_generation_flags(
                &self.target,
                &image.settings.flags.for_view(&image.view),
            ));
            image.bitcode(plan, &[])
        } else {
            // `-c` would run the linker too, from a third process.
            let to_object = |command: Command| command.arg("-S").xclang(["-emit-obj"]);
            let compile = image.passes[0].compile("o", to_object);
            vec![plan.add(compile)]
        };
        let output = image.file("hsaco");
        let link = link.arg("--threads=1").args(&inputs).output(&output);
        plan.add(image.step(Stage::Link, link, &output).inputs(inputs))
    }
}

/// With relocatable device code it is the linker that optimises and makes machine code.
fn code_generation_flags(target: &AmdTarget, user_flags: &[String]) -> Vec<String> {
    let level = user_flags
        .iter()
        .rev()
        .find_map(|flag| flag.strip_prefix("-O"));
    let level = match level {
        Some("0") => 0,
        Some("1" | "g" | "") => 1,
        Some("2" | "s" | "z") => 2,
        _ => 3,
    };
    let mut flags = vec![
        "-plugin-opt=-amdgpu-internalize-symbols".to_owned(),
        format!("-plugin-opt=mcpu={}", target.processor),
        format!("-plugin-opt=O{level}"),
        format!("--lto-CGO{level}"),
    ];
    let stated = target
        .features()
        .into_iter()
        .filter_map(|(name, state)| Some((name, state?)));
    let features: Vec<_> = stated
        .map(|(name, on)| format!("{}{name}", if on { '+' } else { '-' }))
        .collect();
    if !features.is_empty() {
        flags.push(format!("-plugin-opt=-mattr={}", features.join(",")));
    }
    let for_llvm = user_flags.windows(2).filter(|pair| pair[0] == "-mllvm");
    let for_llvm = FOR_COOPERATING_THREADS
        .into_iter()
        .chain(for_llvm.map(|pair| pair[1].as_str()));
    flags.extend(for_llvm.map(|option| format!("-plugin-opt={option}")));
    flags
}
