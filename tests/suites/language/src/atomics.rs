//! Clang's atomic builtins, on the types that drivers have no atomics for.

use hipspv::{Launch, Result};

use crate::{kernels, stream};

const INTEGERS: [i8; 12] = [69, -59, -9, 63, 69, 7, 6, -2, 63, 3, -5, 9];
const REALS: [i8; 12] = [69, -59, -9, 63, 69, 7, 6, -2, 5, 5, 5, 5];

#[test]
fn no_update_is_lost_in_global_or_shared_memory() -> Result<()> {
    let stream = stream()?;
    macro_rules! check {
        ($kernel:ident, $number:ty, $expected:expr) => {
            let mut out = stream.zeros::<$number>(24)?;
            // SAFETY: the kernel writes 24 numbers.
            unsafe { kernels::$kernel(&stream, Launch::new(1, 64), &mut out)? };
            let expected = $expected.map(<$number>::from).repeat(2);
            assert_eq!(stream.download(&out)?, expected, stringify!($number));
        };
    }
    check!(update_cells_i8, i8, INTEGERS);
    check!(update_cells_i16, i16, INTEGERS);
    check!(update_cells_i32, i32, INTEGERS);
    check!(update_cells_i64, i64, INTEGERS);
    check!(update_cells_f32, f32, REALS);
    check!(update_cells_f64, f64, REALS);
    Ok(())
}

#[test]
fn pointers_are_exchanged_and_advanced() -> Result<()> {
    let stream = stream()?;
    let mut slots = stream.zeros::<i32>(65)?;
    // SAFETY: there is a slot for the count, and one for each thread.
    unsafe { kernels::chain_links(&stream, Launch::new(1, 64), &mut slots)? };
    assert_eq!(stream.download(&slots)?, [&[64][..], &[1; 64]].concat());
    Ok(())
}
