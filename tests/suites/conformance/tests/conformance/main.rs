//! Runs the kernels on the device that `Device::open` finds.

mod atomics;
mod tables;

mod kernels {
    hipspv::include_kernels!("kernels");
}

use hipspv::{Device, Launch, Result};

/// The name is the one that ROCm's and chipStar's headers give the same kernel.
#[test]
fn types_mangle_as_the_vendors_do() {
    const NAME: &[u8] = b"_Z12shared_namesP15HIP_vector_typeIfLj4EES_IhLj3EE4dim36__half7__half214__hip_bfloat16S_IdLj2EE\0";
    let bundle = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.layout.hipfb"));
    assert!(bundle.windows(NAME.len()).any(|bytes| bytes == NAME));
}

#[test]
fn narrow_vector_and_complex_types_work_in_host_code() {
    let (mut real, mut imaginary) = (0.0, 0.0);
    // SAFETY: the function writes one float through each pointer.
    unsafe { kernels::square_on_host(3.0001, &raw mut real, &raw mut imaginary) };
    assert_eq!((real, imaginary), (20.0, 48.0));
}

#[test]
fn warps_work_with_early_returns_and_dynamic_shared_memory() -> Result<()> {
    let stream = Device::open()?.stream()?;
    let weights = kernels::Weights {
        of: [100, 200, 300, 400],
    };
    let launch = Launch::new(1, 96).shared_memory(3 * size_of::<u32>());
    let mut out = stream.zeros::<u32>(96)?;
    // SAFETY: there is an element for each thread, and a shared word for each warp.
    unsafe { kernels::weigh_neighbours(&stream, launch, weights, 22, &mut out)? };

    let weight = |t: u32| weights.of[t as usize % 4] + t;
    let wanted = (0..96).map(|t| {
        if t < 22 {
            22 * (weight(t) + weight(t ^ 1))
        } else {
            0
        }
    });
    assert_eq!(stream.download(&out)?, wanted.collect::<Vec<_>>());
    Ok(())
}
