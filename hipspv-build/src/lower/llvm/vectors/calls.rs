//! Split values go into and out of functions through memory, and into kernels as structs.

use super::memory::Access;
use super::parts::{self, is_split};
use super::storage;
use crate::lower::llvm::editor::Editor;
use crate::lower::llvm::instruction::{Instruction, Operand};

/// The first parameter of a function that returned a split value.
const RESULT: &str = "%.result";

/// Whether a call to the function `name` becomes one of SPIR-V's own instructions.
pub(super) fn is_instruction(name: &str) -> bool {
    name.contains("__spirv_")
}

/// Writes the head of a definition or a declaration.
pub(super) fn head(editor: &mut Editor, mut head: Instruction) {
    let is_kernel = head.has("spir_kernel");
    let mut received = Vec::new();
    for parameter in head.operands.iter_mut().filter(|it| is_split(&it.ty)) {
        let name = Some(&parameter.value).filter(|it| it.starts_with('%'));
        // It keeps its name, since the first block's number depends on the parameters'.
        let mut address = Operand::new("ptr", name.map_or("", String::as_str));
        received.extend(name.map(|_| (parameter.clone(), address.clone())));
        if is_kernel {
            let (ty, alignment) = storage::of_split(&parameter.ty);
            address.attributes = format!("readonly byval({{ {ty} }}) align {alignment}");
        }
        *parameter = address;
    }
    if is_split(&head.ty) {
        return_through(&mut head, Operand::new("ptr", RESULT));
    }
    editor.put(&head);
    for (parameter, address) in received {
        let loaded = aligned(&address, &parameter.ty).load(editor, &parameter.ty);
        parts::assign(editor, &parameter.value, loaded);
    }
}

pub(super) fn ret(editor: &mut Editor, value: &Operand) {
    aligned(&Operand::new("ptr", RESULT), &value.ty).store(editor, value);
    editor.effect("ret void");
}

/// Writes a call, and returns the parts of its result.
pub(super) fn call(editor: &mut Editor, original: &Instruction) -> Vec<Operand> {
    let (mut call, ty) = (original.clone(), &original.ty);
    if is_instruction(&call.callee) {
        let whole = editor.emit(ty, &call);
        let (count, element) = parts::of_type(ty).unwrap_or_default();
        let extract = |lane| editor.emit(&element, format!("extractelement {whole}, i32 {lane}"));
        return (0..count).map(extract).collect();
    }
    for argument in call.operands.iter_mut().filter(|it| is_split(&it.ty)) {
        let address = local(editor, &argument.ty);
        aligned(&address, &argument.ty).store(editor, argument);
        *argument = address;
    }
    if is_split(ty) {
        let address = local(editor, ty);
        return_through(&mut call, address.clone());
        editor.effect(call);
        aligned(&address, ty).load(editor, ty)
    } else if call.result.is_some() {
        vec![editor.emit(ty, call)]
    } else {
        editor.effect(call);
        Vec::new()
    }
}

fn return_through(function: &mut Instruction, address: Operand) {
    "void".clone_into(&mut function.ty);
    function.drop_result_flags();
    function.operands.insert(0, address);
}

fn local(editor: &mut Editor, ty: &str) -> Operand {
    let (ty, alignment) = storage::of_split(ty);
    editor.local(&ty, alignment)
}

fn aligned<'a>(address: &'a Operand, ty: &str) -> Access<'a> {
    Access {
        address,
        alignment: storage::of_split(ty).1,
        is_volatile: false,
    }
}
