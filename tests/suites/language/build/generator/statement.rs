//! Statements. Every loop ends within a few turns.

use super::{Generator, INTEGERS};

impl Generator {
    /// Up to `length` statements, nested at most `depth` deep.
    pub(super) fn block(&mut self, length: usize, depth: usize) -> String {
        let length = length.div_ceil(2) + self.random.below(length / 2 + 1);
        (0..length)
            .map(|_| format!("  {}\n", self.statement(depth)))
            .collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 10 } else { 20 }) {
            0 => self.whole_struct(),
            1 => self.memory(),
            2 => format!("mix(hash, {});", self.expression(2)),
            3 if !self.counters.is_empty() => {
                format!(
                    "if ({}) {};",
                    self.condition(1),
                    self.random.pick(&["break", "continue"])
                )
            }
            10..13 => self.repetition(depth - 1),
            13..16 => self.switch(depth - 1),
            16 => self.table(),
            17..20 => {
                let [then, otherwise] = [2, 1].map(|length| self.block(length, depth - 1));
                format!(
                    "if ({}) {{\n{then}  }} else {{\n{otherwise}  }}",
                    self.condition(1)
                )
            }
            _ => format!("{} = {};", self.place(1), self.expression(3)),
        }
    }

    fn whole_struct(&mut self) -> String {
        let (target, record) = self.random.pick(&self.objects);
        let peers = self
            .objects
            .iter()
            .filter(|(_, it)| *it == record)
            .map(|(name, _)| name.clone());
        let source = self.random.pick(&peers.collect::<Vec<_>>());
        let helper = self.helpers.iter().rposition(|&it| it == record);
        match (helper, self.random.below(5)) {
            (Some(helper), 0..3) => format!(
                "{target} = helper_{helper}({source}, {}, hash);",
                self.expression(1)
            ),
            (_, 0 | 3) => format!("{target} = make_{record}({});", self.expression(1)),
            (_, 1) => format!("digest(hash, {} ? {target} : {source});", self.condition(0)),
            _ => format!("{{ auto held = {target}; {target} = {source}; {source} = held; }}"),
        }
    }

    fn memory(&mut self) -> String {
        let [target, source, length] = [(); 3].map(|()| {
            let value = if self.random.one_in(2) {
                self.constant()
            } else {
                self.expression(0)
            };
            format!("u8({value}) % 8")
        });
        match self.random.below(3) {
            0 => format!("__builtin_memmove(bytes + {target}, bytes + {source}, {length});"),
            1 => format!(
                "__builtin_memset(bytes + {target}, u8({}), {length});",
                self.expression(0)
            ),
            _ => format!(
                "{{ u64 part = 0; __builtin_memcpy(&part, bytes + {source}, {length}); mix(hash, part); }}"
            ),
        }
    }

    fn repetition(&mut self, depth: usize) -> String {
        let counter = format!("i{}_", self.counters.len());
        let ty = self.random.pick(&INTEGERS).0;
        let turns = match self.random.below(3) {
            0 => (1 + self.random.below(4)).to_string(),
            _ => format!("u8({}) % 13", self.expression(1)),
        };
        self.counters.push(counter.clone());
        let body = self.block(2, depth);
        self.counters.pop();
        match self.random.below(4) {
            0 => format!("for ({ty} {counter} = {turns}; {counter}-- > 0;) {{\n{body}  }}"),
            1 => {
                format!("{{ {ty} {counter} = {turns}; do {{\n{body}  }} while ({counter} /= 2); }}")
            }
            // A sum that the optimiser can put in closed form.
            2 => {
                let sum = self.place(0);
                format!(
                    "for (u64 k = 0, end = {turns}; k < end; ++k) {sum} = add<{ty}>({sum}, k * k);"
                )
            }
            _ => format!(
                "for ({ty} {counter} = 0, end = {turns}; {counter} < end; ++{counter}) {{\n{body}  }}"
            ),
        }
    }

    fn switch(&mut self, depth: usize) -> String {
        let (mask, step) = self.random.pick(&[
            (3_u64, 1_u64),
            (7, 1),
            (14, 2),
            (0x70, 0x10),
            (3 << 40, 1 << 40),
        ]);
        let mut cases = String::new();
        for value in (0..=mask / step).map(|index| index * step).take(5) {
            cases += &match self.random.below(6) {
                0 => String::new(),
                1 => format!("  case {value}ull:;\n"),
                2 => format!("  case {value}ull:\n{}", self.block(1, 0)),
                _ => format!("  case {value}ull:\n{}  break;\n", self.block(1, depth)),
            };
        }
        let rest = if self.random.one_in(2) {
            format!("  default:\n{}", self.block(1, 0))
        } else {
            String::new()
        };
        format!(
            "switch (u64({}) & {mask}ull) {{\n{cases}{rest}  }}",
            self.expression(1)
        )
    }

    /// A switch that only picks a constant, which the optimiser makes a table or a bit mask.
    fn table(&mut self) -> String {
        let ty = if self.random.one_in(3) {
            "bool"
        } else {
            self.random.pick(&INTEGERS).0
        };
        let count = 3 + self.random.below(9);
        let case = |index| {
            format!(
                "  case {index}: found = {ty}({} >> 1); break;\n",
                self.constant()
            )
        };
        let cases: String = (0..count).map(case).collect();
        let selector = format!(
            "{}({}) % 12",
            self.random.pick(&INTEGERS).0,
            self.expression(1)
        );
        format!("{{ {ty} found = 1; switch ({selector}) {{\n{cases}  }} mix(hash, found); }}")
    }
}
