//! Runs the entry points that are meant for GPUs. A CPU would run their twins, so those are hidden.

use std::fs;

use hipspv_format::spirv::EMULATED_PREFIX;
use hipspv_tests::{Crate, Driver, Run, workspace};

const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }
fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let mut data = stream.upload(&Vec::from_iter(0..70))?;
    unsafe { kernels::reverse_blocks(&stream, hipspv::Launch::new(2, 64), 70, &mut data)? };
    assert_eq!(stream.download(&data)?, Vec::from_iter((0..64).rev().chain((64..70).rev())));

    let mut sums = stream.zeros::<i32>(5)?;
    unsafe { kernels::leave_one_by_one(&stream, hipspv::Launch::new(1, 5), &mut sums)? };
    assert_eq!(stream.download(&sums)?, [30, 14, 5, 1, 0]);
    Ok(())
}"#;

#[test]
fn threads_that_have_returned_hold_up_no_barrier() {
    let source = workspace().join("tests/suites/language/kernels/barriers.hip");
    let package = Crate::new(
        "gpu-entries",
        &format!("[package.metadata.hipspv]\nsources = ['{source}']\ntargets = ['spirv64']"),
    );
    package.write("src/main.rs", MAIN);
    package.cargo(&["build"]).succeeds();

    // Without its prefix, a twin is just another kernel.
    let mut binary = fs::read(package.binary()).unwrap();
    let twin = [EMULATED_PREFIX, "_Z"].concat();
    let windows = binary.windows(twin.len()).enumerate();
    let starts =
        Vec::from_iter(windows.filter_map(|(at, it)| (it == twin.as_bytes()).then_some(at)));
    assert!(!starts.is_empty());
    for start in starts {
        binary[start] = b'x';
    }
    fs::write(package.binary(), binary).unwrap();
    package.run_on(Driver::Intel);
}
