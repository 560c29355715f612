//! Takes the marking calls out of SPIR-V, and puts their places into what is made from it.

use std::collections::{BTreeMap, HashMap};

use spirv::Op;

use super::MARKER;

const HEADER_WORDS: usize = 5;

/// The word of the header that is greater than every ID.
const BOUND: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    /// The ID of the file's marker.
    file: u32,
    line: u32,
    column: u32,
}

/// Where the instructions of a module came from.
#[derive(Default)]
pub(crate) struct Lines {
    /// The name of each marker's file.
    files: BTreeMap<u32, Vec<u8>>,
    /// The place for each [`identity`], unless instructions from several places share that.
    places: HashMap<[u32; 3], Option<Place>>,
}

impl Lines {
    /// Removes any marking calls from `module`, and remembers what they said.
    pub(crate) fn take(module: &mut Vec<u8>) -> Self {
        let mut lines = Self::default();
        if memchr::memmem::find(module, MARKER.as_bytes()).is_none() {
            return lines;
        }
        let words = words(module);
        let mut kept = words[..HEADER_WORDS].to_vec();
        let mut numbers = HashMap::new();
        let mut current = None;
        for (op, instruction) in instructions(&words) {
            match (op, &instruction[1..]) {
                (Some(Op::Decorate), [function, _, name @ ..]) => {
                    lines.files.extend(file_of(name).map(|it| (*function, it)));
                }
                (Some(Op::Constant), &[_, id, value]) => _ = numbers.insert(id, value),
                (Some(Op::FunctionCall), &[_, _, file, line, column])
                    if lines.files.contains_key(&file) =>
                {
                    // A zero may be an `OpConstantNull`.
                    let [line, column] = [line, column].map(|id| *numbers.get(&id).unwrap_or(&0));
                    current = Some(Place { file, line, column });
                    continue;
                }
                (Some(Op::Label | Op::FunctionEnd), _) => current = None,
                _ => lines.note(instruction, current),
            }
            kept.extend(instruction);
        }
        *module = bytes(&kept);
        lines
    }

    fn note(&mut self, instruction: &[u32], place: Option<Place>) {
        if let Some(identity) = identity(instruction).filter(|_| place.is_some()) {
            let known = self.places.entry(identity).or_insert(place);
            known.take_if(|known| Some(*known) != place);
        }
    }

    /// Adds the lines to a `module` that was made from the one that they were taken from. What
    /// lowering has added or copied has no line.
    pub(crate) fn annotate(&self, module: Vec<u8>) -> Vec<u8> {
        if self.files.is_empty() {
            return module;
        }
        let words = words(&module);
        let mut annotated = words[..HEADER_WORDS].to_vec();
        let strings: BTreeMap<u32, u32> = self.files.keys().copied().zip(words[BOUND]..).collect();
        annotated[BOUND] += strings.len() as u32;
        let mut has_strings = false;
        let mut current = None;
        for (op, instruction) in instructions(&words) {
            let ends_preamble = |op: Op| op.is_debug() || op.is_annotation() || op.is_type();
            if !has_strings && op.is_some_and(ends_preamble) {
                has_strings = true;
                for (marker, name) in &self.files {
                    let operands = [vec![strings[marker]], string_words(name)].concat();
                    push(&mut annotated, Op::String, &operands);
                }
            }
            let place = identity(instruction).and_then(|it| *self.places.get(&it)?);
            // A line holds only to the end of its block.
            let previous = std::mem::replace(&mut current, place);
            match place {
                _ if place == previous || matches!(op, Some(Op::Label | Op::FunctionEnd)) => {}
                Some(Place { file, line, column }) => {
                    push(&mut annotated, Op::Line, &[strings[&file], line, column]);
                }
                None => push(&mut annotated, Op::NoLine, &[]),
            }
            annotated.extend(instruction);
        }
        bytes(&annotated)
    }
}

/// What lowering leaves alone in an instruction that it keeps: the opcode and the result's ID,
/// which is the second operand. A store has no result, and is known by both of its operands.
fn identity(instruction: &[u32]) -> Option<[u32; 3]> {
    let &[head, first, second, ..] = instruction else {
        return None;
    };
    let opcode = head & 0xffff;
    let is_store = opcode == Op::Store as u32;
    Some([opcode, if is_store { first } else { 0 }, second])
}

/// The file that a function marks places in, if `name` is that of a marker.
fn file_of(name: &[u32]) -> Option<Vec<u8>> {
    let name = bytes(name);
    let (pairs, _) = name.strip_prefix(MARKER.as_bytes())?.as_chunks::<2>();
    let byte = |pair: &[u8; 2]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    Some(pairs.iter().map_while(byte).collect())
}

fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let head = *rest.first()?;
        let instruction = rest.split_off(..(head as usize >> 16).max(1))?;
        Some((Op::from_u32(head & 0xffff), instruction))
    })
}

fn push(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}

/// A string operand ends with at least one zero byte.
fn string_words(text: &[u8]) -> Vec<u32> {
    words(&[text, &[0; 4]].concat())
}

fn words(bytes: &[u8]) -> Vec<u32> {
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
