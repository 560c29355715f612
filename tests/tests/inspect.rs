//! `cargo hipspv inspect`, on files that we, the stock clang driver and real linkers have made.

use std::fs;
use std::process::Command;

use hipspv_tests::subcommand::hipspv;
use hipspv_tests::{Folder, Run, command, tools};
use serde_json::{Value, json};

/// It needs no header. `crowded` runs out of registers.
const SOURCE: &str = r#"
#ifndef __global__
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#endif
struct Pair { int a; double b; };
template <int N> __global__ void tiled(Pair p, float *x, int i) {
  __shared__ volatile float tile[N];
  tile[i] = p.b;
  x[0] = tile[p.a];
}
template __global__ void tiled<64>(Pair, float *, int);
__attribute__((amdgpu_num_vgpr(16))) __global__ void crowded(volatile float *x) {
  float kept[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) kept[i] = x[i];
#pragma unroll
  for (int i = 0; i < 48; ++i) x[i] = kept[47 - i];
}
"#;

fn with_source(name: &str) -> Folder {
    let folder = Folder::new(name);
    folder.write("k.hip", SOURCE);
    folder
}

fn llvm(folder: &Folder, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut tool = command(tools::llvm(words.next().unwrap()));
    tool.current_dir(&**folder).args(words);
    tool
}

/// What `hipcc` runs, less the headers.
fn stock_clang(folder: &Folder, flags: &str) -> Command {
    let common = "-x hip -nogpuinc -nogpulib -O2 --offload-arch=gfx1100,gfx90a:xnack- -c k.hip";
    llvm(folder, &format!("clang++ {common} {flags}"))
}

fn compile(folder: &Folder, flags: &[&str]) {
    let common = [
        "compile",
        "k.hip",
        "--offload-arch=spirv64,gfx90a",
        "--out-dir=.",
    ];
    hipspv(folder, &common).args(flags).succeeds();
}

fn inspect(folder: &Folder, file: &str) -> Value {
    let printed = hipspv(folder, &["inspect", "--json", file]).succeeds();
    serde_json::from_str(&printed.stdout).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// `target format kernel...` for each image.
fn summary(report: &Value) -> Vec<String> {
    let images = (list(&report["fat_binaries"]).iter()).flat_map(|fat| list(&fat["images"]));
    let line = |image: &Value| {
        let mut names: Vec<_> = list(&image["kernels"]).iter().map(|k| &k["name"]).collect();
        names.sort_by_key(|name| name.as_str());
        let words = [&image["target"], &image["format"]]
            .into_iter()
            .chain(names);
        Vec::from_iter(words.filter_map(Value::as_str)).join(" ")
    };
    images.map(line).collect()
}

const STOCK_IMAGES: [&str; 2] = [
    "gfx1100 amd-code-object crowded tiled<64>",
    "gfx90a:xnack- amd-code-object crowded tiled<64>",
];

#[test]
fn our_code_is_found_in_every_format() {
    let folder = with_source("inspect-formats");
    for (name, triple) in [
        ("elf", "x86_64-unknown-linux-gnu"),
        ("coff", "x86_64-pc-windows-gnu"),
        ("arm", "aarch64-apple-darwin"),
        ("intel", "x86_64-apple-darwin"),
    ] {
        compile(&folder, &["--name", name, "--target", triple]);
    }
    let apple = "ld64.lld -dylib -all_load -platform_version macos 14 14";
    for line in [
        "ld.lld -shared --whole-archive libelf.a -o k.so",
        "lld-link /dll /noentry /opt:noref /machine:x64 /wholearchive:libcoff.a /out:k.dll",
        &format!("{apple} -arch arm64 libarm.a -o arm.dylib"),
        &format!("{apple} -arch x86_64 libintel.a -o intel.dylib"),
        "llvm-lipo -create arm.dylib intel.dylib -output k.dylib",
    ] {
        llvm(&folder, line).succeeds();
    }

    let images = [
        "spirv64 spirv crowded tiled<64>",
        "gfx90a amd-code-object crowded tiled<64>",
    ];
    for (file, format, section, copies) in [
        ("elf.k.hipfb", "bundle", None, 1),
        ("libelf.a", "archive", Some(".hip_fatbin"), 1),
        ("libcoff.a", "archive", Some(".hip_fatbin"), 1),
        ("libarm.a", "archive", Some("__hip_fatbin"), 1),
        ("k.so", "elf", Some(".hip_fatbin"), 1),
        ("k.dll", "pe", Some(".hip_fat"), 1),
        ("arm.dylib", "mach-o", Some("__hip_fatbin"), 1),
        ("k.dylib", "universal-mach-o", Some("__hip_fatbin"), 2),
    ] {
        let report = inspect(&folder, file);
        let index = report["fat_binaries"][0]["section"].as_u64().unwrap() as usize;
        assert_eq!(report["format"], format, "{file}");
        assert_eq!(
            report["sections"][index]["name"].as_str(),
            section,
            "{file}"
        );
        assert_eq!(summary(&report), images.repeat(copies), "{file}");
    }

    for image in list(&inspect(&folder, "k.so")["fat_binaries"][0]["images"]) {
        let mut kernels = list(&image["kernels"]).iter();
        let tiled = kernels
            .find(|kernel| kernel["name"] == "tiled<64>")
            .unwrap();
        assert_eq!(tiled["signature"], "tiled<64>(Pair, float*, int)");
        assert_eq!(tiled["shared_memory"], 64 * 4);
        let arguments = [("value", 16), ("pointer", 8), ("value", 4)];
        let arguments = arguments.map(|(kind, size)| json!({ "kind": kind, "size": size }));
        assert_eq!(list(&tiled["arguments"]), arguments);
    }
}

#[test]
fn the_stock_drivers_files_are_read_however_they_are_packed() {
    let folder = with_source("inspect-stock");
    stock_clang(&folder, "-o plain.o").succeeds();
    for version in ["2", "3"] {
        let flags = format!("--offload-compress --offload-device-only -o v{version}.hipfb");
        let mut clang = stock_clang(&folder, &flags);
        clang
            .env("COMPRESSED_BUNDLE_FORMAT_VERSION", version)
            .succeeds();
    }
    // No clang that we support writes version 1, which is version 2 without its total size.
    let mut first = fs::read(folder.join("v2.hipfb")).unwrap();
    first[4] = 1;
    first.drain(8..12);
    folder.write("v1.hipfb", [&first[..], &[0; 5], &first].concat());
    for (version, copies) in [(1, 2), (2, 1), (3, 1)] {
        let report = inspect(&folder, &format!("v{version}.hipfb"));
        assert_eq!(report["fat_binaries"][0]["compression"]["version"], version);
        assert_eq!(summary(&report), STOCK_IMAGES.repeat(copies));
    }

    stock_clang(&folder, "--offload-compress -o packed.o").succeeds();
    let link = "ld.lld -r --allow-multiple-definition plain.o packed.o -o both.o";
    llvm(&folder, link).succeeds();
    assert_eq!(summary(&inspect(&folder, "both.o")), STOCK_IMAGES.repeat(2));

    for driver in ["--no-offload-new-driver", "--offload-new-driver"] {
        stock_clang(&folder, &format!("-fgpu-rdc {driver} -o rdc{driver}.o")).succeeds();
        let expected = ["gfx1100 llvm-bitcode", "gfx90a:xnack- llvm-bitcode"];
        assert_eq!(
            summary(&inspect(&folder, &format!("rdc{driver}.o"))),
            expected
        );
    }
}

#[test]
fn images_and_their_figures_agree_with_llvms_own_tools() {
    let folder = with_source("inspect-images");
    stock_clang(
        &folder,
        "--offload-compress --offload-device-only -o k.hipfb",
    )
    .succeeds();
    let unbundle = "clang-offload-bundler --unbundle --type=o --input=k.hipfb --output=theirs \
                    --targets=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-";
    llvm(&folder, unbundle).succeeds();
    let extract = [
        "inspect",
        "k.hipfb",
        "--extract=ours",
        "--offload-arch=gfx90a",
    ];
    let ours = hipspv(&folder, &extract).succeeds().stdout;
    assert_eq!(ours, "ours/0-gfx90a_xnack-.hsaco\n");
    let read = |file: &str| fs::read(folder.join(file)).unwrap();
    assert!(read(ours.trim_end()) == read("theirs"));

    let notes = llvm(&folder, "llvm-readelf --notes theirs")
        .succeeds()
        .stdout;
    let report = inspect(&folder, "theirs");
    let kernels = list(&report["fat_binaries"][0]["images"][0]["kernels"]);
    for (ours, theirs) in [
        ("sgprs", ".sgpr_count:"),
        ("vgprs", ".vgpr_count:"),
        ("shared_memory", ".group_segment_fixed_size:"),
        ("scratch", ".private_segment_fixed_size:"),
        ("vgpr_spills", ".vgpr_spill_count:"),
        ("wavefront_size", ".wavefront_size:"),
    ] {
        let values = notes.lines().filter_map(|line| line.split_once(theirs));
        let values: Vec<_> = values.map(|(_, value)| value.trim()).collect();
        let figures: Vec<_> = kernels.iter().map(|k| k[ours].to_string()).collect();
        assert_eq!(figures, values, "{ours}");
        assert!(
            values.iter().any(|&value| value != "0"),
            "{ours} is not exercised"
        );
    }

    compile(&folder, &[]);
    let disassemble = ["inspect", "libkernels.a", "--disassemble", "--kernel=tiled"];
    let code = hipspv(&folder, &disassemble).succeeds().stdout;
    assert!(
        code.contains("OpEntryPoint Kernel") && code.contains("s_endpgm"),
        "{code}"
    );
    assert!(!code.contains("crowded"), "{code}");
    let table = hipspv(&folder, &["inspect", "libkernels.a"])
        .succeeds()
        .stdout;
    let row = table.lines().find(|line| line.contains("tiled")).unwrap();
    assert_eq!(
        Vec::from_iter(row.split_whitespace()).join(" "),
        "256 16B ptr 4B tiled<64>(Pair, float*, int)"
    );
}

#[test]
fn damaged_files_get_an_error_and_no_panic() {
    let folder = with_source("inspect-damage");
    compile(&folder, &[]);
    stock_clang(
        &folder,
        "--offload-compress --offload-device-only -o packed",
    )
    .succeeds();
    stock_clang(&folder, "-o k.o").succeeds();
    let mut random = fastrand::Rng::with_seed(6);

    for file in ["kernels.k.hipfb", "packed", "k.o", "libkernels.a"] {
        let whole = fs::read(folder.join(file)).unwrap();
        for length in [0, 7, 30, 100, whole.len() / 2, whole.len() - 2] {
            folder.write("cut", &whole[..length]);
            let error = hipspv(&folder, &["inspect", "cut"]).fails().stderr;
            assert!(error.starts_with("error: cannot inspect cut\n"), "{error}");
        }
        let filled: Vec<_> = (0..whole.len()).filter(|&i| whole[i] != 0).collect();
        for round in 0..60 {
            let mut damaged = whole.clone();
            for reach in [filled.len(), filled.len(), 80] {
                damaged[filled[random.usize(..reach)]] = random.u8(..);
            }
            folder.write("damaged", damaged);
            let output = hipspv(&folder, &["inspect", "damaged"]).output().unwrap();
            let error = String::from_utf8_lossy(&output.stderr);
            let is_clean = output.status.success() || error.starts_with("error: cannot inspect");
            assert!(is_clean, "{file}, round {round}: {error}");
        }
    }
}

#[test]
fn a_table_that_repeats_one_image_is_refused() {
    let id = "hip-spirv64----generic";
    let row = [4096, 100_000, id.len() as u64]
        .map(u64::to_le_bytes)
        .concat();
    let rows = [&row[..], id.as_bytes()].concat().repeat(50);
    let mut bundle = [
        &b"__CLANG_OFFLOAD_BUNDLE__"[..],
        &50_u64.to_le_bytes(),
        &rows,
    ]
    .concat();
    bundle.resize(104_096, 0);
    let folder = Folder::new("inspect-overlap");
    folder.write("bundle", bundle);
    let error = hipspv(&folder, &["inspect", "bundle"]).fails().stderr;
    assert!(
        error.contains("entries of the offload bundle overlap"),
        "{error}"
    );
}
