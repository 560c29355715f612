//! Runs a kernel that calls device code from the `noise` crate.

use hipspv::{Device, Launch};

mod kernels {
    hipspv::include_kernels!("kernels");
}

const SEED: u32 = 2027;
const N: u32 = 1024;

fn main() -> hipspv::Result<()> {
    let stream = Device::open()?.stream()?;
    let mut values = stream.zeros::<u32>(N as usize)?;
    // SAFETY: the kernel writes `N` elements.
    unsafe { kernels::scatter(&stream, Launch::new(4, 256), SEED, N, &mut values)? };

    let expected: Vec<u32> = (0..N).map(|index| noise::hash(SEED, index)).collect();
    assert_eq!(stream.download(&values)?, expected);
    println!(
        "device-library: {N} hashes are right on {}",
        stream.device().properties().name
    );
    Ok(())
}
