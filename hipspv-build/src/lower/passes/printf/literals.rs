//! Traces pointers back to string literals.

use std::collections::{BTreeSet, HashMap};

use spirv::{Decoration, Op};

use crate::lower::ir::{Globals, Id, Instruction};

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

/// Every literal that `pointer` may be, or nothing if it may be something else.
pub(super) fn trace(
    globals: &Globals,
    definitions: &HashMap<Id, &Instruction>,
    pointer: Id,
) -> Option<BTreeSet<Literal>> {
    let mut found = BTreeSet::new();
    let mut offsets = HashMap::new();
    let mut pending = vec![(pointer, 0_u64)];
    while let Some((id, offset)) = pending.pop() {
        let Some(it) = definitions.get(&id) else {
            let literal = Literal {
                variable: id,
                offset,
            };
            literal.text(globals)?;
            found.insert(literal);
            continue;
        };
        // Only a phi can close a cycle. One that moves the pointer has no end of values.
        match offsets.insert(id, offset).filter(|_| it.op == Op::Phi) {
            Some(known) if known == offset => continue,
            Some(_) => return None,
            None => {}
        }
        match (it.op, &it.args[..]) {
            (Op::PtrCastToGeneric | Op::Bitcast | Op::CopyObject, &[from]) => {
                pending.push((from, offset))
            }
            (Op::Select, &[_, then, otherwise]) => {
                pending.extend([(then, offset), (otherwise, offset)])
            }
            (Op::Phi, entries) => pending.extend(entries.chunks(2).map(|entry| (entry[0], offset))),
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
