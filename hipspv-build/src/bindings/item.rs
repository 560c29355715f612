//! Anything that gets a name in the bindings.

use hipspv_format::target::Target;

use crate::interface::{
    Alias, Constant, Definition, HostFunction, Kernel, Name, Shape, Type, Value, Variable,
};
use crate::view::View;

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Kernel(&'a Kernel, Bounds),
    Variable(&'a Variable),
    Function(&'a HostFunction),
    Constant(&'a Constant),
    Alias(&'a Alias),
    Definition(&'a Definition),
}

/// The most threads that `__launch_bounds__` lets a block have. AMD's code objects record their own
/// limit, so the bindings need none for each AMD target.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// The highest limit of any target.
    pub any: Option<u32>,
    pub spirv: Option<u32>,
}

impl Bounds {
    pub(super) fn of(kernel: &Kernel, view: &View) -> Self {
        let is_spirv = *view == View::Device(Target::Spirv);
        Self {
            any: kernel.max_threads,
            spirv: kernel.max_threads.filter(|_| is_spirv),
        }
    }

    /// Combines the bounds from two sets of targets.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            any: self.any.zip(other.any).map(|(a, b)| a.max(b)),
            spirv: self.spirv.or(other.spirv),
        }
    }
}

/// Rust's namespaces: a type and a function may have the same name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Namespace {
    Types,
    Values,
}

impl<'a> Item<'a> {
    pub(super) fn name(self) -> &'a Name {
        match self {
            Self::Kernel(Kernel { name, .. }, _)
            | Self::Variable(Variable { name, .. })
            | Self::Function(HostFunction { name, .. })
            | Self::Constant(Constant { name, .. })
            | Self::Alias(Alias { name, .. })
            | Self::Definition(Definition { name, .. }) => name,
        }
    }

    /// The C++ name, with the parameter types of a kernel.
    pub(super) fn signature(self) -> String {
        match self {
            Self::Kernel(kernel, _) => format!("{}({})", kernel.name, kernel.signature.join(", ")),
            _ => self.name().to_string(),
        }
    }

    /// Why it cannot be used from Rust, if it cannot.
    pub(super) fn obstacle(self) -> Option<&'a str> {
        let obstacle = match self {
            Self::Kernel(kernel, _) => kernel.parameters.as_ref().err(),
            Self::Variable(variable) => variable.ty.as_ref().err(),
            Self::Function(function) => function.prototype.as_ref().err(),
            _ => None,
        };
        obstacle.map(String::as_str)
    }

    /// The namespaces in which it takes up its name.
    pub(super) fn namespaces(self) -> &'static [Namespace] {
        match self {
            // An enum is a tuple struct, whose constructor is a value.
            Self::Definition(Definition {
                shape: Shape::Enum(..),
                ..
            }) => &[Namespace::Types, Namespace::Values],
            Self::Definition(_) | Self::Alias(_) => &[Namespace::Types],
            _ => &[Namespace::Values],
        }
    }

    /// The types that appear in it.
    pub(super) fn types(self) -> Vec<&'a Type> {
        match self {
            Self::Kernel(kernel, _) => kernel
                .parameters
                .iter()
                .flatten()
                .map(|it| &it.ty)
                .collect(),
            Self::Variable(variable) => variable.ty.iter().collect(),
            Self::Function(function) => function
                .prototype
                .iter()
                .flat_map(|it| it.types())
                .collect(),
            Self::Constant(constant) => match &constant.value {
                Value::Integer(ty, _) => vec![ty],
                Value::Float(..) | Value::Text(_) => Vec::new(),
            },
            Self::Alias(alias) => vec![&alias.ty],
            Self::Definition(definition) => definition.fields().iter().map(|it| &it.ty).collect(),
        }
    }

    /// The structs, unions and enums that appear in it.
    pub(super) fn mentions(self) -> Vec<&'a Name> {
        let mut names = Vec::new();
        for ty in self.types() {
            ty.collect_names(&mut names);
        }
        names
    }
}
