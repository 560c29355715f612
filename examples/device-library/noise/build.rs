//! Offers the device code to the crates that depend on this one.

fn main() {
    hipspv_build::Build::from_manifest().export();
}
