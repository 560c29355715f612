//! `__device__` and `__constant__` variables.

use hipspv::{Launch, Result};

use crate::kernels::{self, globals};
use crate::stream;

#[test]
fn variables_start_initialised_last_between_launches_and_are_shared_with_the_host() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<f32>(4)?;
    let mut run = || {
        // SAFETY: the kernel writes four floats.
        unsafe { globals::count_and_weigh(&stream, Launch::new(1, 1), &mut out)? };
        stream.download(&out)
    };
    assert_eq!(globals::weights.read(&stream)?, [0.5, 1.5, 2.5, 3.5]);
    assert_eq!(run()?, [41.0, 11.0, 3.5, 0.0]);
    assert_eq!(run()?, [42.0, 12.0, 0.5, 1.0]);
    assert_eq!(globals::counter.read(&stream)?, 42);

    globals::counter.write(&stream, &-5)?;
    globals::weights.write(&stream, &[6.0, 7.0, 8.0, 9.0])?;
    assert_eq!(run()?, [-4.0, 13.0, 7.0, 2.0]);
    Ok(())
}

#[test]
fn initialisers_may_hold_addresses() -> Result<()> {
    let stream = stream()?;
    let mut out = stream.zeros::<i64>(10)?;
    // SAFETY: the kernel writes ten numbers.
    unsafe { kernels::follow_initializers(&stream, Launch::new(1, 1), 1, &mut out)? };
    let expected = [
        13,
        b'c'.into(),
        13,
        b'o'.into(),
        (1 << 40) + 2,
        6,
        11,
        b's'.into(),
        b'n'.into(),
        4,
    ];
    assert_eq!(stream.download(&out)?, expected);
    assert_eq!(kernels::linked::table.read(&stream)?, [10, 11, 13, 13]);
    Ok(())
}
