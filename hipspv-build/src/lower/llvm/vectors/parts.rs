//! The parts that a value is split into: a vector's lanes, or a wide integer's words. The last
//! word has zeros above the integer's bits.

use crate::lower::llvm::bits::{self, Row, WORD};
use crate::lower::llvm::editor::Editor;
use crate::lower::llvm::instruction::Operand;
use crate::lower::llvm::syntax;
use crate::lower::llvm::types::{self, Shape};

/// A quick test of whether `assembly` could have anything to split.
pub(super) fn may_be_in(assembly: &str) -> bool {
    let numbers_after = |start| {
        assembly.split(start).skip(1).filter_map(|rest: &str| {
            let end = rest.find(|it: char| !it.is_ascii_digit())?;
            rest[..end].parse::<usize>().ok()
        })
    };
    numbers_after("<").next().is_some() || numbers_after(" i").any(|bits| bits > 64)
}

/// The width of `ty`, if it is an integer that takes several words.
pub(super) fn wide_bits(ty: &str) -> Option<usize> {
    types::integer_bits(ty).filter(|&bits| bits > 64)
}

/// The number of parts and their type, if `ty` is split. Intrinsics return structs of vectors,
/// whose lanes are structs.
pub(super) fn of_type(ty: &str) -> Option<(usize, String)> {
    match types::shape(ty) {
        Shape::Vector(length, element) => Some((length, element.to_owned())),
        Shape::Struct { members, .. } => {
            let length = of_type(members.first()?)?.0;
            let lanes = members.iter().map(|it| Some(of_type(it)?.1));
            let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
            Some((length, format!("{{ {} }}", lanes.join(", "))))
        }
        Shape::Array(..) => None,
        Shape::Word => Some((wide_bits(ty)?.div_ceil(64), WORD.to_owned())),
    }
}

pub(super) fn is_split(ty: &str) -> bool {
    of_type(ty).is_some()
}

/// How many bits a value of type `ty` has.
pub(super) fn total_bits(ty: &str) -> usize {
    match types::shape(ty) {
        Shape::Vector(length, element) => length * types::bits(element),
        _ => types::bits(ty),
    }
}

/// The parts of `operand`. One that is not split is its own only part.
pub(super) fn of(operand: &Operand) -> Vec<Operand> {
    let Some((count, ty)) = of_type(&operand.ty) else {
        return vec![operand.clone()];
    };
    let value = operand.value.as_str();
    let splat = value.strip_prefix("splat (");
    if value.starts_with('%') {
        let part = |index| Operand::new(&ty, name(value, index));
        (0..count).map(part).collect()
    } else if let Some(lane) = splat.and_then(|it| it.strip_suffix(')')) {
        vec![Operand::parse(lane); count]
    } else if let Some((_, lanes, _)) = syntax::members(value) {
        lanes.into_iter().map(Operand::parse).collect()
    } else if matches!(value, "zeroinitializer" | "undef" | "poison") {
        vec![Operand::new(&ty, value); count]
    } else {
        let words = words_of(value, types::bits(&operand.ty)).into_iter();
        words.map(|word| Operand::new(WORD, word)).collect()
    }
}

/// The words of a decimal number.
fn words_of(number: &str, bits: usize) -> Vec<u64> {
    let mut words = vec![0_u64; bits.div_ceil(64)];
    let sign = if number.starts_with('-') { -1 } else { 1 };
    for digit in number.chars().filter_map(|it| it.to_digit(10)) {
        let mut carry = sign * i128::from(digit);
        for word in &mut words {
            carry += i128::from(*word) * 10;
            *word = carry as u64;
            carry >>= 64;
        }
    }
    words[(bits - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
    words
}

fn name(whole: &str, index: usize) -> String {
    format!("%\"{}:{index}\"", whole[1..].trim_matches('"'))
}

/// Makes `values` stand for the parts of `whole`.
pub(super) fn assign(editor: &mut Editor, whole: &str, values: Vec<Operand>) {
    for (index, value) in values.into_iter().enumerate() {
        editor.assign(Some(&name(whole, index)), value);
    }
}

/// The parts of a `ty` that has the bits of `row` from `start` on.
pub(super) fn from_row(editor: &mut Editor, row: &Row, start: isize, ty: &str) -> Vec<Operand> {
    let (count, part) = of_type(ty).unwrap_or_else(|| (1, ty.to_owned()));
    let (size, total) = (types::bits(&part), total_bits(ty));
    let cut = |offset: usize| {
        let field = row.field(editor, start + offset as isize, size.min(total - offset));
        bits::from_integer(editor, &field, &part)
    };
    (0..count).map(|index| index * size).map(cut).collect()
}

/// The parts of a `ty` that has the bits of `value`, cut short or followed by zeros.
pub(super) fn bitcast(editor: &mut Editor, value: &Operand, ty: &str) -> Vec<Operand> {
    let row = Row::new(editor, &of(value));
    from_row(editor, &row, 0, ty)
}

#[cfg(test)]
mod tests {
    #[test]
    fn wide_numbers_become_words() {
        assert_eq!(super::words_of("36893488147419103235", 96), [3, 2]);
        assert_eq!(super::words_of("-2", 68), [u64::MAX - 1, 15]);
    }
}
