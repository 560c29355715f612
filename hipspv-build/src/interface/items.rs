//! Walks the user's declarations and sorts them into an interface.

use std::collections::{HashMap, HashSet};

use super::clang::Cursor;
use super::clang::sys::*;
use super::digests::Digests;
use super::linking::{self, Attributes};
use super::types::Types;
use super::{Alias, Constant, HostFunction, Interface, Kernel, Name, Obstacle, Parameter};
use super::{Type, Variable, bounds, constants, names, scalars};

/// The declarations among `cursors` and in their namespaces and classes, apart from the members
/// of templates, which have no symbols until they are instantiated.
pub(super) fn declarations<'u>(cursors: &[Cursor<'u>]) -> Vec<Cursor<'u>> {
    let mut found = Vec::new();
    for &cursor in cursors {
        match cursor.kind() {
            CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_StructDecl
            | CXCursor_ClassDecl | CXCursor_UnionDecl => {
                found.extend(declarations(&cursor.children_where(Cursor::is_users)))
            }
            _ if is_in_template(cursor) => {}
            _ => found.push(cursor),
        }
    }
    found
}

/// The items that `declarations` make, and the declaration of each record among them.
pub(super) fn read<'u>(
    declarations: &[Cursor<'u>],
    types: Types<'u>,
) -> (Interface, HashMap<Name, Cursor<'u>>) {
    let mut reader = Reader {
        types,
        ..Reader::default()
    };
    for &cursor in declarations {
        match cursor.kind() {
            _ if linking::is_function(cursor) => reader.function(cursor),
            CXCursor_VarDecl => reader.variable(cursor),
            CXCursor_UnexposedDecl => reader.variable_template(cursor),
            CXCursor_EnumDecl if cursor.is_definition() => reader.enumeration(cursor),
            _ if scalars::is_alias(cursor) => reader.alias(cursor),
            _ => {}
        }
    }
    let mut interface = reader.interface;
    interface.definitions = reader.types.finish();
    interface.varies_by_view = reader.types.varies_by_view;
    (interface, reader.types.records)
}

#[derive(Default)]
struct Reader<'u> {
    interface: Interface,
    types: Types<'u>,
    /// The symbols of the kernels so far: an instance can be visited more than once.
    kernels: HashSet<String>,
    aliases: HashSet<Name>,
    digests: Digests<'u>,
}

impl<'u> Reader<'u> {
    fn function(&mut self, function: Cursor<'u>) {
        if !function.is_definition() {
            return self.declared(function);
        }
        if linking::is_external(function) && !function.is_inline() {
            self.interface.defines.push(function.symbol());
            let template = function.template().map(linking::template_name);
            self.interface.defines.extend(template);
        }
        let attributes = Attributes::of(function);
        if attributes.kernel {
            self.kernel(function);
        } else if linking::is_c_entry_point(function, attributes) {
            self.host_function(function);
        }
    }

    fn declared(&mut self, declaration: Cursor<'u>) {
        if linking::is_external(declaration) && declaration.definition().is_none() {
            self.interface.declares.push(declaration.symbol());
        }
    }

    fn kernel(&mut self, kernel: Cursor<'u>) {
        let symbol = kernel.symbol();
        if !self.kernels.insert(symbol.clone()) {
            return;
        }
        let name = names::of(kernel);
        let declared = parameters(kernel);
        let mut parameters = declared.iter().map(|it| self.parameter(*it)).collect();
        // Clang numbers some unnamed types as it emits them, so their symbols cannot be foretold.
        if name.local.contains(names::UNNAMED) && symbol.contains("$_") {
            parameters = Err("it involves a lambda or another type with no name".to_owned());
        }
        let signature = declared.iter().map(|it| names::of_type(it.ty())).collect();
        let digest = self.digests.kernel(kernel);
        self.interface.kernels.push(Kernel {
            name,
            symbol,
            doc: kernel.comment(),
            signature,
            parameters,
            max_threads: bounds::max_threads(kernel),
            is_internal: linking::is_internal(kernel),
            digest,
        });
    }

    fn parameter(&mut self, parameter: Cursor<'u>) -> Result<Parameter, Obstacle> {
        let name = parameter.spelling();
        match self.types.parameter(parameter.ty())? {
            Type::Callback(_) => Err("it takes a pointer to a device function".to_owned()),
            ty => Ok(Parameter { name, ty }),
        }
    }

    fn host_function(&mut self, function: Cursor<'u>) {
        let prototype = self.types.prototype(function.ty()).map(|mut prototype| {
            for (parameter, declared) in prototype.parameters.iter_mut().zip(parameters(function)) {
                parameter.name = declared.spelling();
            }
            prototype
        });
        self.interface.functions.push(HostFunction {
            name: names::of(function),
            doc: function.comment(),
            prototype,
        });
    }

    fn variable(&mut self, variable: Cursor<'u>) {
        let attributes = Attributes::of(variable);
        if attributes.shared {
            return;
        }
        let is_external = linking::is_external(variable);
        let is_state = attributes.device && is_external && !variable.ty().canonical().is_const();
        let value = variable.initializer().filter(|_| !is_state);
        let value = value.and_then(|_| constants::value(&mut self.types, variable));
        let is_constant = value.is_some();
        if let Some(value) = value {
            let (name, doc) = (names::of(variable), variable.comment());
            self.interface.constants.push(Constant { name, doc, value });
        }
        if !variable.is_definition() {
            return self.declared(variable);
        }
        if is_external {
            self.interface.defines.push(variable.symbol());
        }
        if attributes.device && !is_constant {
            let name = names::of(variable);
            let ty = match is_state {
                true => self.types.convert(variable.ty(), Some(&name)),
                false => Err("it is `static` or `const`, so the compiler may fold it away".into()),
            };
            self.interface.variables.push(Variable {
                name,
                symbol: variable.symbol(),
                doc: variable.comment(),
                ty,
            });
        }
    }

    /// libclang has no kind for a variable template, and gives its instances no symbols.
    fn variable_template(&mut self, declaration: Cursor<'u>) {
        let head = declaration.printed_head();
        let is_on_device = head.contains("((device))") || head.contains("((constant))");
        if head.starts_with("template <") && is_on_device {
            let name = names::of(declaration);
            self.interface.variables.push(Variable {
                symbol: name.to_string(),
                name,
                doc: String::new(),
                ty: Err("it is a variable template, whose instances libclang hides".into()),
            });
        }
    }

    fn enumeration(&mut self, declaration: Cursor<'u>) {
        if declaration.is_anonymous() {
            let constants = constants::of_unnamed_enum(declaration);
            self.interface.constants.extend(constants);
        } else {
            // Converting a type records its definition, if it can have one.
            let _ = self.types.convert(declaration.ty(), None);
        }
    }

    fn alias(&mut self, alias: Cursor<'u>) {
        let name = names::of(alias);
        let is_member = name.local.contains("::");
        if !is_member
            && self.aliases.insert(name.clone())
            && let Ok(ty) = self.types.convert(alias.aliased_type(), Some(&name))
            && !matches!(&ty, Type::Named(target) if *target == name)
        {
            let doc = alias.comment();
            self.interface.aliases.push(Alias { name, doc, ty });
        }
    }
}

fn parameters(function: Cursor<'_>) -> Vec<Cursor<'_>> {
    let indices = 0..function.parameter_count().unwrap_or(0) as u32;
    indices.map(|index| function.parameter(index)).collect()
}

fn is_in_template(cursor: Cursor<'_>) -> bool {
    let templates = CXCursor_FunctionTemplate..=CXCursor_ClassTemplatePartialSpecialization;
    let mut scopes = std::iter::successors(cursor.parent(), |scope| scope.parent());
    scopes.any(|scope| templates.contains(&scope.kind()))
}
