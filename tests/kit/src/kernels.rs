//! Times `<<<>>>` and the benchmark's kernels.

mod program {
    hipspv::include_kernels!("program");
}

fn main() {
    // SAFETY: it takes nothing, and uses only memory that it allocates.
    unsafe { program::time_kernels() };
}
