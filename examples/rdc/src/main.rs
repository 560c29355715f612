//! A kernel in one source calls a device function, and uses variables, from another.

use hipspv::{Device, Launch};

mod kernels {
    hipspv::include_kernels!("kernels");
}

const N: i32 = 1000;

fn main() -> hipspv::Result<()> {
    let stream = Device::open()?.stream()?;
    kernels::coefficients.write(&stream, &[2, -3, 5])?;
    let mut values = stream.zeros::<i32>(N as usize)?;
    // SAFETY: the kernel writes `N` elements.
    unsafe { kernels::tabulate(&stream, Launch::for_elements(N as usize), N, &mut values)? };

    let expected: Vec<i32> = (0..N).map(|x| 2 * x * x - 3 * x + 5).collect();
    assert_eq!(stream.download(&values)?, expected);
    assert_eq!(kernels::evaluations.read(&stream)?, N as u32);
    println!(
        "rdc: {N} values are right on {}",
        stream.device().properties().name
    );
    Ok(())
}
