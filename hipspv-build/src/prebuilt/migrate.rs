//! Brings what earlier formats stored up to date.

/// Rewrites the bindings of format 1 for today's runtime, whose functions that take a symbol are
/// `unsafe`.
pub(super) fn bindings_of_format_1(code: &str) -> String {
    let mut migrated = String::new();
    let mut lines = code.lines();
    while let Some(line) = lines.next() {
        let starts = ["::hipspv::register_module!(", "pub static "];
        let mut item = line.to_owned();
        if starts.iter().any(|it| line.trim_start().starts_with(it)) {
            // String literals in the bindings have no line breaks, so this can only match the end
            // of the item.
            while let Some(next) = (!item.ends_with(");")).then(|| lines.next()).flatten() {
                item = format!("{item}\n{next}");
            }
            item = in_unsafe_block(&item).unwrap_or(item);
        }
        migrated += &item;
        migrated.push('\n');
    }
    migrated
}

/// The `static` that stands for a module's registration or a variable's handle.
fn in_unsafe_block(item: &str) -> Option<String> {
    let item = item.trim_start().strip_suffix(';')?;
    let (head, value) = match item.strip_prefix("::hipspv::register_module!(") {
        Some(arguments) => {
            let name = arguments.split(',').next()?.trim();
            (format!("static {name}: ::hipspv::abi::Module"), item)
        }
        None => item.split_once(" =").map(|(a, b)| (a.to_owned(), b))?,
    };
    Some(format!(
        "// SAFETY: the build wrote this.\n{head} = unsafe {{ {value} }};"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_registrations_and_variables_change() {
        let old = "\
/// pub static doc: u8 = f();
::hipspv::register_module!(M_0, \"a);.hip\", \"symbol\");
pub static v: V<[u8; 2]> = ::hipspv::abi::variable(
    &M_0,
);
";
        let new = "\
/// pub static doc: u8 = f();
// SAFETY: the build wrote this.
static M_0: ::hipspv::abi::Module = unsafe { ::hipspv::register_module!(M_0, \"a);.hip\", \"symbol\") };
// SAFETY: the build wrote this.
pub static v: V<[u8; 2]> = unsafe {  ::hipspv::abi::variable(
    &M_0,
) };
";
        assert_eq!(super::bindings_of_format_1(&old.replace('\n', "\r\n")), new);
    }
}
