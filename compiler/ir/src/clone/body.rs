//! Copies a span of a function. Instructions, blocks, regions and whole bodies all come this way.
//!
//! A [`Plan`] first reads the source and translates every handle that the span does not define.
//! Only that can fail, so a failed copy changes no function, and source and target may be the same.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{BodyRemap, CloneError};
use crate::edit::{Assembler, Span};
use crate::instruction::Marks;
use crate::{
    BlockId, BranchHint, ConstantId, Construct, Function, FunctionId, GlobalId, IfId, Instruction,
    LocalId, LoopHints, LoopId, Opcode, Operand, Root, SourceLine, SpecId, Type, Value, WalkStep,
};

/// Translates the handles that belong to the source's shader.
pub(super) trait ShaderScope {
    fn ty(&mut self, ty: Type) -> Result<Type, CloneError>;
    fn constant(&mut self, constant: ConstantId) -> Result<ConstantId, CloneError>;
    fn spec(&mut self, spec: SpecId) -> Result<SpecId, CloneError>;
    fn line(&mut self, line: SourceLine) -> Option<SourceLine>;
    fn mapped_global(&self, global: GlobalId) -> Result<GlobalId, CloneError>;
    fn mapped_function(&self, function: FunctionId) -> Result<FunctionId, CloneError>;
}

/// An operand of the copy.
#[derive(Clone, Copy)]
enum Input {
    /// Already in the target's terms.
    Ready(Operand),
    /// The copy of this source value, once it exists.
    CopyOf(Value),
}

enum Item {
    Block(BlockId),
    Instruction {
        source: Value,
        opcode: Opcode,
        ty: Type,
        marks: Marks,
        inputs: SmallVec<[Input; 3]>,
    },
    If(IfId, Input, Option<BranchHint>),
    Else(IfId),
    Loop(LoopId, LoopHints),
    End(Construct),
}

/// Everything needed to build a copy, without a borrow of the source.
pub(super) struct Plan(Vec<Item>);

/// The values that a span defines, each with its place among them.
type DefinedValues = FxHashMap<Value, usize>;

/// Reads a span into a [`Plan`].
pub(super) struct Reader<'a, S> {
    pub(super) source: &'a Function,
    pub(super) scope: &'a mut S,
    pub(super) substitutes: &'a BodyRemap,
    /// The copy goes into the source function, so what lies outside the span stands for itself.
    pub(super) in_place: bool,
}

impl<S: ShaderScope> Reader<'_, S> {
    pub(super) fn read(mut self, span: Span) -> Result<Plan, CloneError> {
        let (source, substitutes) = (self.source, self.substitutes);
        let copied = |block| {
            span.instructions(source, block).filter(|&it| substitutes.values.get(it).is_none())
        };
        let values: Vec<Value> = source.blocks_in(span.blocks()).flat_map(copied).collect();
        let mut inside = DefinedValues::with_capacity_and_hasher(values.len(), FxBuildHasher);
        inside.extend(values.iter().copied().zip(0..));
        let (mut items, mut done) = (Vec::with_capacity(values.len() * 3 / 2), 0);
        for step in source.walk(span.blocks()) {
            match step {
                WalkStep::Block(block) => {
                    items.push(Item::Block(block));
                    while let Some(&value) =
                        values.get(done).filter(|&&it| source[it].block == block)
                    {
                        items.push(self.instruction(value, &inside, done)?);
                        done += 1;
                    }
                }
                WalkStep::If(id) => {
                    let condition = self.input(source[id].condition(), &inside, done)?;
                    items.push(Item::If(id, condition, source[id].hint));
                }
                WalkStep::Else(id) => items.push(Item::Else(id)),
                WalkStep::Loop(id) => items.push(Item::Loop(id, source[id].hints)),
                WalkStep::End(construct) => items.push(Item::End(construct)),
            }
        }
        Ok(Plan(items))
    }

    fn instruction(
        &mut self,
        value: Value,
        inside: &DefinedValues,
        done: usize,
    ) -> Result<Item, CloneError> {
        let instruction = &self.source[value];
        let done = if instruction.is_phi() { inside.len() } else { done };
        let mut inputs = SmallVec::new();
        for &operand in instruction.operands() {
            inputs.push(self.input(operand, inside, done)?);
        }
        let line = instruction.line().and_then(|line| self.scope.line(line));
        let marks = Marks::new(instruction.flags(), line);
        let mut opcode = instruction.opcode.clone();
        match &mut opcode {
            Opcode::Load(root)
            | Opcode::Store(root)
            | Opcode::Atomic(_, root)
            | Opcode::ScopedAtomic(_, root)
            | Opcode::DeviceAccess(_, root)
            | Opcode::ArrayLength(root)
            | Opcode::Interpolate(_, root) => match root {
                Root::Global(global) => *global = self.scope.mapped_global(*global)?,
                Root::Local(local) => *local = self.local(*local)?,
            },
            Opcode::Call(callee) => *callee = self.scope.mapped_function(*callee)?,
            Opcode::Specialized(spec) => *spec = self.scope.spec(*spec)?,
            // A phi's blocks are translated with its sources, in the second pass.
            Opcode::Phi(_)
            | Opcode::Parameter(_)
            | Opcode::Op(_)
            | Opcode::Construct
            | Opcode::Extract(_)
            | Opcode::Insert(_)
            | Opcode::ExtractDynamic
            | Opcode::InsertDynamic
            | Opcode::Shuffle(_)
            | Opcode::Choose
            | Opcode::Reinterpret
            | Opcode::Device(_)
            | Opcode::Intrinsic(_)
            | Opcode::Jump(_) => {}
        }
        Ok(Item::Instruction {
            source: value,
            opcode,
            ty: self.scope.ty(instruction.ty)?,
            marks,
            inputs,
        })
    }

    fn local(&self, local: LocalId) -> Result<LocalId, CloneError> {
        let itself = Some(local).filter(|_| self.in_place);
        self.substitutes.locals.get(local).copied().or(itself).ok_or(CloneError::UnmappedLocal)
    }

    /// Of the span's own values, the first `done` may be used. Edits may leave a use before its
    /// definition for a while, but only a phi's can be copied.
    fn input(
        &mut self,
        operand: Operand,
        inside: &DefinedValues,
        done: usize,
    ) -> Result<Input, CloneError> {
        match operand {
            Operand::Constant(constant) => Ok(Input::Ready(self.scope.constant(constant)?.into())),
            Operand::Value(value) if let Some(&place) = inside.get(&value) => {
                if place < done {
                    Ok(Input::CopyOf(value))
                } else {
                    Err(CloneError::UseBeforeDefinition)
                }
            }
            Operand::Value(value) => {
                let itself = Some(operand).filter(|_| self.in_place);
                let substitute = self.substitutes.values.get(value).copied().or(itself);
                substitute.map(Input::Ready).ok_or(CloneError::UnmappedValue)
            }
        }
    }
}

impl Plan {
    /// The opcodes of the copy.
    pub(super) fn opcodes(&self) -> impl Iterator<Item = &Opcode> {
        self.0.iter().filter_map(|item| match item {
            Item::Instruction { opcode, .. } => Some(opcode),
            _ => None,
        })
    }

    /// Builds the copy and records it in `remap`.
    pub(super) fn build(self, target: &mut Assembler<'_>, remap: &mut BodyRemap) {
        let count = self.opcodes().count();
        remap.values.reserve(count);
        target.function.values.reserve(count);
        let (first, mut phis) = (target.block, Vec::new());
        for item in self.0 {
            match item {
                Item::Block(block) => remap.blocks.insert(block, target.block),
                Item::Instruction { source, opcode: Opcode::Phi(blocks), ty, marks, inputs } => {
                    let phi = target.reserve_phi(ty);
                    target.function.values[phi].marks = marks;
                    remap.values.insert(source, phi.into());
                    phis.push((phi, blocks, inputs));
                }
                Item::Instruction { source, opcode, ty, marks, inputs } => {
                    let operands: SmallVec<[Operand; 4]> =
                        inputs.iter().map(|input| input.resolve(remap)).collect();
                    let copy = target.append(opcode, ty, &operands);
                    target.function.values[copy].marks = marks;
                    remap.values.insert(source, copy.into());
                }
                Item::If(id, condition, hint) => {
                    remap.ifs.insert(id, target.open_if(condition.resolve(remap), hint));
                }
                Item::Else(id) => target.open_else(copied(remap.ifs.get(id))),
                Item::Loop(id, hints) => remap.loops.insert(id, target.open_loop(hints)),
                Item::End(Construct::If(id)) => {
                    target.close(Construct::If(copied(remap.ifs.get(id))))
                }
                Item::End(Construct::Loop(id)) => {
                    target.close(Construct::Loop(copied(remap.loops.get(id))));
                }
            }
        }
        // A phi's sources may come later in the text than the phi itself.
        for (phi, blocks, inputs) in phis {
            let sources = blocks.iter().zip(inputs);
            let mut sources: SmallVec<[_; 4]> = sources
                .map(|(&block, input)| (copied(remap.blocks.get(block)), input.resolve(remap)))
                .collect();
            // If the span starts after a jump, the copy has an edge that the source lacks.
            let Instruction { block, ty, .. } = target.function[phi];
            if target.function[first].successors().any(|successor| successor == block)
                && sources.iter().all(|&(source, _)| source != first)
            {
                sources.push((first, target.constants.poison(ty).into()));
            }
            target.complete_phi(phi, &sources);
        }
    }
}

impl Input {
    fn resolve(self, remap: &BodyRemap) -> Operand {
        match self {
            Self::Ready(operand) => operand,
            Self::CopyOf(value) => copied(remap.values.get(value)),
        }
    }
}

fn copied<T: Copy>(entry: Option<&T>) -> T {
    *entry.expect("what a span defines is copied before it is needed")
}
