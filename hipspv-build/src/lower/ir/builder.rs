//! Writes new code.

use std::mem;

use spirv::{Decoration, MemoryAccess, Op, OpenclStd100Op as Cl, StorageClass};

use super::{Block, Globals, Id, Instruction, string_words};

const ALIGNED: u32 = MemoryAccess::ALIGNED.bits();

/// Appends instructions to a run of blocks.
pub(crate) struct Builder<'a> {
    pub globals: &'a mut Globals,
    locals: Vec<Instruction>,
    finished: Vec<Block>,
    current: Block,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(globals: &'a mut Globals, label: Id) -> Self {
        let current = Block {
            label,
            body: Vec::new(),
        };
        Self {
            globals,
            locals: Vec::new(),
            finished: Vec::new(),
            current,
        }
    }

    /// The local variables and the blocks that were written.
    pub(crate) fn finish(mut self) -> (Vec<Instruction>, Vec<Block>) {
        self.finished.push(self.current);
        (self.locals, self.finished)
    }

    /// The block that is being written.
    pub(crate) fn label(&self) -> Id {
        self.current.label
    }

    /// Starts the next block. The current one must have its terminator.
    pub(crate) fn start(&mut self, label: Id) {
        self.finished.push(mem::replace(
            &mut self.current,
            Block {
                label,
                body: Vec::new(),
            },
        ));
    }

    /// Ends the current block with a branch to `label`, and starts that block.
    pub(crate) fn fall_into(&mut self, label: Id) {
        self.effect(Op::Branch, &[label]);
        self.start(label);
    }

    pub(crate) fn push(&mut self, instruction: Instruction) {
        match instruction.op {
            Op::Variable => self.locals.push(instruction),
            _ => self.current.body.push(instruction),
        }
    }

    /// Writes an instruction that has a result.
    pub(crate) fn emit(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let id = self.globals.value(ty);
        self.push(Instruction::new(op, ty, id, args));
        id
    }

    /// Writes an instruction that has none.
    pub(crate) fn effect(&mut self, op: Op, args: &[u32]) {
        self.push(Instruction::new(op, 0, 0, args));
    }

    /// Makes the existing ID `id`, whose instruction is being replaced, stand for `value`.
    pub(crate) fn assign(&mut self, id: Id, value: Id) {
        self.globals.decorations_mut(id).clear();
        self.push(Instruction::new(
            Op::CopyObject,
            self.globals.type_of(value),
            id,
            &[value],
        ));
    }

    /// An operation whose result has the type of its left operand.
    pub(crate) fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.emit(op, self.globals.type_of(left), &[left, right])
    }

    /// An operation on an integer and a constant of the same type.
    pub(crate) fn with_constant(&mut self, op: Op, left: Id, right: u64) -> Id {
        let right = self.constant_like(left, right);
        self.binary(op, left, right)
    }

    /// A constant of the type of `model`: an integer, or a vector of them.
    pub(crate) fn constant_like(&mut self, model: Id, value: u64) -> Id {
        let ty = self.globals.type_of(model);
        let scalar = self.globals.int(self.lane_bits(ty), value);
        match self.globals.args_of(ty, Op::TypeVector) {
            Some(&[_, lanes]) => {
                self.globals
                    .intern(Op::ConstantComposite, ty, &vec![scalar; lanes as usize])
            }
            _ => scalar,
        }
    }

    /// The width of an integer type, or of a vector's elements.
    pub(crate) fn lane_bits(&self, ty: Id) -> u32 {
        let scalar = self
            .globals
            .args_of(ty, Op::TypeVector)
            .map_or(ty, |args| args[0]);
        self.globals
            .int_bits(scalar)
            .expect("the operand is an integer")
    }

    pub(crate) fn compare(&mut self, op: Op, left: Id, right: Id) -> Id {
        let mut ty = self.globals.bool_type();
        if let Some(&[_, lanes]) = self
            .globals
            .args_of(self.globals.type_of(left), Op::TypeVector)
        {
            ty = self.globals.intern(Op::TypeVector, 0, &[ty, lanes]);
        }
        self.emit(op, ty, &[left, right])
    }

    pub(crate) fn is_nonzero(&mut self, value: Id) -> Id {
        let zero = self.constant_like(value, 0);
        self.compare(Op::INotEqual, value, zero)
    }

    pub(crate) fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.emit(
            Op::Select,
            self.globals.type_of(then),
            &[condition, then, otherwise],
        )
    }

    /// The lesser of two unsigned integers.
    pub(crate) fn lesser(&mut self, left: Id, right: Id) -> Id {
        let is_less = self.compare(Op::ULessThan, left, right);
        self.select(is_less, left, right)
    }

    /// Sets the unsigned integer at `pointer` to `value`, if that is less.
    pub(crate) fn lower_to(&mut self, pointer: Id, value: Id) {
        let before = self.load(pointer);
        let after = self.lesser(before, value);
        self.store(pointer, after);
    }

    /// Truncates or zero-extends an integer.
    pub(crate) fn resize(&mut self, value: Id, bits: u32) -> Id {
        let ty = self.globals.int_type(bits);
        if self.globals.type_of(value) == ty {
            value
        } else {
            self.emit(Op::UConvert, ty, &[value])
        }
    }

    /// Calls a function of OpenCL's library.
    pub(crate) fn library(&mut self, function: Cl, ty: Id, args: &[Id]) -> Id {
        let library = self
            .globals
            .intern(Op::ExtInstImport, 0, &string_words("OpenCL.std"));
        self.emit(
            Op::ExtInst,
            ty,
            &[&[library, function as u32], args].concat(),
        )
    }

    /// Adds a local variable.
    pub(crate) fn local(&mut self, ty: Id) -> Id {
        let pointer = self.globals.pointer_type(StorageClass::Function, ty);
        self.emit(Op::Variable, pointer, &[StorageClass::Function as u32])
    }

    /// Adds a local variable, and stores `value` in it.
    pub(crate) fn local_with(&mut self, value: Id) -> Id {
        let local = self.local(self.globals.type_of(value));
        self.store(local, value);
        local
    }

    /// Adds a local variable that starts as a copy of the bytes at `source`.
    pub(crate) fn local_copy(&mut self, ty: Id, alignment: u64, source: Id) -> Id {
        let local = self.local(ty);
        self.globals
            .decorate(local, Decoration::Alignment, &[alignment as u32]);
        let size = self.globals.int(64, self.globals.size_of(ty));
        self.copy(local, source, size, alignment.min(8));
        local
    }

    pub(crate) fn copy(&mut self, target: Id, source: Id, size: Id, alignment: u64) {
        self.effect(
            Op::CopyMemorySized,
            &[target, source, size, ALIGNED, alignment as u32],
        );
    }

    pub(crate) fn load(&mut self, pointer: Id) -> Id {
        self.emit(Op::Load, self.globals.pointee_of(pointer), &[pointer])
    }

    /// Loads the three numbers of a built-in variable.
    pub(crate) fn axes(&mut self, variable: Id) -> [Id; 3] {
        let (vector, long) = (self.load(variable), self.globals.int_type(64));
        [0, 1, 2].map(|axis| self.emit(Op::CompositeExtract, long, &[vector, axis]))
    }

    pub(crate) fn store(&mut self, pointer: Id, value: Id) {
        self.effect(Op::Store, &[pointer, value]);
    }

    pub(crate) fn load_unaligned(&mut self, pointer: Id) -> Id {
        self.emit(
            Op::Load,
            self.globals.pointee_of(pointer),
            &[pointer, ALIGNED, 1],
        )
    }

    pub(crate) fn store_unaligned(&mut self, pointer: Id, value: Id) {
        self.effect(Op::Store, &[pointer, value, ALIGNED, 1]);
    }

    /// The same address as a pointer to `pointee`.
    pub(crate) fn point_to(&mut self, pointer: Id, pointee: Id) -> Id {
        match self.globals.pointer(self.globals.type_of(pointer)) {
            Some((class, current)) if current != pointee => {
                let ty = self.globals.pointer_type(class, pointee);
                self.emit(Op::Bitcast, ty, &[pointer])
            }
            _ => pointer,
        }
    }

    /// The address of element `index`, taking `pointer` for an array of `element`.
    pub(crate) fn element(&mut self, pointer: Id, element: Id, index: Id) -> Id {
        let first = self.point_to(pointer, element);
        self.binary(Op::PtrAccessChain, first, index)
    }

    /// The address of a `pointee` that lies `offset` bytes after `pointer`.
    pub(crate) fn at_offset(&mut self, pointer: Id, offset: u64, pointee: Id) -> Id {
        let (byte, offset) = (self.globals.int_type(8), self.globals.int(64, offset));
        let address = self.element(pointer, byte, offset);
        self.point_to(address, pointee)
    }

    pub(crate) fn address(&mut self, pointer: Id) -> Id {
        let ty = self.globals.int_type(64);
        self.emit(Op::ConvertPtrToU, ty, &[pointer])
    }

    /// Writes code that runs only if `condition` holds.
    pub(crate) fn when<T>(&mut self, condition: Id, body: impl FnOnce(&mut Self) -> T) -> T {
        let (then, after) = (self.globals.fresh_id(), self.globals.fresh_id());
        self.effect(Op::BranchConditional, &[condition, then, after]);
        self.start(then);
        let result = body(self);
        self.fall_into(after);
        result
    }

    /// Writes a loop that counts up from zero while `goes_on` holds, and returns the last count.
    pub(crate) fn count_while(
        &mut self,
        goes_on: impl FnOnce(&mut Self, Id) -> Id,
        body: impl FnOnce(&mut Self, Id),
    ) -> Id {
        let [head, inside, after] = [(); 3].map(|()| self.globals.fresh_id());
        let zero = self.globals.int(64, 0);
        let counter = self.local_with(zero);
        self.fall_into(head);
        let count = self.load(counter);
        let condition = goes_on(self, count);
        self.effect(Op::BranchConditional, &[condition, inside, after]);
        self.start(inside);
        body(self, count);
        let next = self.with_constant(Op::IAdd, count, 1);
        self.store(counter, next);
        self.effect(Op::Branch, &[head]);
        self.start(after);
        count
    }

    /// Writes a loop over the 64-bit numbers below `end`, of which there are none if it is negative.
    pub(crate) fn repeat(&mut self, end: Id, body: impl FnOnce(&mut Self, Id)) {
        self.count_while(
            |builder, index| builder.compare(Op::SLessThan, index, end),
            body,
        );
    }
}
