//! Evaluates each table on seeded operands and judges every result.

use fastrand::Rng;
use hipspv::{Backend, Buffer, Device, Launch, Result, Stream};
use hipspv_conformance::case::{Bound, Case, Thread};
use hipspv_conformance::tables;

use crate::kernels;

type Kernel = fn(&Stream, Launch, &Buffer<u64>, &mut Buffer<u64>) -> Result<()>;

/// AMD code calls ROCm's maths library, as code from `hipcc` does, and that is less exact in places.
fn allow_for_rocms_library(case: &mut Case) {
    if case.code == "tgammaf(x)" {
        let bound = Bound {
            ulps: 32.0,
            absolute: 1e-30,
        };
        case.check = Case::close::<f32>("", bound, |[x, ..]| libm::tgamma(x)).check;
    }
}

/// One line for each case of the table that some thread got wrong.
fn failures(name: &str, kernel: Kernel, grid: u32, block: [u32; 3]) -> Result<Vec<String>> {
    let mut cases = tables::named(name).unwrap().cases;
    let device = Device::open()?;
    if device.properties().backend == Backend::Rocm {
        cases.iter_mut().for_each(allow_for_rocms_library);
    }
    let (stream, warp) = (device.stream()?, device.properties().warp_size);
    let threads: Vec<_> = (0..grid * block.iter().product::<u32>())
        .map(|index| Thread { index, block, warp })
        .collect();

    let mut rng = Rng::with_seed(1);
    let mut operands = Vec::new();
    for case in &cases {
        operands.extend(threads.iter().map(|&thread| (case.draw)(thread, &mut rng)));
    }
    let mut results = stream.zeros(operands.len())?;
    kernel(
        &stream,
        Launch::new(grid, block),
        &stream.upload(operands.as_flattened())?,
        &mut results,
    )?;
    let results = stream.download(&results)?;

    let mut outcomes = operands.into_iter().zip(results);
    let judged = cases.iter().filter_map(|case| {
        let errors: Vec<_> = (threads.iter().zip(&mut outcomes))
            .filter_map(|(&thread, (operands, result))| {
                (case.check)(thread, operands, result).err()
            })
            .collect();
        Some(format!(
            "{}: {} wrong, such as {}",
            case.code,
            errors.len(),
            errors.first()?
        ))
    });
    Ok(judged.collect())
}

macro_rules! tests {
    ($($name:ident: $grid:literal blocks of $($block:expr),+;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            // SAFETY: `failures` sizes the buffers for the table that the kernel was made from.
            let kernel: Kernel = |stream, launch, operands, results| unsafe {
                kernels::$name(stream, launch, operands, results)
            };
            for block in [$($block),+] {
                let failures = failures(stringify!($name), kernel, $grid, block)?;
                assert!(failures.is_empty(), "\n{}", failures.join("\n"));
            }
            Ok(())
        }
    )*};
}

const ROW: [u32; 3] = [128, 1, 1];

tests! {
    single_math: 8 blocks of ROW;
    double_math: 8 blocks of ROW;
    fast_math: 8 blocks of ROW;
    single_rounding: 16 blocks of ROW;
    double_rounding: 16 blocks of ROW;
    integers: 8 blocks of ROW;
    halves: 8 blocks of ROW;
    bfloat16s: 8 blocks of ROW;
    every_narrow_value: 512 blocks of ROW;
    vectors: 2 blocks of ROW;
    standard_library: 2 blocks of ROW;
    blocks: 3 blocks of [5, 3, 2];
    whole_warps: 3 blocks of ROW, [8, 4, 4];
    divergent_warps: 3 blocks of ROW, [12, 6, 1];
}
