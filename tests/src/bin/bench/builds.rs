//! Build times, against clang's own driver with ROCm's headers.

use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{fs, thread};

use camino::Utf8PathBuf;
use hipspv_tests::{Project, Run, cargo, command, target_dir, tools, workspace};

use crate::report::{in_turn, row, time};
use crate::workloads;

/// All AMD's, because clang 22's driver cannot mix them with `spirv64`.
const TARGETS: [&str; 3] = ["gfx1030", "gfx1031", "gfx1100"];

/// The engine as users get it: unoptimised.
static BUILD_SCRIPT: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
    cargo(workspace())
        .args(["build", "-p", "hipspv-tests", "--bin", "build-script"])
        .succeeds();
    target_dir().join("debug/build-script")
});

struct Workload {
    project: Project,
    files: Vec<String>,
    rdc: bool,
}

impl Workload {
    fn new(name: &str, sources: &[String], rdc: bool) -> Self {
        let settings = format!("sources = ['kernels/*.hip']\ntargets = {TARGETS:?}\nrdc = {rdc}");
        let project = Project::new(BUILD_SCRIPT.as_str(), &format!("bench-{name}"), &settings);
        let files: Vec<_> = (0..sources.len())
            .map(|n| format!("kernels/k{n}.hip"))
            .collect();
        for (file, source) in files.iter().zip(sources) {
            project.write(file, source);
        }
        Self {
            project,
            files,
            rdc,
        }
    }

    /// Builds as after `cargo clean`.
    fn ours(&self, env: &[(&str, &str)]) -> Duration {
        let _ = fs::remove_dir_all(self.project.join("out"));
        time(|| self.project.command().envs(env.iter().copied()).succeeds())
    }

    fn ours_cold(&self, env: &[(&str, &str)]) -> Duration {
        let _ = fs::remove_dir_all(self.project.join("cache"));
        self.ours(env)
    }

    /// Clang 22 with Debian's ROCm headers, and the two patches that it cannot do without.
    fn stock(&self, launcher: &str) -> Command {
        let mut clang = command(launcher);
        clang
            .current_dir(self.project.as_std_path())
            .env("CCACHE_DIR", self.project.join("ccache"));
        clang.arg(tools::llvm("clang++")).args([
            "-O3",
            "--rocm-path=/usr",
            "--gcc-toolchain=/usr",
            "--target=x86_64-linux-gnu",
        ]);
        clang.arg(format!(
            "--rocm-device-lib-path={}",
            tools::toolchain("lib/amdgcn/bitcode")
        ));
        clang
            .arg(format!("--offload-arch={}", TARGETS.join(",")))
            .args(self.rdc.then_some("-fgpu-rdc"));
        clang.args(["-D__AMDGCN_WAVEFRONT_SIZE=32", "-include"]);
        clang.arg(workspace().join("hipspv-build/src/toolchain/rocm_bridge.h"));
        clang
    }

    /// Compiles `files` with as many jobs as we get.
    fn compile(&self, files: &[String], compiler: impl Fn() -> Command + Sync) -> Duration {
        let queue = Mutex::new(files.iter());
        let next = || queue.lock().unwrap().next();
        let work = || {
            while let Some(file) = next() {
                compiler()
                    .args(["-x", "hip", "-c", file, "-o", &format!("{file}.o")])
                    .succeeds();
            }
        };
        let jobs = thread::available_parallelism().unwrap().get();
        time(|| thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(work))))
    }

    fn baseline(&self) -> Duration {
        let compile = self.compile(&self.files, || self.stock("env"));
        let mut link = self.stock("env");
        link.args(["--hip-link", "--emit-static-lib", "-o", "linked.a"])
            .args(self.files.iter().map(|file| format!("{file}.o")));
        compile
            + if self.rdc {
                time(|| link.succeeds())
            } else {
                Duration::ZERO
            }
    }

    /// Reports cold builds with each kind of headers. Returns the baseline's time, and leaves
    /// our cache warm for the built-in headers.
    fn cold(&self, name: &str, rounds: usize) -> Duration {
        let [baseline, rocm, builtin] = in_turn(
            rounds,
            [
                &mut || self.baseline(),
                &mut || self.ours_cold(&[("HIPSPV_SDK", "rocm")]),
                &mut || self.ours_cold(&[]),
            ],
        );
        row(
            &format!("{name}: cold, built-in headers"),
            builtin,
            baseline,
        );
        row(&format!("{name}: cold, ROCm's headers"), rocm, baseline);
        baseline
    }

    fn after_clean(&self, name: &str, baseline: Duration) {
        let cached = || self.compile(&self.files, || self.stock("ccache"));
        cached();
        let [ours, ccache] = in_turn(5, [&mut || self.ours(&[]), &mut || cached()]);
        row(&format!("{name}: after `cargo clean`"), ours, baseline);
        row(
            &format!("{name}: the same, baseline behind a warm ccache"),
            ours,
            ccache,
        );
    }
}

pub(crate) fn small() {
    let name = "24 small files";
    let sources = workloads::small(24);
    let workload = Workload::new("small", &sources, false);
    workload.after_clean(name, workload.cold(name, 3));

    let mut edits = 0;
    let mut edit_and_build = || {
        edits += 1;
        workload.project.write(
            &workload.files[1],
            sources[1].replace("+ 1;", &format!("+ 1 + {edits};")),
        );
        time(|| workload.project.command().succeeds())
    };
    let mut recompile = || workload.compile(&workload.files[1..2], || workload.stock("env"));
    let [ours, baseline] = in_turn(5, [&mut edit_and_build, &mut recompile]);
    row(&format!("{name}: one edited"), ours, baseline);
}

pub(crate) fn one_file() {
    let workload = Workload::new("one", &workloads::small(1), false);
    workload.after_clean("1 small file", workload.cold("1 small file", 5));
}

pub(crate) fn large() {
    let workload = Workload::new("large", &workloads::small(240), false);
    workload.cold("240 small files", 1);
}

pub(crate) fn templates() {
    Workload::new("templates", &workloads::templates(), false).cold("3 template-heavy files", 1);
}

pub(crate) fn host_code() {
    Workload::new("host", &workloads::host_code(), false).cold("8 files with host code", 3);
}

pub(crate) fn rdc() {
    Workload::new("rdc", &workloads::rdc(), true).cold("12 files with rdc", 1);
}

/// chipStar's `hipcc`, with its headers ahead of a distribution's.
pub(crate) fn chipstar_hipcc() -> Command {
    let root = tools::chipstar();
    let mut hipcc = command(root.join("bin/hipcc"));
    hipcc
        .args(["-O3", "-w", "-isystem"])
        .arg(root.join("include"));
    hipcc
}

pub(crate) fn hipcc() {
    if !crate::has_chipstar() {
        return;
    }
    let workload = Workload::new("hipcc", &workloads::small(24), false);
    let root = tools::chipstar();
    let info = fs::read_to_string(root.join("share/.hipInfo")).unwrap();
    let clang = info
        .lines()
        .find_map(|line| line.strip_prefix("HIP_CLANG_PATH="))
        .unwrap();
    let with = |sdk| {
        workload.ours_cold(&[
            ("HIPSPV_SDK", sdk),
            ("HIPSPV_TARGETS", "spirv64"),
            ("HIP_PATH", root.as_str()),
            ("HIP_CLANG_PATH", clang),
        ])
    };
    let in_project = || {
        let mut hipcc = chipstar_hipcc();
        hipcc.current_dir(workload.project.as_std_path());
        hipcc
    };
    let [baseline, builtin, chipstar] = in_turn(
        1,
        [
            &mut || workload.compile(&workload.files, in_project),
            &mut || with("builtin"),
            &mut || with("chipstar"),
        ],
    );
    row(
        "24 small files against chipStar's `hipcc`: cold, built-in headers",
        builtin,
        baseline,
    );
    row(
        "24 small files against chipStar's `hipcc`: cold, chipStar's headers",
        chipstar,
        baseline,
    );
}
