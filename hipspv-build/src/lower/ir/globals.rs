//! All that is outside function bodies: types, constants, variables, and what is known of each ID.

use std::collections::{BTreeMap, HashMap};

use spirv::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use super::{Id, Instruction, string_words};

#[derive(Clone, Default)]
struct Entry {
    ty: Id,
    definition: Option<Instruction>,
    /// Each decoration, followed by its operands.
    decorations: Vec<Vec<u32>>,
}

/// The module's table of IDs.
#[derive(Default)]
pub(crate) struct Globals {
    entries: Vec<Entry>,
    interned: HashMap<Instruction, Id>,
    pub names: BTreeMap<Id, String>,
    /// What the compiler gave external linkage. The linkage itself is not written back.
    pub exported: Vec<Id>,
}

impl Globals {
    pub(super) fn with_bound(bound: Id) -> Self {
        Self {
            entries: vec![Entry::default(); bound as usize],
            ..Self::default()
        }
    }

    /// One more than the highest ID.
    pub(crate) fn bound(&self) -> Id {
        self.entries.len() as Id
    }

    /// An ID for a block or function.
    pub(crate) fn fresh_id(&mut self) -> Id {
        self.value(0)
    }

    /// An ID for a value of type `ty`.
    pub(crate) fn value(&mut self, ty: Id) -> Id {
        self.entries.push(Entry {
            ty,
            ..Entry::default()
        });
        self.bound() - 1
    }

    /// An ID with the type and the decorations of `original`.
    pub(crate) fn value_like(&mut self, original: Id) -> Id {
        let id = self.value(self.type_of(original));
        *self.decorations_mut(id) = self.decorations(original).to_vec();
        id
    }

    pub(crate) fn type_of(&self, value: Id) -> Id {
        self.entries[value as usize].ty
    }

    pub(crate) fn set_type(&mut self, value: Id, ty: Id) {
        self.entries[value as usize].ty = ty;
    }

    /// The type, constant or variable of this ID; nothing for what a function defines.
    pub(crate) fn get(&self, id: Id) -> Option<&Instruction> {
        self.entries.get(id as usize)?.definition.as_ref()
    }

    /// The operands of `id`, if it is defined by `op`.
    pub(crate) fn args_of(&self, id: Id, op: Op) -> Option<&[u32]> {
        self.get(id).filter(|it| it.op == op).map(|it| &it.args[..])
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Instruction> {
        self.entries
            .iter()
            .filter_map(|entry| entry.definition.as_ref())
    }

    /// Sets or replaces the definition of an ID.
    pub(crate) fn define(&mut self, definition: Instruction) {
        let id = definition.id;
        if let Some(old) = self.entries[id as usize].definition.take() {
            let key = Instruction { id: 0, ..old };
            if self.interned.get(&key) == Some(&id) {
                self.interned.remove(&key);
            }
        }
        // Structs of the same members may differ in packing, and variables are all distinct.
        if !matches!(definition.op, Op::TypeStruct | Op::Variable) {
            self.interned
                .entry(Instruction {
                    id: 0,
                    ..definition.clone()
                })
                .or_insert(id);
        }
        self.set_type(id, definition.ty);
        self.entries[id as usize].definition = Some(definition);
    }

    /// Makes the unused ID `to` all that `from` is, but for its name.
    pub(super) fn copy_definition(&mut self, from: Id, to: Id) {
        let mut entry = self.entries[from as usize].clone();
        entry.definition.iter_mut().for_each(|it| it.id = to);
        self.entries[to as usize] = entry;
        self.interned.retain(|_, id| *id != to);
        self.names.remove(&to);
    }

    /// Finds or adds a type or constant.
    pub(crate) fn intern(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let key = Instruction::new(op, ty, 0, args);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.fresh_id();
        self.define(Instruction { id, ..key });
        id
    }

    pub(crate) fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, 0, &[])
    }

    pub(crate) fn int_type(&mut self, bits: u32) -> Id {
        self.intern(Op::TypeInt, 0, &[bits, 0])
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, 0, &[class as u32, pointee])
    }

    pub(crate) fn array_type(&mut self, element: Id, length: u64) -> Id {
        let length = self.int(64, length);
        self.intern(Op::TypeArray, 0, &[element, length])
    }

    /// The integer constant that has the low `bits` of `value`.
    pub(crate) fn int(&mut self, bits: u32, value: u64) -> Id {
        let ty = self.int_type(bits);
        let value = value & (u64::MAX >> (64 - bits));
        let words = [value as u32, (value >> 32) as u32];
        self.intern(Op::Constant, ty, &words[..bits.div_ceil(32) as usize])
    }

    /// A constant array of integers.
    pub(crate) fn int_array(&mut self, bits: u32, values: &[u64]) -> Id {
        let element = self.int_type(bits);
        let ty = self.array_type(element, values.len() as u64);
        let elements: Vec<Id> = values.iter().map(|&value| self.int(bits, value)).collect();
        self.intern(Op::ConstantComposite, ty, &elements)
    }

    /// Adds a variable.
    pub(crate) fn variable(&mut self, class: StorageClass, ty: Id, value: Option<Id>) -> Id {
        let pointer = self.pointer_type(class, ty);
        let args: Vec<u32> = [class as u32].into_iter().chain(value).collect();
        self.intern(Op::Variable, pointer, &args)
    }

    /// Adds a read-only variable that holds `value`.
    pub(crate) fn constant_variable(&mut self, value: Id) -> Id {
        let id = self.variable(
            StorageClass::UniformConstant,
            self.type_of(value),
            Some(value),
        );
        self.decorate(id, Decoration::Constant, &[]);
        id
    }

    /// The width of `ty`, if it is an integer type.
    pub(crate) fn int_bits(&self, ty: Id) -> Option<u32> {
        self.args_of(ty, Op::TypeInt).map(|args| args[0])
    }

    /// The bits of `id`, if it is a scalar constant.
    pub(crate) fn int_value(&self, id: Id) -> Option<u64> {
        let constant = self.get(id)?;
        match (constant.op, &constant.args[..]) {
            (Op::ConstantNull | Op::ConstantFalse, _) => Some(0),
            (Op::ConstantTrue, _) => Some(1),
            (Op::Constant, [low]) => Some(u64::from(*low)),
            (Op::Constant, [low, high, ..]) => Some(u64::from(*high) << 32 | u64::from(*low)),
            _ => None,
        }
    }

    /// Where `ty` points and to what, if it is a pointer type.
    pub(crate) fn pointer(&self, ty: Id) -> Option<(StorageClass, Id)> {
        let args = self.args_of(ty, Op::TypePointer)?;
        Some((StorageClass::from_u32(args[0])?, args[1]))
    }

    pub(crate) fn is_pointer(&self, value: Id) -> bool {
        self.pointer(self.type_of(value)).is_some()
    }

    /// The type that the pointer `value` points to.
    pub(crate) fn pointee_of(&self, value: Id) -> Id {
        self.pointer(self.type_of(value))
            .expect("only pointers are dereferenced")
            .1
    }

    /// Whether `id` is a variable of the module in `class`.
    pub(crate) fn is_variable_in(&self, id: Id, class: StorageClass) -> bool {
        self.args_of(id, Op::Variable)
            .is_some_and(|args| args[0] == class as u32)
    }

    pub(crate) fn name(&self, id: Id) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    pub(crate) fn decorations(&self, id: Id) -> &[Vec<u32>] {
        &self.entries[id as usize].decorations
    }

    pub(crate) fn decorations_mut(&mut self, id: Id) -> &mut Vec<Vec<u32>> {
        &mut self.entries[id as usize].decorations
    }

    /// The operands of each decoration of one kind on `id`.
    pub(crate) fn decorated(&self, id: Id, kind: Decoration) -> impl Iterator<Item = &[u32]> {
        let all = self.decorations(id).iter();
        all.filter(move |words| words[0] == kind as u32)
            .map(|words| &words[1..])
    }

    pub(crate) fn has(&self, id: Id, kind: Decoration) -> bool {
        self.decorated(id, kind).next().is_some()
    }

    pub(crate) fn has_attribute(
        &self,
        id: Id,
        attribute: spirv::FunctionParameterAttribute,
    ) -> bool {
        self.decorated(id, Decoration::FuncParamAttr)
            .any(|args| args == [attribute as u32])
    }

    /// Which of the device's built-in variables `id` is.
    pub(crate) fn built_in(&self, id: Id) -> Option<BuiltIn> {
        BuiltIn::from_u32(self.decorated(id, Decoration::BuiltIn).next()?[0])
    }

    /// Finds or declares a built-in variable: a number about subgroups, or one with three axes.
    pub(crate) fn built_in_variable(&mut self, which: BuiltIn) -> Id {
        if let Some(id) = (1..self.bound()).find(|&id| self.built_in(id) == Some(which)) {
            return id;
        }
        let ty = if (BuiltIn::SubgroupSize..=BuiltIn::SubgroupLocalInvocationId).contains(&which) {
            self.int_type(32)
        } else {
            let long = self.int_type(64);
            self.intern(Op::TypeVector, 0, &[long, 3])
        };
        let variable = self.variable(StorageClass::Input, ty, None);
        let mut linkage = string_words(&format!("__spirv_BuiltIn{which:?}"));
        linkage.push(LinkageType::Import as u32);
        self.decorate(variable, Decoration::LinkageAttributes, &linkage);
        self.decorate(variable, Decoration::BuiltIn, &[which as u32]);
        self.decorate(variable, Decoration::Constant, &[]);
        variable
    }

    /// Whether `id` is declared here and would have to be defined elsewhere.
    pub(crate) fn is_imported(&self, id: Id) -> bool {
        self.has(id, Decoration::LinkageAttributes) && !self.has(id, Decoration::BuiltIn)
    }

    pub(crate) fn decorate(&mut self, id: Id, kind: Decoration, args: &[u32]) {
        self.decorations_mut(id)
            .push([&[kind as u32], args].concat());
    }

    /// Gives `id` a name that runtimes can look for.
    pub(crate) fn export(&mut self, id: Id, name: &str) {
        let mut args = string_words(name);
        args.push(LinkageType::Export as u32);
        self.decorate(id, Decoration::LinkageAttributes, &args);
    }
}
