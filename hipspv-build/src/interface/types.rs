//! Turns clang's types into the model's, and collects the definitions that they mention.

use std::collections::{HashMap, HashSet};

use super::clang::sys::*;
use super::clang::{Cursor, Ty};
use super::scalars::{desugar, enum_integer, enumerators, scalar};
use super::{Definition, Name, Obstacle, Parameter, Prototype, Scalar, Shape, Type};
use super::{layout, names};

/// The types that one source's items mention.
#[derive(Default)]
pub(super) struct Types<'u> {
    definitions: Vec<Definition>,
    /// The declaration of each struct and union among them.
    pub records: HashMap<Name, Cursor<'u>>,
    /// Whether some layout is one that hosts and devices are known to disagree on.
    pub varies_by_view: bool,
    /// What has become of each struct, union and enum, by its identity.
    known: HashMap<usize, Result<Name, Obstacle>>,
    /// The identity of the type that has each name.
    owners: HashMap<Name, usize>,
    /// Records seen behind pointers. Reading them later keeps the recursion shallow.
    pointees: Vec<(Cursor<'u>, Name)>,
    /// The records that are not [`super::Record::is_plain`].
    not_plain: HashSet<Name>,
    wchar_is_unsigned: bool,
}

impl<'u> Types<'u> {
    /// No types yet, for a source that is parsed with the driver arguments `args`.
    pub(super) fn new(args: &[String]) -> Self {
        // libclang does not tell the sign of `wchar_t`. Arm's ABI makes it unsigned; Apple's does not.
        let is_arm_linux =
            |arg: &String| arg.starts_with("--target=aarch64") && arg.contains("linux");
        Self {
            wchar_is_unsigned: args.iter().any(is_arm_linux),
            ..Self::default()
        }
    }

    /// The model of `ty`. If that is an unnamed struct or union, it gets the name `hint`.
    pub(super) fn convert(&mut self, ty: Ty<'u>, hint: Option<&Name>) -> Result<Type, Obstacle> {
        self.convert_at(ty, hint, false)
    }

    /// The model of a parameter's type, in which an array or a function means a pointer.
    pub(super) fn parameter(&mut self, ty: Ty<'u>) -> Result<Type, Obstacle> {
        let plain = desugar(ty).unwrap_or_else(|_| ty.canonical());
        match plain.kind() {
            CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray => {
                Ok(self.pointer_to(plain.element(), ty.canonical().is_const()))
            }
            CXType_FunctionProto => Ok(self.pointer_to(plain, false)),
            _ => self.convert(ty, None),
        }
    }

    /// The model of a host function's type. Its parameters have no names.
    pub(super) fn prototype(&mut self, function: Ty<'u>) -> Result<Prototype, Obstacle> {
        let mut passed = |ty: Ty<'u>| {
            let converted = self.parameter(ty)?;
            if self.is_plain(ty, &converted) && !matches!(converted, Type::Array(..)) {
                return Ok(converted);
            }
            let ty = names::of_type(ty);
            Err(format!(
                "C++ and Rust pass `{ty}` differently; use a pointer"
            ))
        };
        let result = passed(function.result())?;
        let parameters = (0..function.parameter_count().unwrap_or(0) as u32).map(|index| {
            let (name, ty) = (String::new(), passed(function.parameter(index))?);
            Ok(Parameter { name, ty })
        });
        Ok(Prototype {
            result,
            parameters: parameters.collect::<Result<_, Obstacle>>()?,
            is_variadic: function.is_variadic(),
        })
    }

    /// Whether host functions pass `ty` in the registers that Rust would use for `converted`.
    pub(super) fn is_plain(&self, ty: Ty<'u>, converted: &Type) -> bool {
        match converted {
            Type::Scalar(Scalar::Half | Scalar::Bfloat16) => false,
            Type::Vector(Scalar::Half | Scalar::Bfloat16, _) => false,
            Type::Named(name) => !self.not_plain.contains(name),
            Type::Array(element, _) => {
                !matches!(ty.canonical().kind(), CXType_Vector | CXType_ExtVector)
                    && self.is_plain(ty.canonical().element(), element)
            }
            _ => true,
        }
    }

    /// The definitions of all the types converted so far.
    pub(super) fn finish(&mut self) -> Vec<Definition> {
        while let Some((declaration, name)) = self.pointees.pop() {
            // A pointee that cannot be described has no definition, which makes it `void`.
            let _ = self.define(declaration, name);
        }
        std::mem::take(&mut self.definitions)
    }

    fn convert_at(
        &mut self,
        ty: Ty<'u>,
        hint: Option<&Name>,
        is_pointee: bool,
    ) -> Result<Type, Obstacle> {
        let ty = match desugar(ty) {
            Ok(ty) => ty,
            Err(size_type) => return Ok(Type::Scalar(size_type)),
        };
        let unsupported = || format!("Rust has no type like `{}`", names::of_type(ty));
        self.varies_by_view |= matches!(
            ty.kind(),
            CXType_LongDouble | CXType_Int128 | CXType_UInt128
        );
        match ty.kind() {
            CXType_Void => Ok(Type::Void),
            CXType_Pointer | CXType_LValueReference | CXType_RValueReference => {
                Ok(self.pointer_to(ty.pointee(), false))
            }
            CXType_ConstantArray | CXType_Vector | CXType_ExtVector => {
                let element = self.convert_at(ty.element(), hint, is_pointee)?;
                // A native vector of three has room for four.
                let room = || ty.size()?.checked_div(ty.element().size()?);
                let count = room().or(ty.element_count()).ok_or_else(unsupported)?;
                Ok(Type::Array(Box::new(element), count))
            }
            CXType_Complex => Ok(Type::Array(Box::new(self.convert(ty.element(), None)?), 2)),
            CXType_WChar if self.wchar_is_unsigned => Ok(Type::Scalar(Scalar::Unsigned(4))),
            CXType_Record | CXType_Enum => {
                let declaration = ty.canonical().declaration().ok_or_else(unsupported)?;
                self.declared(declaration, hint, is_pointee)
            }
            _ => scalar(ty).map(Type::Scalar).ok_or_else(unsupported),
        }
    }

    fn pointer_to(&mut self, pointee: Ty<'u>, is_const: bool) -> Type {
        let canonical = pointee.canonical();
        if canonical.kind() == CXType_FunctionProto
            && let Ok(prototype) = self.prototype(desugar(pointee).unwrap_or(canonical))
        {
            return Type::Callback(Box::new(prototype));
        }
        Type::Pointer {
            pointee: Box::new(self.convert_at(pointee, None, true).unwrap_or(Type::Void)),
            is_const: is_const || canonical.is_const(),
        }
    }

    fn declared(
        &mut self,
        declaration: Cursor<'u>,
        hint: Option<&Name>,
        is_pointee: bool,
    ) -> Result<Type, Obstacle> {
        let is_enum = declaration.kind() == CXCursor_EnumDecl;
        if is_enum && (declaration.is_anonymous() || !declaration.is_users()) {
            return enum_integer(declaration).map(Type::Scalar);
        }
        match self.standard(declaration, is_pointee) {
            // Only a type that is used has a size. One with an unusual size is read like any other.
            Some(Type::Vector(element, count))
                if declaration
                    .ty()
                    .size()
                    .is_some_and(|it| it != element.size() * count) => {}
            Some(standard) => return Ok(standard),
            None => {}
        }
        // A handle such as `hipStream_t`, or an object such as a `std::string`, is not for reading.
        let is_data = || declaration.template().is_some() && !layout::has_own_copying(declaration);
        if is_pointee && !declaration.is_users() && !is_data() {
            return Ok(Type::Void);
        }
        let identity = declaration.ty().identity();
        if let Some(known) = self.known.get(&identity) {
            return known.clone().map(Type::Named);
        }
        let name = match hint {
            Some(hint) if declaration.is_anonymous() => hint.clone(),
            _ => names::of(declaration),
        };
        if name.local.contains(names::UNNAMED) {
            return Err("it involves a lambda or another type with no name".to_owned());
        }
        if *self.owners.entry(name.clone()).or_insert(identity) != identity {
            return Err(format!("two different types are called `{name}`"));
        }
        if is_pointee {
            self.pointees.push((declaration, name.clone()));
            return Ok(Type::Named(name));
        }
        self.define(declaration, name).map(Type::Named)
    }

    /// The library types that have a counterpart in Rust or in the shim.
    fn standard(&mut self, declaration: Cursor<'u>, is_pointee: bool) -> Option<Type> {
        let pair = |scalar| Some(Type::Vector(scalar, 2));
        let element = || declaration.template_argument_type(0);
        let count = || declaration.template_argument_unsigned(1);
        match declaration.spelling().as_str() {
            _ if declaration.is_users() => None,
            "__half" => Some(Type::Scalar(Scalar::Half)),
            "__half2" => pair(Scalar::Half),
            "__hip_bfloat16" | "hip_bfloat16" => Some(Type::Scalar(Scalar::Bfloat16)),
            "__hip_bfloat162" => pair(Scalar::Bfloat16),
            "dim3" => Some(Type::Dim3),
            "HIP_vector_type" => Some(Type::Vector(scalar(element().canonical())?, count())),
            "array" if names::of(declaration).local.starts_with("std::array<") && count() > 0 => {
                let element = self.convert_at(element(), None, is_pointee).ok()?;
                Some(Type::Array(Box::new(element), count()))
            }
            _ => None,
        }
    }

    fn define(&mut self, declaration: Cursor<'u>, name: Name) -> Result<Name, Obstacle> {
        let identity = declaration.ty().identity();
        if let Some(known) = self.known.get(&identity) {
            return known.clone();
        }
        // A callback in a record may take the record itself.
        self.known.insert(identity, Ok(name.clone()));
        let outcome = self.definition(declaration, name).map(|definition| {
            if matches!(&definition.shape, Shape::Record(record) if !record.is_plain) {
                self.not_plain.insert(definition.name.clone());
            }
            let name = definition.name.clone();
            self.definitions.push(definition);
            name
        });
        self.known.insert(identity, outcome.clone());
        outcome
    }

    fn definition(&mut self, declaration: Cursor<'u>, name: Name) -> Result<Definition, Obstacle> {
        let ty = declaration.ty().canonical();
        let (Some(size), Some(align)) = (ty.size(), ty.align()) else {
            return Err(format!("`{name}` is not defined"));
        };
        let declaration = declaration.definition().unwrap_or(declaration);
        let shape = if declaration.kind() == CXCursor_EnumDecl {
            Shape::Enum(enum_integer(declaration)?, enumerators(declaration))
        } else {
            self.records.insert(name.clone(), declaration);
            Shape::Record(layout::read(self, declaration, &name)?)
        };
        self.varies_by_view |= !declaration.is_users();
        Ok(Definition {
            name,
            doc: doc(declaration),
            size,
            align,
            shape,
        })
    }
}

/// The doc comment of a declaration, unless it is from a system header.
pub(super) fn doc(declaration: Cursor<'_>) -> String {
    let comment = declaration.is_users().then(|| declaration.comment());
    comment.unwrap_or_default()
}
