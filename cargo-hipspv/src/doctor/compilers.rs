//! The compilers and SDKs, and whether they can build for a target.

use hipspv_build::tooling::{self, Clang, Compiler, Emitter, Installed, Pipeline, Sdk};
use hipspv_build::{Error, ToolchainError};
use hipspv_format::target::Target;

use super::finding::{Finding, Status};
use super::trial::Trial;
use super::{SETUP, versions};

/// The findings on each clang, and those on the SDKs.
pub(super) fn installed(mut installed: Installed) -> (Vec<Finding>, Vec<Finding>) {
    if installed.clangs.is_empty() {
        installed.clangs.push(Err(ToolchainError::NoClang));
    }
    let has_any = installed.clangs.iter().any(Result::is_ok);
    let clangs = installed.clangs.into_iter().map(|clang| match clang {
        Ok(clang) => describe(&clang),
        Err(error) if has_any => {
            let reason = error.to_string();
            let finding = Finding::new(Status::Absent, "another clang is passed over");
            finding.detail(reason.lines().next().unwrap_or_default())
        }
        Err(error) => failed("clang", error),
    });

    let chipstar = sdk("chipStar", installed.chipstar, |finding, install| {
        let finding = finding.path(install.root);
        finding.detail(format!(
            "for {}, with the clang in {}",
            install.triple, install.clang_dir
        ))
    });
    let rocm = sdk("ROCm", installed.rocm, |finding, install| {
        let (major, minor) = install.version;
        finding
            .version(format!("{major}.{minor}"))
            .path(install.root)
    });
    let builtin = Finding::new(Status::Ok, "built-in headers").version(env!("CARGO_PKG_VERSION"));
    (clangs.collect(), vec![builtin, chipstar, rocm])
}

fn failed(name: &str, error: ToolchainError) -> Finding {
    Finding::failed(name, &Error::Toolchain(error))
}

fn sdk<T>(
    name: &str,
    found: Result<Option<T>, ToolchainError>,
    describe: impl FnOnce(Finding, T) -> Finding,
) -> Finding {
    match found {
        Ok(Some(install)) => describe(Finding::new(Status::Ok, name), install),
        Ok(None) => Finding::new(Status::Absent, name),
        Err(error) => failed(name, error),
    }
}

fn describe(clang: &Clang) -> Finding {
    let has = |backend: bool| if backend { "yes" } else { "no" };
    let (spirv, amd) = (clang.has_spirv_backend, !clang.amd_processors.is_empty());
    Finding::new(Status::Ok, "clang")
        .version(versions::number_in(&clang.description).unwrap_or_default())
        .path(&clang.path)
        .detail(format!(
            "SPIR-V backend: {}, AMDGPU backend: {}",
            has(spirv),
            has(amd)
        ))
}

/// The C++ library is that of the system's compiler, which may have only its C half.
fn missing_cxx_headers(target: &Target, trial: &Trial) -> Option<Finding> {
    let error = trial.compile_with_cxx(target).err()?.to_string();
    let cause = error.lines().find(|line| line.contains("error"));
    let finding = Finding::new(Status::Warning, "C++ headers")
        .detail("sources that include the standard library do not compile:")
        .detail(cause.unwrap_or(&error));
    Some(finding.fix(
        "install g++ (Debian, Ubuntu) or gcc-c++ (Fedora), or name a whole C++ compiler in CXX",
    ))
}

/// What builds `target` and whether it can, then any of its parts that do not belong together.
pub(super) fn for_target(target: &Target, trial: &Trial) -> Vec<Finding> {
    let compiler = match tooling::compiler(target) {
        Ok(compiler) => compiler,
        Err(error) => return vec![Finding::failed(target, &error)],
    };
    let mut findings = vec![match trial.compile(target) {
        Ok(warnings) => (warnings.iter()).fold(describe_target(&compiler), Finding::detail),
        Err(error) => Finding::new(Status::Error, target)
            .detail(error)
            .fix(format!("try HIPSPV_SDK=builtin, or {SETUP}")),
    }];
    if *target == Target::Spirv && findings[0].status == Status::Ok {
        findings.extend(missing_cxx_headers(target, trial));
    }
    findings.extend(versions::mismatches(&compiler));
    findings
}

fn describe_target(compiler: &Compiler) -> Finding {
    let headers = match compiler.pipeline.sdk() {
        Sdk::Builtin => "the built-in",
        Sdk::ChipStar(_) => "chipStar's",
        Sdk::Rocm(_) => "ROCm's",
    };
    let Clang { path, version, .. } = &compiler.clang;
    let finding = Finding::new(Status::Ok, &compiler.target)
        .detail(format!("compiled a kernel with {headers} headers"))
        .detail(format!("clang {version}: {path}"))
        .detail(format!("libclang: {}", compiler.libclang));
    match (&compiler.pipeline, compiler.pipeline.emitter()) {
        (Pipeline::AmdCodeObject(amd), _) => finding
            .detail(format!("linker: {}", amd.lld))
            .detail(format!("device libraries: {}", amd.libraries.folder)),
        (_, Some(Emitter::Translator(path))) => finding.detail(format!("translator: {path}")),
        _ => finding,
    }
}
