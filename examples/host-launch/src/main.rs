//! Rust fills a buffer with a kernel, and C++ host code goes on with it in the same stream.

use hipspv::{Device, Launch};

mod kernels {
    hipspv::include_kernels!("kernels");
}

const N: usize = 100_000;

fn main() -> hipspv::Result<()> {
    let device = Device::open()?;
    let stream = device.stream()?;
    let mut weights = stream.zeros::<f32>(N)?;

    // SAFETY: the kernel writes `N` elements, and the buffer has as many.
    unsafe { kernels::sawtooth(&stream, Launch::for_elements(N), &mut weights, N)? };

    // The stream puts the launches of C++ after ours, so there is nothing to wait for.
    let mut total = 0.0;
    // SAFETY: the function touches `N` elements, and has finished with them when it returns.
    let error = unsafe { kernels::normalize(stream.as_raw(), weights.as_mut_ptr(), N, &mut total) };
    assert_eq!(error, 0, "a HIP call failed");

    assert_eq!(total, (0..N).map(|i| i % 16).sum::<usize>() as f32);
    for (i, weight) in stream.download(&weights)?.into_iter().enumerate() {
        let expected = (i % 16) as f32 / total;
        assert!((weight - expected).abs() <= 1e-6 * expected, "element {i}");
    }
    println!(
        "host-launch: {N} weights are right on {}",
        device.properties().name
    );
    Ok(())
}
