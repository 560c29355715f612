//! Host code: compile to LLVM IR, seal the whole library's, then make objects of it.
//!
//! None of it waits for device code, to which host code refers by name alone.

use camino::Utf8PathBuf;

use super::clang;
use super::command::Command;
use super::planner::Planner;
use super::step::{Stage, Step};
use super::task::{Seal, SealedFile, Task, Text};
use super::unit::{PlannedModule, Unit};
use crate::view::View;

impl Planner<'_> {
    /// Plans an object for each source that has a host pass.
    pub(super) fn host_code(&mut self, modules: &[PlannedModule]) -> Vec<Utf8PathBuf> {
        let mut units = Vec::new();
        let mut files = Vec::new();
        for module in modules {
            for unit in module.units.iter().filter(|unit| unit.has_host_pass) {
                units.push(unit);
                files.push(SealedFile {
                    module: module.cuid.clone(),
                    input: self.host_ir(unit),
                    output: unit.file(&View::Host, "sealed.ll"),
                });
            }
        }
        if files.is_empty() {
            return Vec::new();
        }
        let sealed = self.seal(&units, files);
        let sealed = units.into_iter().zip(sealed);
        sealed
            .map(|(unit, ir)| self.host_object(unit, ir))
            .collect()
    }

    fn host_ir(&mut self, unit: &Unit) -> Utf8PathBuf {
        // With no device job, the driver of clang 19 keeps the ID from the front end.
        let cuid = format!("-cuid={}", unit.cuid);
        let to_ir = |command: Command| {
            command
                .args(["-fno-lto", "-S", "-emit-llvm"])
                .xclang([cuid])
        };
        let step = self.pass(unit, &View::Host).compile("ll", to_ir);
        self.add(step)
    }

    fn seal(&mut self, units: &[&Unit], files: Vec<SealedFile>) -> Vec<Utf8PathBuf> {
        let settings = self.settings;
        let interfaces = units
            .iter()
            .flat_map(|unit| unit.views.iter().map(|view| unit.interface(view)));
        let interfaces: Vec<_> = interfaces.collect();
        let inputs = files
            .iter()
            .map(|file| &file.input)
            .chain(&interfaces)
            .cloned()
            .collect();
        let outputs: Vec<_> = files.iter().map(|file| file.output.clone()).collect();
        let task = Task::Seal(Seal {
            host: Text(settings.context.host.clone()),
            prefix: settings.symbol_prefix(),
            links_runtime: settings.link_runtime.is_some(),
            interfaces,
            files,
        });
        let step = Step::new(Stage::Lower, &settings.context.name, task, &outputs[0]);
        self.add(Step {
            inputs,
            outputs: outputs.clone(),
            ..step.view(&View::Host)
        });
        outputs
    }

    fn host_object(&mut self, unit: &Unit, ir: Utf8PathBuf) -> Utf8PathBuf {
        let output = unit.host_object();
        let command = clang::command(self.toolchain.compiler(&View::Host))
            .arg(self.settings.context.host.clang_flag())
            .arg("-O3")
            .args(&self.toolchain.cxx.host_flags)
            .args(clang::user_flags(self.settings, unit, &View::Host))
            // The IR has been optimised, and instrumented if that was asked for.
            .xclang(["-disable-llvm-passes"])
            .args(["-fno-lto", "-c", "-x", "ir", ir.as_str()])
            .output(&output);
        let step = Step::new(Stage::Emit, &unit.source.label, command, &output);
        self.add(
            step.view(&View::Host)
                .inputs([ir])
                .inputs(&self.settings.flag_files),
        )
    }
}
