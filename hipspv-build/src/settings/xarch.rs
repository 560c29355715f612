//! `-Xarch_<name> FLAG`, which gives a flag to some passes alone.
//!
//! Clang could not be left to match the name: each of our compiles is for one target, under a
//! triple that the plan chooses.

use hipspv_format::target::Target;

use crate::view::View;

pub(super) const START: &str = "-Xarch_";

/// Whether `name` selects `view`, as in clang 23. It is `device`, `host`, a whole target ID, or a
/// triple, of which only the architecture counts. The host's is left for clang to match.
pub(super) fn selects(name: &str, view: &View) -> Option<bool> {
    let is_spirv = name.starts_with("spirv64");
    let is_amd = name.split('-').next() == Some("amdgcn");
    let named = name.parse::<Target>().ok();
    Some(match (name, view) {
        ("host", _) => *view == View::Host,
        ("device", _) => *view != View::Host,
        (_, View::Host) if is_spirv || is_amd || named.is_some() => false,
        (_, View::Host) => return None,
        (_, View::Device(target)) => {
            let has_architecture = match target {
                Target::Spirv | Target::AmdSpirv => is_spirv,
                Target::Amd(_) => is_amd,
            };
            has_architecture || named.as_ref() == Some(target)
        }
    })
}
