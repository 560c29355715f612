//! Moves the addresses out of variables' initialisers, into a kernel that stores them.
//!
//! Both ways to SPIR-V recurse without end on a variable that points to itself, and fail on other
//! addresses too.

use std::collections::HashSet;
use std::fmt::Write;

use super::syntax;

/// The kernel's name. Lowering makes it part of the variables' initialisation.
pub(crate) const KERNEL: &str = "__hipspv_relocate";

pub(super) struct Relocator<'a> {
    functions: HashSet<&'a str>,
    stores: String,
}

impl<'a> Relocator<'a> {
    pub(super) fn new(functions: HashSet<&'a str>) -> Self {
        Self {
            functions,
            stores: String::new(),
        }
    }

    /// The line to put in the place of `line`, if that defines a variable that holds addresses.
    pub(super) fn take_addresses(&mut self, line: &str) -> Option<String> {
        if !line.starts_with('@') || line.starts_with("@llvm.") {
            return None;
        }
        syntax::symbols(line).nth(1)?;
        let clauses = syntax::split(line, ',');
        let words = syntax::split(clauses[0], ' ');
        let kind = words
            .iter()
            .position(|word| matches!(*word, "global" | "constant"))?;
        let (head, constant) = (words[..kind].join(" "), words[kind + 1..].join(" "));
        let place = format!(
            "{}, ptr addrspace(1) {}, i32 0",
            type_and_value(&constant).0,
            words[0]
        );
        let cleared = self.clear(&constant, &place);
        Some(
            [
                &[format!("{head} global {cleared}").as_str()],
                &clauses[1..],
            ]
            .concat()
            .join(", "),
        )
    }

    /// Returns `constant` with zeros for its addresses. `place` holds the operands of the
    /// `getelementptr` that leads to it.
    fn clear(&mut self, constant: &str, place: &str) -> String {
        let Some(symbol) = syntax::symbols(constant).next() else {
            return constant.to_owned();
        };
        let (ty, value) = type_and_value(constant);
        let brackets = [("<{", "}>"), ("{", "}"), ("[", "]")];
        for (open, close) in brackets {
            if let Some(members) = value
                .strip_prefix(open)
                .and_then(|it| it.strip_suffix(close))
            {
                let members = syntax::split(members, ',').into_iter().enumerate();
                let clear = |(index, member)| self.clear(member, &format!("{place}, i32 {index}"));
                return format!(
                    "{ty} {open}{}{close}",
                    members.map(clear).collect::<Vec<_>>().join(", ")
                );
            }
        }
        // A function's address in another address space is in a table of virtual functions. No
        // call may go through that, and the translator refuses the cast.
        if !(self.functions.contains(symbol) && value.starts_with("addrspacecast")) {
            let slot = self.stores.len();
            let _ = writeln!(self.stores, "  %at{slot} = getelementptr {place}");
            let _ = writeln!(
                self.stores,
                "  store {constant}, ptr addrspace(1) %at{slot}, align 1"
            );
        }
        format!("{ty} zeroinitializer")
    }

    /// The kernel, if there is anything for it to do.
    pub(super) fn finish(self) -> String {
        if self.stores.is_empty() {
            return String::new();
        }
        format!(
            "define spir_kernel void @{KERNEL}() {{\n{}  ret void\n}}\n",
            self.stores
        )
    }
}

fn type_and_value(constant: &str) -> (String, String) {
    let words = syntax::split(constant, ' ');
    let length = 1 + usize::from(
        words
            .get(1)
            .is_some_and(|word| word.starts_with("addrspace(")),
    );
    (words[..length].join(" "), words[length..].join(" "))
}
