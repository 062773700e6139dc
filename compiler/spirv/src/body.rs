//! Turns the instructions of a function into words.

mod composite;
mod control;
mod convert;
mod copy;
mod device;
mod forms;
mod function;
mod hints;
mod image;
mod intrinsic;
mod marks;
mod memory;
mod operation;
mod phi;
mod pointer;
mod resources;
mod share;
mod sync;
mod texture;

pub(crate) use function::emit_functions;

use shakedown_ir::{Function, Opcode, Operand, Type, Value};
use spirv::{GlslStd450Op, Op};

use crate::FormRequest;
use crate::context::Context;
use crate::module::{Id, NO_ID, Section, Set, Words};

/// The state of emission. Its buffers serve one function after another.
struct Body<'c, 'a> {
    context: &'c mut Context<'a>,
    function: &'a Function,
    calls: function::Calls,
    /// The `OpVariable`s, which come first in a function.
    variables: Section,
    /// The access chains with constant indices, which the whole function shares.
    prologue: Section,
    code: Section,
    /// By value; `NO_ID` for one that has no instruction of its own.
    values: Vec<Id>,
    flow: control::Flow,
    marks: marks::Marks,
    memory: pointer::Memory,
    resources: resources::Resources,
    shared: share::Shared,
    converters: copy::Converters,
    forms: &'c mut [FormRequest],
}

impl Body<'_, '_> {
    fn instruction(&mut self, value: Value) {
        let instruction = &self.function[value];
        let contents = self.context.contents(instruction.ty());
        self.begin_marks(value);
        if contents.has_resources {
            self.trace(value);
        }
        if !contents.is_only_resources() && !self.is_absorbed(value) {
            self.set_line(instruction.line());
            let id = self.compute(value);
            self.values[value.index()] = id;
            self.relax_result(id, instruction.ty());
        }
    }

    /// Emits an instruction that is not a phi, and gives its result.
    fn compute(&mut self, value: Value) -> Id {
        let instruction = &self.function[value];
        let (ty, operands) = (instruction.ty(), instruction.operands());
        match *instruction.opcode() {
            Opcode::Parameter(index) => self.parameter(index),
            Opcode::Op(op) => self.operation(op, ty, operands),
            Opcode::Construct => self.construct(ty, operands),
            Opcode::Extract(index) => self.extract(ty, operands[0], index),
            Opcode::Insert(index) => self.insert(ty, operands[0], index, operands[1]),
            Opcode::ExtractDynamic => self.apply(Op::VectorExtractDynamic, ty, operands),
            Opcode::InsertDynamic => self.apply(Op::VectorInsertDynamic, ty, operands),
            Opcode::Shuffle(swizzle) => self.shuffle(ty, operands, swizzle),
            Opcode::Choose => self.choose(ty, operands),
            Opcode::Load(root) => self.load(ty, root, operands),
            Opcode::Store(root) => self.store(root, instruction),
            Opcode::Atomic(op, root) | Opcode::ScopedAtomic(op, root) => {
                self.atomic(op, root, instruction)
            }
            Opcode::ArrayLength(root) => self.array_length(root, operands),
            Opcode::Interpolate(point, root) => self.interpolate(point, root, instruction),
            Opcode::Specialized(spec) => self.context.specialized(spec),
            Opcode::Reinterpret => self.reinterpret(ty, operands[0]),
            Opcode::Device(function) => self.device(function, ty, None, operands),
            Opcode::DeviceAccess(function, root) => {
                let (path, data) = instruction.path_and_data();
                self.device(function, ty, Some((root, path)), data)
            }
            Opcode::Call(callee) => self.call(ty, callee, operands),
            Opcode::Intrinsic(intrinsic) => self.intrinsic(intrinsic, ty, operands),
            Opcode::Jump(jump) => self.jump(jump, operands),
            Opcode::Phi(_) => unreachable!("phis are emitted with their blocks"),
        }
    }

    #[inline]
    fn operand(&mut self, operand: Operand) -> Id {
        match operand {
            Operand::Constant(constant) => self.context.operand(constant),
            Operand::Value(value) if self.values[value.index()] == NO_ID => {
                self.compute_late(value)
            }
            Operand::Value(value) => self.values[value.index()],
        }
    }

    /// A value that got no instruction where it is defined, for a user that needs one after all.
    fn compute_late(&mut self, value: Value) -> Id {
        let ty = self.function[value].ty();
        if self.context.contents(ty).is_only_resources() {
            return self.context.undefined(ty);
        }
        self.compute(value)
    }

    #[inline]
    fn operands(&mut self, operands: &[Operand]) -> Words {
        let mut ids = Words::new();
        for &operand in operands {
            ids.push(self.operand(operand));
        }
        ids
    }

    #[inline]
    fn type_of(&self, operand: Operand) -> Type {
        self.context.shader.type_of(self.function, operand)
    }

    /// Emits an instruction whose result has the SPIR-V type `ty`.
    #[inline]
    fn emit_as(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.context.module.fresh_id();
        self.code.push_joined(op, &[ty, id], operands);
        self.marks.result = id;
        id
    }

    /// Emits an instruction whose result is a value of type `ty`.
    #[inline]
    fn emit(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.context.ty(ty);
        self.emit_as(op, ty, operands)
    }

    /// Emits an instruction that has no result.
    fn emit_effect(&mut self, op: Op, operands: &[u32]) -> Id {
        self.code.push(op, operands);
        NO_ID
    }

    /// Emits an instruction that has a result unless `ty` is void.
    fn emit_any(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        if ty == Type::Void { self.emit_effect(op, operands) } else { self.emit(op, ty, operands) }
    }

    /// The result of an instruction that was left out, since its place or its resource is poison.
    fn skipped(&mut self, ty: Type) -> Id {
        if ty == Type::Void { NO_ID } else { self.context.undefined(ty) }
    }

    /// The value of an operand that is a plain integer constant.
    fn known(&self, operand: Operand) -> Option<u32> {
        self.context.shader.constants[operand.constant()?].integer().map(|number| number as u32)
    }

    /// Emits an instruction of `GLSL.std.450`.
    fn emit_extended(&mut self, op: GlslStd450Op, ty: Id, operands: &[u32]) -> Id {
        let set = self.context.module.extended_set(Set::Glsl);
        let id = self.context.module.fresh_id();
        self.code.push_joined(Op::ExtInst, &[ty, id, set, op as u32], operands);
        self.marks.result = id;
        id
    }

    /// Emits an instruction that takes the IR's operands as they are.
    fn apply(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Id {
        let operands = self.operands(operands);
        self.emit(op, ty, &operands)
    }
}
