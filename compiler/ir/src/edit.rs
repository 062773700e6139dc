//! The cursor API, through which every change to a function's body goes.
//!
//! Each edit first checks that it is allowed and then runs unchecked steps that cannot fail, so a
//! refused edit changes nothing. Edges, phi sources and use lists are updated where the edit
//! touches them and never recomputed: that is the validator's job.

mod assemble;
mod edges;
mod links;
mod marks;
mod range;
mod repair;
mod tree;

pub(crate) use assemble::Assembler;
pub(crate) use range::Span;

use smallvec::SmallVec;

use crate::typing::Typing;
use crate::{
    BlockId, Constants, Function, FunctionId, HandleError, IfId, Jump, Local, LocalId, LoopId,
    Opcode, Operand, Parent, Shader, Type, TypeError, Use, User, Value,
};

/// A point between two instructions of a block. No cursor lies before a phi.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// After the block's phis.
    Start(BlockId),
    /// After the block's last instruction, even if that is a jump.
    End(BlockId),
    /// After the block's last instruction but before its jump, if it has one.
    BeforeJump(BlockId),
    /// Before an instruction.
    Before(Value),
    /// After an instruction.
    After(Value),
}

/// A cursor in its one spelling: before `next`, or else at the end of `block`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) block: BlockId,
    pub(crate) next: Option<Value>,
}

impl Position {
    pub(crate) fn end(block: BlockId) -> Self {
        Self { block, next: None }
    }
}

/// Why an edit was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// A handle is another owner's, or stale.
    #[error(transparent)]
    Handle(#[from] HandleError),
    /// An instruction or a condition would be ill-typed.
    #[error(transparent)]
    Type(TypeError),
    /// The cursor is in the exit block, in a detached region or in a mere declaration.
    #[error("the block is not in the function's body")]
    OutsideBody,
    /// The cursor is before a phi.
    #[error("nothing may come before a phi")]
    BeforePhi,
    /// An instruction would follow a jump in its block.
    #[error("nothing may follow a jump in its block")]
    AfterJump,
    /// A break or a continue would have no loop.
    #[error("break and continue need a loop")]
    NoLoop,
    /// There is no jump to remove.
    #[error("the block does not end in a jump")]
    NoJump,
    /// A phi or a jump was given to an edit for other instructions.
    #[error("phis and jumps are inserted by their own edits")]
    WrongEdit,
    /// The instruction's result is still read.
    #[error("the value is still used")]
    StillUsed,
    /// The operand or the phi source does not exist.
    #[error("there is no such operand")]
    NoSuchOperand,
    /// The ends of a range are in different lists, or in the wrong order.
    #[error("the cursors do not bound a range of one list")]
    BadRange,
}

impl From<TypeError> for EditError {
    fn from(error: TypeError) -> Self {
        match error {
            TypeError::Handle(error) => Self::Handle(error),
            error => Self::Type(error),
        }
    }
}

/// Edits the body of one function.
///
/// Edits keep the structure, edges, phi sources, use lists and types right. They do not check that
/// definitions dominate their uses, so a series of edits may pass through invalid states and end
/// with [`Editor::repair_ssa`]. A new edge gives each phi at its target poison as its source. An
/// edit costs time in proportion to what it moves and to the edges and phi sources at the blocks it
/// touches, plus the nesting depth for a break or a continue.
///
/// ```
/// use shakedown_ir::{Cursor, EditError, Editor, Jump, Op, Opcode, parse, validate};
///
/// let mut shader = parse("shader compute 450  fn @f() {}")?;
/// let id = shader.functions.handles().next().unwrap();
/// let yes = shader.constants.bool(true).into();
/// let mut editor = Editor::new(&mut shader, id);
/// let entry = editor.function().entry();
/// assert_eq!(editor.add_jump(entry, Jump::Break, None), Err(EditError::NoLoop));
///
/// // loop { if not true { break } }
/// let repeat = editor.insert_loop(Cursor::End(entry))?;
/// let header = editor.function()[repeat].body().first;
/// let no = editor.insert(Cursor::End(header), Opcode::Op(Op::LogicalNot), &[yes])?;
/// let branch = editor.insert_if(Cursor::After(no), no.into())?;
/// let leaving = editor.function()[branch].then_list().last;
/// editor.add_jump(leaving, Jump::Break, None)?;
/// let after = editor.function().body().last;
/// assert_eq!(editor.function()[after].predecessors(), [leaving]);
///
/// editor.remove_jump(leaving)?;
/// assert_eq!(editor.function()[after].predecessors(), []);
/// validate(&shader)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Editor<'a> {
    shader: &'a mut Shader,
    id: FunctionId,
}

impl<'a> Editor<'a> {
    /// Edits `function`. Edits panic if it is not one of the shader's.
    pub fn new(shader: &'a mut Shader, function: FunctionId) -> Self {
        Self { shader, id: function }
    }

    /// The shader.
    #[inline]
    pub fn shader(&self) -> &Shader {
        self.shader
    }

    /// The shader, to add types, constants, globals and functions to it.
    #[inline]
    pub fn shader_mut(&mut self) -> &mut Shader {
        self.shader
    }

    /// The function being edited.
    #[inline]
    pub fn function(&self) -> &Function {
        &self.shader.functions[self.id]
    }

    /// The handle of the function being edited.
    pub fn function_id(&self) -> FunctionId {
        self.id
    }

    /// The type of an operand.
    #[track_caller]
    #[inline]
    pub fn type_of(&self, operand: Operand) -> Type {
        self.shader.type_of(self.function(), operand)
    }

    /// Poison of a type, as an operand.
    pub fn poison(&mut self, ty: Type) -> Operand {
        self.shader.constants.poison(ty).into()
    }

    /// Adds a local variable.
    pub fn add_local(&mut self, name: impl Into<String>, ty: Type) -> LocalId {
        self.parts().0.locals.add(Local::new(name, ty))
    }

    /// Removes a local variable. The function is invalid while it still has a load or store of it.
    pub fn remove_local(&mut self, local: LocalId) -> Result<(), EditError> {
        Ok(self.parts().0.locals.remove(local).map(drop)?)
    }

    /// Inserts an instruction whose type follows from its operands: not a phi, a jump or a
    /// `Construct`.
    pub fn insert(
        &mut self,
        cursor: Cursor,
        opcode: Opcode,
        operands: &[Operand],
    ) -> Result<Value, EditError> {
        self.insert_typed(cursor, opcode, operands, None)
    }

    /// Inserts an instruction that builds a value of type `ty` from its parts.
    pub fn insert_construct(
        &mut self,
        cursor: Cursor,
        ty: Type,
        parts: &[Operand],
    ) -> Result<Value, EditError> {
        self.insert_typed(cursor, Opcode::Construct, parts, Some(ty))
    }

    /// Inserts any instruction but a phi or a jump. A stated type has to be the one that the
    /// operands give, if they give one.
    pub fn insert_typed(
        &mut self,
        cursor: Cursor,
        opcode: Opcode,
        operands: &[Operand],
        stated: impl Into<Option<Type>>,
    ) -> Result<Value, EditError> {
        let at = self.function().resolve(cursor)?;
        if self.function().follows_jump(at) {
            return Err(EditError::AfterJump);
        }
        self.insert_at(at, opcode, operands, stated.into())
    }

    /// `at` is in the body, and neither before a phi nor after a jump.
    #[inline]
    pub(crate) fn insert_at(
        &mut self,
        at: Position,
        opcode: Opcode,
        operands: &[Operand],
        stated: Option<Type>,
    ) -> Result<Value, EditError> {
        if matches!(opcode, Opcode::Phi(_) | Opcode::Jump(_)) {
            return Err(EditError::WrongEdit);
        }
        let ty = self.typing().result(&opcode, operands, stated)?;
        Ok(self.parts().0.add_instruction(at, opcode, ty, operands))
    }

    /// Inserts a phi first in `block`. Its sources are poison, in the order of the block's
    /// predecessors.
    ///
    /// ```
    /// # use shakedown_ir::{Editor, Type, parse};
    /// let mut shader = parse("shader compute 450  fn @f() { if true { b1: } else { b2: } b3: }")?;
    /// let (id, one) = (shader.functions.handles().next().unwrap(), shader.constants.int(1));
    /// let mut editor = Editor::new(&mut shader, id);
    /// let blocks: Vec<_> = editor.function().blocks().collect();
    ///
    /// let phi = editor.insert_phi(blocks[3], Type::INT)?;
    /// editor.set_phi_source(phi, blocks[1], one.into())?;
    /// assert!(shader.to_string().contains("phi b1: 1, b2: int(poison)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn insert_phi(&mut self, block: BlockId, ty: Type) -> Result<Value, EditError> {
        self.function().check_in_body(block)?;
        self.add_phi(Position { block, next: self.function()[block].first }, ty)
    }

    /// As [`Editor::insert_phi`], but after the block's other phis.
    pub fn append_phi(&mut self, block: BlockId, ty: Type) -> Result<Value, EditError> {
        self.add_phi(self.function().resolve(Cursor::Start(block))?, ty)
    }

    fn add_phi(&mut self, at: Position, ty: Type) -> Result<Value, EditError> {
        self.typing().value_type(ty)?;
        let poison = self.poison(ty);
        let function = self.parts().0;
        let sources = SmallVec::from_slice(&function[at.block].predecessors);
        let operands = SmallVec::<[Operand; 4]>::from_elem(poison, sources.len());
        Ok(function.add_instruction(at, Opcode::Phi(Box::new(sources)), ty, &operands))
    }

    /// Removes an instruction that nothing else uses. For a jump, this is [`Editor::remove_jump`].
    pub fn remove(&mut self, value: Value) -> Result<(), EditError> {
        let instruction = self.function().values.get(value)?;
        self.function().check_in_body(instruction.block)?;
        if instruction.uses().iter().any(|at| at.user != User::Instruction(value)) {
            return Err(EditError::StillUsed);
        }
        if matches!(instruction.opcode, Opcode::Jump(_)) {
            return self.remove_jump(instruction.block);
        }
        self.parts().0.delete_instruction(value);
        Ok(())
    }

    /// Makes every use of `value` read `replacement`, which has the same type.
    pub fn replace_uses(&mut self, value: Value, replacement: Operand) -> Result<(), EditError> {
        self.typing().expect(replacement, self.function().values.get(value)?.ty)?;
        if replacement != Operand::Value(value) {
            self.parts().0.redirect_uses(value, replacement);
        }
        Ok(())
    }

    /// Replaces every use of `value` and removes it.
    ///
    /// ```
    /// # use shakedown_ir::{EditError, Editor, parse};
    /// let mut shader = parse("shader compute 450  fn @f(): int { %0: int = add 1, 2  return %0 }")?;
    /// let (id, three) = (shader.functions.handles().next().unwrap(), shader.constants.int(3));
    /// let mut editor = Editor::new(&mut shader, id);
    /// let sum = editor.function().values().next().unwrap();
    ///
    /// assert_eq!(editor.remove(sum), Err(EditError::StillUsed));
    /// editor.replace(sum, three.into())?;
    /// assert!(shader.to_string().contains("to exit\n  return 3"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn replace(&mut self, value: Value, replacement: Operand) -> Result<(), EditError> {
        self.function().check_in_body(self.function().values.get(value)?.block)?;
        self.replace_uses(value, replacement)?;
        self.remove(value)
    }

    /// Changes one operand of an instruction, or the condition of an if, to another of its type.
    pub fn set_operand(&mut self, at: Use, operand: Operand) -> Result<(), EditError> {
        let (typing, index) = (self.typing(), at.index as usize);
        let (operands, opcode) = match at.user {
            User::If(id) => (typing.function.ifs.get(id)?.condition.list(), None),
            User::Instruction(value) => {
                let instruction = typing.function.values.get(value)?;
                (instruction.operands(), Some((&instruction.opcode, instruction.ty)))
            }
        };
        let old = *operands.get(index).ok_or(EditError::NoSuchOperand)?;
        typing.expect(operand, typing.operand(old)?)?;
        if let Some((opcode, ty)) = opcode.filter(|(opcode, _)| opcode.may_need_constant()) {
            let mut changed = SmallVec::<[Operand; 4]>::from_slice(operands);
            changed[index] = operand;
            typing.result(opcode, &changed, Some(ty))?;
        }
        self.parts().0.write_operand(at, operand);
        Ok(())
    }

    /// Sets what a phi gives when control comes from `predecessor`.
    pub fn set_phi_source(
        &mut self,
        phi: Value,
        predecessor: BlockId,
        operand: Operand,
    ) -> Result<(), EditError> {
        let instruction = self.function().values.get(phi)?;
        let index = instruction.phi_sources().position(|(block, _)| block == predecessor);
        let index = index.ok_or(EditError::NoSuchOperand)? as u32;
        self.set_operand(Use { user: User::Instruction(phi), index }, operand)
    }

    /// Ends a block with a jump; `result` is the operand of a return.
    pub fn add_jump(
        &mut self,
        block: BlockId,
        jump: Jump,
        result: Option<Operand>,
    ) -> Result<Value, EditError> {
        self.function().check_in_body(block)?;
        if self.function().jump(block).is_some() {
            return Err(EditError::AfterJump);
        }
        let target = self.function().jump_target(block, jump).ok_or(EditError::NoLoop)?;
        let opcode = Opcode::Jump(jump);
        self.typing().result(&opcode, result.as_slice(), None)?;
        let (function, constants) = self.parts();
        function.retarget(constants, block, target);
        Ok(function.add_instruction(Position::end(block), opcode, Type::Void, result.as_slice()))
    }

    /// Removes the jump that ends a block, which then falls through.
    pub fn remove_jump(&mut self, block: BlockId) -> Result<(), EditError> {
        let (function, constants) = self.parts();
        function.check_in_body(block)?;
        let jump = function.jump(block).and(function[block].last).ok_or(EditError::NoJump)?;
        function.delete_instruction(jump);
        function.restore_fall_through(constants, block);
        Ok(())
    }

    /// Inserts an if with empty lists. What followed the cursor moves to a new block after it.
    pub fn insert_if(&mut self, cursor: Cursor, condition: Operand) -> Result<IfId, EditError> {
        let at = self.function().resolve(cursor)?;
        self.typing().expect(condition, Type::BOOL)?;
        let (function, constants) = self.parts();
        Ok(function.add_if(constants, at, condition))
    }

    /// Inserts a loop with an empty body. What followed the cursor moves to a new block after it,
    /// which has no predecessors until the loop gets a break.
    pub fn insert_loop(&mut self, cursor: Cursor) -> Result<LoopId, EditError> {
        let (function, constants) = self.parts();
        let at = function.resolve(cursor)?;
        Ok(function.add_loop(constants, at))
    }

    #[inline]
    pub(crate) fn typing(&self) -> Typing<'_> {
        Typing { shader: self.shader, function: self.function() }
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> (&mut Function, &mut Constants) {
        (&mut self.shader.functions[self.id], &mut self.shader.constants)
    }
}

impl Function {
    pub(crate) fn resolve(&self, cursor: Cursor) -> Result<Position, EditError> {
        let block = match cursor {
            Cursor::Start(block) | Cursor::End(block) | Cursor::BeforeJump(block) => block,
            Cursor::Before(value) | Cursor::After(value) => self.values.get(value)?.block,
        };
        self.check_in_body(block)?;
        let next = match cursor {
            Cursor::Start(_) => self.instructions(block).find(|&value| !self[value].is_phi()),
            Cursor::End(_) => None,
            Cursor::BeforeJump(_) => self.jump(block).and(self[block].last),
            Cursor::Before(value) => Some(value),
            Cursor::After(value) => self[value].next(),
        };
        if next.is_some_and(|next| self[next].is_phi()) {
            return Err(EditError::BeforePhi);
        }
        Ok(Position { block, next })
    }

    fn check_in_body(&self, block: BlockId) -> Result<(), EditError> {
        let block = self.blocks.get(block)?;
        if !self.defined || block.detached || block.parent == Parent::Exit {
            return Err(EditError::OutsideBody);
        }
        Ok(())
    }

    fn follows_jump(&self, at: Position) -> bool {
        at.next.is_none() && self.jump(at.block).is_some()
    }
}
