//! Finds the kernels that need a driver with generic pointers.
//!
//! Every pointer of HIP's is generic. Mesa's driver has no such pointers: it follows each back to
//! its variable, and takes any that it cannot follow to be in global memory. So it loses a pointer
//! to shared or local memory that is stored, or is chosen at run time.

use std::collections::{HashMap, HashSet};

use super::index::Index;
use super::instruction::{self, Instruction, op};
use super::types::CROSS_WORKGROUP;
use super::{EMULATED_PREFIX, Error, Kernel, Module, Threads};

impl Module {
    /// The names of the kernels of `image`, which this summarises, in which such a driver may lose
    /// a pointer. It errs towards listing a kernel.
    pub fn kernels_with_generic_pointers(
        &self,
        image: &[u8],
        threads: Threads,
    ) -> Result<Vec<&str>, Error> {
        let index = Index::new(instruction::split(image)?.1)?;
        let code: Vec<_> = instruction::split(image)?.1.flatten().collect();
        let losing = functions_losing(&code, &pointers_outside_global(&index, &code));
        let entry_points: HashMap<&str, u32> = index.entry_points().collect();
        let may_lose_one = |kernel: &&Kernel| {
            let prefix = kernel.runs_as_twin(threads).then_some(EMULATED_PREFIX);
            let entry = entry_points.get(&*[prefix.unwrap_or(""), &kernel.name].concat());
            entry.is_some_and(|&entry| !index.reached_from(entry).is_disjoint(&losing))
        };
        let kernels = self.kernels.iter().filter(may_lose_one);
        Ok(kernels.map(|kernel| kernel.name.as_str()).collect())
    }
}

/// The generic pointers that are made from ones to shared or local memory.
fn pointers_outside_global(index: &Index<'_>, code: &[Instruction<'_>]) -> HashSet<u32> {
    let (mut global, mut parameters) = (HashSet::new(), HashMap::<u32, Vec<u32>>::new());
    let mut function = 0;
    for it in code {
        match it.opcode {
            op::FUNCTION => function = it.word(1),
            op::FUNCTION_PARAMETER => parameters.entry(function).or_default().push(it.word(1)),
            _ => {}
        }
        // Names, decorations and the types themselves start with a type too, but are no values.
        let may_be_value = function != 0 || matches!(it.opcode, op::VARIABLE | op::CONSTANT_NULL);
        if may_be_value && index.types.class(it.word(0)) == Some(CROSS_WORKGROUP) {
            global.insert(it.word(1));
        }
    }
    let mut found = HashSet::new();
    // A function may come before its callers, so it may take several rounds.
    loop {
        let before = found.len();
        for it in code {
            if it.opcode == op::FUNCTION_CALL {
                let passed = it
                    .words(3)
                    .zip(parameters.get(&it.word(2)).into_iter().flatten());
                for (argument, &parameter) in passed {
                    found.extend(found.contains(&argument).then_some(parameter));
                }
            }
            let is_outside = match it.opcode {
                op::PTR_CAST_TO_GENERIC => !global.contains(&it.word(2)),
                op::ACCESS_CHAIN..=op::PTR_ACCESS_CHAIN
                | op::IN_BOUNDS_PTR_ACCESS_CHAIN
                | op::COPY_OBJECT
                | op::BITCAST => found.contains(&it.word(2)),
                _ => false,
            };
            found.extend(is_outside.then_some(it.word(1)));
        }
        if found.len() == before {
            return found;
        }
    }
}

/// The functions that use one of `pointers` as a value, and not only as an address.
fn functions_losing(code: &[Instruction<'_>], pointers: &HashSet<u32>) -> HashSet<u32> {
    let unread = unread_locals(code);
    let (mut function, mut losing) = (0, HashSet::new());
    for it in code {
        let (start, count) = match it.opcode {
            op::FUNCTION => {
                function = it.word(1);
                continue;
            }
            op::RETURN_VALUE => (0, 1),
            op::STORE if !unread.contains(&it.word(0)) => (1, 1),
            op::CONVERT_PTR_TO_U | op::COMPOSITE_INSERT => (2, 1),
            op::PHI | op::SELECT | op::COMPOSITE_CONSTRUCT => (2, usize::MAX),
            _ => continue,
        };
        if it.words(start).take(count).any(|id| pointers.contains(&id)) {
            losing.insert(function);
        }
    }
    losing
}

/// The local variables that are only ever stored to. Twins have many.
fn unread_locals(code: &[Instruction<'_>]) -> HashSet<u32> {
    let mut unread = HashSet::new();
    for it in code.iter().skip_while(|it| it.opcode != op::FUNCTION) {
        if it.opcode == op::VARIABLE {
            unread.insert(it.word(1));
        } else {
            for id in it.words(usize::from(it.opcode == op::STORE)) {
                unread.remove(&id);
            }
        }
    }
    unread
}
