//! Which of a library's symbols are its own, and how others still reach them.

use object::BinaryFormat;

use super::global::{Class, Global, Linkage};

/// Whether `global` gets the library's prefix.
///
/// That includes the standard library's templates: `std::vector<Cell>` is only the same code in
/// two libraries if `Cell` is.
pub(super) fn is_private(global: &Global) -> bool {
    match (global.linkage, global.class) {
        (Linkage::Declared | Linkage::Local, _) => false,
        (Linkage::Inline, Class::Variable) => !is_standard_state(global.name),
        // Apple's C++ runtime compares types by the address of this, their name.
        (Linkage::Inline, Class::Constant) => !global.name.starts_with("_ZTS"),
        _ => true,
    }
}

/// Whether `name` is a variable of the standard library, or the guard of one. A program must have
/// one copy of those, such as the table that `std::atomic::wait` sleeps on.
fn is_standard_state(name: &str) -> bool {
    match name.strip_prefix("_ZGV").or(name.strip_prefix("_Z")) {
        Some(mangled) => {
            // Past the marks for local, nested and const, only `std` is abbreviated with an S.
            let scope = mangled.trim_start_matches(['Z', 'N', 'K']);
            scope.starts_with('S') || scope.starts_with("9__gnu_cxx")
        }
        None => name.contains("@std@@") || name.contains("?__local_stdio_"),
    }
}

/// IR that makes the public `global`, now called `private`, reachable under its own name too.
/// The name is weak: two libraries may both have it, and then neither uses it itself.
pub(super) fn export(
    global: &Global,
    private: &str,
    is_function: bool,
    format: BinaryFormat,
) -> Option<String> {
    let name = global.name;
    let visibility = ["hidden", "protected", "dllexport"];
    let visibility = visibility.into_iter().find(|word| global.has(word));
    let visibility = visibility.unwrap_or_default();
    if matches!(global.class, Class::Alias(_)) && global.has("weak") {
        // LLVM allows no alias of such an alias.
        None
    } else if format == BinaryFormat::Elf {
        let storage = if global.has("thread_local") {
            "thread_local"
        } else {
            ""
        };
        Some(format!(
            "@\"{name}\" = weak {visibility} {storage} alias i8, ptr @\"{private}\"\n"
        ))
    } else if is_function {
        // COFF linkers refuse two weak aliases of one name, and Mach-O's are not reliably global.
        // A jump that leaves every register alone serves any signature.
        let (group, comdat) = comdat(name, format);
        Some(format!(
            r#"{group}define weak_odr {visibility} void @"{name}"(...) "thunk" {comdat} {{
  musttail call void (...) @"{private}"(...)
  ret void
}}
"#
        ))
    } else {
        None
    }
}

/// IR for a null pointer that all of a program's objects which define `name` share.
pub(super) fn shared_pointer(name: &str, format: BinaryFormat) -> String {
    let (group, comdat) = comdat(name, format);
    let comma = if comdat.is_empty() { "" } else { "," };
    format!("{group}@\"{name}\" = weak_odr hidden global ptr null{comma} {comdat}\n")
}

/// The group that a weak definition needs in COFF, and the keyword that puts it there.
fn comdat(name: &str, format: BinaryFormat) -> (String, &'static str) {
    match format {
        BinaryFormat::Coff => (format!("$\"{name}\" = comdat any\n"), "comdat"),
        _ => (String::new(), ""),
    }
}
