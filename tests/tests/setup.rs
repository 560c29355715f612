//! From `cargo install` to a right answer, outside the checkout and with an empty home folder.
//! These tests download the toolchain.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_tests::subcommand::{self, workspace_target_dir};
use hipspv_tests::{Folder, Run, cargo, command, workspace};
use tempfile::TempDir;

const CRATES: [&str; 6] = [
    "cargo-hipspv",
    "hipspv",
    "hipspv-build",
    "hipspv-conda",
    "hipspv-format",
    "hipspv-terminal",
];

/// Each build of the command lands on the same path, and must be taken from there before the next.
static BUILDING: Mutex<()> = Mutex::new(());

/// Someone who has Rust, and nothing else.
struct User {
    root: Utf8PathBuf,
    _cleanup: TempDir,
}

impl User {
    fn new() -> Self {
        let cleanup = TempDir::new().unwrap();
        let root = Utf8PathBuf::try_from(cleanup.path().to_owned()).unwrap();
        fs::create_dir(root.join("my hôme")).unwrap();
        Self {
            root,
            _cleanup: cleanup,
        }
    }

    fn toolchain(&self) -> Utf8PathBuf {
        self.root.join("my hôme/.hipspv/toolchain")
    }

    /// Unoptimised and in the workspace's target folder, where the dependencies are built already.
    fn install(&self, source: &[&str]) {
        let _turn = BUILDING.lock();
        // Cargo never checks a git source for changes, and would reuse stale builds of our crates.
        subcommand::build(true);
        let mut install = command(env!("CARGO"));
        install
            .current_dir(&self.root)
            .args(["install", "--debug", "--locked", "--root=."]);
        install
            .arg("--target-dir")
            .arg(workspace_target_dir())
            .args(source)
            .succeeds();
    }

    fn hipspv(&self, args: &[&str]) -> Command {
        let mut hipspv = cargo(&self.root);
        for (variable, folder) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            let default = env::home_dir().unwrap().join(folder);
            hipspv.env(variable, env::var_os(variable).unwrap_or(default.into()));
        }
        for variable in ["HIPSPV_HOME", "HIPSPV_CACHE_DIR", "HIPSPV_SDK"] {
            hipspv.env_remove(variable);
        }
        hipspv
            .env("HOME", self.root.join("my hôme"))
            .env(
                "PATH",
                format!("{}/bin:{}", self.root, env::var("PATH").unwrap()),
            )
            .arg("hipspv")
            .args(args);
        hipspv
    }

    /// Makes and runs a crate, and returns its manifest.
    fn first_kernel(&self) -> String {
        self.hipspv(&["new", "first"]).succeeds();
        // The same versions as the other tests have built.
        fs::copy(
            workspace().join("Cargo.lock"),
            self.root.join("first/Cargo.lock"),
        )
        .unwrap();
        let mut run = self.hipspv(&["run"]);
        let said = run.current_dir(self.root.join("first")).succeeds().stdout;
        assert!(
            said.ends_with(" computed [12.0, 24.0, 36.0, 48.0]\n"),
            "{said}"
        );
        fs::read_to_string(self.root.join("first/Cargo.toml")).unwrap()
    }
}

fn shell(folder: &Utf8Path, script: &str) -> Command {
    let mut shell = command("sh");
    shell.current_dir(folder).args(["-ec", script]);
    shell
}

#[test]
fn installed_from_git_it_survives_a_killed_setup_and_two_at_once() {
    let user = User::new();
    let commit = "git init -q \"$0\"; git ls-files -z --cached --others --exclude-standard |
        tar c --null --ignore-failed-read -T - | tar x -C \"$0\"; cd \"$0\"; git add .
        git -c user.name=test -c user.email=test@example.com commit -qm Snapshot";
    shell(workspace(), commit)
        .arg(user.root.join("repo"))
        .succeeds();
    let url = format!("file://{}/repo", user.root);
    user.install(&["--git", &url, "cargo-hipspv"]);

    let setup = || user.hipspv(&["setup", "--yes"]);
    let mut killed = setup().stderr(Stdio::null()).spawn().unwrap();
    while !user.toolchain().join("bin").exists() {
        assert_eq!(killed.try_wait().unwrap(), None, "setup ended early");
        thread::sleep(Duration::from_millis(10));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(!user.toolchain().join(".complete").exists());

    let logs = thread::scope(|scope| {
        let both = [(); 2].map(|()| scope.spawn(|| setup().succeeds().stderr));
        both.map(|thread| thread.join().unwrap()).concat()
    });
    assert_eq!(logs.matches("Installing").count(), 1, "{logs}");
    assert!(setup().succeeds().stderr.contains("Fresh"));
    assert!(!user.toolchain().with_extension("installing").exists());
    assert!(user.first_kernel().contains(&format!("git = \"{url}\"")));
}

#[test]
fn installed_from_crate_files_it_runs_a_first_kernel() {
    let user = User::new();
    let mut package = command(env!("CARGO"));
    package
        .current_dir(workspace())
        .args(["package", "--no-verify", "--allow-dirty"]);
    package.args(CRATES.map(|name| format!("--package={name}")));
    package.arg("--target-dir").arg(&user.root).succeeds();
    shell(
        &user.root,
        "for file in package/*.crate; do tar xf $file; done",
    )
    .succeeds();

    // The patches stand in for the registry, and the profile matches what is built already.
    let folder = |name: &str| format!("{}/{name}-{}", user.root, env!("CARGO_PKG_VERSION"));
    let patch = |name: &&str| format!("patch.crates-io.{name}.path = '{}'\n", folder(name));
    let manifest = fs::read_to_string(workspace().join("Cargo.toml")).unwrap();
    let profiles = &manifest[manifest.find("[profile").unwrap()..];
    let config = CRATES[1..].iter().map(patch).collect::<String>() + profiles;
    fs::write(user.root.join("install.toml"), config).unwrap();
    let sources = folder("cargo-hipspv");
    fs::copy(
        workspace().join("Cargo.lock"),
        format!("{sources}/Cargo.lock"),
    )
    .unwrap();
    let mut relock = cargo(sources.as_str().into());
    relock
        .args(["fetch", "--config=../install.toml"])
        .succeeds();
    user.install(&["--path", &sources, "--config=install.toml"]);

    user.hipspv(&["setup", "--yes"]).succeeds();
    assert!(user.first_kernel().contains(&folder("hipspv-format")));
}

#[test]
fn setup_downloads_only_when_asked_through_the_proxy_and_over_nothing_of_yours() {
    let home = Folder::new("setup-refusals");
    let binary = home.join("cargo-hipspv");
    let setup = |args: &[&str]| {
        let mut setup = command(&binary);
        setup
            .current_dir(&*home)
            .env("HIPSPV_HOME", &*home)
            .args(args);
        setup
    };
    let turn = BUILDING.lock();
    command("cp")
        .arg(subcommand::build(true))
        .arg(&binary)
        .succeeds();
    drop(turn);
    assert_eq!(
        setup(&["setup"]).fails().stderr,
        "error: there is no terminal to ask on; pass `--yes` to install\n"
    );

    // On a terminal, a command that finds no compiler offers one.
    let decline = "echo n | script -qec './cargo-hipspv compile k.hip --out-dir .' /dev/null";
    let mut terminal = shell(&home, decline);
    home.write("k.hip", "");
    terminal
        .env("HIPSPV_HOME", &*home)
        .env("HIP_CLANG_PATH", &*home);
    let screen = terminal.fails().stdout;
    assert!(
        screen.contains("Install clang 22") && !screen.contains("Resolving"),
        "{screen}"
    );

    home.write("toolchain/thesis.tex", "years of work");
    let error = setup(&["setup", "--yes", "--force"]).fails().stderr;
    assert!(
        error.contains("holds files that hipspv did not install"),
        "{error}"
    );
    fs::remove_file(home.join("toolchain/thesis.tex")).unwrap();

    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut client in proxy.incoming().flatten() {
            let _ = sender.send(BufReader::new(&client).lines().next());
            let _ = client.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
        }
    });
    let mut proxied = setup(&["setup", "--yes"]);
    proxied
        .env("HTTPS_PROXY", address)
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    let error = proxied.fails().stderr;
    assert!(error.contains("cannot read the package index"), "{error}");
    assert!(
        requests
            .try_recv()
            .unwrap()
            .unwrap()
            .unwrap()
            .starts_with("CONNECT ")
    );
    assert!(!home.join("toolchain/.complete").exists());
}
