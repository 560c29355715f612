//! Split types in memory. They become arrays of the same size. Those need less alignment, so a
//! struct that holds one is packed, and has its padding written out.

use std::collections::HashMap;

use super::{memory, parts};
use crate::lower::llvm::instruction::{Instruction, Operand};
use crate::lower::llvm::syntax::{self, Variable};
use crate::lower::llvm::types::{self, Shape};

/// The module's structs, by name.
pub(super) struct Storage<'a>(HashMap<&'a str, &'a str>);

/// A member of a packed struct.
enum Slot {
    /// The original's member with this index.
    Member(usize),
    Padding(usize),
}

/// The size and alignment of a number, a pointer or a vector.
fn simple_layout(ty: &str) -> (usize, usize) {
    let bytes = parts::total_bits(ty).div_ceil(8);
    match parts::wide_bits(ty) {
        Some(_) => (bytes.next_multiple_of(8), 8),
        None => (bytes.next_power_of_two(), bytes.next_power_of_two()),
    }
}

/// The number and type of the elements that hold a vector or a wide integer.
fn elements(ty: &str) -> (usize, String) {
    let piece = memory::pieces(ty).1;
    (simple_layout(ty).0 * 8 / types::bits(&piece), piece)
}

/// The array that holds a vector or a wide integer, and the alignment that the array needs.
pub(super) fn of_split(ty: &str) -> (String, usize) {
    let (count, element) = elements(ty);
    (format!("[{count} x {element}]"), types::bits(&element) / 8)
}

impl<'a> Storage<'a> {
    pub(super) fn new(assembly: &'a str) -> Self {
        Self(assembly.lines().filter_map(struct_definition).collect())
    }

    /// What stands for `line`, if that defines a struct or a variable that must change.
    pub(super) fn definition(&self, line: &str) -> Option<String> {
        if let Some((name, body)) = struct_definition(line) {
            return Some(format!("{name} = type {}", self.stored_type(body)));
        }
        let Variable {
            head,
            kind,
            contents,
            trailer,
        } = syntax::variable(line)?;
        let contents = self.stored_constant(&Operand::parse(&contents));
        Some(format!("{head} {kind} {contents}{trailer}"))
    }

    /// Changes an instruction that allocates or indexes memory, and says whether it had to.
    pub(super) fn adapt(&self, it: &mut Instruction) -> bool {
        if !matches!(&*it.opcode, "alloca" | "getelementptr") || !self.changes(&it.ty) {
            return false;
        }
        let original = it.ty.clone();
        it.ty = self.stored_type(&original);
        let mut ty = original.as_str();
        for index in it.operands.iter_mut().skip(2) {
            ty = match self.shape(ty) {
                Shape::Vector(_, element) | Shape::Array(_, element) => element,
                Shape::Struct { members, .. } if self.changes(ty) => {
                    let member = index.value.parse().unwrap_or(0);
                    let is_it = |slot: &Slot| matches!(slot, Slot::Member(it) if *it == member);
                    let position = self.slots(ty).iter().position(is_it);
                    index.value = position.unwrap_or(0).to_string();
                    members[member]
                }
                _ => break,
            };
        }
        true
    }

    /// `text` with each `getelementptr` that is a constant adapted.
    pub(super) fn with_constant_addresses(&self, text: &str) -> String {
        let mut adapted = text.to_owned();
        let starts: Vec<_> = syntax::find(text, "getelementptr ").collect();
        for start in starts.into_iter().rev() {
            let words = syntax::split(&adapted[start..], ' ');
            let list = words
                .iter()
                .find(|it| it.starts_with('(') || types::starts_type(it));
            let Some(list) = list.and_then(|it| syntax::parenthesized(it)) else {
                continue;
            };
            if let Some(mut it) = Instruction::parse(&format!("getelementptr {list}"))
                && self.adapt(&mut it)
            {
                let new = format!("{}, {}", it.ty, syntax::join(&it.operands));
                let rest = adapted[start..].replacen(list, &new, 1);
                adapted.replace_range(start.., &rest);
            }
        }
        adapted
    }

    fn shape<'t>(&'t self, ty: &'t str) -> Shape<'t> {
        types::shape(self.0.get(ty).copied().unwrap_or(ty))
    }

    fn changes(&self, ty: &str) -> bool {
        match self.shape(ty) {
            Shape::Array(_, element) => self.changes(element),
            Shape::Struct { members, .. } => members.iter().any(|it| self.changes(it)),
            Shape::Vector(..) | Shape::Word => parts::is_split(ty),
        }
    }

    /// The size and alignment of `ty`.
    fn layout(&self, ty: &str) -> (usize, usize) {
        match self.shape(ty) {
            Shape::Array(length, element) => {
                let (size, alignment) = self.layout(element);
                (length * size, alignment)
            }
            Shape::Struct { .. } => self.arrange(ty).1,
            Shape::Vector(..) | Shape::Word => simple_layout(ty),
        }
    }

    fn slots(&self, ty: &str) -> Vec<Slot> {
        self.arrange(ty).0
    }

    /// The slots of a struct, and its size and alignment.
    fn arrange(&self, ty: &str) -> (Vec<Slot>, (usize, usize)) {
        let (mut slots, mut end, mut strictest) = (Vec::new(), 0_usize, 1);
        let padding = |end: usize, alignment| end.next_multiple_of(alignment) - end;
        if let Shape::Struct { members, is_packed } = self.shape(ty) {
            for (index, member) in members.into_iter().enumerate() {
                let (size, alignment) = self.layout(member);
                let alignment = if is_packed { 1 } else { alignment };
                slots.extend([Slot::Padding(padding(end, alignment)), Slot::Member(index)]);
                end = end.next_multiple_of(alignment) + size;
                strictest = strictest.max(alignment);
            }
        }
        slots.push(Slot::Padding(padding(end, strictest)));
        slots.retain(|slot| !matches!(slot, Slot::Padding(0)));
        (slots, (end.next_multiple_of(strictest), strictest))
    }

    /// A packed struct's type or constant. `filler` follows the type of any padding.
    fn packed(&self, ty: &str, filler: &str, member: impl Fn(usize) -> String) -> String {
        let slots = self.slots(ty).into_iter().map(|slot| match slot {
            Slot::Member(index) => member(index),
            Slot::Padding(bytes) => format!("[{bytes} x i8]{filler}"),
        });
        format!("<{{ {} }}>", syntax::join(slots))
    }

    fn stored_type(&self, ty: &str) -> String {
        match self.shape(ty) {
            _ if ty.starts_with('%') || !self.changes(ty) => ty.to_owned(),
            Shape::Array(length, element) => format!("[{length} x {}]", self.stored_type(element)),
            Shape::Struct { members, .. } => {
                self.packed(ty, "", |it| self.stored_type(members[it]))
            }
            Shape::Vector(..) | Shape::Word => of_split(ty).0,
        }
    }

    fn stored_constant(&self, constant: &Operand) -> Operand {
        let Operand { ty, value, .. } = constant;
        let members = syntax::members(value).map(|it| it.1).unwrap_or_default();
        let member = |index: usize| {
            let member = Operand::parse(members[index]);
            self.stored_constant(&member).to_string()
        };
        let value = match self.shape(ty) {
            _ if !self.changes(ty) => value.clone(),
            _ if matches!(&**value, "" | "zeroinitializer" | "undef" | "poison") => value.clone(),
            Shape::Array(length, _) => format!("[{}]", syntax::join((0..length).map(member))),
            Shape::Struct { .. } => self.packed(ty, " zeroinitializer", member),
            Shape::Vector(..) | Shape::Word => {
                let (count, element) = elements(ty);
                let mut pieces = memory::constant_pieces(constant);
                pieces.resize(count, Operand::new(&element, "zeroinitializer"));
                format!("[{}]", syntax::join(pieces))
            }
        };
        Operand::new(&self.stored_type(ty), value)
    }
}

fn struct_definition(line: &str) -> Option<(&str, &str)> {
    line.split_once(" = type ")
        .filter(|_| line.starts_with('%'))
}
