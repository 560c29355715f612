//! The shape of the source: no files import each other in a circle, and the shim's layers use only
//! those below them.

mod imports;

use std::collections::BTreeSet;

use hipspv_tests::workspace;

use crate::imports::{Graph, Sources};

const SHIM: &str = "runtime-shim/src";

/// A crate's source folder, and the part of it that must be free of circles.
const WITHOUT_CIRCLES: [(&str, &str); 2] = [(SHIM, "crate"), ("hipspv-build/src", "crate::plan")];

/// The shim's layers, lowest first.
const LAYERS: [&str; 7] = [
    "crate::types",
    "crate::support",
    "crate::registration",
    "crate::driver",
    "crate::backend",
    "crate::api",
    "crate::host",
];

const BACKENDS: [&str; 2] = ["crate::backend::hip", "crate::backend::opencl"];

fn graph(folder: &str) -> Graph {
    Sources::read(&workspace().join(folder)).graph()
}

fn is_in(module: &str, part: &str) -> bool {
    (module.strip_prefix(part)).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The modules of a circle within `part`, if there is one.
fn circle<'a>(graph: &'a Graph, part: &str) -> Option<Vec<&'a str>> {
    let mut left: BTreeSet<_> = graph.keys().filter(|it| is_in(it, part)).collect();
    let next =
        |left: &BTreeSet<_>, module: &String| graph[module].iter().find(|it| left.contains(it));
    // Once every module that imports none of the others is gone, any walk comes round.
    while let Some(&end) = left.iter().find(|module| next(&left, module).is_none()) {
        left.remove(end);
    }
    let mut walk = vec![*left.first()?];
    loop {
        let step = next(&left, walk.last()?)?;
        match walk.iter().position(|&seen| seen == step) {
            Some(start) => return Some(walk[start..].iter().map(|it| it.as_str()).collect()),
            None => walk.push(step),
        }
    }
}

fn assert_no_import_in_shim(is_forbidden: impl Fn(&str, &str) -> bool) {
    let graph = graph(SHIM);
    let imports = graph
        .iter()
        .flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let forbidden = Vec::from_iter(imports.filter(|(from, to)| is_forbidden(from, to)));
    assert!(forbidden.is_empty(), "{forbidden:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for (folder, part) in WITHOUT_CIRCLES {
        let graph = graph(folder);
        assert!(graph.contains_key(part), "{folder} has no {part}");
        assert_eq!(circle(&graph, part), None, "in {folder}");
    }
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let height = |module: &str| {
        let layer = LAYERS.iter().position(|layer| is_in(module, layer));
        layer.unwrap_or(LAYERS.len())
    };
    assert_no_import_in_shim(|from, to| height(from) < height(to));
}

#[test]
fn a_backend_is_named_only_by_the_list_of_backends_and_by_calls_that_pass_through_to_it() {
    assert_no_import_in_shim(|from, to| {
        let passes_through = is_in(from, "crate::host::passthrough") && is_in(to, BACKENDS[0]);
        let enters = |backend: &&str| is_in(to, backend) && !is_in(from, backend);
        BACKENDS.iter().any(enters) && from != "crate::backend::discover" && !passes_through
    });
}

#[test]
fn a_circle_is_found_through_groups_re_exports_and_paths_in_code() {
    let with = |c: &str| {
        let files = [
            ("crate", "mod a;\nmod b;\npub use crate::b::C;"),
            (
                "crate::a",
                "use crate::{b::{self as other, B}};\npub struct A;",
            ),
            ("crate::b", "mod c;\nmod d;\npub use self::{c::C, d::B};"),
            ("crate::b::c", c),
            ("crate::b::d", "pub struct B(crate::C);"),
        ];
        Sources::from_iter(files).graph()
    };
    let closed = with("mod inner {\n    fn f(_: super::super::super::a::A) {}\n}");
    assert!(circle(&closed, "crate").is_some());
    assert_eq!(circle(&closed, "crate::b"), None);
    let open = with("// crate::a::A\nconst NAME: &str = \"crate::a::A\";");
    assert_eq!(circle(&open, "crate"), None);
    assert_eq!(Vec::from_iter(&open["crate::b::d"]), ["crate::b::c"]);
}
