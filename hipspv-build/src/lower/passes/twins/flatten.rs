//! Brings into a twin the functions that it has to see.
//!
//! A function stays a call if a thread can run it from start to end while no other goes on, and it
//! needs neither a variable of the module nor much stack.

use std::collections::{BTreeSet, HashMap};

use spirv::StorageClass;

use super::cuts::Cut;
use super::entry::is_reserved;
use super::frame::STACK;
use super::origins::{Origins, SHARED};
use super::scheduler::MOST_THREADS;
use super::waiting::{Loops, is_poll};
use crate::lower::ir::{Function, Globals, Id, Instruction, Ir};
use crate::lower::passes::inline;

/// The bytes of stack that a call from a twin may take.
const STACK_FOR_CALLS: u64 = 16 << 10;

/// What is known of a module's functions, each with all that it calls.
pub(super) struct Callees {
    positions: HashMap<Id, usize>,
    /// The bytes of each one's local variables, were all its calls inlined.
    frames: HashMap<Id, u64>,
    /// The functions that poll memory for what other threads store.
    pub polling: BTreeSet<Id>,
    /// The functions that are always inlined.
    inlined: BTreeSet<Id>,
    /// The functions in which threads may cooperate.
    cooperating: BTreeSet<Id>,
}

impl Callees {
    pub(super) fn of(module: &Ir) -> Self {
        let globals = &module.globals;
        let mut frames: HashMap<Id, u64> = HashMap::new();
        for function in &module.functions {
            let own = (function.locals.iter()).map(|it| globals.size_of(globals.pointee_of(it.id)));
            let called =
                (function.instructions()).filter_map(|it| frames.get(&it.callee()?).copied());
            frames.insert(function.id, own.chain(called).fold(0, u64::saturating_add));
        }
        let polling = module.functions_reaching(is_poll);
        let waiting = module.callers_of(|function| {
            let loops = || {
                let origins = Origins::of(globals, function);
                Loops::of(globals, &mut function.clone(), &origins, &polling)
            };
            polling.contains(&function.id) && function.has_loop() && !loops().waiting.is_empty()
        });
        let mut inlined =
            module.functions_reaching(|it| it.operands().any(|id| is_reserved(globals, id)));
        inlined.extend(&waiting);
        inlined.extend(
            (frames.iter()).filter_map(|(&id, &bytes)| (bytes > STACK_FOR_CALLS).then_some(id)),
        );
        let mut cooperating = module.functions_reaching(|it| {
            Cut::at(globals, it).is_some()
                || it.is_volatile()
                || (it.operands()).any(|id| globals.is_variable_in(id, StorageClass::Workgroup))
        });
        cooperating.extend(waiting);
        Self {
            positions: module.functions.iter().map(|it| it.id).zip(0..).collect(),
            frames,
            polling,
            inlined,
            cooperating,
        }
    }

    pub(super) fn may_need_twin(&self, kernel: &Function) -> bool {
        self.cooperating.contains(&kernel.id)
            || self.has_large_frame(kernel.id)
            || kernel.has_loop()
    }

    /// Whether a driver's stack may not hold a copy of the kernel's variables for every thread.
    pub(super) fn has_large_frame(&self, kernel: Id) -> bool {
        self.frames[&kernel] > STACK / MOST_THREADS
    }

    /// Inlines those functions, and any that may be given shared memory.
    pub(super) fn flatten(
        &self,
        globals: &mut Globals,
        functions: &[Function],
        twin: &mut Function,
    ) -> Origins {
        loop {
            twin.sort_blocks();
            let origins = Origins::of(globals, twin);
            let is_wanted = |globals: &Globals, it: &Instruction| {
                let leads_to_shared = |id: Id| {
                    (origins.get(id)
                        | if globals.is_pointer(id) {
                            origins.escaped
                        } else {
                            0
                        })
                        & SHARED
                        != 0
                };
                it.callee().is_some_and(|callee| {
                    self.inlined.contains(&callee) || it.operands().any(leads_to_shared)
                })
            };
            if !twin.instructions().any(|it| is_wanted(globals, it)) {
                return origins;
            }
            twin.rewrite(globals, |builder, it| {
                if is_wanted(builder.globals, &it) {
                    inline::expand(builder, &it, &functions[self.positions[&it.args[0]]]);
                } else {
                    builder.push(it);
                }
            });
        }
    }
}
