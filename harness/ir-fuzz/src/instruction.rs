//! Chooses well-typed operands and instructions for one point of a function.

use shakedown_ir::{
    Aggregate, AtomicOp, BlockId, ConstantId, Cursor, Dominance, EditError, Editor, FunctionId,
    Lane, Op, Opcode, Operand, Root, Scalar, Shader, Storage, Type, Value,
};

use crate::choices::Choices;

pub(crate) const IVEC2: Type = Type::vector(Scalar::INT, 2);

/// Each operation with its weight and the type of its operands. All are exact, so two runs that
/// mean the same agree bit for bit. Division and shifts are there to make poison.
const OPERATIONS: &[(usize, (Op, &[Type]))] = &[
    (6, (Op::Add, &[Type::INT; 2])),
    (3, (Op::Sub, &[Type::INT; 2])),
    (3, (Op::Mul, &[Type::INT; 2])),
    (2, (Op::BitXor, &[Type::INT; 2])),
    (4, (Op::Less, &[Type::INT; 2])),
    (2, (Op::Equal, &[Type::INT; 2])),
    (2, (Op::LogicalNot, &[Type::BOOL])),
    (1, (Op::LogicalAnd, &[Type::BOOL; 2])),
    (2, (Op::Select, &[Type::BOOL, Type::INT, Type::INT])),
    (1, (Op::Div, &[Type::INT; 2])),
    (1, (Op::ShiftLeft, &[Type::INT; 2])),
    (1, (Op::Add, &[IVEC2; 2])),
    (1, (Op::ToFloat, &[Type::INT])),
    (1, (Op::BitcastToInt, &[Type::FLOAT])),
];

/// An instruction that is not yet in a function.
#[derive(Clone, Debug)]
pub struct NewInstruction {
    /// What it does.
    pub opcode: Opcode,
    /// What it reads.
    pub operands: Vec<Operand>,
    /// The type of its result, where the operands leave that open.
    pub ty: Option<Type>,
}

impl NewInstruction {
    pub(crate) fn new(opcode: Opcode, operands: Vec<Operand>) -> Self {
        Self { opcode, operands, ty: None }
    }

    pub(crate) fn insert(&self, editor: &mut Editor<'_>, at: Cursor) -> Result<Value, EditError> {
        editor.insert_typed(at, self.opcode.clone(), &self.operands, self.ty)
    }
}

/// Makes the choices for one point.
pub(crate) struct Picker<'a, 'input, 'data> {
    pub(crate) choices: &'a mut Choices<'input, 'data>,
    shader: &'a mut Shader,
    function: FunctionId,
    /// What may be read there, with the nearest last.
    readable: Vec<Value>,
}

impl<'a, 'input, 'data> Picker<'a, 'input, 'data> {
    /// Chooses for the point before `next`, or else at the end of `block`.
    pub(crate) fn at(
        choices: &'a mut Choices<'input, 'data>,
        shader: &'a mut Shader,
        id: FunctionId,
        block: BlockId,
        next: Option<Value>,
    ) -> Self {
        let function = &shader.functions[id];
        let dominance = Dominance::new(function);
        // Unreachable code may read all that is above it.
        let is_readable =
            |home: &BlockId| dominance.dominates(*home, block) || !dominance.is_reachable(block);
        let above = function.blocks().take_while(|&it| it != block).filter(is_readable);
        let values = above.chain([block]).flat_map(|home| function.instructions(home));
        let readable = values.take_while(|&it| Some(it) != next).collect();
        Self { choices, shader, function: id, readable }
    }

    /// A value that may be read, if there is one of that type.
    pub(crate) fn value(&mut self, ty: Type) -> Option<Value> {
        let function = &self.shader.functions[self.function];
        let fitting = self.readable.iter().rev().copied().filter(|&it| function[it].ty() == ty);
        let window = if self.choices.one_in(2) { usize::MAX } else { 3 };
        self.choices.among(fitting.take(window))
    }

    pub(crate) fn operand(&mut self, ty: Type) -> Operand {
        let value = if self.choices.one_in(5) { None } else { self.value(ty) };
        value.map_or_else(|| constant(self.choices, self.shader, ty).into(), Operand::Value)
    }

    fn operands(&mut self, types: &[Type]) -> Vec<Operand> {
        types.iter().map(|&ty| self.operand(ty)).collect()
    }

    /// Any instruction but a phi or a jump.
    pub(crate) fn instruction(&mut self) -> NewInstruction {
        let draft = match self.choices.below(16) {
            0..=2 => self.store(),
            3..=5 => self.load(),
            6 | 7 => self.accumulate(),
            8 => self.callee().map(|callee| self.call(callee)),
            9 | 10 => self.of_parts(),
            _ => None,
        };
        draft.unwrap_or_else(|| {
            let (op, types) = self.choices.weighted(OPERATIONS);
            NewInstruction::new(Opcode::Op(op), self.operands(types))
        })
    }

    fn load(&mut self) -> Option<NewInstruction> {
        let (root, path, _) = self.place()?;
        Some(NewInstruction::new(Opcode::Load(root), path))
    }

    fn store(&mut self) -> Option<NewInstruction> {
        let (root, mut operands, ty) = self.place()?;
        operands.push(self.operand(ty));
        Some(NewInstruction::new(Opcode::Store(root), operands))
    }

    /// Adds to a word of the buffer, which so shows how often a point was passed.
    pub(crate) fn accumulate(&mut self) -> Option<NewInstruction> {
        let (root, word) = self.buffer_word()?;
        let operands = vec![word, self.operand(Type::INT)];
        Some(NewInstruction::new(Opcode::Atomic(AtomicOp::Add, root), operands))
    }

    /// The place of one `int` of the first buffer.
    pub(crate) fn buffer_word(&mut self) -> Option<(Root, Operand)> {
        let mut globals = self.shader.globals.iter();
        let (id, buffer) = globals.find(|it| it.1.storage == Storage::BufferBlock)?;
        let index = self.choices.below(parts(self.shader, buffer.ty).len());
        Some((Root::Global(id), self.shader.constants.int(index as i32).into()))
    }

    /// Only earlier functions are called, so there is no recursion.
    fn callee(&mut self) -> Option<FunctionId> {
        self.choices.among(self.shader.functions.handles().take_while(|&it| it != self.function))
    }

    pub(crate) fn call(&mut self, callee: FunctionId) -> NewInstruction {
        let parameters = self.shader.functions[callee].parameters.clone();
        NewInstruction::new(Opcode::Call(callee), self.operands(&parameters))
    }

    /// Builds, takes apart, changes or chooses a vector, an array or a struct.
    fn of_parts(&mut self) -> Option<NewInstruction> {
        let function = &self.shader.functions[self.function];
        let types = self.readable.iter().map(|&it| function[it].ty());
        let composite = types.filter(|&ty| !parts(self.shader, ty).is_empty());
        let ty = self.choices.among(composite.chain([IVEC2]))?;
        let parts = parts(self.shader, ty);
        let index = self.choices.below(parts.len());
        Some(match self.choices.below(5) {
            0 => NewInstruction {
                opcode: Opcode::Construct,
                operands: self.operands(&parts),
                ty: Some(ty),
            },
            1 => NewInstruction::new(
                Opcode::Insert(index as u32),
                self.operands(&[ty, parts[index]]),
            ),
            2 => NewInstruction::new(Opcode::Choose, self.operands(&[Type::BOOL, ty, ty])),
            _ => NewInstruction::new(Opcode::Extract(index as u32), self.operands(&[ty])),
        })
    }

    /// A variable or a part of one, with its type.
    fn place(&mut self) -> Option<(Root, Vec<Operand>, Type)> {
        let locals = self.shader.functions[self.function].locals.iter();
        let locals = locals.map(|(id, local)| (Root::Local(id), local.ty, false));
        let globals = self.shader.globals.iter();
        let globals = globals.map(|(id, it)| (Root::Global(id), it.ty, it.block.is_some()));
        let (root, mut ty, is_block) = self.choices.among(locals.chain(globals))?;
        let mut path = Vec::new();
        loop {
            let parts = parts(self.shader, ty);
            if parts.is_empty() || (!is_block && self.choices.one_in(4)) {
                return Some((root, path, ty));
            }
            let index = self.choices.below(parts.len());
            let is_struct = matches!(ty, Type::Aggregate(id)
                if matches!(self.shader.types[id], Aggregate::Struct { .. }));
            let is_dynamic = !is_struct && self.choices.one_in(6);
            let dynamic = is_dynamic.then(|| self.value(Type::INT)).flatten().map(Operand::Value);
            path.push(dynamic.unwrap_or_else(|| self.shader.constants.int(index as i32).into()));
            ty = parts[index];
        }
    }
}

/// The types of a composite's parts; none for a scalar, or if their number is not known.
pub(crate) fn parts(shader: &Shader, ty: Type) -> Vec<Type> {
    (0..shader.types.part_count(ty).unwrap_or(0))
        .filter_map(|index| shader.types.part(ty, index))
        .collect()
}

/// A small constant, and now and then poison.
pub(crate) fn constant(choices: &mut Choices<'_, '_>, shader: &mut Shader, ty: Type) -> ConstantId {
    if choices.one_in(64) {
        return shader.constants.poison(ty);
    }
    let number = (choices.below(12) as i32 + 3) % 12 - 2;
    match ty {
        Type::BOOL => shader.constants.bool(number % 2 != 0),
        Type::FLOAT => shader.constants.float(number as f32 / 2.0),
        Type::Numeric(numeric) => {
            shader.constants.splat(numeric, Lane::from_number(number.into(), numeric.kind))
        }
        Type::Aggregate(_) => {
            let parts = parts(shader, ty).into_iter().map(|part| constant(choices, shader, part));
            let parts: Vec<ConstantId> = parts.collect();
            shader.constants.aggregate(ty, parts)
        }
        Type::Opaque(_) | Type::Void => shader.constants.poison(ty),
    }
}
