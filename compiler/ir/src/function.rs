//! Functions and their control-flow tree.
//!
//! A list of the tree starts and ends with a block, and blocks alternate with constructs (ifs and
//! loops). So a block links to the constructs beside it, and a construct to the blocks beside it.

use std::iter::successors;
use std::ops::Index;

use smallvec::SmallVec;

use crate::instruction::Operands;
use crate::{
    Arena, BranchHint, BuiltinFunction, Handle, Instruction, Jump, LoopHints, Opcode, Operand,
    Passing, Type, Value,
};

/// Names a function of a shader.
pub type FunctionId = Handle<Function>;
/// Names a local variable of a function.
pub type LocalId = Handle<Local>;
/// Names a block of a function.
pub type BlockId = Handle<Block>;
/// Names an if of a function.
pub type IfId = Handle<If>;
/// Names a loop of a function.
pub type LoopId = Handle<Loop>;
/// Names a detached region of a function.
pub type RegionId = Handle<Region>;

/// A variable of a function. It holds poison at the start of each call.
#[derive(Debug)]
pub struct Local {
    /// Its name in the source, or empty.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// A device may hold it with `mediump`'s precision.
    pub relaxed: bool,
}

impl Local {
    /// A variable of full precision.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, relaxed: false }
    }
}

/// An if or a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Construct {
    /// An if.
    If(IfId),
    /// A loop.
    Loop(LoopId),
}

/// The list that a block is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parent {
    /// The function's outermost list.
    Body,
    /// The list that an if runs when its condition is true.
    Then(IfId),
    /// The list that an if runs when its condition is false.
    Else(IfId),
    /// The body of a loop.
    Loop(LoopId),
    /// The outermost list of a detached region.
    Region(RegionId),
    /// None: this is the exit block.
    Exit,
}

/// The two ends of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List {
    /// Its first block.
    pub first: BlockId,
    /// Its last block, which may be the first.
    pub last: BlockId,
}

/// Instructions that run in order: phis, then others, then at most one jump.
#[derive(Debug)]
pub struct Block {
    pub(crate) parent: Parent,
    pub(crate) previous: Option<Construct>,
    pub(crate) next: Option<Construct>,
    pub(crate) first: Option<Value>,
    pub(crate) last: Option<Value>,
    pub(crate) predecessors: SmallVec<[BlockId; 2]>,
    pub(crate) successors: [Option<BlockId>; 2],
    /// It is somewhere inside a region.
    pub(crate) detached: bool,
}

impl Block {
    pub(crate) fn new(parent: Parent, detached: bool) -> Self {
        Self {
            parent,
            previous: None,
            next: None,
            first: None,
            last: None,
            predecessors: SmallVec::new(),
            successors: [None; 2],
            detached,
        }
    }

    /// The list that it is in.
    pub fn parent(&self) -> Parent {
        self.parent
    }

    /// The construct before it, unless it starts its list.
    pub fn previous(&self) -> Option<Construct> {
        self.previous
    }

    /// The construct after it, unless it ends its list.
    pub fn next(&self) -> Option<Construct> {
        self.next
    }

    /// Its first instruction.
    pub fn first(&self) -> Option<Value> {
        self.first
    }

    /// Its last instruction.
    pub fn last(&self) -> Option<Value> {
        self.last
    }

    /// The blocks with an edge to it, in no meaningful order.
    pub fn predecessors(&self) -> &[BlockId] {
        &self.predecessors
    }

    /// The blocks that it has an edge to; before an if, the then block comes first.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.successors.into_iter().flatten()
    }
}

/// A two-way branch, whose condition is read at the end of the block before it.
#[derive(Debug)]
pub struct If {
    pub(crate) condition: Operands,
    pub(crate) hint: Option<BranchHint>,
    pub(crate) then_list: List,
    pub(crate) else_list: List,
    pub(crate) before: BlockId,
    pub(crate) after: BlockId,
}

impl If {
    /// Its condition, a `bool`.
    pub fn condition(&self) -> Operand {
        self.condition.list()[0]
    }

    /// What the source asks of its form.
    pub fn hint(&self) -> Option<BranchHint> {
        self.hint
    }

    /// What runs when the condition is true.
    pub fn then_list(&self) -> List {
        self.then_list
    }

    /// What runs when the condition is false.
    pub fn else_list(&self) -> List {
        self.else_list
    }
}

/// A body that repeats until a jump leaves it.
#[derive(Debug)]
pub struct Loop {
    pub(crate) hints: LoopHints,
    pub(crate) body: List,
    pub(crate) before: BlockId,
    pub(crate) after: BlockId,
}

impl Loop {
    /// What the source asks of its form.
    pub fn hints(&self) -> LoopHints {
        self.hints
    }

    /// What repeats. Its first block is the loop's header.
    pub fn body(&self) -> List {
        self.body
    }
}

/// A list that has been extracted or cloned, and waits to be inserted or deleted. No edge enters
/// or leaves it.
#[derive(Debug)]
pub struct Region {
    pub(crate) list: List,
    /// What the edges out of the region gave to the phis at their targets.
    pub(crate) saved_sources: Vec<SavedSource>,
}

impl Region {
    /// Its outermost list.
    pub fn list(&self) -> List {
        self.list
    }
}

/// A phi source that was dropped with its edge. Its handles are hints: they may be stale.
#[derive(Debug)]
pub(crate) struct SavedSource {
    pub(crate) block: BlockId,
    pub(crate) phi: Value,
    pub(crate) operand: Operand,
}

/// A function: the owner of values, blocks and locals. Index it with any of their handles.
///
/// Its body changes only through an [`Editor`](crate::Editor). Like a shader it is not `Clone`.
pub struct Function {
    /// Its name in the source; overloads share it.
    pub name: String,
    /// The builtin function or the operator that this implements.
    pub builtin: Option<BuiltinFunction>,
    /// The types of its parameters.
    pub parameters: Vec<Type>,
    /// How the source passes each parameter, which objects must agree on; empty if all are `in`.
    /// The IR itself passes only values.
    pub passing: Vec<Passing>,
    /// The type of its result. Reaching the end of the body returns poison.
    pub result: Type,
    /// False for a mere declaration, whose body is empty.
    pub defined: bool,
    /// Its variables.
    pub locals: Arena<Local>,
    pub(crate) values: Arena<Instruction>,
    pub(crate) blocks: Arena<Block>,
    pub(crate) ifs: Arena<If>,
    pub(crate) loops: Arena<Loop>,
    pub(crate) regions: Arena<Region>,
    pub(crate) body: List,
    pub(crate) exit: BlockId,
}

impl Function {
    /// A declaration. A [`Builder`](crate::Builder) makes it a definition.
    pub fn new(name: impl Into<String>, parameters: Vec<Type>, result: Type) -> Self {
        let mut blocks = Arena::default();
        let entry = blocks.add(Block::new(Parent::Body, false));
        let exit = blocks.add(Block::new(Parent::Exit, false));
        blocks[entry].successors[0] = Some(exit);
        blocks[exit].predecessors.push(entry);
        Self {
            name: name.into(),
            builtin: None,
            parameters,
            passing: Vec::new(),
            result,
            defined: false,
            locals: Arena::default(),
            values: blocks.sibling(),
            ifs: blocks.sibling(),
            blocks,
            loops: Arena::default(),
            regions: Arena::default(),
            body: List { first: entry, last: entry },
            exit,
        }
    }

    /// The outermost list.
    pub fn body(&self) -> List {
        self.body
    }

    /// The block where a call starts.
    pub fn entry(&self) -> BlockId {
        self.body.first
    }

    /// The empty block, outside every list, where a call ends.
    pub fn exit(&self) -> BlockId {
        self.exit
    }

    /// Every instruction, in order of creation.
    pub fn value_arena(&self) -> &Arena<Instruction> {
        &self.values
    }

    /// Every block, in order of creation.
    pub fn block_arena(&self) -> &Arena<Block> {
        &self.blocks
    }

    /// Every if, in order of creation.
    pub fn if_arena(&self) -> &Arena<If> {
        &self.ifs
    }

    /// Every loop, in order of creation.
    pub fn loop_arena(&self) -> &Arena<Loop> {
        &self.loops
    }

    /// Every detached region, in order of creation.
    pub fn region_arena(&self) -> &Arena<Region> {
        &self.regions
    }

    /// The instructions of a block, in order.
    #[inline]
    pub fn instructions(&self, block: BlockId) -> impl Iterator<Item = Value> {
        successors(self[block].first, |&value| self[value].next())
    }

    /// The phis of a block.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.instructions(block).take_while(|&value| self[value].is_phi())
    }

    /// The jump that ends a block.
    #[inline]
    pub fn jump(&self, block: BlockId) -> Option<Jump> {
        match self[self[block].last?].opcode {
            Opcode::Jump(jump) => Some(jump),
            _ => None,
        }
    }

    /// The block before a construct.
    pub fn block_before(&self, construct: Construct) -> BlockId {
        match construct {
            Construct::If(id) => self[id].before,
            Construct::Loop(id) => self[id].before,
        }
    }

    /// The block after a construct.
    #[inline]
    pub fn block_after(&self, construct: Construct) -> BlockId {
        match construct {
            Construct::If(id) => self[id].after,
            Construct::Loop(id) => self[id].after,
        }
    }

    /// The innermost loop around a block.
    pub fn enclosing_loop(&self, mut block: BlockId) -> Option<LoopId> {
        loop {
            match self[block].parent {
                Parent::Then(id) | Parent::Else(id) => block = self[id].before,
                Parent::Loop(id) => return Some(id),
                Parent::Body | Parent::Region(_) | Parent::Exit => return None,
            }
        }
    }
}

macro_rules! index_by_handle {
    ($($arena:ident: $item:ty),*) => {$(
        impl Index<Handle<$item>> for Function {
            type Output = $item;

            #[inline]
            #[track_caller]
            fn index(&self, handle: Handle<$item>) -> &$item {
                &self.$arena[handle]
            }
        }
    )*};
}

index_by_handle!(
    locals: Local, values: Instruction, blocks: Block, ifs: If, loops: Loop, regions: Region
);
