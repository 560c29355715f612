//! Makes kernels that copy out every field of their arguments, and a program that calls them.

use std::fmt::Write;

use fastrand::Rng;

/// The C++ name and width of each integer type.
const INTEGERS: [(&str, u32); 8] = [
    ("int8_t", 8),
    ("uint8_t", 8),
    ("int16_t", 16),
    ("uint16_t", 16),
    ("int32_t", 32),
    ("uint32_t", 32),
    ("int64_t", 64),
    ("uint64_t", 64),
];

const VECTORS: [(&str, usize); 6] = [
    ("uchar2", 2),
    ("short3", 3),
    ("int4", 4),
    ("float2", 2),
    ("float3", 3),
    ("double4", 4),
];

const HIP_START: &str =
    "#include <hip/hip_runtime.h>\n#include <stdint.h>\nenum class Tag : uint16_t {};\n";

const RUST_START: &str = "\
#![allow(unused, clippy::all)]
mod kernels { hipspv::include_kernels!(\"kernels\"); }
use hipspv::{DevicePtr, vector::*};
use kernels::*;

/// Prints where a value goes in the block of arguments that ends at `end`.
fn place<T>(end: &mut usize, _: &T) {
    let offset = end.next_multiple_of(align_of::<T>());
    print!(\" {offset}+{}\", size_of::<T>());
    *end = offset + size_of::<T>();
}

fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let table = stream.upload(&Vec::from_iter(0..100_i32))?;
";

/// A value's shape: its C++ and Rust types, and the path and kind of each number in it.
#[derive(Clone)]
struct Shape {
    cpp: String,
    rust: String,
    leaves: Vec<(String, Leaf)>,
}

#[derive(Clone, Copy)]
enum Leaf {
    Integer {
        bits: u32,
        is_signed: bool,
    },
    BitField {
        bits: u32,
        is_signed: bool,
    },
    /// A number that any arithmetic type holds exactly.
    Small,
    Bool,
    Enum,
    Pointer,
}

struct Generator {
    rng: Rng,
    hip: String,
    records: usize,
}

/// The HIP source and the Rust program.
pub(super) fn program(seed: u64, kernels: usize) -> (String, String) {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        hip: HIP_START.to_owned(),
        records: 0,
    };
    let calls: String = (0..kernels).map(|index| generator.kernel(index)).collect();
    (
        generator.hip,
        format!("{RUST_START}{calls}    Ok(())\n}}\n"),
    )
}

fn single(cpp: &str, rust: &str, leaf: Leaf) -> Shape {
    Shape {
        cpp: cpp.to_owned(),
        rust: rust.to_owned(),
        leaves: vec![(String::new(), leaf)],
    }
}

impl Generator {
    /// Adds a kernel to the source, and returns the Rust that checks it.
    fn kernel(&mut self, index: usize) -> String {
        let name = format!("k{index:03}");
        let (mut parameters, mut body) = (String::new(), String::new());
        let (mut setup, mut arguments, mut expected) = (String::new(), String::new(), Vec::new());
        for position in 0..self.rng.usize(1..7) {
            let (shape, argument) = (self.shape(3), format!("a{position}"));
            write!(parameters, ", {} {argument}", shape.cpp).unwrap();
            write!(arguments, ", {argument}").unwrap();
            writeln!(setup, "let mut {argument} = <{}>::default();", shape.rust).unwrap();
            for (path, leaf) in shape.leaves {
                let place = format!("{argument}{path}");
                let (statement, value) = self.assignment(&place, leaf);
                let follow = if matches!(leaf, Leaf::Pointer) {
                    "*"
                } else {
                    ""
                };
                writeln!(body, "  *out++ = (int64_t){follow}{place};").unwrap();
                writeln!(setup, "unsafe {{ {statement} }};").unwrap();
                expected.push(value);
            }
            writeln!(setup, "place(&mut end, &{argument});").unwrap();
        }
        let head = format!("extern \"C\" __global__ void {name}(int64_t *out{parameters})");
        writeln!(self.hip, "{head} {{\n{body}}}").unwrap();
        format!(
            "{{\nlet mut end = 8;\nprint!(\"{name} 0+8\");\n{setup}println!();\n\
             let mut out = stream.zeros::<i64>({})?;\n\
             unsafe {{ {name}(&stream, hipspv::Launch::new(1, 1), &mut out{arguments})? }};\n\
             assert_eq!(stream.download(&out)?, {expected:?}, \"{name}\");\n}}\n",
            expected.len()
        )
    }

    /// Rust that gives `place` a random value, and the number that the kernel must see.
    fn assignment(&mut self, place: &str, leaf: Leaf) -> (String, i64) {
        let value = match leaf {
            Leaf::Integer { bits, is_signed } | Leaf::BitField { bits, is_signed } => {
                match is_signed {
                    true => self.rng.i64(..) >> (64 - bits),
                    false => (self.rng.u64(..) >> (64 - bits)) as i64,
                }
            }
            Leaf::Bool => self.rng.i64(0..2),
            Leaf::Small | Leaf::Enum | Leaf::Pointer => self.rng.i64(1..100),
        };
        let statement = match leaf {
            Leaf::Integer { .. } | Leaf::Small => format!("{place} = {value}_i64 as _"),
            Leaf::BitField { .. } => {
                let (record, field) = place.rsplit_once('.').unwrap();
                format!("{record}.set_{field}({value}_i64 as _)")
            }
            Leaf::Bool => format!("{place} = {}", value != 0),
            Leaf::Enum => format!("{place} = Tag({value})"),
            Leaf::Pointer => format!("{place} = table.device_ptr().offset({value})"),
        };
        (statement, value)
    }

    fn integer(&mut self) -> (&'static str, u32, bool) {
        let (cpp, bits) = self.rng.choice(INTEGERS).unwrap();
        (cpp, bits, cpp.starts_with('i'))
    }

    fn scalar(&mut self) -> Shape {
        match self.rng.u8(..10) {
            0 => single("float", "f32", Leaf::Small),
            1 => single("double", "f64", Leaf::Small),
            2 => single("bool", "bool", Leaf::Bool),
            3 => single("Tag", "Tag", Leaf::Enum),
            4 => single("const int *", "DevicePtr<i32>", Leaf::Pointer),
            _ => {
                let (cpp, bits, is_signed) = self.integer();
                let rust = format!("{}{bits}", &cpp[..1]);
                single(cpp, &rust, Leaf::Integer { bits, is_signed })
            }
        }
    }

    fn shape(&mut self, depth: u32) -> Shape {
        match self.rng.u8(..10) {
            0 => {
                let (name, count) = self.rng.choice(VECTORS).unwrap();
                let lanes = [".x", ".y", ".z", ".w"].map(|lane| (lane.to_owned(), Leaf::Small));
                let leaves = lanes[..count].to_vec();
                Shape {
                    leaves,
                    ..single(name, name, Leaf::Small)
                }
            }
            1..=4 if depth > 0 => self.record(depth - 1),
            _ => self.scalar(),
        }
    }

    /// Defines a struct or union, which may be packed, over-aligned or derived.
    fn record(&mut self, depth: u32) -> Shape {
        let (head, is_flat) = match self.rng.u8(..10) {
            0 => ("union", true),
            1 => ("struct __attribute__((packed))", true),
            2 => ("struct alignas(64)", false),
            _ => ("struct", false),
        };
        let base = (!is_flat && depth > 0 && self.rng.u8(..4) == 0).then(|| self.base());
        let mut leaves = base
            .as_ref()
            .map(|base| base.leaves.clone())
            .unwrap_or_default();
        let mut body = String::new();
        self.records += 1;
        let name = format!("S{}", self.records);
        // AMD passes a struct of one number as that number, with its alignment even if packed.
        let fewest = if head.contains("packed") { 2 } else { 1 };
        for index in 0..self.rng.usize(fewest..6) {
            let (declaration, mut own) =
                self.field(&format!("s{}_{index}", &name[1..]), depth, is_flat);
            write!(body, " {declaration};").unwrap();
            if head != "union" || index == 0 {
                leaves.append(&mut own);
            }
        }
        let base = base
            .map(|base| format!(" : {}", base.cpp))
            .unwrap_or_default();
        writeln!(self.hip, "{head} {name}{base} {{{body} }};").unwrap();
        Shape {
            leaves,
            ..single(&name, &name, Leaf::Small)
        }
    }

    /// Defines a struct with a constructor, whose tail padding a derived struct reuses.
    fn base(&mut self) -> Shape {
        self.records += 1;
        let name = format!("B{}", self.records);
        let (first, mut leaves) = self.field("first", 0, true);
        let (last, mut more) = self.field("last", 0, true);
        leaves.append(&mut more);
        writeln!(
            self.hip,
            "struct {name} {{ {first}; {last}; __device__ {name}() {{}} }};"
        )
        .unwrap();
        Shape {
            leaves,
            ..single(&name, &name, Leaf::Small)
        }
    }

    /// The declaration and the leaves of a field. A flat one is a scalar or an array of them.
    fn field(&mut self, name: &str, depth: u32, is_flat: bool) -> (String, Vec<(String, Leaf)>) {
        let form = self.rng.u8(..12);
        if form < 2 && !is_flat {
            let (cpp, width, is_signed) = self.integer();
            let bits = self.rng.u32(1..=width);
            let leaf = (format!(".{name}"), Leaf::BitField { bits, is_signed });
            return (format!("{cpp} {name} : {bits}"), vec![leaf]);
        }
        let shape = if is_flat {
            self.scalar()
        } else {
            self.shape(depth)
        };
        let (suffix, indices) = match form {
            2 | 3 => {
                let count = self.rng.usize(1..4);
                (
                    format!("[{count}]"),
                    (0..count).map(|at| format!("[{at}]")).collect(),
                )
            }
            4 if !is_flat => (
                " __attribute__((aligned(16)))".to_owned(),
                vec![String::new()],
            ),
            _ => (String::new(), vec![String::new()]),
        };
        let leaves = indices.iter().flat_map(|index| {
            shape
                .leaves
                .iter()
                .map(move |(path, leaf)| (format!(".{name}{index}{path}"), *leaf))
        });
        (format!("{} {name}{suffix}", shape.cpp), leaves.collect())
    }
}
