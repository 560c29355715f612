//! From a module's sources to its image for one target: the steps that pipelines share.

use camino::{Utf8Path, Utf8PathBuf};

use super::clang;
use super::command::Command;
use super::graph::Plan;
use super::pass::Pass;
use super::step::{Action, Stage, Step};
use super::unit::PlannedModule;
use crate::settings::Settings;
use crate::toolchain::{Compiler, Emitter};
use crate::view::View;

/// One module for one target.
pub(super) struct Image<'a> {
    pub(super) settings: &'a Settings,
    pub(super) module: &'a PlannedModule<'a>,
    pub(super) compiler: &'a Compiler,
    pub(super) view: View,
    /// One for each of the module's sources.
    pub(super) passes: Vec<Pass<'a>>,
    /// The bitcode that device libraries add.
    pub(super) libraries: Vec<Utf8PathBuf>,
}

/// The end of a triple that is for no runtime in particular.
pub(super) const ANY_PLATFORM: &str = "unknown-unknown";

/// The SPIR-V that is asked for, and what it is asked of.
pub(super) struct Dialect<'a> {
    pub(super) emitter: &'a Emitter,
    pub(super) version: &'a str,
    /// The vendor and system that end the backend's triple.
    pub(super) platform: &'a str,
    /// The extensions that the emitter may use, each as `+NAME`.
    pub(super) extensions: &'a [&'a str],
}

impl Image<'_> {
    pub(super) fn file(&self, extension: &str) -> Utf8PathBuf {
        self.module.file(&self.view, extension)
    }

    pub(super) fn step(&self, stage: Stage, action: impl Into<Action>, output: &Utf8Path) -> Step {
        Step::new(stage, self.module.label, action, output).view(&self.view)
    }

    /// Plans the compiling of each source to bitcode. Returns those files and the libraries'.
    pub(super) fn bitcode(&self, plan: &mut Plan, flags: &[&str]) -> Vec<Utf8PathBuf> {
        // For some SPIR-V triples, the new driver would go on from `-c -emit-llvm` to link and emit.
        let to_bitcode = |command: Command| {
            let command = command.args(["-S", "-emit-llvm"]).xclang(["-emit-llvm-bc"]);
            command.args(flags)
        };
        let own = self
            .passes
            .iter()
            .map(|pass| plan.add(pass.compile("bc", to_bitcode)));
        own.chain(self.libraries.iter().cloned()).collect()
    }

    /// Clang, set to take LLVM's bitcode or assembly.
    pub(super) fn ir_command(&self, triple: &str) -> Command {
        // The driver of clang 23 takes chipStar's triple for offloading, and crashes on it
        // otherwise. So only the compiler proper is told of it.
        let for_driver = triple.strip_suffix("-chipstar").unwrap_or(triple);
        let real = (for_driver != triple).then_some(["-triple", triple]);
        clang::command(self.compiler)
            .xclang(real.into_iter().flatten())
            .args([
                &format!("--target={for_driver}"),
                "-nogpulib",
                "-Wno-override-module",
                "-Wno-linker-warnings",
            ])
            .args(["-c", "-x", "ir"])
    }

    /// Clang, set to take LLVM's code and not to optimise it. It stands in for `llvm-link` and
    /// `llc`, which not every clang comes with.
    pub(super) fn bitcode_command(&self, triple: &str) -> Command {
        self.ir_command(triple).xclang(["-disable-llvm-passes"])
    }

    /// The step that turns bitcode into assembly, or back.
    pub(super) fn convert(
        &self,
        triple: &str,
        input: &Utf8Path,
        mode: &str,
        extension: &str,
    ) -> Step {
        let output = self.file(extension);
        let command = self.bitcode_command(triple).args([mode, "-emit-llvm"]);
        let command = command.arg(input).output(&output);
        self.step(Stage::Emit, command, &output).inputs([input])
    }

    /// Plans the linking of `bitcode` into one file, if it is several.
    pub(super) fn link(
        &self,
        plan: &mut Plan,
        triple: &str,
        bitcode: &[Utf8PathBuf],
    ) -> Utf8PathBuf {
        let (first, rest) = bitcode.split_first().expect("a module has a source");
        if rest.is_empty() {
            return first.clone();
        }
        let output = self.file("linked.bc");
        let others = rest
            .iter()
            .flat_map(|path| ["-mlink-bitcode-file", path.as_str()]);
        let command = self
            .bitcode_command(triple)
            .arg("-emit-llvm")
            .arg(first)
            .xclang(others)
            .output(&output);
        plan.add(self.step(Stage::Link, command, &output).inputs(bitcode))
    }

    /// The step that turns `bitcode` into SPIR-V.
    pub(super) fn emit(&self, bitcode: &Utf8Path, dialect: &Dialect, output: &Utf8Path) -> Step {
        let extensions = dialect.extensions.join(",");
        let command = match dialect.emitter {
            Emitter::Translator(translator) => Command::new(translator)
                .arg(format!("--spirv-max-version={}", dialect.version))
                .arg(format!(
                    "--spirv-ext={}",
                    [&["-all"], dialect.extensions].concat().join(",")
                )),
            Emitter::Llvm => {
                let triple = format!("spirv64v{}-{}", dialect.version, dialect.platform);
                let command = self.bitcode_command(&triple);
                let allowed = ["-mllvm".to_owned(), format!("-spirv-ext={extensions}")];
                // Clang 20 has the backend, but would call the translator.
                let is_optional = self.compiler.clang.version <= 20;
                let command = command.args(is_optional.then_some("-fintegrated-objemitter"));
                command.args(allowed.into_iter().filter(|_| !extensions.is_empty()))
            }
        };
        self.step(Stage::Emit, command.arg(bitcode).output(output), output)
            .inputs([bitcode])
    }
}
