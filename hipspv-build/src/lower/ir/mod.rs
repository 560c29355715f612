//! A SPIR-V module as data that passes can change.
//!
//! Compilers hand over modules that break SPIR-V's rules on order and integer widths, which
//! general-purpose parsers refuse. Here types, constants and variables are kept by ID, in no
//! order; writing puts out those that are still used, each after what it needs.

mod builder;
mod function;
mod globals;
mod graph;
mod instruction;
mod layout;
mod loops;
mod read;
mod write;

use std::collections::BTreeSet;

use spirv::{Capability, Op};

pub(crate) use self::builder::Builder;
pub(crate) use self::function::{Block, Function, postorder};
pub(crate) use self::globals::Globals;
pub(crate) use self::graph::Graph;
pub(crate) use self::instruction::{Id, Instruction, Substitution, string_from, string_words};
pub(crate) use self::loops::Loop;

/// A whole SPIR-V module, in a form that passes can edit.
#[derive(Default)]
pub(crate) struct Ir {
    version: u32,
    pub capabilities: BTreeSet<Capability>,
    pub kernels: Vec<Kernel>,
    /// A kernel's function, and an execution mode followed by its operands.
    pub modes: Vec<(Id, Vec<u32>)>,
    pub globals: Globals,
    pub functions: Vec<Function>,
    /// The functions that drivers are asked not to inline.
    pub never_inlined: BTreeSet<Id>,
    /// Variables that only a runtime reads, and so must be written although no code uses them.
    annotations: Vec<Id>,
}

/// An entry point.
pub(crate) struct Kernel {
    pub function: Id,
    pub name: String,
}

impl Ir {
    /// Every instruction in the body of every function.
    pub(super) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.iter().flat_map(Function::instructions)
    }

    /// The functions that are entry points.
    pub(super) fn kernel_functions(&self) -> BTreeSet<Id> {
        self.kernels.iter().map(|kernel| kernel.function).collect()
    }

    /// The functions that run an instruction that passes `test`, themselves or through calls.
    /// Callees must come before their callers, as pruning leaves them.
    pub(super) fn functions_reaching(&self, test: impl Fn(&Instruction) -> bool) -> BTreeSet<Id> {
        self.callers_of(|function| function.instructions().any(&test))
    }

    /// The functions that pass `test`, and those that call them. Callees must come first.
    pub(super) fn callers_of(&self, test: impl Fn(&Function) -> bool) -> BTreeSet<Id> {
        let mut found = BTreeSet::new();
        for function in &self.functions {
            let calls_one = |it: &Instruction| it.callee().is_some_and(|id| found.contains(&id));
            if !found.is_empty() && function.instructions().any(calls_one) || test(function) {
                found.insert(function.id);
            }
        }
        found
    }

    /// Leaves the constant `value` for runtimes to find under `name`.
    pub(super) fn annotate(&mut self, name: &str, value: Id) {
        let variable = self.globals.constant_variable(value);
        self.globals.export(variable, name);
        self.annotations.push(variable);
    }

    /// Adds a kernel whose body `build` writes, given the parameters.
    pub(super) fn add_kernel(
        &mut self,
        name: String,
        parameter_types: &[Id],
        build: impl FnOnce(&mut Builder<'_>, &[Id]),
    ) {
        let globals = &mut self.globals;
        let parameters: Vec<Id> = parameter_types
            .iter()
            .map(|&ty| globals.value(ty))
            .collect();
        let (id, entry) = (globals.fresh_id(), globals.fresh_id());
        let returns = globals.intern(Op::TypeVoid, 0, &[]);
        let mut builder = Builder::new(globals, entry);
        build(&mut builder, &parameters);
        builder.effect(Op::Return, &[]);
        let (locals, blocks) = builder.finish();
        self.functions.push(Function {
            id,
            returns,
            parameters,
            locals,
            blocks,
        });
        self.kernels.push(Kernel { function: id, name });
    }
}
