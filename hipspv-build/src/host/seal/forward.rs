//! Sends calls of the HIP runtime through the shim.
//!
//! Each runtime function becomes a local function that asks the shim for the real one and keeps
//! the answer. The program then neither imports nor exports a HIP symbol: it starts without a
//! runtime, and a library such as rocBLAS still binds to the runtime that it was linked with.

use super::global::Global;

/// Hidden, so that of two shared libraries in a process each calls the shim inside itself.
pub(super) const RESOLVER: &str = "declare hidden ptr @hipspv_resolve_v1(ptr)\n";

/// The only runtime functions with C++ linkage.
const MANGLED: [&str; 4] = [
    "_Z24hipExtModuleLaunchKernel",
    "_Z24hipHccModuleLaunchKernel",
    "?hipExtModuleLaunchKernel@",
    "?hipHccModuleLaunchKernel@",
];

/// Whether `name` is one that a HIP runtime would define. Those of hipBLAS, hipRTC and the other
/// libraries go on in lower case.
pub(super) fn is_runtime_name(name: &str) -> bool {
    let rest = name.strip_prefix("hip").or(name.strip_prefix("__hip"));
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
        || MANGLED.iter().any(|start| name.starts_with(start))
}

/// The definition that takes the place of the declaration `function`.
pub(super) fn forwarder(function: &Global) -> String {
    let name = function.name;
    let length = name.len() + 1;
    let returns = function.returns();
    let parameters = function.parameters();
    let numbered = parameters.iter().zip(0..);
    let arguments: Vec<String> = numbered.map(|(ty, n)| format!("{ty} %a{n}")).collect();
    let arguments = arguments.join(", ");
    let (keep, result) = match function.return_type() {
        "void" => ("", "void".to_owned()),
        ty => ("%result = ", format!("{ty} %result")),
    };
    format!(
        r#"@"{name}.name" = private unnamed_addr constant [{length} x i8] c"{name}\00"
@"{name}.target" = internal global ptr null, align 8
define internal {returns} @"{name}"({arguments}) {{
entry:
  %known = load atomic ptr, ptr @"{name}.target" acquire, align 8
  %unknown = icmp eq ptr %known, null
  br i1 %unknown, label %resolve, label %call
resolve:
  %found = call ptr @hipspv_resolve_v1(ptr @"{name}.name") cold
  store atomic ptr %found, ptr @"{name}.target" release, align 8
  br label %call
call:
  %target = phi ptr [ %known, %entry ], [ %found, %resolve ]
  {keep}tail call {returns} %target({arguments})
  ret {result}
}}
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_libraries_are_not_the_runtime() {
        for name in [
            "hipMalloc",
            "__hipRegisterVar",
            "_Z24hipExtModuleLaunchKernelPv",
        ] {
            assert!(is_runtime_name(name), "{name}");
        }
        for name in [
            "hipblasCreate",
            "hiprtcVersion",
            "hip",
            "hip_init",
            "_Z7hipMinev",
        ] {
            assert!(!is_runtime_name(name), "{name}");
        }
    }
}
