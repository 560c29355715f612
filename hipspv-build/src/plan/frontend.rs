//! The flags with which clang reads sources for one pass.

use super::pipeline::{self, Reading};
use super::step::Frontend;
use super::unit::{Prelude, Unit};
use super::{clang, optimizer};
use crate::host_target::{HostTarget, System};
use crate::includes::RUNTIME_HEADER;
use crate::settings::Settings;
use crate::toolchain::{Sdk, Toolchain};
use crate::view::View;

/// The front end that reads `unit` for `view`. The host pass uses the first target's pipeline.
pub(super) fn choose(
    settings: &Settings,
    toolchain: &Toolchain,
    unit: &Unit,
    view: &View,
) -> Frontend {
    let (compiler, host) = (toolchain.compiler(view), &settings.context.host);
    let recipe = pipeline::recipe(&compiler.pipeline);
    let user_flags = clang::user_flags(settings, unit, view);
    let is_device = *view != View::Host;
    let reading = Reading {
        settings,
        clang: &compiler.clang,
        support: &toolchain.support,
        prelude: unit.prelude,
        user_flags: &user_flags,
    };

    let mut command = clang::command(compiler)
        // Each clang uses its default offload driver. The new one would leave part of the
        // optimising to a link step of its own, which the plan does not run.
        .args(["-x", "hip", "-O3", "-fno-offload-lto"])
        .args(if is_device {
            [recipe.host_flags(host), system_macros(host)].concat()
        } else {
            vec![host.clang_flag()]
        })
        .args(clang::prefix_map(&toolchain.support.folder, "hipspv/"))
        .args(optimizer::without_restrict(compiler))
        .arg(recipe.offload_flag(&compiler.clang));
    let mut tools = Vec::new();
    command = if is_device {
        let libraries = recipe.device_libraries();
        tools.extend(libraries.path);
        let command = command.args(["--offload-device-only", "--no-gpu-bundle-output"]);
        optimizer::device_flags(command).args(libraries.flags)
    } else {
        command
            .args(["--offload-host-only", "-nogpulib"])
            .args(&toolchain.cxx.host_flags)
    };
    command = command
        .args(recipe.abi_flags(&reading))
        .args(settings.rdc.then_some("-fgpu-rdc"))
        .args(recipe.header_flags(&reading));
    if !is_device && matches!(compiler.pipeline.sdk(), Sdk::Builtin) {
        command = command.args(host_warp_size(settings, toolchain, unit));
    }
    if unit.prelude == Prelude::Implied {
        command = command.args(["-include", RUNTIME_HEADER]);
    }
    command = command
        .args(&toolchain.cxx.flags)
        .args(settings.includes.iter().map(|folder| format!("-I{folder}")))
        .args(&user_flags);
    if is_device {
        command = command.args(recipe.overriding_flags(&reading));
    }
    Frontend {
        clang: command.program,
        args: command.args,
        user_flags,
        tools,
    }
}

/// Has a device pass take the same branches of Apple's headers as the host pass. Clang sets the
/// `TARGET_OS_` macros by the device's triple, which names no system, or leaves them out.
fn system_macros(host: &HostTarget) -> Vec<String> {
    if host.system() != System::MacOs {
        return Vec::new();
    }
    let set = |name| [format!("-U{name}"), format!("-D{name}=1")];
    let mut flags = vec!["-Xclang".to_owned(), "-fdefine-target-os-macros".to_owned()];
    flags.extend(["TARGET_OS_MAC", "TARGET_OS_OSX"].into_iter().flat_map(set));
    flags
}

/// Tells `warp.h` the size of every target's warps, or zero if they differ and host code asks.
/// It assumes 32, which does for device code that is only parsed.
fn host_warp_size(settings: &Settings, toolchain: &Toolchain, unit: &Unit) -> Option<String> {
    let sizes = toolchain.device_views().map(|view| {
        let recipe = pipeline::recipe(&toolchain.compiler(&view).pipeline);
        recipe
            .warp_size(&clang::user_flags(settings, unit, &view))
            .unwrap_or(0)
    });
    let size = sizes.reduce(|a, b| if a == b { a } else { 0 })?;
    let matters = size == 64 || (size == 0 && unit.host_uses_warp_size);
    matters.then(|| format!("-D__HIPSPV_HOST_WARP_SIZE={size}"))
}
