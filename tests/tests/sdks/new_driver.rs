//! Clang's new offload driver, which is the default from 23 and the only one after that.

use std::fs;

use hipspv_tests::{Crate, Driver, Folder, Project, Run};

use crate::{clang_dir, project, script};

/// A clang 23 that, like its successors, does not have the old driver.
fn without_old_driver(folder: &Folder) -> String {
    let refusal =
        "case \"$*\" in *--no-offload-new-driver*) echo 'no old driver' >&2; exit 1; esac";
    let clang = clang_dir(23).join("clang");
    let commands = format!("{refusal}\nexec '{clang}' \"$@\"");
    script(folder, "llvm/clang", &commands).into()
}

const KERNELS: &str = "#include <hip/hip_runtime.h>
__device__ int shared = 1;
__device__ int twice(int x) { return 2 * x; }
__global__ void elsewhere(int *total) { *total += 20; }";

const LAUNCHES: &str = r#"#include <hip/hip_runtime.h>
extern __device__ int shared;
__device__ int twice(int);
__global__ void elsewhere(int *total);
static __constant__ int own[2];
static hipError_t set(int (&values)[2]) { return hipMemcpyToSymbol(own, values, sizeof values); }
static __global__ void internal(int *total) { *total = shared + twice(own[1]); }
template <int N> __global__ void instance(int *total) { *total += N; }
int start;
struct Starter { Starter() { *(volatile int *)&start = 150; } } starter;
extern "C" int run() {
  int *total, result = 0, values[2] = {0, start};
  if (hipMalloc(&total, sizeof(int)) || set(values)) return -1;
  internal<<<1, 1>>>(total);
  elsewhere<<<1, 1>>>(total);
  instance<4000><<<1, 1>>>(total);
  return hipMemcpy(&result, total, sizeof(int), hipMemcpyDeviceToHost) ? -2 : result;
}"#;

const SETTINGS: &str = "sources = ['*.hip']\ntargets = ['spirv64', 'amdgcnspirv']\nrdc = true";

#[test]
fn launches_from_host_code_run_with_relocatable_device_code() {
    let tables = format!("[package.metadata.hipspv]\n{SETTINGS}");
    let package = Crate::new("new-driver-rdc", &tables);
    let main = r#"mod kernels { hipspv::include_kernels!("kernels"); }
        fn main() { print!("{}", unsafe { kernels::run() }); }"#;
    package
        .write("src/main.rs", main)
        .write("kernels.hip", KERNELS)
        .write("launches.hip", LAUNCHES);
    let mut build = package.cargo(&["build"]);
    build.env("HIP_CLANG_PATH", without_old_driver(&package));
    build.succeeds();
    for driver in Driver::OPENCL {
        assert_eq!(package.run_on(driver).stdout, "4321", "{driver:?}");
    }
}

#[test]
fn such_host_code_builds_for_other_systems() {
    let mut project = project("new-driver-systems", SETTINGS);
    project
        .write("kernels.hip", KERNELS)
        .write("launches.hip", LAUNCHES);
    let clang = without_old_driver(&project);
    project.env("HIP_CLANG_PATH", clang);
    for target in ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"] {
        project.env("TARGET", target).build();
        assert_eq!(registrations(&project).len(), 5, "{target}");
    }
}

/// The calls that register kernels and variables, without the handle and the names' own symbols.
fn registrations(project: &Project) -> Vec<String> {
    let folders = project.join("out/kernels.hipspv/steps").read_dir_utf8();
    let files = folders.unwrap().flatten();
    let files = files.filter_map(|it| fs::read_to_string(it.path().join("host.sealed.ll")).ok());
    let text: String = files.collect();
    let is_name = |argument: &&str| argument.contains("@.off") || argument.contains(" @0");
    let text = (1..10).fold(text, |text, n| text.replace(&format!(" @{n}"), " @0"));
    let calls = text.lines().filter(|line| line.starts_with("  "));
    let calls = calls.filter_map(|line| line.split_once(" @__hipRegister")?.1.split_once(", "));
    let mut calls = Vec::from_iter(calls.map(|(start, arguments)| {
        let arguments = Vec::from_iter(arguments.split(", ").filter(|it| !is_name(it)));
        let function = start.split('(').next().unwrap();
        format!(
            "{function} {}",
            arguments.join(", ").replace(" nonnull", "")
        )
    }));
    calls.sort();
    calls
}

#[test]
fn each_kind_of_entry_is_registered_as_the_old_driver_registers_it() {
    let source = r#"#include <hip/hip_runtime.h>
        template <class, int, int> struct __attribute__((device_builtin_texture_type)) T { int x; };
        template <class, int> struct __attribute__((device_builtin_surface_type)) S { int x; };
        T<float, 2, 1> image;
        S<void, 3> canvas;
        __device__ long plain[3];
        __constant__ short constant;
        __attribute__((managed)) double managed[2];
        __global__ void kernel() {}
        extern "C" void run() { kernel<<<1, 1>>>(); }"#;
    let settings = "sources = ['k.hip']\ntargets = ['amdgcnspirv']\nrdc = true";
    let mut project = project("new-driver-entries", settings);
    project.write("k.hip", source);
    let [old, new] = [22, 23].map(|version| {
        project.env("HIP_CLANG_PATH", clang_dir(version)).build();
        registrations(&project)
    });
    assert_eq!(old.len(), 6, "{old:#?}");
    assert_eq!(new, old);
}
