//! The edits. Each unwraps its handles and calls the internal editor, which checks them.

use shakedown_ir::{self as inner, EditError, Editor, FunctionId, Opcode, TypeError, Use, User};

use super::{
    Block, Cursor, Error, Function, If, Jump, Loop, Region, Shader, Type, Value, Variable,
};

/// # Editing instructions
///
/// An edit that would break an invariant returns an [`Error`] and changes nothing: an operand of the
/// wrong type, say, or an instruction after a jump. Only dominance, and the `discard` after what
/// ends an invocation, are left to [`validate`](Self::validate).
impl Shader {
    /// Inserts an instruction whose [opcode](Self::opcode) says all that it does: `add`, `extract.1`
    /// or `parameter.0`, say. The others have the methods below.
    pub fn insert(&mut self, at: Cursor, opcode: &str, operands: &[Value]) -> Result<Value, Error> {
        let named = Opcode::named(opcode).filter(|it| *it != Opcode::Construct);
        let named = named.ok_or_else(|| wrong_opcode(opcode, "insert"))?;
        self.insert_opcode(at, named, operands)
    }

    /// As [`insert`](Self::insert), for an instruction whose operands leave its type open, such as
    /// `reinterpret`.
    pub fn insert_typed(
        &mut self,
        at: Cursor,
        opcode: &str,
        ty: Type,
        operands: &[Value],
    ) -> Result<Value, Error> {
        let named = Opcode::named(opcode).ok_or_else(|| wrong_opcode(opcode, "insert_typed"))?;
        let ((function, at), operands) = (at.inner()?, unwrapped(operands));
        self.define(function, |editor| editor.insert_typed(at, named, &operands, ty.0))
    }

    /// Inserts an instruction that names a variable: `load`, `store` or `atomic.add`, say. Its first
    /// operands are the indices of a part of the variable, if it names only a part.
    pub fn insert_access(
        &mut self,
        at: Cursor,
        opcode: &str,
        variable: Variable,
        operands: &[Value],
    ) -> Result<Value, Error> {
        let access = Opcode::access_named(opcode);
        let access = access.ok_or_else(|| wrong_opcode(opcode, "insert_access"))?;
        self.insert_opcode(at, access(variable.root()), operands)
    }

    /// Inserts a call.
    pub fn insert_call(
        &mut self,
        at: Cursor,
        callee: Function,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        self.insert_opcode(at, Opcode::Call(callee.0), arguments)
    }

    /// Inserts a `construct`, which makes a vector, a matrix, an array or a struct from its parts.
    pub fn insert_composite(
        &mut self,
        at: Cursor,
        ty: Type,
        parts: &[Value],
    ) -> Result<Value, Error> {
        let ((function, at), parts) = (at.inner()?, unwrapped(parts));
        self.define(function, |editor| editor.insert_construct(at, ty.0, &parts))
    }

    /// Inserts an instruction that does what `model` does, with other operands. The model is any
    /// instruction but a phi or a jump, so this also serves for opcodes that a later release adds.
    /// The new instruction has the model's flags and line.
    pub fn insert_like(
        &mut self,
        at: Cursor,
        model: Value,
        operands: &[Value],
    ) -> Result<Value, Error> {
        let (function, model) = model.instruction()?;
        let model = self.0.functions.get(function).and_then(|it| it.value_arena().get(model));
        let model = model.map_err(Error::refused)?;
        let (opcode, ty, flags, line) =
            (model.opcode().clone(), model.ty(), model.flags(), model.line());
        let ((function, at), operands) = (at.inner()?, unwrapped(operands));
        self.define(function, |editor| {
            let value = match editor.insert(at, opcode.clone(), &operands) {
                // The operands leave the type open.
                Err(EditError::Type(TypeError::ResultType)) => {
                    editor.insert_typed(at, opcode, &operands, ty)
                }
                inferred => inferred,
            }?;
            editor.set_flags(value, flags);
            editor.set_line(value, line);
            Ok(value)
        })
    }

    /// Adds a phi after the other phis of a block. Each of its sources is poison.
    pub fn add_phi(&mut self, block: Block, ty: Type) -> Result<Value, Error> {
        self.define(block.function, |editor| editor.append_phi(block.id, ty.0))
    }

    /// Sets what a phi gives when control comes from `predecessor`.
    pub fn set_phi_source(
        &mut self,
        phi: Value,
        predecessor: Block,
        source: Value,
    ) -> Result<(), Error> {
        let (function, phi) = phi.instruction()?;
        self.edit(function, |editor| {
            editor.function().block_arena().get(predecessor.id)?;
            editor.set_phi_source(phi, predecessor.id, source.operand())
        })
    }

    /// Changes one of an instruction's [operands](Self::operands) to another of its type.
    pub fn set_operand(
        &mut self,
        instruction: Value,
        index: usize,
        operand: Value,
    ) -> Result<(), Error> {
        let (function, value) = instruction.instruction()?;
        let index = u32::try_from(index).unwrap_or(u32::MAX);
        let at = Use { user: User::Instruction(value), index };
        self.edit(function, |editor| editor.set_operand(at, operand.operand()))
    }

    /// Makes all that reads an instruction's result read another value of its type.
    pub fn replace_uses(&mut self, instruction: Value, replacement: Value) -> Result<(), Error> {
        let (function, value) = instruction.instruction()?;
        self.edit(function, |editor| editor.replace_uses(value, replacement.operand()))
    }

    /// Removes an instruction whose result nothing else reads.
    pub fn remove(&mut self, instruction: Value) -> Result<(), Error> {
        let (function, value) = instruction.instruction()?;
        self.edit(function, |editor| editor.remove(value))
    }

    /// Gives each use that its definition does not dominate the value's last definition, through new
    /// phis, or poison where none has run. It walks the whole function, so call it once at the end.
    pub fn repair_ssa(&mut self, function: Function) -> Result<(), Error> {
        self.edit(function.0, |editor| editor.repair_ssa().map(drop))
    }

    fn insert_opcode(
        &mut self,
        at: Cursor,
        opcode: Opcode,
        operands: &[Value],
    ) -> Result<Value, Error> {
        let ((function, at), operands) = (at.inner()?, unwrapped(operands));
        self.define(function, |editor| editor.insert(at, opcode, &operands))
    }

    fn define(
        &mut self,
        function: FunctionId,
        edit: impl FnOnce(&mut Editor<'_>) -> Result<inner::Value, EditError>,
    ) -> Result<Value, Error> {
        self.edit(function, edit).map(|value| Value::wrap(function, value))
    }

    pub(super) fn edit<T>(
        &mut self,
        function: FunctionId,
        edit: impl FnOnce(&mut Editor<'_>) -> Result<T, EditError>,
    ) -> Result<T, Error> {
        edit(&mut self.editor(function)?).map_err(Error::refused)
    }

    pub(super) fn editor(&mut self, function: FunctionId) -> Result<Editor<'_>, Error> {
        if !self.0.functions.get(function).map_err(Error::refused)?.defined {
            return Err(Error::refused(EditError::OutsideBody));
        }
        Ok(Editor::new(&mut self.0, function))
    }
}

/// # Editing control flow
///
/// These update the edges. An edge that goes takes its sources out of the phis at its target, and a
/// new one brings them poison, until [`set_phi_source`](Self::set_phi_source) gives them better.
impl Shader {
    /// Ends a block with a jump. `result` is the operand of a return.
    pub fn add_jump(
        &mut self,
        block: Block,
        jump: Jump,
        result: Option<Value>,
    ) -> Result<Value, Error> {
        let result = result.map(Value::operand);
        self.define(block.function, |editor| editor.add_jump(block.id, jump.inner(), result))
    }

    /// Removes the jump that ends a block, which then falls through.
    pub fn remove_jump(&mut self, block: Block) -> Result<(), Error> {
        self.edit(block.function, |editor| editor.remove_jump(block.id))
    }

    /// Inserts an if with empty arms. What followed the cursor moves to a new block after it.
    pub fn insert_if(&mut self, at: Cursor, condition: Value) -> Result<If, Error> {
        let (function, at) = at.inner()?;
        let id = self.edit(function, |editor| editor.insert_if(at, condition.operand()))?;
        Ok(self.branch(function, id))
    }

    /// Inserts a loop with an empty body. What followed the cursor moves to a new block after it.
    pub fn insert_loop(&mut self, at: Cursor) -> Result<Loop, Error> {
        let (function, at) = at.inner()?;
        let id = self.edit(function, |editor| editor.insert_loop(at))?;
        Ok(self.repeat(function, id))
    }

    /// Changes the condition of the if after a block.
    pub fn set_condition(&mut self, before: Block, condition: Value) -> Result<(), Error> {
        let Some(inner::Construct::If(id)) = self.construct_after(before)? else {
            return Err(Error::new("no-construct", "no if follows the block"));
        };
        let at = Use { user: User::If(id), index: 0 };
        self.edit(before.function, |editor| editor.set_operand(at, condition.operand()))
    }

    /// Deletes the if or the loop after a block, with all that it holds and the phis after it. The
    /// block after it merges into `before`. What read a deleted value reads poison.
    pub fn remove_construct(&mut self, before: Block) -> Result<(), Error> {
        let missing = || Error::new("no-construct", "no if or loop follows the block");
        let construct = self.construct_after(before)?.ok_or_else(missing)?;
        self.edit(before.function, |editor| editor.remove_construct(construct))
    }

    /// Moves what lies between two cursors of one list into a region, and joins what is left. The
    /// shader is invalid while the body reads a value of the region.
    pub fn extract(&mut self, start: Cursor, end: Cursor) -> Result<Region, Error> {
        let ((function, start), (_, end)) = (start.inner()?, end.inner()?);
        let id = self.edit(function, |editor| editor.extract(start, end))?;
        Ok(Region { function, id })
    }

    /// Puts a region at a cursor of its function. Its breaks and continues bind to the loop around
    /// that point. Its first block merges into the cursor's, and all else keeps its handle.
    pub fn reinsert(&mut self, region: Region, at: Cursor) -> Result<(), Error> {
        let (_, at) = at.inner()?;
        self.edit(region.function, |editor| editor.reinsert(region.id, at))
    }

    /// Deletes a region. What still reads one of its values reads poison.
    pub fn delete_region(&mut self, region: Region) -> Result<(), Error> {
        self.edit(region.function, |editor| editor.delete_region(region.id))
    }

    fn construct_after(&self, block: Block) -> Result<Option<inner::Construct>, Error> {
        let function = self.0.functions.get(block.function);
        Ok(function.and_then(|it| it.block_arena().get(block.id)).map_err(Error::refused)?.next())
    }
}

fn unwrapped(values: &[Value]) -> Vec<inner::Operand> {
    values.iter().map(|value| value.operand()).collect()
}

fn wrong_opcode(opcode: &str, method: &str) -> Error {
    let opcode = opcode.escape_debug();
    Error::new("wrong-opcode", format_args!("`{opcode}` is no opcode that `{method}` takes"))
}
