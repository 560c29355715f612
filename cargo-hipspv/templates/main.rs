mod kernels {
    hipspv::include_kernels!("kernels");
}

fn main() -> hipspv::Result<()> {
    let device = hipspv::Device::open()?;
    let stream = device.stream()?;

    let x = stream.upload(&[1.0_f32, 2.0, 3.0, 4.0])?;
    let mut y = stream.upload(&[10.0_f32, 20.0, 30.0, 40.0])?;
    // SAFETY: the kernel touches 4 elements of each buffer, and each has as many.
    unsafe { kernels::saxpy(&stream, hipspv::Launch::for_elements(4), 4, 2.0, &x, &mut y)? };

    let y = stream.download(&y)?;
    println!("{} computed {y:?}", device.properties().name);
    assert_eq!(y, [12.0, 24.0, 36.0, 48.0]);
    Ok(())
}
