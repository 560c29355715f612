//! `amdgcnspirv`: SPIR-V that ROCm finishes compiling, and links with its libraries, at run time.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::Target;

use super::recipe::{Libraries, Reading, Recipe, owned};
use super::{amd, spirv};
use crate::host_target::HostTarget;
use crate::plan::command::Command;
use crate::plan::graph::Plan;
use crate::plan::image::Image;
use crate::plan::step::{Stage, Step};
use crate::plan::task::Task;
use crate::toolchain::{AmdSpirv, Clang, Emitter};

const TRIPLE: &str = "spirv64-amd-amdhsa";

impl Recipe for AmdSpirv {
    fn host_flags(&self, host: &HostTarget) -> Vec<String> {
        amd::host_flags(host)
    }

    fn offload_flag(&self, _: &Clang) -> String {
        format!("--offload-arch={}", Target::AmdSpirv)
    }

    fn device_libraries(&self) -> Libraries {
        Libraries::none()
    }

    fn abi_flags(&self, _: &Reading) -> Vec<String> {
        Vec::new()
    }

    fn header_flags(&self, reading: &Reading) -> Vec<String> {
        amd::header_flags(reading, self.rocm.as_ref(), None)
    }

    fn overriding_flags(&self, reading: &Reading) -> Vec<String> {
        // The backend refuses to import a hidden function, and all of ROCm's would be.
        let mut flags = owned(&["-fvisibility=default"]);
        if let Emitter::Llvm = self.emitter {
            flags.extend(spirv::backend_debug_flags(reading));
        }
        flags
    }

    fn warp_size(&self, _: &[String]) -> Option<u32> {
        None
    }

    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf {
        let bitcode = image.bitcode(plan, &[]);
        let linked = image.link(plan, TRIPLE, &bitcode);
        let command = match &self.emitter {
            Emitter::Translator(translator) => Command::new(translator).args([
                "--spirv-max-version=1.6",
                "--spirv-ext=+all",
                "--spirv-allow-unknown-intrinsics",
                "--spirv-lower-const-expr",
                "--spirv-preserve-auxdata",
                "--spirv-debug-info-version=nonsemantic-shader-200",
            ]),
            Emitter::Llvm => Command::new(&image.compiler.clang.path).args([
                "-cc1",
                &format!("-triple={TRIPLE}"),
                "-emit-obj",
                "-disable-llvm-optzns",
            ]),
        };
        let output = image.file("spv");
        let emit = |input: &Utf8Path| {
            let command = command.clone().arg(input).output(&output);
            image.step(Stage::Emit, command, &output).inputs([input])
        };

        let assembly = image.convert(TRIPLE, &linked, "-S", "ll");
        let (input, repaired) = (assembly.outputs[0].clone(), image.file("repaired.ll"));
        let repair = Task::RepairForAmd {
            input: input.clone(),
            output: repaired.clone(),
        };
        let repair = image.step(Stage::Lower, repair, &repaired).inputs([input]);
        let assemble = image.convert(TRIPLE, &repaired, "-c", "repaired.bc");
        let emit_repaired = emit(&assemble.outputs[0]);
        plan.add(Step {
            fallback: vec![assembly, repair, assemble, emit_repaired],
            ..emit(&linked)
        })
    }
}
