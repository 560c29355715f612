//! Gathers a plan, and has the passes over its sources share what they can.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use camino::Utf8PathBuf;

use super::frontend;
use super::graph::Plan;
use super::pass::Pass;
use super::step::{Frontend, Parse, Stage, Step};
use super::unit::{Prelude, Unit};
use crate::digest::Digest;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::view::View;

/// Gathers the steps of a plan.
pub(crate) struct Planner<'a> {
    pub(super) settings: &'a Settings,
    pub(super) toolchain: &'a Toolchain,
    pub(super) plan: Plan,
    frontends: HashMap<(View, Prelude, Vec<String>), Arc<Frontend>>,
    precompiled: HashSet<String>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(settings: &'a Settings, toolchain: &'a Toolchain) -> Self {
        Self {
            settings,
            toolchain,
            plan: Plan::new(&settings.context.root),
            frontends: HashMap::new(),
            precompiled: HashSet::new(),
        }
    }

    /// Adds `step`, and returns its first output.
    pub(crate) fn add(&mut self, step: Step) -> Utf8PathBuf {
        self.plan.add(step)
    }

    pub(crate) fn finish(self) -> Plan {
        self.plan
    }

    /// The pass over `unit` for `view`. This plans the precompiled header that it can use.
    pub(crate) fn pass<'u>(&mut self, unit: &'u Unit, view: &View) -> Pass<'u>
    where
        'a: 'u,
    {
        let key = (view.clone(), unit.prelude, unit.source.flags.for_view(view));
        let new = || Arc::new(frontend::choose(self.settings, self.toolchain, unit, view));
        let frontend = self.frontends.entry(key).or_insert_with(new).clone();
        let parse = Parse {
            precompiled: unit
                .preamble
                .clone()
                .map(|preamble| self.precompile(&frontend, preamble, view)),
            source: unit
                .instances_file()
                .unwrap_or_else(|| unit.source.path.clone()),
            frontend,
        };
        Pass {
            settings: self.settings,
            toolchain: self.toolchain,
            unit,
            view: view.clone(),
            parse,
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
