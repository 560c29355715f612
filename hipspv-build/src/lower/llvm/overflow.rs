//! Definitions for the intrinsics behind `__builtin_add_overflow` and its kin, which the
//! optimiser also makes from hand-written checks.

use super::syntax;

pub(super) const OPERATIONS: [&str; 4] = ["sadd", "ssub", "smul", "umul"];

/// The function to put in the place of `line`, if that declares one of these intrinsics.
pub(super) fn definition(line: &str) -> Option<String> {
    let name = syntax::function_name(line)?.strip_prefix("llvm.")?;
    let (operation, ty) = name
        .split_once(".with.overflow.")
        .filter(|(_, ty)| ty.starts_with('i'))?;
    let body = match operation {
        // Adding moves the result below `a` exactly if `b` is negative, unless it wraps.
        "sadd" | "ssub" => {
            let (instruction, lowers) = if operation == "sadd" {
                ("add", "slt")
            } else {
                ("sub", "sgt")
            };
            format!(
                "%result = {instruction} {ty} %a, %b
                 %fell = icmp slt {ty} %result, %a
                 %should = icmp {lowers} {ty} %b, 0
                 %overflow = xor i1 %fell, %should"
            )
        }
        "umul" => format!(
            "%result = mul {ty} %a, %b
             %divides = icmp ne {ty} %a, 0
             %divisor = select i1 %divides, {ty} %a, {ty} 1
             %quotient = udiv {ty} %result, %divisor
             %differs = icmp ne {ty} %quotient, %b
             %overflow = and i1 %divides, %differs"
        ),
        // Dividing by -1 could itself overflow. Negating does so if it changes nothing but zero.
        "smul" => format!(
            "%result = mul {ty} %a, %b
             %next = add {ty} %a, 1
             %divides = icmp ugt {ty} %next, 1
             %divisor = select i1 %divides, {ty} %a, {ty} 1
             %quotient = sdiv {ty} %result, %divisor
             %differs = icmp ne {ty} %quotient, %b
             %both = and {ty} %result, %b
             %stays = icmp slt {ty} %both, 0
             %overflow = select i1 %divides, i1 %differs, i1 %stays"
        ),
        _ => return None,
    };
    Some(format!(
        "define internal spir_func {{ {ty}, i1 }} @{name}({ty} %a, {ty} %b) {{
           {body}
           %half = insertvalue {{ {ty}, i1 }} undef, {ty} %result, 0
           %pair = insertvalue {{ {ty}, i1 }} %half, i1 %overflow, 1
           ret {{ {ty}, i1 }} %pair
         }}"
    ))
}
