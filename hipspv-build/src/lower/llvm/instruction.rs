//! An instruction or the head of a function, as parts that can be changed and printed again.

use std::fmt;

use super::{syntax, types};

/// A value with its type.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Operand {
    pub ty: String,
    pub attributes: String,
    pub value: String,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Instruction {
    pub result: Option<String>,
    pub opcode: String,
    /// The words between the opcode and the first type.
    pub flags: Vec<String>,
    /// The type that is no operand's: what is loaded, allocated, indexed, returned or cast to.
    pub ty: String,
    /// The function, with its `@` or `%`.
    pub callee: String,
    pub operands: Vec<Operand>,
    /// Where each operand of a phi comes from.
    pub blocks: Vec<String>,
    /// All that follows the operands, but for metadata.
    pub trailer: String,
}

/// The ways to write an instruction.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `add T a, b`
    Binary,
    /// `trunc T a to U`
    Cast,
    /// `phi T [ a, %from ]`
    Phi,
    /// `call U @f(T a)`
    Call,
    /// `load U, T a`
    Typed,
    /// `store T a, T b`
    List,
}

fn form(opcode: &str) -> Option<Form> {
    Some(match opcode {
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr"
        | "and" | "or" | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp" | "fcmp" => {
            Form::Binary
        }
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
        | "sitofp" | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" => Form::Cast,
        "phi" => Form::Phi,
        "call" | "define" | "declare" => Form::Call,
        "load" | "alloca" | "getelementptr" => Form::Typed,
        "store" | "select" | "fneg" | "freeze" | "ret" | "extractelement" | "insertelement"
        | "shufflevector" | "extractvalue" | "insertvalue" | "atomicrmw" | "cmpxchg" => Form::List,
        _ => return None,
    })
}

impl Operand {
    pub(super) fn new(ty: &str, value: impl ToString) -> Self {
        Self {
            ty: ty.to_owned(),
            attributes: String::new(),
            value: value.to_string(),
        }
    }

    /// Reads a type, and the attributes and value that may follow it.
    pub(super) fn parse(text: &str) -> Self {
        const IN_EXPRESSION: [&str; 5] = ["inbounds", "nuw", "nusw", "nsw", "inrange("];
        let words = syntax::split(text, ' ');
        let has_space = words.get(1).is_some_and(|it| it.starts_with("addrspace("));
        let (ty, rest) = words.split_at(words.len().min(1 + usize::from(has_space)));
        let start = match rest {
            // A constant expression starts at its opcode.
            [before @ .., last] if last.starts_with('(') => before
                .iter()
                .rposition(|word| !IN_EXPRESSION.iter().any(|it| word.starts_with(it))),
            _ => rest.len().checked_sub(1),
        };
        let (attributes, value) = rest.split_at(start.unwrap_or(0));
        Self {
            ty: ty.join(" "),
            attributes: attributes.join(" "),
            value: value.join(" "),
        }
    }
}

impl Instruction {
    /// Reads `line`, unless it is a branch, a label or the like.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut clauses = syntax::split(line, ',');
        clauses.retain(|clause| !clause.starts_with('!'));
        let words = syntax::split(clauses.first()?, ' ');
        let (result, words) = match &words[..] {
            [result, "=", rest @ ..] => (Some((*result).to_owned()), rest),
            rest => (None, rest),
        };
        let (["tail" | "musttail" | "notail", opcode, words @ ..] | [opcode, words @ ..]) = words
        else {
            return None;
        };
        let form = form(opcode)?;
        let (flags, words) = words.split_at(words.iter().position(|it| types::starts_type(it))?);
        let mut it = Self {
            result,
            opcode: (*opcode).to_owned(),
            flags: flags.iter().map(|&flag| flag.to_owned()).collect(),
            ..Self::default()
        };
        let first = words.join(" ");
        clauses[0] = &first;
        match form {
            Form::Binary => {
                let left = Operand::parse(&first);
                it.operands = vec![left.clone(), Operand::new(&left.ty, clauses.get(1)?)];
            }
            Form::Cast => {
                let to = words.iter().rposition(|&word| word == "to")?;
                it.operands.push(Operand::parse(&words[..to].join(" ")));
                it.ty = words[to + 1..].join(" ");
            }
            Form::Phi => {
                let (entry, ty) = words.split_last()?;
                clauses[0] = entry;
                for entry in clauses {
                    let pair = syntax::members(entry)?.1;
                    it.operands.push(Operand::new(&ty.join(" "), pair.first()?));
                    it.blocks.push((*pair.get(1)?).to_owned());
                }
            }
            Form::Call => {
                let is_callee = |word: &&str| word.starts_with(['@', '%']) && word.ends_with(')');
                let at = words.iter().position(is_callee)?;
                let (callee, list) = words[at].split_at(syntax::find(words[at], "(").next()?);
                let arguments = syntax::split(&list[1..list.len() - 1], ',');
                it.ty = words[..at].join(" ");
                it.callee = callee.to_owned();
                it.operands = arguments.into_iter().map(Operand::parse).collect();
                it.trailer = format!(" {}", words[at + 1..].join(" "));
            }
            Form::Typed => {
                it.ty.clone_from(&first);
                it.read_list(&clauses[1..]);
            }
            Form::List => it.read_list(&clauses),
        }
        Some(it)
    }

    fn read_list(&mut self, clauses: &[&str]) {
        const ORDERINGS: [&str; 6] = [
            "unordered",
            "monotonic",
            "acquire",
            "release",
            "acq_rel",
            "seq_cst",
        ];
        for clause in clauses {
            let words = syntax::split(clause, ' ');
            if !types::starts_type(words[0]) {
                self.trailer.extend([", ", clause]);
                continue;
            }
            let orders = |it: &&str| it.starts_with("syncscope(") || ORDERINGS.contains(it);
            let end = words.iter().position(orders).unwrap_or(words.len());
            self.operands.push(Operand::parse(&words[..end].join(" ")));
            self.trailer
                .extend(words[end..].iter().flat_map(|word| [" ", word]));
        }
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|it| it == flag)
    }

    /// Every type that is written in it.
    pub(super) fn types(&self) -> impl Iterator<Item = &str> {
        let operands = self.operands.iter().map(|it| it.ty.as_str());
        operands.chain([self.ty.as_str()])
    }

    /// The name, after `llvm.`, of the intrinsic that it calls or declares.
    pub(super) fn intrinsic(&self) -> Option<&str> {
        self.callee.strip_prefix("@llvm.")
    }

    pub(super) fn alignment(&self) -> usize {
        let stated = self.trailer.split_once("align ");
        stated.and_then(|it| it.1.parse().ok()).unwrap_or(1)
    }

    /// Drops the flags and attributes that only suit the type that the result has now.
    pub(super) fn drop_result_flags(&mut self) {
        const FLAGS: [&str; 11] = [
            "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "noundef",
            "signext", "zeroext",
        ];
        self.flags
            .retain(|flag| !FLAGS.contains(&flag.as_str()) && !flag.ends_with(')'));
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.attributes.as_str() {
            "" => write!(f, "{} {}", self.ty, self.value),
            attributes => write!(f, "{} {attributes} {}", self.ty, self.value),
        }
    }
}

/// All but the name of the result.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ty, operands, .. } = self;
        let list = || syntax::join(operands);
        write!(f, "{} ", self.opcode)?;
        self.flags.iter().try_for_each(|it| write!(f, "{it} "))?;
        match form(&self.opcode).expect("it was parsed") {
            Form::Binary => write!(f, "{}, {}", operands[0], operands[1].value),
            Form::Cast => write!(f, "{} to {ty}", operands[0]),
            Form::Phi => {
                let entries = operands.iter().zip(&self.blocks);
                let entries = entries.map(|(it, block)| format!("[ {}, {block} ]", it.value));
                write!(f, "{} {}", operands[0].ty, syntax::join(entries))
            }
            Form::Call => write!(f, "{ty} {}({})", self.callee, list()),
            Form::Typed if operands.is_empty() => f.write_str(ty),
            Form::Typed => write!(f, "{ty}, {}", list()),
            Form::List => f.write_str(&list()),
        }?;
        f.write_str(&self.trailer)
    }
}

#[cfg(test)]
mod tests {
    use super::Instruction;

    #[test]
    fn instructions_print_as_they_were_read() {
        for text in [
            "icmp samesign ult <2 x i8> %a, splat (i8 1)",
            "ptrtoint ptr addrspace(1) getelementptr inbounds nuw (i8, ptr @g, i64 4) to i64",
            "phi ptr addrspace(4) [ null, %1 ], [ %\"a, b\", %2 ]",
            "call noundef { half, i1 } @\"f(\"(ptr byval(%S) align 4 %p, half 0xH3C00) #2",
            "load atomic volatile i8, ptr %p syncscope(\"device\") acquire, align 1",
            "alloca [2 x <6 x i32>], align 32",
            "extractvalue { i32, i1 } %pair, 1",
        ] {
            let line = format!("  %x = {text}, !tbaa !3");
            assert_eq!(Instruction::parse(&line).unwrap().to_string(), text);
        }
    }
}
