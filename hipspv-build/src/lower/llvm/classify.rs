//! A definition for `llvm.is.fpclass`, which the optimiser makes from tests such as
//! `x == 0 || !isfinite(x)`. The translator's own takes subnormal numbers for something else.

use super::syntax;

/// How the intrinsic's names start, after `llvm.`.
pub(super) const NAME: &str = "is.fpclass.";

/// The function to put in the place of `line`, if that declares the intrinsic.
pub(super) fn definition(line: &str) -> Option<String> {
    let name = syntax::function_name(line)?.strip_prefix("llvm.")?;
    let (real, bits, fraction_bits) = match name.strip_prefix(NAME)? {
        "f16" => ("half", 16, 10),
        "bf16" => ("bfloat", 16, 7),
        "f32" => ("float", 32, 23),
        "f64" => ("double", 64, 52),
        _ => return None,
    };
    let magnitude = u64::MAX >> (65 - bits);
    let least_normal = 1_u64 << fraction_bits;
    let infinity = magnitude & !(least_normal - 1);
    let least_quiet = infinity | least_normal >> 1;
    // The mask has two bits for NaNs, then one for each class from negative infinity upward.
    Some(format!(
        "define internal spir_func i1 @{name}({real} %x, i32 %mask) {{
           %word = bitcast {real} %x to i{bits}
           %size = and i{bits} %word, {magnitude}
           %zero = icmp eq i{bits} %size, 0
           %small = icmp ult i{bits} %size, {least_normal}
           %finite = icmp ult i{bits} %size, {infinity}
           %nan = icmp ugt i{bits} %size, {infinity}
           %quiet = icmp uge i{bits} %size, {least_quiet}
           %negative = icmp slt i{bits} %word, 0
           %large = select i1 %finite, i32 8, i32 9
           %nonzero = select i1 %small, i32 7, i32 %large
           %above = select i1 %zero, i32 6, i32 %nonzero
           %below = sub i32 11, %above
           %number = select i1 %negative, i32 %below, i32 %above
           %payload = select i1 %quiet, i32 1, i32 0
           %class = select i1 %nan, i32 %payload, i32 %number
           %bit = shl i32 1, %class
           %picked = and i32 %mask, %bit
           %result = icmp ne i32 %picked, 0
           ret i1 %result
         }}"
    ))
}
