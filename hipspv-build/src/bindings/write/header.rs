//! Has bindgen write the structs, unions and host functions.
//!
//! bindgen cannot follow C++ templates, and parsing the sources again would double the build time.
//! So it gets a small header made from the interface, in which each name and comment is a numbered
//! slot that is filled in afterwards. No text of the user's is parsed, and bindgen alters no name.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use bindgen::callbacks::{DeriveTrait, ImplementsTrait, ParseCallbacks};

use super::docs;
use super::layout::{Layouts, Role};
use super::table::{Context, Table};
use crate::bindings::item::Item;
use crate::bindings::{Error, words};
use crate::interface::{Definition, HostFunction, Libclang, Prototype, Shape, Type};

/// Starts a slot. It is short, so that lines break about where they would with real names.
const SLOT: &str = "Zq";
/// Ends the slot of a type that is defined elsewhere, for which bindgen sees only a stand-in.
const EXTERNAL: &str = "x_";

/// The Rust source for the records and host functions in `table`; empty if there are none.
pub(super) fn bind<'a>(
    libclang: &Libclang,
    table: &'a Table<'a>,
    symbol_prefix: &str,
) -> Result<String, Error> {
    let mut header = Header::default();
    for placed in table.flat_items() {
        let context = Context::flat(table, placed);
        match placed.entry.item {
            Item::Definition(definition) => header.define(context, definition),
            Item::Function(function) => header.function(context, function, symbol_prefix),
            _ => {}
        }
    }
    if header.definitions.is_empty() {
        return Ok(String::new());
    }
    let rust = bindgen::RustTarget::stable(82, 0).unwrap_or_default();
    let builder = bindgen::builder()
        .header_contents(
            "hipspv.hpp",
            &(header.declarations.clone() + &header.definitions),
        )
        // The header's layout is the same on every 64-bit target.
        .clang_args([
            "--target=x86_64-unknown-none",
            "-nostdinc",
            "--no-default-config",
        ])
        .detect_include_paths(false)
        .rust_target(rust)
        .use_core()
        .blocklist_type(format!("{SLOT}[0-9]+{EXTERNAL}"))
        .parse_callbacks(Box::new(ExternalTypes))
        .derive_default(true)
        .derive_partialeq(true)
        .layout_tests(false)
        .disable_header_comment()
        .formatter(bindgen::Formatter::Prettyplease);
    let bindings = libclang
        .activate(|| builder.generate())
        .map_err(|error| Error::Bindgen(error.to_string()))?;
    // Without bindgen's `\u{1}`, rustc adds the underscore that Mach-O symbols have.
    Ok(header.fill(&bindings.to_string().replace("\"\\u{1}", "\"")))
}

#[derive(Debug)]
struct ExternalTypes;

impl ParseCallbacks for ExternalTypes {
    fn blocklisted_type_implements_trait(
        &self,
        _: &str,
        _: DeriveTrait,
    ) -> Option<ImplementsTrait> {
        Some(ImplementsTrait::Yes)
    }
}

#[derive(Default)]
struct Header<'a> {
    declarations: String,
    definitions: String,
    /// The Rust text of each slot.
    slots: Vec<String>,
    /// The slot of each type, by its Rust spelling.
    types: HashMap<String, String>,
    defined: HashSet<&'a str>,
    layouts: Layouts<'a>,
}

impl<'a> Header<'a> {
    fn slot(&mut self, text: &str, ending: &str) -> String {
        self.slots.push(text.to_owned());
        format!("{SLOT}{}{ending}", self.slots.len() - 1)
    }

    fn comment(&mut self, comment: &str) -> String {
        match docs::convert(comment).strip_prefix("/// ") {
            Some(text) => format!("/// {}\n", self.slot(text, "_")),
            None => String::new(),
        }
    }

    fn fill(&self, code: &str) -> String {
        let mut pieces = code.split(SLOT);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once('_').unwrap_or_default();
            let index = number.trim_end_matches('x').parse().unwrap_or(usize::MAX);
            let text = self.slots.get(index).map_or("", String::as_str);
            let line = &filled[filled.rfind('\n').map_or(0, |end| end + 1)..];
            let indent = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
            filled += &text.replace('\n', &indent);
            filled += rest;
        }
        filled
    }

    /// Defines a record, after the records that it contains.
    fn define(&mut self, context: Context<'a>, definition: &'a Definition) {
        let Shape::Record(record) = &definition.shape else {
            return;
        };
        if !self.defined.insert(context.flat_name()) {
            return;
        }
        let layout = self.layouts.of(context, definition);
        let mut body = String::new();
        for member in &layout.members {
            let name = self.slot(&member.name, "_");
            if let Role::Field(field) | Role::Misaligned(field) = member.role {
                body += &self.comment(&field.doc);
            }
            let _ = match member.role {
                Role::Field(field) => {
                    self.require(context, &field.ty);
                    writeln!(body, "{};", self.declare(context, &field.ty, false, &name))
                }
                _ => writeln!(
                    body,
                    "{} {name}[{}];",
                    self.external("u8", 1, 1),
                    member.size
                ),
            };
        }
        let keyword = if record.is_union { "union" } else { "struct" };
        let (name, comment) = (
            self.record_name(context, keyword),
            self.comment(&definition.doc),
        );
        let (pack, align) = match layout.pack {
            Some(pack) => (pack.to_string(), String::new()),
            None => (String::new(), format!("alignas({})", definition.align)),
        };
        let _ = writeln!(
            self.definitions,
            "#pragma pack({pack})\n{comment}{keyword} {align} {name} {{\n{body}}};"
        );
    }

    /// Defines the record that `ty` holds by value, if any.
    fn require(&mut self, context: Context<'a>, ty: &'a Type) {
        match ty {
            Type::Array(element, _) => self.require(context, element),
            Type::Named(name) => {
                if let Some((context, definition)) = context.find(name) {
                    self.define(context, definition);
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, context: Context<'a>, function: &'a HostFunction, prefix: &str) {
        let Ok(prototype) = &function.prototype else {
            return;
        };
        let name = self.slot(context.flat_name(), "_");
        let symbol = format!("{prefix}{}", function.name.local);
        let symbol = self.slot(&symbol.escape_debug().to_string(), "_");
        let declaration = self.declare_function(context, prototype, &name);
        let comment = self.comment(&function.doc);
        let _ = writeln!(
            self.definitions,
            "extern \"C\" {{\n{comment}{declaration} asm(\"{symbol}\");\n}}"
        );
    }

    fn declare_function(
        &mut self,
        context: Context<'a>,
        prototype: &'a Prototype,
        name: &str,
    ) -> String {
        let mut taken = HashSet::new();
        let mut parameters = Vec::new();
        for (index, parameter) in prototype.parameters.iter().enumerate() {
            let name = words::fresh(words::parameter(&parameter.name, index), &mut taken);
            let name = self.slot(&name, "_");
            parameters.push(self.declare(context, &parameter.ty, false, &name));
        }
        parameters.extend(prototype.is_variadic.then(|| "...".to_owned()));
        self.declare(
            context,
            &prototype.result,
            false,
            &format!("{name}({})", parameters.join(", ")),
        )
    }

    /// The C declaration that gives `declarator` the type `ty`.
    fn declare(
        &mut self,
        context: Context<'a>,
        ty: &'a Type,
        is_const: bool,
        declarator: &str,
    ) -> String {
        let qualifier = if is_const { "const " } else { "" };
        let base = match ty {
            _ if context.is_void(ty) => "void".to_owned(),
            Type::Array(element, count) => {
                return self.declare(
                    context,
                    element,
                    is_const,
                    &format!("({declarator})[{count}]"),
                );
            }
            Type::Pointer { pointee, is_const } if !context.is_device_type() => {
                return self.declare(
                    context,
                    pointee,
                    *is_const,
                    &format!("*{qualifier}{declarator}"),
                );
            }
            Type::Callback(prototype) if !context.is_device_type() => {
                return self.declare_function(
                    context,
                    prototype,
                    &format!("(*{qualifier}{declarator})"),
                );
            }
            _ => self.type_name(context, ty),
        };
        format!("{qualifier}{base} {declarator}")
    }

    fn type_name(&mut self, context: Context<'a>, ty: &'a Type) -> String {
        if let Type::Named(name) = ty
            && let Some((
                context,
                Definition {
                    shape: Shape::Record(record),
                    ..
                },
            )) = context.find(name)
        {
            return self.record_name(context, if record.is_union { "union" } else { "struct" });
        }
        let align = self.layouts.traits(context, ty).align;
        let size = match ty {
            Type::Vector(element, count) => element.size() * count,
            Type::Dim3 => 12,
            _ => align,
        };
        self.external(&context.spell(ty), size, align)
    }

    fn record_name(&mut self, context: Context<'a>, keyword: &str) -> String {
        self.type_slot(context.flat_name(), "_", |slot| {
            format!("{keyword} {slot};\n")
        })
    }

    /// A stand-in for the Rust type `spelling`.
    fn external(&mut self, spelling: &str, size: u64, align: u64) -> String {
        self.type_slot(spelling, EXTERNAL, |slot| {
            format!("struct alignas({align}) {slot} {{ char bytes[{size}]; }};\n")
        })
    }

    fn type_slot(
        &mut self,
        spelling: &str,
        ending: &str,
        declare: impl Fn(&str) -> String,
    ) -> String {
        if let Some(slot) = self.types.get(spelling) {
            return slot.clone();
        }
        let slot = self.slot(spelling, ending);
        self.declarations += &declare(&slot);
        self.types.insert(spelling.to_owned(), slot.clone());
        slot
    }
}
