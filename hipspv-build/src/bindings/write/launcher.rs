//! The function that launches a kernel.

use std::collections::HashSet;

use super::out::Out;
use super::table::Context;
use super::{docs, module_static};
use crate::bindings::item::Bounds;
use crate::bindings::words;
use crate::interface::{Kernel, Type};

const CONTRACT: &str = "\
///
/// # Safety
///
/// With these arguments and this launch, the kernel must stay within its memory and not race.
///
/// # Errors
///
/// Fails if the device cannot run the kernel, or not with this launch or these buffers.";

/// Names that no parameter can have, because in every module they already mean a constant or a
/// variant.
const RESERVED: [&str; 5] = ["KERNEL", "Some", "None", "Ok", "Err"];

/// Writes the launcher. `patterns` are the constants and the like in its module.
pub(super) fn write<'a>(
    out: &mut Out,
    context: Context<'a>,
    kernel: &'a Kernel,
    bounds: Bounds,
    patterns: &HashSet<&str>,
) {
    let mut taken = HashSet::new();
    let mut fresh = |wanted: String| loop {
        let name = words::fresh(wanted.clone(), &mut taken);
        if !patterns.contains(name.as_str()) && !RESERVED.contains(&name.as_str()) {
            break name;
        }
    };
    let [stream, launch] = ["stream", "launch"].map(String::from).map(&mut fresh);
    let mut parameters = vec![
        format!("{stream}: &::hipspv::Stream"),
        format!("{launch}: ::hipspv::Launch"),
    ];
    let mut arguments = Vec::new();
    for (index, parameter) in kernel.parameters.iter().flatten().enumerate() {
        let name = fresh(words::parameter(&parameter.name, index));
        let (ty, constructor) = passing(context, &parameter.ty);
        parameters.push(format!("{name}: {ty}"));
        arguments.push(format!("Arg::{constructor}(&{name})"));
    }

    let doc = docs::convert(&kernel.doc);
    if !doc.is_empty() {
        out.line(&doc);
        out.line("///");
    }
    let signature = context.placed.entry.item.signature();
    out.line(&docs::one_line(&format!("/// Launches `{signature}`.")));
    out.line(CONTRACT);
    let head = format!("pub unsafe fn {}", context.placed.identifier);
    out.open_function(&head, &parameters, " -> ::hipspv::Result<()>");

    let source = context.source();
    let suffix = if kernel.is_internal {
        source.internal_suffix
    } else {
        ""
    };
    let identity = [
        format!("&{}", context.top_level(&module_static(source.module))),
        format!("c{:?}", format!("{}{suffix}", kernel.symbol)),
        format!("{:?}", kernel.name.to_string()),
    ];
    let spirv = bounds.spirv.filter(|_| bounds.spirv != bounds.any);
    let calls = [("max_threads", bounds.any), ("max_spirv_threads", spirv)];
    let calls = calls.map(|(method, threads)| Some(format!(".{method}({})", threads?)));
    let list = fresh("arguments".to_owned());
    let imports = if arguments.is_empty() {
        "Kernel"
    } else {
        "{Arg, Kernel}"
    };
    out.line(&format!("use ::hipspv::abi::{imports};"));
    let method: String = calls.into_iter().flatten().collect();
    out.assignment_of_list(
        "static KERNEL: Kernel",
        ["Kernel::new(", ")"],
        &identity,
        &method,
    );
    out.assignment_of_list(&format!("let {list}"), ["[", "]"], &arguments, "");
    out.line("// SAFETY: the arguments have the kernel's types; the caller answers for the rest.");
    out.line(&format!(
        "unsafe {{ KERNEL.launch({stream}, {launch}, {list}) }}"
    ));
    out.close("");
}

/// The Rust type of a parameter, and the constructor of `abi::Arg` that passes it.
fn passing<'a>(context: Context<'a>, ty: &'a Type) -> (String, &'static str) {
    let Type::Pointer { pointee, is_const } = ty else {
        return (context.spell(ty), "value");
    };
    let (access, constructor) = if *is_const {
        ("Const", "input")
    } else {
        ("Mut", "output")
    };
    let bound = match context.is_void(pointee) {
        true => "VoidPointer".to_owned(),
        false => format!("Pointer<{}>", context.spell(pointee)),
    };
    (format!("impl ::hipspv::{access}{bound}"), constructor)
}
