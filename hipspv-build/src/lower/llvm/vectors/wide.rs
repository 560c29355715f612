//! What the optimiser does with the wide integers that it makes: it moves, tests and counts bits.

use super::{lanes, parts};
use crate::lower::error::Construct;
use crate::lower::llvm::bits::{Row, WORD};
use crate::lower::llvm::editor::Editor;
use crate::lower::llvm::instruction::{Instruction, Operand};

/// Writes what stands for `it`, which involves integers of `bits`. Returns its result's parts.
pub(super) fn compute(editor: &mut Editor, it: &Instruction, bits: usize) -> Vec<Operand> {
    let operands: Vec<_> = it.operands.iter().map(parts::of).collect();
    let (first, count) = (&it.operands[0], bits.div_ceil(64));
    let each_word = |editor: &mut Editor| -> Vec<_> {
        let words = (0..count).map(|word| lanes::one(editor, it, &operands, word));
        words.collect()
    };
    let distance = it.operands.get(1).and_then(|it| it.value.parse().ok());
    match (&*it.opcode, distance) {
        ("and" | "or" | "xor" | "select" | "phi" | "freeze", _) => each_word(editor),
        ("zext" | "trunc", _) => parts::bitcast(editor, first, &it.ty),
        (opcode @ ("lshr" | "shl"), Some::<isize>(distance)) => {
            let row = Row::new(editor, &operands[0]);
            let start = if opcode == "shl" { -distance } else { distance };
            parts::from_row(editor, &row, start, &first.ty)
        }
        ("icmp", _) => {
            let test = it.flags.last().map_or("", String::as_str);
            vec![compare(editor, test, &operands[0], &operands[1], bits)]
        }
        _ if it.callee.starts_with("@llvm.ctpop.") => {
            let mut words = vec![Operand::new(WORD, 0); count];
            for word in operands[0].chunks(1) {
                let ones = editor.call(WORD, "llvm.ctpop.i64", word);
                words[0] = editor.binary("add", &ones, &words[0].value);
            }
            words
        }
        _ => {
            editor.refuse(&Construct::WideInteger(bits as u32));
            let widest = it.types().filter_map(parts::of_type).max();
            vec![Operand::new(WORD, "undef"); widest.map_or(1, |(count, _)| count)]
        }
    }
}

/// Writes a line that is no [`Instruction`]. Of those, only a switch can involve a wide integer.
pub(super) fn other(editor: &mut Editor, line: &str) {
    let wide = |start| {
        let (ty, rest) = line.strip_prefix(start)?.split_once(' ')?;
        Some((parts::wide_bits(ty)?, rest.split_once(", ")?.1))
    };
    if let Some((bits, default)) = wide("  switch ") {
        editor.refuse(&Construct::WideInteger(bits as u32));
        editor.effect(format_args!("switch {WORD} undef, {default}"));
    } else if let Some((_, target)) = wide("    ") {
        // The phis of the targets count on every edge, and any distinct number will do.
        let case = editor.fresh_number();
        editor.effect(format_args!("  {WORD} {case}, {target}"));
    } else {
        editor.push(line);
    }
}

/// The highest word that differs decides, and only the last has a sign.
fn compare(
    editor: &mut Editor,
    test: &str,
    left: &[Operand],
    right: &[Operand],
    bits: usize,
) -> Operand {
    let unsigned = test.replace('s', "u");
    let mut result = editor.compare(&unsigned, &left[0], &right[0].value);
    for index in 1..left.len() {
        let (test, spare) = match index + 1 == left.len() {
            true => (test, 64 * left.len() - bits),
            false => (&*unsigned, 0),
        };
        let [left, right] = [left, right].map(|it| editor.binary("shl", &it[index], spare));
        let is_equal = editor.compare("eq", &left, &right.value);
        let own = editor.compare(test, &left, &right.value);
        result = editor.select(&is_equal, &result, &own);
    }
    result
}
