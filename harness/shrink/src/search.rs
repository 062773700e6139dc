//! Goes through the steps until none makes the case smaller.

use crate::memory::Memory;
use crate::plan::{Candidates, Plan};
use crate::steps::{CLOSING, DEAD_CODE, OPENING, ROUND, Step};
use crate::study::Study;
use crate::{Analysis, Answer, Case, Filter, Judge};

/// The smallest case found that `judge` calls interesting, starting from `case`, which must be so.
///
/// A source that parses or compiles still does in every candidate. The result depends only on the
/// arguments and the answers, not on how far the judge reads ahead.
pub fn shrink(case: Case, analysis: Analysis, filter: Filter, judge: &mut dyn Judge) -> Case {
    let mut best = Study::of(case, analysis);
    best.run(None);
    let mut search = Search { best, memory: Memory::default(), filter, judge };
    let (Ok(()) | Err(Stopped)) = search.run();
    search.best.case()
}

struct Stopped;

struct Search<'a> {
    best: Study,
    memory: Memory,
    filter: Filter<'a>,
    judge: &'a mut dyn Judge,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Stopped> {
        self.steps(OPENING)?;
        // What failed before has its second chance only when nothing new is left to try.
        while self.steps(ROUND)? || self.memory.forgive(self.best.measure().tokens) {}
        self.steps(CLOSING).map(drop)
    }

    /// Returns whether the case became smaller.
    fn steps(&mut self, steps: &[Step]) -> Result<bool, Stopped> {
        let before = self.best.measure();
        steps.iter().try_for_each(|step| self.step(step))?;
        Ok(self.best.measure() < before)
    }

    fn step(&mut self, step: &Step) -> Result<(), Stopped> {
        let mut plan = Plan::new(std::mem::take(&mut self.memory));
        loop {
            let edits = (step.edits)(&self.best, &plan.memory.needs(&self.best));
            let mut candidates = Candidates::new(plan, step, &self.best, &edits, self.filter);
            let mut offered = Vec::new();
            let mut cases = candidates.by_ref().map(|(study, plan)| {
                let case = study.case();
                offered.push((study, plan));
                case
            });
            match self.judge.first_interesting(&mut cases) {
                Answer::Interesting(index) => (self.best, plan) = offered.swap_remove(index),
                Answer::Nothing => {
                    self.memory = candidates.plan.memory;
                    return Ok(());
                }
                Answer::Stop => return Err(Stopped),
            }
            if plan.has_left_dead_code {
                // Until the bug has been found in it, every sweep would take it away.
                self.memory = plan.memory;
                self.step(&DEAD_CODE)?;
                plan = Plan::new(std::mem::take(&mut self.memory));
            }
        }
    }
}
