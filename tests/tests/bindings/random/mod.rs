//! Random signatures and nested structs: every field must arrive intact.

mod generator;

use hipspv_format::bundle;
use hipspv_tests::{Crate, Driver, Run, command, tools};

const KERNELS: usize = 40;

#[test]
fn every_field_arrives_intact() {
    let seed = std::env::var("BINDINGS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (hip, rust) = generator::program(seed, KERNELS);
    let manifest =
        "[package.metadata.hipspv]\nsources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']";
    let package = Crate::new("bindings-random", manifest);
    package.write("k.hip", hip).write("src/main.rs", rust);
    package.cargo(&["build"]).succeeds();

    // The program compares the fields itself, and prints where Rust's types would put the arguments.
    let amd = amd_arguments(&package);
    assert_eq!(amd.len(), KERNELS);
    for driver in Driver::OPENCL {
        let printed = package.run_on(driver).stdout;
        assert_eq!(printed.lines().collect::<Vec<_>>(), amd, "{driver:?}");
    }
}

/// The offset and size of each kernel's arguments in the code object's metadata, a kernel a line.
fn amd_arguments(package: &Crate) -> Vec<String> {
    let binary = std::fs::read(package.binary()).unwrap();
    let starts = (0..binary.len()).step_by(4096);
    let images = starts.filter_map(|start| bundle::images(&binary[start..]).ok());
    let (_, image) = images
        .flatten()
        .find(|(it, _)| it.to_string() == "gfx1100")
        .unwrap();
    package.write("gfx1100.co", image);
    let mut readelf = command(tools::llvm("llvm-readelf"));
    let notes = readelf
        .arg("--notes")
        .arg(package.join("gfx1100.co"))
        .succeeds()
        .stdout;

    let (mut kernels, mut arguments, mut place) = (Vec::new(), String::new(), String::new());
    for line in notes.lines() {
        let (key, value) = line
            .trim_start_matches([' ', '-'])
            .split_once(':')
            .unwrap_or_default();
        match (key, value.trim()) {
            (".offset", offset) => place = format!(" {offset}"),
            (".size", size) => place += &format!("+{size}"),
            (".value_kind", "by_value" | "global_buffer") => arguments += &place,
            (".symbol", symbol) => {
                let name = symbol.trim_end_matches(".kd");
                kernels.push(format!("{name}{}", std::mem::take(&mut arguments)));
            }
            _ => {}
        }
    }
    kernels.sort();
    kernels
}
