//! Rewrites a module one instruction at a time.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::mem;

use super::instruction::{Instruction, Operand};
use super::syntax;
use crate::lower::error::Construct;

/// Collects the new module.
#[derive(Default)]
pub(super) struct Editor {
    /// Tells the values that one rewrite adds from those of the others.
    prefix: &'static str,
    count: usize,
    functions: HashSet<String>,
    /// The functions that are added.
    appendix: String,
    /// The current function's lines so far, and its new local variables.
    lines: String,
    locals: String,
    /// What stands for each of its values that no instruction defines any more.
    aliases: HashMap<String, String>,
}

/// Rebuilds `assembly`. `replace` gets each line, and writes what stands for it.
pub(super) fn rewrite(
    assembly: &str,
    prefix: &'static str,
    mut replace: impl FnMut(&mut Editor, &str),
) -> String {
    let functions = assembly.lines().filter_map(syntax::function_name);
    let mut editor = Editor {
        prefix,
        functions: functions.map(str::to_owned).collect(),
        ..Editor::default()
    };
    let mut module = String::with_capacity(assembly.len());
    let mut is_inside = false;
    let mut lines = assembly.lines().peekable();
    while let Some(line) = lines.next() {
        replace(&mut editor, line);
        if line.starts_with("define ") {
            // The head, and the first block's label if it has one, come before any new code.
            let body = editor
                .lines
                .split_off(editor.lines.find('\n').unwrap_or(0) + 1);
            module += &mem::replace(&mut editor.lines, body);
            let label = lines.next_if(|next| !next.starts_with(' '));
            module.extend(label.into_iter().flat_map(|label| [label, "\n"]));
            is_inside = true;
        } else if !is_inside || line.trim_start() == "}" {
            module += &editor.take_code();
            is_inside = false;
        }
    }
    module + &editor.appendix
}

/// Rebuilds `assembly`. `replace` gets each instruction whose line has one of `clues`, and either
/// writes what stands for it and returns its result, or leaves it.
pub(super) fn replace_instructions(
    assembly: &str,
    prefix: &'static str,
    clues: &[&str],
    replace: impl Fn(&mut Editor, &Instruction) -> Option<Operand>,
) -> String {
    rewrite(assembly, prefix, |editor, line| {
        let has_clue = clues.iter().any(|clue| line.contains(clue));
        let parsed = has_clue.then(|| Instruction::parse(line)).flatten();
        match parsed.and_then(|it| Some((replace(editor, &it)?, it.result))) {
            Some((value, result)) => editor.assign(result.as_ref(), value),
            None => editor.push(line),
        }
    })
}

impl Editor {
    pub(super) fn push(&mut self, line: impl Display) {
        self.lines += &format!("{line}\n");
    }

    /// Writes an instruction that has no result.
    pub(super) fn effect(&mut self, instruction: impl Display) {
        self.push(format_args!("  {instruction}"));
    }

    /// Writes an instruction whose result has the type `ty`.
    pub(super) fn emit(&mut self, ty: &str, instruction: impl Display) -> Operand {
        let name = self.fresh_name();
        self.effect(format_args!("{name} = {instruction}"));
        Operand::new(ty, name)
    }

    /// Writes an instruction, or the head of a function, under the name that it has.
    pub(super) fn put(&mut self, it: &Instruction) {
        match &it.result {
            Some(result) => self.effect(format_args!("{result} = {it}")),
            None if matches!(&*it.opcode, "define" | "declare") => self.push(it),
            None => self.effect(it),
        }
    }

    /// An operation whose result has the type of its left operand.
    pub(super) fn binary(&mut self, opcode: &str, left: &Operand, right: impl Display) -> Operand {
        self.emit(&left.ty, format_args!("{opcode} {left}, {right}"))
    }

    pub(super) fn compare(&mut self, test: &str, left: &Operand, right: impl Display) -> Operand {
        self.emit("i1", format_args!("icmp {test} {left}, {right}"))
    }

    pub(super) fn select(&mut self, condition: &Operand, then: &Operand, or: &Operand) -> Operand {
        self.emit(&then.ty, format_args!("select {condition}, {then}, {or}"))
    }

    /// Converts `value`, unless it has the type already.
    pub(super) fn cast(&mut self, opcode: &str, value: &Operand, ty: &str) -> Operand {
        if value.ty == ty {
            return value.clone();
        }
        self.emit(ty, format_args!("{opcode} {value} to {ty}"))
    }

    /// Calls a function, and declares it if the module lacks it.
    pub(super) fn call(&mut self, ty: &str, name: &str, arguments: &[Operand]) -> Operand {
        let convention = if name.starts_with("llvm.") {
            ""
        } else {
            "spir_func "
        };
        let parameters = syntax::join(arguments.iter().map(|it| &it.ty));
        if self.functions.insert(name.to_owned()) {
            self.appendix += &format!("declare {convention}{ty} @{name}({parameters})\n");
        }
        let call = format!("call {convention}{ty} @{name}({})", syntax::join(arguments));
        if ty == "void" {
            self.effect(call);
            return Operand::default();
        }
        self.emit(ty, call)
    }

    /// Adds functions that are written out.
    pub(super) fn include(&mut self, definitions: &str) {
        let names = definitions.lines().filter_map(syntax::function_name);
        self.functions.extend(names.map(str::to_owned));
        self.appendix += definitions;
    }

    /// Calls the function `name`, whose body `build` writes on first use, given the parameters.
    pub(super) fn outline(
        &mut self,
        ty: &str,
        name: &str,
        arguments: &[Operand],
        build: impl FnOnce(&mut Self, &[Operand]) -> Operand,
    ) -> Operand {
        if self.functions.insert(name.to_owned()) {
            let parameter = |it: &Operand| Operand::new(&it.ty, self.fresh_name());
            let parameters: Vec<_> = arguments.iter().map(parameter).collect();
            let caller = mem::take(&mut self.lines);
            let result = build(self, &parameters);
            let body = mem::replace(&mut self.lines, caller);
            self.appendix += &format!(
                "define internal spir_func {ty} @{name}({}) {{\nentry:\n{body}  ret {result}\n}}\n",
                syntax::join(parameters)
            );
        }
        self.call(ty, name, arguments)
    }

    /// Leaves a mark that lowering reports, if a kernel reaches it.
    pub(super) fn refuse(&mut self, construct: &Construct) {
        self.call("void", &construct.mark(), &[]);
    }

    /// Adds a local variable.
    pub(super) fn local(&mut self, ty: &str, alignment: usize) -> Operand {
        let name = self.fresh_name();
        self.locals += &format!("  {name} = alloca {ty}, align {alignment}\n");
        Operand::new("ptr", name)
    }

    /// Makes `name`, whose instruction is being replaced, stand for `value`.
    pub(super) fn assign(&mut self, name: Option<&String>, value: Operand) {
        self.aliases
            .extend(name.map(|name| (name.clone(), value.value)));
    }

    pub(super) fn fresh_number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn fresh_name(&mut self) -> String {
        let number = self.fresh_number();
        format!("%.{}{number}", self.prefix)
    }

    /// The lines so far, with the values that their aliases stand for.
    fn take_code(&mut self) -> String {
        let code = mem::take(&mut self.locals) + &mem::take(&mut self.lines);
        let aliases = mem::take(&mut self.aliases);
        if aliases.is_empty() {
            return code;
        }
        let (mut resolved, mut copied) = (String::new(), 0);
        for start in syntax::find(&code, "%") {
            let name = syntax::name_at(&code, start);
            let chain = std::iter::successors(aliases.get(name), |&it| aliases.get(it));
            // Code that nothing reaches may define a value by itself.
            if let Some(value) = chain.take(aliases.len()).last() {
                resolved.extend([&code[copied..start], value]);
                copied = start + name.len();
            }
        }
        resolved + &code[copied..]
    }
}
