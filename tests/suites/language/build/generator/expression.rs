//! Integer expressions without side effects, from the functions in `generated.h`.

use super::{Generator, INTEGERS};

const UNARY: [&str; 8] = [
    "invert",
    "negate",
    "magnitude",
    "ones",
    "leading",
    "trailing",
    "swapped",
    "mirrored",
];
const COMMON: [&str; 8] = [
    "add", "subtract", "multiply", "both", "either", "differ", "left", "right",
];
/// The last three are the overflow checks.
const RARE: [&str; 12] = [
    "divide",
    "modulo",
    "turn",
    "least",
    "most",
    "order",
    "distance",
    "floored",
    "capped",
    "checked_add",
    "checked_subtract",
    "checked_multiply",
];

impl Generator {
    pub(super) fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.random.below(6) {
                0 => self.constant(),
                1 if !self.counters.is_empty() => self.random.pick(&self.counters),
                _ => self.place(0),
            };
        }
        let ty = self.random.pick(&INTEGERS).0;
        let [left, right] = [(); 2].map(|()| {
            let depth = self.random.below(depth);
            self.expression(depth)
        });
        match self.random.below(10) {
            0 => format!("{}<{ty}>({left})", self.random.pick(&UNARY)),
            1 => format!(
                "({} ? {ty}({left}) : {ty}({right}))",
                self.condition(depth - 1)
            ),
            2 => format!("({})", self.condition(depth - 1)),
            3..6 => format!(
                "{}<{ty}>({left}, {right})",
                self.random
                    .pick(&RARE[..RARE.len() - if self.checks_overflow { 0 } else { 3 }])
            ),
            _ => format!("{}<{ty}>({left}, {right})", self.random.pick(&COMMON)),
        }
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.random.one_in(3) {
            let operator = self.random.pick(&["&&", "||", "!="]);
            return format!(
                "({}) {operator} ({})",
                self.condition(depth - 1),
                self.condition(depth - 1)
            );
        }
        let ty = self.random.pick(&INTEGERS).0;
        let operator = self.random.pick(&["<", "<=", ">", ">=", "==", "!="]);
        format!(
            "{ty}({}) {operator} {ty}({})",
            self.expression(depth),
            self.expression(0)
        )
    }

    /// An integer that can be assigned. Its index, if it has one, is a constant or of this depth.
    pub(super) fn place(&mut self, depth: usize) -> String {
        let place = self.random.pick(&self.places);
        if !place.contains('#') {
            return place;
        }
        let index = if self.random.one_in(2) {
            self.constant()
        } else {
            self.expression(depth)
        };
        place.replace('#', &format!("u32({index}) % "))
    }

    pub(super) fn constant(&mut self) -> String {
        let power = 1_u64 << self.random.below(64);
        let (small, any) = (self.random.below(9) as u64, self.random.next());
        let value = self
            .random
            .pick(&[small, small, small.wrapping_neg(), power, power - 1, any]);
        format!("{value:#x}ull")
    }
}
