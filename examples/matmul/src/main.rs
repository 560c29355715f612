//! Multiplies two matrices on a device, and checks the product against the host's.

use hipspv::{Device, Launch};

use crate::kernels::{Shape, TILE};

mod kernels {
    hipspv::include_kernels!("kernels");
}

// None is a multiple of the tile, so the edges are exercised.
const ROWS: usize = 203;
const INNER: usize = 150;
const COLUMNS: usize = 301;

fn main() -> hipspv::Result<()> {
    let device = Device::open()?;
    let stream = device.stream()?;

    // Sums of small whole numbers are exact in any order.
    let a: Vec<f32> = (0..ROWS * INNER).map(|i| (i % 13) as f32 - 6.0).collect();
    let b: Vec<f32> = (0..INNER * COLUMNS).map(|i| (i % 11) as f32).collect();
    let (device_a, device_b) = (stream.upload(&a)?, stream.upload(&b)?);
    let mut device_c = stream.zeros::<f32>(ROWS * COLUMNS)?;

    let shape = Shape {
        rows: ROWS as u32,
        inner: INNER as u32,
        columns: COLUMNS as u32,
    };
    let grid = (shape.columns.div_ceil(TILE), shape.rows.div_ceil(TILE));
    let launch = Launch::new(grid, (TILE, TILE));
    // SAFETY: the buffers have the sizes that `shape` gives, and the blocks are one tile.
    unsafe { kernels::matmul(&stream, launch, shape, &device_a, &device_b, &mut device_c)? };

    for (i, result) in stream.download(&device_c)?.into_iter().enumerate() {
        let (row, column) = (i / COLUMNS, i % COLUMNS);
        let products = (0..INNER).map(|k| a[row * INNER + k] * b[k * COLUMNS + column]);
        assert_eq!(result, products.sum::<f32>(), "row {row}, column {column}");
    }
    println!(
        "matmul: {ROWS} by {COLUMNS} results are right on {}",
        device.properties().name
    );
    Ok(())
}
