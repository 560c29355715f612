//! What can be told of a `libCHIP` without loading it, which is when it reads its variables.

use std::fs;
use std::io::BufRead;
use std::path::Path;

/// The rules by which a chipStar chooses its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Release {
    /// A kind of device is looked for on one platform.
    UpTo1_2,
    /// A kind is looked for on every platform, or else a device is named by its numbers.
    Since1_3 {
        /// Whether it was built with Level Zero, which it tries when OpenCL has no device.
        has_level_zero: bool,
    },
}

impl Release {
    /// The library has no version in its name, so this looks for what only later ones contain.
    pub(super) fn of(library: &Path) -> Self {
        // A file that cannot be read cannot be loaded either, and that is reported.
        let file = fs::read(library).unwrap_or_default();
        if contains(&file, b"CHIP_DEVICE_TYPE cannot be used in conjunction") {
            let has_level_zero = contains(&file, b"zeDriverGet");
            Self::Since1_3 { has_level_zero }
        } else {
            Self::UpTo1_2
        }
    }
}

/// `skip_until` is the one search in `std` that is quick in an unoptimised program.
fn contains(mut file: &[u8], text: &[u8]) -> bool {
    while file.skip_until(text[0]).is_ok_and(|skipped| skipped > 0) {
        if file.starts_with(&text[1..]) {
            return true;
        }
    }
    false
}
