//! How ROCm 6.4 unpacks a bundle that is registered after it has started. The source is
//! `hip_fatbin.cpp` and `hip_code_object.cpp` in ROCm's clr.

use std::{env, fs, slice};

use hipspv_format::bundle;
use hipspv_format::target::Target;

use crate::record::DEVICES;

const ROCM_6_4: i32 = 60_400_000;

/// What `hipRuntimeGetVersion` gives.
pub(crate) fn version() -> i32 {
    env::var("RECORDING_VERSION").map_or(ROCM_6_4, |it| it.parse().expect("a number"))
}

/// How many GPUs get code from the bundle. ROCm stops at the first that has none.
pub(crate) unsafe fn gpus_served(bundle: *const u8) -> usize {
    if is_in_file_with_space(bundle.addr()) {
        return 0;
    }
    let mut targets = targets_in(bundle);
    let is_generic = |target: &Target| matches!(target, Target::Amd(amd) if amd.is_generic());
    if version() < ROCM_6_4 {
        targets.retain(|code| !is_generic(code) && *code != Target::AmdSpirv);
    }
    let has_portable_code = targets.contains(&Target::AmdSpirv) && !targets.iter().any(is_generic);
    let has_code = |name: &&String| {
        let gpu: Target = name.parse().expect("a target ID");
        let is_its_family = |code: &Target| {
            let family = code.to_string().replace("generic", "").replace('-', "");
            is_generic(code) && name.starts_with(&family)
        };
        has_portable_code || (targets.iter()).any(|code| code.covers(&gpu) || is_its_family(code))
    };
    DEVICES.iter().take_while(has_code).count()
}

/// ROCm cuts such a file's name at the space, and then cannot open it.
fn is_in_file_with_space(address: usize) -> bool {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    maps.lines().any(|line| {
        let fields = Vec::from_iter(line.split_whitespace());
        let (start, end) = fields[0].split_once('-').expect("a range");
        let [start, end] = [start, end].map(|it| usize::from_str_radix(it, 16).expect("a number"));
        (start..end).contains(&address) && fields.len() > 6
    })
}

unsafe fn targets_in(bundle: *const u8) -> Vec<Target> {
    if slice::from_raw_parts(bundle, 4) == bundle::COMPRESSED_MAGIC {
        let list = env::var("RECORDING_COMPRESSED").expect("RECORDING_COMPRESSED is set");
        return list.split(',').flat_map(str::parse).collect();
    }
    let table = bundle::table(slice::from_raw_parts(bundle, bundle::TABLE_LIMIT));
    let table = table.expect("a bundle");
    table.iter().filter_map(bundle::Entry::target).collect()
}
