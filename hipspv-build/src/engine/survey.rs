//! Finds out what the sources hold, which decides the rest of the plan.

use std::collections::{HashMap, HashSet};

use camino::Utf8PathBuf;

use crate::error::ToolchainError;
use crate::exec::Executor;
use crate::files::{self, At};
use crate::interface::Interface;
use crate::json;
use crate::plan::{Planner, Prelude, Unit};
use crate::settings::{Settings, SettingsError};
use crate::toolchain::{Sdk, Toolchain};
use crate::view::View;
use crate::{Error, includes};

/// Compiling a kernel costs about as much as this many bytes of source.
const KERNEL_WEIGHT: u64 = 2000;

/// Makes a unit of each source, and writes the files that are compiled along with them.
pub(super) fn prepare(settings: &Settings, toolchain: &Toolchain) -> Result<Vec<Unit>, Error> {
    let (folders, forced) = header_flags(settings);
    let may_precompile = forced
        .iter()
        .all(|name| includes::can_precompile(name, &folders));
    let preambles: Vec<_> = settings
        .sources
        .iter()
        .map(|s| includes::preamble(&s.path, &folders))
        .collect();
    let mut users: HashMap<&[String], usize> = HashMap::new();
    for start in preambles.iter().flat_map(|preamble| starts(preamble)) {
        *users.entry(start).or_default() += 1;
    }

    let has_builtin = toolchain
        .compilers
        .iter()
        .any(|c| matches!(c.pipeline.sdk(), Sdk::Builtin));
    let mut units = Vec::new();
    for (source, preamble) in settings.sources.iter().zip(&preambles) {
        let mut unit = Unit::new(settings, source);
        if !has_builtin || preamble.iter().any(|name| includes::needs_library(name)) {
            unit.prelude = Prelude::Hosted;
        }
        unit.includes_runtime = preamble.iter().any(|name| name == includes::RUNTIME_HEADER);
        // Prefer the longest start of the preamble that another source shares. A header precompiled
        // for one source saves time only after that source is edited.
        let shared = starts(preamble).find(|start| users[start] > 1);
        if may_precompile {
            unit.preamble = Some(toolchain.support.preamble(shared.unwrap_or(preamble))?);
        }
        unit.weight = source.path.metadata().at(&source.path)?.len();
        if let Some(path) = unit.instances_file() {
            files::write(&path, instances(&source.instances))?;
        }
        units.push(unit);
    }
    Ok(units)
}

/// The user's include folders, and the headers that flags put ahead of a source, in any pass.
fn header_flags(settings: &Settings) -> (Vec<Utf8PathBuf>, Vec<&str>) {
    let imported = settings.sources.iter().map(|source| &source.flags);
    let lists = imported.chain([&settings.flags]);
    let values = |name| lists.clone().flat_map(move |list| list.values(name));
    let named = values("-I").chain(values("-iquote"));
    let named = named.map(|folder| settings.context.root.join(folder));
    (
        settings.includes.iter().cloned().chain(named).collect(),
        values("-include").chain(values("-imacros")).collect(),
    )
}

/// The starts of a preamble that are not empty, longest first.
fn starts(preamble: &[String]) -> impl Iterator<Item = &[String]> {
    (1..=preamble.len()).rev().map(|length| &preamble[..length])
}

/// Taking a kernel's address in host code instantiates it, whatever its parameters are.
fn instances(names: &[String]) -> String {
    let uses: String = names
        .iter()
        .map(|name| format!("  (void)&{name};\n"))
        .collect();
    format!(
        "#line 1 \"instantiate\"\n[[maybe_unused]] static void __hipspv_instantiate() {{\n{uses}}}\n"
    )
}

/// Reads each unit's interface, in as few views as will do.
pub(super) struct Survey<'a> {
    pub(super) settings: &'a Settings,
    pub(super) toolchain: &'a Toolchain,
    pub(super) executor: &'a Executor<'a>,
}

impl Survey<'_> {
    /// Fills in the prelude, views, host pass and weight of each unit.
    pub(super) fn run(&self, units: &mut [Unit]) -> Result<(), Error> {
        let mut interfaces: Vec<Vec<Interface>> = units.iter().map(|_| Vec::new()).collect();
        loop {
            let mut planner = Planner::new(self.settings, self.toolchain);
            for (unit, read) in units.iter_mut().zip(&mut interfaces) {
                self.advance(unit, read)?;
                for view in &unit.views[read.len()..] {
                    let step = planner.pass(unit, view).read();
                    planner.add(step);
                }
            }
            let plan = planner.finish();
            if plan.steps.is_empty() {
                if mark_used_by_host(units, &interfaces) {
                    continue;
                }
                break;
            }
            self.executor.run(&plan)?;
            for (unit, read) in units.iter().zip(&mut interfaces) {
                for view in &unit.views[read.len()..] {
                    read.push(json::read(&unit.interface(view))?);
                }
            }
        }

        if self.settings.device_libraries.is_empty()
            && interfaces.iter().flatten().all(Interface::is_empty)
        {
            let labels = units.iter().map(|unit| unit.source.label.clone());
            return Err(SettingsError::NothingToBuild(labels.collect()).into());
        }
        for (unit, read) in units.iter_mut().zip(&interfaces) {
            unit.weight += KERNEL_WEIGHT * read[0].kernels.len() as u64;
        }
        Ok(())
    }

    /// Decides which further views of `unit` to read, given those that have been `read`.
    fn advance(&self, unit: &mut Unit, read: &mut Vec<Interface>) -> Result<(), Error> {
        unit.has_host_pass = unit.is_used_by_host || read.iter().any(|view| view.has_host_code);
        if !unit.host_uses_warp_size && read.iter().any(|view| view.host_uses_warp_size) {
            unit.host_uses_warp_size = true;
            // The host's flags depend on whether it uses `warpSize`, so its view has to be read
            // again.
            read.truncate(
                unit.views
                    .iter()
                    .filter(|&view| *view != View::Host)
                    .count(),
            );
        }
        // A source of device code alone may fail to parse for the host, for instance because its
        // targets' macros are not defined there.
        if unit.views.last() == Some(&View::Host)
            && !unit.has_host_pass
            && read.pop_if(|host| host.has_errors).is_some()
        {
            unit.views.pop();
            unit.is_for_device_only = true;
        }

        let failed = read.iter().position(|view| view.has_errors);
        // Host code that uses any of the standard library gets all the headers that ROCm would give
        // it. With only part of an overload set, `abs(0.5)` would quietly be 0.
        let needs_hosted = unit.prelude == Prelude::Light
            && unit.has_host_pass
            && read.iter().any(|view| view.uses_system_headers);
        match (unit.next_prelude(), failed) {
            (Some(next), _) if failed.is_some() || needs_hosted => {
                unit.prelude = next;
                read.clear();
            }
            (_, Some(failed)) => return Err(self.diagnose(unit, &unit.views[failed])),
            (_, None) => {}
        }
        unit.views = self.views(unit, read.first());
        Ok(())
    }

    /// The views to read, given what the first one showed.
    fn views(&self, unit: &Unit, first: Option<&Interface>) -> Vec<View> {
        let mut views: Vec<_> = self.toolchain.device_views().collect();
        let flags = |view: &View| self.settings.flags_for(&unit.source, view);
        let has_own_flags = |view: &View| flags(view) != flags(&views[0]);
        let varies = first.is_some_and(|first| {
            first.varies_by_view || views.iter().chain([&View::Host]).any(has_own_flags)
        });
        // Only the host's view shows whether host code needs the standard library.
        let may_need_hosted =
            unit.prelude == Prelude::Light && first.is_some() && unit.has_host_pass;
        if !varies {
            views.truncate(1);
        }
        if (varies || may_need_hosted) && !unit.is_for_device_only {
            views.push(View::Host);
        }
        views
    }

    /// Runs clang on a source that libclang rejected, to get its diagnostics.
    fn diagnose(&self, unit: &Unit, view: &View) -> Error {
        let mut planner = Planner::new(self.settings, self.toolchain);
        let step = planner
            .pass(unit, view)
            .compile("ll", |command| command.args(["-S", "-emit-llvm"]));
        planner.add(step);
        let failure = self.executor.run(&planner.finish()).err();
        failure
            .unwrap_or_else(|| ToolchainError::LibclangDisagrees(unit.source.label.clone()).into())
    }
}

/// Marks each source that has no host pass yet, but defines something that another source's host
/// code uses. Returns whether it marked any.
fn mark_used_by_host(units: &mut [Unit], interfaces: &[Vec<Interface>]) -> bool {
    let (hosts, others): (Vec<_>, Vec<_>) =
        (units.iter_mut().zip(interfaces)).partition(|(unit, _)| unit.has_host_pass);
    let views = hosts.into_iter().flat_map(|(_, read)| read);
    let wanted: HashSet<_> = views.flat_map(|view| &view.declares).collect();
    let mut has_marked = false;
    for (unit, read) in others {
        let mut defined = read.iter().flat_map(|view| &view.defines);
        if defined.any(|symbol| wanted.contains(symbol)) {
            (unit.is_used_by_host, unit.is_for_device_only) = (true, false);
            has_marked = true;
        }
    }
    has_marked
}
