//! Finds the source line of an unsupported construct, in assembly that has line tables.

use std::collections::HashMap;

use super::syntax;
use crate::lower::error::Construct;

/// Where the built-in headers appear to be, in debug information.
const HEADERS: &str = "hipspv/";

/// The `file:line:column` of `construct` in the function with this symbol, if `assembly` has it.
pub(crate) fn locate(assembly: &str, construct: &Construct, function: &str) -> Option<String> {
    let nodes: HashMap<&str, &str> = assembly
        .lines()
        .filter(|line| line.starts_with(['!', '@']))
        .filter_map(|line| line.split_once(" = "))
        .collect();
    let mut current = None;
    let mut matches = assembly.lines().filter_map(|line| {
        current = syntax::function_name(line).or(current);
        let node = line.split_once(" !dbg ")?.1.split([',', ' ']).next()?;
        let is_inside = current == Some(function);
        shows(construct, line, is_inside, &nodes).then_some(node)
    });
    matches.find_map(|node| position(&nodes, node))
}

/// Whether `line`, which may be inside the function that the error names, is the construct.
fn shows(construct: &Construct, line: &str, is_inside: bool, nodes: &HashMap<&str, &str>) -> bool {
    let is_body = line.starts_with(' ');
    let mentions = |symbol: &str| is_body && syntax::symbols(line).any(|it| it == symbol);
    let words = syntax::split(line, ' ');
    let has = |word| words.contains(&word);
    match construct {
        Construct::Undefined(symbol)
        | Construct::Recursion(symbol)
        | Construct::Intrinsic(symbol) => is_inside && mentions(symbol),
        Construct::IndirectCall => {
            is_inside
                && has("call")
                && words
                    .iter()
                    .any(|it| it.starts_with('%') && it.contains('('))
        }
        Construct::InlineAssembly => is_inside && has("asm") && !has("\"\","),
        Construct::DynamicAlloca => is_inside && has("alloca"),
        Construct::WideInteger(bits) => {
            let ty = format!("i{bits}");
            is_inside && line.split([' ', ',', '(']).any(|word| word == ty)
        }
        Construct::OversizedArguments => is_inside && !is_body,
        // These are found after inlining, when the error can only name the kernel.
        Construct::VariableFormat => {
            let arguments = line
                .split_once("@printf(")
                .map(|(_, it)| syntax::split(it, ','));
            arguments.is_some_and(|it| !it[0].contains('@'))
        }
        Construct::VariableWidth => {
            let text = |symbol| {
                nodes
                    .get(format!("@{symbol}").as_str())
                    .copied()
                    .unwrap_or_default()
            };
            mentions("printf") && syntax::symbols(line).any(|it| text(it).contains('*'))
        }
    }
}

/// The innermost place that `node` stands for outside the built-in headers.
fn position(nodes: &HashMap<&str, &str>, node: &str) -> Option<String> {
    let field = |node: &str, name: &str| {
        let fields = nodes.get(node)?.split_once('(')?.1.strip_suffix(')')?;
        syntax::split(fields, ',')
            .into_iter()
            .find_map(|it| it.strip_prefix(name)?.strip_prefix(": "))
    };
    let file = field(node, "file").or_else(|| field(field(node, "scope")?, "file"))?;
    let path = unescape(field(file, "filename")?.trim_matches('"'));
    if let Some(caller) = field(node, "inlinedAt").filter(|_| path.starts_with(HEADERS)) {
        return position(nodes, caller);
    }
    let line = field(node, "line").filter(|&line| line != "0")?;
    Some(format!(
        "{path}:{line}:{}",
        field(node, "column").unwrap_or("1")
    ))
}

/// Decodes `\\` and the `\XX` that stands for any other special byte.
fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escape
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = escape
            .get(if code.is_some() { 2.. } else { 1.. })
            .unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
