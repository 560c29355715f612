//! One pass over a module that keeps what the summary is made from.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::instruction::{Instruction, Instructions, op};
use super::types::{CROSS_WORKGROUP, Types};
use super::{EMULATED_PREFIX, Error, Kernel, NEEDS_CHIPSTAR, Parameter, SPILL_PREFIX};
use crate::frames;

const SUBGROUP_SIZE_MODE: u32 = 35;
/// Its number in the `OpenCL.std` set of instructions.
const PRINTF: u32 = 184;
const PACKED_DECORATION: u32 = 10;
const LINKAGE_DECORATION: u32 = 41;

#[derive(Default)]
pub(super) struct Index<'a> {
    pub(super) capabilities: Vec<u32>,
    pub(super) extensions: Vec<String>,
    pub(super) needs_chipstar: bool,
    entry_points: BTreeMap<String, u32>,
    entry_functions: HashSet<u32>,
    subgroup_sizes: HashMap<u32, u32>,
    linked: HashMap<String, u32>,
    pub(super) packed: HashSet<u32>,
    pub(super) types: Types,
    /// The type `double`, vectors of it, and its constants.
    doubles: HashSet<u32>,
    pub(super) constants: HashMap<u32, Instruction<'a>>,
    /// The declarations of the variables in global memory.
    pub(super) global_variables: Vec<Instruction<'a>>,
    initializers: HashMap<u32, u32>,
    /// The size of each variable in shared memory.
    shared: HashMap<u32, u64>,
    /// The variable in shared memory that each constant expression points into.
    shared_through: HashMap<u32, u32>,
    functions: HashMap<u32, Function>,
}

#[derive(Default)]
struct Function {
    parameter_types: Vec<u32>,
    /// The functions that it calls, and the shared variables that it names.
    references: Vec<u32>,
    /// The first constants that it stores.
    stored: Vec<u64>,
    uses_doubles: bool,
}

impl<'a> Index<'a> {
    pub(super) fn new(instructions: Instructions<'a>) -> Result<Self, Error> {
        let mut index = Self::default();
        let mut current = None;
        for instruction in instructions {
            let instruction = instruction?;
            match (instruction.opcode, &mut current) {
                (op::FUNCTION, _) => current = Some((instruction.word(1), Function::default())),
                (op::FUNCTION_END, _) => index.functions.extend(current.take()),
                (_, Some((_, function))) => index.note_in(function, instruction),
                (_, None) => index.note_global(instruction)?,
            }
        }
        current.map_or(Ok(index), |_| Err(Error::Truncated))
    }

    fn note_global(&mut self, instruction: Instruction<'a>) -> Result<(), Error> {
        let word = |index| instruction.word(index);
        match instruction.opcode {
            op::CAPABILITY => self.capabilities.push(word(0)),
            op::EXTENSION => self.extensions.push(instruction.string(0)),
            op::SOURCE_EXTENSION => self.needs_chipstar |= instruction.string(0) == NEEDS_CHIPSTAR,
            op::ENTRY_POINT => {
                // Were a function shared, a small module could list its parameters without end.
                if !self.entry_functions.insert(word(1)) {
                    return Err(Error::Malformed);
                }
                self.entry_points.insert(instruction.string(2), word(1));
            }
            op::EXECUTION_MODE if word(1) == SUBGROUP_SIZE_MODE => {
                self.subgroup_sizes.insert(word(0), word(2));
            }
            op::DECORATE if word(1) == PACKED_DECORATION => {
                self.packed.insert(word(0));
            }
            op::DECORATE if word(1) == LINKAGE_DECORATION => {
                self.linked.insert(instruction.string(2), word(0));
            }
            op::TYPE_BOOL..=op::TYPE_FORWARD_POINTER => {
                let is_double = match instruction.opcode {
                    op::TYPE_FLOAT => word(1) == 64,
                    op::TYPE_VECTOR => self.doubles.contains(&word(1)),
                    _ => false,
                };
                self.doubles.extend(is_double.then_some(word(0)));
                let length = |id| self.constants.get(&id).and_then(number_of);
                self.types
                    .declare(instruction, self.packed.contains(&word(0)), length);
            }
            op::CONSTANT | op::CONSTANT_NULL | op::CONSTANT_COMPOSITE | op::UNDEF => {
                self.constants.insert(word(1), instruction);
                if self.doubles.contains(&word(0)) {
                    self.doubles.insert(word(1));
                }
            }
            op::SPEC_CONSTANT_OP => {
                let variable = instruction
                    .references()
                    .find_map(|id| self.shared_variable(id));
                self.shared_through
                    .extend(variable.map(|variable| (word(1), variable)));
            }
            op::VARIABLE => {
                self.initializers.insert(word(1), word(3));
                if word(2) == CROSS_WORKGROUP {
                    self.global_variables.push(instruction);
                }
                self.shared
                    .extend(self.types.shared_size(word(0)).map(|size| (word(1), size)));
            }
            _ => {}
        }
        Ok(())
    }

    fn note_in(&self, function: &mut Function, instruction: Instruction<'_>) {
        match instruction.opcode {
            op::FUNCTION_PARAMETER => function.parameter_types.push(instruction.word(0)),
            op::FUNCTION_CALL => function.references.push(instruction.word(2)),
            op::STORE if function.stored.len() < 2 => {
                function.stored.extend(self.number(instruction.word(1)));
            }
            _ => {}
        }
        if !self.doubles.is_empty() {
            // The first operand of an instruction with a result is the type of that.
            let (start, count) = match instruction.opcode {
                op::STORE => (1, 1),
                op::EXT_INST if instruction.word(3) == PRINTF => (4, usize::MAX),
                _ => (0, 1),
            };
            let mut operands = instruction.words(start).take(count);
            function.uses_doubles |= operands.any(|id| self.doubles.contains(&id));
        }
        if !self.shared.is_empty() {
            let shared = instruction
                .references()
                .filter_map(|id| self.shared_variable(id));
            function.references.extend(shared);
        }
    }

    fn number(&self, id: u32) -> Option<u64> {
        self.constants.get(&id).and_then(number_of)
    }

    /// Whether zeros will do for the initialiser `id`, which is zero if there is none.
    pub(super) fn is_null(&self, id: u32) -> bool {
        let opcode = self.constants.get(&id).map(|it| it.opcode);
        id == 0 || matches!(opcode, Some(op::CONSTANT_NULL | op::UNDEF))
    }

    fn shared_variable(&self, id: u32) -> Option<u32> {
        let direct = self.shared.contains_key(&id).then_some(id);
        direct.or_else(|| self.shared_through.get(&id).copied())
    }

    /// The name and function of each entry point, by name.
    pub(super) fn entry_points(&self) -> impl Iterator<Item = (&str, u32)> {
        self.entry_points
            .iter()
            .map(|(name, &id)| (name.as_str(), id))
    }

    pub(super) fn has_entry_point(&self, name: &str) -> bool {
        self.entry_points.contains_key(name)
    }

    /// The number, or the array of numbers, that the variable `name` is initialised with.
    pub(super) fn numbers_in(&self, name: &str) -> impl Iterator<Item = u64> {
        let variable = self.linked.get(name);
        let value = variable.and_then(|id| self.initializers.get(id)).copied();
        let constant = value.and_then(|id| self.constants.get(&id));
        let composite = constant.filter(|it| it.opcode == op::CONSTANT_COMPOSITE);
        let ids = value
            .into_iter()
            .chain(composite.into_iter().flat_map(|c| c.words(2)));
        ids.filter_map(|id| self.number(id))
    }

    /// The first constants that an entry point stores. The translator puts its body in a callee.
    pub(super) fn stored_numbers(&self, function: u32) -> &[u64] {
        let Some(entry) = self.functions.get(&function) else {
            return &[];
        };
        let callee = entry
            .references
            .first()
            .and_then(|id| self.functions.get(id));
        &callee
            .filter(|_| entry.stored.is_empty())
            .unwrap_or(entry)
            .stored
    }

    pub(super) fn kernel(&self, name: &str, function: u32) -> Result<Kernel, Error> {
        let types = &self
            .functions
            .get(&function)
            .ok_or(Error::Malformed)?
            .parameter_types;
        let mut parameters: Vec<_> = types.iter().map(|&id| self.types.parameter(id)).collect();
        let spills = format!("{SPILL_PREFIX}{name}");
        for spill in self.numbers_in(&spills).take(parameters.len()) {
            let parameter = parameters.get_mut((spill & 0xffff) as usize);
            *parameter.ok_or(Error::Malformed)? = Parameter::Spilled { size: spill >> 16 };
        }
        let reached = self.reached_from(function);
        let shared = reached.iter().filter_map(|id| self.shared.get(id));
        let mut functions = reached.iter().filter_map(|id| self.functions.get(id));
        Ok(Kernel {
            name: name.to_owned(),
            parameters,
            static_shared_memory: shared.fold(0, |total, &size| total.saturating_add(size)),
            subgroup_size: self.subgroup_sizes.get(&function).copied(),
            uses_doubles: functions.any(|it| it.uses_doubles),
            has_emulated_twin: self.has_entry_point(&format!("{EMULATED_PREFIX}{name}")),
            frame_size: self
                .numbers_in(&[frames::SIZE_PREFIX, name].concat())
                .next(),
        })
    }

    /// `function`, the functions that it leads to, and the shared variables that any of them names.
    pub(super) fn reached_from(&self, function: u32) -> HashSet<u32> {
        let (mut seen, mut pending) = (HashSet::from([function]), vec![function]);
        while let Some(id) = pending.pop() {
            let references = self.functions.get(&id).map_or(&[][..], |f| &f.references);
            pending.extend(references.iter().filter(|&&id| seen.insert(id)));
        }
        seen
    }
}

/// The bits of a scalar constant.
fn number_of(constant: &Instruction<'_>) -> Option<u64> {
    let bits = u64::from(constant.word(3)) << 32 | u64::from(constant.word(2));
    matches!(constant.opcode, op::CONSTANT | op::CONSTANT_NULL).then_some(bits)
}
