//! Computes `y += a * x` on a device, and checks it against the host.

use hipspv::{Device, Launch};

mod kernels {
    hipspv::include_kernels!("kernels");
}

const N: usize = 1_000_003;
const A: f32 = 2.0;

fn main() -> hipspv::Result<()> {
    let device = Device::open()?;
    let stream = device.stream()?;

    let x: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let y: Vec<f32> = (0..N).map(|i| (i % 7) as f32).collect();
    let device_x = stream.upload(&x)?;
    let mut device_y = stream.upload(&y)?;

    let launch = Launch::for_elements(N);
    // SAFETY: the kernel touches `N` elements of each buffer, and each has as many.
    unsafe { kernels::saxpy(&stream, launch, N as i32, A, &device_x, &mut device_y)? };

    for (i, result) in stream.download(&device_y)?.into_iter().enumerate() {
        assert_eq!(result, A * x[i] + y[i], "element {i}");
    }
    println!(
        "saxpy: {N} elements are right on {}",
        device.properties().name
    );
    Ok(())
}
