//! Other compilers, and vendors' SDKs.

mod chipstar;
mod clangs;
mod emitters;
mod layouts;
mod libraries;
mod lines;
mod new_driver;
mod rocm;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::{Folder, Project, tools};

/// Writes 100 + 1 + 2 + ... + 64, through shared memory, a barrier, maths and an atomic.
const SUM: &str = "#include <hip/hip_runtime.h>
__device__ int start = 100;
static __global__ void sum(int *total) {
  __shared__ int values[64];
  values[threadIdx.x] = (int)rintf(expf(logf(threadIdx.x + 1.0f)));
  __syncthreads();
  atomicAdd(total, values[63 - threadIdx.x] + (threadIdx.x == 0 ? start : 0));
}
";

/// Runs [`SUM`], and prints its result.
const MAIN: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let mut total = stream.zeros::<i32>(1)?;
    unsafe { kernels::sum(&stream, hipspv::Launch::new(1, 64), &mut total)? };
    print!("{}", stream.download(&total)?[0]);
    Ok(())
}"#;

const TOTAL: &str = "2180";

fn project(name: &str, settings: &str) -> Project {
    Project::new(env!("CARGO_BIN_EXE_build-script"), name, settings)
}

/// The folder of this version of clang.
fn clang_dir(version: u32) -> Utf8PathBuf {
    match version {
        19 => "/usr/lib/llvm-19/bin".into(),
        22 => tools::toolchain("bin"),
        _ => tools::Prefix::Clang23.join("bin"),
    }
}

/// Writes a program that runs these shell commands, and returns its path.
fn script(folder: &Folder, path: &str, commands: &str) -> Utf8PathBuf {
    let path = folder
        .write(path, format!("#!/bin/sh\n{commands}\n"))
        .join(path);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// Puts this version of clang in the folder `bin`, without the tools that are really beside it.
fn wrap(folder: &Folder, bin: &str, version: u32) -> Utf8PathBuf {
    let commands = format!("exec '{}/clang' \"$@\"", clang_dir(version));
    script(folder, &format!("{bin}/clang"), &commands)
}

/// Makes a symbolic link to `target`, and returns its path.
fn link(folder: &Folder, path: &str, target: &Utf8Path) -> Utf8PathBuf {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, &path).unwrap();
    path
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}
