//! The plans for each SDK and clang. No tool is needed to make them.

use camino::{Utf8Path, Utf8PathBuf};
use hipspv_format::target::Target;

use super::{Planner, Prelude, Unit};
use crate::env::Env;
use crate::files;
use crate::host::Cxx;
use crate::settings::{Context, Options, Settings};
use crate::toolchain::{
    AmdCodeObject, AmdSpirv, BuiltinSpirv, ChipStar, ChipStarSpirv, Clang, Compiler,
    DeviceLibraries, Emitter, Pipeline, Rocm, Support, Toolchain,
};

fn emitter(version: u32) -> Emitter {
    match version {
        19 => Emitter::Translator("/llvm/bin/llvm-spirv-19".into()),
        _ => Emitter::Llvm,
    }
}

fn compiler(version: u32, target: &str, rocm: Option<Rocm>) -> Compiler {
    let (target, emitter) = (target.parse().unwrap(), emitter(version));
    let pipeline = match &target {
        Target::Spirv => Pipeline::BuiltinSpirv(BuiltinSpirv { emitter }),
        Target::AmdSpirv => Pipeline::AmdSpirv(AmdSpirv { rocm, emitter }),
        Target::Amd(target) => Pipeline::AmdCodeObject(AmdCodeObject {
            target: target.clone(),
            rocm,
            lld: "/llvm/bin/lld".into(),
            libraries: DeviceLibraries {
                folder: "/rocm/amdgcn/bitcode".into(),
                code_object_version: 5,
                unasked: Vec::new(),
            },
        }),
    };
    let clang = Clang {
        path: "/llvm/bin/clang".into(),
        version,
        description: String::new(),
        bin_dir: "/llvm/bin".into(),
        resource_dir: format!("/llvm/lib/clang/{version}").into(),
        has_spirv_backend: version > 19,
        amd_processors: Vec::new(),
    };
    Compiler {
        target,
        clang,
        libclang: "/llvm/lib/libclang.so".into(),
        pipeline,
    }
}

/// The plan for a source with host code and, with rdc, a second source without.
fn plan(compilers: Vec<Compiler>, rdc: bool) -> String {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let names = &["a.hip", "b.hip"][..1 + usize::from(rdc)];
    for name in names {
        files::write(&root.join(name), "").unwrap();
    }
    let options = Options {
        files: names.iter().map(Into::into).collect(),
        rdc,
        ..Options::default()
    };
    let context = Context {
        name: "kernels".to_owned(),
        owner: String::new(),
        root: root.to_owned(),
        out_dir: "/out".into(),
        host: "x86_64-unknown-linux-gnu".parse().unwrap(),
    };
    let settings = Settings::resolve(&options, context, &Env::empty()).unwrap();
    let toolchain = Toolchain {
        compilers,
        bundler: None,
        cxx: Cxx::default(),
        runtime: None,
        support: Support::assumed_at("/headers"),
    };
    let unit = |source| Unit {
        prelude: Prelude::Light,
        views: toolchain.device_views().take(1).collect(),
        ..Unit::new(&settings, source)
    };
    let mut units: Vec<_> = settings.sources.iter().map(unit).collect();
    units[0].has_host_pass = true;

    let mut planner = Planner::new(&settings, &toolchain);
    planner.library(&units, &[]);
    let script = planner.finish().to_string();
    script
        .replace(root.as_str(), "/crate")
        .replace("/out/kernels.hipspv/steps", "$STEPS")
}

fn check(sdk: &str, compilers: impl Fn(u32) -> Vec<Compiler>) {
    for version in [19, 22, 23] {
        for (rdc, suffix) in [(false, ""), (true, "_rdc")] {
            let name = format!("{sdk}_{version}{suffix}");
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(name, plan(compilers(version), rdc));
            });
        }
    }
}

#[test]
fn builtin() {
    check("builtin", |version| {
        ["spirv64", "gfx1100"]
            .map(|target| compiler(version, target, None))
            .into()
    });
}

#[test]
fn rocm() {
    let rocm = Some(Rocm {
        root: "/rocm".into(),
        version: (6, 4),
        is_named: true,
    });
    check("rocm", |version| {
        ["gfx90a:xnack-", "amdgcnspirv"]
            .map(|target| compiler(version, target, rocm.clone()))
            .into()
    });
}

#[test]
fn chipstar() {
    check("chipstar", |version| {
        let triple = if version < 23 {
            "spirv64"
        } else {
            "spirv64v1.2-unknown-chipstar"
        };
        let info = format!(
            "HIP_PATH=/chip\nHIP_RUNTIME=spirv\nHIP_CLANG_PATH=/llvm/bin\n\
             HIP_OFFLOAD_COMPILE_OPTIONS=-D__HIP_PLATFORM_SPIRV__= --offload={triple} \
             -nohipwrapperinc --hip-path=/chip -include /chip/include/hip/spirv_fixups.h"
        );
        let root = Utf8PathBuf::from("/chip");
        let pipeline = Pipeline::ChipStarSpirv(ChipStarSpirv {
            emitter: emitter(version),
            install: ChipStar::parse(&root, &info).unwrap(),
            device_library: root.join(format!("lib/hip-device-lib/hipspv-{triple}.bc")),
            pass_plugin: root.join("lib/libLLVMHipSpvPasses.so"),
            opt: "/llvm/bin/opt".into(),
        });
        vec![Compiler {
            pipeline,
            ..compiler(version, "spirv64", None)
        }]
    });
}
