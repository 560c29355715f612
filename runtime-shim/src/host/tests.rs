//! The built-in header is the one list of HIP calls. Clang checks our functions against it.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use hipspv_format::home;

use super::exports::Export;
use super::{configuration, emulated, errors, passthrough};

const INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../hipspv-build/include");

/// The calls that the header declares and that only ROCm and chipStar have.
const NOT_EMULATED: [&str; 19] = [
    "hipChooseDeviceR0600",
    "hipDeviceDisablePeerAccess",
    "hipDeviceEnablePeerAccess",
    "hipDeviceGetLimit",
    "hipDeviceGetPCIBusId",
    "hipDeviceSetLimit",
    "hipGraphDestroy",
    "hipGraphExecDestroy",
    "hipGraphInstantiate",
    "hipGraphLaunch",
    "hipHostGetFlags",
    "hipModuleGetFunction",
    "hipModuleGetGlobal",
    "hipModuleLaunchKernel",
    "hipModuleLoad",
    "hipModuleLoadData",
    "hipModuleUnload",
    "hipStreamBeginCapture",
    "hipStreamEndCapture",
];

/// What the checks can ask about a declaration.
const QUERIES: &str = "
template <class T> constexpr unsigned long stored = 0;
template <class T> requires(sizeof(T) > 0) constexpr unsigned long stored<T *> = sizeof(T);
template <class R, class... A> constexpr int count(R (*)(A...)) { return sizeof...(A); }
template <class R, class... A> constexpr auto size_at(R (*)(A...), int index) {
  unsigned long all[] = {sizeof(A)..., 0};
  return all[index];
}
template <class R, class... A> constexpr auto stored_at(R (*)(A...), int index) {
  unsigned long all[] = {stored<A>..., 0};
  return all[index];
}
";

/// What clang prints for `source`, or its complaints.
fn clang(action: &str, source: &str) -> Result<String, String> {
    let prefix = home::toolchain_prefix().expect("there is a home folder");
    let mut child = Command::new(prefix.join("bin/clang"))
        .args([action, "-std=c++20", "-xc++", "-I", INCLUDE, "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("`cargo xtask test` has installed clang");
    (child.stdin.take().unwrap().write_all(source.as_bytes())).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stderr))
    }
}

/// The header without its C++ overloads, and the names of its calls.
fn header() -> (String, BTreeSet<String>) {
    let text = fs::read_to_string(format!("{INCLUDE}/hip/hip_runtime_api.h")).unwrap();
    let text = text.replace("#include <hipspv/api/typed.h>", "");
    let expanded = clang("-E", &text).unwrap();
    let (_, calls) = expanded.rsplit_once("extern \"C\" {").unwrap();
    let name = |declaration: &str| {
        let (start, _) = declaration.split_once('(')?;
        Some(start.rsplit([' ', '*']).next()?.to_owned())
    };
    (text, calls.split(';').filter_map(name).collect())
}

/// Our function for `name` on a backend with no HIP API of its own.
fn emulation(name: &str) -> Option<Export> {
    (emulated::resolve(name))
        .or(errors::find(name))
        .or(configuration::find(name))
}

/// C++ that compiles only if `export` can be called as the header declares `name`.
fn layout_checks(name: &str, export: Export) -> String {
    let mut checks = String::new();
    for (index, layout) in export.parameters.iter().enumerate() {
        checks += &format!(
            "static_assert(size_at({name}, {index}) == {});\n",
            layout.size
        );
        if let Some(size) = layout.stored {
            checks += &format!("static_assert(stored_at({name}, {index}) == {size});\n");
        }
    }
    checks
}

#[test]
fn every_declared_call_is_emulated_or_known_not_to_be() {
    let (_, names) = header();
    let missing = Vec::from_iter(names.iter().filter(|name| emulation(name).is_none()));
    assert_eq!(missing, NOT_EMULATED);
}

#[test]
fn every_function_takes_what_the_header_declares() {
    let (mut source, names) = header();
    source += QUERIES;
    for name in &names {
        source.extend(emulation(name).map(|export| layout_checks(name, export)));
        for export in passthrough::candidates(name) {
            source += &layout_checks(name, export);
            // The runtime's own function is given these, so none may be left out.
            let count = export.parameters.len();
            source += &format!("static_assert(count({name}) == {count});\n");
        }
    }
    clang("-fsyntax-only", &source).unwrap_or_else(|complaints| panic!("{complaints}"));
}

#[test]
fn a_function_under_the_wrong_name_is_caught() {
    let checks = layout_checks("hipGetDevice", emulation("hipMalloc").unwrap());
    let complaints = clang("-fsyntax-only", &[&header().0, QUERIES, &checks].concat()).unwrap_err();
    assert!(
        complaints.contains("stored_at(hipGetDevice, 0) == 8"),
        "{complaints}"
    );
    assert!(
        complaints.contains("size_at(hipGetDevice, 1) == 8"),
        "{complaints}"
    );
}
