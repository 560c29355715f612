//! SPIR-V from the built-in headers: compile, then our own lowering.
//!
//! A source on its own takes one clang process. What that cannot do goes by way of LLVM's
//! assembly, where [`Task::Repair`] can get at it: always for the translator, and for LLVM's
//! backend only once it has failed, or has made what lowering cannot take.

use camino::Utf8PathBuf;

use super::image::{Dialect, Image};
use super::{Command, Planner, Stage, Step, Task};
use crate::toolchain::{Backend, Compiler};

/// The first with subgroup operations.
const VERSION: &str = "1.3";

/// Optimisations whose results SPIR-V cannot hold, or holds badly. Drivers run them anyway, and
/// know what suits the device.
const LEFT_TO_DRIVERS: [&str; 5] = [
    // Turns loops into calls to `strlen`, and into a `memset` that is then done byte by byte.
    "-disable-loop-idiom-all",
    // Sums a loop in integers of 65 bits and more.
    "-replexitval=never",
    // Makes vectors of lengths that SPIR-V lacks.
    "-disable-vector-combine",
    // These two prepare loops and addresses for a machine that the backend knows nothing of.
    "-disable-lsr",
    "-disable-cgp",
];

/// The flags that every device pass needs, so that they can share precompiled headers.
pub(super) fn frontend_flags(command: Command, compiler: &Compiler) -> Command {
    // With hidden symbols, the backend does not say which are external.
    let command = command.xclang(["-fvisibility=default"]);
    match compiler.backend {
        Backend::Spirv => command.xclang(["-triple", &triple()]),
        _ => command,
    }
}

fn triple() -> String {
    format!("spirv64v{VERSION}-unknown-unknown")
}

fn optimizer_flags() -> Vec<&'static str> {
    let passes = LEFT_TO_DRIVERS
        .into_iter()
        .flat_map(|flag| ["-mllvm", flag]);
    passes
        .chain(["-fno-vectorize", "-fno-slp-vectorize"])
        .collect()
}

/// What the compiler may use so that it neither crashes nor guesses; without the extension for
/// odd widths, the backend rounds them up. Lowering leaves no trace of any of them.
fn extensions(compiler: &Compiler) -> Vec<&'static str> {
    let mut names = vec![
        "+SPV_INTEL_function_pointers",
        "+SPV_INTEL_inline_assembly",
        "+SPV_INTEL_variable_length_array",
        "+SPV_KHR_bit_instructions",
    ];
    // Each refuses a name that it does not know.
    let [intel_integers, long_composites, printf] = [
        "+SPV_INTEL_arbitrary_precision_integers",
        "+SPV_INTEL_long_composites",
        "+SPV_EXT_relaxed_printf_string_address_space",
    ];
    names.extend(match (&compiler.backend, compiler.clang.version) {
        (Backend::Spirv, ..=20) => vec![intel_integers],
        (Backend::Spirv, 21) => vec![intel_integers, long_composites],
        (Backend::Spirv, _) => vec![
            "+SPV_ALTERA_arbitrary_precision_integers",
            long_composites,
            printf,
        ],
        (_, ..=19) => vec![intel_integers, "+SPV_INTEL_long_constant_composite", printf],
        _ => vec![intel_integers, long_composites, printf],
    });
    names
}

pub(super) fn spirv(planner: &mut Planner, image: &Image) -> Utf8PathBuf {
    let (direct, detour) = routes(planner, image);
    let (input, output) = (direct.outputs[0].clone(), image.file("spv"));

    // Only a refusal pays for the debug information that finds its line.
    let with_lines = |unit| {
        planner.compile(unit, &image.view, "lines.ll", |command| {
            // The driver gives SPIR-V no debug information.
            let command = command.xclang(["-debug-info-kind=line-tables-only"]);
            command
                .args(["-S", "-emit-llvm", "-w"])
                .args(optimizer_flags())
        })
    };
    let mut fallback: Vec<Step> = image.module.units.iter().map(with_lines).collect();
    let lower = |line_tables| {
        let (input, written) = (input.clone(), output.clone());
        let task = Task::Lower {
            input: input.clone(),
            line_tables,
            output: written,
        };
        image.step(Stage::Lower, task, &output).inputs([input])
    };
    fallback.push(lower(
        fallback
            .iter()
            .map(|step| step.outputs[0].clone())
            .collect(),
    ));
    let lower_repaired = Step {
        fallback,
        ..lower(Vec::new())
    };
    if let Backend::Translator(_) = image.compiler.backend {
        for step in detour {
            planner.add(step);
        }
        return planner.add(lower_repaired);
    }
    planner.add(Step {
        fallback: detour.clone(),
        ..direct
    });
    planner.add(Step {
        fallback: [detour, vec![lower_repaired]].concat(),
        ..lower(Vec::new())
    })
}

/// The last step towards the compiler's own SPIR-V, and the steps that make the same file by way
/// of repair. It adds any earlier ones to the plan.
fn routes(planner: &mut Planner, image: &Image) -> (Step, Vec<Step>) {
    let names = extensions(image.compiler);
    let dialect = Dialect {
        version: VERSION,
        extensions: &names,
    };
    let (direct, assembly) = match (image.module.units, &image.libraries[..]) {
        ([unit], []) => {
            let mut compile = |extension, mode: &[&str]| {
                planner.compile(unit, &image.view, extension, |it| {
                    it.args(mode).args(optimizer_flags())
                })
            };
            // The driver knows no way from HIP to the backend, but the front end does.
            let allowed = format!("-spirv-ext={}", names.join(","));
            let one_process = [
                "-c",
                "-emit-llvm",
                "-Xclang",
                "-emit-obj",
                "-mllvm",
                &allowed,
            ];
            (
                compile("raw.spv", &one_process),
                compile("ll", &["-S", "-emit-llvm"]),
            )
        }
        _ => {
            let bitcode = image.bitcode(planner, &optimizer_flags());
            let linked = image.link(planner, "spirv64", &bitcode);
            (
                image.emit(&linked, &dialect, &image.file("raw.spv")),
                image.convert("spirv64", &linked, "-S", "ll"),
            )
        }
    };

    let output = &direct.outputs[0];
    let (input, repaired) = (assembly.outputs[0].clone(), image.file("repaired.ll"));
    let repair = Task::Repair {
        input: input.clone(),
        output: repaired.clone(),
    };
    let mut detour = vec![
        assembly,
        image.step(Stage::Lower, repair, &repaired).inputs([input]),
    ];
    if let Backend::Translator(_) = image.compiler.backend {
        let assemble = image.convert("spirv64", &repaired, "-c", "repaired.bc");
        let translate = image.emit(&assemble.outputs[0], &dialect, output);
        detour.extend([assemble, translate]);
    } else {
        detour.push(image.emit(&repaired, &dialect, output));
    }
    (direct, detour)
}
