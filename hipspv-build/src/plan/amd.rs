//! Images for ROCm. The steps are those of clang's driver, which would run them one by one.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::AmdTarget;

use super::image::Image;
use super::optimizer::FOR_COOPERATING_THREADS;
use super::{Command, Planner, Stage, Step, Task};
use crate::toolchain::Backend;

const SPIRV_TRIPLE: &str = "spirv64-amd-amdhsa";

/// Plans a code object for one processor.
pub(super) fn code_object(
    planner: &mut Planner,
    image: &Image,
    target: &AmdTarget,
    lld: &Utf8Path,
) -> Utf8PathBuf {
    let mut link = Command::new(lld).args([
        "-flavor",
        "gnu",
        "-m",
        "elf64_amdgpu",
        "--no-undefined",
        "-shared",
    ]);
    let inputs = if planner.settings.rdc {
        link = link.args(code_generation_flags(
            target,
            &planner.settings.flags.for_view(&image.view),
        ));
        image.bitcode(planner, &[])
    } else {
        // `-c` would run the linker too, from a third process.
        let to_object = |command: Command| command.arg("-S").xclang(["-emit-obj"]);
        let compile = planner.compile(&image.module.units[0], &image.view, "o", to_object);
        vec![planner.add(compile)]
    };
    let output = image.file("hsaco");
    let link = link.arg("--threads=1").args(&inputs).output(&output);
    planner.add(image.step(Stage::Link, link, &output).inputs(inputs))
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

/// Plans the SPIR-V that ROCm finishes compiling, and links with its libraries, at run time.
pub(super) fn spirv(planner: &mut Planner, image: &Image) -> Utf8PathBuf {
    let bitcode = image.bitcode(planner, &[]);
    let linked = image.link(planner, SPIRV_TRIPLE, &bitcode);
    let command = match &image.compiler.backend {
        Backend::Translator(translator) => Command::new(translator).args([
            "--spirv-max-version=1.6",
            "--spirv-ext=+all",
            "--spirv-allow-unknown-intrinsics",
            "--spirv-lower-const-expr",
            "--spirv-preserve-auxdata",
            "--spirv-debug-info-version=nonsemantic-shader-200",
        ]),
        _ => Command::new(&image.compiler.clang.path).args([
            "-cc1",
            &format!("-triple={SPIRV_TRIPLE}"),
            "-emit-obj",
            "-disable-llvm-optzns",
        ]),
    };
    let output = image.file("spv");
    let emit = |input: &Utf8Path| {
        let command = command.clone().arg(input).output(&output);
        image.step(Stage::Emit, command, &output).inputs([input])
    };

    let assembly = image.convert(SPIRV_TRIPLE, &linked, "-S", "ll");
    let (input, repaired) = (assembly.outputs[0].clone(), image.file("repaired.ll"));
    let repair = Task::RepairForAmd {
        input: input.clone(),
        output: repaired.clone(),
    };
    let repair = image.step(Stage::Lower, repair, &repaired).inputs([input]);
    let assemble = image.convert(SPIRV_TRIPLE, &repaired, "-c", "repaired.bc");
    let emit_repaired = emit(&assemble.outputs[0]);
    planner.add(Step {
        fallback: vec![assembly, repair, assemble, emit_repaired],
        ..emit(&linked)
    })
}
