//! Moves the addresses out of variables' initialisers, into a kernel that stores them.
//!
//! Both ways to SPIR-V recurse without end on a variable that points to itself, and fail on other
//! addresses too.

use std::collections::HashSet;
use std::fmt::Write;

use super::instruction::Operand;
use super::syntax::{self, Variable};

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
        syntax::symbols(line).nth(1)?;
        let Variable {
            head,
            contents,
            trailer,
            ..
        } = syntax::variable(line)?;
        let (ty, name) = (Operand::parse(&contents).ty, syntax::name_at(line, 0));
        let cleared = self.clear(&contents, &format!("{ty}, ptr addrspace(1) {name}, i32 0"));
        Some(format!("{head} global {cleared}{trailer}"))
    }

    /// Returns `constant` with zeros for its addresses. `place` holds the operands of the
    /// `getelementptr` that leads to it.
    fn clear(&mut self, constant: &str, place: &str) -> String {
        let Some(symbol) = syntax::symbols(constant).next() else {
            return constant.to_owned();
        };
        let Operand { ty, value, .. } = Operand::parse(constant);
        if let Some((open, members, close)) = syntax::members(&value) {
            let members = members.into_iter().enumerate();
            let clear = |(index, member)| self.clear(member, &format!("{place}, i32 {index}"));
            return format!("{ty} {open}{}{close}", syntax::join(members.map(clear)));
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
