//! Which of a module's images a device runs.

use hipspv_format::target::{AmdTarget, Target};

use super::error::LoadError;
use crate::registration::Module;

/// The best image in `module` for a device of `target`. It is `None` in a compressed bundle, which
/// only ROCm opens.
pub(crate) fn image_for<'m>(
    module: &'m Module,
    target: &Target,
) -> Result<Option<&'m [u8]>, LoadError> {
    let images = match module.images() {
        None if matches!(target, Target::Amd(_)) => return Ok(None),
        images => images.unwrap_or_default(),
    };
    let &(_, image) = best_image(&images, target).ok_or(LoadError::NoCode)?;
    Ok(Some(image))
}

/// The best of `images` for a device of `target`, with what it was built for.
pub(crate) fn best_image<'a, 'm>(
    images: &'a [(Target, &'m [u8])],
    target: &Target,
) -> Option<&'a (Target, &'m [u8])> {
    let fitting = images
        .iter()
        .filter_map(|image| Some((fit(&image.0, target)?, image)));
    Some(fitting.min_by_key(|&(fit, _)| fit)?.1)
}

/// How well code suits a device, best first, as ROCm ranks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Generic,
    Portable,
}

fn fit(code: &Target, device: &Target) -> Option<Fit> {
    match (code, device) {
        (Target::Spirv, Target::Spirv) => Some(Fit::Exact),
        (Target::AmdSpirv, Target::Amd(_)) => Some(Fit::Portable),
        (Target::Amd(code), Target::Amd(device)) => {
            if !code.features_suit(device) {
                None
            } else if code.processor == device.processor {
                Some(Fit::Exact)
            } else {
                is_in_family(device, code).then_some(Fit::Generic)
            }
        }
        _ => None,
    }
}

/// `gfx10-3-generic` covers `gfx103…`, and so on, except that AMD's compute cards of the ninth
/// generation are not in its family.
fn is_in_family(device: &AmdTarget, family: &AmdTarget) -> bool {
    let processor = device.processor.as_str();
    match family.processor.strip_suffix("-generic") {
        Some("gfx9") => {
            processor.starts_with("gfx90") && !["gfx908", "gfx90a"].contains(&processor)
        }
        Some("gfx9-4") => processor.starts_with("gfx94") || processor.starts_with("gfx95"),
        Some("gfx12") => processor.starts_with("gfx120"),
        Some(prefix) => processor.starts_with(&prefix.replace('-', "")),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_fits_the_devices_that_rocm_would_load_it_on() {
        for (code, device, expected) in [
            ("spirv64", "spirv64", Some(Fit::Exact)),
            ("spirv64", "gfx1100", None),
            ("amdgcnspirv", "spirv64", None),
            ("amdgcnspirv", "gfx1100", Some(Fit::Portable)),
            ("gfx1100", "gfx1101", None),
            ("gfx90a", "gfx90a:sramecc+:xnack-", Some(Fit::Exact)),
            ("gfx90a:xnack-", "gfx90a:sramecc+:xnack-", Some(Fit::Exact)),
            ("gfx90a:xnack+", "gfx90a:sramecc+:xnack-", None),
            ("gfx11-generic", "gfx1151", Some(Fit::Generic)),
            ("gfx10-3-generic", "gfx1036", Some(Fit::Generic)),
            ("gfx10-3-generic", "gfx1010", None),
            ("gfx9-generic", "gfx90c", Some(Fit::Generic)),
            ("gfx9-generic", "gfx90a", None),
            ("gfx9-4-generic", "gfx950", Some(Fit::Generic)),
            ("gfx12-generic", "gfx1250", None),
        ] {
            let found = fit(&code.parse().unwrap(), &device.parse().unwrap());
            assert_eq!(found, expected, "{code} on {device}");
        }
    }
}
