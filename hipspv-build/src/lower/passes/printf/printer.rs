//! Writes the OpenCL calls for one format.

use std::mem;

use spirv::{Op, OpenclStd100Op as Cl};

use super::format::{self, Amount, Conversion, Piece};
use crate::lower::error::Construct;
use crate::lower::ir::{Builder, Id};

/// An argument after the format.
pub(super) struct Argument {
    pub value: Id,
    /// What it points to, if that is always the same literal.
    pub text: Option<Vec<u8>>,
}

/// Prints `format` in one call, unless a `%s` has to be read while the kernel runs.
pub(super) fn print(
    builder: &mut Builder<'_>,
    format: &[u8],
    arguments: &[Argument],
) -> Result<(), Construct> {
    let mut arguments = arguments.iter();
    let mut line = Line::default();
    for piece in format::parse(format) {
        let conversion = match piece {
            Piece::Text(text) => {
                line.add_text(text);
                continue;
            }
            Piece::Conversion(conversion) => conversion,
        };
        let mut amount = |amount| match amount {
            Some(Amount::Fixed(number)) => Some(builder.globals.int(32, u64::from(number))),
            Some(Amount::Argument) => arguments.next().map(|argument| argument.value),
            None => None,
        };
        let (width, precision) = (amount(conversion.width), amount(conversion.precision));
        // Clang has warned of a conversion without an argument.
        let Some(argument) = arguments.next() else {
            continue;
        };
        if conversion.kind != b's' {
            line.add_number(builder, &conversion, [width, precision], argument.value)?;
        } else if let (Some(text), None, None) = (&argument.text, width, precision) {
            line.add_text(text);
        } else {
            mem::take(&mut line).print(builder);
            print_string(
                builder,
                argument.value,
                conversion.flags.contains(&b'-'),
                width,
                precision,
            );
        }
    }
    line.print(builder);
    Ok(())
}

/// An OpenCL format and its arguments.
#[derive(Default)]
struct Line {
    format: Vec<u8>,
    values: Vec<Id>,
}

impl Line {
    fn add_text(&mut self, text: &[u8]) {
        for &byte in text {
            self.format
                .extend((byte == b'%').then_some(b'%').into_iter().chain([byte]));
        }
    }

    fn add_number(
        &mut self,
        builder: &mut Builder<'_>,
        conversion: &Conversion<'_>,
        amounts: [Option<Id>; 2],
        mut value: Id,
    ) -> Result<(), Construct> {
        let known = |id| {
            builder
                .globals
                .int_value(id)
                .map(|it| it as i32)
                .ok_or(Construct::VariableWidth)
        };
        let [width, precision] = amounts.map(|amount| amount.map(known).transpose());
        self.format.push(b'%');
        self.format.extend(conversion.flags);
        // As in C, a negative width is the `-` flag, and a negative precision is none.
        self.format.extend(
            width?
                .filter(|&it| it != 0)
                .map(|it| it.to_string())
                .unwrap_or_default()
                .bytes(),
        );
        self.format.extend(
            precision?
                .filter(|&it| it >= 0)
                .map(|it| format!(".{it}"))
                .unwrap_or_default()
                .bytes(),
        );
        if b"diouxX".contains(&conversion.kind) {
            if builder
                .globals
                .pointer(builder.globals.type_of(value))
                .is_some()
            {
                value = builder.address(value);
            }
            // `l` is always 64 bits to OpenCL, whatever `long` is on the host.
            match builder.globals.int_bits(builder.globals.type_of(value)) {
                Some(64) => self.format.push(b'l'),
                _ => self
                    .format
                    .extend(conversion.length.iter().filter(|&&it| it == b'h')),
            }
        } else if b"fFeEgGaA".contains(&conversion.kind)
            && builder.globals.int_bits(builder.globals.type_of(value)) == Some(32)
        {
            // The headers pass a `float` as its bits, so that C does not make a `double` of it.
            let float = builder.globals.intern(Op::TypeFloat, 0, &[32]);
            value = builder.emit(Op::Bitcast, float, &[value]);
        }
        self.format.push(conversion.kind);
        self.values.push(value);
        Ok(())
    }

    fn print(self, builder: &mut Builder<'_>) {
        if self.format.is_empty() {
            return;
        }
        let bytes: Vec<u64> = self.format.into_iter().chain([0]).map(u64::from).collect();
        let text = builder.globals.int_array(8, &bytes);
        let variable = builder.globals.constant_variable(text);
        let (byte, int) = (builder.globals.int_type(8), builder.globals.int_type(32));
        let format = builder.point_to(variable, byte);
        builder.library(Cl::printf, int, &[&[format], &self.values[..]].concat());
    }
}

/// Prints a string one character at a time.
fn print_string(
    builder: &mut Builder<'_>,
    string: Id,
    flush_left: bool,
    width: Option<Id>,
    precision: Option<Id>,
) {
    let (byte, long) = (builder.globals.int_type(8), builder.globals.int_type(64));
    let [width, limit] =
        [(width, 0), (precision, u64::MAX)].map(|(amount, default)| match amount {
            Some(amount) => builder.emit(Op::SConvert, long, &[amount]),
            None => builder.globals.int(64, default),
        });
    let character = |builder: &mut Builder<'_>, index| {
        let address = builder.element(string, byte, index);
        builder.load(address)
    };
    // Nothing past the precision may be read, for the string need not end there.
    let bool = builder.globals.bool_type();
    let more = builder.local(bool);
    let goes_on = |builder: &mut Builder<'_>, index| {
        let within = builder.compare(Op::ULessThan, index, limit);
        builder.store(more, within);
        builder.when(within, |builder| {
            let character = character(builder, index);
            let is_text = builder.is_nonzero(character);
            builder.store(more, is_text);
        });
        builder.load(more)
    };
    let length = builder.count_while(goes_on, |_, _| {});

    // Padding goes on the left for a positive width, and on the right for a negative one.
    let zero = builder.globals.int(64, 0);
    let negated = builder.binary(Op::ISub, zero, width);
    let widths = if flush_left {
        [zero, builder.library(Cl::s_abs, long, &[width])]
    } else {
        [width, negated]
    };
    let pad = |builder: &mut Builder<'_>, width| {
        let spaces = builder.binary(Op::ISub, width, length);
        builder.repeat(spaces, |builder, _| {
            Line {
                format: b" ".to_vec(),
                values: Vec::new(),
            }
            .print(builder)
        });
    };
    pad(builder, widths[0]);
    builder.repeat(length, |builder, index| {
        let character = character(builder, index);
        let values = vec![builder.resize(character, 32)];
        Line {
            format: b"%c".to_vec(),
            values,
        }
        .print(builder);
    });
    pad(builder, widths[1]);
}
