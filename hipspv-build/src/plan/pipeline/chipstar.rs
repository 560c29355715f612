//! SPIR-V by way of a chipStar install: link, its passes on the whole module, then emit.

use camino::Utf8PathBuf;

use super::recipe::{Libraries, Reading, Recipe, owned};
use super::spirv;
use crate::host_target::HostTarget;
use crate::plan::command::Command;
use crate::plan::graph::Plan;
use crate::plan::image::{Dialect, Image};
use crate::plan::step::Stage;
use crate::plan::task::Task;
use crate::toolchain::{ChipStarSpirv, Clang};

/// The first clang that knows chipStar's own triple.
const FIRST_WITH_CHIPSTAR_TRIPLE: u32 = 22;

/// All that chipStar's runtime and its drivers are known to take.
const EXTENSIONS: &[&str] = &[
    "+SPV_INTEL_function_pointers",
    "+SPV_INTEL_subgroups",
    "+SPV_EXT_shader_atomic_float_add",
];

impl Recipe for ChipStarSpirv {
    fn host_flags(&self, host: &HostTarget) -> Vec<String> {
        spirv::host_flags(host)
    }

    fn offload_flag(&self, clang: &Clang) -> String {
        if clang.version >= FIRST_WITH_CHIPSTAR_TRIPLE {
            format!("--offload={}", self.install.triple)
        } else {
            spirv::OFFLOAD_FLAG.to_owned()
        }
    }

    fn device_libraries(&self) -> Libraries {
        // An older clang compiles for plain `spirv64`, which differs from chipStar's triple only
        // in name.
        let mut flags = owned(&["-nogpulib", "-Wno-linker-warnings"]);
        let file = self.device_library.as_str();
        flags.extend(owned(&[
            "-Xclang",
            "-mlink-builtin-bitcode",
            "-Xclang",
            file,
        ]));
        Libraries {
            path: Some(file.into()),
            flags,
        }
    }

    fn abi_flags(&self, _: &Reading) -> Vec<String> {
        Vec::new()
    }

    fn header_flags(&self, _: &Reading) -> Vec<String> {
        // With `--hip-path`, a distribution's ROCm headers would win in a host pass.
        let folder = self.install.root.join("include");
        let mut flags = owned(&["-nogpuinc", "-isystem", folder.as_str()]);
        flags.extend_from_slice(&self.install.flags);
        flags
    }

    fn overriding_flags(&self) -> Vec<String> {
        owned(&[spirv::NO_DEBUG_INFORMATION])
    }

    fn warp_size(&self, _: &[String]) -> Option<u32> {
        Some(spirv::WARP_SIZE)
    }

    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf {
        let bitcode = image.bitcode(plan, &[]);
        let linked = image.link(plan, "spirv64", &bitcode);

        let lowered = image.file("lowered.bc");
        let passes = Command::new(&self.opt)
            .args([
                linked.as_str(),
                "-load-pass-plugin",
                self.pass_plugin.as_str(),
                "-passes=hip-post-link-passes",
            ])
            .output(&lowered);
        plan.add(
            image
                .step(Stage::Lower, passes, &lowered)
                .inputs([linked])
                .tools([&self.pass_plugin]),
        );

        let dialect = Dialect {
            emitter: &self.emitter,
            version: self.install.spirv_version(),
            extensions: EXTENSIONS,
        };
        let input = plan.add(image.emit(&lowered, &dialect, &image.file("raw.spv")));

        let output = image.file("spv");
        let mark = Task::MarkForChipStar {
            input: input.clone(),
            output: output.clone(),
        };
        plan.add(image.step(Stage::Lower, mark, &output).inputs([input]))
    }
}
