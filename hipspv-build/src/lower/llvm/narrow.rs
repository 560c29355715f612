//! Keeps `half` and `bfloat`, which drivers need not have, in 16-bit integers, and computes with
//! them in `float`. With over twice the precision, rounding once more gives the IEEE result.

use super::bits::WORD;
use super::editor::{self, Editor};
use super::instruction::{Instruction, Operand};
use super::{syntax, types};
use crate::assembly;
use crate::lower::error::Construct;

const FORMATS: [&str; 2] = ["half", "bfloat"];
const BITS: &str = "i16";

pub(super) fn widen(assembly: &str) -> String {
    let mut has_conversions = false;
    editor::rewrite(assembly, "narrow", |editor, line| {
        if mentions(line).next().is_none() {
            return editor.push(line);
        }
        if !std::mem::replace(&mut has_conversions, true) {
            editor.include(include_str!("narrow.ll"));
        }
        match Instruction::parse(line) {
            Some(it) if it.opcode == "declare" && it.intrinsic().is_some() => {}
            Some(it) => replace(editor, it),
            None => editor.push(retyped(line)),
        }
    })
}

/// Each place where `text` names one of the formats.
fn mentions(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let is_in_word =
        |it: char| u8::try_from(it).is_ok_and(assembly::is_in_word) || "%@!:".contains(it);
    FORMATS.into_iter().flat_map(move |format| {
        let is_whole = move |&start: &usize| {
            !text[..start].ends_with(is_in_word)
                && !text[start + format.len()..].starts_with(is_in_word)
        };
        let starts = syntax::find(text, format).filter(is_whole);
        starts.map(move |start| (start, format))
    })
}

/// `text` with integers for its narrow types and for the constants that follow them.
fn retyped(text: &str) -> String {
    let mut mentions: Vec<_> = mentions(text).collect();
    mentions.sort_unstable();
    let (mut retyped, mut copied) = (String::new(), 0);
    for (start, format) in mentions {
        retyped.extend([&text[copied..start], BITS]);
        copied = start + format.len();
        let next = text[copied..].strip_prefix(' ');
        let next = next.and_then(|it| it.split([',', ' ', ']']).next());
        if let Some(literal) = next.filter(|it| is_literal(it)) {
            retyped.extend([" ", &bits_of(&Operand::new(format, literal)).value]);
            copied += 1 + literal.len();
        }
    }
    retyped + &text[copied..]
}

fn is_literal(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_digit() || "+-".contains(it)) || word.starts_with("f0x")
}

fn is_narrow(ty: &str) -> bool {
    FORMATS.contains(&ty)
}

/// What `operand` has become.
fn bits_of(operand: &Operand) -> Operand {
    let Operand { ty, value, .. } = operand;
    match is_narrow(ty) {
        // LLVM knows best how it writes numbers.
        true if is_literal(value) => {
            Operand::new(BITS, format!("bitcast ({ty} {value} to {BITS})"))
        }
        true => Operand::new(BITS, value),
        false => Operand::parse(&retyped(&operand.to_string())),
    }
}

fn replace(editor: &mut Editor, mut it: Instruction) {
    let opcode = it.opcode.clone();
    let value = match &*opcode {
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "fptosi" | "fptoui" => {
            let format = it.operands[0].ty.clone();
            it.operands = widened(editor, &it.operands);
            let result = editor.emit("float", &it);
            match &*opcode {
                "fcmp" | "fptosi" | "fptoui" => result,
                _ => narrowed(editor, result, &format),
            }
        }
        "fpext" => {
            let wide = widened(editor, &it.operands);
            editor.cast("fpext", &wide[0], &it.ty)
        }
        "fptrunc" => {
            let wide = match &*it.operands[0].ty {
                "double" => editor.call("float", "odd.double", &it.operands),
                _ => it.operands[0].clone(),
            };
            narrowed(editor, wide, &it.ty)
        }
        "sitofp" | "uitofp" => {
            let extension = if opcode == "sitofp" { "sext" } else { "zext" };
            let integer = editor.cast(extension, &it.operands[0], WORD);
            let wide = editor.call("float", &format!("odd.{opcode}"), &[integer]);
            narrowed(editor, wide, &it.ty)
        }
        "bitcast" => bits_of(&it.operands[0]),
        "call" if it.intrinsic().is_some() && it.types().any(is_narrow) => intrinsic(editor, &it),
        _ => {
            if is_narrow(&it.ty) || matches!(&*opcode, "select" | "phi") {
                it.drop_result_flags();
            }
            it.ty = retyped(&it.ty);
            it.operands = it.operands.iter().map(bits_of).collect();
            return editor.put(&it);
        }
    };
    editor.assign(it.result.as_ref(), value);
}

fn intrinsic(editor: &mut Editor, call: &Instruction) -> Operand {
    let name = &call.callee[1..];
    if call.ty.starts_with('{') {
        editor.refuse(&Construct::Intrinsic(name.to_owned()));
        return Operand::new(&call.ty, "undef");
    }
    let is_suffix = |part| FORMATS.map(types::suffix).contains(&part);
    let parts = name.split('.');
    let parts: Vec<_> = parts
        .map(|it| if is_suffix(it) { "f32" } else { it })
        .collect();
    let name = match parts[1] {
        "fma" | "fmuladd" => "odd.fma".to_owned(),
        _ => parts.join("."),
    };
    let arguments = widened(editor, &call.operands);
    if !is_narrow(&call.ty) {
        return editor.call(&call.ty, &name, &arguments);
    }
    let result = editor.call("float", &name, &arguments);
    narrowed(editor, result, &call.ty)
}

fn widened(editor: &mut Editor, operands: &[Operand]) -> Vec<Operand> {
    let widen = |it: &Operand| match is_narrow(&it.ty) {
        true => editor.call("float", &format!("widen.{}", it.ty), &[bits_of(it)]),
        false => it.clone(),
    };
    operands.iter().map(widen).collect()
}

fn narrowed(editor: &mut Editor, value: Operand, format: &str) -> Operand {
    editor.call(BITS, &format!("narrow.{format}"), &[value])
}
