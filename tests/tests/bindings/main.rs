//! The generated bindings: their names, their layout checks, and what rustc makes of them.
//!
//! `suites/bindings` launches each form of kernel and argument.

mod bounds;
mod defaults;
mod hosts;
mod layouts;
mod names;
mod random;
mod reading;
mod rustc;

use hipspv_tests::Project;

/// A project of `sources`, each a path and a text, with further `settings`.
fn project(name: &str, settings: &str, sources: &[(&str, &str)]) -> Project {
    let build_script = env!("CARGO_BIN_EXE_build-script");
    let settings = format!("sources = ['**/*.hip']\n{settings}");
    let project = Project::new(build_script, &format!("bindings-{name}"), &settings);
    for (path, text) in sources {
        project.write(path, text);
    }
    project
}

/// The names of the launchers in `bindings`.
fn launchers(bindings: &str) -> Vec<&str> {
    let heads = bindings.split("pub unsafe fn ").skip(1);
    heads.filter_map(|head| head.split('(').next()).collect()
}

#[track_caller]
fn assert_has(bindings: &str, texts: &[&str]) {
    for text in texts {
        assert!(bindings.contains(text), "no `{text}` in:\n{bindings}");
    }
}
