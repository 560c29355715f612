//! The functions and variables that a file of LLVM IR defines or declares.

use crate::assembly::{Kind, Token, tokens};

/// How the linker treats a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Linkage {
    /// It is defined elsewhere.
    Declared,
    /// Only this file sees it.
    Local,
    /// An inline or template definition, which each of its users has a copy of.
    Inline,
    /// A definition that other files rely on.
    Public,
}

/// What a global is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class<'a> {
    Function,
    Variable,
    Constant,
    /// Another name for the global with this name.
    Alias(&'a str),
}

/// The line that introduces a global.
#[derive(Clone, Debug)]
pub(super) struct Global<'a> {
    pub(super) name: &'a str,
    pub(super) class: Class<'a>,
    pub(super) linkage: Linkage,
    line: &'a str,
    /// Linkage, visibility and the like. For a function, its return type comes last.
    head: Vec<Token<'a>>,
    name_end: usize,
}

impl<'a> Global<'a> {
    /// Reads `line`, if it introduces a global.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        if !line.starts_with('@') && !line.starts_with("de") {
            return None;
        }
        let mut rest = tokens(line);
        let first = rest.next()?;
        let mut head = Vec::new();
        let (name, class) = loop {
            let token = rest.next()?;
            match (first.text, token.text) {
                ("define" | "declare", _) if token.kind == Kind::Global => {
                    break (token, Class::Function);
                }
                _ if first.kind != Kind::Global => head.push(token),
                (_, "global") => break (first, Class::Variable),
                (_, "constant") => break (first, Class::Constant),
                (_, "ifunc") => break (first, Class::Function),
                (_, "alias") => {
                    let aliasee = rest.find(|token| token.kind == Kind::Global)?;
                    break (first, Class::Alias(aliasee.name()));
                }
                _ => head.push(token),
            }
        };
        let stated = head.iter().find_map(|token| match token.text {
            "external" | "extern_weak" | "available_externally" => Some(Linkage::Declared),
            "private" | "internal" | "appending" => Some(Linkage::Local),
            "linkonce" | "linkonce_odr" => Some(Linkage::Inline),
            _ => None,
        });
        Some(Self {
            name: name.name(),
            class,
            linkage: match first.text {
                "declare" => Linkage::Declared,
                _ => stated.unwrap_or(Linkage::Public),
            },
            line,
            head,
            name_end: name.end(),
        })
    }

    /// Whether `keyword` is among those before a function's name or a variable's type.
    pub(super) fn has(&self, keyword: &str) -> bool {
        self.head.iter().any(|token| token.text == keyword)
    }

    /// A declared function's calling convention and return type, with their attributes.
    pub(super) fn returns(&self) -> String {
        const OF_THE_SYMBOL: [&str; 5] = [
            "extern_weak",
            "dso_local",
            "hidden",
            "protected",
            "dllimport",
        ];
        let words = self.head.iter().map(|token| token.text);
        // Debug information is attached here, as `!dbg !7`.
        let words = words.filter(|word| !word.starts_with('!') && !OF_THE_SYMBOL.contains(word));
        words.collect::<Vec<_>>().join(" ")
    }

    /// A declared function's return type alone. That is one word, or one pair of brackets.
    pub(super) fn return_type(&self) -> &'a str {
        let mut depth = 0;
        let first = self.head.iter().rfind(|token| {
            depth += nesting(token);
            depth == 0
        });
        let extent = first.zip(self.head.last());
        extent.map_or("", |(first, last)| &self.line[first.start..last.end()])
    }

    /// The type and attributes of each parameter of a declared function.
    pub(super) fn parameters(&self) -> Vec<&'a str> {
        let list = &self.line[self.name_end..];
        let mut parameters = Vec::new();
        let (mut depth, mut start) = (0, 1);
        for token in tokens(list) {
            depth += nesting(&token);
            if depth == 0 || (depth == 1 && token.text == ",") {
                parameters.push(list[start..token.start].trim());
                start = token.end();
            }
            if depth == 0 {
                break;
            }
        }
        parameters.retain(|parameter| !parameter.is_empty());
        parameters
    }
}

/// How far `token` leads into brackets.
fn nesting(token: &Token) -> i32 {
    match token.text {
        "(" | "[" | "{" | "<" => 1,
        ")" | "]" | "}" | ">" => -1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::{Class::*, Linkage::*, *};

    #[test]
    fn lines_give_their_class_and_linkage() {
        for (line, class, linkage) in [
            ("define linkonce_odr void @g() comdat {", Function, Inline),
            ("define available_externally i8 @g() {", Function, Declared),
            ("declare !dbg !4 void @g(ptr)", Function, Declared),
            (
                "@g = dso_local thread_local(initialexec) global i8 0",
                Variable,
                Public,
            ),
            (
                "@g = private constant [9 x i8] c\"external\\00\"",
                Constant,
                Local,
            ),
            ("@g = external global ptr", Variable, Declared),
            ("@g = weak_odr alias void (ptr), ptr @f", Alias("f"), Public),
        ] {
            let global = Global::parse(line).unwrap();
            assert_eq!(
                (global.name, global.class, global.linkage),
                ("g", class, linkage)
            );
        }
        assert!(Global::parse("delete.end:  ; preds = @x").is_none());
        assert!(Global::parse("  call void @g()").is_none());
    }

    #[test]
    fn a_signature_splits_at_its_own_commas_only() {
        let line = "declare !dbg !9 dllimport noundef { i64, i64 } @f(\
                    ptr byval({ i8, <2 x float> }) align 8, [2 x i64], i32 range(i32 0, 2)) #1";
        let global = Global::parse(line).unwrap();
        assert_eq!(global.returns(), "noundef { i64 , i64 }");
        assert_eq!(global.return_type(), "{ i64, i64 }");
        assert_eq!(
            global.parameters(),
            [
                "ptr byval({ i8, <2 x float> }) align 8",
                "[2 x i64]",
                "i32 range(i32 0, 2)"
            ]
        );
        assert!(
            Global::parse("declare i32 @f()")
                .unwrap()
                .parameters()
                .is_empty()
        );
    }
}
