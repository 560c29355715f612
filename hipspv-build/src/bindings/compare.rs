//! Finds the first difference between two views of a kernel, variable or type.

use super::words::scalar_name;
use crate::interface::{Definition, Field, Kernel, Shape, Type, Variable};

/// Something on which two views disagree.
pub(super) struct Difference {
    pub subject: String,
    pub sides: [String; 2],
}

/// A difference in `subject`, if `describe` gives two descriptions of `pair`.
fn differ<T>(
    subject: impl FnOnce() -> String,
    pair: [T; 2],
    describe: impl Fn(T) -> String,
) -> Option<Difference> {
    let sides = pair.map(describe);
    (sides[0] != sides[1]).then(|| Difference {
        subject: subject(),
        sides,
    })
}

pub(super) fn kernels(pair: [&Kernel; 2]) -> Option<Difference> {
    if pair[0].symbol == pair[1].symbol && pair[0].parameters == pair[1].parameters {
        return None;
    }
    let name = &pair[0].name;
    let lists = pair.map(|kernel| kernel.parameters.as_deref().unwrap_or_default());
    let parameter = |index: usize| {
        let parameters = lists.map(|list| list.get(index));
        let subject = || match parameters[0].or(parameters[1]) {
            Some(it) if !it.name.is_empty() => format!("the parameter `{}` of `{name}`", it.name),
            _ => format!("parameter {} of `{name}`", index + 1),
        };
        differ(subject, parameters, |it| describe(it.map(|it| &it.ty)))
    };
    let symbol = |kernel: &Kernel| format!("`{}`", kernel.symbol);
    (0..lists[0].len().max(lists[1].len()))
        .find_map(parameter)
        .or_else(|| differ(|| format!("the symbol of `{name}`"), pair, symbol))
}

pub(super) fn variables(pair: [&Variable; 2]) -> Option<Difference> {
    let subject = || format!("the variable `{}`", pair[0].name);
    differ(subject, pair, |it| describe(it.ty.as_ref().ok()))
}

/// The first difference between two definitions of a type, ignoring their doc comments.
pub(super) fn definitions(pair: [&Definition; 2]) -> Option<Difference> {
    if pair[0] == pair[1] {
        return None;
    }
    let name = &pair[0].name;
    let [first, second] = pair.map(members);
    // A member that only one side has is reported first, because it shifts all the members after
    // it.
    let index = (0..first.len().max(second.len())).find(|at| first.get(*at) != second.get(*at));
    let member = index.and_then(|index| {
        let find = |list: &[(&str, String)], name: &str| list.iter().position(|it| it.0 == name);
        let extra = second.get(index).filter(|it| find(&first, it.0).is_none());
        let (member, _) = extra.or(first.get(index)).or(second.get(index))?;
        let state = |list: &Vec<(&str, String)>| match find(list, member) {
            Some(index) => list[index].1.clone(),
            None => describe(None),
        };
        differ(|| format!("`{name}::{member}`"), [&first, &second], state)
    });
    let whole = |it: &Definition| {
        let kind = match &it.shape {
            Shape::Record(record) if record.is_union => "a union".to_owned(),
            Shape::Record(_) => "a struct".to_owned(),
            Shape::Enum(integer, _) => format!("an enum of `{}`", scalar_name(*integer)),
        };
        format!("{kind} of {} bytes, aligned to {},", it.size, it.align)
    };
    member.or_else(|| differ(|| format!("`{name}`"), pair, whole))
}

/// The name and a description of each field or enumerator.
fn members(definition: &Definition) -> Vec<(&str, String)> {
    match &definition.shape {
        Shape::Record(record) => {
            let fields = record.fields.iter();
            fields.map(|it| (it.name.as_str(), place(it))).collect()
        }
        Shape::Enum(_, enumerators) => {
            let enumerators = enumerators.iter();
            enumerators
                .map(|it| (it.name.as_str(), it.value.to_string()))
                .collect()
        }
    }
}

fn place(field: &Field) -> String {
    let (ty, offset, bits) = (describe(Some(&field.ty)), field.bit_offset, field.bits);
    match field.is_bit_field {
        true => format!("{ty} ({bits} bits at bit {offset})"),
        false => format!("{ty} ({} bytes at offset {})", bits / 8, offset / 8),
    }
}

fn describe(ty: Option<&Type>) -> String {
    ty.map_or_else(|| "absent".to_owned(), |ty| format!("`{}`", spell(ty)))
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::Void => "void".to_owned(),
        Type::Scalar(scalar) => scalar_name(*scalar),
        Type::Vector(element, count) => super::words::vector_name(*element, *count),
        Type::Dim3 => "dim3".to_owned(),
        Type::Pointer { pointee, is_const } => {
            let qualifier = if *is_const { "const" } else { "mut" };
            format!("*{qualifier} {}", spell(pointee))
        }
        Type::Callback(_) => "fn".to_owned(),
        Type::Array(element, count) => format!("[{}; {count}]", spell(element)),
        Type::Named(name) => name.to_string(),
    }
}
