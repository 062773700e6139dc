//! Structured control flow.
//!
//! Only blocks that can be reached are emitted. A merge block that cannot be is `OpUnreachable`, and
//! a continue target that cannot be only branches to its header, as Vulkan demands.

mod added;
mod loops;

use shakedown_ir::{BlockId, Construct, IfId, Jump, List, LoopHints, Operand, Parent, WalkStep};
use spirv::{Op, SelectionControl};

use super::Body;
use super::hints::{loop_control, selection_control};
use super::phi::OpenPhi;
use crate::Cause;
use crate::module::{Id, NO_ID};

const MAX_NESTING: usize = 1023;

/// A stretch of code whose start dominates all of it: a function, a loop, or an arm of a selection.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scope(usize);

/// The labels of a selection whose arms are being emitted.
struct Selection {
    /// The merge block itself if the else list is empty.
    otherwise: Id,
    merge: Id,
}

/// A loop whose body is being emitted.
struct OpenLoop {
    header: Id,
    merge: Id,
    continue_target: Id,
    /// Where `OpLoopMerge` has its continue target. `None` until the header block ends.
    continue_word: Option<usize>,
    hints: LoopHints,
    phis: Vec<OpenPhi>,
    scope: Scope,
}

/// What a list of an if holds.
#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Nothing,
    /// Only a `break` or `continue`, which leads to this label.
    Exit(Id),
    Code,
}

#[derive(Default)]
pub(super) struct Flow {
    /// The block that is being filled; `None` where nothing can be reached.
    label: Option<Id>,
    /// Whether that block is a merge block.
    is_merge: bool,
    /// By IR block, the label from which its edges leave; `NO_ID` unless it has been reached.
    exit_labels: Vec<Id>,
    /// The ifs around this point; `None` for one that needs no selection.
    ifs: Vec<Option<Selection>>,
    loops: Vec<OpenLoop>,
    /// The scopes around this point, in rising order.
    scopes: Vec<Scope>,
    scope_count: usize,
}

impl Flow {
    pub(super) fn exit_label(&self, block: BlockId) -> Option<Id> {
        Some(self.exit_labels[block.index()]).filter(|&label| label != NO_ID)
    }

    /// The scope of the function itself.
    pub(super) fn outermost_scope(&self) -> Scope {
        self.scopes[0]
    }

    pub(super) fn scope(&self) -> Scope {
        self.scopes[self.scopes.len() - 1]
    }

    pub(super) fn loop_scope(&self) -> Option<Scope> {
        self.loops.last().map(|open| open.scope)
    }

    /// Whether what has been emitted in `scope` dominates this point.
    pub(super) fn is_within(&self, scope: Scope) -> bool {
        self.scopes.binary_search(&scope).is_ok()
    }

    pub(super) fn current_label(&self) -> Id {
        self.label.expect("only code that can be reached is emitted")
    }

    fn innermost_loop(&self) -> &OpenLoop {
        self.loops.last().expect("in valid IR, `break` and `continue` have a loop")
    }
}

impl Body<'_, '_> {
    /// Emits the function's body, but for the `OpLabel` of its entry.
    pub(super) fn emit_blocks(&mut self, entry: Id) {
        let function = self.function;
        self.flow.exit_labels.clear();
        self.flow.exit_labels.resize(function.block_arena().slot_count(), NO_ID);
        self.flow.label = Some(entry);
        self.enter_scope();
        let mut dead_depth = 0_usize;
        for step in function.walk(function.body()) {
            match step {
                WalkStep::If(_) | WalkStep::Loop(_) if self.flow.label.is_none() => dead_depth += 1,
                WalkStep::End(_) if dead_depth > 0 => dead_depth -= 1,
                _ if dead_depth > 0 => {}
                WalkStep::Block(block) => self.block(block),
                WalkStep::If(id) => self.begin_if(id),
                WalkStep::Else(_) => self.begin_else(),
                WalkStep::Loop(id) => self.begin_loop(id),
                WalkStep::End(Construct::If(id)) => self.end_if(id),
                WalkStep::End(Construct::Loop(id)) => self.end_loop(id),
            }
        }
        if self.flow.label.is_some() {
            self.return_poison();
        }
        self.flow.scopes.pop();
    }

    fn block(&mut self, block: BlockId) {
        let function = self.function;
        // An arm that needs no block has its exit label already.
        if self.flow.label.is_none() || self.flow.exit_label(block).is_some() {
            return;
        }
        let is_header = matches!(function[block].parent(), Parent::Loop(_))
            && function[block].previous().is_none();
        let mut label = self.flow.current_label();
        for value in function.instructions(block) {
            if !function[value].is_phi() {
                label = self.flow.current_label();
                self.instruction(value);
            } else if !is_header {
                self.merging_phi(value);
            }
        }
        self.flow.exit_labels[block.index()] = self.flow.label.unwrap_or(label);
    }

    pub(super) fn jump(&mut self, jump: Jump, operands: &[Operand]) -> Id {
        match (jump, operands) {
            (Jump::Break, _) => self.branch(self.flow.innermost_loop().merge),
            (Jump::Continue, _) => self.branch(self.flow.innermost_loop().continue_target),
            (Jump::Discard, _) => self.discard(),
            (Jump::Return, []) => self.return_nothing(),
            (Jump::Return, &[result, ..]) => {
                let result = self.operand(result);
                self.leave(Op::ReturnValue, &[result]);
            }
        }
        NO_ID
    }

    fn arm(&self, list: List) -> Arm {
        let function = self.function;
        let block = &function[list.first];
        match function.jump(list.first) {
            _ if list.first != list.last || block.first() != block.last() => Arm::Code,
            None if block.first().is_none() => Arm::Nothing,
            Some(Jump::Break) => Arm::Exit(self.flow.innermost_loop().merge),
            Some(Jump::Continue) => Arm::Exit(self.flow.innermost_loop().continue_target),
            _ => Arm::Code,
        }
    }

    fn begin_if(&mut self, id: IfId) {
        let function = self.function;
        let lists = [function[id].then_list(), function[id].else_list()];
        let arms = lists.map(|list| self.arm(list));
        let after = function.block_after(Construct::If(id));
        if arms == [Arm::Nothing; 2] && function.phis(after).next().is_none() {
            return self.flow.ifs.push(None);
        }
        let condition = self.operand(function[id].condition());
        // A conditional exit needs no selection: the other arm and what follows run on in line.
        // Only a selection can carry a hint, though.
        if let [Arm::Exit(target), _] | [_, Arm::Exit(target)] = arms
            && function[id].hint().is_none()
        {
            let side = usize::from(arms[0] != Arm::Exit(target));
            let onward = self.context.module.fresh_id();
            let targets = if side == 0 { [target, onward] } else { [onward, target] };
            self.flow.exit_labels[lists[side].first.index()] = self.flow.current_label();
            self.end_block(Op::BranchConditional, &[condition, targets[0], targets[1]]);
            self.begin_block(onward);
            return self.flow.ifs.push(None);
        }
        let merge = self.context.module.fresh_id();
        let mut targets = [(); 2].map(|()| self.context.module.fresh_id());
        // Only one arm can lead straight to the merge, or a phi could not tell them apart.
        let empty = arms.iter().rposition(|&arm| arm == Arm::Nothing);
        empty.into_iter().for_each(|side| targets[side] = merge);
        let header = self.select(condition, targets, merge, selection_control(function[id].hint()));
        empty
            .into_iter()
            .for_each(|side| self.flow.exit_labels[lists[side].first.index()] = header);
        self.flow.ifs.push(Some(Selection { otherwise: targets[1], merge }));
        self.begin_arm(targets[0], merge);
    }

    fn begin_else(&mut self) {
        if let Some(&Some(Selection { otherwise, merge })) = self.flow.ifs.last() {
            self.end_arm(merge);
            self.begin_arm(otherwise, merge);
        }
    }

    fn end_if(&mut self, id: IfId) {
        if let Some(Some(Selection { merge, .. })) = self.flow.ifs.pop() {
            self.end_arm(merge);
            self.begin_block_after(Construct::If(id), merge);
        }
    }

    fn begin_arm(&mut self, label: Id, merge: Id) {
        self.enter_scope();
        if label != merge {
            self.begin_block(label);
        }
    }

    fn end_arm(&mut self, merge: Id) {
        if self.flow.label.is_some() {
            self.branch(merge);
        }
        self.flow.scopes.pop();
    }

    fn begin_block_after(&mut self, construct: Construct, merge: Id) {
        self.begin_merge(merge);
        let predecessors = self.function[self.function.block_after(construct)].predecessors();
        if predecessors.iter().all(|&block| self.flow.exit_label(block).is_none()) {
            self.leave(Op::Unreachable, &[]);
        }
    }

    fn enter_scope(&mut self) {
        if self.flow.scopes.len() > MAX_NESTING {
            self.context.refuse(Cause::DeepControlFlow, &self.function.name);
        }
        self.flow.scope_count += 1;
        self.flow.scopes.push(Scope(self.flow.scope_count));
    }

    fn begin_block(&mut self, label: Id) {
        self.code.push(Op::Label, &[label]);
        (self.flow.label, self.flow.is_merge) = (Some(label), false);
        self.marks.line = None;
    }

    fn begin_merge(&mut self, label: Id) {
        self.begin_block(label);
        self.flow.is_merge = true;
    }

    /// Ends the block. If it is a loop's header, `op` must be a branch.
    fn end_block(&mut self, op: Op, operands: &[u32]) {
        if let Some(open) = self.flow.loops.last_mut().filter(|it| it.continue_word.is_none()) {
            let control = loop_control(open.hints, self.context.module.features.minor);
            open.continue_word = Some(self.code.words.len() + 2);
            self.code.push_joined(Op::LoopMerge, &[open.merge, open.continue_target], &control);
        }
        self.code.push(op, operands);
        self.flow.label = None;
    }

    fn branch(&mut self, target: Id) {
        self.end_block(Op::Branch, &[target]);
    }

    /// Starts a new block if this one is a loop's header, which can end only in a plain branch.
    fn step_out_of_header(&mut self) {
        if self.flow.loops.last().is_some_and(|open| open.continue_word.is_none()) {
            let label = self.context.module.fresh_id();
            self.branch(label);
            self.begin_block(label);
        }
    }

    /// Ends the block with an instruction that has no successor.
    pub(super) fn leave(&mut self, op: Op, operands: &[u32]) {
        self.step_out_of_header();
        self.end_block(op, operands);
    }

    /// Ends the block as the header of a selection, and gives the header's label.
    fn select(
        &mut self,
        condition: Id,
        [then, otherwise]: [Id; 2],
        merge: Id,
        control: SelectionControl,
    ) -> Id {
        self.step_out_of_header();
        let header = self.flow.current_label();
        self.code.push(Op::SelectionMerge, &[merge, control.bits()]);
        self.end_block(Op::BranchConditional, &[condition, then, otherwise]);
        header
    }
}
