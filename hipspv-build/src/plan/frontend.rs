//! The flags with which clang reads sources for one pass.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::{AmdTarget, Target};

use super::{Command, Prelude, Unit, builtin_spirv, optimizer};
use crate::includes::RUNTIME_HEADER;
use crate::settings::{Settings, flags};
use crate::toolchain::{Backend, ChipStar, Compiler, Rocm, Sdk, Support, Toolchain};
use crate::view::View;

/// The first clang that knows chipStar's own triple.
const FIRST_WITH_CHIPSTAR_TRIPLE: u32 = 22;

/// The first clang that does not define `__AMDGCN_WAVEFRONT_SIZE`.
const FIRST_WITHOUT_WAVE_MACRO: u32 = 22;

/// A clang and its flags. Sources that share one can share precompiled headers.
#[derive(Debug)]
pub(crate) struct Frontend {
    pub(crate) clang: Utf8PathBuf,
    pub(crate) args: Vec<String>,
    /// The arguments that the user wrote.
    pub(crate) user_flags: Vec<String>,
    /// The libraries that it links in.
    pub(super) tools: Vec<Utf8PathBuf>,
}

impl Frontend {
    pub(super) fn new(
        settings: &Settings,
        toolchain: &Toolchain,
        unit: &Unit,
        view: &View,
    ) -> Self {
        let compiler = toolchain.compiler(view);
        let user_flags = user_flags(settings, unit, view);
        let mut command = clang(compiler)
            .args(["-x", "hip", "-O3", "--no-offload-new-driver"])
            .args(settings.context.host.target_flags(view))
            .args(prefix_map(&toolchain.support.folder, "hipspv/"))
            .args(optimizer::without_restrict(compiler))
            .arg(offload_flag(compiler));
        let mut tools = Vec::new();
        command = match view {
            View::Host => command
                .args(["--offload-host-only", "-nogpulib"])
                .args(&toolchain.cxx.host_flags),
            View::Device(_) => {
                let command = command.args(["--offload-device-only", "--no-gpu-bundle-output"]);
                device_libraries(optimizer::device_flags(command), compiler, &mut tools)
            }
        };
        // The user's device libraries most likely have clang's default, and lld refuses a mix.
        if let Backend::Amdgpu { libraries, .. } = &compiler.backend
            && settings.device_libraries.is_empty()
        {
            command = command.arg(format!(
                "-mcode-object-version={}",
                libraries.code_object_version
            ));
        }
        if settings.rdc {
            command = command.arg("-fgpu-rdc");
        }

        // The host pass takes the wave size of the target whose compiler it shares.
        let wave_size = match &compiler.target {
            Target::Amd(amd) => Some(wave_size(amd, &user_flags)),
            Target::AmdSpirv | Target::Spirv => None,
        };
        command = match &compiler.sdk {
            Sdk::Builtin => builtin_headers(command, &toolchain.support, unit.prelude, wave_size),
            Sdk::ChipStar { install, .. } => chipstar_headers(command, install),
            Sdk::Rocm(rocm) => rocm_headers(command, rocm, compiler, &toolchain.support, wave_size),
        };
        if *view == View::Host && matches!(compiler.sdk, Sdk::Builtin) {
            command = command.args(host_warp_size(settings, toolchain, unit));
        }
        if unit.prelude == Prelude::Implied {
            command = command.args(["-include", RUNTIME_HEADER]);
        }
        command = command.args(&toolchain.cxx.flags);
        command = command.args(settings.includes.iter().map(|folder| format!("-I{folder}")));
        command = command.args(&user_flags);
        if *view == View::Device(Target::Spirv) {
            // The translator makes invalid SPIR-V of debug information, and drivers use none.
            command = command.arg("-g0");
            if matches!(compiler.sdk, Sdk::Builtin) {
                command = builtin_spirv::frontend_flags(command, compiler);
            }
        }
        if *view == View::Device(Target::AmdSpirv) {
            // The backend refuses to import a hidden function, and all of ROCm's would be.
            command = command.arg("-fvisibility=default");
        }
        Self {
            clang: command.program,
            args: command.args,
            user_flags,
            tools,
        }
    }

    pub(crate) fn command(&self) -> Command {
        Command::new(&self.clang).args(&self.args)
    }
}

/// Clang, with nothing that depends on how it was packaged.
pub(super) fn clang(compiler: &Compiler) -> Command {
    Command::new(&compiler.clang.path).args([
        "--no-default-config",
        "-Qunused-arguments",
        "-fno-crash-diagnostics",
    ])
}

/// Keeps `folder` out of `__FILE__` and debug information.
pub(super) fn prefix_map(folder: &Utf8Path, replacement: &str) -> Option<String> {
    // The flag has no way to escape its separator.
    (!folder.as_str().contains('='))
        .then(|| format!("-ffile-prefix-map={}={replacement}", folder.join("")))
}

pub(super) fn user_flags(settings: &Settings, unit: &Unit, view: &View) -> Vec<String> {
    let all = settings.flags_for(&unit.source, view);
    if *view == View::Host {
        all
    } else {
        flags::for_device(&all)
    }
}

fn offload_flag(compiler: &Compiler) -> String {
    match (&compiler.target, &compiler.sdk) {
        (_, Sdk::ChipStar { install, .. })
            if compiler.clang.version >= FIRST_WITH_CHIPSTAR_TRIPLE =>
        {
            format!("--offload={}", install.triple)
        }
        (Target::Spirv, _) => "--offload=spirv64".to_owned(),
        (target, _) => format!("--offload-arch={target}"),
    }
}

fn device_libraries(
    command: Command,
    compiler: &Compiler,
    tools: &mut Vec<Utf8PathBuf>,
) -> Command {
    match (&compiler.backend, &compiler.sdk) {
        (Backend::Amdgpu { libraries, .. }, _) => {
            tools.push(libraries.folder.clone());
            command.arg(format!("--rocm-device-lib-path={}", libraries.folder))
        }
        (_, Sdk::ChipStar { device_library, .. }) => {
            tools.push(device_library.clone());
            // An older clang compiles for plain `spirv64`, which differs from chipStar's triple
            // only in name.
            let command = command.args(["-nogpulib", "-Wno-linker-warnings"]);
            command.xclang(["-mlink-builtin-bitcode", device_library.as_str()])
        }
        _ => command.arg("-nogpulib"),
    }
}

/// Processors from gfx10 on run 32 lanes unless told otherwise, and older ones 64.
fn wave_size(target: &AmdTarget, flags: &[String]) -> u32 {
    let choice = flags.iter().rfind(|flag| flag.ends_with("wavefrontsize64"));
    let can_run_32 = target.processor.starts_with("gfx1");
    if can_run_32 && choice.is_none_or(|flag| flag.starts_with("-mno-")) {
        32
    } else {
        64
    }
}

/// Tells `warp.h` the size of every target's warps, or zero if they differ and host code asks.
/// It assumes 32, which does for device code that is only parsed.
fn host_warp_size(settings: &Settings, toolchain: &Toolchain, unit: &Unit) -> Option<String> {
    let sizes = toolchain.device_views().map(|view| match &view {
        View::Device(Target::Amd(amd)) => wave_size(amd, &user_flags(settings, unit, &view)),
        View::Device(Target::AmdSpirv) => 0,
        View::Device(Target::Spirv) | View::Host => 32,
    });
    let size = sizes.reduce(|a, b| if a == b { a } else { 0 })?;
    let matters = size == 64 || (size == 0 && unit.host_uses_warp_size);
    matters.then(|| format!("-D__HIPSPV_HOST_WARP_SIZE={size}"))
}

fn builtin_headers(
    command: Command,
    support: &Support,
    prelude: Prelude,
    wave_size: Option<u32>,
) -> Command {
    command
        .args([
            "-nogpuinc",
            "-nohipwrapperinc",
            "-isystem",
            support.include_dir().as_str(),
        ])
        .args(["-include", "hipspv/prelude.h"])
        .args(wave_size.map(|size| format!("-D__HIPSPV_WAVE{size}__")))
        .args((prelude != Prelude::Light).then_some("-D__HIPSPV_HOSTED__"))
}

/// `-isystem` and not `--hip-path`, which in a host pass would let a distribution's ROCm headers
/// win over chipStar's.
fn chipstar_headers(command: Command, install: &ChipStar) -> Command {
    let include_dir = install.root.join("include");
    command
        .args(["-nogpuinc", "-isystem", include_dir.as_str()])
        .args(&install.flags)
}

fn rocm_headers(
    mut command: Command,
    rocm: &Rocm,
    compiler: &Compiler,
    support: &Support,
    wave_size: Option<u32>,
) -> Command {
    let (major, minor) = rocm.version;
    command = command
        .arg(format!("--hip-path={}", rocm.root))
        .arg(format!("--hip-version={major}.{minor}"))
        .arg("-D__HIP_PLATFORM_AMD__");
    if !rocm.is_system() {
        // The driver would put the folder last, behind a distribution's ROCm headers.
        command = command.args(["-isystem", rocm.root.join("include").as_str()]);
    }
    if major < 7 && compiler.clang.version >= FIRST_WITHOUT_WAVE_MACRO {
        let size = wave_size.unwrap_or(64);
        command =
            command.args(["", "__"].map(|end| format!("-D__AMDGCN_WAVEFRONT_SIZE{end}={size}")));
    }
    if major < 6 && compiler.clang.version >= FIRST_WITHOUT_WAVE_MACRO {
        command = command.args(["-include", support.rocm_bridge().as_str()]);
    }
    command
}
