//! How a Linux machine links and runs programs for other systems, with no SDK of theirs.

use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::{Crate, Run, command, fixture, target_dir, tools};

const MINGW: &str = "x86_64-w64-mingw32";

/// Makes `cargo` build for `target`.
pub(crate) fn aim<'a>(cargo: &'a mut Command, target: &str) -> &'a mut Command {
    let flags = match target {
        "aarch64-unknown-linux-gnu" => vec!["-Clinker=aarch64-linux-gnu-gcc".to_owned()],
        "x86_64-pc-windows-msvc" => msvc_flags(&stand_ins(target)),
        "aarch64-apple-darwin" | "x86_64-apple-darwin" => {
            cargo.env("SDKROOT", apple_sdk(&stand_ins(target)));
            vec![
                format!("-Clinker={}", tools::llvm("ld64.lld")),
                "-Clinker-flavor=ld64.lld".to_owned(),
                // The stand-in for libSystem lists no functions, so the test reads the imports.
                "-Clink-args=-undefined dynamic_lookup".to_owned(),
            ]
        }
        _ => Vec::new(),
    };
    cargo
        .args(["--target", target])
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
}

/// Builds the package `name` for `target`, and returns its program.
pub(crate) fn build(package: &Crate, name: &str, target: &str) -> Utf8PathBuf {
    let printed = aim(&mut package.cargo(&["build"]), target).succeeds();
    let warning = format!("warning: {name}");
    assert!(!printed.stderr.contains(&warning), "{}", printed.stderr);
    let suffix = if target.contains("windows") {
        ".exe"
    } else {
        ""
    };
    built(target, &format!("{name}{suffix}"))
}

/// What cargo has built for `target` under this name.
pub(crate) fn built(target: &str, file: &str) -> Utf8PathBuf {
    target_dir().join(target).join("debug").join(file)
}

/// A folder for what stands in for parts of `system`. It is the same for every run, because flags
/// that name it would otherwise have everything rebuilt.
fn stand_ins(system: &str) -> Utf8PathBuf {
    let folder = target_dir().with_file_name("stand-ins").join(system);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// MinGW's import libraries under Microsoft's names, and a little start-up code.
fn msvc_flags(folder: &Utf8Path) -> Vec<String> {
    let import = |name: &str, from: &str| {
        fs::copy(
            format!("/usr/{MINGW}/lib/lib{from}.a"),
            folder.join(format!("{name}.lib")),
        )
        .unwrap();
    };
    for name in [
        "advapi32", "dbghelp", "kernel32", "ntdll", "userenv", "ws2_32",
    ] {
        import(name, name);
    }
    import("msvcrt", "ucrtbase");

    // Clang asks for `oldnames` too, so that is where the last function goes.
    fs::write(
        folder.join("stack.def"),
        "LIBRARY ntdll.dll\nEXPORTS\n__chkstk\n",
    )
    .unwrap();
    let mut dlltool = command(tools::llvm("llvm-dlltool"));
    dlltool.args(["-m", "i386:x86-64", "-d", "stack.def", "-l", "oldnames.lib"]);
    dlltool.current_dir(folder).succeeds();

    let mut clang = command(tools::llvm("clang"));
    clang.args(["--target=x86_64-pc-windows-msvc", "-c", "-o", "startup.obj"]);
    clang
        .arg(fixture("stand-ins/msvc-startup.c"))
        .current_dir(folder)
        .succeeds();
    vec![
        format!("-Clinker={}", tools::llvm("lld-link")),
        format!("-Lnative={folder}"),
        "-Clink-args=startup.obj oldnames.lib".to_owned(),
    ]
}

fn apple_sdk(folder: &Utf8Path) -> Utf8PathBuf {
    let libraries = folder.join("MacOSX.sdk/usr/lib");
    fs::create_dir_all(&libraries).unwrap();
    for name in ["System", "c", "iconv", "m"] {
        fs::copy(
            fixture("stand-ins/libSystem.tbd"),
            libraries.join(format!("lib{name}.tbd")),
        )
        .unwrap();
    }
    folder.join("MacOSX.sdk")
}

/// Runs `program` under Wine.
pub(crate) fn wine(program: &Utf8Path) -> Command {
    let folder = stand_ins("wine");
    let mut compile = command(format!("{MINGW}-gcc"));
    compile
        .arg(fixture("stand-ins/bcryptprimitives.c"))
        .current_dir(&folder);
    compile
        .args(["-shared", "-ladvapi32", "-o", "bcryptprimitives.dll"])
        .succeeds();

    let mut wine = command("wine");
    wine.arg(program).env("WINEPREFIX", folder.join("prefix"));
    // Debian keeps MinGW's C++ library beside its compiler.
    let mut where_is = command(format!("{MINGW}-g++"));
    let library = where_is
        .arg("-print-file-name=libstdc++-6.dll")
        .succeeds()
        .stdout;
    let libraries = Utf8Path::new(library.trim()).parent().unwrap();
    wine.env("WINEPATH", format!("{folder};{libraries}"));
    // Wine would otherwise offer to download .NET and a browser engine.
    wine.envs([
        ("WINEDEBUG", "-all"),
        ("WINEDLLOVERRIDES", "mscoree=;mshtml="),
    ]);
    wine
}

/// Runs `program`, which is for aarch64 Linux, under qemu.
pub(crate) fn qemu(program: &Utf8Path) -> Command {
    let mut qemu = command("qemu-aarch64");
    qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program);
    qemu
}
