//! Installs from conda-forge as a machine of another platform would.

use std::fs;
use std::path::Path;

use hipspv_conda::{Packages, Platform, Prefix, TOOLCHAIN};
use tempfile::TempDir;

/// The names of the packages that are installed in `prefix`, each with its version and build.
fn installed(prefix: &Path) -> Vec<String> {
    let records = fs::read_dir(prefix.join("conda-meta")).unwrap();
    let files = records.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    files.filter(|file| file.ends_with(".json")).collect()
}

#[test]
fn every_platform_gets_the_device_libraries_and_nothing_for_linux() {
    hipspv_terminal::set_quiet(true);
    let packages = Packages {
        portable: TOOLCHAIN.portable,
        // Like the device libraries, this is built for x86-64 Linux only.
        where_available: &["hip-runtime-amd"],
        ..Packages::default()
    };
    for platform in [Platform::OsxArm64, Platform::LinuxAarch64, Platform::Win64] {
        let home = TempDir::new().unwrap();
        let folder = home.path().join("toolchain");
        let prefix = Prefix::lock_for(platform, &folder).unwrap();
        prefix.ensure(packages).unwrap();

        let installed = installed(&folder);
        assert!(
            matches!(&installed[..], [only] if only.starts_with("rocm-device-libs-6.4")),
            "{platform}: {installed:?}"
        );
        // The engine looks in this folder of the toolchain on every host.
        let maths = fs::read(folder.join("lib/amdgcn/bitcode/ocml.bc")).unwrap();
        assert!(maths.starts_with(b"BC\xC0\xDE"), "{platform}");
    }
}
