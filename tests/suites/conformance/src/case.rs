//! One checked expression, and the kernel that evaluates a table of them.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use rustc_apfloat::Float;

use super::value::{Real, Value};

/// The thread that evaluates a case. In HIP its rank is `t`.
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// Its place in the grid.
    pub index: u32,
    /// The shape of its block.
    pub block: [u32; 3],
    /// How many lanes the device's warps have.
    pub warp: u32,
}

impl Thread {
    /// How many threads its block has.
    pub fn count(self) -> u32 {
        self.block.iter().product()
    }

    /// Its place in its block.
    pub fn rank(self) -> u32 {
        self.index % self.count()
    }

    /// The ranks in its aligned group of `width` threads.
    pub fn group(self, width: u32) -> Range<u32> {
        let first = self.rank() / width * width;
        first..self.count().min(first + width)
    }

    /// One bit for each thread of its group of `width` whose rank passes `test`.
    pub fn votes(self, width: u32, test: impl Fn(u32) -> bool) -> u64 {
        let voters = self.group(width).filter(|&rank| test(rank));
        voters.map(|rank| 1 << (rank % width)).sum()
    }
}

/// The bits of the operands `x`, `y` and `z`.
pub type Operands = [u64; 3];

type Draw = Box<dyn Fn(Thread, &mut Rng) -> Operands>;
type Check = Box<dyn Fn(Thread, Operands, u64) -> Result<(), String>>;

/// A HIP expression and what it must give.
pub struct Case {
    /// The expression, in terms of `x`, `y`, `z` and `t`.
    pub code: String,
    operand_type: &'static str,
    result_type: &'static str,
    /// Draws one thread's operands.
    pub draw: Draw,
    /// Judges one thread's result.
    pub check: Check,
}

/// How far a result may be from its reference: either limit will do.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// In units in the last place.
    pub ulps: f64,
    /// As a difference.
    pub absolute: f64,
}

impl From<u32> for Bound {
    fn from(ulps: u32) -> Self {
        Self {
            ulps: ulps.into(),
            absolute: 0.0,
        }
    }
}

impl Case {
    fn new<X: Value, R: Value>(
        code: impl Into<String>,
        check: impl Fn(Thread, [X; 3], R) -> Result<(), String> + 'static,
    ) -> Self {
        Self {
            code: code.into(),
            operand_type: X::HIP,
            result_type: R::HIP,
            draw: Box::new(|_, rng| [(); 3].map(|()| X::draw(rng).word())),
            check: Box::new(move |thread, operands, result| {
                check(thread, operands.map(X::from_word), R::from_word(result))
            }),
        }
    }

    /// The result has the bits of `reference(operands)`.
    pub fn exact<X: Value, R: Value>(
        code: impl Into<String>,
        reference: impl Fn([X; 3]) -> R + 'static,
    ) -> Self {
        Self::new(code, move |_, operands, got: R| match reference(operands) {
            wanted if wanted.is_same(got) => Ok(()),
            wanted => Err(format!("{operands:?} gave {got:?}, not {wanted:?}")),
        })
    }

    /// The result is `reference(thread)`.
    pub fn by_thread<R: Value>(
        code: impl Into<String>,
        reference: impl Fn(Thread) -> R + 'static,
    ) -> Self {
        Self::new(code, move |thread, _: [u32; 3], got: R| {
            match reference(thread) {
                wanted if wanted.is_same(got) => Ok(()),
                wanted => Err(format!("{thread:?} got {got:?}, not {wanted:?}")),
            }
        })
    }

    /// The result is within `bound` of `reference(operands)`, computed in double precision.
    pub fn close<R: Real>(
        code: impl Into<String>,
        bound: impl Into<Bound>,
        reference: impl Fn([f64; 3]) -> f64 + 'static,
    ) -> Self {
        let bound = bound.into();
        Self::new(code, move |_, operands: [R; 3], got: R| {
            let wanted = reference(operands.map(R::wide));
            let error = (got.wide() - wanted).abs();
            let exponent = libm::ilogb(wanted).clamp(R::Soft::MIN_EXP, R::Soft::MAX_EXP);
            let ulps = error / libm::ldexp(1.0, exponent + 1 - R::Soft::PRECISION as i32);
            if ulps <= bound.ulps || error <= bound.absolute || got.is_same(R::nearest(wanted)) {
                return Ok(());
            }
            Err(format!(
                "{operands:?} gave {got:?}, {ulps:.1} ULP from {wanted:e}"
            ))
        })
    }

    /// Draws the operands with `draw` instead.
    pub fn drawing<X: Value>(self, draw: impl Fn(Thread, &mut Rng) -> [X; 3] + 'static) -> Self {
        assert_eq!(X::HIP, self.operand_type);
        let draw = Box::new(move |thread, rng: &mut Rng| draw(thread, rng).map(X::word));
        Self { draw, ..self }
    }

    /// Draws the operands evenly from `range` instead.
    pub fn within<R: Real>(self, range: Range<f64>) -> Self {
        self.drawing(move |_, rng| {
            [(); 3].map(|()| R::nearest(range.start + rng.f64() * (range.end - range.start)))
        })
    }
}

/// Cases that one kernel evaluates.
pub struct Table {
    /// The kernel's name.
    pub name: &'static str,
    /// The headers that the cases need, beside `case.h`.
    pub headers: &'static [&'static str],
    /// The cases, in the order of their results.
    pub cases: Vec<Case>,
}

impl Table {
    /// The kernel. Each thread reads three operands and writes one result for each case.
    pub fn source(&self) -> String {
        let mut text = String::new();
        for header in ["case.h"].iter().chain(self.headers) {
            writeln!(text, "#include <{header}>").unwrap();
        }
        writeln!(text, "BEGIN_TABLE({})", self.name).unwrap();
        for case in &self.cases {
            let Case {
                operand_type,
                result_type,
                code,
                ..
            } = case;
            writeln!(text, "CASE({operand_type}, {result_type}, {code})").unwrap();
        }
        text + "END_TABLE\n"
    }
}
