//! The engine as a build script meets it: settings, messages, the cache and rebuilds.

mod bad_days;
mod cache;
mod driver_flags;
mod messages;
mod prebuilt;
mod rebuilds;
mod sources;
mod targets;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hipspv_tests::{Project, tools};

const ONE_SOURCE: &str = "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']";

const KERNEL: &str = "#include <hip/hip_runtime.h>\n__global__ void fill(int *x) { *x = 1; }\n";

fn project(name: &str, settings: &str) -> Project {
    Project::new(env!("CARGO_BIN_EXE_build-script"), name, settings)
}

/// Makes `project` use a clang that runs these shell commands first.
fn wrap_clang(project: &mut Project, commands: &str) {
    let script = format!(
        "#!/bin/sh\n{commands}\nexec '{}' \"$@\"\n",
        tools::llvm("clang")
    );
    let path = project.write("wrapper/clang", script).join("wrapper/clang");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    let _ = std::os::unix::fs::symlink(tools::llvm("lld"), path.with_file_name("lld"));
    project.env("HIP_CLANG_PATH", path);
}
