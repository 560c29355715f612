//! The steps that read a source.

use super::clang::prefix_map;
use super::command::Command;
use super::step::{Parse, Stage, Step};
use super::task::{Read, Task};
use super::unit::Unit;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::view::View;

/// One source, as the compiler sees it for one target or for the host.
pub(crate) struct Pass<'a> {
    pub(super) settings: &'a Settings,
    pub(super) toolchain: &'a Toolchain,
    pub(super) unit: &'a Unit,
    pub(super) view: View,
    pub(super) parse: Parse,
}

impl Pass<'_> {
    /// The step that reads the source's interface.
    pub(crate) fn read(&self) -> Step {
        let (unit, root) = (self.unit, &self.settings.context.root);
        let compiler = self.toolchain.compiler(&self.view);
        // libclang is a library: it must be told where its driver would have been.
        let command = self
            .command()
            .args(["-ccc-install-dir", compiler.clang.bin_dir.as_str()])
            .args(["-resource-dir", compiler.clang.resource_dir.as_str()])
            .args(["-working-directory", root.as_str()]);
        let output = unit.interface(&self.view);
        let task = Task::Read(Read {
            libclang: compiler.libclang.clone(),
            root: root.clone(),
            source: self.parse.source.clone(),
            args: command.args,
            may_fail: unit.next_prelude().is_some()
                || self.view == View::Host && !unit.has_host_pass,
            output: output.clone(),
        });
        let step = Step::new(Stage::Read, &unit.source.label, task, &output);
        let mut step = self.parsing(step.tools([&compiler.libclang, &compiler.clang.path]));
        if self.parse.precompiled.is_some() {
            // A libclang from another build than its clang refuses the precompiled headers.
            let parse = Parse {
                precompiled: None,
                ..self.parse.clone()
            };
            step.fallback = vec![Step {
                parse: Some(parse),
                ..step.clone()
            }];
        }
        step
    }

    /// A step that compiles the source into its file with this extension. `mode` adds the flags
    /// that say into what.
    pub(crate) fn compile(&self, extension: &str, mode: impl FnOnce(Command) -> Command) -> Step {
        let output = self.unit.file(&self.view, extension);
        let command = mode(self.command()).arg(&self.parse.source).output(&output);
        let step = Step::new(Stage::Compile, &self.unit.source.label, command, &output);
        self.parsing(step.tools(&self.parse.frontend.tools))
    }

    /// The command that parses the source, as other tools want it: with no mode and no output.
    pub(crate) fn bare_command(&self) -> Command {
        self.command().arg(&self.parse.source)
    }

    fn command(&self) -> Command {
        let (unit, context) = (self.unit, &self.settings.context);
        let imports = self.settings.imports.iter();
        let mut command = (self.parse.frontend.command())
            .args(["-ffile-compilation-dir=.", &format!("-cuid={}", unit.cuid)])
            .args(prefix_map(&context.root, ""))
            .args(
                imports
                    .filter_map(|import| prefix_map(&import.root, &format!("{}/", import.links))),
            )
            .args(prefix_map(&context.out_dir, "out/"))
            // In debug information the last map wins, and the cache may be inside the crate.
            .args(prefix_map(&self.toolchain.support.folder, "hipspv/"));
        if self.parse.source != unit.source.path {
            command = command.arg("-include").arg(&unit.source.path);
        }
        command
    }

    fn parsing(&self, step: Step) -> Step {
        let step = step
            .view(&self.view)
            .inputs([&self.unit.source.path])
            .inputs(self.unit.instances_file())
            .inputs(&self.settings.flag_files);
        Step {
            parse: Some(self.parse.clone()),
            weight: self.unit.weight,
            ..step
        }
    }
}
