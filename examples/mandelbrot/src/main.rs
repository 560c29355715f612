//! Draws the Mandelbrot set on a device, checks it against the host, and saves it as a PNG.
//!
//! Usage: `mandelbrot [FILE]`

use std::env;
use std::error::Error;
use std::fs::File;

use hipspv::{Device, Launch};

use crate::kernels::View;

mod kernels {
    hipspv::include_kernels!("kernels");
}

const LIMIT: u32 = 200;
const VIEW: View = View {
    left: -2.2,
    top: 1.2,
    step: 0.004,
    width: 800,
    height: 600,
};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).unwrap_or("mandelbrot.png".to_owned());
    let device = Device::open()?;
    let stream = device.stream()?;

    let View { width, height, .. } = VIEW;
    let mut counts = stream.zeros::<u32>((width * height) as usize)?;
    let launch = Launch::new((width.div_ceil(16), height.div_ceil(16)), (16, 16));
    // SAFETY: `counts` has an element for each pixel of the view.
    unsafe { kernels::mandelbrot(&stream, launch, VIEW, LIMIT, &mut counts)? };
    let counts = stream.download(&counts)?;

    for (pixel, &count) in (0..).zip(&counts) {
        let (column, row) = (pixel % width, pixel / width);
        assert_eq!(count, count_on_host(column, row), "pixel {column}, {row}");
    }

    let mut png = png::Encoder::new(File::create(&path)?, width, height);
    png.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = counts.into_iter().flat_map(colour).collect();
    png.write_header()?.write_image_data(&pixels)?;
    println!(
        "mandelbrot: every pixel of {path} is right on {}",
        device.properties().name
    );
    Ok(())
}

fn count_on_host(column: u32, row: u32) -> u32 {
    let cx = (column as f32).mul_add(VIEW.step, VIEW.left);
    let cy = (row as f32).mul_add(-VIEW.step, VIEW.top);
    let (mut x, mut y, mut count) = (0.0_f32, 0.0_f32, 0);
    while count < LIMIT && x.mul_add(x, y * y) <= 4.0 {
        (x, y) = (x.mul_add(x, y.mul_add(-y, cx)), (2.0 * x).mul_add(y, cy));
        count += 1;
    }
    count
}

fn colour(count: u32) -> [u8; 3] {
    let heat = (count % LIMIT) as f32 / LIMIT as f32;
    [0.6, 0.9, 0.35].map(|curve| (255.0 * (3.0 * heat).powf(curve)) as u8)
}
