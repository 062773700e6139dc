//! Types an intrinsic from its row of the table.

use super::{Intrinsic, Slot, Stages, TextureOptions};
use crate::typing::{Typed, Typing, require};
use crate::{AtomicOp, ImageShape, Numeric, Opaque, Operand, Scalar, Stage, Type, TypeError};

/// The operands that have not been checked yet.
struct Remaining<'a> {
    typing: Typing<'a>,
    operands: std::slice::Iter<'a, Operand>,
    /// The type of the first of all.
    first: Option<Type>,
}

impl Remaining<'_> {
    fn next(&mut self) -> Typed<Operand> {
        self.operands.next().copied().ok_or(TypeError::OperandCount)
    }

    fn take(&mut self, ty: Type) -> Typed<Operand> {
        let operand = self.next()?;
        self.typing.expect(operand, ty).map(|()| operand)
    }

    fn take_times(&mut self, count: impl Into<usize>, ty: Type) -> Typed<()> {
        (0..count.into()).try_for_each(|_| self.take(ty).map(drop))
    }

    fn shape(&self) -> Typed<ImageShape> {
        match self.first.ok_or(TypeError::OperandCount)? {
            Type::Opaque(
                Opaque::Image(shape) | Opaque::Sampler(shape) | Opaque::Texture(shape),
            ) => Ok(shape),
            _ => Err(TypeError::OperandType),
        }
    }

    fn type_of(&self, slot: Slot) -> Typed {
        let shape = self.shape();
        Ok(match slot {
            Slot::Void => Type::Void,
            Slot::Bool => Type::BOOL,
            Slot::Int | Slot::Stream | Slot::Sample | Slot::Level | Slot::Ordering => Type::INT,
            Slot::Uint => Type::UINT,
            Slot::Vec2 => Type::vector(Scalar::FLOAT, 2),
            Slot::Floats => {
                let first = self.first.and_then(Type::numeric).unwrap_or(Numeric::FLOAT);
                let is_half = first.kind == Scalar::FLOAT16;
                Type::vector(if is_half { first.kind } else { Scalar::FLOAT }, first.rows)
            }
            Slot::Counter => Type::Opaque(Opaque::AtomicCounter),
            Slot::Image => Type::Opaque(Opaque::Image(shape?)),
            Slot::Sampled if let Some(texture @ Type::Opaque(Opaque::Texture(_))) = self.first => {
                texture
            }
            Slot::Sampler | Slot::Sampled => Type::Opaque(Opaque::Sampler(shape?)),
            Slot::Texture => Type::Opaque(Opaque::Texture(shape?)),
            Slot::State => Type::Opaque(Opaque::SamplerState { shadow: false }),
            Slot::ShadowSampler => {
                Type::Opaque(Opaque::Sampler(ImageShape { shadow: true, ..shape? }))
            }
            Slot::Coordinate => Type::vector(Scalar::INT, shape?.coordinate_count()),
            Slot::Position | Slot::Lookup => Type::vector(Scalar::FLOAT, shape?.position_count()),
            Slot::Size => Type::vector(Scalar::INT, shape?.size_count()),
            Slot::Filtered if shape?.shadow => Type::FLOAT,
            Slot::Texel | Slot::Filtered => Type::vector(shape?.kind, 4),
            Slot::AtomicData | Slot::Component => Type::scalar(shape?.kind),
        })
    }

    fn take_slot(&mut self, slot: Slot, intrinsic: Intrinsic) -> Typed<()> {
        match (slot, intrinsic) {
            (Slot::Sample, _) => self.take_times(self.shape()?.multisampled, Type::INT),
            (Slot::Level, _) => self.take_times(self.shape()?.has_levels(), Type::INT),
            (Slot::State, _) => {
                let state = self.typing.operand(self.next()?)?;
                let fits = matches!(state, Type::Opaque(Opaque::SamplerState { .. }));
                require(fits, TypeError::OperandType)
            }
            (Slot::Stream, _) => self.typing.expect_constant(self.take(Type::INT)?),
            (Slot::Ordering, Intrinsic::ImageScopedAtomic(op)) => {
                (0..op.ordering_count()).try_for_each(|_| self.typing.expect_ordering(self.next()?))
            }
            (Slot::AtomicData, Intrinsic::CounterAtomic(op) | Intrinsic::ImageAtomic(op))
                if op.needs_scope() =>
            {
                Err(TypeError::OperandCount)
            }
            (Slot::AtomicData, Intrinsic::CounterAtomic(op)) => {
                self.take_times(op.arity(), Type::UINT)
            }
            (Slot::AtomicData, Intrinsic::ImageAtomic(op) | Intrinsic::ImageScopedAtomic(op)) => {
                require(op.accepts(Numeric::scalar(self.shape()?.kind)), TypeError::OperandType)?;
                self.take_times(op.arity(), self.type_of(slot)?)
            }
            (
                Slot::Lookup,
                Intrinsic::TextureSample(options)
                | Intrinsic::TextureFetch(options)
                | Intrinsic::TextureGather(options),
            ) => self.take_lookup(intrinsic, options),
            _ => self.take(self.type_of(slot)?).map(drop),
        }
    }

    fn take_lookup(&mut self, intrinsic: Intrinsic, options: TextureOptions) -> Typed<()> {
        let shape = self.shape()?;
        let has = |option| options.contains(option);
        let is_gather = matches!(intrinsic, Intrinsic::TextureGather(_));
        let kind = match intrinsic {
            Intrinsic::TextureFetch(_) => Scalar::INT,
            _ => Scalar::FLOAT,
        };
        let extra = u8::from(shape.arrayed || has(TextureOptions::PROJECTED));
        self.take(Type::vector(kind, shape.position_count() + extra))?;
        self.take_times(shape.shadow, Type::FLOAT)?;
        if has(TextureOptions::BIAS) {
            require(self.typing.shader.has_derivatives(), TypeError::Stage)?;
            self.take(Type::FLOAT)?;
        }
        self.take_times(has(TextureOptions::LEVEL), Type::scalar(kind))?;
        if has(TextureOptions::GRADIENTS) {
            self.take_times(2_u8, self.type_of(Slot::Lookup)?)?;
        }
        let offset = Type::vector(Scalar::INT, shape.position_count());
        if has(TextureOptions::OFFSET) {
            let operand = self.take(offset)?;
            if !is_gather {
                self.typing.expect_constant(operand)?;
            }
        }
        if has(TextureOptions::OFFSETS) {
            let (operand, types) = (self.next()?, &self.typing.shader.types);
            let array = self.typing.operand(operand)?;
            let fits = types.element(array) == Some(offset) && types.part_count(array) == Some(4);
            require(fits && array.numeric().is_none(), TypeError::OperandType)?;
            self.typing.expect_constant(operand)?;
        }
        self.take_times(has(TextureOptions::MIN_LEVEL), Type::FLOAT)?;
        if is_gather && !shape.shadow {
            self.typing.expect_constant(self.take(Type::INT)?)?;
        }
        Ok(())
    }
}

impl Typing<'_> {
    pub(crate) fn intrinsic(
        self,
        intrinsic: Intrinsic,
        operands: &[Operand],
        stated: Option<Type>,
    ) -> Typed {
        let ty = self.texel_or_result(intrinsic, operands)?;
        if !intrinsic.is_sparse() {
            return Ok(ty);
        }
        let holds_code_and_texel = |&pair: &Type| {
            [0, 1, 2].map(|index| self.shader.types.part(pair, index))
                == [Some(Type::INT), Some(ty), None]
        };
        stated.filter(holds_code_and_texel).ok_or(TypeError::ResultType)
    }

    /// The result, but without the code of a sparse look-up.
    pub(crate) fn texel_or_result(self, intrinsic: Intrinsic, operands: &[Operand]) -> Typed {
        let row = intrinsic.row();
        let is_in_stage = match row.stages {
            Stages::All => true,
            Stages::Geometry => self.shader.stage == Stage::Geometry,
            Stages::WithDerivatives => self.shader.has_derivatives(),
        };
        require(is_in_stage, TypeError::Stage)?;
        let first = operands.first().map(|&first| self.operand(first)).transpose()?;
        let mut remaining = Remaining { typing: self, operands: operands.iter(), first };
        if let Ok(shape) = remaining.shape() {
            require(intrinsic.suits(shape), TypeError::OperandType)?;
        }
        row.operands.iter().try_for_each(|&slot| remaining.take_slot(slot, intrinsic))?;
        require(remaining.operands.len() == 0, TypeError::OperandCount)?;
        match intrinsic {
            Intrinsic::TextureSample(options) if options.contains(TextureOptions::COLOR) => {
                remaining.type_of(Slot::Texel)
            }
            Intrinsic::ImageScopedAtomic(AtomicOp::Store) => Ok(Type::Void),
            _ => remaining.type_of(row.result),
        }
    }
}
