//! Renders spheres of glass, metal and clay, and saves the picture as a PNG.
//!
//! Usage: `path-tracer [FILE] [SAMPLES]`

use std::env;
use std::error::Error;
use std::fs::File;

use hipspv::vector::float3;
use hipspv::{Device, Launch, Stream};

use crate::kernels::{Camera, Finish, Sky, Sphere};

mod kernels {
    hipspv::include_kernels!("kernels");
}

const WIDTH: u32 = 640;
const HEIGHT: u32 = 280;
const GROUND_RADIUS: f32 = 200.0;

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).unwrap_or("spheres.png".to_owned());
    let samples = env::args().nth(2).map_or(Ok(64), |text| text.parse())?;
    let device = Device::open()?;
    let stream = device.stream()?;
    check_white_furnace(&stream)?;

    let sky = Sky {
        horizon: xyz(1.2, 0.95, 0.75),
        zenith: xyz(0.35, 0.55, 1.0),
    };
    let image = render(&stream, sky, &scene(), samples)?;
    let encode = |light: f32| (255.0 * light.powf(1.0 / 2.2)) as u8;
    let pixels: Vec<u8> = (image.iter().flat_map(|p| [p.x, p.y, p.z].map(encode))).collect();

    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!(
        "path-tracer: the furnace test is right on {}; see {path}",
        device.properties().name
    );
    Ok(())
}

fn render(
    stream: &Stream,
    sky: Sky,
    scene: &[Sphere],
    samples: u32,
) -> hipspv::Result<Vec<float3>> {
    let camera = Camera {
        eye: xyz(0.0, 1.6, 9.0),
        width: WIDTH,
        height: HEIGHT,
        samples,
    };
    let (spheres, count) = (stream.upload(scene)?, scene.len() as u32);
    let pixels = (WIDTH * HEIGHT) as usize;
    let mut image = stream.zeros::<float3>(pixels)?;
    let launch = Launch::for_elements(pixels);
    // SAFETY: `spheres` has `count` elements, and `image` has one for each pixel.
    unsafe { kernels::render(stream, launch, camera, sky, &spheres, count, &mut image)? };
    stream.download(&image)
}

/// Under an even sky, spheres that absorb no red cannot be seen in red: a path tracer must neither
/// make light nor lose it. These absorb all blue, so in blue they are black.
fn check_white_furnace(stream: &Stream) -> hipspv::Result<()> {
    let (white, yellow) = (xyz(1.0, 1.0, 1.0), xyz(1.0, 1.0, 0.0));
    let sky = Sky {
        horizon: white,
        zenith: white,
    };
    let mut scene = scene();
    scene.iter_mut().for_each(|sphere| sphere.colour = yellow);

    let image = render(stream, sky, &scene, 1)?;
    let red = image.iter().map(|pixel| pixel.x).sum::<f32>() / image.len() as f32;
    assert!((0.99..1.001).contains(&red), "the mean of red is {red}");
    let (sky, ground) = (image[0], image[image.len() - 1]);
    assert!(sky.z > 0.99 && ground.z == 0.0, "{sky:?}, {ground:?}");
    Ok(())
}

fn scene() -> Vec<Sphere> {
    let resting = |x: f32, z: f32, radius: f32, colour, finish| Sphere {
        centre: xyz(x, radius - (x * x + z * z) / (2.0 * GROUND_RADIUS), z),
        radius,
        colour,
        finish,
    };
    let ground = Sphere {
        centre: xyz(0.0, -GROUND_RADIUS, 0.0),
        radius: GROUND_RADIUS,
        colour: xyz(0.3, 0.3, 0.32),
        finish: Finish::Matte,
    };
    let large = [
        resting(-2.2, 0.0, 1.0, xyz(0.72, 0.16, 0.04), Finish::Matte),
        resting(0.0, 0.0, 1.0, xyz(1.0, 1.0, 1.0), Finish::Glass),
        resting(2.2, 0.0, 1.0, xyz(0.9, 0.75, 0.45), Finish::Metal),
    ];
    let small = (0..7).map(|i| {
        let wave = |phase: f32| 0.45 + 0.4 * (0.9 * i as f32 + phase).cos();
        let (x, colour) = (0.85 * (i - 3) as f32, xyz(wave(0.0), wave(4.2), wave(2.1)));
        let finish = [Finish::Metal, Finish::Matte][i as usize % 2];
        resting(x, 2.9 - 0.15 * x * x, 0.25, colour, finish)
    });
    [ground].into_iter().chain(large).chain(small).collect()
}

fn xyz(x: f32, y: f32, z: f32) -> float3 {
    float3 { x, y, z }
}
