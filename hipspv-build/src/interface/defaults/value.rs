//! A default value in parts, and the bytes that they make.

use crate::interface::{Image, Repeat};

/// Some part of a value, where it may not be zero.
pub(super) enum Value {
    Bits {
        number: Number,
        start: u64,
        width: u64,
    },
    All(Vec<Value>),
    /// The members of a union, of which only the active one has answers.
    Any(Vec<Value>),
    /// The first element of an array whose elements are all alike.
    Repeated(Box<Value>, Repeat),
    Unknown,
}

/// Up to 64 bits of a value.
pub(super) enum Number {
    Known(u64),
    /// The answer in this variable.
    Asked(String),
}

impl Value {
    /// Its bytes, if there is an `answer` for each variable that they take.
    pub(super) fn image(&self, answer: &impl Fn(&str) -> Option<u64>) -> Option<Image> {
        let mut image = Image::default();
        match self {
            Self::Bits {
                number,
                start,
                width,
            } => {
                let bits = match number {
                    Number::Known(bits) => *bits,
                    Number::Asked(variable) => answer(variable)?,
                };
                for bit in (0..*width).filter(|bit| bits >> bit & 1 == 1) {
                    let at = start + bit;
                    *image.bytes.entry(at / 8).or_default() |= 1 << (at % 8);
                }
            }
            Self::All(values) => {
                for value in values {
                    let part = value.image(answer)?;
                    // Bit-fields share bytes.
                    for (at, byte) in part.bytes {
                        *image.bytes.entry(at).or_default() |= byte;
                    }
                    image.repeats.extend(part.repeats);
                }
            }
            Self::Any(members) => image = members.iter().find_map(|it| it.image(answer))?,
            Self::Repeated(first, repeat) => {
                image = first.image(answer)?;
                if !image.bytes.is_empty() {
                    image.repeats.push(*repeat);
                }
            }
            Self::Unknown => return None,
        }
        Some(image)
    }
}
