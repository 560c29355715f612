//! Drops the functions that no kernel reaches, and puts callees before their callers.

use std::collections::{HashMap, HashSet};

use crate::lower::Error;
use crate::lower::error::Construct;
use crate::lower::ir::{Function, Id, Instruction, Ir};

pub(super) fn run(module: &mut Ir) -> Result<(), Error> {
    let mut unvisited: HashMap<Id, Function> =
        module.functions.drain(..).map(|it| (it.id, it)).collect();
    let mut path: Vec<(Function, Vec<Id>)> = Vec::new();
    let mut running = HashSet::new();
    let mut kernels = module.kernels.iter().map(|kernel| kernel.function);
    loop {
        let next = match path.last_mut() {
            Some((_, callees)) => callees.pop(),
            None => kernels.next(),
        };
        let Some(id) = next else {
            let Some((finished, _)) = path.pop() else {
                return Ok(());
            };
            running.remove(&finished.id);
            module.functions.push(finished);
            continue;
        };
        if let Some(mut function) = unvisited.remove(&id) {
            function.sort_blocks();
            let callees = function
                .instructions()
                .filter_map(Instruction::callee)
                .collect();
            running.insert(id);
            path.push((function, callees));
        } else if let Some((caller, _)) = path.last().filter(|_| running.contains(&id)) {
            let callee = module.globals.name(id).to_owned();
            return Err(Construct::Recursion(callee).in_function(module.globals.name(caller.id)));
        }
    }
}
