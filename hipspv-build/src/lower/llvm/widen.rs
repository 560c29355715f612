//! Does in 64 bits what fails on integers of odd widths: LLVM's backend cannot compare or freeze
//! them, and the translator cuts the cases of a switch on them short.

use super::syntax;

/// The lines to put in the place of `line`, if that does one of these things.
/// `number` tells it from the other lines.
pub(super) fn replacement(line: &str, number: usize) -> Option<String> {
    let is_switch = line.starts_with("  switch ") || line.starts_with("    i");
    if !(is_switch || line.contains(" = icmp ") || line.contains(" = freeze ")) {
        return None;
    }
    let clauses = syntax::split(line, ',');
    let words = syntax::split(clauses[0], ' ');
    let [ref head @ .., ty, first] = words[..] else {
        return None;
    };
    let bits: u32 = ty.strip_prefix('i')?.parse().ok()?;
    if bits > 64 || matches!(bits, 1 | 8 | 16 | 32 | 64) {
        return None;
    }
    // Sign extension keeps the unsigned order too, and constants are printed signed.
    let widened = |name, value| format!("  %{name}.{number} = sext {ty} {value} to i64\n");
    let (start, rest) = (head.join(" "), clauses[1..].join(", "));
    Some(match head {
        [] => format!("    i64 {first}, {rest}"),
        ["switch"] => widened("left", first) + &format!("  switch i64 %left.{number}, {rest}"),
        [result, "=", "freeze"] => {
            let frozen = format!("  %frozen.{number} = freeze i64 %left.{number}");
            format!(
                "{}{frozen}\n  {result} = trunc i64 %frozen.{number} to {ty}",
                widened("left", first)
            )
        }
        _ => {
            let operands = widened("left", first) + &widened("right", clauses.get(1)?);
            format!("{operands}  {start} i64 %left.{number}, %right.{number}")
        }
    })
}
