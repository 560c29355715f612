//! Turns a kernel into a loop of rounds that every thread of the block goes through together.
//!
//! A thread's state is the number of the meeting it waits at, in the order of the code. In each
//! round the lanes with their warp's lowest state go on. Block barriers rank above all warp
//! operations, and open once no thread waits at anything lower.

use spirv::Op;

use super::Meeting;
use super::round::{self, AT_BARRIER, FINISHED, Own, Place};
use crate::lower::ir::{Builder, Function, Globals, Id, Instruction};

/// Cuts the function at each meeting, and puts the loop of rounds around the pieces.
pub(super) fn make_state_machine(globals: &mut Globals, function: &mut Function) {
    let [entry, resume, meet] = [(); 3].map(|()| globals.fresh_id());
    let start = function.blocks[0].label;

    let mut builder = Builder::new(globals, entry);
    let word = builder.globals.int_type(32);
    // Each thread starts from state zero, which no meeting has.
    let zero = builder.globals.int(32, 0);
    let [state, next, offer, source, received, votes] = [(); 6].map(|()| {
        let variable = builder.local(word);
        builder.store(variable, zero);
        variable
    });
    let own = Own {
        state,
        next,
        offer,
        source,
        received,
        votes,
    };
    let place = Place::read(&mut builder);
    builder.effect(Op::Branch, &[resume]);
    builder.start(meet);
    round::write(&mut builder, &own, &place, resume);
    let (locals, mut frame) = builder.finish();

    let mut cases = vec![0, 0, start];
    function.rewrite(globals, |builder, instruction| {
        if matches!(instruction.op, Op::Return | Op::Unreachable) {
            return own.wait(builder, FINISHED, meet);
        }
        let Some(meeting) = Meeting::at(builder.globals, &instruction) else {
            return builder.push(instruction);
        };
        let rank = if meeting == Meeting::BlockBarrier {
            AT_BARRIER
        } else {
            0
        };
        let (state, label) = (rank + cases.len() as u64 / 3, builder.globals.fresh_id());
        cases.extend([state as u32, 0, label]);
        own.offer(builder, meeting, &instruction);
        own.wait(builder, state, meet);
        builder.start(label);
        own.take_result(builder, meeting, &instruction);
    });

    // A thread that may not go on has `FINISHED` as its next state, and sits the round out.
    let mut builder = Builder::new(globals, resume);
    let selector = builder.load(next);
    builder.effect(Op::Switch, &[&[selector, meet], &cases[..]].concat());
    frame.extend(builder.finish().1);
    function.locals.extend(locals);
    function.blocks.splice(..0, frame);
}

impl Own {
    fn offer(&self, builder: &mut Builder<'_>, meeting: Meeting, instruction: &Instruction) {
        if meeting == Meeting::Shuffle {
            builder.store(self.offer, instruction.args[1]);
            builder.store(self.source, instruction.args[2]);
        } else if meeting == Meeting::Ballot {
            let [yes, no] = [1, 0].map(|vote| builder.globals.int(32, vote));
            let vote = builder.select(instruction.args[1], yes, no);
            builder.store(self.offer, vote);
        }
    }

    fn wait(&self, builder: &mut Builder<'_>, state: u64, meet: Id) {
        let state = builder.globals.int(32, state);
        builder.store(self.state, state);
        builder.effect(Op::Branch, &[meet]);
    }

    fn take_result(&self, builder: &mut Builder<'_>, meeting: Meeting, instruction: &Instruction) {
        let &Instruction { ty, id, .. } = instruction;
        if meeting == Meeting::Shuffle {
            builder.push(Instruction::new(Op::Load, ty, id, &[self.received]));
        } else if meeting == Meeting::Ballot {
            let (votes, none) = (builder.load(self.votes), builder.globals.int(32, 0));
            builder.push(Instruction::new(
                Op::CompositeConstruct,
                ty,
                id,
                &[votes, none, none, none],
            ));
        }
    }
}
