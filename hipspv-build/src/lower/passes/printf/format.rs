//! C's format strings.

/// A stretch of a format.
#[derive(Debug, PartialEq)]
pub(super) enum Piece<'a> {
    Text(&'a [u8]),
    Conversion(Conversion<'a>),
}

/// One `%` directive.
#[derive(Debug, PartialEq)]
pub(super) struct Conversion<'a> {
    pub flags: &'a [u8],
    pub width: Option<Amount>,
    pub precision: Option<Amount>,
    pub length: &'a [u8],
    pub kind: u8,
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    Fixed(u32),
    /// `*`: the next argument gives it.
    Argument,
}

/// Splits a format. What is not a whole directive stays text.
pub(super) fn parse(mut rest: &[u8]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((&first, after)) = rest.split_first() {
        let mut cursor = after;
        pieces.push(match (first, conversion(&mut cursor)) {
            (b'%', Some(conversion)) => {
                rest = cursor;
                if conversion.kind == b'%' {
                    Piece::Text(b"%")
                } else {
                    Piece::Conversion(conversion)
                }
            }
            _ => {
                let length = 1 + after.iter().take_while(|&&byte| byte != b'%').count();
                Piece::Text(rest.split_off(..length).unwrap_or_default())
            }
        });
    }
    pieces
}

fn conversion<'a>(rest: &mut &'a [u8]) -> Option<Conversion<'a>> {
    let flags = take(rest, b"-+ #0");
    let width = amount(rest);
    let precision = (take(rest, b".") == b".").then(|| amount(rest).unwrap_or(Amount::Fixed(0)));
    let length = take(rest, b"hljztL");
    let kind = *rest
        .split_off_first()
        .filter(|kind| b"%diouxXcspfFeEgGaA".contains(kind))?;
    Some(Conversion {
        flags,
        width,
        precision,
        length,
        kind,
    })
}

fn amount(rest: &mut &[u8]) -> Option<Amount> {
    if take(rest, b"*") == b"*" {
        return Some(Amount::Argument);
    }
    str::from_utf8(take(rest, b"0123456789"))
        .ok()?
        .parse()
        .ok()
        .map(Amount::Fixed)
}

/// Takes the leading bytes that are in `set`.
fn take<'a>(rest: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let length = rest.iter().take_while(|byte| set.contains(byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Amount, Conversion, Piece, parse};

    #[test]
    fn directives_are_split_from_text() {
        let conversion = Conversion {
            flags: b"-0",
            width: Some(Amount::Fixed(12)),
            precision: Some(Amount::Argument),
            length: b"ll",
            kind: b'd',
        };
        assert_eq!(
            parse(b"a%-012.*lld%%%y%"),
            [
                Piece::Text(b"a"),
                Piece::Conversion(conversion),
                Piece::Text(b"%"),
                Piece::Text(b"%y"),
                Piece::Text(b"%")
            ]
        );
    }
}
