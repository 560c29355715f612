//! Modules outlive all that a linker may do to them.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_build::tooling::build_machine;
use hipspv_tests::binary::{llvm, needed_libraries};
use hipspv_tests::{Crate, Driver, Run, command, target_dir};

const MODULES: &str = "[\"launcher.hip\", \"plain.hip\"]\n";
const RESULTS: &str = "[4294972019.5, -4294972019.5]\n";

fn run(program: &Utf8Path, args: &[&str]) -> String {
    Driver::Pocl
        .select(command(program).args(args))
        .succeeds()
        .stdout
}

/// Compiles and links the C program `source` of `package`.
fn c_program(package: &Crate, source: &str, args: &[&str]) -> Utf8PathBuf {
    let program = package.join(source).with_extension("");
    let mut compile = command("cc");
    compile
        .arg(package.join(source))
        .arg("-o")
        .arg(&program)
        .args(args)
        .succeeds();
    program
}

#[test]
fn modules_in_an_rlib_survive_every_kind_of_executable() {
    let package = Crate::portable("survival-executable", &["rlib"]);
    for (flags, kind) in [
        (
            "-Crelocation-model=pie -Clink-arg=-Wl,--gc-sections",
            "SharedObject",
        ),
        ("-Crelocation-model=static -Cstrip=symbols", "Executable"),
        (
            "-Clink-arg=-fuse-ld=bfd -Clink-arg=-Wl,--fatal-warnings",
            "SharedObject",
        ),
    ] {
        let mut build = package.cargo(&["rustc", "--bin", "survival-executable", "--"]);
        build.args(flags.split(' ')).succeeds();
        let header = llvm("llvm-readobj", &["--file-header"], &package.binary());
        assert!(header.contains(&format!("Type: {kind}")), "{header}");
        assert_eq!(
            run(&package.binary(), &[]),
            [MODULES, RESULTS].concat(),
            "{flags}"
        );
    }
    // Its host code uses none of the C++ library.
    assert!(!needed_libraries(&package.binary()).contains("c++"));
}

#[test]
fn modules_survive_fat_lto_and_stripping() {
    let package = Crate::portable("survival-lto", &["rlib"]);
    // With a target named, these flags leave the build script's dependencies as they are.
    package
        .cargo(&["build", "--target", build_machine()])
        .env("RUSTFLAGS", "-Clto=fat -Cembed-bitcode=yes -Copt-level=1")
        .succeeds();
    let binary = target_dir()
        .join(build_machine())
        .join("debug/survival-lto");
    let stripped = package.join("stripped");
    llvm(
        "llvm-strip",
        &["--strip-all", "-o", stripped.as_str()],
        &binary,
    );
    assert_eq!(run(&stripped, &[]), [MODULES, RESULTS].concat());
}

#[test]
fn modules_survive_in_libraries_for_c() {
    let package = Crate::portable("survival-libraries", &["cdylib", "staticlib"]);
    package.cargo(&["build", "--lib"]).succeeds();
    let [shared, archive] =
        ["so", "a"].map(|end| target_dir().join(format!("debug/libportable.{end}")));

    let reload = c_program(&package, "reload.c", &["-ldl"]);
    assert_eq!(
        run(&reload, &[shared.as_str()]),
        [MODULES, RESULTS].concat().repeat(2)
    );

    // The linker may leave the constructors in the archive, and so the list of modules short.
    let args = [
        archive.as_str(),
        "-Wl,--gc-sections",
        "-ldl",
        "-lpthread",
        "-lm",
    ];
    let printed = run(&c_program(&package, "static.c", &args), &[]);
    assert!(printed.ends_with(RESULTS), "{printed}");
}

#[test]
fn a_bundle_of_200_megabytes_takes_little_memory_and_no_metadata() {
    const SIZE: u64 = 200 << 20;
    let tables = "[package.metadata.hipspv]\nsources = ['*.hip']\ntargets = ['gfx1100']";
    let package = Crate::new("survival-large", tables);
    package
        .write("src/lib.rs", "hipspv::include_kernels!(\"kernels\");")
        .write(
            "src/main.rs",
            "use survival_large as _;\nfn main() { println!(\"{:?}\", hipspv::modules()) }",
        );

    let build = |size: u64| {
        let source = format!(
            "__device__ char table[{size}] = {{1}};\n\
             __global__ void look_up(char *at) {{ *at = table[*at]; }}\n"
        );
        package.write("large.hip", source);
        let mut build = package.cargo(&["build", "--message-format=json"]);
        build.env("HIPSPV_CACHE_DIR", package.join("cache"));
        let (messages, memory) = measured(&mut build);
        let mut texts = messages.split('"');
        let metadata =
            texts.find(|text| text.contains("survival_large") && text.ends_with(".rmeta"));
        (file_size(metadata.unwrap().into()), memory)
    };
    // The first build also compiles our own crates, which are not what is measured.
    let (small_metadata, _) = build(1);
    let (metadata, memory) = build(SIZE);

    assert!(file_size(&package.binary()) > SIZE);
    assert_eq!(run(&package.binary(), &[]), "[\"large.hip\"]\n");
    assert!(
        metadata < small_metadata + 1000,
        "{small_metadata} bytes became {metadata}"
    );
    assert!((SIZE..1_000_000_000).contains(&memory), "{memory} bytes");

    package
        .cargo(&["clean", "--package", "survival-large"])
        .succeeds();
    std::fs::remove_dir_all(package.join("cache")).unwrap();
}

/// Runs `build`. Returns what it printed, and the most memory that any of its processes held.
#[expect(clippy::zombie_processes, reason = "wait4 waits for it")]
fn measured(build: &mut Command) -> (String, u64) {
    let mut child = build.stdout(Stdio::piped()).spawn().unwrap();
    let printed = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and nothing else waits for the child.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{printed}");
    (printed, usage.ru_maxrss.cast_unsigned() * 1024)
}

fn file_size(path: &Utf8Path) -> u64 {
    path.metadata().unwrap().len()
}
