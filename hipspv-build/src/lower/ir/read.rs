//! From words to an [`Ir`].

use spirv::{Capability, Decoration, LinkageType, Op};

use super::{Block, Function, Globals, Instruction, Ir, Kernel, string_from};
use crate::lower::Error;

impl Ir {
    /// Parses a binary module, leaving out debug information and optimisation hints.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let words: Vec<u32> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect();
        let [spirv::MAGIC_NUMBER, version, _, bound, _, ref stream @ ..] = words[..] else {
            return Err(Error::Malformed("it has no header"));
        };
        let mut module = Self {
            version,
            globals: Globals::with_bound(bound),
            ..Self::default()
        };
        let mut inside_function = false;
        let mut previous = 0;
        let mut rest = stream;
        while let Some(first) = rest.first() {
            let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize)
            else {
                return Err(Error::Malformed("an instruction is cut short"));
            };
            rest = after;
            let instruction = decode(first & 0xffff, operands)
                .filter(|it| it.id < bound)
                .ok_or(Error::Malformed("an instruction cannot be decoded"))?;
            module.globals.set_type(instruction.id, instruction.ty);
            if instruction.id != 0 {
                previous = instruction.id;
            }
            match instruction.op {
                op if is_hint(op) => {}
                Op::Function => {
                    inside_function = true;
                    module.start_function(&instruction);
                }
                Op::FunctionEnd => inside_function = false,
                Op::ConstantCompositeContinuedINTEL | Op::SpecConstantCompositeContinuedINTEL => {
                    let start = module.globals.get(previous).cloned();
                    let mut whole = start.ok_or(Error::Malformed("it continues nothing"))?;
                    whole.args.extend(instruction.args);
                    module.globals.define(whole);
                }
                Op::Undef => module.globals.define(instruction),
                _ if inside_function => module.add_to_function(instruction)?,
                _ => module.add_global(instruction),
            }
        }
        for function in &mut module.functions {
            for switch in function.instructions_mut().filter(|it| it.op == Op::Switch) {
                widen_cases(&module.globals, switch);
            }
        }
        Ok(module)
    }

    fn start_function(&mut self, header: &Instruction) {
        self.functions.push(Function {
            id: header.id,
            returns: header.ty,
            parameters: Vec::new(),
            locals: Vec::new(),
            blocks: Vec::new(),
        });
    }

    fn add_to_function(&mut self, instruction: Instruction) -> Result<(), Error> {
        let function = self
            .functions
            .last_mut()
            .expect("a function has been started");
        match (instruction.op, function.blocks.last_mut()) {
            (Op::FunctionParameter, _) => function.parameters.push(instruction.id),
            (Op::Variable, _) => function.locals.push(instruction),
            (Op::Label, _) => function.blocks.push(Block {
                label: instruction.id,
                body: Vec::new(),
            }),
            (_, Some(block)) => block.body.push(instruction),
            (_, None) => return Err(Error::Malformed("it has code outside any block")),
        }
        Ok(())
    }

    fn add_global(&mut self, instruction: Instruction) {
        const LINKAGE: u32 = Decoration::LinkageAttributes as u32;
        let globals = &mut self.globals;
        match (instruction.op, &instruction.args[..]) {
            (Op::Capability, &[capability]) => {
                self.capabilities.extend(Capability::from_u32(capability));
            }
            (Op::EntryPoint, &[_, function, ref name @ ..]) => {
                let name = string_from(name);
                globals.names.insert(function, name.clone());
                self.kernels.push(Kernel { function, name });
            }
            (Op::ExecutionMode, &[function, ref mode @ ..]) => {
                self.modes.push((function, mode.to_vec()));
            }
            (Op::Name, &[id, ref name @ ..]) => _ = globals.names.insert(id, string_from(name)),
            (Op::Decorate, &[id, LINKAGE, ref name @ .., linkage]) => {
                globals.names.insert(id, string_from(name));
                if linkage == LinkageType::Import as u32 {
                    globals
                        .decorations_mut(id)
                        .push(instruction.args[1..].to_vec());
                } else {
                    globals.exported.push(id);
                }
            }
            (Op::Decorate, &[id, ref decoration @ ..]) => {
                let known = globals.decorations_mut(id);
                known.retain(|it| it != decoration);
                known.push(decoration.to_vec());
            }
            _ if instruction.id != 0 => globals.define(instruction),
            _ => {}
        }
    }
}

fn decode(opcode: u32, operands: &[u32]) -> Option<Instruction> {
    let op = Op::from_u32(opcode)?;
    Some(match (op, operands) {
        _ if has_no_result(op) => Instruction::new(op, 0, 0, operands),
        (_, [id, args @ ..]) if has_no_type(op) => Instruction::new(op, 0, *id, args),
        (_, [ty, id, args @ ..]) => Instruction::new(op, *ty, *id, args),
        _ => return None,
    })
}

/// Whether the program means the same without `op`. Drivers work these things out again.
fn is_hint(op: Op) -> bool {
    matches!(
        op,
        Op::Nop | Op::Line | Op::NoLine | Op::LifetimeStart | Op::LifetimeStop
    ) || matches!(op, Op::LoopMerge | Op::SelectionMerge)
}

fn has_no_result(op: Op) -> bool {
    use Op::*;
    match op {
        Capability | Extension | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId => true,
        Store | CopyMemory | CopyMemorySized | AtomicStore | AtomicFlagClear => true,
        ControlBarrier | MemoryBarrier | RestoreMemoryINTEL | FunctionEnd => true,
        Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable => true,
        ConstantCompositeContinuedINTEL | SpecConstantCompositeContinuedINTEL => true,
        TypeForwardPointer => true,
        String | DecorationGroup => false,
        _ => is_hint(op) || op.is_debug() || op.is_annotation(),
    }
}

fn has_no_type(op: Op) -> bool {
    op.is_type()
        || matches!(
            op,
            Op::Label | Op::String | Op::ExtInstImport | Op::DecorationGroup
        )
        || op == Op::AsmTargetINTEL
}

/// Gives each case value two words, whatever the selector's width.
fn widen_cases(globals: &Globals, switch: &mut Instruction) {
    if globals
        .int_bits(globals.type_of(switch.args[0]))
        .is_some_and(|bits| bits <= 32)
    {
        let cases = switch.args.split_off(2);
        switch
            .args
            .extend(cases.chunks(2).flat_map(|case| [case[0], 0, case[1]]));
    }
}
