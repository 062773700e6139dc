//! Compares what the invocations of a workgroup or a draw do at each dynamic instance of an
//! instruction: the instruction as it is reached through the same calls and loop iterations.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Stage};

use super::{Flow, Invocation, Machine};
use crate::code::{Instruction, MAX_CELLS, Uniformity};
use crate::hazard::{HazardCause, Reason};
use crate::program::Program;
use crate::value::Value;

/// Names a dynamic instance.
pub(super) type Path = Vec<usize>;

impl Invocation {
    /// The calls and loop iterations that it is in, from the outside in, and then its instruction.
    /// One that is behind another has the lesser path.
    pub(super) fn path(&self) -> Path {
        self.steps().collect()
    }

    fn steps(&self) -> impl Iterator<Item = usize> {
        let mut outer = 0;
        let calls = self.frames.iter().map(|frame| (frame.loops, frame.return_to));
        calls.chain([(self.iterations.len(), self.next)]).flat_map(move |(loops, position)| {
            let nests = &self.iterations[std::mem::replace(&mut outer, loops)..loops];
            nests.iter().flat_map(|it| [it.start as usize, it.iteration as usize]).chain([position])
        })
    }

    /// Compares the paths.
    pub(super) fn progress(&self, other: &Self) -> Ordering {
        match self.frames == other.frames && self.iterations == other.iterations {
            true if self.next == other.next => Ordering::Equal,
            _ => self.steps().cmp(other.steps()),
        }
    }
}

/// Takes those that are furthest behind, in the order of their indices. The others wait on, since
/// these may yet join them after a branch.
pub(super) fn take_last(waiting: &mut Vec<Invocation>) -> Vec<Invocation> {
    let mut last = Vec::with_capacity(waiting.len());
    for (position, invocation) in waiting.iter().enumerate() {
        match last.first().map_or(Ordering::Equal, |&it| invocation.progress(&waiting[it])) {
            Ordering::Greater => continue,
            Ordering::Less => last.clear(),
            Ordering::Equal => {}
        }
        last.push(position);
    }
    let mut met = match last.len() == waiting.len() {
        true => std::mem::replace(waiting, Vec::with_capacity(last.len())),
        false => last.into_iter().rev().map(|position| waiting.swap_remove(position)).collect(),
    };
    met.sort_unstable_by_key(|invocation| invocation.index);
    met
}

/// Whether invocations at one instance have come through the same `case`s and `continue`s.
pub(super) fn came_one_way(met: &[Invocation]) -> bool {
    met.iter().all(|invocation| invocation.iterations == met[0].iterations)
}

/// What the invocations of one group have done so far.
#[derive(Debug, Default)]
pub(super) struct Instances {
    /// The index that the first invocation to get there had.
    indices: FxHashMap<Path, u64>,
    /// The same for each subgroup, where that is enough.
    in_subgroups: FxHashMap<(Path, u32), u64>,
    /// The length of those paths together, for the memory cap.
    size: usize,
    /// The derivative functions that all of the first quad called.
    derivatives: Option<Vec<Path>>,
}

impl Program {
    /// Whether a stage has an index that must be dynamically uniform and is not plainly so. Then any
    /// of its invocations can make the results of all others undefined.
    pub fn compares_invocations(&self, stage: Stage) -> bool {
        self.code.comparing_stages.contains(&stage)
    }
}

impl Machine<'_> {
    /// Checks that the index on top of the stack is dynamically uniform.
    pub(super) fn require_uniform(&mut self, why: Uniformity, span: Span) -> Flow {
        let index = self.pop_decided()?;
        self.current.stack.push(Value::Bits(index));
        if self.stage == Stage::Compute && self.program.local_size == [1; 3] {
            return Ok(());
        }
        let (path, instances) = (self.current.path(), &mut self.instances);
        let length = path.len();
        self.journal.charge(length as u32);
        let mut note = || {
            instances.size += length;
            index
        };
        // Vulkan takes a resource that is uniform in the subgroup, unless that is one invocation.
        let lanes = self.arrangement.lanes.filter(|it| it.size > 1 && why == Uniformity::Resource);
        let first_of_subgroup = lanes.map(|lanes| {
            let key = (path.clone(), lanes.subgroup(self.current.index));
            *instances.in_subgroups.entry(key).or_insert_with(&mut note)
        });
        let first = *instances.indices.entry(path).or_insert_with(note);
        if first != index && first_of_subgroup.is_some() {
            self.arrangement.first_use.get_or_insert(span);
        }
        if first_of_subgroup.unwrap_or(first) != index {
            let cause = match why {
                Uniformity::Resource => HazardCause::NonUniformIndex,
                Uniformity::PushConstant => HazardCause::NonUniformPushIndex,
            };
            self.journal.damage(cause, span)?;
        }
        if instances.size > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, span));
        }
        Ok(())
    }

    /// Checks that a quad has called the same derivative functions as the others of its draw.
    pub(super) fn require_same_derivatives(&mut self, own: Vec<Path>) -> Flow {
        let Some(first) = &self.instances.derivatives else {
            self.instances.derivatives = Some(own);
            return Ok(());
        };
        let common = first.iter().zip(&own).take_while(|(first, own)| first == own).count();
        let skipped = first.get(common).into_iter().chain(own.get(common)).min();
        match skipped.and_then(|path| path.last()) {
            Some(next) => {
                let code = &self.program.code;
                let cause = match code.instructions[next - 1] {
                    Instruction::Exchange(_) => HazardCause::DivergentSubgroup,
                    _ => HazardCause::DivergentDerivative,
                };
                self.journal.damage(cause, code.spans[next - 1])
            }
            None => Ok(()),
        }
    }
}
