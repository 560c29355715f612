//! From an [`Ir`] to words.

use spirv::{
    AddressingModel, Capability, ExecutionModel, FunctionControl, MemoryModel, Op, StorageClass,
};

use super::{Function, Globals, Id, Instruction, Ir, Substitution, string_words};
use crate::lower::Error;

/// The capability that each scalar type needs. These are declared only for types that are
/// written, since a device without half or double refuses a module that asks for them.
const SCALARS: [(Op, u32, Capability); 5] = [
    (Op::TypeInt, 8, Capability::Int8),
    (Op::TypeInt, 16, Capability::Int16),
    (Op::TypeInt, 64, Capability::Int64),
    (Op::TypeFloat, 16, Capability::Float16),
    (Op::TypeFloat, 64, Capability::Float64),
];

impl Ir {
    /// Encodes the module, without the types, constants and variables that nothing uses.
    pub(crate) fn write(mut self) -> Result<Vec<u8>, Error> {
        let mut code = Vec::new();
        for mut function in std::mem::take(&mut self.functions) {
            function.sort_blocks();
            let mut control = FunctionControl::empty();
            control.set(
                FunctionControl::DONT_INLINE,
                self.never_inlined.contains(&function.id),
            );
            flatten(function, control, &mut self.globals, &mut code);
        }
        self.give_inputs_short_ids(&mut code);
        let globals = &self.globals;
        let (used, defined) = self.needed_by(&code);
        let mut referred = used.iter().copied().chain(&code).flat_map(references);
        if referred.any(|id| defined.get(id as usize) != Some(&true)) {
            return Err(Error::Malformed("it uses a value that it does not define"));
        }

        let mut out = Output(vec![
            spirv::MAGIC_NUMBER,
            self.version,
            0,
            globals.bound(),
            0,
        ]);
        self.write_preamble(&used, &mut out);
        for (&id, name) in globals
            .names
            .iter()
            .filter(|(id, _)| defined[**id as usize])
        {
            out.put(Op::Name, &[&[id], &string_words(name)]);
        }
        for id in (1..globals.bound()).filter(|&id| defined[id as usize]) {
            globals
                .decorations(id)
                .iter()
                .for_each(|words| out.put(Op::Decorate, &[&[id], words]));
        }
        for instruction in used
            .into_iter()
            .filter(|it| it.op != Op::ExtInstImport)
            .chain(&code)
        {
            out.put_instruction(globals, instruction);
        }
        Ok(out.0.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    /// The definitions to write with `code`, and for each ID whether either defines it.
    fn needed_by(&self, code: &[Instruction]) -> (Vec<&Instruction>, Vec<bool>) {
        let roots = code.iter().flat_map(references);
        let used = (self.globals).closure(roots.chain(self.annotations.iter().copied()));
        let mut defined = vec![false; self.globals.bound() as usize];
        for instruction in used.iter().copied().chain(code) {
            defined[instruction.id as usize] = true;
        }
        (used, defined)
    }

    /// Intel's GPU compiler of 2022 reads the inputs that an entry point lists as if they were
    /// further instructions. It skips those whose high half, where the length would be, is zero.
    fn give_inputs_short_ids(&mut self, code: &mut [Instruction]) {
        const LONGEST: Id = u16::MAX as Id;
        if self.globals.bound() <= LONGEST {
            return;
        }
        let (used, defined) = self.needed_by(code);
        let is_input = |&id: &Id| self.globals.is_variable_in(id, StorageClass::Input);
        let long = used.iter().map(|it| it.id).filter(|&id| id > LONGEST);
        let unused = (1..=LONGEST).filter(|&id| !defined[id as usize]);
        let moves: Substitution = long.filter(is_input).zip(unused).collect();
        for (&from, &to) in &moves {
            self.globals.copy_definition(from, to);
        }
        code.iter_mut().for_each(|it| it.substitute(&moves));
    }

    fn write_preamble(&self, used: &[&Instruction], out: &mut Output) {
        let mut capabilities = self.capabilities.clone();
        capabilities.extend([Capability::Linkage, Capability::GenericPointer]);
        for (op, bits, capability) in SCALARS {
            if !used.iter().any(|it| it.op == op && it.args[0] == bits) {
                capabilities.remove(&capability);
            } else if op == Op::TypeInt {
                capabilities.insert(capability);
            }
        }
        capabilities
            .iter()
            .for_each(|&it| out.put(Op::Capability, &[&[it as u32]]));
        for import in used.iter().filter(|it| it.op == Op::ExtInstImport) {
            out.put_instruction(&self.globals, import);
        }
        let model = [
            AddressingModel::Physical64 as u32,
            MemoryModel::OpenCL as u32,
        ];
        out.put(Op::MemoryModel, &[&model]);

        // From SPIR-V 1.4, an entry point lists every variable, and not only the inputs.
        let listed = |it: &Instruction| {
            it.op == Op::Variable
                && (self.version >= 0x1_04_00 || it.args[0] == StorageClass::Input as u32)
        };
        let interface: Vec<Id> = used
            .iter()
            .filter(|it| listed(it))
            .map(|it| it.id)
            .collect();
        for kernel in &self.kernels {
            let head = [ExecutionModel::Kernel as u32, kernel.function];
            out.put(
                Op::EntryPoint,
                &[&head, &string_words(&kernel.name), &interface],
            );
        }
        for (function, mode) in &self.modes {
            out.put(Op::ExecutionMode, &[&[*function], mode]);
        }
        out.put(
            Op::Source,
            &[&[spirv::SourceLanguage::OpenCL_C as u32, 200_000]],
        );
    }
}

impl Globals {
    /// The definitions that `roots` need, each after those that it needs in turn.
    pub(crate) fn closure(&self, roots: impl Iterator<Item = Id>) -> Vec<&Instruction> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.bound() as usize];
        let mut pending = Vec::new();
        for root in roots {
            pending.push((root, false));
            while let Some((id, ready)) = pending.pop() {
                let Some(definition) = self.get(id) else {
                    continue;
                };
                if ready {
                    order.push(definition);
                } else if !std::mem::replace(&mut seen[id as usize], true) {
                    pending.push((id, true));
                    pending.extend(references(definition).map(|id| (id, false)));
                }
            }
        }
        order
    }
}

fn references(instruction: &Instruction) -> impl Iterator<Item = Id> {
    instruction
        .operands()
        .chain([instruction.ty])
        .filter(|&id| id != 0)
}

/// Appends a function's instructions. It carries none of the compiler's hints: LLVM's backend marks
/// a function that reads memory as `Const`, which drivers take to mean that it reads none.
fn flatten(
    function: Function,
    control: FunctionControl,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
) {
    let Function {
        id,
        returns,
        parameters,
        mut locals,
        blocks,
    } = function;
    let mut signature = vec![returns];
    signature.extend(
        parameters
            .iter()
            .map(|&parameter| globals.type_of(parameter)),
    );
    let ty = globals.intern(Op::TypeFunction, 0, &signature);
    code.push(Instruction::new(
        Op::Function,
        returns,
        id,
        &[control.bits(), ty],
    ));
    for (&parameter, &ty) in parameters.iter().zip(&signature[1..]) {
        code.push(Instruction::new(Op::FunctionParameter, ty, parameter, &[]));
    }
    for block in blocks {
        code.push(Instruction::new(Op::Label, 0, block.label, &[]));
        code.append(&mut locals);
        code.extend(block.body);
    }
    code.push(Instruction::new(Op::FunctionEnd, 0, 0, &[]));
}

struct Output(Vec<u32>);

impl Output {
    fn put(&mut self, op: Op, parts: &[&[u32]]) {
        let start = self.0.len();
        self.0.push(0);
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
        self.0[start] = ((self.0.len() - start) as u32) << 16 | op as u32;
    }

    fn put_instruction(&mut self, globals: &Globals, instruction: &Instruction) {
        let Instruction {
            op,
            ty,
            id,
            ref args,
        } = *instruction;
        let head = &[ty, id][usize::from(ty == 0) + usize::from(id == 0)..];
        if op == Op::Switch && globals.size_of(globals.type_of(args[0])) < 8 {
            let cases: Vec<u32> = args[2..]
                .chunks(3)
                .flat_map(|case| [case[0], case[2]])
                .collect();
            self.put(op, &[&args[..2], &cases]);
        } else {
            self.put(op, &[head, args]);
        }
    }
}
