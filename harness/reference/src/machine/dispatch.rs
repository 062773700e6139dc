//! Runs a dispatch as often as it takes to learn what does not depend on an order.

use super::arrangement::{Arrangement, keep_common};
use super::journal::Journal;
use super::races::{Contended, Races};
use super::{Flow, Machine, State, Textures};
use crate::program::Program;
use crate::resources::Resources;
use crate::run::{Options, Run};

#[derive(Clone, Copy)]
struct Dispatch<'a> {
    program: &'a Program,
    groups: [u32; 3],
    textures: &'a Textures<'a>,
}

pub(crate) fn dispatch(
    program: &Program,
    resources: &mut Resources,
    groups: [u32; 3],
    options: Options,
    textures: &Textures,
) -> Run {
    resources.provide_buffers(program.blocks());
    let mut journal = Journal::new(options, program);
    let ending = Dispatch { program, groups, textures }.run(resources, &mut journal);
    journal.finish(ending, &program.code.statements)
}

impl Dispatch<'_> {
    fn run(self, resources: &mut Resources, journal: &mut Journal) -> Flow {
        let program = self.program;
        let before = program.subgroups.map(|_| resources.clone());
        let arrangement = self.run_in(&Arrangement::in_order(program), resources, journal)?;
        let (Some(mut other), false) = (before, journal.has_guessed()) else { return Ok(()) };
        let Some((alternative, span)) = arrangement.alternative(program) else { return Ok(()) };
        let mut scratch = journal.scratch(program, u64::MAX);
        let ending = self.run_in(&alternative, &mut other, &mut scratch);
        journal.charge(scratch.steps().try_into().unwrap_or(u32::MAX));
        keep_common(resources, ending.map(|_| &other), journal, span)
    }

    /// Returns the arrangement with what the run has seen of it.
    fn run_in(
        self,
        arrangement: &Arrangement,
        resources: &mut Resources,
        journal: &mut Journal,
    ) -> Flow<Arrangement> {
        let Self { program, groups, textures } = self;
        let is_parallel = (program.local_size, groups) != ([1; 3], [1; 3]);
        let before = (is_parallel && program.code.uses_atomic_results).then(|| resources.clone());
        let mut contended = Contended::default();
        // The first invocation cannot know that a later one competes for an atomic's result. If one
        // did, the dispatch starts again with that knowledge.
        loop {
            let state = State::new(Races::new(is_parallel, groups == [1; 3], contended));
            let mut machine = Machine::new(program, resources, state, journal);
            (machine.textures, machine.arrangement) = (textures, arrangement.clone());
            let ending = machine.run_groups(groups);
            contended = machine.races.contended;
            // What looks like a race may be ordered by an atomic that acquires.
            let must_repeat = std::mem::take(&mut contended.gave_wrong_result)
                && (ending.is_ok() || program.code.uses_scoped_atomics);
            match &before {
                Some(before) if must_repeat => resources.clone_from(before),
                _ => return ending.map(|()| machine.arrangement),
            }
            journal.restart();
        }
    }
}
