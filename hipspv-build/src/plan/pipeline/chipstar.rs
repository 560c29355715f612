//! SPIR-V by way of a chipStar install: link, its passes on the whole module, then emit.

use camino::Utf8PathBuf;

use super::recipe::{Libraries, Reading, Recipe, owned};
use super::spirv::{self, FIRST_WITH_DEBUG_INFORMATION};
use crate::host_target::HostTarget;
use crate::plan::command::Command;
use crate::plan::graph::Plan;
use crate::plan::image::{ANY_PLATFORM, Dialect, Image};
use crate::plan::step::Stage;
use crate::plan::task::Task;
use crate::toolchain::{ChipStarSpirv, Clang, Emitter};

/// The first clang that knows chipStar's own triple.
const FIRST_WITH_CHIPSTAR_TRIPLE: u32 = 22;

/// The extensions that chipStar's own clang allows.
const EXTENSIONS: [&str; 4] = [
    "+SPV_INTEL_function_pointers",
    "+SPV_INTEL_subgroups",
    "+SPV_KHR_bit_instructions",
    "+SPV_EXT_shader_atomic_float_add",
];

impl ChipStarSpirv {
    /// The install's triple. An older clang compiles for plain `spirv64`, which differs from that
    /// only in name.
    fn triple(&self, clang: &Clang) -> &str {
        if clang.version >= FIRST_WITH_CHIPSTAR_TRIPLE {
            &self.install.triple
        } else {
            "spirv64"
        }
    }

    /// What the emitter may use. It uses an extension only for code that it would otherwise refuse.
    fn extensions(&self, clang: &Clang) -> Vec<&'static str> {
        // The `assert` of chipStar 1.3 has its format outside the constant address space.
        let printf = "+SPV_EXT_relaxed_printf_string_address_space";
        // The passes of chipStar 1.2 leave the odd widths that the optimiser makes.
        let odd_widths = "+SPV_INTEL_arbitrary_precision_integers";
        // Each emitter refuses a name that it does not know.
        let further: &[&str] = match (&self.emitter, clang.version) {
            (Emitter::Translator(_), _) => &[printf, odd_widths],
            (Emitter::Llvm, ..=21) => &[],
            (Emitter::Llvm, ..FIRST_WITH_DEBUG_INFORMATION) => &[printf],
            (Emitter::Llvm, _) => &[printf, "+SPV_KHR_non_semantic_info"],
        };
        [&EXTENSIONS, further].concat()
    }
}

impl Recipe for ChipStarSpirv {
    fn host_flags(&self, host: &HostTarget) -> Vec<String> {
        spirv::host_flags(host)
    }

    fn offload_flag(&self, clang: &Clang) -> String {
        format!("--offload={}", self.triple(clang))
    }

    fn device_libraries(&self) -> Libraries {
        // The library's triple is not the module's if clang is too old to know it.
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

    fn overriding_flags(&self, reading: &Reading) -> Vec<String> {
        match self.emitter {
            Emitter::Llvm => spirv::backend_debug_flags(reading),
            Emitter::Translator(_) => spirv::debug_flags(false),
        }
    }

    fn warp_size(&self, _: &[String]) -> Option<u32> {
        Some(spirv::WARP_SIZE)
    }

    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf {
        let bitcode = image.bitcode(plan, &[]);
        let clang = &image.compiler.clang;
        let triple = self.triple(clang);
        let linked = image.link(plan, triple, &bitcode);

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
            platform: triple.split_once('-').map_or(ANY_PLATFORM, |(_, it)| it),
            extensions: &self.extensions(clang),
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
