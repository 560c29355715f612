//! Makes one library of the pages' C++ snippets, and a doctest of each Rust snippet.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let root = Path::new("../..").canonicalize()?;
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    println!("cargo::rerun-if-changed=../../README.md");
    println!("cargo::rerun-if-changed=../../docs");

    let mut build = hipspv_build::Build::new();
    let mut doctests = String::new();
    for page in pages
        .iter()
        .filter(|page| page.extension() == Some("md".as_ref()))
    {
        let name = page
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .replace('-', "_");
        let text = fs::read_to_string(page)?;
        doctests += &format!("#[doc = {text:?}]\nmod {name} {{}}\n");
        for (index, rest) in text.split("```cpp\n").skip(1).enumerate() {
            let source = out_dir.join(format!("{name}_{index}.hip"));
            fs::write(&source, rest.split("```").next().unwrap_or_default())?;
            build.file(source);
        }
    }
    build.targets(["spirv64", "gfx1100"]).compile("kernels");
    fs::write(out_dir.join("pages.rs"), doctests)
}
