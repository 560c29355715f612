//! Which device chipStar takes for the values of its variables, and which values to add for it to
//! take the best one. This follows `CHIPDriver.hh` and `CHIPBackendOpenCL.cc` in its source.

use super::environment::Variables;
use super::machine::{Candidate, Machine};
use super::release::Release;
use crate::backend::hip::runtime::Hardware;
use crate::driver::DeviceKind;

const BACKEND: &str = "CHIP_BE";
const DEVICE_TYPE: &str = "CHIP_DEVICE_TYPE";
const PLATFORM: &str = "CHIP_PLATFORM";
const DEVICE: &str = "CHIP_DEVICE";

/// The variables that choose a device.
pub(super) const NAMES: [&str; 4] = [BACKEND, DEVICE_TYPE, PLATFORM, DEVICE];

const LEVEL_ZERO_GPU: Candidate = Candidate {
    hardware: Hardware::GPUS,
    is_pocl: false,
};

/// The best device that the variables in `set` allow, and the fewest to add so that it is taken.
pub(super) fn best(
    release: Release,
    machine: &Machine,
    set: &Variables,
) -> Option<(Candidate, Variables)> {
    let types = ["accel", "cpu", "pocl"].map(|name| (DEVICE_TYPE, name.to_owned()));
    let platforms = (0..machine.platforms.len()).map(|index| (PLATFORM, index.to_string()));
    let mut additions = vec![Vec::new()];
    additions.extend(types.iter().map(|kind| vec![kind.clone()]));
    for platform in platforms {
        additions.push(vec![platform.clone()]);
        additions.extend(
            types
                .iter()
                .map(|kind| vec![kind.clone(), platform.clone()]),
        );
    }
    additions.retain(|added| added.iter().all(|(name, _)| value(set, name).is_none()));
    let outcome = |added: Variables| {
        let device = taken(release, machine, &[set.as_slice(), &added].concat())?;
        Some((device, added))
    };
    let outcomes = additions.into_iter().filter_map(outcome);
    outcomes.min_by_key(|(device, added)| (device.hardware.kind, added.len()))
}

/// Why chipStar would refuse these variables whatever the machine has.
pub(super) fn contradiction(release: Release, set: &Variables) -> Option<String> {
    let number = [PLATFORM, DEVICE]
        .into_iter()
        .find(|name| value(set, name).is_some())?;
    (release != Release::UpTo1_2 && value(set, DEVICE_TYPE).is_some())
        .then(|| format!("since 1.3, chipStar refuses {DEVICE_TYPE} together with {number}"))
}

/// The device that chipStar takes. Where there is none, it may end the process.
fn taken(release: Release, machine: &Machine, set: &Variables) -> Option<Candidate> {
    if contradiction(release, set).is_some() {
        return None;
    }
    let wants_gpu = matches!(value(set, DEVICE_TYPE), None | Some("" | "gpu"));
    match (value(set, BACKEND), release) {
        (Some("level0"), _) => wants_gpu.then_some(LEVEL_ZERO_GPU),
        (Some("opencl"), _) | (None, Release::UpTo1_2) => on_opencl(release, machine, set),
        (None | Some("" | "default"), Release::Since1_3 { has_level_zero }) => {
            let is_first = |name| matches!(value(set, name), None | Some("0"));
            let may_fall_back =
                has_level_zero && wants_gpu && is_first(PLATFORM) && is_first(DEVICE);
            on_opencl(release, machine, set).or_else(|| {
                (may_fall_back && *machine.has_level_zero_gpu).then_some(LEVEL_ZERO_GPU)
            })
        }
        _ => None,
    }
}

fn on_opencl(release: Release, machine: &Machine, set: &Variables) -> Option<Candidate> {
    let number = |name| value(set, name).map_or(Some(0), |text| text.parse::<usize>().ok());
    let (platform, device) = (machine.platforms.get(number(PLATFORM)?)?, number(DEVICE)?);
    let type_name = value(set, DEVICE_TYPE).unwrap_or_default();
    let is_of_type = |candidate: &&Candidate| match (type_name, candidate.hardware.kind) {
        ("" | "gpu", DeviceKind::Gpu) | ("accel", DeviceKind::Accelerator) => true,
        ("cpu", DeviceKind::Cpu) => release == Release::UpTo1_2 || !candidate.is_pocl,
        ("pocl", DeviceKind::Cpu) => release != Release::UpTo1_2 && candidate.is_pocl,
        _ => false,
    };
    let is_by_number = value(set, PLATFORM).or(value(set, DEVICE)).is_some();
    let found = match release {
        Release::UpTo1_2 => platform.iter().filter(is_of_type).nth(device),
        Release::Since1_3 { .. } if is_by_number => platform.get(device),
        Release::Since1_3 { .. } => machine.platforms.iter().flatten().find(is_of_type),
    };
    found.copied()
}

fn value<'a>(variables: &'a Variables, name: &str) -> Option<&'a str> {
    let (_, value) = variables.iter().find(|(known, _)| *known == name)?;
    Some(value)
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::super::environment::spell;
    use super::*;

    const OLD: Release = Release::UpTo1_2;
    const NEW: Release = Release::Since1_3 {
        has_level_zero: true,
    };

    /// The kind of device and what is added, on platforms of one device each.
    fn choose(release: Release, devices: &str, set: &str) -> Option<String> {
        let platform = |name| {
            let kind = match name {
                "gpu" => DeviceKind::Gpu,
                "cpu" | "pocl" => DeviceKind::Cpu,
                _ => return None,
            };
            let hardware = Hardware {
                kind,
                ..Hardware::GPUS
            };
            let is_pocl = name == "pocl";
            Some(vec![Candidate { hardware, is_pocl }])
        };
        let answer: fn() -> bool = if devices.contains("level0") {
            || true
        } else {
            || false
        };
        let machine = Machine {
            platforms: devices.split(' ').filter_map(platform).collect(),
            has_level_zero_gpu: LazyLock::new(answer),
        };
        let variable = |name: &'static str| {
            let mut words = set.split(' ').filter_map(|word| word.split_once('='));
            Some((name, words.find(|word| word.0 == name)?.1.to_owned()))
        };
        let set = NAMES.into_iter().filter_map(variable).collect();
        let (device, added) = best(release, &machine, &set)?;
        let outcome = format!("{} {}", device.hardware.kind, spell(&added));
        Some(outcome.trim_end().to_owned())
    }

    #[test]
    fn each_release_is_told_in_its_own_way() {
        for (release, devices, set, expected) in [
            (OLD, "gpu pocl", "", "gpu"),
            (OLD, "pocl gpu", "", "gpu CHIP_PLATFORM=1"),
            (NEW, "pocl gpu", "", "gpu"),
            (OLD, "pocl", "", "cpu CHIP_DEVICE_TYPE=cpu"),
            (NEW, "pocl", "", "cpu CHIP_DEVICE_TYPE=pocl"),
            (
                OLD,
                "gpu cpu",
                "CHIP_DEVICE_TYPE=cpu",
                "cpu CHIP_PLATFORM=1",
            ),
            (NEW, "gpu cpu", "CHIP_DEVICE_TYPE=cpu", "cpu"),
            (
                OLD,
                "gpu pocl",
                "CHIP_PLATFORM=1",
                "cpu CHIP_DEVICE_TYPE=cpu",
            ),
            (NEW, "gpu pocl", "CHIP_PLATFORM=1", "cpu"),
            (NEW, "pocl gpu", "CHIP_DEVICE=0", "gpu CHIP_PLATFORM=1"),
            (OLD, "pocl level0", "", "cpu CHIP_DEVICE_TYPE=cpu"),
            (OLD, "pocl level0", "CHIP_BE=level0", "gpu"),
            (NEW, "pocl level0", "", "gpu"),
            (NEW, "level0", "", "gpu"),
            (
                NEW,
                "pocl level0",
                "CHIP_BE=opencl",
                "cpu CHIP_DEVICE_TYPE=pocl",
            ),
        ] {
            let chosen = choose(release, devices, set);
            assert_eq!(
                chosen.as_deref(),
                Some(expected),
                "{release:?} {devices} {set}"
            );
        }
    }

    #[test]
    fn what_would_end_the_process_is_no_choice() {
        for (release, set) in [
            (OLD, "CHIP_DEVICE_TYPE=pocl"),
            (OLD, "CHIP_DEVICE=1"),
            (NEW, "CHIP_DEVICE_TYPE=cpu"),
            (NEW, "CHIP_DEVICE_TYPE=pocl CHIP_PLATFORM=0"),
            (NEW, "CHIP_DEVICE_TYPE=gpu CHIP_DEVICE=0 CHIP_BE=level0"),
            (NEW, "CHIP_PLATFORM="),
            (NEW, "CHIP_BE=cuda"),
        ] {
            assert_eq!(choose(release, "pocl", set), None, "{release:?} {set}");
        }
    }
}
