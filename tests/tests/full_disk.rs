//! A cache on a disk that fills up. Mounting one takes Linux's user namespaces.

use hipspv_tests::{Project, Run, command};

#[test]
fn a_full_disk_under_the_cache_costs_only_time() {
    let build_script = env!("CARGO_BIN_EXE_build-script");
    let project = Project::new(
        build_script,
        "full-disk",
        "sources = ['k.hip']\ntargets = ['spirv64', 'gfx1100']",
    );
    project.write(
        "k.hip",
        "#include <hip/hip_runtime.h>\n__global__ void k(int *x) { *x = threadIdx.x; }\n",
    );
    project.write("cache/.keep", "");
    let right = project.build_afresh();

    // The first has no room for the built-in headers, and the second none for them precompiled.
    for size in ["16k", "600k"] {
        std::fs::remove_dir_all(project.join("out")).unwrap();
        let script =
            format!("mount -t tmpfs -o size={size} none \"$HIPSPV_CACHE_DIR\" && \"$0\" && \"$0\"");
        let settings = project.command();
        let mut unshared = command("unshare");
        unshared.envs(
            settings
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        unshared
            .args([
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                &script,
                build_script,
            ])
            .succeeds();
        for (name, contents) in &right.products {
            assert!(
                std::fs::read(project.join("out").join(name)).unwrap() == *contents,
                "{name} with {size}"
            );
        }
    }
}
