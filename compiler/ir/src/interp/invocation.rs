//! The state of one invocation.

use super::code::{Action, Code, INPUT_STRIDE, INPUTS, LaneRange, Request};
use super::{Lookup, Textures, Trap};
use crate::Lane;

pub(super) struct Invocation {
    pub(super) frame: Vec<Lane>,
    /// Where each call in progress goes on, innermost last. Empty once the invocation has ended.
    pub(super) resume: Vec<u32>,
    entry: u32,
    pub(super) is_discarded: bool,
    /// It changes no buffer or image, and gives no outputs.
    pub(super) is_helper: bool,
}

impl Invocation {
    pub(super) fn new(code: &Code) -> Self {
        let (frame, entry) = (code.frame.clone(), code.entry);
        Self { frame, resume: vec![], entry, is_discarded: false, is_helper: false }
    }

    /// Makes it ready to start, with the inputs that its frame holds.
    pub(super) fn restart(&mut self) {
        self.abandon();
        self.resume.push(self.entry);
        self.is_discarded = false;
    }

    pub(super) fn abandon(&mut self) {
        self.resume.clear();
    }

    /// Empty once it has ended. Within one round of each loop, a later place compares as greater.
    pub(super) fn paused_at(&self) -> &[u32] {
        &self.resume
    }

    /// What it has paused for, unless it is at a barrier or has ended.
    pub(super) fn request<'a>(&self, code: &'a Code) -> Option<&'a Request> {
        match &code.actions[*self.resume.last()? as usize - 1] {
            Action::Ask(request) => Some(request),
            _ => None,
        }
    }

    /// For invocations that cannot go on alone: whether they are at a barrier, or have ended.
    pub(super) fn are_at_a_barrier(all: &[Self]) -> Result<bool, Trap> {
        let are_together = all[1..].iter().all(|it| it.resume == all[0].resume);
        if are_together { Ok(!all[0].resume.is_empty()) } else { Err(Trap::DivergentBarrier) }
    }

    pub(super) fn look_up(
        &mut self,
        to: LaneRange,
        lookup: Lookup<LaneRange>,
        textures: Textures<'_>,
    ) {
        let result = textures(&lookup.map(|span| &self.frame[span.range()]));
        self.frame[to.range()].copy_from_slice(&result[..to.count as usize]);
    }

    /// Makes this the invocation at `local` in work group `group`, about to start.
    pub(super) fn restart_at(
        &mut self,
        groups: [u32; 3],
        group: [u32; 3],
        size: [u32; 3],
        local: [u32; 3],
    ) {
        let step =
            |outer: u32, axis: usize| outer.wrapping_mul(size[axis]).wrapping_add(local[axis]);
        let global = [0, 1, 2].map(|axis| step(group[axis], axis));
        let index = step(step(local[2], 1), 0);
        let inputs: [[u32; INPUT_STRIDE]; INPUTS.len()] =
            [groups, group, local, global, [index; 3]];
        for (lane, &input) in self.frame.iter_mut().zip(inputs.as_flattened()) {
            *lane = input.into();
        }
        self.restart();
    }
}
