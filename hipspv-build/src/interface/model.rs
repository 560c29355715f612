//! The interface as plain data.

use std::collections::BTreeMap;
use std::fmt;

/// What one view of a source declares outside system headers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Interface {
    /// The source does not compile, so it has no items.
    pub has_errors: bool,
    /// It defines host functions or variables that other code can link to, or runs code at startup.
    pub has_host_code: bool,
    /// That code depends on `warpSize`.
    pub host_uses_warp_size: bool,
    /// It includes system headers other than HIP's and clang's freestanding ones.
    pub uses_system_headers: bool,
    /// Another view, with the same defines, might have another interface.
    pub varies_by_view: bool,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    pub functions: Vec<HostFunction>,
    pub constants: Vec<Constant>,
    pub aliases: Vec<Alias>,
    /// The user's enums, and every struct and union that another item mentions.
    pub definitions: Vec<Definition>,
    /// The symbols that it defines for other sources, and the templates that it has instances of.
    pub defines: Vec<String>,
    /// The symbols and templates that it declares without defining.
    pub declares: Vec<String>,
}

impl Interface {
    /// Whether there is no kernel, device variable or host code.
    pub(crate) fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.variables.is_empty() && !self.has_host_code
    }
}

/// A qualified C++ name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    /// The namespaces around it, apart from anonymous and inline ones.
    pub namespace: Vec<String>,
    /// The rest, with enclosing classes and template arguments: `Tile<float, 4>::Row`.
    pub local: String,
}

/// Why an item cannot be used from Rust, as a clause.
pub(crate) type Obstacle = String;

/// A `__global__` function, or an instance of a template of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kernel {
    pub name: Name,
    pub symbol: String,
    pub doc: String,
    /// The C++ types of the parameters, which tell overloads apart.
    pub signature: Vec<String>,
    pub parameters: Result<Vec<Parameter>, Obstacle>,
    /// The first argument of `__launch_bounds__`.
    pub max_threads: Option<u32>,
    /// Whether it has internal linkage, so that other sources may reuse its name.
    pub is_internal: bool,
    /// A digest of the definition, equal in sources that make the same of one header.
    pub digest: String,
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    pub name: Name,
    pub symbol: String,
    pub doc: String,
    pub ty: Result<Type, Obstacle>,
}

/// An `extern "C"` host function that the source defines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostFunction {
    pub name: Name,
    pub doc: String,
    pub prototype: Result<Prototype, Obstacle>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prototype {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    /// Empty if it has none.
    pub name: String,
    pub ty: Type,
}

/// A constant variable, an enumerator of an unnamed enum, or a macro that stands for a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constant {
    pub name: Name,
    pub doc: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// A value of an integer type, `bool` or an enum.
    Integer(Type, i128),
    /// The bits of the value as an `f64`: JSON has no infinity or NaN.
    Float(Scalar, u64),
    Text(String),
}

/// A `typedef` or `using` declaration.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alias {
    pub name: Name,
    pub doc: String,
    pub ty: Type,
}

/// A type, with typedefs resolved and sizes as the view has them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// `void`, or a pointee that Rust cannot describe.
    Void,
    Scalar(Scalar),
    /// One of HIP's vector types, such as `float4` or `__half2`.
    Vector(Scalar, u64),
    Dim3,
    /// A pointer or a reference.
    Pointer {
        pointee: Box<Type>,
        is_const: bool,
    },
    /// A pointer to a function.
    Callback(Box<Prototype>),
    Array(Box<Type>, u64),
    /// A struct, union or enum. Behind a pointer it may lack a [`Definition`].
    Named(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    /// A signed integer of so many bytes.
    Signed(u64),
    Unsigned(u64),
    /// `ptrdiff_t` or `intptr_t`.
    Isize,
    /// `size_t` or `uintptr_t`.
    Usize,
    Half,
    Bfloat16,
    Float,
    Double,
}

/// A struct, union or enum.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Definition {
    pub name: Name,
    pub doc: String,
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Record(Record),
    Enum(Scalar, Vec<Enumerator>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub is_union: bool,
    /// Whether host functions pass it as C would pass a struct with these fields.
    pub is_plain: bool,
    /// Its own fields and those of its bases, by offset.
    pub fields: Vec<Field>,
    /// What its initialisers and default constructor make, if that is a constant.
    pub default: Option<Image>,
}

/// The bytes of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Image {
    /// The bytes that are not zero, by offset. The bytes that `repeats` fill in are left out.
    pub bytes: BTreeMap<u64, u8>,
    /// An array inside another comes before it.
    pub repeats: Vec<Repeat>,
}

/// An array whose first element, of `stride` bytes, stands for them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Repeat {
    pub start: u64,
    pub stride: u64,
    pub end: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    pub bit_offset: u64,
    /// The size of the field, or the width of a bit-field.
    pub bits: u64,
    pub is_bit_field: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Enumerator {
    pub name: String,
    pub doc: String,
    pub value: i128,
}

impl Scalar {
    /// The size in bytes, which is also the alignment on every supported host.
    pub(crate) fn size(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Half | Self::Bfloat16 => 2,
            Self::Float => 4,
            Self::Isize | Self::Usize | Self::Double => 8,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Isize)
    }
}

impl Definition {
    /// The fields of a record; none for an enum.
    pub(crate) fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Record(record) => &record.fields,
            Shape::Enum(..) => &[],
        }
    }

    /// The default value of a record, if it is known; none for an enum.
    pub(crate) fn default(&self) -> Option<&Image> {
        match &self.shape {
            Shape::Record(record) => record.default.as_ref(),
            Shape::Enum(..) => None,
        }
    }
}

impl Prototype {
    /// The types of the parameters and of the result.
    pub(crate) fn types(&self) -> impl Iterator<Item = &Type> {
        let parameters = self.parameters.iter().map(|parameter| &parameter.ty);
        parameters.chain([&self.result])
    }
}

impl Type {
    /// Adds the structs, unions and enums that this is made of or points to.
    pub(crate) fn collect_names<'a>(&'a self, names: &mut Vec<&'a Name>) {
        match self {
            Self::Named(name) => names.push(name),
            Self::Pointer { pointee: inner, .. } | Self::Array(inner, _) => {
                inner.collect_names(names)
            }
            Self::Callback(prototype) => prototype.types().for_each(|ty| ty.collect_names(names)),
            Self::Void | Self::Scalar(_) | Self::Vector(..) | Self::Dim3 => {}
        }
    }

    /// An array of bytes, for data that Rust cannot describe.
    pub(crate) fn bytes(size: u64) -> Self {
        Self::Array(Box::new(Self::Scalar(Scalar::Unsigned(1))), size)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for namespace in &self.namespace {
            write!(f, "{namespace}::")?;
        }
        f.write_str(&self.local)
    }
}
