//! The steps that read a source.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::frontend::prefix_map;
use super::task::Read;
use super::{Command, Frontend, Parse, Planner, Stage, Step, Task, Unit};
use crate::digest::Digest;
use crate::view::View;

impl Planner<'_> {
    /// The step that reads the interface of `unit`.
    pub(crate) fn read(&mut self, unit: &Unit, view: &View) -> Step {
        let compiler = self.toolchain.compiler(view);
        let parse = self.parse(unit, view);
        // libclang is a library: it must be told where its driver would have been.
        let command = self
            .source_command(unit, &parse)
            .args(["-ccc-install-dir", compiler.clang.bin_dir.as_str()])
            .args(["-resource-dir", compiler.clang.resource_dir.as_str()])
            .args(["-working-directory", self.settings.context.root.as_str()]);
        let output = unit.interface(view);
        let task = Task::Read(Read {
            libclang: compiler.libclang.clone(),
            root: self.settings.context.root.clone(),
            source: parse.source.clone(),
            args: command.args,
            may_fail: unit.next_prelude().is_some() || *view == View::Host && !unit.has_host_pass,
            output: output.clone(),
        });
        let step = Step::new(Stage::Read, &unit.source.label, task, &output);
        self.parsing(
            step.tools([&compiler.libclang, &compiler.clang.path])
                .view(view),
            unit,
            parse,
        )
    }

    /// A step that compiles `unit` into its file with this extension. `mode` adds the flags
    /// that say into what.
    pub(crate) fn compile(
        &mut self,
        unit: &Unit,
        view: &View,
        extension: &str,
        mode: impl FnOnce(Command) -> Command,
    ) -> Step {
        let parse = self.parse(unit, view);
        let output = unit.file(view, extension);
        let command = mode(self.source_command(unit, &parse))
            .arg(&parse.source)
            .output(&output);
        let step = Step::new(Stage::Compile, &unit.source.label, command, &output);
        let step = step.tools(&parse.frontend.tools).view(view);
        self.parsing(step, unit, parse)
    }

    /// The command that parses `unit`, as other tools want it: with no mode and no output.
    pub(crate) fn bare_command(&mut self, unit: &Unit, view: &View) -> Command {
        let parse = self.parse(unit, view);
        self.source_command(unit, &parse).arg(&parse.source)
    }

    fn source_command(&self, unit: &Unit, parse: &Parse) -> Command {
        let context = &self.settings.context;
        let imports = self.settings.imports.iter();
        let mut command = (parse.frontend.command())
            .args(["-ffile-compilation-dir=.", &format!("-cuid={}", unit.cuid)])
            .args(prefix_map(&context.root, ""))
            .args(
                imports
                    .filter_map(|import| prefix_map(&import.root, &format!("{}/", import.links))),
            )
            .args(prefix_map(&context.out_dir, "out/"))
            // In debug information the last map wins, and the cache may be inside the crate.
            .args(prefix_map(&self.toolchain.support.folder, "hipspv/"));
        if parse.source != unit.source.path {
            command = command.arg("-include").arg(&unit.source.path);
        }
        command
    }

    fn parsing(&self, step: Step, unit: &Unit, parse: Parse) -> Step {
        let step = step
            .inputs([&unit.source.path])
            .inputs(unit.instances_file());
        let step = step.inputs(&self.settings.flag_files);
        Step {
            parse: Some(parse),
            weight: unit.weight,
            ..step
        }
    }

    fn parse(&mut self, unit: &Unit, view: &View) -> Parse {
        let key = (view.clone(), unit.prelude, unit.source.flags.for_view(view));
        let new = || Arc::new(Frontend::new(self.settings, self.toolchain, unit, view));
        let frontend = self.frontends.entry(key).or_insert_with(new).clone();
        Parse {
            precompiled: unit
                .preamble
                .clone()
                .map(|preamble| self.precompile(&frontend, preamble, view)),
            source: unit
                .instances_file()
                .unwrap_or_else(|| unit.source.path.clone()),
            frontend,
        }
    }

    /// Plans the precompiling of `preamble`, once for each front end.
    fn precompile(
        &mut self,
        frontend: &Arc<Frontend>,
        preamble: Utf8PathBuf,
        view: &View,
    ) -> Utf8PathBuf {
        let name = Digest::of(format!("{preamble}\0{}", frontend.args.join("\0"))).short();
        let output = self.settings.precompiled_dir().join(format!("{name}.pch"));
        if self.precompiled.insert(name) {
            // The driver has no such job for HIP. The cache goes by contents and not by times.
            let command = frontend
                .command()
                .arg("-S")
                .xclang(["-emit-pch", "-fno-pch-timestamp"])
                // Otherwise every source would instantiate again what the headers themselves use.
                .xclang(["-fpch-instantiate-templates"]);
            let command = command.arg(&preamble).output(&output);
            let step = Step::new(Stage::Precompile, "headers", command, &output);
            let parse = Parse {
                frontend: frontend.clone(),
                source: preamble,
                precompiled: None,
            };
            let step = step.view(view).inputs(&self.settings.flag_files);
            self.add(Step {
                parse: Some(parse),
                weight: u64::MAX,
                ..step
            });
        }
        output
    }
}
