//! The fields of a struct or union, with those of its bases and anonymous structs.

use std::collections::HashSet;

use super::clang::Cursor;
use super::clang::sys::*;
use super::types::{self, Types};
use super::{Field, Name, Obstacle, Record, Type};

/// Reads the complete record `declaration`, which is called `name`.
pub(super) fn read<'u>(
    types: &mut Types<'u>,
    declaration: Cursor<'u>,
    name: &Name,
) -> Result<Record, Obstacle> {
    let mut flat = Flattener {
        types,
        name,
        anonymous_members: 0,
        record: Record {
            is_union: declaration.kind() == CXCursor_UnionDecl,
            is_plain: true,
            fields: Vec::new(),
            default: None,
        },
    };
    flat.add_record(declaration, 0)?;
    let mut record = flat.record;
    record.is_plain &= !record.fields.is_empty();
    record.fields.sort_by_key(|field| field.bit_offset);
    let overlap = |pair: &[Field]| pair[0].bit_offset + pair[0].bits > pair[1].bit_offset;
    if !record.is_union && record.fields.windows(2).any(overlap) {
        return Err(format!("fields of `{name}` overlap"));
    }
    // A field keeps its name where it hides one of a base.
    let mut names = HashSet::new();
    for field in record.fields.iter_mut().rev() {
        while !names.insert(field.name.clone()) {
            field.name.insert_str(0, "base_");
        }
    }
    Ok(record)
}

struct Flattener<'a, 'u> {
    types: &'a mut Types<'u>,
    name: &'a Name,
    anonymous_members: usize,
    record: Record,
}

impl<'u> Flattener<'_, 'u> {
    /// Adds the fields of a record that starts at the bit `start`.
    fn add_record(&mut self, declaration: Cursor<'u>, start: u64) -> Result<(), Obstacle> {
        let parts = parts(declaration, self.name)?;
        self.types.varies_by_view |= parts.len() > 1;
        for (part, offset) in parts {
            self.record.is_plain &= !has_own_copying(part);
            for field in part.ty().canonical().fields() {
                self.add_field(field, start + offset)?;
            }
        }
        Ok(())
    }

    fn add_field(&mut self, field: Cursor<'u>, start: u64) -> Result<(), Obstacle> {
        let ty = field.ty();
        let offset = field.bit_offset();
        let bit_offset = start + offset.ok_or_else(|| format!("`{}` is invalid", self.name))?;
        let width = field.bit_width();
        self.types.varies_by_view |= width.is_some();

        let mut name = field.spelling();
        let inner = ty.canonical().declaration();
        if let Some(inner) = inner.filter(|inner| inner.is_anonymous_member()) {
            if !self.record.is_union && inner.kind() != CXCursor_UnionDecl {
                return self.add_record(inner, bit_offset);
            }
            self.anonymous_members += 1;
            name = format!("anon_{}", self.anonymous_members);
        }
        let Some(bits) = bits(field).filter(|_| !name.is_empty()) else {
            return Ok(());
        };

        let hint = Name {
            namespace: self.name.namespace.clone(),
            local: format!("{}::{name}", self.name.local),
        };
        let converted = self.types.convert(ty, Some(&hint)).ok();
        let is_plain = |converted| self.types.is_plain(ty, converted);
        self.record.is_plain &= converted.as_ref().is_some_and(is_plain);
        if converted.is_none() && width.is_some() {
            return Err(format!("Rust has no type for the bit-field `{hint}`"));
        }
        self.record.fields.push(Field {
            name,
            doc: types::doc(field),
            ty: converted.unwrap_or_else(|| Type::bytes(bits / 8)),
            bit_offset,
            bits,
            is_bit_field: width.is_some(),
        });
        Ok(())
    }
}

/// The bases of a record at any depth, each after its own, and then the record itself, with their
/// offsets in bits. Messages call it `name`.
pub(super) fn parts<'u>(
    declaration: Cursor<'u>,
    name: &Name,
) -> Result<Vec<(Cursor<'u>, u64)>, Obstacle> {
    let members = members(declaration);
    let is_virtual = |member: &Cursor<'_>| match member.kind() {
        CXCursor_CXXBaseSpecifier => member.is_virtual_base(),
        _ => member.is_virtual(),
    };
    if members.iter().any(is_virtual) {
        return Err(format!("`{name}` has virtual members"));
    }

    let ty = declaration.ty().canonical();
    let is_base = |member: &Cursor<'_>| member.kind() == CXCursor_CXXBaseSpecifier;
    let bases = ty.bases();
    let bases = bases.unwrap_or_else(|| members.into_iter().filter(is_base).collect());
    let unknown = || format!("reading the bases of `{name}` takes libclang 20");
    let (mut found, mut end) = (Vec::new(), Some(0));
    for base in bases {
        let base_type = base.ty().canonical();
        let record = base_type.declaration().and_then(Cursor::definition);
        let (Some(record), Some(size), Some(align)) = (record, base_type.size(), base_type.align())
        else {
            return Err(unknown());
        };
        // Before libclang 20 a base's offset is certain only if those before it fill their size.
        let next = end.map(|end: u64| end.next_multiple_of(align * 8));
        let is_packed = ty.align() < Some(align);
        let next = next.filter(|_| !is_packed || end == Some(0));
        let offset = base.base_bit_offset(declaration).or(next);
        let own = parts(record, name)?;
        let data_end = own
            .iter()
            .filter_map(|&(it, start)| Some(start + data_end(it)?))
            .max();
        if data_end.is_some() && offset.is_none() {
            return Err(unknown());
        }
        let offset = offset.unwrap_or(0);
        found.extend(own.into_iter().map(|(it, start)| (it, offset + start)));
        end = (data_end == Some(size * 8)).then_some(offset + size * 8);
    }
    found.push((declaration, 0));
    Ok(found)
}

/// The bit at which a record's own fields end, if it has any.
fn data_end(declaration: Cursor<'_>) -> Option<u64> {
    let fields = declaration.ty().canonical().fields().into_iter();
    fields
        .filter_map(|field| Some(field.bit_offset()? + bits(field)?))
        .max()
}

/// The size or width of a field, unless it takes up no room.
fn bits(field: Cursor<'_>) -> Option<u64> {
    let ty = field.ty().canonical();
    let size = match ty.kind() {
        CXType_LValueReference | CXType_RValueReference => 8,
        _ => ty.size().filter(|size| *size > 0)?,
    };
    let is_shared =
        ty.declaration().is_some_and(is_empty) && field.printed().contains("no_unique_address");
    (!is_shared).then(|| field.bit_width().unwrap_or(size * 8))
}

/// What a record declares. For a template instance libclang shows only the template's members.
fn members(declaration: Cursor<'_>) -> Vec<Cursor<'_>> {
    let is_member = |child: Cursor<'_>| {
        let declarations = CXCursor_UnexposedDecl..=CXCursor_CXXAccessSpecifier;
        declarations.contains(&child.kind()) || child.kind() == CXCursor_CXXBaseSpecifier
    };
    let own = declaration.children_where(is_member);
    match declaration.template().and_then(Cursor::definition) {
        Some(template) if own.is_empty() => template.children_where(is_member),
        _ => own,
    }
}

/// Whether a record declares a destructor, or a copy or move constructor, that is not the default.
pub(super) fn has_own_copying(declaration: Cursor<'_>) -> bool {
    members(declaration).into_iter().any(|member| {
        let is_special = member.kind() == CXCursor_Destructor
            || member.is_copy_constructor()
            || member.is_move_constructor();
        is_special && !member.is_defaulted()
    })
}

fn is_empty(declaration: Cursor<'_>) -> bool {
    let ty = declaration.ty().canonical();
    ty.kind() == CXType_Record && ty.size() == Some(1) && ty.fields().is_empty()
}
