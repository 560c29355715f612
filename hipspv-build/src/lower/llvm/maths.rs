//! The maths intrinsics behind `__builtin_elementwise_*` that the backend or the translator lacks,
//! or takes for others.

use super::bits::{self, WORD};
use super::editor::{self, Editor};
use super::instruction::{Instruction, Operand};

pub(super) fn spell_out(assembly: &str) -> String {
    editor::replace_instructions(assembly, "maths", &["@llvm."], replace)
}

fn replace(editor: &mut Editor, call: &Instruction) -> Option<Operand> {
    let name = call.intrinsic()?.split('.').next()?;
    let code = match (&*call.opcode, &*call.ty) {
        ("call", "float") => "f",
        ("call", "double") => "d",
        _ => return None,
    };
    let function = match (name, &call.operands[..]) {
        ("canonicalize", [x]) => return Some(x.clone()),
        ("minimum" | "maximum" | "minimumnum" | "maximumnum", [a, b]) => {
            return Some(extremum(editor, name, a, b));
        }
        ("roundeven" | "nearbyint", _) => "rint",
        ("acos" | "asin" | "atan" | "atan2" | "cosh" | "exp10" | "sinh" | "tan" | "tanh", _) => {
            name
        }
        _ => return None,
    };
    let function = format!("__spirv_ocl_{function}");
    let parameters = code.repeat(call.operands.len());
    let symbol = format!("_Z{}{function}{parameters}", function.len());
    Some(editor.call(&call.ty, &symbol, &call.operands))
}

/// These order the zeros. A NaN wins over a number, unless the name ends in `num`.
fn extremum(editor: &mut Editor, name: &str, a: &Operand, b: &Operand) -> Operand {
    let (test, merge) = match name.starts_with("min") {
        true => ("olt", "or"),
        false => ("ogt", "and"),
    };
    let mut holds = |test, left: &Operand, right: &Operand| {
        editor.emit("i1", format_args!("fcmp {test} {left}, {}", right.value))
    };
    let suspect = if name.ends_with("num") { b } else { a };
    let (is_nan, is_better) = (holds("uno", suspect, suspect), holds(test, a, b));
    let is_tie = holds("oeq", a, b);
    let [left, right] = [a, b].map(|it| bits::to_integer(editor, it, WORD));
    let merged = editor.binary(merge, &left, right.value);
    let merged = bits::from_integer(editor, &merged, &a.ty);
    let wins = editor.binary("or", &is_nan, is_better.value);
    let winner = editor.select(&wins, a, b);
    editor.select(&is_tie, &merged, &winner)
}
