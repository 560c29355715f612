//! Chooses the Rust fields that put each C++ field where the device has it.
//!
//! Padding stays implicit wherever `#[repr(C)]` gives the right offsets, so that a struct literal
//! needs only the C++ fields.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::table::Context;
use crate::bindings::words;
use crate::interface::{Definition, Field, Record, Scalar, Shape, Type};

/// A field of the Rust type.
pub(super) struct Member<'a> {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub role: Role<'a>,
}

pub(super) enum Role<'a> {
    Field(&'a Field),
    /// The bytes of a field that Rust cannot place there with its own type.
    Misaligned(&'a Field),
    /// The bytes that hold these bit-fields.
    Bits(&'a [Field]),
    Padding,
}

pub(super) struct Layout<'a> {
    pub members: Vec<Member<'a>>,
    pub repr: Repr,
    pub traits: Traits,
}

/// How a type's alignment compares with that of its members.
#[derive(Clone, Copy)]
pub(super) enum Repr {
    Natural,
    Packed,
    Aligned,
}

/// The properties of a Rust type that decide where it can be placed, and which traits it can have.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub align: u64,
    /// It has `#[repr(align)]` somewhere, which no packed type may contain.
    has_raised_align: bool,
    pub has_padding: bool,
    /// It has a `bool` outside any union, so not every pattern of bytes is a valid value.
    pub has_bool: bool,
    pub has_host_pointer: bool,
    /// It is or has a union, which can be neither printed nor compared.
    pub has_union: bool,
}

/// The layouts worked out so far, by flat name.
#[derive(Default)]
pub(super) struct Layouts<'a>(HashMap<&'a str, Rc<Layout<'a>>>);

impl<'a> Layouts<'a> {
    /// The layout of `definition`, which is the item of `context`.
    pub(super) fn of(
        &mut self,
        context: Context<'a>,
        definition: &'a Definition,
    ) -> Rc<Layout<'a>> {
        if let Some(layout) = self.0.get(context.flat_name()) {
            return Rc::clone(layout);
        }
        let layout = Rc::new(match &definition.shape {
            Shape::Record(record) => self.record(context, definition, record),
            Shape::Enum(integer, _) => Layout {
                members: Vec::new(),
                repr: Repr::Natural,
                traits: Traits::aligned(integer.size()),
            },
        });
        self.0.insert(context.flat_name(), Rc::clone(&layout));
        layout
    }

    pub(super) fn traits(&mut self, context: Context<'a>, ty: &'a Type) -> Traits {
        match ty {
            Type::Scalar(scalar) => Traits {
                has_bool: *scalar == Scalar::Bool,
                ..Traits::aligned(scalar.size())
            },
            Type::Vector(element, 3) => Traits::aligned(element.size()),
            Type::Vector(element, count) => Traits {
                has_raised_align: true,
                ..Traits::aligned(element.size() * count)
            },
            Type::Dim3 => Traits::aligned(4),
            Type::Void | Type::Pointer { .. } | Type::Callback(_) => Traits {
                has_host_pointer: !context.is_device_type(),
                ..Traits::aligned(8)
            },
            Type::Array(element, _) => self.traits(context, element),
            Type::Named(name) => match context.find(name) {
                Some((context, definition)) => self.of(context, definition).traits,
                None => Traits::aligned(1),
            },
        }
    }

    fn record(
        &mut self,
        context: Context<'a>,
        whole: &'a Definition,
        record: &'a Record,
    ) -> Layout<'a> {
        let mut layout = Layout {
            members: Vec::new(),
            repr: Repr::Natural,
            traits: Traits::aligned(whole.align),
        };
        let is_packed = self.is_packed(context, whole);
        let mut taken = HashSet::new();
        let mut member = |word: &str, offset, size, role| Member {
            name: words::fresh(words::identifier(word), &mut taken),
            offset,
            size,
            role,
        };
        let (mut end, mut natural_align, mut fillers) = (0_u64, 1, 1..);
        let mut filler = |word: &str| format!("_{word}_{}", fillers.next().unwrap_or_default());
        for run in record
            .fields
            .chunk_by(|a, b| a.is_bit_field && b.is_bit_field)
        {
            let field = &run[0];
            let offset = field.bit_offset / 8;
            let ends = run.iter().map(|it| (it.bit_offset + it.bits).div_ceil(8));
            let size = ends.max().unwrap_or(offset) - offset;
            let own = self.traits(context, &field.ty);
            let fits = offset % own.align.min(whole.align) == 0;
            let (word, role, traits) = if field.is_bit_field {
                (filler("bits"), Role::Bits(run), Traits::aligned(1))
            } else if fits && !(own.has_raised_align && is_packed) {
                if own.align > whole.align {
                    layout.repr = Repr::Packed;
                }
                (field.name.clone(), Role::Field(field), own)
            } else {
                (
                    field.name.clone(),
                    Role::Misaligned(field),
                    Traits::aligned(1),
                )
            };

            let align = traits.align.min(whole.align);
            if record.is_union {
                layout.traits.has_padding |= size < whole.size;
            } else if end.next_multiple_of(align) < offset {
                layout
                    .members
                    .push(member(&filler("padding"), end, offset - end, Role::Padding));
            } else {
                layout.traits.has_padding |= end < offset;
            }
            layout.members.push(member(&word, offset, size, role));
            layout.traits.has_raised_align |= traits.has_raised_align;
            layout.traits.has_padding |= traits.has_padding;
            layout.traits.has_bool |= traits.has_bool && !record.is_union;
            layout.traits.has_host_pointer |= traits.has_host_pointer;
            layout.traits.has_union |= traits.has_union;
            (end, natural_align) = (end.max(offset + size), natural_align.max(align));
        }
        if end.next_multiple_of(whole.align) < whole.size {
            let start = if record.is_union { 0 } else { end };
            layout.members.push(member(
                &filler("padding"),
                start,
                whole.size - start,
                Role::Padding,
            ));
        } else {
            layout.traits.has_padding |= end < whole.size;
        }
        if natural_align < whole.align {
            (layout.repr, layout.traits.has_raised_align) = (Repr::Aligned, true);
        }
        layout.traits.has_union |= record.is_union;
        layout
    }

    fn is_packed(&mut self, context: Context<'a>, whole: &'a Definition) -> bool {
        let mut fields = whole.fields().iter().filter(|field| !field.is_bit_field);
        fields.any(|field| self.traits(context, &field.ty).align > whole.align)
    }
}

impl Traits {
    fn aligned(align: u64) -> Self {
        Self {
            align,
            ..Self::default()
        }
    }
}
