//! What device code gets of the C and C++ libraries' insides.

use hipspv::{Error, Launch, Result};

use crate::{kernels, stream};

/// One test, because a module has one record of faults for all streams.
#[test]
fn inner_names_classify_numbers_and_failed_checks_are_faults() -> Result<()> {
    let stream = stream()?;
    let numbers = stream.upload(&[f32::NAN, f32::NEG_INFINITY, 1.0, -0.0])?;
    let mut out = stream.zeros::<i32>(4)?;
    // SAFETY: each buffer has a number for each thread.
    unsafe { kernels::classify(&stream, Launch::new(1, 4), &numbers, &mut out)? };
    assert_eq!(stream.download(&out)?, [0x11, 0xaa, 0x44, 0xcc]);

    let mut out = stream.zeros::<i32>(1)?;
    // SAFETY: the kernel writes one number, or none.
    unsafe { kernels::index_array(&stream, Launch::new(1, 1), 2, &mut out)? };
    assert_eq!(stream.download(&out)?, [6]);
    // SAFETY: as above.
    unsafe { kernels::index_array(&stream, Launch::new(1, 1), 3, &mut out)? };
    let Err(Error::Fault(fault)) = stream.synchronize() else {
        panic!("the index was not checked")
    };
    assert!(
        fault.file.ends_with("array") && fault.message.contains("size()"),
        "{fault:?}"
    );
    Ok(())
}
