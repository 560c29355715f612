//! Which memory each pointer may lead to.

use std::collections::HashMap;

use spirv::{FunctionParameterAttribute as Attribute, Op, StorageClass};

use crate::lower::ir::{Function, Globals, Id, Instruction};
use crate::lower::passes::divergence::Divergence;

/// A set of kinds of memory, and of shared variables, with a bit for each.
pub(super) type Memory = u64;

/// The thread's own variables.
pub(super) const PRIVATE: Memory = 1;
/// The device's indices, constants, and arguments that nothing writes.
const READ_ONLY: Memory = 2;
pub(super) const GLOBAL: Memory = 4;
/// All `extern __shared__` arrays, which are the same memory.
const DYNAMIC: Memory = 8;
/// Those, and the other shared variables. Several share a bit if there are many.
pub(super) const SHARED: Memory = !(DYNAMIC - 1);

/// The memory that each value of a function may hold an address in.
pub(super) struct Origins {
    by_value: HashMap<Id, Memory>,
    /// What may be reached through an address that has been stored, or passed to a function.
    pub escaped: Memory,
}

impl Origins {
    pub(super) fn of(globals: &Globals, function: &Function) -> Self {
        let mut by_value = HashMap::new();
        by_value.extend(function.locals.iter().map(|local| (local.id, PRIVATE)));
        for &parameter in &function.parameters {
            let has = |attribute| globals.has_attribute(parameter, attribute);
            let is_read_only = has(Attribute::ByVal) && has(Attribute::NoWrite);
            by_value.insert(parameter, if is_read_only { READ_ONLY } else { GLOBAL });
        }
        let mut bits = (DYNAMIC.ilog2() + 1..Memory::BITS).cycle();
        for id in function.instructions().flat_map(Instruction::operands) {
            if let Some(args) = globals.args_of(id, Op::Variable) {
                by_value
                    .entry(id)
                    .or_insert_with(|| match StorageClass::from_u32(args[0]) {
                        Some(StorageClass::Workgroup) if globals.is_imported(id) => DYNAMIC,
                        Some(StorageClass::Workgroup) => 1 << bits.next().unwrap_or_default(),
                        Some(StorageClass::Input | StorageClass::UniformConstant) => READ_ONLY,
                        _ => GLOBAL,
                    });
            }
        }

        let mut origins = Self {
            by_value,
            escaped: GLOBAL,
        };
        while (function.instructions()).fold(false, |grew, it| origins.follow(globals, it) | grew) {
        }
        origins
    }

    /// Where `value` may point.
    pub(super) fn get(&self, value: Id) -> Memory {
        self.by_value.get(&value).copied().unwrap_or(0)
    }

    /// How the threads of a twin differ. They load one after another, so even from one address
    /// they may not get the same value.
    pub(super) fn divergence(&self, globals: &Globals, twin: &Function) -> Divergence {
        Divergence::with_sources(globals, twin, |it| {
            matches!(it.op, Op::Load | Op::ExtInst)
                && (it.operands()).any(|id| globals.is_pointer(id) && self.get(id) != READ_ONLY)
        })
    }

    /// Notes where the addresses that `instruction` takes go. Returns whether that is news.
    fn follow(&mut self, globals: &Globals, instruction: &Instruction) -> bool {
        let operands = |skipped| {
            let operands = instruction.operands().skip(skipped);
            operands.fold(0, |all, id| all | self.get(id))
        };
        let (result, escaping) = match instruction.op {
            Op::Load => (self.escaped, 0),
            op if (Op::AccessChain..=Op::InBoundsPtrAccessChain).contains(&op) => {
                (self.get(instruction.args[0]), 0)
            }
            op if matches!(op, Op::Store | Op::FunctionCall) || instruction.is_atomic() => {
                (self.escaped, operands(1))
            }
            Op::ConvertUToPtr => (operands(0) | GLOBAL, 0),
            _ => (operands(0), 0),
        };
        let mut is_news = escaping & !self.escaped != 0;
        self.escaped |= escaping;
        if result != 0 && instruction.id != 0 && globals.size_of(instruction.ty) >= 8 {
            let known = self.by_value.entry(instruction.id).or_default();
            is_news |= result & !*known != 0;
            *known |= result;
        }
        is_news
    }
}
