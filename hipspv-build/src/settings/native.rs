//! The AMD GPUs of the build machine, as Linux's `amdkfd` driver lists them.

use camino::Utf8Path;
use hipspv_format::target::Target;

use crate::files;

const NODES: &str = "/sys/class/kfd/kfd/topology/nodes";

/// A target for each AMD GPU here. This needs neither ROCm nor access to the GPU.
pub(super) fn gpus() -> Vec<Target> {
    files::list(Utf8Path::new(NODES))
        .iter()
        .filter_map(|node| processor(&files::read_text(&node.join("properties")).ok()?))
        .collect()
}

/// The version is `major * 10000 + minor * 100 + stepping`, and 0 for a CPU's node.
fn processor(properties: &str) -> Option<Target> {
    let mut lines = properties.lines();
    let version = lines.find_map(|line| line.strip_prefix("gfx_target_version "))?;
    let version: u32 = version.trim().parse().ok().filter(|&number| number != 0)?;
    let (major, minor, stepping) = (version / 10000, version / 100 % 100, version % 100);
    format!("gfx{major}{minor:x}{stepping:x}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_become_processor_names() {
        let name = |version| {
            let properties = format!("simd_count 4\ngfx_target_version {version}\nvendor_id 1\n");
            processor(&properties).map(|target| target.to_string())
        };
        assert_eq!(name(90010).as_deref(), Some("gfx90a"));
        assert_eq!(name(110501).as_deref(), Some("gfx1151"));
        assert_eq!(name(0), None);
    }
}
