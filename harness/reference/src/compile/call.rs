//! Translates calls of user functions and builtins.

use shakedown_syntax::Version;
use shakedown_typed_tree::{
    Argument, Basic, BinaryOp, Builtin, Callee, Dimension, Expr, ExprId, Memory, Passing,
    Qualifiers, Storage, TextureType, Type, TypeId, UnaryOp,
};
use smallvec::SmallVec;

use super::Compiler;
use super::expr::basic;
use super::place::{Place, is_coherent, root};
use crate::arithmetic::{Function, Operation};
use crate::code::{Alias, Atomic, AtomicOp, Derivative, ImageUse, Instruction, Slope};
use crate::image::{ImageFormat, ImageShape};
use crate::scalar::ScalarType;
use crate::scope::Writes;
use crate::value::Value;

type Outputs<'a> = SmallVec<[(&'a Argument, Place); 2]>;

/// Each atomic operation, with its builtins for memory and for images.
const ATOMICS: [(AtomicOp, Builtin, Builtin); 10] = [
    (AtomicOp::Add, Builtin::AtomicAdd, Builtin::ImageAtomicAdd),
    (AtomicOp::Min, Builtin::AtomicMin, Builtin::ImageAtomicMin),
    (AtomicOp::Max, Builtin::AtomicMax, Builtin::ImageAtomicMax),
    (AtomicOp::And, Builtin::AtomicAnd, Builtin::ImageAtomicAnd),
    (AtomicOp::Or, Builtin::AtomicOr, Builtin::ImageAtomicOr),
    (AtomicOp::Xor, Builtin::AtomicXor, Builtin::ImageAtomicXor),
    (AtomicOp::Exchange, Builtin::AtomicExchange, Builtin::ImageAtomicExchange),
    (AtomicOp::CompareSwap, Builtin::AtomicCompSwap, Builtin::ImageAtomicCompSwap),
    (AtomicOp::Load, Builtin::AtomicLoad, Builtin::ImageAtomicLoad),
    (AtomicOp::Exchange, Builtin::AtomicStore, Builtin::ImageAtomicStore),
];

fn atomic_op(builtin: Builtin) -> Option<AtomicOp> {
    ATOMICS.iter().find(|entry| builtin == entry.1 || builtin == entry.2).map(|entry| entry.0)
}

pub(super) fn writes_image(builtin: Builtin) -> bool {
    builtin == Builtin::ImageStore
        || ATOMICS.iter().any(|it| it.2 == builtin && it.0 != AtomicOp::Load)
}

/// The instruction for a builtin without arguments.
fn barrier(builtin: Builtin) -> Instruction {
    Instruction::MemoryBarrier(match builtin {
        Builtin::Barrier => return Instruction::Barrier,
        Builtin::MemoryBarrier | Builtin::GroupMemoryBarrier => Writes::ALL,
        Builtin::MemoryBarrierBuffer => Writes::BUFFERS,
        Builtin::MemoryBarrierImage => Writes::IMAGES,
        Builtin::MemoryBarrierShared => Writes::SHARED,
        Builtin::MemoryBarrierAtomicCounter => Writes::NONE,
        _ => return Instruction::UNSUPPORTED,
    })
}

/// The instruction for a builtin of geometry shaders.
fn of_geometry(builtin: Builtin) -> Option<Instruction> {
    match builtin {
        Builtin::EmitVertex | Builtin::EmitStreamVertex => Some(Instruction::Emit),
        Builtin::EndPrimitive | Builtin::EndStreamPrimitive => Some(Instruction::EndPrimitive),
        _ => None,
    }
}

/// What a derivative function takes, and whether it is a fine one.
pub(crate) fn derivative(builtin: Builtin) -> Option<(Slope, bool)> {
    Some(match builtin {
        Builtin::DFdx | Builtin::DFdxCoarse => (Slope::X, false),
        Builtin::DFdy | Builtin::DFdyCoarse => (Slope::Y, false),
        Builtin::Fwidth | Builtin::FwidthCoarse => (Slope::Width, false),
        Builtin::DFdxFine => (Slope::X, true),
        Builtin::DFdyFine => (Slope::Y, true),
        Builtin::FwidthFine => (Slope::Width, true),
        _ => return None,
    })
}

/// Some builtins are operators by another name.
fn pure_function(builtin: Builtin, operands: &[Basic], version: Version) -> Function {
    match builtin {
        Builtin::LessThan => Function::Binary(BinaryOp::Less),
        Builtin::LessThanEqual => Function::Binary(BinaryOp::LessEqual),
        Builtin::GreaterThan => Function::Binary(BinaryOp::Greater),
        Builtin::GreaterThanEqual => Function::Binary(BinaryOp::GreaterEqual),
        Builtin::Equal => Function::Binary(BinaryOp::Equal),
        Builtin::NotEqual => Function::Binary(BinaryOp::NotEqual),
        Builtin::MatrixCompMult => Function::Binary(BinaryOp::Multiply),
        Builtin::Not => Function::Unary(UnaryOp::Not),
        Builtin::Mix if operands[2].scalar == ScalarType::BOOL => Function::Select,
        Builtin::Noise1 | Builtin::Noise2 | Builtin::Noise3 | Builtin::Noise4 => {
            Function::Noise { is_zero: version.at_least(440, 100) }
        }
        _ => Function::Builtin(builtin),
    }
}

impl Compiler<'_> {
    /// Pushes the result. `used` says whether anything looks at it.
    pub(super) fn call(&mut self, expr: &Expr, callee: Callee, arguments: &[Argument], used: bool) {
        let builtin = match callee {
            Callee::Builtin(builtin) => builtin,
            Callee::Texture(function) => return self.texture_call(expr, function, arguments),
            Callee::Device(function) => return self.device_call(expr, function, arguments),
            Callee::Subroutine(_) => {
                self.emit(Instruction::UNSUPPORTED, expr.span);
                return;
            }
            Callee::User(function) => {
                let outputs = self.arguments(arguments);
                self.emit(
                    Instruction::Call((self.first_function + function.index()) as u32),
                    expr.span,
                );
                return self.copy_out(expr, &outputs);
            }
        };
        if let Some(function) = super::counter::function(builtin) {
            return self.counter_call(expr, builtin, function, arguments, used);
        }
        // With one sample, which is at the centre, these give what the input holds anyway.
        if let Builtin::InterpolateAtCentroid | Builtin::InterpolateAtSample = builtin {
            self.value(arguments[0].expr);
            return arguments[1..].iter().for_each(|sample| self.evaluate(sample.expr, false));
        }
        if let Some((slope, is_fine)) = derivative(builtin) {
            self.value(arguments[0].expr);
            let count = basic(expr.ty).rows;
            let derivative = Derivative { slope, is_fine, is_implicit: false, count };
            self.emit(Instruction::Derivative(derivative), expr.span);
            return;
        }
        if let Some(instruction) = of_geometry(builtin) {
            self.arguments(arguments);
            // The stream is 0 unless it is named.
            self.emit_if(arguments.is_empty(), Instruction::Push(Value::ZERO), expr.span);
            self.emit(instruction, expr.span);
            return;
        }
        let Some(first) = arguments.first() else {
            self.emit(barrier(builtin), expr.span);
            return;
        };
        let atomic = atomic_op(builtin).map(|op| self.atomic(op, arguments));
        // An atomic store is an exchange whose result is dropped.
        let is_store = atomic.is_some() && expr.ty == TypeId::VOID;
        let used = used && !is_store;
        let (arguments, atomic) = atomic.map_or((arguments, None), |(all, it)| (all, Some(it)));
        self.code.uses_atomic_results |= atomic.is_some() && used;
        let instruction = match (self.unit.type_of(first.expr), atomic) {
            (Type::Image(image), _) if image.dimension != Dimension::Multisample => {
                // The size is not in the image's memory.
                match builtin {
                    Builtin::ImageSize => self.value(first.expr),
                    _ => drop(self.arguments(arguments)),
                }
                let image = self.image_use(first.expr, image);
                match (builtin, atomic) {
                    (_, Some(atomic)) => Instruction::ImageAtomic { image, atomic, used },
                    (Builtin::ImageSize, _) => Instruction::ImageSize(image.shape),
                    (Builtin::ImageLoad, _) => Instruction::ImageLoad(image),
                    (Builtin::ImageStore, _) => Instruction::ImageStore(image),
                    _ => Instruction::UNSUPPORTED,
                }
            }
            (Type::Basic(_), Some(atomic)) => {
                let place = self.place(first.expr);
                self.arguments(&arguments[1..]);
                Instruction::Atomic { address: self.scalar_address(place), atomic, used }
            }
            _ if builtin == Builtin::InterpolateAtOffset => Instruction::UNSUPPORTED,
            (Type::Basic(_), None) => return self.pure_call(expr, builtin, arguments),
            _ => Instruction::UNSUPPORTED,
        };
        self.emit(instruction, expr.span);
        self.emit_if(is_store, Instruction::Pop(1), expr.span);
    }

    /// An atomic, with its arguments up to the scope. The semantics after that order nothing that
    /// is known, since no invocation knows what an atomic of another has left.
    fn atomic<'b>(&mut self, op: AtomicOp, all: &'b [Argument]) -> (&'b [Argument], Atomic) {
        let (kind, place) = match self.unit.type_of(all[0].expr) {
            Type::Image(image) => (image.scalar, 2),
            _ => (basic(self.unit[all[0].expr].ty).scalar, 1),
        };
        let unscoped = place + op.operands();
        let has_scope = all.len() > unscoped;
        self.code.uses_scoped_atomics |= has_scope;
        (&all[..all.len().min(unscoped + 1)], Atomic { op, kind, has_scope })
    }

    /// Pushes the inputs, and returns where the outputs go.
    pub(super) fn arguments<'b>(&mut self, all: &'b [Argument]) -> Outputs<'b> {
        let mut outputs = Outputs::new();
        for argument in all {
            if argument.mode == Passing::In {
                self.value(argument.expr);
                self.reach_images(argument.expr);
                continue;
            }
            let (place, expr) = (self.place(argument.expr), &self.unit[argument.expr]);
            if argument.mode == Passing::InOut {
                self.load(place, expr.span);
                self.narrow(expr.ty, expr.precision, expr.span);
            }
            outputs.push((argument, place));
        }
        outputs
    }

    fn copy_out(&mut self, call: &Expr, outputs: &Outputs<'_>) {
        for (index, &(argument, place)) in outputs.iter().rev().enumerate() {
            let ty = self.unit[argument.expr].ty;
            if let (Some(from), Some(to)) = (argument.parameter_type.basic(), ty.basic()) {
                self.convert(from, to.scalar, false, self.unit[argument.expr].span);
            }
            let access = self.access(place, call.span);
            let instruction = match outputs.len() {
                1 => Instruction::Store { access, keep: false },
                _ => Instruction::CopyOut { access, is_first: index == 0 },
            };
            self.emit(instruction, call.span);
        }
    }

    fn pure_call(&mut self, expr: &Expr, builtin: Builtin, arguments: &[Argument]) {
        let inputs = arguments.iter().filter(|argument| argument.mode == Passing::In);
        let operands: SmallVec<[Basic; 4]> =
            inputs.clone().map(|input| basic(input.parameter_type)).collect();
        let precision = self.of_call(expr, builtin, inputs);
        let outputs = self.arguments(arguments);
        if builtin == Builtin::Transpose {
            let (columns, rows) = (usize::from(operands[0].columns), usize::from(operands[0].rows));
            let picks = (0..columns * rows).map(|index| index % columns * rows + index / columns);
            return self.shuffle(columns * rows, picks, expr.span);
        }
        let result = expr.ty.basic();
        let function = match (builtin, arguments) {
            (Builtin::Dot, [left, right]) if self.is_same_place(left.expr, right.expr) => {
                Function::SquaredLength
            }
            _ => pure_function(builtin, &operands, self.unit.version),
        };
        let operation = Operation {
            precision,
            second_kind: arguments.get(1).map_or(operands[0], |it| basic(it.parameter_type)).scalar,
            results: u8::from(result.is_some()) + outputs.len() as u8,
            is_constant: expr.is_constant,
            ..Operation::new(function, &operands, result.unwrap_or(operands[0]))
        };
        self.emit(Instruction::Compute(operation), expr.span);
        self.copy_out(expr, &outputs);
    }

    /// Tells the check of `restrict` of the argument on top of the stack, if it is an image uniform.
    fn reach_images(&mut self, argument: ExprId) {
        let (unit, Expr { ty, span, .. }) = (self.unit, self.unit[argument]);
        if let Type::Image(_) = unit[unit.types.innermost(ty)]
            && let Some(id) =
                root(unit, argument).filter(|&id| unit[id].storage == Storage::Uniform)
        {
            let variable = self.places[id.index()].address.offset;
            let restrict = unit[id].qualifiers.memory.contains(Memory::RESTRICT);
            let (alias, count) = (Alias { variable, restrict }, self.size(ty));
            self.emit(Instruction::ReachImages { alias, count }, span);
        }
    }

    fn image_use(&self, image: ExprId, ty: TextureType) -> ImageUse {
        let variable = root(self.unit, image);
        let qualifiers = variable.map_or_else(Qualifiers::default, |id| self.unit[id].qualifiers);
        let format =
            qualifiers.layout.format.and_then(|format| ImageFormat::from_qualifier(format.name()));
        let shape = ImageShape { dimension: ty.dimension, arrayed: ty.arrayed };
        ImageUse { kind: ty.scalar, shape, format, coherent: is_coherent(qualifiers) }
    }
}
