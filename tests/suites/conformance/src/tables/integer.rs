//! Integer, bit and reinterpreting intrinsics.

use super::super::case::Case;

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn intrinsics() -> Vec<Case> {
    let signed = |code, host: fn([i64; 3]) -> i64| {
        Case::exact(code, move |operands: [i32; 3]| {
            host(operands.map(i64::from)) as i32
        })
    };
    let word = |code, host: fn([u32; 3]) -> u32| Case::exact(code, host);
    let long = |code, host: fn([u64; 3]) -> u64| Case::exact(code, host);
    vec![
        word("__popc(x)", |[x, ..]| x.count_ones()),
        word("__clz(x)", |[x, ..]| x.leading_zeros()),
        word("__ffs(x)", |[x, ..]| (x.trailing_zeros() + 1) % 33),
        word("__brev(x)", |[x, ..]| x.reverse_bits()),
        long("__popcll(x)", |[x, ..]| x.count_ones().into()),
        long("__clzll(x)", |[x, ..]| x.leading_zeros().into()),
        long("__ffsll(x)", |[x, ..]| {
            u64::from(x.trailing_zeros() + 1) % 65
        }),
        long("__brevll(x)", |[x, ..]| x.reverse_bits()),
        signed("__mul24(x, y)", |[x, y, _]| {
            (x << 40 >> 40) * (y << 40 >> 40)
        }),
        word("__umul24(x, y)", |[x, y, _]| {
            (x % (1 << 24)).wrapping_mul(y % (1 << 24))
        }),
        signed("__mulhi(x, y)", |[x, y, _]| (x * y) >> 32),
        word("__umulhi(x, y)", |[x, y, _]| {
            ((u64::from(x) * u64::from(y)) >> 32) as u32
        }),
        Case::exact("__mul64hi(x, y)", |[x, y, _]: [i64; 3]| {
            ((i128::from(x) * i128::from(y)) >> 64) as i64
        }),
        long("__umul64hi(x, y)", |[x, y, _]| {
            ((u128::from(x) * u128::from(y)) >> 64) as u64
        }),
        signed("__hadd(x, y)", |[x, y, _]| (x + y) >> 1),
        signed("__rhadd(x, y)", |[x, y, _]| (x + y + 1) >> 1),
        word("__uhadd(x, y)", |[x, y, _]| x.midpoint(y)),
        word("__urhadd(x, y)", |[x, y, _]| {
            (u64::from(x) + u64::from(y)).div_ceil(2) as u32
        }),
        signed("__sad(x, y, z)", |[x, y, z]| (x - y).abs() + z),
        word("__usad(x, y, z)", |[x, y, z]| x.abs_diff(y).wrapping_add(z)),
        word("__byte_perm(x, y, z)", |[x, y, z]| {
            let bytes = join(x, y).to_le_bytes();
            u32::from_le_bytes([0, 4, 8, 12].map(|nibble| bytes[(z >> nibble) as usize % 8]))
        }),
        word("__funnelshift_l(x, y, z)", |[x, y, z]| {
            y << (z % 32) | x.unbounded_shr(32 - z % 32)
        }),
        word("__funnelshift_r(x, y, z)", |[x, y, z]| {
            x >> (z % 32) | y.unbounded_shl(32 - z % 32)
        }),
        word("__funnelshift_lc(x, y, z)", |[x, y, z]| {
            y.unbounded_shl(z) | x.unbounded_shr(32 - z.min(32))
        }),
        word("__funnelshift_rc(x, y, z)", |[x, y, z]| {
            x.unbounded_shr(z) | y.unbounded_shl(32 - z.min(32))
        }),
        word("__bitextract_u32(x, y, z)", |[x, y, z]| {
            (x >> (y % 32)) % (1 << (z % 32))
        }),
        long("__bitextract_u64(x, y, z)", |[x, y, z]| {
            (x >> (y % 64)) % (1 << (z % 64))
        }),
        word("__bitinsert_u32(x, y, 8, 12)", |[x, y, _]| {
            x & 0xfff0_00ff | (y & 0xfff) << 8
        }),
        long("__bitinsert_u64(x, y, 28, 8)", |[x, y, _]| {
            x & !(0xff << 28) | (y & 0xff) << 28
        }),
        signed("abs(x)", |[x, ..]| x.abs()),
        Case::exact("llabs(x)", |[x, ..]: [i64; 3]| x.wrapping_abs()),
        signed("min(x, y)", |[x, y, _]| x.min(y)),
        word("max(int(x), y)", |[x, y, _]| x.max(y)),
        word("umin(x, y)", |[x, y, _]| x.min(y)),
        long("ullmax(x, y)", |[x, y, _]| x.max(y)),
        Case::exact("llmin(x, y)", |[x, y, _]: [i64; 3]| x.min(y)),
        Case::exact("__float_as_int(x)", |[x, ..]: [f32; 3]| x.to_bits() as i32),
        Case::exact("__float_as_uint(x)", |[x, ..]: [f32; 3]| x.to_bits()),
        Case::exact("__int_as_float(x)", |[x, ..]: [i32; 3]| {
            f32::from_bits(x as u32)
        }),
        Case::exact("__uint_as_float(x)", |[x, ..]: [u32; 3]| f32::from_bits(x)),
        Case::exact("__double_as_longlong(x)", |[x, ..]: [f64; 3]| x.to_bits()),
        Case::exact("__longlong_as_double(x)", |[x, ..]: [u64; 3]| {
            f64::from_bits(x)
        }),
        Case::exact("__double2hiint(x)", |[x, ..]: [f64; 3]| {
            (x.to_bits() >> 32) as i32
        }),
        Case::exact("__double2loint(x)", |[x, ..]: [f64; 3]| x.to_bits() as i32),
        Case::exact("__hiloint2double(x, y)", |[x, y, _]: [u32; 3]| {
            f64::from_bits(join(y, x))
        }),
        long("__ldg(operands + 3 * slot)", |[x, ..]| x),
    ]
}
