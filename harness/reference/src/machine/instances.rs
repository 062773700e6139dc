//! Compares what the invocations of a workgroup or a draw do at each dynamic instance of an
//! instruction: the instruction as it is reached through the same calls and loop iterations.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Stage};

use super::{Flow, Invocation, Machine};
use crate::code::{MAX_CELLS, Uniformity};
use crate::hazard::{HazardCause, Reason};
use crate::program::Program;
use crate::value::Value;

/// Names a dynamic instance.
pub(super) type Path = Vec<usize>;

impl Invocation {
    /// The calls and loop iterations that it is in, from the outside in, and then its instruction.
    /// One that is behind another has the lesser path.
    pub(super) fn path(&self) -> Path {
        let mut path = Vec::new();
        let mut outer = 0;
        let calls = self.frames.iter().map(|frame| (frame.loops, frame.return_to));
        for (loops, position) in calls.chain([(self.iterations.len(), self.next)]) {
            path.extend(self.iterations[outer..loops].iter().flatten().map(|&it| it as usize));
            path.push(position);
            outer = loops;
        }
        path
    }
}

/// What the invocations of one group have done so far.
#[derive(Debug, Default)]
pub(super) struct Instances {
    /// The index that the first invocation to get there had.
    indices: FxHashMap<Path, u64>,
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
        let first = *instances.indices.entry(path).or_insert_with(|| {
            instances.size += length;
            index
        });
        if first != index {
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
            Some(next) => self
                .journal
                .damage(HazardCause::DivergentDerivative, self.program.code.spans[next - 1]),
            None => Ok(()),
        }
    }
}
