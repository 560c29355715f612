//! Where `cargo xtask test` puts the tools. A missing one fails the test that asks for it.

use camino::Utf8PathBuf;
use hipspv_format::home;

/// A conda prefix that only the tests use.
#[derive(Clone, Copy, Debug)]
pub enum Prefix {
    /// Intel's CPU OpenCL driver.
    Intel,
    /// `libamdhip64`, comgr and device libraries.
    Rocm,
    /// Clang 23 and its libclang, with no other LLVM tool.
    Clang23,
    /// `spirv-val` and `llvm-spirv-19`.
    Spirv,
}

impl Prefix {
    /// The file or folder at `path` in this prefix.
    pub fn join(self, path: &str) -> Utf8PathBuf {
        let name = format!("{self:?}").to_lowercase();
        in_home(&format!("test-tools/{name}/{path}"))
    }
}

/// The file or folder at `path` in the prefix that `cargo hipspv setup` fills.
pub fn toolchain(path: &str) -> Utf8PathBuf {
    in_home(&format!("toolchain/{path}"))
}

/// An LLVM 22 tool.
pub fn llvm(name: &str) -> Utf8PathBuf {
    toolchain(&format!("bin/{name}"))
}

/// The chipStar install. Only tests that are ignored without `cfg(chipstar)` may ask.
pub fn chipstar() -> Utf8PathBuf {
    std::env::var("HIP_PATH")
        .expect("HIP_PATH names a chipStar")
        .into()
}

fn in_home(path: &str) -> Utf8PathBuf {
    let path = home::home().expect("there is a home folder").join(path);
    assert!(
        path.exists(),
        "{} is missing: run `cargo xtask test`",
        path.display()
    );
    path.try_into().expect("the path is UTF-8")
}
