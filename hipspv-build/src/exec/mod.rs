//! Carries out plans. This is the one place that combines processes, the jobserver, the cache and
//! diagnostics.

mod diagnostics;
mod headers;
mod jobs;
mod process;
mod progress;
mod schedule;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::diagnostics::first_error;
pub use self::diagnostics::split as split_diagnostics;
pub use self::progress::{Observer, Progress, StepState};
use self::schedule::{Attempt, Node};
use crate::cache::{Cache, Record, SearchPath};
use crate::digest::Digest;
use crate::error::{StepError, StepFailure};
use crate::files::{self, At};
use crate::plan::{Action, Frontend, Parse, Plan, Stage, Step};
use crate::settings::Settings;
use crate::watched::Role;
use crate::watched::Watched;
use crate::{Error, depfile};

/// The result of running a step.
#[derive(Default)]
struct Outcome {
    record: Record,
    /// Whether its dependencies are uncertain, so that its result must not be cached.
    is_unreliable: bool,
    fell_back: bool,
}

impl Outcome {
    fn and(mut self, next: Self) -> Self {
        self.record.diagnostics += &next.record.diagnostics;
        self.record.dependencies.extend(next.record.dependencies);
        self.is_unreliable |= next.is_unreliable;
        self
    }
}

/// Runs the plans of one build.
pub(crate) struct Executor<'a> {
    settings: &'a Settings,
    root: &'a Utf8Path,
    cache: Cache<'a>,
    observer: Observer<'a>,
    /// A record for each step that has ended, under the path of its first output. It is `None` for
    /// a precompiled header that failed. The sources are then compiled without that header, and
    /// report the errors themselves.
    records: Mutex<BTreeMap<String, Option<Record>>>,
    search_paths: Mutex<HashMap<Vec<String>, Arc<OnceLock<SearchPath>>>>,
    /// The files to watch besides the recorded headers: the tools, the inputs that no step makes,
    /// and the headers of steps that could not be cached.
    read: Mutex<Watched>,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl<'a> Executor<'a> {
    pub(crate) fn new(settings: &'a Settings, cache: Cache<'a>, observer: Observer<'a>) -> Self {
        Self {
            settings,
            root: &settings.context.root,
            cache,
            observer,
            records: Mutex::default(),
            search_paths: Mutex::default(),
            read: Mutex::default(),
            done: AtomicUsize::new(0),
            total: AtomicUsize::new(0),
        }
    }

    pub(crate) fn run(&self, plan: &Plan) -> Result<(), Error> {
        let mut producers = HashMap::new();
        let mut nodes: Vec<Node> = Vec::new();
        for (index, step) in plan.steps.iter().enumerate() {
            let inputs = step.inputs.iter();
            let after: Vec<usize> = inputs
                .filter_map(|p| producers.get(p.as_str()).copied())
                .collect();
            // A step that follows a heavy one inherits its weight, so that the longest chain runs
            // first.
            let weight = after
                .iter()
                .map(|&job| nodes[job].weight)
                .fold(step.weight, u64::max);
            for (role, paths) in [(Role::Own, &step.inputs), (Role::Installed, &step.tools)] {
                let given = paths
                    .iter()
                    .filter(|it| !producers.contains_key(it.as_str()));
                self.read.lock().unwrap().add(role, given);
            }
            let on_demand = step.stage == Stage::Precompile;
            nodes.push(Node {
                after,
                weight,
                on_demand,
            });
            producers.extend(step.outputs.iter().map(|path| (path.as_str(), index)));
        }
        let planned = nodes.iter().filter(|node| !node.on_demand).count();
        self.total.fetch_add(planned, Ordering::Relaxed);

        let attempt = |index: usize| {
            let step = &plan.steps[index];
            match self.attempt(step) {
                Ok(None) => Attempt::Done,
                Ok(Some(header)) => Attempt::Needs(producers[header.as_str()]),
                Err(_) if step.stage == Stage::Precompile => {
                    self.records
                        .lock()
                        .unwrap()
                        .insert(step.outputs[0].to_string(), None);
                    Attempt::Done
                }
                Err(cause) => Attempt::Failed(StepError {
                    step: step.to_string(),
                    suggests_rdc: !self.settings.rdc && diagnostics::is_undefined_symbol(&cause),
                    cause,
                    view: step.view.clone(),
                }),
            }
        };
        let failure = jobs::jobserver().and_then(|jobs| schedule::run(&nodes, jobs, attempt));
        failure
            .at(self.root)?
            .map_or(Ok(()), |error| Err(error.into()))
    }

    /// Takes `step` from the cache or runs it. If it first needs a precompiled header to be made,
    /// this returns that header's path instead.
    fn attempt<'s>(&self, step: &'s Step) -> Result<Option<&'s Utf8Path>, StepFailure> {
        let start = Instant::now();
        let key = step.is_worth_caching().then(|| self.cache.key(step));
        let key = key.transpose().map_err(StepFailure::other)?;
        let restore = |key: Option<Digest>| self.cache.restore(key?, &step.outputs);
        let fallback_key = || self.fallback_key(step, key?);
        if let Some(record) = restore(key).or_else(|| restore(fallback_key())) {
            self.end(step, record, StepState::Cached(start.elapsed()));
            return Ok(None);
        }

        if let Some(header) = step
            .parse
            .as_ref()
            .and_then(|parse| parse.precompiled.as_deref())
            && !self.records.lock().unwrap().contains_key(header.as_str())
        {
            return Ok(Some(header));
        }
        self.tell(step, StepState::Running);
        let outcome = self.perform_or_fall_back(step)?;
        if outcome.is_unreliable && step.stage == Stage::Precompile {
            return Err(StepFailure::Diagnostics(outcome.record.diagnostics));
        }
        let key = if outcome.fell_back {
            fallback_key()
        } else {
            key
        };
        if let Some(key) = key.filter(|_| !outcome.is_unreliable) {
            self.cache.save(key, &outcome.record, &step.outputs);
        }
        self.end(step, outcome.record, StepState::Ran(start.elapsed()));
        Ok(None)
    }

    /// The cache key for the result of the fallback of `step`, which may have other inputs than the
    /// step.
    fn fallback_key(&self, step: &Step, own: Digest) -> Option<Digest> {
        let first = self.cache.key(step.fallback.first()?).ok()?;
        Some(Digest::of(format!("{own}{first}")))
    }

    fn perform_or_fall_back(&self, step: &Step) -> Result<Outcome, StepFailure> {
        match self.perform(step) {
            Err(failure)
                if !step.fallback.is_empty() && !matches!(failure, StepFailure::Ended { .. }) =>
            {
                let next = |all: Outcome, step| Ok(all.and(self.perform_or_fall_back(step)?));
                let start = Outcome {
                    fell_back: true,
                    ..Outcome::default()
                };
                step.fallback.iter().try_fold(start, next)
            }
            result => result,
        }
    }

    fn perform(&self, step: &Step) -> Result<Outcome, StepFailure> {
        let header = step
            .parse
            .as_ref()
            .and_then(|parse| parse.precompiled.as_deref());
        let precompiled = header.and_then(|path| {
            Some((
                path,
                self.records.lock().unwrap().get(path.as_str())?.clone()?,
            ))
        });
        let (diagnostics, read) =
            self.execute(step, precompiled.as_ref().map(|(path, _)| *path))?;
        let dependencies = match &step.parse {
            Some(parse) => read.and_then(|read| self.dependencies(parse, read, precompiled)),
            None => Some(Vec::new()),
        };
        Ok(Outcome {
            is_unreliable: dependencies.is_none(),
            fell_back: false,
            record: Record {
                diagnostics,
                dependencies: dependencies.unwrap_or_default(),
            },
        })
    }

    /// Runs `step`. Returns its diagnostics, and the files that it read if those are known.
    fn execute(
        &self,
        step: &Step,
        precompiled: Option<&Utf8Path>,
    ) -> Result<(String, Option<Vec<Utf8PathBuf>>), StepFailure> {
        step.outputs
            .iter()
            .try_for_each(|path| files::create_parent(path))
            .map_err(StepFailure::other)?;
        let extra: Vec<String> = precompiled
            .iter()
            .flat_map(|path| ["-include-pch".to_owned(), path.to_string()])
            .collect();
        let command = match &step.action {
            Action::Task(task) => {
                return Ok((String::new(), task.run(&extra).map_err(StepFailure::Other)?));
            }
            Action::Run(command) => command.clone().args(extra),
        };
        let beside_output =
            |extension| Utf8PathBuf::from(format!("{}.{extension}", step.outputs[0]));
        if step.parse.is_none() {
            return Ok((
                process::run(&command, self.root, &beside_output("rsp"))?,
                None,
            ));
        }
        let list = beside_output("d");
        let command = command.args(depfile::flags(&list));
        let diagnostics = process::run(&command, self.root, &beside_output("rsp"))?;
        let read = depfile::read(&list).map_err(StepFailure::other)?;
        Ok((diagnostics, Some(read)))
    }

    /// The names of the sets of dependencies of a parse, or `None` if it cannot be cached.
    fn dependencies(
        &self,
        parse: &Parse,
        read: Vec<Utf8PathBuf>,
        precompiled: Option<(&Utf8Path, Record)>,
    ) -> Option<Vec<String>> {
        let mut names = precompiled.map_or(Vec::new(), |(_, record)| record.dependencies);
        let sets: Vec<_> = names
            .iter()
            .filter_map(|name| self.cache.dependencies(name))
            .collect();
        let covered: HashSet<&str> = sets
            .iter()
            .flat_map(|set| set.present())
            .map(|(path, _)| path.as_str())
            .collect();
        let own = read.iter().filter(|path| !covered.contains(path.as_str()));
        let own: Vec<_> = own.map(|path| self.root.join(path)).collect();
        // `Installed` is the weakest role. The recorded set gives the user's own headers a stronger
        // one.
        self.read.lock().unwrap().add(Role::Installed, &own);

        let slot = self
            .search_paths
            .lock()
            .unwrap()
            .entry(parse.frontend.args.clone())
            .or_default()
            .clone();
        let search = slot.get_or_init(|| self.search_path(&parse.frontend, &parse.source));
        names.push(self.cache.record(&own, search)?);
        Some(names)
    }

    fn search_path(&self, frontend: &Frontend, source: &Utf8Path) -> SearchPath {
        let command = frontend
            .command()
            .args(["-fsyntax-only", "-###", source.as_str()]);
        let response_file = self
            .settings
            .precompiled_dir()
            .join(format!("{}.rsp", Digest::of_list(&command.args).short()));
        let jobs = process::run(&command, self.root, &response_file).unwrap_or_default();
        headers::parse_search_path(&jobs, &frontend.user_flags, self.root)
    }

    fn end(&self, step: &Step, record: Record, state: StepState) {
        self.records
            .lock()
            .unwrap()
            .insert(step.outputs[0].to_string(), Some(record));
        if step.stage != Stage::Precompile {
            self.done.fetch_add(1, Ordering::Relaxed);
        }
        self.tell(step, state);
    }

    fn tell(&self, step: &Step, state: StepState) {
        (self.observer)(&Progress {
            stage: step.stage,
            step: step.to_string(),
            state,
            done: self.done.load(Ordering::Relaxed),
            total: self.total.load(Ordering::Relaxed),
        });
    }

    /// The warnings of all steps so far, each once.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let records = self.records.lock().unwrap();
        diagnostics::distinct(
            records
                .values()
                .flatten()
                .map(|record| record.diagnostics.as_str()),
        )
    }

    /// What the steps so far depend on.
    pub(crate) fn watched(&self) -> Watched {
        let records = self.records.lock().unwrap();
        let names: BTreeSet<_> = records
            .values()
            .flatten()
            .flat_map(|r| &r.dependencies)
            .collect();
        let mut watched = self.read.lock().unwrap().clone();
        for set in names
            .into_iter()
            .filter_map(|name| self.cache.dependencies(name))
        {
            set.present()
                .for_each(|(path, role)| watched.add(role, [path]));
            watched.is_incomplete |= set.is_incomplete;
            watched.absent.extend(set.absent().map(ToString::to_string));
        }
        watched
    }
}
