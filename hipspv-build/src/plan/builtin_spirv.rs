//! SPIR-V from the built-in headers: compile, link, emit, then our own lowering.

use camino::Utf8PathBuf;

use super::image::{Dialect, Image};
use super::{Planner, Stage, Task};

const DIALECT: Dialect = Dialect {
    version: "1.3",
    extensions: &[],
};

pub(super) fn spirv(planner: &mut Planner, image: &Image) -> Utf8PathBuf {
    let bitcode = image.bitcode(planner, &[]);
    let linked = image.link(planner, "spirv64", &bitcode);
    let input = planner.add(image.emit(&linked, &DIALECT, &image.file("raw.spv")));

    let output = image.file("spv");
    let lower = Task::Lower {
        input: input.clone(),
        output: output.clone(),
    };
    planner.add(image.step(Stage::Lower, lower, &output).inputs([input]))
}
