//! Fingerprints the engine, so that cached results never outlive the code that made them.
//! The version alone would not do for a crate taken from git or from a path.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=HIPSPV_ENGINE_ID={:016x}", hasher.finish());
    println!(
        "cargo::rustc-env=HIPSPV_BUILD_MACHINE={}",
        env::var("TARGET").unwrap_or_default()
    );
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|path| hash_tree(path, hasher))
}
