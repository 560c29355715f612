//! Looks up types, and spells them in Rust.

use std::collections::{HashMap, HashSet};

use crate::bindings::item::{Item, Namespace};
use crate::bindings::merge::Merged;
use crate::bindings::name::{Contents, Placed};
use crate::bindings::words;
use crate::interface::{Definition, Name, Parameter, Prototype, Scalar, Type};

/// The names of local variables in the flat module. An enum with one of these names would turn the
/// variable into a pattern.
const LOCAL_VARIABLES: &str = "at bit bits bytes f is_signed it other s sign state value values";

/// A type's name, and its source if other sources have another type of that name.
type Key<'a> = (Option<usize>, &'a Name);

/// The types and host functions of a library.
pub(super) struct Table<'a> {
    contents: &'a Contents<'a>,
    types: HashMap<Key<'a>, (&'a Placed<'a>, &'a Definition)>,
    device_types: HashSet<Key<'a>>,
    /// The name in the flat module of each type and host function.
    flat_names: HashMap<(Key<'a>, Namespace), String>,
}

/// A place in the bindings from which types are named.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub table: &'a Table<'a>,
    /// The item that is being written.
    pub placed: &'a Placed<'a>,
    is_flat: bool,
}

fn key<'a>(placed: &Placed<'a>) -> Key<'a> {
    let entry = placed.entry;
    (entry.is_scoped.then_some(entry.source), entry.item.name())
}

impl<'a> Table<'a> {
    pub(super) fn new(contents: &'a Contents<'a>) -> Self {
        let mut table = Self {
            contents,
            types: HashMap::new(),
            device_types: HashSet::new(),
            flat_names: HashMap::new(),
        };
        let mut taken = LOCAL_VARIABLES.split(' ').map(String::from).collect();
        for placed in table.flat_items() {
            let mut word = placed.path().replace("r#", "").replace("::", "_");
            match placed.entry.item {
                Item::Definition(it) => drop(table.types.insert(key(placed), (placed, it))),
                // An `extern` block takes only ASCII names.
                _ => word = word.replace(|it: char| !it.is_ascii(), "_"),
            }
            let flat = words::fresh(words::type_identifier(&word), &mut taken);
            table
                .flat_names
                .insert((key(placed), placed.entry.item.namespaces()[0]), flat);
        }
        for (index, source) in contents.sources.iter().enumerate() {
            for name in &source.device_types {
                let placed = table.find(index, name).map(|(placed, _)| key(placed));
                table.device_types.extend(placed);
            }
        }
        table
    }

    /// The items that are defined in the flat module.
    pub(super) fn flat_items(&self) -> impl Iterator<Item = &'a Placed<'a>> + use<'a> {
        let items = self.contents.items.iter();
        items.filter(|it| matches!(it.entry.item, Item::Definition(_) | Item::Function(_)))
    }

    pub(super) fn flat_name(&self, placed: &Placed<'a>) -> &str {
        &self.flat_names[&(key(placed), placed.entry.item.namespaces()[0])]
    }

    fn find(&self, source: usize, name: &'a Name) -> Option<(&'a Placed<'a>, &'a Definition)> {
        let found = self.types.get(&(Some(source), name));
        found.or(self.types.get(&(None, name))).copied()
    }
}

impl<'a> Context<'a> {
    /// Where `placed` is in the tree of public modules.
    pub(super) fn at(table: &'a Table<'a>, placed: &'a Placed<'a>) -> Self {
        let is_flat = false;
        Self {
            table,
            placed,
            is_flat,
        }
    }

    /// Where `placed` is defined in the flat module.
    pub(super) fn flat(table: &'a Table<'a>, placed: &'a Placed<'a>) -> Self {
        let is_flat = true;
        Self {
            table,
            placed,
            is_flat,
        }
    }

    pub(super) fn source(self) -> &'a Merged<'a> {
        &self.table.contents.sources[self.placed.entry.source]
    }

    /// The item's name in the flat module.
    pub(super) fn flat_name(self) -> &'a str {
        self.table.flat_name(self.placed)
    }

    /// Whether the item is a type whose pointers point to device memory.
    pub(super) fn is_device_type(self) -> bool {
        matches!(self.placed.entry.item, Item::Definition(_))
            && self.table.device_types.contains(&key(self.placed))
    }

    /// The type called `name` in the item's source, and the context of its definition.
    pub(super) fn find(self, name: &'a Name) -> Option<(Self, &'a Definition)> {
        let (placed, definition) = self.table.find(self.placed.entry.source, name)?;
        Some((Self::flat(self.table, placed), definition))
    }

    /// A path from the top of the bindings, as this item's module must write it.
    pub(super) fn top_level(self, path: &str) -> String {
        "super::".repeat(self.placed.modules.len()) + path
    }

    /// Whether a pointer to `pointee` has to be an untyped pointer in Rust.
    pub(super) fn is_void(self, pointee: &'a Type) -> bool {
        match pointee {
            Type::Named(name) => self.find(name).is_none(),
            Type::Array(element, _) => self.is_void(element),
            _ => *pointee == Type::Void,
        }
    }

    /// How the item writes `ty` in Rust. Pointers are raw pointers only in host functions, and in
    /// types that only host functions use.
    pub(super) fn spell(self, ty: &'a Type) -> String {
        let is_hosts = || self.is_flat && !self.is_device_type();
        match ty {
            Type::Pointer { pointee, is_const } if is_hosts() => {
                let access = if *is_const { "const" } else { "mut" };
                format!("*{access} {}", self.spell(pointee))
            }
            Type::Callback(prototype) if is_hosts() => {
                let (parameters, result) = self.spell_prototype(prototype, |_, _| String::new());
                let parameters = parameters.join(", ");
                format!("::core::option::Option<unsafe extern \"C\" fn({parameters}){result}>")
            }
            Type::Scalar(Scalar::Half) => "::hipspv::Half".to_owned(),
            Type::Scalar(Scalar::Bfloat16) => "::hipspv::Bfloat16".to_owned(),
            Type::Scalar(scalar) => words::scalar_name(*scalar),
            Type::Vector(Scalar::Half, _) => "::hipspv::Half2".to_owned(),
            Type::Vector(Scalar::Bfloat16, _) => "::hipspv::Bfloat162".to_owned(),
            Type::Vector(element, count) => {
                format!("::hipspv::vector::{}", words::vector_name(*element, *count))
            }
            Type::Dim3 => "::hipspv::Dim3".to_owned(),
            Type::Pointer { pointee, .. } => {
                format!("::hipspv::DevicePtr<{}>", self.spell(pointee))
            }
            Type::Callback(_) => format!("::hipspv::DevicePtr<{}>", self.spell(&Type::Void)),
            Type::Array(element, count) if !self.is_void(element) => {
                format!("[{}; {count}]", self.spell(element))
            }
            Type::Named(name) if !self.is_void(ty) => self.path_to(name),
            _ => "::core::ffi::c_void".to_owned(),
        }
    }

    /// The parameters of a host function, each preceded by its `label`, and the function's
    /// `-> Result`.
    pub(super) fn spell_prototype(
        self,
        prototype: &'a Prototype,
        mut label: impl FnMut(usize, &Parameter) -> String,
    ) -> (Vec<String>, String) {
        let parameters = prototype.parameters.iter().enumerate();
        let parameters = parameters.map(|(index, it)| label(index, it) + &self.spell(&it.ty));
        let rest = prototype.is_variadic.then(|| "...".to_owned());
        let result = match &prototype.result {
            Type::Void => String::new(),
            ty => format!(" -> {}", self.spell(ty)),
        };
        (parameters.chain(rest).collect(), result)
    }

    fn path_to(self, name: &'a Name) -> String {
        let target = self.find(name).map_or(self, |(target, _)| target);
        if self.is_flat {
            target.flat_name().to_owned()
        } else if target.placed.modules == self.placed.modules {
            target.placed.identifier.clone()
        } else {
            self.top_level(&target.placed.path())
        }
    }
}
