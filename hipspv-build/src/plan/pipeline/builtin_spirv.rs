//! SPIR-V from the built-in headers: compile, then our own lowering.
//!
//! A source on its own takes one clang process. What that cannot do goes by way of LLVM's
//! assembly, where [`Task::Repair`] can get at it: always for the translator and for `-g`, and
//! otherwise only once the backend has failed, or has made what lowering cannot take.

use camino::Utf8PathBuf;

use super::recipe::{Libraries, Reading, Recipe, owned};
use super::spirv;
use crate::host_target::HostTarget;
use crate::plan::graph::Plan;
use crate::plan::image::{ANY_PLATFORM, Dialect, Image};
use crate::plan::optimizer::FOR_COOPERATING_THREADS;
use crate::plan::pass::Pass;
use crate::plan::step::{Stage, Step};
use crate::plan::task::Task;
use crate::toolchain::{BuiltinSpirv, Clang, Emitter};

/// The first version of SPIR-V with subgroup operations.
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

/// Keeps code that all lanes run together from being copied into both sides of a branch.
const IN_ONE_PLACE: [&str; 2] = ["-unswitch-threshold=0", "-jump-threading-threshold=0"];

/// Keeps each access to memory where the source has it. The optimiser takes a thread to be alone
/// between barriers, but the lanes of a warp see each other's stores at once.
const IN_SOURCE_ORDER: [&str; 6] = [
    // These reuse a load after a store to another address, or drop a store that is overwritten.
    "-enable-gvn-memdep=false",
    "-dse-memoryssa-scanlimit=0",
    "-memssa-check-limit=0",
    "-earlycse-mssa-optimization-cap=0",
    // These move accesses out of loops.
    "-licm-mssa-optimization-cap=0",
    "-disable-licm-promotion",
];

impl Recipe for BuiltinSpirv {
    fn host_flags(&self, host: &HostTarget) -> Vec<String> {
        spirv::host_flags(host)
    }

    fn offload_flag(&self, _: &Clang) -> String {
        spirv::OFFLOAD_FLAG.to_owned()
    }

    fn device_libraries(&self) -> Libraries {
        Libraries::none()
    }

    fn abi_flags(&self, _: &Reading) -> Vec<String> {
        Vec::new()
    }

    fn header_flags(&self, reading: &Reading) -> Vec<String> {
        reading.builtin_headers(None)
    }

    fn overriding_flags(&self, reading: &Reading) -> Vec<String> {
        let mut flags = spirv::debug_flags(spirv::wants_lines(reading.user_flags));
        // With hidden symbols, the backend does not say which are external.
        flags.extend(owned(&["-Xclang", "-fvisibility=default"]));
        if let Emitter::Llvm = self.emitter {
            // Every device pass has this, so that they can share precompiled headers.
            let triple = format!("spirv64v{VERSION}-{ANY_PLATFORM}");
            flags.extend(owned(&["-Xclang", "-triple", "-Xclang", &triple]));
        }
        flags
    }

    fn warp_size(&self, _: &[String]) -> Option<u32> {
        Some(spirv::WARP_SIZE)
    }

    fn image(&self, plan: &mut Plan, image: &Image) -> Utf8PathBuf {
        let names = extensions(&self.emitter, &image.compiler.clang);
        let dialect = Dialect {
            emitter: &self.emitter,
            version: VERSION,
            platform: ANY_PLATFORM,
            extensions: &names,
        };
        let (direct, assembly) = starts(plan, image, &dialect);
        let wants_lines = |pass: &Pass| spirv::wants_lines(&pass.parse.frontend.user_flags);
        let route = Route {
            has_lines: image.passes.iter().any(wants_lines),
            image,
            dialect,
            raw: direct.outputs[0].clone(),
        };
        let detour = route.by_repair(assembly.clone());
        let lower_repaired = Step {
            fallback: [
                route.fully_optimized(assembly),
                vec![route.lower_or_locate()],
            ]
            .concat(),
            ..route.lower(Vec::new())
        };
        if route.has_lines || matches!(self.emitter, Emitter::Translator(_)) {
            for step in detour {
                plan.add(step);
            }
            return plan.add(lower_repaired);
        }
        plan.add(Step {
            fallback: detour.clone(),
            ..direct
        });
        plan.add(Step {
            fallback: [detour, vec![lower_repaired]].concat(),
            ..route.lower(Vec::new())
        })
    }
}

/// The optimiser's flags, with `further` options for LLVM.
fn optimizer_flags(further: &[&'static str]) -> Vec<&'static str> {
    let options = [&LEFT_TO_DRIVERS[..], &IN_ONE_PLACE, further].concat();
    let options = options.into_iter().flat_map(|flag| ["-mllvm", flag]);
    options
        .chain(["-fno-vectorize", "-fno-slp-vectorize"])
        .collect()
}

/// What the compiler may use so that it neither crashes nor guesses; without the extension for
/// odd widths, the backend rounds them up. Lowering leaves no trace of any of them.
fn extensions(emitter: &Emitter, clang: &Clang) -> Vec<&'static str> {
    let mut names = vec![
        "+SPV_INTEL_function_pointers",
        "+SPV_INTEL_inline_assembly",
        "+SPV_INTEL_variable_length_array",
        "+SPV_KHR_bit_instructions",
    ];
    // Each emitter refuses a name that it does not know.
    let [intel_integers, long_composites, printf] = [
        "+SPV_INTEL_arbitrary_precision_integers",
        "+SPV_INTEL_long_composites",
        "+SPV_EXT_relaxed_printf_string_address_space",
    ];
    names.extend(match (emitter, clang.version) {
        (Emitter::Llvm, ..=20) => vec![intel_integers],
        (Emitter::Llvm, 21) => vec![intel_integers, long_composites],
        (Emitter::Llvm, _) => vec![
            "+SPV_ALTERA_arbitrary_precision_integers",
            long_composites,
            printf,
        ],
        (Emitter::Translator(_), ..=19) => {
            vec![intel_integers, "+SPV_INTEL_long_constant_composite", printf]
        }
        (Emitter::Translator(_), _) => vec![intel_integers, long_composites, printf],
    });
    // With these, the emitter says which products and sums may be fused.
    names.extend(match (emitter, clang.version) {
        (Emitter::Llvm, ..=21) => None,
        (Emitter::Llvm, _) => Some("+SPV_KHR_float_controls2"),
        (Emitter::Translator(_), _) => Some("+SPV_INTEL_fp_fast_math_mode"),
    });
    names
}

/// The step that makes the SPIR-V directly, and the one that makes LLVM's assembly instead.
/// It adds any earlier ones to the plan.
fn starts(plan: &mut Plan, image: &Image, dialect: &Dialect) -> (Step, Step) {
    let flags = optimizer_flags(&IN_SOURCE_ORDER);
    let ([pass], []) = (&image.passes[..], &image.libraries[..]) else {
        let bitcode = image.bitcode(plan, &flags);
        let linked = image.link(plan, "spirv64", &bitcode);
        return (
            image.emit(&linked, dialect, &image.file("raw.spv")),
            image.convert("spirv64", &linked, "-S", "ll"),
        );
    };
    let compile =
        |extension, mode: &[&str]| pass.compile(extension, |it| it.args(mode).args(&flags));
    // The driver knows no way from HIP to the backend, but the front end does.
    let allowed = format!("-spirv-ext={}", dialect.extensions.join(","));
    let one_process = [
        "-S",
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

/// The ways to the compiler's own SPIR-V, and on from there.
struct Route<'a> {
    image: &'a Image<'a>,
    dialect: Dialect<'a>,
    /// The file that they all make.
    raw: Utf8PathBuf,
    /// Whether the code has line tables, which must reach the image.
    has_lines: bool,
}

impl Route<'_> {
    /// The step `assembly`, and those that repair what it makes and turn that into SPIR-V.
    fn by_repair(&self, assembly: Step) -> Vec<Step> {
        let image = self.image;
        let mut steps = vec![assembly];
        let mut add = |next: &dyn Fn(&Step) -> Step| steps.push(next(&steps[steps.len() - 1]));
        if self.has_lines {
            let task = |input, output| Task::MarkLines { input, output };
            add(&|last| self.rewrite(last, "marked.ll", task));
        }
        let task = |input, output| Task::Repair { input, output };
        add(&|last| self.rewrite(last, "repaired.ll", task));
        if let Emitter::Translator(_) = self.dialect.emitter {
            add(&|last| image.convert("spirv64", &last.outputs[0], "-c", "repaired.bc"));
        }
        add(&|last| image.emit(&last.outputs[0], &self.dialect, &self.raw));
        steps
    }

    /// Like [`Self::by_repair`], but first runs the optimisations of memory that were held back.
    /// Without them, LLVM cannot find which function a virtual call goes to.
    fn fully_optimized(&self, assembly: Step) -> Vec<Step> {
        let image = self.image;
        let plain = self.rewrite(&assembly, "plain.ll", |input, output| Task::DropRestrict {
            input,
            output,
        });
        let (input, output) = (&plain.outputs[0], image.file("optimized.ll"));
        let command = (image
            .ir_command("spirv64")
            .args(["-O3", "-S", "-emit-llvm"]))
        .args(optimizer_flags(&FOR_COOPERATING_THREADS))
        .arg(input)
        .output(&output);
        let optimize = image.step(Stage::Emit, command, &output).inputs([input]);
        [vec![assembly, plain], self.by_repair(optimize)].concat()
    }

    /// The step that does `task` to what `earlier` makes.
    fn rewrite(
        &self,
        earlier: &Step,
        extension: &str,
        task: fn(Utf8PathBuf, Utf8PathBuf) -> Task,
    ) -> Step {
        let (input, output) = (&earlier.outputs[0], self.image.file(extension));
        let task = task(input.clone(), output.clone());
        self.image.step(Stage::Lower, task, &output).inputs([input])
    }

    fn lower(&self, line_tables: Vec<Utf8PathBuf>) -> Step {
        let output = self.image.file("spv");
        let task = Task::Lower {
            input: self.raw.clone(),
            line_tables,
            output: output.clone(),
        };
        self.image
            .step(Stage::Lower, task, &output)
            .inputs([&self.raw])
    }

    /// The last try at lowering. Only a refusal pays for the debug information that finds its line.
    fn lower_or_locate(&self) -> Step {
        let with_lines = |pass: &Pass| {
            pass.compile("lines.ll", |command| {
                command
                    .args(spirv::debug_flags(true))
                    .args(["-S", "-emit-llvm", "-w"])
                    .args(optimizer_flags(&[]))
            })
        };
        let mut fallback: Vec<Step> = self.image.passes.iter().map(with_lines).collect();
        let line_tables = fallback.iter().map(|step| step.outputs[0].clone());
        fallback.push(self.lower(line_tables.collect()));
        Step {
            fallback,
            ..self.lower(Vec::new())
        }
    }
}
