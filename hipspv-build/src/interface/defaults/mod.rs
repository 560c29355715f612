//! Finds the value that C++ gives a struct by default.
//!
//! clang runs the initialisers and constructors, in a second source that includes the first and
//! reads each number out of a `constexpr T{}`. Where plain numbers are all, it need not.

mod initialisers;
mod questions;
mod value;

use std::collections::HashMap;

use camino::Utf8Path;

use self::questions::Questions;
use self::value::Value;
use super::clang::{Cursor, Evaluation, Libclang};
use super::{Definition, Error, Image, Name, Shape, names};
use crate::interface::clang::sys::{CXCursor_UnionDecl, CXCursor_VarDecl};

/// Private members are read too, and one question's failure must not end the parse.
const FLAGS: [&str; 4] = [
    "-fno-access-control",
    "-ferror-limit=0",
    "-Wno-fatal-errors",
    "-w",
];

/// Sets the default of each record in `definitions`, given the `declarations` of those.
pub(super) fn evaluate(
    libclang: &Libclang,
    source: &Utf8Path,
    args: &[String],
    declarations: &HashMap<Name, Cursor<'_>>,
    definitions: &mut [Definition],
) -> Result<(), Error> {
    let own = FLAGS.into_iter().chain(["-include", source.as_str()]);
    let mut args: Vec<_> = args.iter().cloned().chain(own.map(String::from)).collect();
    let records = definitions.iter_mut().filter_map(|it| match &mut it.shape {
        Shape::Record(record) => Some(Open {
            declaration: declarations[&it.name],
            name: &it.name,
            default: &mut record.default,
        }),
        Shape::Enum(..) => None,
    });
    let failed = settle(libclang, &args, records.collect(), "{}")?;

    // A constructor that leaves a field out is constant only from C++20 on. That is slower to
    // try, as it cannot use the precompiled header.
    if let Some(at) = args.iter().position(|arg| arg == "-include-pch") {
        args.drain(at..at + 2);
    }
    args.push("-std=gnu++20".to_owned());
    settle(libclang, &args, failed, "()").map(drop)
}

/// A record whose default is still to be set.
struct Open<'a, 'u> {
    declaration: Cursor<'u>,
    name: &'a Name,
    default: &'a mut Option<Image>,
}

/// Sets the defaults of `records`, made with these `brackets`. Returns those that clang could not
/// evaluate.
fn settle<'a, 'u>(
    libclang: &Libclang,
    args: &[String],
    records: Vec<Open<'a, 'u>>,
    brackets: &str,
) -> Result<Vec<Open<'a, 'u>>, Error> {
    let (mut questions, mut asked) = (Questions::default(), Vec::new());
    for record in records {
        match questions.about(
            record.declaration.ty(),
            &spelling(record.declaration, record.name),
        ) {
            None => *record.default = Some(Image::default()),
            Some((_, Value::Unknown)) => *record.default = None,
            Some((variable, value)) => match value.image(&|_| None) {
                None => asked.push((record, variable, value)),
                known => *record.default = known,
            },
        }
    }
    if asked.is_empty() {
        return Ok(Vec::new());
    }

    let unit = libclang.parse_text("defaults.hip".into(), &questions.source(brackets), args)?;
    let mut variables = unit.user_cursors();
    variables.retain(|it| it.kind() == CXCursor_VarDecl && !it.is_invalid());
    let variables: HashMap<_, _> = variables.iter().map(|it| (it.spelling(), *it)).collect();
    let answer = |variable: &str| match variables.get(variable)?.evaluate()? {
        Evaluation::Integer(bits) => u64::try_from(bits).ok(),
        _ => None,
    };
    let failed = asked.into_iter().filter_map(|(record, variable, value)| {
        // Outside its own scope, a name may stand for another type.
        let found = variables.get(&variable);
        let found = found.and_then(|it| it.ty().canonical().declaration());
        let is_same = found.is_some_and(|found| found.usr() == record.declaration.usr());
        *record.default = value.image(&answer).filter(|_| is_same);
        record.default.is_none().then_some(record)
    });
    Ok(failed.collect())
}

/// How C++ at global scope writes the record that has `name` in the interface.
fn spelling(declaration: Cursor<'_>, name: &Name) -> String {
    if declaration.is_anonymous() {
        // It is named after the field or variable that it is the type of.
        return format!("__remove_all_extents(decltype({name}))");
    }
    // A function or a variable may hide a tag, but not a typedef.
    let keyword = match declaration.kind() {
        _ if !declaration
            .printed_head()
            .contains(&format!(" {}", declaration.spelling())) =>
        {
            ""
        }
        CXCursor_UnionDecl => "union ",
        _ => "struct ",
    };
    format!("{keyword}{}", names::of_type(declaration.ty()))
}
