//! The unchecked steps that change the control-flow tree.

use super::Position;
use crate::instruction::Operands;
use crate::{
    Block, BlockId, Constants, Construct, Function, If, IfId, List, Loop, LoopHints, LoopId,
    Operand, Parent, User,
};

impl Function {
    /// Cuts a block in two and returns the second half, which takes over what followed the block.
    ///
    /// The first half keeps its handle and predecessors. It is left with nothing after it, and
    /// with no successors unless it ends in a jump: the caller must connect the halves.
    fn split(&mut self, constants: &mut Constants, at: Position) -> BlockId {
        let head = at.block;
        let tail = self.blocks.add(Block::new(self[head].parent, self[head].detached));
        self.move_instructions(at.next, None, Position::end(tail));
        self.hand_over_rest_of_list(head, tail);
        if self.jump(head).is_some() {
            self.restore_fall_through(constants, tail);
        } else {
            self.move_successors(head, tail);
        }
        tail
    }

    /// Makes what follows `old` in its list follow `new` instead.
    pub(super) fn hand_over_rest_of_list(&mut self, old: BlockId, new: BlockId) {
        let next = self.blocks[old].next.take();
        self.blocks[new].next = next;
        match (next, self[new].parent) {
            (Some(Construct::If(id)), _) => self.ifs[id].before = new,
            (Some(Construct::Loop(id)), _) => self.loops[id].before = new,
            (None, Parent::Body) => self.body.last = new,
            (None, Parent::Then(id)) => self.ifs[id].then_list.last = new,
            (None, Parent::Else(id)) => self.ifs[id].else_list.last = new,
            (None, Parent::Loop(id)) => self.loops[id].body.last = new,
            (None, Parent::Region(id)) => self.regions[id].list.last = new,
            (None, Parent::Exit) => {}
        }
    }

    /// Inserts an if with two empty lists.
    pub(super) fn add_if(
        &mut self,
        constants: &mut Constants,
        at: Position,
        condition: Operand,
    ) -> IfId {
        let (before, after) = (at.block, self.split(constants, at));
        let id = self.ifs.upcoming();
        let then_list = self.add_list(Parent::Then(id), before);
        let else_list = self.add_list(Parent::Else(id), before);
        self.ifs.add(If {
            condition: Operands::NONE,
            hint: None,
            then_list,
            else_list,
            before,
            after,
        });
        self.push_operand(User::If(id), condition);
        self.connect(constants, Construct::If(id), &[then_list, else_list]);
        id
    }

    /// Inserts an endless loop with an empty body.
    pub(super) fn add_loop(&mut self, constants: &mut Constants, at: Position) -> LoopId {
        let (before, after) = (at.block, self.split(constants, at));
        let body = self.add_list(Parent::Loop(self.loops.upcoming()), before);
        let id = self.loops.add(Loop { hints: LoopHints::default(), body, before, after });
        self.connect(constants, Construct::Loop(id), &[body]);
        id
    }

    fn add_list(&mut self, parent: Parent, before: BlockId) -> List {
        let block = self.blocks.add(Block::new(parent, self[before].detached));
        List { first: block, last: block }
    }

    /// Puts a new construct between the halves of a split block.
    fn connect(&mut self, constants: &mut Constants, construct: Construct, lists: &[List]) {
        let (before, after) = (self.block_before(construct), self.block_after(construct));
        self.blocks[before].next = Some(construct);
        self.blocks[after].previous = Some(construct);
        if self.jump(before).is_none() {
            self.restore_fall_through(constants, before);
        }
        for list in lists {
            self.restore_fall_through(constants, list.last);
        }
    }
}
