//! Builds a function from top to bottom, as lowering does.

mod device;
mod marks;

use smallvec::SmallVec;

use crate::edit::Position;
use crate::instruction::Marks;
use crate::{
    AtomicOp, BlockId, Construct, Cursor, EditError, Editor, Function, FunctionId, IfId, Intrinsic,
    Jump, LocalId, LoopId, Op, Opcode, Operand, Root, Shader, Swizzle, Type, TypeError, Value,
};

/// Appends to a function through the [`Editor`], so edges and phis are right at every step.
///
/// The first refused edit is kept for [`Builder::finish`], and gives void poison meanwhile.
/// Code after a jump is allowed: it goes to a new, unreachable block.
pub struct Builder<'a> {
    editor: Editor<'a>,
    block: BlockId,
    parameters: Vec<Operand>,
    open: Vec<Construct>,
    /// What each new instruction gets.
    marks: Marks,
    error: Option<EditError>,
}

impl<'a> Builder<'a> {
    /// Starts to define a function that is so far only declared.
    pub fn new(shader: &'a mut Shader, id: FunctionId) -> Self {
        let function = &mut shader.functions[id];
        function.defined = true;
        let (block, parameter_count) = (function.body().last, function.parameters.len() as u32);
        let editor = Editor::new(shader, id);
        let mut builder = Self {
            editor,
            block,
            parameters: vec![],
            open: vec![],
            marks: Marks::default(),
            error: None,
        };
        builder.parameters = (0..parameter_count)
            .map(|index| builder.append(Opcode::Parameter(index), &[]))
            .collect();
        builder
    }

    /// Makes room for about this many instructions, and for the blocks that they usually fill.
    pub fn reserve(&mut self, instructions: usize) {
        let function = self.editor.parts().0;
        function.values.reserve(instructions);
        function.blocks.reserve(instructions / 8);
    }

    /// Ends the function, reporting the first edit that was refused.
    pub fn finish(self) -> Result<(), EditError> {
        self.error.map_or(Ok(()), Err)
    }

    /// The shader.
    #[inline]
    pub fn shader(&self) -> &Shader {
        self.editor.shader()
    }

    /// The shader, to add types, constants, globals and functions to it.
    #[inline]
    pub fn shader_mut(&mut self) -> &mut Shader {
        self.editor.shader_mut()
    }

    /// The function being built.
    #[inline]
    pub fn function(&self) -> &Function {
        self.editor.function()
    }

    /// Whether the current block ends in a jump, so that what comes next cannot run.
    #[inline]
    pub fn has_jumped(&self) -> bool {
        self.function().jump(self.block).is_some()
    }

    /// The type of an operand.
    #[inline]
    pub fn type_of(&self, operand: Operand) -> Type {
        self.editor.type_of(operand)
    }

    /// The function's arguments.
    pub fn parameters(&self) -> &[Operand] {
        &self.parameters
    }

    /// Adds a local variable.
    pub fn local(&mut self, name: impl Into<String>, ty: Type) -> LocalId {
        self.editor.add_local(name, ty)
    }

    /// Poison of a type.
    pub fn poison(&mut self, ty: Type) -> Operand {
        self.editor.poison(ty)
    }

    /// A constant `bool`.
    pub fn bool(&mut self, value: bool) -> Operand {
        self.shader_mut().constants.bool(value).into()
    }

    /// A constant `int`.
    #[inline]
    pub fn int(&mut self, value: i32) -> Operand {
        self.shader_mut().constants.int(value).into()
    }

    /// Appends any instruction but a phi, a jump or a `Construct`.
    pub fn append(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        let at = self.open_end();
        let result = self.editor.insert_at(at, opcode, operands, None);
        self.operand(result)
    }

    /// Appends any instruction but a phi or a jump, with the type of its result.
    pub fn append_typed(&mut self, opcode: Opcode, operands: &[Operand], ty: Type) -> Operand {
        let at = self.open_end();
        let result = self.editor.insert_at(at, opcode, operands, Some(ty));
        self.operand(result)
    }

    /// A pure operation.
    #[inline]
    pub fn op(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.append(Opcode::Op(op), operands)
    }

    /// A vector from scalars and vectors, a matrix from columns, an array or a struct.
    pub fn construct(&mut self, ty: Type, parts: &[Operand]) -> Operand {
        self.append_typed(Opcode::Construct, parts, ty)
    }

    /// One element, member, column or component.
    pub fn extract(&mut self, whole: Operand, index: u32) -> Operand {
        self.append(Opcode::Extract(index), &[whole])
    }

    /// One to four components of a vector, or as many copies of a scalar.
    pub fn swizzle(&mut self, source: Operand, components: &[u8]) -> Operand {
        let scalar = self.type_of(source).numeric().filter(|ty| ty.is_scalar());
        match (scalar, Swizzle::new(components), components) {
            (Some(_), _, [_]) => source,
            (None, _, &[index]) => self.extract(source, index.into()),
            (Some(scalar), Some(_), _) => {
                let ty = Type::vector(scalar.kind, components.len() as u8);
                self.construct(ty, &[source; 4][..components.len()])
            }
            (None, Some(swizzle), _) => self.append(Opcode::Shuffle(swizzle), &[source]),
            (_, None, _) => self.operand(Err(TypeError::Index.into())),
        }
    }

    /// Picks whole values of any type by a `bool`, or components by a vector of them.
    pub fn select(&mut self, condition: Operand, if_true: Operand, if_false: Operand) -> Operand {
        let by_component = self.type_of(condition) != Type::BOOL
            || self.type_of(if_true).numeric().is_some_and(|ty| ty.is_scalar());
        let opcode = if by_component { Opcode::Op(Op::Select) } else { Opcode::Choose };
        self.append(opcode, &[condition, if_true, if_false])
    }

    /// Reads a place.
    #[inline]
    pub fn load(&mut self, root: Root, path: &[Operand]) -> Operand {
        self.append(Opcode::Load(root), path)
    }

    /// Writes a place.
    pub fn store(&mut self, root: Root, path: &[Operand], value: Operand) {
        self.append(Opcode::Store(root), &joined(path, &[value]));
    }

    /// Updates a place atomically and gives its old value.
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        root: Root,
        path: &[Operand],
        data: &[Operand],
    ) -> Operand {
        self.append(Opcode::Atomic(op, root), &joined(path, data))
    }

    /// Calls a function.
    pub fn call(&mut self, callee: FunctionId, arguments: &[Operand]) -> Operand {
        self.append(Opcode::Call(callee), arguments)
    }

    /// An intrinsic. A sparse one gives a [`Types::sparse_result`](crate::Types::sparse_result).
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Operand {
        if intrinsic.is_sparse()
            && let Ok(texel) = self.editor.typing().texel_or_result(intrinsic, operands)
        {
            let ty = self.shader_mut().types.sparse_result(texel);
            return self.append_typed(Opcode::Intrinsic(intrinsic), operands, ty);
        }
        self.append(Opcode::Intrinsic(intrinsic), operands)
    }

    /// Ends the current block with a jump; `result` is the operand of a return.
    pub fn jump(&mut self, jump: Jump, result: Option<Operand>) {
        self.open_end();
        let result = self.editor.add_jump(self.block, jump, result);
        self.marked(result);
    }

    /// A phi in the current block. A source whose block is no predecessor, because it has jumped
    /// away, is left out; a predecessor without a source gives poison.
    pub fn phi(&mut self, ty: Type, sources: &[(BlockId, Operand)]) -> Operand {
        let result = self.editor.insert_phi(self.block, ty).and_then(|phi| {
            for &(block, operand) in sources {
                if self.function()[self.block].predecessors().contains(&block) {
                    self.editor.set_phi_source(phi, block, operand)?;
                }
            }
            Ok(phi)
        });
        self.operand(result)
    }

    /// Opens an if, and goes on in its then list.
    pub fn push_if(&mut self, condition: Operand) {
        let result = self.editor.insert_if(Cursor::End(self.block), condition);
        // After an error an if is opened all the same, so that the caller's nesting still matches.
        let id = self.note(result).unwrap_or_else(|| self.filler_if());
        self.open.push(Construct::If(id));
        self.block = self.function()[id].then_list().last;
    }

    /// Goes on in the else list of the innermost construct. Panics unless that is an if.
    pub fn push_else(&mut self) {
        let Some(&Construct::If(id)) = self.open.last() else { panic!("no if is open") };
        self.block = self.function()[id].else_list().last;
    }

    /// Closes the innermost construct. Panics unless that is an if.
    pub fn pop_if(&mut self) -> IfId {
        let Some(Construct::If(id)) = self.open.pop() else { panic!("no if is open") };
        self.block = self.function().block_after(Construct::If(id));
        id
    }

    /// Closes an if, and gives the value of whichever list ran.
    pub fn pop_if_with(&mut self, then_value: Operand, else_value: Operand) -> Operand {
        let id = self.pop_if();
        let branch = &self.function()[id];
        let sources =
            [(branch.then_list().last, then_value), (branch.else_list().last, else_value)];
        self.phi(self.type_of(then_value), &sources)
    }

    /// Opens a loop, and goes on in its body.
    pub fn push_loop(&mut self) {
        let id = self.editor.insert_loop(Cursor::End(self.block));
        let id = id.expect("the end of a block in the body takes a loop");
        self.open.push(Construct::Loop(id));
        self.block = self.function()[id].body().last;
    }

    /// Closes the innermost construct. Panics unless that is a loop.
    pub fn pop_loop(&mut self) -> LoopId {
        let Some(Construct::Loop(id)) = self.open.pop() else { panic!("no loop is open") };
        self.block = self.function().block_after(Construct::Loop(id));
        id
    }

    /// The end of a block that takes instructions. Two blocks are never side by side, so after a
    /// jump an empty if comes between.
    #[inline]
    fn open_end(&mut self) -> Position {
        if self.has_jumped() {
            let filler = self.filler_if();
            self.block = self.function().block_after(Construct::If(filler));
        }
        Position::end(self.block)
    }

    fn filler_if(&mut self) -> IfId {
        let condition = self.bool(false);
        let id = self.editor.insert_if(Cursor::End(self.block), condition);
        id.expect("the end of a block in the body takes an if")
    }

    #[inline]
    fn note<T>(&mut self, result: Result<T, EditError>) -> Option<T> {
        result.map_err(|error| *self.error.get_or_insert(error)).ok()
    }

    #[inline]
    fn marked(&mut self, result: Result<Value, EditError>) -> Option<Value> {
        let value = self.note(result)?;
        if self.marks != Marks::default() {
            self.editor.parts().0.values[value].marks = self.marks;
        }
        Some(value)
    }

    #[inline]
    fn operand(&mut self, result: Result<Value, EditError>) -> Operand {
        self.marked(result).map_or_else(|| self.poison(Type::Void), Into::into)
    }
}

fn joined(path: &[Operand], data: &[Operand]) -> SmallVec<[Operand; 8]> {
    let mut joined = SmallVec::new();
    path.iter().chain(data).for_each(|&operand| joined.push(operand));
    joined
}
