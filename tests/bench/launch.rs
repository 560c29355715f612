//! Launches and copies through hipspv. The argument is `first`, `launch` or `all`.

use std::time::Instant;

use hipspv::{Device, Launch};

mod kernels {
    hipspv::include_kernels!("kernels");
}

/// Prints the median nanoseconds that `work` takes, over batches. `settle` follows each, untimed.
fn measure(name: &str, batches: usize, batch_size: u32, mut work: impl FnMut(), settle: impl Fn()) {
    let mut times = Vec::new();
    for _ in 0..batches {
        let start = Instant::now();
        (0..batch_size).for_each(|_| work());
        times.push(start.elapsed());
        settle();
    }
    times.sort();
    println!(
        "{name} {}",
        times[batches / 2].as_secs_f64() * 1e9 / f64::from(batch_size)
    );
}

fn main() -> hipspv::Result<()> {
    let mode = std::env::args().nth(1).unwrap();
    let stream = Device::open()?.stream()?;
    let x = stream.upload(&[1.0_f32; 64])?;
    let mut y = stream.upload(&[1.0_f32; 64])?;
    // SAFETY: both buffers have 64 elements.
    let launch =
        |y: &mut _| unsafe { kernels::saxpy(&stream, Launch::new(1, 64), 64, 2.0, &x, y).unwrap() };
    launch(&mut y);
    if mode != "launch" {
        assert_eq!(stream.download(&y)?[63], 3.0);
    }
    if mode != "first" {
        measure(
            "launch",
            201,
            500,
            || launch(&mut y),
            || stream.synchronize().unwrap(),
        );
    }
    if mode == "all" {
        for (name, bytes, batches) in [("4KB", 4 << 10, 2001), ("256MB", 256 << 20, 11)] {
            let mut host = vec![1_u8; bytes];
            let mut buffer = stream.zeros::<u8>(bytes)?;
            measure(
                &format!("upload-{name}"),
                batches,
                1,
                || stream.upload_into(&host, &mut buffer).unwrap(),
                || (),
            );
            measure(
                &format!("download-{name}"),
                batches,
                1,
                || stream.download_into(&buffer, &mut host).unwrap(),
                || (),
            );
        }
    }
    Ok(())
}
