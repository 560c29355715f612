//! Compiles the suite's kernels.

fn main() {
    hipspv_build::Build::new()
        .files([
            "kernels/arguments.hip",
            "kernels/forms.hip",
            "kernels/twin.hip",
        ])
        .targets(["spirv64"])
        .instantiate("kernels/forms.hip", "reduce<float, 256>")
        .rename("outer::versioned", "renamed")
        .compile("kernels");
}
