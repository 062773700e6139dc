//! Removes code that cannot run, and ifs and loops that decide nothing.

mod facts;
mod unused;

use shakedown_ir::{
    BlockId, Construct, Editor, IfId, Jump, LoopId, Operand, Parent, Shader, Use, User, Value,
};

use crate::Fired;
use crate::control::{
    arms, back_edges, falls_through, phis_of, replace_by_list, resolve_phis, source_or_poison,
    tidy_block, truth,
};
use crate::fired::rules;
use crate::fold_constants::fold;
use crate::rewrite::{allowed, each_function};
use facts::Facts;

rules! {
    /// Code after a jump or an endless loop.
    Unreachable = "unreachable",
    ConstantCondition = "constant-condition",
    /// A `bool` that an earlier if has tested on the way here.
    KnownCondition = "known-condition",
    /// A loop that never repeats, and is left only at its end.
    SingleTrip = "single-trip",
    /// What a counter holds after a loop with an exact trip count.
    FinalCount = "final-count",
    /// An if with no effect, whose results nothing needs.
    UnusedIf = "unused-if",
    /// Such a loop, which provably ends.
    UnusedLoop = "unused-loop",
}

pub(crate) fn run(shader: &mut Shader, fired: &mut Fired) -> bool {
    each_function(shader, |editor| {
        let mut walk = Walk { editor, fired, facts: Facts::default(), changed: false };
        walk.run();
        walk.changed | unused::remove(editor, fired)
    })
}

/// Goes through a function once, in text order, and leaves it tidy.
struct Walk<'a, 'shader> {
    editor: &'a mut Editor<'shader>,
    fired: &'a mut Fired,
    facts: Facts,
    changed: bool,
}

impl Walk<'_, '_> {
    fn run(&mut self) {
        let mut block = self.enter(self.editor.function().entry());
        loop {
            let function = self.editor.function();
            block = match (function[block].next(), function[block].parent()) {
                (Some(Construct::If(id)), _) => match self.outcome(id) {
                    Some(taken) => self.keep_arm(id, taken),
                    None => self.enter_arm(id, true),
                },
                (Some(Construct::Loop(id)), _) => {
                    self.facts.open_list();
                    self.enter(function[id].body().first)
                }
                (None, Parent::Then(id)) => {
                    self.facts.close_list();
                    self.enter_arm(id, false)
                }
                (None, Parent::Else(id)) => self.leave_if(id),
                (None, Parent::Loop(id)) => self.leave_loop(id),
                (None, Parent::Body | Parent::Region(_) | Parent::Exit) => return,
            };
        }
    }

    fn fire(&mut self, rule: Rule) {
        self.fired.rule(rule);
        self.changed = true;
    }

    fn tidy(&mut self, block: BlockId) {
        if tidy_block(self.editor, block) {
            self.fire(Rule::Unreachable);
        }
    }

    /// Tidies a block, and puts constants for the `bool`s that are known there.
    fn enter(&mut self, block: BlockId) -> BlockId {
        self.tidy(block);
        let mut next = self.editor.function()[block].first().filter(|_| !self.facts.is_empty());
        while let Some(user) = next {
            let instruction = &self.editor.function()[user];
            next = instruction.next();
            // A phi reads its sources in other blocks.
            let count = if instruction.is_phi() { 0 } else { instruction.operands().len() };
            for index in 0..count {
                if let Some(known) = self.facts.get(self.editor.function()[user].operands()[index])
                {
                    let at = Use { user: User::Instruction(user), index: index as u32 };
                    let constant = self.editor.shader_mut().constants.bool(known);
                    allowed(self.editor.set_operand(at, constant.into()));
                    self.fire(Rule::KnownCondition);
                }
            }
        }
        block
    }

    fn enter_arm(&mut self, id: IfId, taken: bool) -> BlockId {
        let function = self.editor.function();
        self.facts.open_list();
        self.facts.learn(function, function[id].condition(), taken);
        self.enter(arms(function, id)[usize::from(!taken)].first)
    }

    fn leave_if(&mut self, id: IfId) -> BlockId {
        let function = self.editor.function();
        self.facts.close_list();
        let [by_then, by_else] = arms(function, id).map(|arm| falls_through(function, arm));
        if by_then != by_else {
            self.facts.learn(function, function[id].condition(), by_then);
        }
        self.enter(function.block_after(Construct::If(id)))
    }

    /// Which way an if goes, if that is certain. On poison it may go either way.
    fn outcome(&mut self, id: IfId) -> Option<bool> {
        let condition = self.editor.function()[id].condition();
        if condition.constant().is_some() {
            self.fire(Rule::ConstantCondition);
            return Some(truth(self.editor.shader(), condition).unwrap_or(false));
        }
        self.facts.get(condition).inspect(|_| self.fire(Rule::KnownCondition))
    }

    /// Replaces an if by one arm, and returns the block where that now starts.
    fn keep_arm(&mut self, id: IfId, taken: bool) -> BlockId {
        let (branch, function) = (Construct::If(id), self.editor.function());
        let (before, after) = (function.block_before(branch), function.block_after(branch));
        self.enter(arms(function, id)[usize::from(!taken)].first);
        self.enter(after);
        let arm = arms(self.editor.function(), id)[usize::from(!taken)];
        self.resolve_and_fold(after, arm.last);
        replace_by_list(self.editor, branch, arm);
        before
    }

    /// Dissolves a loop that runs once, and returns the block that holds what came after it.
    fn leave_loop(&mut self, id: LoopId) -> BlockId {
        self.facts.close_list();
        let (repeat, function) = (Construct::Loop(id), self.editor.function());
        let (before, after) = (function.block_before(repeat), function.block_after(repeat));
        self.enter(after);
        let function = self.editor.function();
        let body = function[id].body();
        if back_edges(function, id).next().is_some()
            || function[after].predecessors().iter().any(|&exit| exit != body.last)
        {
            return after;
        }
        self.fire(Rule::SingleTrip);
        resolve_phis(self.editor, body.first, before);
        self.resolve_and_fold(after, body.last);
        if self.editor.function().jump(body.last) == Some(Jump::Break) {
            allowed(self.editor.remove_jump(body.last));
        }
        replace_by_list(self.editor, repeat, body);
        if body.first == body.last { before } else { body.last }
    }

    /// Removes the phis of a block that control enters only from `predecessor`, and folds what
    /// reads a constant from them. Otherwise a chain of ifs would take one round for each link.
    fn resolve_and_fold(&mut self, block: BlockId, predecessor: BlockId) {
        let mut pending = Vec::new();
        for phi in phis_of(self.editor.function(), block) {
            let operand = source_or_poison(self.editor, phi, predecessor);
            self.replace(phi, operand, &mut pending);
        }
        while let Some(value) = pending.pop() {
            if self.editor.function().value_arena().contains(value)
                && let Some(folded) = fold(self.editor, value)
            {
                self.replace(value, folded, &mut pending);
            }
        }
    }

    fn replace(&mut self, value: Value, operand: Operand, to_fold: &mut Vec<Value>) {
        if operand.constant().is_some() {
            let uses = self.editor.function()[value].uses();
            to_fold.extend(uses.iter().filter_map(|at| match at.user {
                User::Instruction(user) => Some(user),
                User::If(_) => None,
            }));
        }
        allowed(self.editor.replace(value, operand));
    }
}
