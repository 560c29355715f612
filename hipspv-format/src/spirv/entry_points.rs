//! Picks the entry points that one device gets: each kernel or its twin, if it can run either.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::instruction::{self, op};
use super::{EMULATED_PREFIX, Error, Kernel, Module};

/// What a device can do with the threads of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// They run side by side, in warps of the size that a kernel asks for.
    InWarps,
    /// They run side by side, but in groups of the driver's choosing.
    SideBySide,
    /// The driver runs them in turn, as on a CPU.
    InTurn,
}

impl Kernel {
    /// Whether it is the twin that runs on such a device.
    pub fn runs_as_twin(&self, threads: Threads) -> bool {
        self.has_emulated_twin
            && match threads {
                Threads::InWarps => false,
                Threads::SideBySide => self.subgroup_size.is_some(),
                Threads::InTurn => true,
            }
    }

    /// The size of each of the [frames](crate::frames) that it needs on such a device, if any.
    pub fn frame_size_on(&self, threads: Threads) -> Option<u64> {
        self.frame_size.filter(|_| self.runs_as_twin(threads))
    }
}

impl Module {
    /// Returns `image`, which this summarises, with one entry point for each kernel: the one that
    /// runs on such a device, under the kernel's name. So a driver compiles no other.
    pub fn for_device<'a>(
        &self,
        image: &'a [u8],
        threads: Threads,
    ) -> Result<Cow<'a, [u8]>, Error> {
        let twinned = self.kernels.iter().filter(|it| it.has_emulated_twin);
        let runs_as_twin: HashMap<&str, bool> = twinned
            .map(|it| (it.name.as_str(), it.runs_as_twin(threads)))
            .collect();
        if runs_as_twin.is_empty() {
            return Ok(Cow::Borrowed(image));
        }
        let rename = |full_name: &str| {
            let name = full_name.strip_prefix(EMULATED_PREFIX).unwrap_or(full_name);
            match runs_as_twin.get(name) {
                None => Some(full_name.to_owned()),
                Some(&wants_twin) => (wants_twin == (name != full_name)).then(|| name.to_owned()),
            }
        };
        rename_entry_points(image, rename).map(Cow::Owned)
    }
}

/// Returns `image` without the entry points of these names. Drivers compile only what entry points
/// reach, so their code may then hold what the device lacks.
pub fn without_kernels(image: &[u8], names: &[&str]) -> Result<Vec<u8>, Error> {
    rename_entry_points(image, |name| {
        (!names.contains(&name)).then(|| name.to_owned())
    })
}

/// Gives each entry point the name that `rename` returns, or drops it if there is none.
fn rename_entry_points(
    image: &[u8],
    rename: impl Fn(&str) -> Option<String>,
) -> Result<Vec<u8>, Error> {
    let instructions = instruction::split(image)?.1;
    let mut chosen = image[..instruction::HEADER_SIZE].to_vec();
    // A driver may take a function's own name for that of the kernel, so stale ones go too.
    let (mut misnamed, mut dropped) = (HashSet::new(), HashSet::new());
    for instruction in instructions {
        let instruction = instruction?;
        match instruction.opcode {
            op::ENTRY_POINT => {
                let (function, old_name) = (instruction.word(1), instruction.string(2));
                let name = rename(&old_name);
                if name.as_ref() != Some(&old_name) {
                    misnamed.insert(function);
                }
                match name {
                    Some(name) => instruction.write_with_string(2, &name, &mut chosen),
                    None => _ = dropped.insert(function),
                }
            }
            op::EXECUTION_MODE if dropped.contains(&instruction.word(0)) => {}
            op::NAME if misnamed.contains(&instruction.word(0)) => {}
            _ => instruction.write(&mut chosen),
        }
    }
    Ok(chosen)
}
