//! What a program holds and can run on, by the features that it asks for.

use std::fs;

use hipspv_tests::{Crate, Driver, Run};

const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

fn main() -> hipspv::Result<()> {
    for runtime in hipspv::runtimes() {
        if runtime.problems == [hipspv::Problem::FeatureOff] {
            println!("no {}", runtime.backend);
        }
    }
    if let Ok(device) = hipspv::Device::open() {
        let stream = device.stream()?;
        let mut x = stream.zeros(1)?;
        unsafe { kernels::set(&stream, hipspv::Launch::new(1, 1), &mut x)? };
        println!("{:?}", stream.download(&x)?);
    }
    Ok(())
}
"#;

/// What the program prints on PoCL, and whether the shim has the API for host code.
fn build_with(name: &str, features: &str) -> (String, bool) {
    let tables = format!(
        "hipspv.default-features = false\nhipspv.features = [{features}]\n\n\
         [package.metadata.hipspv]\nsources = ['k.hip']\ntargets = ['spirv64']"
    );
    let package = Crate::new(name, &tables);
    package
        .write("k.hip", "__global__ void set(int *x) { *x = 7; }")
        .write("src/main.rs", MAIN);
    let built = package
        .cargo(&["build", "--message-format=json"])
        .succeeds();
    let is_shim = |file: &&str| file.contains("/libhipspv-") && file.ends_with(".rlib");
    let shim = fs::read(built.stdout.split('"').find(is_shim).unwrap()).unwrap();
    let has_host_api = String::from_utf8_lossy(&shim).contains("hipErrorInvalidPitchValue");
    (package.run_on(Driver::Pocl).stdout, has_host_api)
}

#[test]
fn minimal_leaves_out_what_is_not_asked_for() {
    let built = build_with("features-minimal", "'minimal', 'opencl'");
    assert_eq!(built, ("no rocm\nno chipstar\n[7]\n".to_owned(), false));
}

#[test]
fn no_default_features_leaves_out_only_opencl() {
    assert_eq!(
        build_with("features-none", ""),
        ("no opencl\n".to_owned(), true)
    );
}
