//! Structs: with bit-fields, short arrays, and sometimes no padding.

use super::{INTEGERS, Random};

/// The struct `SN`, with `make_N`, which fills one from a number, and `digest`, which hashes one.
pub(crate) struct Record {
    pub(crate) definition: String,
    /// How to name each integer in it.
    pub(crate) members: Vec<String>,
}

impl Record {
    pub(crate) fn new(random: &mut Random, index: usize) -> Self {
        let (mut fields, mut members, mut elements) = (String::new(), Vec::new(), Vec::new());
        let bit_field_odds = random.pick(&[1, 3, 100]);
        let mut bit_field_bits = 0;
        for field in 0..1 + random.below(4) {
            let (ty, bits) = random.pick(&INTEGERS);
            let name = format!("m{field}");
            if !random.one_in(bit_field_odds) && random.one_in(3) {
                let length = 1 + random.below(if bits == 8 { 7 } else { 3 });
                fields += &format!("  {ty} {name}[{length}];\n");
                members.push(format!("{name}[#{length}]"));
                elements.extend((0..length).map(|element| format!("{name}[{element}]")));
                continue;
            }
            let width = random
                .one_in(bit_field_odds)
                .then(|| 1 + random.below(bits));
            bit_field_bits += width.unwrap_or(0);
            let width = width.map(|width| format!(" : {width}"));
            fields += &format!("  {ty} {name}{};\n", width.unwrap_or_default());
            members.push(name.clone());
            elements.push(name);
        }
        // A packed run of more than 64 bits is one wide integer, which the build refuses.
        let packing = if random.one_in(2) && bit_field_bits <= 64 {
            "__attribute__((packed)) "
        } else {
            ""
        };
        let fill = |(shift, element)| format!("  s.{element} = turn<u64>(seed, {});\n", shift * 11);
        let fills: String = elements.iter().enumerate().map(fill).collect();
        let mixes: String = elements
            .iter()
            .map(|it| format!("  mix(hash, s.{it});\n"))
            .collect();
        let definition = format!(
            "struct {packing}S{index} {{\n{fields}}};
FUNCTION S{index} make_{index}(u64 seed) {{\n  S{index} s;\n{fills}  return s;\n}}
FUNCTION void digest(u64 &hash, const S{index} &s) {{\n{mixes}}}\n"
        );
        Self {
            definition,
            members,
        }
    }
}
