//! The system's list of OpenCL drivers, which `cl_khr_icd` lays down.

use std::fs;
use std::path::{Path, PathBuf};

/// Each `.icd` file here holds the name or path of a driver.
pub(super) const FOLDER: &str = "/etc/OpenCL/vendors";

/// The other drivers that `folder` lists, if it lists a PoCL.
pub(super) fn beside_pocl(folder: &Path) -> Option<Vec<PathBuf>> {
    let files = fs::read_dir(folder).ok()?.flatten().map(|file| file.path());
    let mut files: Vec<_> = files
        .filter(|file| file.extension() == Some("icd".as_ref()))
        .collect();
    files.sort();
    let drivers = files
        .iter()
        .filter_map(|file| fs::read_to_string(file).ok());
    let (pocls, others): (Vec<_>, Vec<_>) = drivers.partition(|driver| driver.contains("libpocl"));
    (!pocls.is_empty()).then(|| others.iter().map(|driver| driver.trim().into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_pocl_sets_the_loader_aside() {
        let folder = std::env::temp_dir().join(format!("hipspv-vendors-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("intel.icd"), "/opt/libigdrcl.so\n").unwrap();
        fs::write(folder.join("pocl.icd.old"), "libpocl.so.2").unwrap();
        assert_eq!(beside_pocl(&folder), None);
        fs::write(folder.join("pocl.icd"), "libpocl.so.2.10.0").unwrap();
        assert_eq!(beside_pocl(&folder), Some(vec!["/opt/libigdrcl.so".into()]));
        fs::remove_dir_all(folder).unwrap();
    }
}
