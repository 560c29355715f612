//! Reads linked files with LLVM's own tools.

use camino::Utf8Path;

use crate::{Run, command, tools};

/// What the LLVM tool `name` prints of `file`.
pub fn llvm(name: &str, args: &[&str], file: &Utf8Path) -> String {
    command(tools::llvm(name))
        .args(args)
        .arg(file)
        .succeeds()
        .stdout
}

/// The shared libraries that `file` cannot be loaded without.
pub fn needed_libraries(file: &Utf8Path) -> String {
    let report = llvm("llvm-readobj", &["--needed-libs"], file);
    report.split_once("NeededLibraries").unwrap().1.to_owned()
}

/// The symbols that `llvm-nm` lists with `flag`.
pub fn symbols(file: &Utf8Path, flag: &str) -> Vec<String> {
    let names = llvm("llvm-nm", &["--format=just-symbols", flag], file);
    names.lines().map(str::to_owned).collect()
}
