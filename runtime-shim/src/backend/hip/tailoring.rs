//! Bundles that are made to fit the GPUs that ROCm sees.
//!
//! ROCm unpacks a bundle for all its GPUs at once, and gives up at the first that has no code.
//! Its releases also disagree on which image to take: 6.4 does not look for `amdgcnspirv` in a
//! bundle with a generic image. So wherever the choice is not plain, it is made here, and ROCm
//! gets a bundle that has one image under the exact name of each GPU.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use hipspv_format::bundle;
use hipspv_format::target::Target;

use super::runtime::Hip;
use crate::driver::best_image;
use crate::registration::{Module, OwnedBundle};

type Image<'m> = (Target, &'m [u8]);

/// ROCm opens the file that a bundle lies in, by a name from `/proc/self/maps` that it cuts at the
/// first space. A copy lies in no file.
static PATH_HAS_SPACE: LazyLock<bool> = LazyLock::new(|| {
    let here = (&raw const ANCHOR).addr();
    let has_us = |line: &&str| {
        let mut bounds = line
            .split(['-', ' '])
            .map(|it| usize::from_str_radix(it, 16));
        matches!((bounds.next(), bounds.next()), (Some(Ok(a)), Some(Ok(b))) if (a..b).contains(&here))
    };
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    // The path is the sixth field.
    (maps.lines().find(has_us)).is_some_and(|line| line.split_whitespace().count() > 6)
});

/// Something in the same file as the program's bundles.
static ANCHOR: u8 = 1;

/// The bundle to give ROCm in place of the one in `module`, if that one will not do.
pub(super) fn tailor(hip: &Hip, module: &Module) -> Option<OwnedBundle> {
    let mut images = module.images()?;
    images.retain(|(code, _)| hip.can_load(code));
    let gpus = hip.devices.iter().map(|gpu| &gpu.target).collect();
    if is_plain(&images, &gpus) && !*PATH_HAS_SPACE {
        return None;
    }
    let entries = entries_for(&images, &gpus)?;
    Some(OwnedBundle::new(&bundle::write(&entries).ok()?))
}

/// Whether every GPU has code of its own, and there is no `amdgcnspirv` to take instead.
fn is_plain(images: &[Image], gpus: &BTreeSet<&Target>) -> bool {
    let codes = || images.iter().map(|(code, _)| code);
    !codes().any(|code| *code == Target::AmdSpirv)
        && gpus.iter().all(|gpu| codes().any(|code| code.covers(gpu)))
}

/// `None` if no GPU has any code.
fn entries_for<'a>(
    images: &'a [Image],
    gpus: &BTreeSet<&'a Target>,
) -> Option<Vec<(&'a Target, &'a [u8])>> {
    let chosen = Vec::from_iter(gpus.iter().map(|&gpu| (gpu, best_image(images, gpu))));
    let portable = images.iter().find(|(code, _)| *code == Target::AmdSpirv);
    let own_code = |&(gpu, image): &(&'a Target, Option<&'a Image>)| {
        let (_, bytes) = image.filter(|(code, _)| code.covers(gpu))?;
        Some((gpu, *bytes))
    };
    if let Some((code, bytes)) = portable
        && chosen.iter().any(|&(_, image)| image == portable)
    {
        let entries = chosen.iter().filter_map(own_code);
        return Some(entries.chain([(code, *bytes)]).collect());
    }
    // A GPU without code is given another's. ROCm refuses that only if it is asked to run it.
    let stand_in = chosen.iter().find_map(|&(_, image)| image)?;
    let entry =
        |&(gpu, image): &(&'a Target, Option<&'a Image>)| (gpu, image.unwrap_or(stand_in).1);
    Some(chosen.iter().map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry as `name=image`, where an image holds the name that it was built for.
    fn tailored(built: &str, gpus: &str) -> Option<String> {
        let image = |name| (str::parse(name).unwrap(), str::as_bytes(name));
        let images = Vec::from_iter(built.split(' ').map(image));
        let gpus = Vec::from_iter(gpus.split(' ').map(|gpu| gpu.parse().unwrap()));
        let gpus = gpus.iter().collect();
        let entries = entries_for(&images, &gpus).filter(|_| !is_plain(&images, &gpus));
        let entries = entries?.into_iter();
        let words = entries.map(|(name, image)| format!("{name}={}", image.escape_ascii()));
        Some(Vec::from_iter(words).join(" "))
    }

    #[test]
    fn a_bundle_that_rocm_cannot_misread_is_left_alone() {
        assert_eq!(
            tailored("spirv64 gfx90a gfx11-generic", "gfx90a:xnack-"),
            None
        );
        assert_eq!(tailored("spirv64 gfx90a", "gfx1100"), None);
    }

    #[test]
    fn each_gpu_gets_an_entry_of_its_own_name() {
        for (built, gpus, expected) in [
            (
                "gfx1100",
                "gfx1036 gfx1100",
                "gfx1036=gfx1100 gfx1100=gfx1100",
            ),
            (
                "gfx11-generic amdgcnspirv",
                "gfx1101",
                "gfx1101=gfx11-generic",
            ),
            ("gfx1100 amdgcnspirv", "gfx1100", "gfx1100=gfx1100"),
        ] {
            assert_eq!(tailored(built, gpus).as_deref(), Some(expected));
        }
    }

    #[test]
    fn no_generic_image_stands_beside_portable_code() {
        assert_eq!(
            tailored("gfx90a gfx11-generic amdgcnspirv", "gfx90a gfx1100 gfx1201").as_deref(),
            Some("gfx90a=gfx90a amdgcnspirv=amdgcnspirv")
        );
    }
}
