//! Makes small C++ programs from seeds: loops, switches, structs, and integers of every width.
//!
//! A program hashes all its variables at the end. It is compiled for the device and for the host,
//! and the two hashes must agree.

mod expression;
mod random;
mod record;
mod statement;

use std::ops::Range;

pub(crate) use self::random::Random;
use self::record::Record;

/// How many numbers a program reads.
pub(crate) const INPUTS: usize = 8;

const INTEGERS: [(&str, usize); 8] = [
    ("i8", 8),
    ("u8", 8),
    ("i16", 16),
    ("u16", 16),
    ("i32", 32),
    ("u32", 32),
    ("i64", 64),
    ("u64", 64),
];

/// A source with the programs for `seeds`, a kernel `NAME_on_device` that runs them all in each
/// thread, and a function `NAME_on_host` that does one thread's work.
pub(crate) fn source(name: &str, seeds: Range<u64>) -> String {
    let count = seeds.end - seeds.start;
    let programs: String = seeds.clone().map(program).collect();
    let call = |seed| format!("  *out++ = program_{seed}::run(in);\n");
    let calls: String = seeds.map(call).collect();
    format!(
        "#include \"generated.h\"\n{programs}
FUNCTION void run_all(const u64 *in, u64 *out) {{\n{calls}}}
extern \"C\" __global__ void {name}_on_device(const u64 *in, u64 *out) {{
  run_all(in + threadIdx.x * {INPUTS}, out + threadIdx.x * {count});
}}
extern \"C\" void {name}_on_host(const u64 *in, u64 *out) {{ run_all(in, out); }}\n"
    )
}

fn program(seed: u64) -> String {
    let mut generator = Generator {
        random: Random(seed),
        // These send a whole source down the build's second route, so most sources have none.
        checks_overflow: seed % 100 < 25,
        ..Generator::default()
    };
    let mut text = format!("namespace program_{seed} {{\n");
    for index in 0..2 {
        let record = Record::new(&mut generator.random, index);
        text += &record.definition;
        generator.records.push(record);
    }
    for index in 0..generator.random.below(3) {
        text += &generator.helper(index);
    }
    text + &generator.entry() + "}\n"
}

/// What is in scope at the point that is being written.
#[derive(Default)]
struct Generator {
    random: Random,
    checks_overflow: bool,
    records: Vec<Record>,
    /// For each function `helper_N`, the record that it takes and returns.
    helpers: Vec<usize>,
    /// Integers that can be assigned. A `#` stands for an index, which is taken modulo a length.
    places: Vec<String>,
    /// The counters of the enclosing loops.
    counters: Vec<String>,
    /// Struct variables and their records.
    objects: Vec<(String, usize)>,
}

impl Generator {
    /// Declares a struct variable that starts as `value`.
    fn object(&mut self, name: &str, record: usize, value: &str) -> String {
        let members = self.records[record].members.iter();
        self.places
            .extend(members.map(|member| format!("{name}.{member}")));
        self.objects.push((name.to_owned(), record));
        format!("  S{record} {name} = {value};\n")
    }

    fn helper(&mut self, index: usize) -> String {
        let record = self.random.below(self.records.len());
        let linkage = self.random.pick(&["FUNCTION", "OPAQUE"]);
        let ty = self.random.pick(&INTEGERS).0;
        (self.places, self.objects) = (vec!["x".to_owned(), "hash".to_owned()], Vec::new());
        let copy = self.object("s", record, "given");
        let body = self.block(3, 1);
        self.helpers.push(record);
        format!(
            "{linkage} S{record} helper_{index}(S{record} given, {ty} x, u64 &hash) {{
  u8 bytes[16] = {{1, 2, 3}};\n{copy}{body}  return s;\n}}\n"
        )
    }

    fn entry(&mut self) -> String {
        (self.places, self.objects) = (vec!["bytes[#16]".to_owned()], Vec::new());
        let mut text = "OPAQUE u64 run(const u64 *in) {\n  u64 hash = 0;\n".to_owned();
        text += "  u8 bytes[16];\n  __builtin_memcpy(bytes, in, 16);\n";
        for index in 0..4 {
            let ty = match self.random.below(10) {
                0 => "bool".to_owned(),
                1 => format!(
                    "{} _BitInt({})",
                    self.random.pick(&["signed", "unsigned"]),
                    2 + self.random.below(62)
                ),
                _ => self.random.pick(&INTEGERS).0.to_owned(),
            };
            text += &format!("  {ty} v{index} = in[{index}];\n");
            self.places
                .extend([format!("v{index}"), format!("v{index}")]);
        }
        for index in 0..3 {
            let record = index % self.records.len();
            text += &self.object(
                &format!("s{index}"),
                record,
                &format!("make_{record}(in[{}])", 4 + index),
            );
        }
        text += &self.block(6, 2);
        text += "  mix(hash, v0), mix(hash, v1), mix(hash, v2), mix(hash, v3);\n";
        text += "  for (u8 byte : bytes) mix(hash, byte);\n";
        text + "  digest(hash, s0), digest(hash, s1), digest(hash, s2);\n  return hash;\n}\n"
    }
}
