//! Traces pointers back to string literals.

use std::collections::{BTreeSet, HashMap};

use spirv::{Decoration, Op};

use crate::lower::ir::{Function, Globals, Id, Instruction};

/// A place in a read-only array of bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub variable: Id,
    pub offset: u64,
}

impl Literal {
    /// The bytes from here to the terminator.
    pub(super) fn text(self, globals: &Globals) -> Option<Vec<u8>> {
        let &[_, value] = globals.args_of(self.variable, Op::Variable)? else {
            return None;
        };
        let array = globals.get(value)?;
        let element = globals.args_of(array.ty, Op::TypeArray)?[0];
        // The host may change a variable with external linkage, even a `__constant__` one.
        let is_fixed = globals.has(self.variable, Decoration::Constant)
            && !globals.exported.contains(&self.variable);
        if !is_fixed || globals.int_bits(element) != Some(8) {
            return None;
        }
        let bytes = array.args.iter().skip(self.offset as usize);
        Some(
            bytes
                .map_while(|&id| globals.int_value(id).filter(|&byte| byte != 0))
                .map(|byte| byte as u8)
                .collect(),
        )
    }
}

/// Where the values of one function come from.
pub(super) struct Sources<'a> {
    definitions: HashMap<Id, &'a Instruction>,
    /// All that is stored in each local variable that is only loaded and stored. Without
    /// optimisation, every parameter goes through one.
    stored: HashMap<Id, Vec<Id>>,
}

impl<'a> Sources<'a> {
    pub(super) fn of(function: &'a Function) -> Self {
        let locals = function.locals.iter();
        let mut sources = Self {
            definitions: function.definitions(),
            stored: locals.map(|it| (it.id, Vec::new())).collect(),
        };
        for it in function.instructions() {
            if it.op == Op::Store
                && let Some(values) = sources.stored.get_mut(&sources.before_casts(it.args[0]))
            {
                values.push(it.args[1]);
            }
            let has_address = matches!(it.op, Op::Load | Op::Store) || is_cast(it);
            for id in it.operands().skip(has_address.into()) {
                sources.stored.remove(&sources.before_casts(id));
            }
        }
        sources
    }

    fn before_casts(&self, mut id: Id) -> Id {
        while let Some(cast) = self.definitions.get(&id).filter(|it| is_cast(it)) {
            id = cast.args[0];
        }
        id
    }

    /// Every literal that `pointer` may be, or nothing if it may be something else.
    pub(super) fn trace(&self, globals: &Globals, pointer: Id) -> Option<BTreeSet<Literal>> {
        let mut found = BTreeSet::new();
        let mut offsets = HashMap::new();
        let mut pending = vec![(pointer, 0_u64)];
        while let Some((id, offset)) = pending.pop() {
            let id = self.before_casts(id);
            let Some(it) = self.definitions.get(&id) else {
                let literal = Literal {
                    variable: id,
                    offset,
                };
                literal.text(globals)?;
                found.insert(literal);
                continue;
            };
            // Only these can close a cycle. One that moves the pointer has no end of values.
            let may_recur = matches!(it.op, Op::Phi | Op::Load);
            match offsets.insert(id, offset).filter(|_| may_recur) {
                Some(known) if known == offset => continue,
                Some(_) => return None,
                None => {}
            }
            match (it.op, &it.args[..]) {
                (Op::Select, &[_, then, otherwise]) => {
                    pending.extend([(then, offset), (otherwise, offset)])
                }
                (Op::Phi, entries) => {
                    pending.extend(entries.chunks(2).map(|entry| (entry[0], offset)))
                }
                (Op::Load, &[address, ..]) => {
                    let values = self.stored.get(&self.before_casts(address))?;
                    pending.extend(values.iter().map(|&value| (value, offset)));
                }
                (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[base, index]) => {
                    let step = globals
                        .int_value(index)?
                        .wrapping_mul(globals.size_of(globals.pointee_of(base)));
                    pending.push((base, offset.wrapping_add(step)));
                }
                _ => return None,
            }
        }
        Some(found)
    }
}

fn is_cast(instruction: &Instruction) -> bool {
    matches!(
        instruction.op,
        Op::PtrCastToGeneric | Op::Bitcast | Op::CopyObject
    )
}
