//! The examples, and the first program that the docs show.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int};
use std::fs;
use std::process::Command;
use std::sync::Once;

use camino::Utf8PathBuf;
use hipspv_format::bundle;
use hipspv_format::target::Target;
use hipspv_tests::tools::{self, Prefix};
use hipspv_tests::{
    Crate, Driver, Folder, Run, cargo, command, recording_rocm, target_dir, workspace,
};

/// Those that are built for `portable` come first.
const EXAMPLES: [&str; 7] = [
    "saxpy",
    "matmul",
    "mandelbrot",
    "path-tracer",
    "host-launch",
    "rdc",
    "device-library",
];

fn binary(example: &str) -> Utf8PathBuf {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        let packages = EXAMPLES.map(|name| format!("--package={name}"));
        cargo(workspace()).arg("build").args(packages).succeeds();
    });
    target_dir().join("debug").join(example)
}

/// Each example checks its own results.
fn run_all(folder: &str, select: impl Fn(&mut Command) -> &mut Command) {
    let folder = Folder::new(folder);
    for example in EXAMPLES {
        let mut run = command(binary(example));
        run.current_dir(&*folder)
            .args([&format!("{example}.png"), "1"]);
        let said = select(&mut run).succeeds().stdout;
        assert!(said.contains(" right on "), "{said}");
    }
    for picture in ["mandelbrot.png", "path-tracer.png"] {
        assert!(
            fs::read(folder.join(picture))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
}

#[test]
fn they_are_right_on_pocl() {
    run_all("examples-pocl", |run| Driver::Pocl.select(run));
}

#[test]
fn they_are_right_on_intels_driver() {
    run_all("examples-intel", |run| Driver::Intel.select(run));
}

#[test]
#[cfg_attr(not(chipstar), ignore = "HIP_PATH names no chipStar")]
fn the_same_binaries_are_right_on_chipstar() {
    run_all("examples-chipstar", |run| Driver::ChipStar.select(run));
}

#[test]
fn rocm_with_no_gpu_gives_way_to_the_next_backend() {
    let mut saxpy = command(binary("saxpy"));
    saxpy.env("ROCM_PATH", Prefix::Rocm.join(""));
    saxpy.env("ROCR_VISIBLE_DEVICES", "-1");
    assert!(saxpy.succeeds().stdout.contains(" right on "));
    let error = saxpy.env("HIPSPV_BACKEND", "rocm").fails().stderr;
    assert!(error.contains("test-tools/rocm/lib/libamdhip64"), "{error}");
}

#[test]
fn they_have_code_for_every_gpu_that_rocm_supports() {
    const GPUS: &str = "gfx900 gfx906 gfx908 gfx90a:xnack- gfx90c gfx942:sramecc+:xnack- gfx950 \
        gfx1010 gfx1030 gfx1036 gfx1100 gfx1103 gfx1151 gfx1200 gfx1201";
    let rocm = recording_rocm("examples-rocm");
    for gpu in GPUS.split(' ') {
        let mut saxpy = command(binary("saxpy"));
        saxpy.env("ROCM_PATH", &*rocm).env("RECORDING_DEVICES", gpu);
        // The recording runtime runs no kernel, so getting as far as the results is all there is.
        let message = saxpy.fails().stderr;
        assert!(message.contains("element 1"), "{gpu}: {message}");
    }
}

#[test]
fn the_vendors_tools_accept_their_fat_binaries() {
    let folder = Folder::new("examples-bundles");
    let (file, spirv) = (folder.join("bundle"), folder.join("module.spv"));
    for example in &EXAMPLES[..3] {
        let mut objcopy = command(tools::llvm("llvm-objcopy"));
        objcopy.arg(format!("--dump-section=.hip_fatbin={file}"));
        objcopy.arg(binary(example)).arg("/dev/null").succeeds();

        let mut bundler = command(tools::llvm("clang-offload-bundler"));
        let listed = bundler
            .args(["--list", "--type=o", &format!("--input={file}")])
            .succeeds();
        let listed: Vec<_> = listed.stdout.lines().collect();
        for id in [
            "hip-spirv64----generic",
            "hipv4-amdgcn-amd-amdhsa--gfx11-generic",
            "hipv4-amdgcn-amd-amdhsa--gfx90a",
            "host-x86_64-unknown-linux-gnu-",
        ] {
            assert!(listed.contains(&id), "{listed:?}");
        }

        let fat_binary = fs::read(&file).unwrap();
        let images = bundle::images(&fat_binary).unwrap();
        assert_eq!(images[0].0, Target::Spirv);
        fs::write(&spirv, images[0].1).unwrap();
        command(Prefix::Spirv.join("bin/spirv-val"))
            .arg(&spirv)
            .succeeds();
        let images = BTreeMap::from_iter(images);
        let image = |name: &str| images[&name.parse::<Target>().unwrap()];
        for (isa, expected) in [
            (
                c"amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-",
                image("gfx942"),
            ),
            (
                c"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-",
                image("gfx90a"),
            ),
            (c"amdgcn-amd-amdhsa--gfx803", &[]),
        ] {
            assert!(
                look_up_with_comgr(&fat_binary, isa) == expected,
                "{example}: {isa:?}"
            );
        }
    }
}

/// The code object that ROCm would load on a GPU, if any.
fn look_up_with_comgr<'a>(fat_binary: &'a [u8], isa: &CStr) -> &'a [u8] {
    #[repr(C)]
    struct Info {
        isa: *const c_char,
        size: usize,
        offset: usize,
    }
    type Create = unsafe extern "C" fn(c_int, *mut u64) -> c_int;
    type Set = unsafe extern "C" fn(u64, usize, *const u8) -> c_int;
    type LookUp = unsafe extern "C" fn(u64, *mut Info, usize) -> c_int;
    const KIND_FATBIN: c_int = 0x10;

    let (isa, mut data) = (isa.as_ptr(), 0);
    let mut info = Info {
        isa,
        size: 0,
        offset: 0,
    };
    // SAFETY: these are the signatures in amd_comgr.h, and every pointer outlives its call.
    unsafe {
        let comgr = libloading::Library::new(Prefix::Rocm.join("lib/libamd_comgr.so"));
        let comgr = Box::leak(Box::new(comgr.unwrap()));
        let create = comgr.get::<Create>(b"amd_comgr_create_data").unwrap();
        let set = comgr.get::<Set>(b"amd_comgr_set_data").unwrap();
        let look_up = comgr
            .get::<LookUp>(b"amd_comgr_lookup_code_object")
            .unwrap();
        assert_eq!(create(KIND_FATBIN, &mut data), 0);
        assert_eq!(set(data, fat_binary.len(), fat_binary.as_ptr()), 0);
        assert_eq!(look_up(data, &mut info, 1), 0);
    }
    &fat_binary[info.offset..][..info.size]
}

const TABLE: &str = r#"
[package.metadata.hipspv] # optional: the same settings as the builder's
sources = ["kernels/**/*.hip"]
targets = ["spirv64", "gfx1100", "gfx90a:xnack-"]
"#;

const BUILD_SCRIPT: &str = r#"
fn main() {
    hipspv_build::Build::new()
        .file("kernels/saxpy.hip")        // also files, include, define, flag, flag_for(target, flag), rdc(bool)
        .targets(["spirv64", "gfx1100"])  // default: spirv64, plus the AMD GPUs of the build machine, if any
        .compile("kernels");
}
"#;

const PROGRAM: &str = r#"
mod kernels { hipspv::include_kernels!("kernels"); }

fn main() -> hipspv::Result<()> {
    let stream = hipspv::Device::open()?.stream()?;
    let x = stream.upload(&[1.0_f32; 1024])?;
    let mut y = stream.zeros::<f32>(1024)?;
    // __global__ void saxpy(int n, float a, const float *x, float *y)
    unsafe { kernels::saxpy(&stream, hipspv::Launch::new(4, 256), 1024, 2.0, &x, &mut y)? };
    let result: Vec<f32> = stream.download(&y)?;
    Ok(())
}
"#;

/// The public surface that never changes: as it stands with the builder, and then from the
/// manifest's table with its result checked.
#[test]
fn the_first_program_works_in_debug_and_release() {
    let checked = PROGRAM.replace(
        "    Ok(())",
        "    assert_eq!(result, [2.0; 1024]);\n    Ok(())",
    );
    for (name, build_script, program) in [
        ("first-builder", Some(BUILD_SCRIPT), PROGRAM),
        ("first-manifest", None, &checked),
    ] {
        let package = Crate::new(name, TABLE);
        let kernel = include_str!("../../examples/saxpy/kernels/saxpy.hip");
        package
            .write("kernels/saxpy.hip", kernel)
            .write("src/main.rs", program);
        if let Some(build_script) = build_script {
            package.write("build.rs", build_script);
        }
        for profile in ["dev", "release"] {
            for driver in Driver::OPENCL {
                driver
                    .select(&mut package.cargo(&["run", "--profile", profile]))
                    .succeeds();
            }
        }
    }
}
