//! Fills an empty list from top to bottom without checks, for the cloner and the parser.

use super::Position;
use crate::{
    Block, BlockId, BranchHint, Constants, Construct, Function, IfId, Jump, List, LoopHints,
    LoopId, Opcode, Operand, Parent, Region, RegionId, Type, Value,
};

/// Appends instructions and constructs, keeping the edges right.
pub(crate) struct Assembler<'a> {
    pub(crate) function: &'a mut Function,
    pub(crate) constants: &'a mut Constants,
    /// The block being appended to.
    pub(crate) block: BlockId,
    loops: Vec<LoopId>,
    /// Where a return leads; nowhere in a region.
    exit: Option<BlockId>,
}

impl<'a> Assembler<'a> {
    /// Fills the empty body of `function`.
    pub(crate) fn body(function: &'a mut Function, constants: &'a mut Constants) -> Self {
        let (block, exit) = (function.entry(), Some(function.exit));
        Self { function, constants, block, loops: Vec::new(), exit }
    }

    /// Fills a new region of `function`.
    pub(crate) fn region(
        function: &'a mut Function,
        constants: &'a mut Constants,
    ) -> (Self, RegionId) {
        let region = function.add_region();
        let block = function[region].list.first;
        (Self { function, constants, block, loops: Vec::new(), exit: None }, region)
    }

    /// Appends any instruction but a phi.
    pub(crate) fn append(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Value {
        if let Opcode::Jump(jump) = opcode {
            let innermost = self.loops.last().map(|&id| &self.function[id]);
            let target = match jump {
                Jump::Break => innermost.map(|it| it.after),
                Jump::Continue => innermost.map(|it| it.body.first),
                Jump::Return | Jump::Discard => self.exit,
            };
            match target {
                Some(target) => self.function.retarget(self.constants, self.block, target),
                None => self.function.unlink_successors(self.block),
            }
        }
        self.function.add_instruction(Position::end(self.block), opcode, ty, operands)
    }

    /// Appends a stand-in for a phi, whose sources may not exist yet. New edges leave it alone.
    pub(crate) fn reserve_phi(&mut self, ty: Type) -> Value {
        self.append(Opcode::Construct, ty, &[])
    }

    /// Turns a stand-in into its phi, once the whole list is built.
    pub(crate) fn complete_phi(&mut self, phi: Value, sources: &[(BlockId, Operand)]) {
        self.function.values[phi].opcode = Opcode::Phi(Box::default());
        for &(block, operand) in sources {
            self.function.push_phi_source(phi, block, operand);
        }
    }

    pub(crate) fn open_if(&mut self, condition: Operand, hint: Option<BranchHint>) -> IfId {
        let id = self.function.add_if(self.constants, Position::end(self.block), condition);
        self.function.ifs[id].hint = hint;
        self.block = self.function[id].then_list.first;
        id
    }

    pub(crate) fn open_else(&mut self, id: IfId) {
        self.block = self.function[id].else_list.first;
    }

    pub(crate) fn open_loop(&mut self, hints: LoopHints) -> LoopId {
        let id = self.function.add_loop(self.constants, Position::end(self.block));
        self.function.loops[id].hints = hints;
        self.loops.push(id);
        self.block = self.function[id].body.first;
        id
    }

    /// Closes the innermost construct, which is `construct`.
    pub(crate) fn close(&mut self, construct: Construct) {
        if matches!(construct, Construct::Loop(_)) {
            self.loops.pop();
        }
        self.block = self.function.block_after(construct);
    }
}

impl Function {
    /// A region of one empty block.
    pub(super) fn add_region(&mut self) -> RegionId {
        let parent = Parent::Region(self.regions.upcoming());
        let block = self.blocks.add(Block::new(parent, true));
        let list = List { first: block, last: block };
        self.regions.add(Region { list, saved_sources: Vec::new() })
    }
}
