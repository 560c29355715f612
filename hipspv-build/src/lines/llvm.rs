//! Turns the line tables of LLVM's assembly into calls.

use std::collections::{BTreeSet, HashMap};

use super::MARKER;
use crate::assembly::tokens;

/// Where the built-in headers appear to be, in debug information.
const HEADERS: &str = "hipspv/";

/// Returns `assembly` without debug information, and with a call before each instruction that had
/// a place in the source.
pub(crate) fn mark(assembly: &str) -> String {
    let definitions = assembly.lines().filter(|line| line.starts_with('!'));
    let nodes = Nodes(definitions.filter_map(|it| it.split_once(" = ")).collect());
    let mut markers = BTreeSet::new();
    let mut marked = String::with_capacity(assembly.len());
    for line in assembly.lines() {
        match line.split_once(" = ") {
            Some(("!llvm.dbg.cu", _)) => continue,
            // A device library may describe its variables too.
            None if line.trim_start().starts_with("#dbg_") => continue,
            // Loops refer to these nodes too, and pass over a property that they do not know.
            Some((name, node)) if name.starts_with('!') && is_debug_node(node) => {
                marked.extend([name, " = !{!\"\"}\n"]);
                continue;
            }
            _ => {}
        }
        let (plain, node) = detach(line);
        let place = node.and_then(|node| nodes.place(node));
        if let Some(Place { file, line, column }) = place.filter(|_| can_follow_a_call(line)) {
            let marker = format!("{MARKER}{}", hexadecimal(file));
            marked += &format!("  call spir_func void @{marker}(i32 {line}, i32 {column})\n");
            markers.insert(marker);
        }
        marked.extend([&plain, "\n"]);
    }
    for marker in markers {
        marked += &format!("declare spir_func void @{marker}(i32, i32)\n");
    }
    marked
}

fn is_debug_node(node: &str) -> bool {
    node.trim_start_matches("distinct ").starts_with("!DI")
}

/// `line` without its `!dbg` attachment, and the node that was attached.
fn detach(line: &str) -> (String, Option<&str>) {
    let mut rest = tokens(line).skip_while(|token| token.text != "!dbg");
    let Some((keyword, node)) = rest.next().zip(rest.next()) else {
        return (line.to_owned(), None);
    };
    let before = line[..keyword.start].trim_end_matches([' ', ',']);
    (format!("{before}{}", &line[node.end()..]), Some(node.text))
}

/// Whether `line` starts an instruction that need not come first in its block.
fn can_follow_a_call(line: &str) -> bool {
    line.starts_with(' ') && !line.starts_with("  ]") && !line.contains(" = phi ")
}

/// The bytes of a name, in which LLVM writes a backslash as `\\` and other special bytes as `\XX`.
fn hexadecimal(name: &str) -> String {
    let name = name.replace(r"\\", r"\5C");
    let plain = |text: &str| String::from_iter(text.bytes().map(|byte| format!("{byte:02X}")));
    let mut pieces = name.split('\\');
    let first = pieces.next().map(plain);
    let escaped = pieces.filter_map(|piece| piece.split_at_checked(2));
    let rest = escaped.map(|(digits, text)| format!("{digits}{}", plain(text)));
    first.into_iter().chain(rest).collect()
}

struct Place<'a> {
    file: &'a str,
    line: &'a str,
    column: &'a str,
}

/// A module's metadata, by name.
struct Nodes<'a>(HashMap<&'a str, &'a str>);

impl<'a> Nodes<'a> {
    /// The innermost place that the location `node` stands for outside the built-in headers.
    fn place(&self, node: &str) -> Option<Place<'a>> {
        let file = self.field(self.field(node, "scope")?, "file")?;
        let file = self.field(file, "filename")?.trim_matches('"');
        match self.field(node, "inlinedAt") {
            Some(caller) if file.starts_with(HEADERS) => self.place(caller),
            _ => Some(Place {
                file,
                line: self.field(node, "line").filter(|&line| line != "0")?,
                column: self.field(node, "column").unwrap_or("0"),
            }),
        }
    }

    fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        let mut from_name = tokens(self.0.get(node)?).skip_while(|token| token.text != name);
        Some(from_name.nth(2)?.text)
    }
}
