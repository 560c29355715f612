//! Does every atomic operation with those that all drivers have: the usual ones on integers of 32
//! and 64 bits. The rest become loops that exchange the word around the value.

use super::bits::{self, WORD};
use super::editor::{self, Editor};
use super::instruction::{Instruction, Operand};
use super::types;

/// The headers call this beside each atomic load or store, if the backend would make a plain one
/// of it. As nothing defines it, the module comes here.
const MARKER: &str = "@__hipspv_atomic_access";

const NATIVE: [&str; 10] = [
    "xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax",
];

pub(super) fn expand(assembly: &str) -> String {
    editor::replace_instructions(assembly, "atomic", &["atomic", "cmpxchg"], replace)
}

/// Writes what stands for `it`, unless it can stay.
fn replace(editor: &mut Editor, it: &Instruction) -> Option<Operand> {
    let order = Order {
        is_for_system: !it.trailer.contains("syncscope"),
        is_relaxed: !["acq", "release", "seq_cst"]
            .iter()
            .any(|word| it.trailer.contains(word)),
    };
    let is_word = |value: &Operand| matches!(&*value.ty, "i32" | "i64");
    Some(match (&*it.opcode, &it.operands[..]) {
        ("call", []) if it.callee == MARKER => Operand::default(),
        ("load", [address]) if it.has("atomic") => {
            let place = Place::new(editor, address, &it.ty);
            let word = place.access(editor, order, None);
            place.extract(editor, &word)
        }
        ("store", [value, address]) if it.has("atomic") => {
            if types::bits(&value.ty) < 32 {
                return Some(update(editor, "xchg", order, &[address, value]));
            }
            let place = Place::new(editor, address, &value.ty);
            let word = bits::to_integer(editor, value, place.word);
            place.access(editor, order, Some(word))
        }
        ("atomicrmw", [address, value]) => {
            let operation = it.flags.last()?;
            if is_word(value) && NATIVE.contains(&operation.as_str()) {
                return None;
            }
            update(editor, operation, order, &[address, value])
        }
        ("cmpxchg", [address, expected, value]) if !is_word(value) => {
            let old = update(editor, "cmpxchg", order, &[address, value, expected]);
            let success = editor.compare("eq", &old, &expected.value);
            let ty = format!("{{ {}, i1 }}", old.ty);
            let half = editor.emit(&ty, format_args!("insertvalue {ty} undef, {old}, 0"));
            editor.emit(&ty, format_args!("insertvalue {half}, {success}, 1"))
        }
        _ => return None,
    })
}

/// An operation's scope and ordering, or stricter ones.
#[derive(Clone, Copy)]
struct Order {
    is_for_system: bool,
    is_relaxed: bool,
}

/// Where a value lies, in a word that devices can access atomically.
struct Place<'a> {
    ty: &'a str,
    word: &'static str,
    address: Operand,
    /// The position of a value that is smaller than its word.
    shift: Option<Operand>,
}

impl<'a> Place<'a> {
    fn new(editor: &mut Editor, address: &Operand, ty: &'a str) -> Self {
        let mut address = generic(editor, address);
        let word = if types::bits(ty) > 32 { "i64" } else { "i32" };
        let shift = (types::bits(ty) < 32).then(|| {
            let number = bits::to_integer(editor, &address, WORD);
            let offset = editor.binary("and", &number, 3);
            let back = editor.binary("mul", &offset, -1);
            let start = format!("getelementptr i8, {address}, {back}");
            address = editor.emit(&address.ty, start);
            let shift = editor.binary("shl", &offset, 3);
            editor.cast("trunc", &shift, word)
        });
        Self {
            ty,
            word,
            address,
            shift,
        }
    }

    /// Stores the word `stored`, or else loads the word.
    fn access(&self, editor: &mut Editor, order: Order, stored: Option<Operand>) -> Operand {
        use spirv::{MemorySemantics as Semantics, Scope};
        let scope = match order.is_for_system {
            true => Scope::CrossDevice,
            false => Scope::Device,
        };
        let semantics = match order.is_relaxed {
            true => Semantics::empty(),
            false => {
                Semantics::SEQUENTIALLY_CONSISTENT
                    | Semantics::WORKGROUP_MEMORY
                    | Semantics::CROSS_WORKGROUP_MEMORY
            }
        };
        let code = if self.word == "i64" { 'l' } else { 'i' };
        let (returns, name) = match stored {
            Some(_) => (
                "void",
                format!("_Z19__spirv_AtomicStorePU3AS4{code}ii{code}"),
            ),
            None => (self.word, format!("_Z18__spirv_AtomicLoadPU3AS4{code}ii")),
        };
        let mut arguments = vec![self.address.clone()];
        arguments.extend([scope as u32, semantics.bits()].map(|it| Operand::new("i32", it)));
        arguments.extend(stored);
        editor.call(returns, &name, &arguments)
    }

    fn extract(&self, editor: &mut Editor, word: &Operand) -> Operand {
        let lowered = self.shift.as_ref();
        let lowered = lowered.map(|shift| editor.binary("lshr", word, &shift.value));
        bits::from_integer(editor, lowered.as_ref().unwrap_or(word), self.ty)
    }

    /// `word`, which holds `old`, with `new` in its place.
    fn replace(
        &self,
        editor: &mut Editor,
        word: &Operand,
        old: &Operand,
        new: &Operand,
    ) -> Operand {
        let new = bits::to_integer(editor, new, self.word);
        let Some(shift) = &self.shift else {
            return new;
        };
        let old = bits::to_integer(editor, old, self.word);
        let change = editor.binary("xor", &old, new.value);
        let change = editor.binary("shl", &change, &shift.value);
        editor.binary("xor", word, change.value)
    }
}

fn generic(editor: &mut Editor, address: &Operand) -> Operand {
    editor.cast("addrspacecast", address, "ptr addrspace(4)")
}

/// Does `operation` in a loop, and returns the old value. `operands` start with the address.
fn update(editor: &mut Editor, operation: &str, order: Order, operands: &[&Operand]) -> Operand {
    let mut arguments: Vec<_> = operands.iter().copied().cloned().collect();
    arguments[0] = generic(editor, operands[0]);
    let ty = &operands[1].ty;
    let (reach, scope) = match order.is_for_system {
        true => ("system", ""),
        false => ("device", r#"syncscope("device") "#),
    };
    let ordering = match order.is_relaxed {
        true => "monotonic",
        false => "seq_cst",
    };
    let spelled = ty.replace([' ', '(', ')'], "");
    let name = format!("atomic.{operation}.{spelled}.{reach}.{ordering}");
    editor.outline(ty, &name, &arguments, |editor, parameters| {
        let place = Place::new(editor, &parameters[0], ty);
        let Place { word, address, .. } = &place;
        let first = place.access(editor, order, None).value;
        editor.push("  br label %again\nagain:");
        let seen = format!("phi {word} [ {first}, %entry ], [ %found, %again ]");
        let seen = editor.emit(word, seen);
        let old = place.extract(editor, &seen);
        let new = apply(editor, operation, &old, &parameters[1..]);
        let next = place.replace(editor, &seen, &old, &new);
        editor.push(format_args!(
            "  %pair = cmpxchg {address}, {seen}, {next} {scope}{ordering} {ordering}
               %found = extractvalue {{ {word}, i1 }} %pair, 0
               %same = icmp eq {seen}, %found
               br i1 %same, label %done, label %again\ndone:"
        ));
        old
    })
}

/// The value that `operation` leaves in the place of `old`.
fn apply(editor: &mut Editor, operation: &str, old: &Operand, operands: &[Operand]) -> Operand {
    let (operand, zero) = (&operands[0], Operand::new(&old.ty, 0));
    let value = &operand.value;
    let intrinsic = match operation {
        "xchg" => return operand.clone(),
        "cmpxchg" => {
            let is_expected = editor.compare("eq", old, &operands[1].value);
            return editor.select(&is_expected, operand, old);
        }
        "nand" => {
            let both = editor.binary("and", old, value);
            return editor.binary("xor", &both, -1);
        }
        "uinc_wrap" => {
            let (wraps, next) = (
                editor.compare("uge", old, value),
                editor.binary("add", old, 1),
            );
            return editor.select(&wraps, &zero, &next);
        }
        "udec_wrap" => {
            let next = editor.binary("sub", old, 1);
            let wraps = editor.compare("uge", &next, value);
            return editor.select(&wraps, operand, &next);
        }
        "usub_cond" => {
            let (fits, rest) = (
                editor.compare("uge", old, value),
                editor.binary("sub", old, value),
            );
            return editor.select(&fits, &rest, old);
        }
        "usub_sat" => "usub.sat",
        "min" => "smin",
        "max" => "smax",
        "umin" | "umax" => operation,
        "fmin" | "fminimumnum" => "minnum",
        "fmax" | "fmaximumnum" => "maxnum",
        "fminimum" | "fmaximum" => &operation[1..],
        _ => return editor.binary(operation, old, value),
    };
    let name = format!("llvm.{intrinsic}.{}", types::suffix(&old.ty));
    editor.call(&old.ty, &name, &[old.clone(), operand.clone()])
}
