//! Translates texture functions: the projection and the derivatives, which come before a look-up.

use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{
    Argument, Basic, BinaryOp, Dimension, Expr, ExprId, Modes, TextureArgument, TextureFunction,
    TextureOperation, Type,
};

use super::Compiler;
use super::expr::basic;
use crate::arithmetic::{Function, Operation};
use crate::code::{Derivative, Instruction, Slope, TextureUse};
use crate::scalar::ScalarType;

impl Compiler<'_> {
    pub(super) fn texture_call(
        &mut self,
        call: &Expr,
        function: TextureFunction,
        all: &[Argument],
    ) {
        use TextureOperation::{QueryLod, Sample};

        let (operation, span) = (function.operation, call.span);
        let needs_derivatives = matches!(operation, Sample | QueryLod) && function.detail.is_none();
        let groups = Modes::DERIVATIVE_GROUP_QUADS | Modes::DERIVATIVE_GROUP_LINEAR;
        let is_known = !(function.is_sparse
            || function.is_clamped
            || needs_derivatives && self.unit.layout.modes.intersects(groups));
        let sampler = match self.unit.type_of(all[0].expr) {
            Type::Sampler(it) | Type::Texture(it)
                if is_known && !(it.dimension == Dimension::Multisample && it.arrayed) =>
            {
                it
            }
            _ => {
                self.emit(Instruction::UNSUPPORTED, span);
                return;
            }
        };
        let mut texture = TextureUse {
            function,
            sampler,
            coordinates: 0,
            is_implicit: needs_derivatives && self.unit.stage == Stage::Fragment,
            operands: 0,
            results: basic(call.ty).rows,
        };
        for (argument, role) in all.iter().zip(function.arguments(sampler)) {
            self.value(argument.expr);
            let mut count = self.size(argument.parameter_type) as u8;
            if role == TextureArgument::Coordinate {
                if function.is_projected {
                    count -= 1;
                    self.project(count, span);
                }
                texture.coordinates = count;
                if texture.is_implicit {
                    self.push_gradients(count, sampler.position_count(), span);
                    count += 2 * sampler.position_count();
                }
            }
            texture.operands += count;
        }
        self.emit(Instruction::Texture(texture), span);
    }

    /// A fetch with no coordinate, since the pipeline knows the fragment's pixel.
    pub(super) fn subpass_load(&mut self, input: ExprId, span: Span) {
        let instruction = match self.unit.type_of(input) {
            Type::Image(sampler) if sampler.dimension == Dimension::Subpass => {
                self.value(input);
                Instruction::Texture(TextureUse {
                    function: TextureFunction::plain(TextureOperation::Fetch),
                    sampler,
                    coordinates: 0,
                    is_implicit: false,
                    operands: 1,
                    results: 4,
                })
            }
            _ => Instruction::UNSUPPORTED,
        };
        self.emit(instruction, span);
    }

    /// Vulkan's constructor of a sampler, from a texture and a sampler's state.
    pub(super) fn combine(&mut self, operands: &[ExprId], span: Span) {
        operands.iter().for_each(|&operand| self.value(operand));
        let word = Basic::scalar(ScalarType::UINT);
        let both = Operation::new(Function::Binary(BinaryOp::BitOr), &[word; 2], word);
        self.emit(Instruction::Compute(both), span);
    }

    /// Divides `count` coordinates by the one above them.
    fn project(&mut self, count: u8, span: Span) {
        let operands = [Basic::vector(ScalarType::FLOAT, count), Basic::scalar(ScalarType::FLOAT)];
        let divide = Operation::new(Function::Binary(BinaryOp::Divide), &operands, operands[0]);
        self.emit(Instruction::Compute(divide), span);
    }

    /// Pushes the derivatives in x and in y of the first `count` of the top `coordinates` scalars.
    fn push_gradients(&mut self, coordinates: u8, count: u8, span: Span) {
        for (slope, depth) in [(Slope::X, coordinates), (Slope::Y, coordinates + count)] {
            let depth = usize::from(depth);
            self.shuffle(depth, (0..depth).chain(0..count.into()), span);
            // Vulkan asks as much uniformity of a look-up as of `dFdx`.
            let is_implicit = self.unit.environment == Environment::OpenGl;
            let derivative = Derivative { slope, is_fine: false, is_implicit, count };
            self.emit(Instruction::Derivative(derivative), span);
        }
    }
}
