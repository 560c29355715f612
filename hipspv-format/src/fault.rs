//! The record in which a kernel's `assert` or `abort` tells the host what happened.
//!
//! A module that can fail has a device variable named [`VARIABLE`], which holds one or more of
//! `struct { uint32_t raised, line; char file[252], message[252]; }`. If there are several, the
//! offset of a launch's grid in z is the index of the one that it uses.

use std::ffi::CStr;
use std::fmt;

/// The name of the device variable.
pub const VARIABLE: &CStr = c"__hipspv_fault";

/// The size of one record.
pub const SIZE: usize = 8 + 2 * TEXT;

/// The room for each text, which ends at its first zero if it has one.
const TEXT: usize = 252;

/// A failed `assert`, or a call to `abort`, in a kernel.
///
/// ```
/// # use hipspv_format::fault::Fault;
/// let fault = Fault { file: "scan.hip".into(), line: 7, message: "n > 0".into() };
/// assert_eq!(fault.to_string(), "scan.hip:7: a kernel failed: n > 0");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The source file, or nothing if it is not known.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The assertion.
    pub message: String,
}

impl Fault {
    /// Reads a record. It is `None` if no fault has been raised.
    pub fn read(record: &[u8; SIZE]) -> Option<Self> {
        let (numbers, texts) = record.split_at(8);
        let (numbers, _) = numbers.as_chunks::<4>();
        let text = |bytes: &[u8]| {
            let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(TEXT);
            String::from_utf8_lossy(&bytes[..end]).into_owned()
        };
        (numbers[0] != [0; 4]).then(|| Self {
            file: text(&texts[..TEXT]),
            line: u32::from_le_bytes(numbers[1]),
            message: text(&texts[TEXT..]),
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.is_empty() {
            write!(f, "{}:{}: ", self.file, self.line)?;
        }
        write!(f, "a kernel failed: {}", self.message)
    }
}

impl std::error::Error for Fault {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_end_at_a_zero_or_at_their_limit() {
        let mut record = [b'x'; SIZE];
        record[..12].copy_from_slice(b"\x01\0\0\0\x07\0\0\0a.h\0");
        let fault = Fault::read(&record).unwrap();
        assert_eq!((fault.file.as_str(), fault.line), ("a.h", 7));
        assert_eq!(fault.message, "x".repeat(TEXT));

        record[0] = 0;
        assert_eq!(Fault::read(&record), None);
    }
}
