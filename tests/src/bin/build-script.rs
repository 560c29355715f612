//! The build script of a crate that keeps its settings in the manifest. Tests of the engine run
//! it as cargo would, which spares them compiling one each.

fn main() {
    let build = hipspv_build::Build::from_manifest();
    if std::env::var_os("CARGO_MANIFEST_LINKS").is_some() {
        build.export();
    } else {
        build.compile("kernels");
    }
}
