//! SPIR-V by way of a chipStar install: link, its passes on the whole module, then emit.

use camino::{Utf8Path, Utf8PathBuf};

use super::image::{Dialect, Image};
use super::{Command, Planner, Stage, Task};
use crate::toolchain::ChipStar;

/// All that chipStar's runtime and its drivers are known to take.
const EXTENSIONS: &[&str] = &[
    "+SPV_INTEL_function_pointers",
    "+SPV_INTEL_subgroups",
    "+SPV_EXT_shader_atomic_float_add",
];

pub(super) fn spirv(
    planner: &mut Planner,
    image: &Image,
    install: &ChipStar,
    opt: &Utf8Path,
    plugin: &Utf8Path,
) -> Utf8PathBuf {
    let bitcode = image.bitcode(planner, &[]);
    let linked = image.link(planner, "spirv64", &bitcode);

    let lowered = image.file("lowered.bc");
    let passes = Command::new(opt)
        .args([
            linked.as_str(),
            "-load-pass-plugin",
            plugin.as_str(),
            "-passes=hip-post-link-passes",
        ])
        .output(&lowered);
    planner.add(
        image
            .step(Stage::Lower, passes, &lowered)
            .inputs([linked])
            .tools([plugin]),
    );

    let dialect = Dialect {
        version: install.spirv_version(),
        extensions: EXTENSIONS,
    };
    let input = planner.add(image.emit(&lowered, &dialect, &image.file("raw.spv")));

    let output = image.file("spv");
    let mark = Task::MarkForChipStar {
        input: input.clone(),
        output: output.clone(),
    };
    planner.add(image.step(Stage::Lower, mark, &output).inputs([input]))
}
