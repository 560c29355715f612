//! Compiles each file of `kernels` as a library of its own, and lists those that can be run.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=kernels");
    let files = fs::read_dir("kernels").unwrap();
    let mut sources: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    sources.retain(|path| path.extension() == Some("hip".as_ref()));
    sources.sort();

    let mut cases = String::new();
    for source in sources {
        let name = source.file_stem().unwrap().to_str().unwrap();
        hipspv_build::Build::new()
            .file(&source)
            .flag("-Wno-unused-value")
            .flag("-Wno-unused-result")
            .targets(["spirv64", "gfx1100", "gfx90a"])
            .compile(name);
        if fs::read_to_string(&source).unwrap().contains("int run()") {
            cases += &format!("case!({name}, {name:?});\n");
        }
    }
    let list = Path::new(&env::var_os("OUT_DIR").unwrap()).join("cases.rs");
    fs::write(list, cases).unwrap();
}
