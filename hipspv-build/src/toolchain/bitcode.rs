//! Reads which LLVM wrote a file of bitcode. An older LLVM cannot be trusted to read it.
//!
//! Bitcode is a stream of bits, in blocks. The first block holds a text such as `LLVM19.1.7`, in
//! a record whose layout is defined just before it.

use std::fs::File;
use std::io::Read;

use camino::Utf8Path;

const MAGIC: &[u8] = b"BC\xc0\xde";

/// More than the first block takes.
const START_LENGTH: u64 = 256;

const ENTER_BLOCK: u32 = 1;
const DEFINE_LAYOUT: u32 = 2;
const FIRST_DEFINED_LAYOUT: u32 = 4;
const IDENTIFICATION_BLOCK: u32 = 13;

/// How a layout encodes an operand.
const FIXED: u32 = 1;
const ARRAY: u32 = 3;
const CHAR6: u32 = 4;

const CHAR6_ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The major version of the LLVM that wrote `path`, if that is bitcode.
pub(super) fn llvm_version(path: &Utf8Path) -> Option<u32> {
    let mut start = Vec::new();
    let file = File::open(path).ok()?;
    file.take(START_LENGTH).read_to_end(&mut start).ok()?;
    let producer = producer(start.strip_prefix(MAGIC)?)?;
    let (major, _) = producer.strip_prefix("LLVM")?.split_once('.')?;
    major.parse().ok()
}

fn producer(bytes: &[u8]) -> Option<String> {
    let mut bits = Bits { bytes, position: 0 };
    let expect = |found: Option<u32>, wanted| found.filter(|&found| found == wanted);

    expect(bits.fixed(2), ENTER_BLOCK)?;
    expect(bits.variable(8), IDENTIFICATION_BLOCK)?;
    let id_width = bits.variable(4)?;
    // The block's length is a word of its own.
    bits.position = bits.position.next_multiple_of(32) + 32;

    // The layout has three operands: the record's code as a literal, an array, and its elements.
    expect(bits.fixed(id_width), DEFINE_LAYOUT)?;
    expect(bits.variable(5), 3)?;
    expect(bits.fixed(1), 1)?;
    bits.variable(8)?;
    expect(bits.encoding(), ARRAY)?;
    let plain_width = match bits.encoding()? {
        CHAR6 => None,
        FIXED => Some(bits.variable(5)?),
        _ => return None,
    };

    expect(bits.fixed(id_width), FIRST_DEFINED_LAYOUT)?;
    let length = bits.variable(6)?;
    let mut character = || match plain_width {
        Some(width) => char::from_u32(bits.fixed(width)?),
        None => Some(CHAR6_ALPHABET[bits.fixed(6)? as usize].into()),
    };
    (0..length).map(|_| character()).collect()
}

/// Reads numbers from bytes, lowest bit first.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |number, place| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(number | u32::from(bit).checked_shl(place)?)
        })
    }

    /// A number in pieces of `width` bits, the highest of which says that another piece follows.
    fn variable(&mut self, width: u32) -> Option<u32> {
        let low = self.fixed(width - 1)?;
        match self.fixed(1)? {
            0 => Some(low),
            _ => Some(low | self.variable(width)? << (width - 1)),
        }
    }

    /// The encoding of an operand that is not a literal.
    fn encoding(&mut self) -> Option<u32> {
        (self.fixed(1)? == 0).then(|| self.fixed(3))?
    }
}
