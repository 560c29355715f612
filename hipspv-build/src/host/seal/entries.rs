//! Registers the kernels and variables that clang's new offload driver only lists.
//!
//! With relocatable device code, that driver gives host code an *offload entry* for each, and leaves
//! the calls that register them to its own link step. This writes the constructor that clang writes
//! in every other case, so that the rest of sealing, and the shim, see one form.

use std::collections::BTreeSet;

use super::global::Global;
use super::{CLANG_HANDLE, CLANG_WRAPPER};
use crate::assembly::{Kind, tokens};

const ENTRY_START: &str = " constant %struct.__tgt_offload_entry { ";
const CONSTRUCTORS: &str = "@llvm.global_ctors = ";

/// The priority of clang's linker wrapper, which is ahead of the program's own initialisers.
const PRIORITY: u32 = 101;

/// The section of the entries' names. Mach-O can have no section of that name.
const NAME_SECTION: &str = ", section \".llvm.rodata.offloading\"";

/// The fields of LLVM's `offloading::EntryTy` that registration needs, each with its type.
struct Entry<'a> {
    flags: u32,
    address: &'a str,
    name: &'a str,
    size: u64,
    /// A managed variable's alignment, or the dimensions of a texture or surface.
    data: u64,
    /// The pointer through which host code reaches a managed variable.
    pointer: &'a str,
}

impl<'a> Entry<'a> {
    /// Reads `line`, if it defines an entry.
    fn parse(line: &'a str) -> Option<Self> {
        let (_, list) = line.split_once(ENTRY_START)?;
        let mut start = 0;
        let ends = tokens(list).filter(|token| matches!(token.text, "," | "}"));
        let fields: Vec<_> = ends
            .map(|end| list[std::mem::replace(&mut start, end.end())..end.start].trim())
            .collect();
        let [_, _, _, flags, address, name, size, data, pointer, ..] = fields[..] else {
            return None;
        };
        let number = |field: &str| field.split_once(' ')?.1.parse::<u64>().ok();
        Some(Self {
            flags: number(flags)?.try_into().ok()?,
            address,
            name,
            size: number(size)?,
            data: number(data)?,
            pointer,
        })
    }

    /// The runtime function that registers it, and that function's arguments after the handle.
    fn call(&self) -> (Function, String) {
        let Self {
            flags,
            address,
            name,
            size,
            data,
            pointer,
        } = self;
        let [is_extern, is_constant, is_normalized] = [3, 4, 5].map(|bit| flags >> bit & 1);
        let named = format!("{address}, {name}, {name}");
        match flags & 0b111 {
            0 if *size == 0 => (KERNEL, format!("{named}, i32 -1{}", ", ptr null".repeat(5))),
            1 => (
                MANAGED,
                format!("{pointer}, {address}, {name}, i64 {size}, i32 {data}"),
            ),
            2 => (SURFACE, format!("{named}, i32 {data}, i32 {is_extern}")),
            3 => (
                TEXTURE,
                format!("{named}, i32 {data}, i32 {is_normalized}, i32 {is_extern}"),
            ),
            _ => (
                VARIABLE,
                format!("{named}, i32 {is_extern}, i64 {size}, i32 {is_constant}, i32 0"),
            ),
        }
    }
}

/// A function's return type, name and parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Function(&'static str, &'static str, &'static str);

const KERNEL: Function = Function(
    "i32",
    "__hipRegisterFunction",
    "ptr, ptr, ptr, ptr, i32, ptr, ptr, ptr, ptr, ptr",
);
const VARIABLE: Function = Function(
    "void",
    "__hipRegisterVar",
    "ptr, ptr, ptr, ptr, i32, i64, i32, i32",
);
const MANAGED: Function = Function(
    "void",
    "__hipRegisterManagedVar",
    "ptr, ptr, ptr, ptr, i64, i32",
);
const SURFACE: Function = Function(
    "void",
    "__hipRegisterSurface",
    "ptr, ptr, ptr, ptr, i32, i32",
);
const TEXTURE: Function = Function(
    "void",
    "__hipRegisterTexture",
    "ptr, ptr, ptr, ptr, i32, i32, i32",
);

/// What the constructor and destructor call whatever the entries are.
const ALWAYS_CALLED: [Function; 3] = [
    Function("ptr", "__hipRegisterFatBinary", "ptr"),
    Function("void", "__hipUnregisterFatBinary", "ptr"),
    Function("i32", "atexit", "ptr"),
];

/// `ir` with a constructor in place of its offload entries, if it has any.
pub(crate) fn register_entries(ir: String) -> String {
    if !ir.contains(ENTRY_START) {
        return ir;
    }
    let mut kept = String::with_capacity(ir.len());
    let mut calls = String::new();
    let mut undeclared = BTreeSet::from(ALWAYS_CALLED);
    let mut constructors = None;
    for line in ir.lines() {
        if let Some(entry) = Entry::parse(line) {
            let (function @ Function(returns, name, _), arguments) = entry.call();
            calls += &format!("  call {returns} @{name}(ptr %handle, {arguments})\n");
            undeclared.insert(function);
        } else if line.starts_with(CONSTRUCTORS) {
            constructors = Some(line);
        } else if line.starts_with("@.offloading.") {
            kept.extend([&line.replace(NAME_SECTION, ""), "\n"]);
        } else {
            kept.extend([line, "\n"]);
        }
    }
    for global in ir.lines().filter_map(Global::parse) {
        undeclared.retain(|Function(_, name, _)| *name != global.name);
    }
    for Function(returns, name, parameters) in undeclared {
        kept += &format!("declare {returns} @{name}({parameters})\n");
    }
    kept + &with_constructor(constructors) + &constructor(&calls)
}

/// The list of a file's constructors: ours, and those in its `own` list.
fn with_constructor(own: Option<&str>) -> String {
    const TYPE: &str = "{ i32, ptr, ptr }";
    let mut items = vec![format!(
        "{TYPE} {{ i32 {PRIORITY}, ptr @__hip_module_ctor, ptr null }}"
    )];
    let mut count = 1;
    if let Some((head, list)) = own.and_then(|line| line.split_once("] [")) {
        let length = tokens(head)
            .filter(|token| token.kind == Kind::Word)
            .find_map(|token| token.text.parse::<usize>().ok());
        count += length.unwrap_or(0);
        items.extend(list.strip_suffix(']').map(str::to_owned));
    }
    let items = items.join(", ");
    format!("{CONSTRUCTORS}appending global [{count} x {TYPE}] [{items}]\n")
}

/// The constructor that makes `calls`, and its destructor. The files of a module share a handle.
fn constructor(calls: &str) -> String {
    format!(
        r#"@{CLANG_WRAPPER} = external constant i8
@{CLANG_HANDLE} = external global ptr
define internal void @__hip_module_ctor() {{
entry:
  %known = load ptr, ptr @{CLANG_HANDLE}
  %is_first = icmp eq ptr %known, null
  br i1 %is_first, label %first, label %register
first:
  %new = call ptr @__hipRegisterFatBinary(ptr @{CLANG_WRAPPER})
  store ptr %new, ptr @{CLANG_HANDLE}
  br label %register
register:
  %handle = phi ptr [ %known, %entry ], [ %new, %first ]
{calls}  call i32 @atexit(ptr @__hip_module_dtor)
  ret void
}}
define internal void @__hip_module_dtor() {{
entry:
  %handle = load ptr, ptr @{CLANG_HANDLE}
  %is_gone = icmp eq ptr %handle, null
  br i1 %is_gone, label %done, label %unregister
unregister:
  call void @__hipUnregisterFatBinary(ptr %handle)
  store ptr null, ptr @{CLANG_HANDLE}
  br label %done
done:
  ret void
}}
"#
    )
}
