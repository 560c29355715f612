//! Writes the C++ that reads a default value, a number at a time.

use std::fmt::Write;

use super::initialisers::{Constructor, Initialisers};
use super::value::{Number, Value};
use crate::interface::clang::sys::*;
use crate::interface::clang::{Cursor, Evaluation, Ty};
use crate::interface::{Repeat, Scalar, layout, names, scalars};

/// Stands for `$` in the C++ below, and keeps its names from the user's macros.
const PREFIX: &str = "__hipspv_";

/// A `constexpr` function may call constructors of the host and of the device alike.
const PREAMBLE: &str = "\
using $word = unsigned long long;
$word $unknown();
template <class $T> constexpr $T $make() { return $T$brackets; }
template <class $W, $word $N> struct $array { $W $at[$N]; };
template <class $W, class $T> constexpr $word $part(const $T &$whole, $word $index) {
  return __builtin_bit_cast($array<$W, sizeof($T) / sizeof($W)>, $whole).$at[$index];
}
struct $same {
  $word $count = 0, $value = 0;
  constexpr void $add($word $next) { $value = $count++ && $next != $value ? $unknown() : $next; }
};
";

/// The most bytes of an array whose elements may differ from each other.
const MAX_TABLE: u64 = 16 << 10;

/// An object within the value that is being asked about.
#[derive(Clone)]
struct Place {
    expression: String,
    /// Its offset in bits.
    start: u64,
    /// The heads of the loops over the indices in the expression.
    loops: String,
    /// Whether an initialiser or constructor of something around it may have set it.
    is_set: bool,
    /// Whether it is in a union, so that only asking shows whether it exists.
    is_in_union: bool,
}

/// The source so far.
#[derive(Default)]
pub(super) struct Questions {
    text: String,
    names: usize,
}

impl Questions {
    /// Asks for the default value of the record `ty`, unless it is plainly all zeros. Returns it
    /// with the variable that holds it.
    pub(super) fn about(&mut self, ty: Ty<'_>, spelling: &str) -> Option<(String, Value)> {
        let (variable, start) = (self.fresh(), self.text.len());
        let place = Place {
            expression: variable.clone(),
            start: 0,
            loops: String::new(),
            is_set: false,
            is_in_union: false,
        };
        let value = self.object(ty, place)?;
        if self.text.len() > start {
            let definition = format!("constexpr auto {variable} = $make<{spelling}>();\n");
            self.text.insert_str(start, &definition);
        }
        Some((variable, value))
    }

    /// The source, in which values are made with these `brackets`.
    pub(super) fn source(&self, brackets: &str) -> String {
        (PREAMBLE.replace("$brackets", brackets) + &self.text).replace('$', PREFIX)
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("{PREFIX}{}", self.names)
    }

    fn object(&mut self, ty: Ty<'_>, place: Place) -> Option<Value> {
        let ty = ty.canonical();
        let (object, size) = (&place.expression, ty.size().filter(|size| *size > 0)?);
        match ty.kind() {
            _ if !place.is_set && ty.is_pod() => None,
            CXType_Record => self.record(ty, &format!("{object}."), &place),
            CXType_ConstantArray => self.array(ty, size, &place),
            _ if !place.is_set => None,
            // No address is the same in Rust, but for null.
            CXType_Pointer | CXType_NullPtr => {
                Some(self.ask(&format!("{object} ? $unknown() : 0"), &place, 0, 64))
            }
            CXType_LValueReference | CXType_RValueReference => Some(Value::Unknown),
            // A vector of three ends in padding, which cannot be read.
            CXType_Vector | CXType_ExtVector => {
                Some(self.words(&place, 1, ty.element_count()? * ty.element().size()?))
            }
            _ => Some(self.words(&place, size.min(8), size.div_ceil(8))),
        }
    }

    /// Asks about the fields of a record, whose names are to follow `access`.
    fn record(&mut self, ty: Ty<'_>, access: &str, place: &Place) -> Option<Value> {
        let declaration = ty.declaration()?.definition()?;
        let Ok(parts) = layout::parts(declaration, &names::of(declaration)) else {
            return Some(Value::Unknown);
        };
        let (mut values, is_union) = (Vec::new(), declaration.kind() == CXCursor_UnionDecl);
        let mut is_set = place.is_set;
        // A constructor may set the fields of its bases, which come before it.
        for (part, start) in parts.into_iter().rev() {
            let initialisers = Initialisers::of(part);
            match initialisers.constructor {
                Constructor::RunTime if !is_set => return Some(Value::Unknown),
                constructor => is_set |= constructor != Constructor::Idle,
            }
            let access = match part.identity() == declaration.identity() {
                true => access.to_owned(),
                false => format!("{access}{}::", names::of_type(part.ty())),
            };
            for field in part.ty().canonical().fields() {
                let place = Place {
                    expression: format!("{access}{}", field.spelling()),
                    start: place.start + start + field.bit_offset().unwrap_or(0),
                    loops: place.loops.clone(),
                    is_set: is_set || initialisers.fields.contains(&field.spelling()),
                    is_in_union: place.is_in_union || is_union,
                };
                let known = (!is_set && !place.is_in_union).then(|| known(field, place.start));
                values.extend(
                    known
                        .flatten()
                        .or_else(|| self.field(field, &access, place)),
                );
            }
        }
        let is_unknown = |value: &Value| matches!(value, Value::Unknown);
        (!values.is_empty()).then(|| match is_union {
            true => Value::Any(values),
            false if values.iter().any(is_unknown) => Value::Unknown,
            false => Value::All(values),
        })
    }

    fn field(&mut self, field: Cursor<'_>, access: &str, place: Place) -> Option<Value> {
        let ty = field.ty().canonical();
        if ty.declaration().is_some_and(Cursor::is_anonymous_member) {
            return self.record(ty, access, &place);
        }
        let Some(width) = field.bit_width() else {
            return self.object(ty, place);
        };
        let is_asked = place.is_set && !field.spelling().is_empty();
        is_asked.then(|| match width {
            ..=64 => self.ask(&format!("$word({})", place.expression), &place, 0, width),
            _ => Value::Unknown,
        })
    }

    fn array(&mut self, ty: Ty<'_>, size: u64, place: &Place) -> Option<Value> {
        let count = ty.element_count()?;
        let stride = size / count;
        let element = |index: &str, offset: u64| Place {
            expression: format!("{}[{index}]", place.expression),
            start: place.start + offset * 8,
            ..place.clone()
        };
        if place.is_set && size <= MAX_TABLE {
            let places = (0..count).map(|index| element(&index.to_string(), index * stride));
            let values = places.map(|place| self.object(ty.element(), place));
            return values.collect::<Option<_>>().map(Value::All);
        }
        let mut first = element("0", 0);
        if place.is_set {
            let index = self.fresh();
            first = element(&index, 0);
            first.loops += &format!("for ($word {index} = 0; {index} < {count}; ++{index}) ");
        }
        let start = place.start / 8;
        let repeat = Repeat {
            start,
            stride,
            end: start + size,
        };
        let first = self.object(ty.element(), first)?;
        Some(Value::Repeated(Box::new(first), repeat))
    }

    /// Asks for the first `count` words of an object, each of `size` bytes.
    fn words(&mut self, place: &Place, size: u64, count: u64) -> Value {
        let (object, width) = (&place.expression, size * 8);
        let words = (0..count).map(|index| {
            let word = format!("$part<__UINT{width}_TYPE__>({object}, {index})");
            self.ask(&word, place, index * width, width)
        });
        Value::All(words.collect())
    }

    /// Asks for the `width` bits at `offset` in `place`, which all its indices must agree on.
    fn ask(&mut self, expression: &str, place: &Place, offset: u64, width: u64) -> Value {
        let (variable, loops) = (self.fresh(), &place.loops);
        let _ = writeln!(
            self.text,
            "constexpr $word {variable}_() {{ $same $all; {loops}$all.$add({expression}); \
             return $all.$value; }}\nconstexpr $word {variable} = {variable}_();"
        );
        Value::Bits {
            number: Number::Asked(variable),
            start: place.start + offset,
            width,
        }
    }
}

/// The value of a field at the bit `start`, if its initialiser is a number by itself. That takes
/// no second parse, and no `constexpr` record.
fn known(field: Cursor<'_>, start: u64) -> Option<Value> {
    let ty = field.ty().canonical();
    let scalar = match ty.kind() {
        CXType_Enum => scalars::enum_integer(ty.declaration()?).ok()?,
        _ => scalars::scalar(ty)?,
    };
    let bits = match (field.evaluate()?, scalar) {
        (Evaluation::Integer(value), _) if scalar.size() <= 8 => value as u64,
        (Evaluation::Float(value), Scalar::Float) => (value as f32).to_bits().into(),
        (Evaluation::Float(value), Scalar::Double) => value.to_bits(),
        _ => return None,
    };
    Some(Value::Bits {
        number: Number::Known(bits),
        start,
        width: field.bit_width().unwrap_or(u64::MAX).min(scalar.size() * 8),
    })
}
