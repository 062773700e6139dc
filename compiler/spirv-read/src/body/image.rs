//! Handles of textures and images, the operands of their instructions, queries and storage images.

use shakedown_ir::{
    self as ir, DeviceFunction, Dimension, ImageShape, Intrinsic, Lane, Numeric, Operand,
    Qualifiers, Scalar, Stage, TextureOptions,
};
use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::values::Held;
use super::{Body, Operands};
use crate::binary::{Id, exactly, leading};
use crate::error::{Read, ensure};
use crate::{Feature, ImageType, Rule, Type, TypeId};

/// The optional operands of one instruction.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) options: TextureOptions,
    /// Those of `options`, in the IR's order, which is also SPIR-V's.
    pub(super) values: Operands,
    pub(super) sample: Option<Operand>,
    /// What it asks of the order of accesses.
    qualifiers: Qualifiers,
}

pub(super) fn has_levels(shape: ImageShape) -> bool {
    !shape.multisampled && !matches!(shape.dimension, Dimension::Rect | Dimension::Buffer)
}

impl Body<'_> {
    pub(super) fn sampled_image(&mut self, ty: TypeId, ids: &[Id]) -> Read<Held> {
        let ([texture, sampler], declarations) = (exactly(ids)?, &self.module.declarations);
        let ((texture, texture_type), (sampler, sampler_type)) =
            (self.typed(texture)?, self.typed(sampler)?);
        let (Type::Image(image), Type::Sampler) =
            (&declarations[texture_type], &declarations[sampler_type])
        else {
            return Err(Rule::OperandType.into());
        };
        // The two may differ in `Depth`.
        let is_alike = |it: &ImageType| {
            !image.is_storage
                && ImageShape { shadow: image.shape.shadow, ..it.shape } == image.shape
        };
        ensure(
            matches!(&declarations[ty], Type::SampledImage(it) if is_alike(it)),
            Rule::ResultType,
        )?;
        Ok(Held::Combined([texture, sampler]))
    }

    pub(super) fn image_of(&mut self, ty: TypeId, ids: &[Id]) -> Read<Held> {
        let (held, image) = self.with_sampler(exactly::<1>(ids)?[0])?;
        ensure(self.module.declarations[ty] == Type::Image(image), Rule::ResultType)?;
        match held {
            Held::Combined([texture, _]) => Ok(Held::Plain(texture)),
            Held::Plain(sampler) => Ok(Held::TextureOf(sampler)),
            _ => Err(Rule::OperandType.into()),
        }
    }

    fn with_sampler(&mut self, id: Id) -> Read<(Held, ImageType)> {
        let (held, ty) = self.held(id)?;
        match self.module.declarations[ty] {
            Type::SampledImage(image) => Ok((held, image)),
            _ => Err(Rule::OperandType.into()),
        }
    }

    /// The sampler of the IR for a look-up that `compares` depths or does not, if that matters.
    pub(super) fn sampler(
        &mut self,
        id: Id,
        compares: Option<bool>,
    ) -> Read<(Operand, ImageShape)> {
        let (held, ImageType { shape, .. }) = self.with_sampler(id)?;
        let shadow = compares.unwrap_or(shape.shadow);
        let sampler = match held {
            Held::Combined(parts) if shadow => self.look_up(Intrinsic::CombineShadow, &parts)?,
            Held::Combined(parts) => self.look_up(Intrinsic::Combine, &parts)?,
            Held::Plain(sampler) if shadow == shape.shadow => sampler,
            _ => return Err(Feature::Other("look-ups that contradict their image's Depth").into()),
        };
        Ok((sampler, shape))
    }

    /// A storage image, or a texture with or without its sampler.
    pub(super) fn bare_image(&mut self, id: Id) -> Read<(Operand, ImageType)> {
        let (held, ty) = self.held(id)?;
        match (held, &self.module.declarations[ty]) {
            (Held::Plain(operand) | Held::TextureOf(operand), &Type::Image(image)) => {
                Ok((operand, image))
            }
            _ => Err(Rule::OperandType.into()),
        }
    }

    /// For operands that have been checked: the IR has only the look-ups that GLSL has.
    pub(super) fn look_up(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Read<Operand> {
        let result = self.builder.intrinsic(intrinsic, operands);
        ensure(result.value().is_some(), Feature::Other("look-ups that GLSL does not have"))?;
        self.accepted(result)
    }

    /// An operand of exactly this shape. An integer may have either signedness.
    pub(super) fn shaped(&mut self, id: Id, kind: Scalar, count: u8) -> Read<Operand> {
        let value = self.value(id)?;
        let value = if kind.is_integer() { self.signed(value)? } else { value };
        ensure(self.numeric_of(value)? == Numeric::vector(kind, count), Rule::OperandType)?;
        Ok(value)
    }

    /// A coordinate may have more components than are used.
    pub(super) fn coordinate(&mut self, id: Id, kind: Scalar, count: u8) -> Read<Operand> {
        let given = self.value(id).and_then(|value| self.numeric_of(value))?.rows;
        let value = self.shaped(id, kind, given.max(count))?;
        let used = &[0, 1, 2, 3][..count.into()];
        Ok(if given == count { value } else { self.builder.swizzle(value, used) })
    }

    /// `level` is the type of `Lod`.
    pub(super) fn extras(
        &mut self,
        operands: &[u32],
        allowed: ImageOperands,
        shape: ImageShape,
        level: Scalar,
    ) -> Read<Extras> {
        use ImageOperands as Has;

        let (mask, ids) = operands.split_first().map_or((0, operands), |(&mask, ids)| (mask, ids));
        let (mut mask, mut ids) = (Has::from_bits(mask).ok_or(Rule::Literal)?, ids.iter());
        let mut extras = Extras::default();
        extras.qualifiers.set(Qualifiers::NONPRIVATE, mask.contains(Has::NON_PRIVATE_TEXEL));
        extras.qualifiers.set(Qualifiers::VOLATILE, mask.contains(Has::VOLATILE_TEXEL));
        mask -= Has::NON_PRIVATE_TEXEL | Has::VOLATILE_TEXEL | Has::NONTEMPORAL;
        mask -=
            if matches!(shape.kind, Scalar::Int(_)) { Has::SIGN_EXTEND } else { Has::ZERO_EXTEND };
        ensure(
            !mask.intersects(Has::SIGN_EXTEND | Has::ZERO_EXTEND),
            Feature::Other("texels of another sign than their image"),
        )?;
        ensure(!mask.contains(Has::OFFSETS), Feature::Other("four offsets that are not constant"))?;
        let at_most_one = |group: Has| (mask & group).bits().count_ones() <= 1;
        let fits = allowed.contains(mask - Has::SAMPLE)
            && mask.contains(Has::SAMPLE) == shape.multisampled
            && at_most_one(Has::BIAS | Has::LOD | Has::GRAD)
            && at_most_one(Has::CONST_OFFSET | Has::OFFSET | Has::CONST_OFFSETS);
        ensure(fits, Rule::ImageOperands)?;
        if mask.intersects(Has::OFFSET | Has::CONST_OFFSETS) {
            self.module.require(Capability::ImageGatherExtended)?;
        }
        if mask.contains(Has::MIN_LOD) {
            self.module.require(Capability::MinLod)?;
        }
        let count = shape.position_count();
        let mut next = || ids.next().copied().ok_or(Rule::WordCount);
        for flag in mask.iter() {
            let id = next()?;
            if matches!(flag, Has::CONST_OFFSET | Has::CONST_OFFSETS) {
                self.module.constant_type(id)?;
            }
            let (option, value) = match flag {
                Has::BIAS => (TextureOptions::BIAS, self.shaped(id, Scalar::FLOAT, 1)?),
                Has::LOD => (TextureOptions::LEVEL, self.shaped(id, level, 1)?),
                Has::GRAD => {
                    extras.values.push(self.shaped(id, Scalar::FLOAT, count)?);
                    (TextureOptions::GRADIENTS, self.shaped(next()?, Scalar::FLOAT, count)?)
                }
                Has::CONST_OFFSETS => (TextureOptions::OFFSETS, self.value(id)?),
                Has::MIN_LOD => (TextureOptions::MIN_LEVEL, self.shaped(id, Scalar::FLOAT, 1)?),
                Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE => {
                    extras.qualifiers |= self.coherence(id)?;
                    continue;
                }
                Has::SAMPLE => {
                    extras.sample = Some(self.shaped(id, Scalar::INT, 1)?);
                    continue;
                }
                _ => (TextureOptions::OFFSET, self.shaped(id, Scalar::INT, count)?),
            };
            // An image with one level ignores which is asked for.
            if has_levels(shape) || !matches!(flag, Has::BIAS | Has::LOD | Has::MIN_LOD) {
                extras.options |= option;
                extras.values.push(value);
            }
        }
        ensure(ids.len() == 0, Rule::WordCount).map(|()| extras)
    }

    pub(super) fn image(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        let result = match op {
            Op::ImageQueryLod => {
                self.module.require(Capability::ImageQuery)?;
                self.require_derivatives()?;
                let [sampler, coordinate] = exactly(ids)?;
                let (sampler, shape) = self.sampler(sampler, None)?;
                let position =
                    self.coordinate(coordinate, Scalar::FLOAT, shape.position_count())?;
                self.look_up(Intrinsic::TextureLod, &[sampler, position])
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => self.query(op, ty, ids),
            Op::ImageQueryLevels | Op::ImageQuerySamples => self.query(op, ty, ids),
            _ => return self.texel(op, ty, ids),
        };
        result.map(Some)
    }

    fn query(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Operand> {
        self.module.require(Capability::ImageQuery)?;
        let ([image], rest) = leading(ids)?;
        ensure(rest.len() == usize::from(op == Op::ImageQuerySizeLod), Rule::WordCount)?;
        let (image, ImageType { shape, is_storage, .. }) = self.bare_image(image)?;
        let (fits, of_texture, of_image) = match op {
            Op::ImageQuerySize => {
                (is_storage || !has_levels(shape), Intrinsic::TextureSize, Intrinsic::ImageSize)
            }
            Op::ImageQuerySizeLod => {
                (has_levels(shape), Intrinsic::TextureSize, Intrinsic::ImageSize)
            }
            Op::ImageQuerySamples => {
                (shape.multisampled, Intrinsic::TextureSamples, Intrinsic::ImageSamples)
            }
            _ => {
                let has_mips = !matches!(shape.dimension, Dimension::Rect | Dimension::Buffer);
                (has_mips, Intrinsic::TextureLevels, Intrinsic::TextureLevels)
            }
        };
        ensure(fits, Rule::ImageOperands)?;
        let mut operands = Operands::from_slice(&[image]);
        for &level in rest {
            operands.push(self.shaped(level, Scalar::INT, 1)?);
        }
        let result = self.look_up(if is_storage { of_image } else { of_texture }, &operands)?;
        self.as_result(result, ty)
    }

    /// The operands that name a texel of a storage image.
    fn stored_texel(&mut self, image: Id, at: Id, rest: &[u32]) -> Read<(Operands, ImageShape)> {
        let (image, ImageType { shape, is_storage, .. }) = self.bare_image(image)?;
        ensure(is_storage, Rule::ImageOperands)?;
        self.module.require(match shape.dimension {
            Dimension::D1 => Capability::Image1D,
            Dimension::Rect => Capability::ImageRect,
            Dimension::Buffer => Capability::ImageBuffer,
            Dimension::Cube if shape.arrayed => Capability::ImageCubeArray,
            _ => Capability::Shader,
        })?;
        let coordinate = self.coordinate(at, Scalar::INT, shape.coordinate_count())?;
        let allowed = ImageOperands::LOD
            | ImageOperands::CONST_OFFSET
            | ImageOperands::OFFSET
            | ImageOperands::MAKE_TEXEL_AVAILABLE
            | ImageOperands::MAKE_TEXEL_VISIBLE;
        let extras = self.extras(rest, allowed, shape, Scalar::INT)?;
        ensure(extras.values.is_empty(), Feature::Other("levels and offsets in storage images"))?;
        self.qualify_image(image, extras.qualifiers)?;
        Ok(([image, coordinate].into_iter().chain(extras.sample).collect(), shape))
    }

    pub(super) fn image_read(&mut self, intrinsic: Intrinsic, ids: &[Id]) -> Read<Operand> {
        let ([image, coordinate], rest) = leading(ids)?;
        let (mut operands, shape) = self.stored_texel(image, coordinate, rest)?;
        if shape.dimension != Dimension::Subpass || intrinsic.is_sparse() {
            let result = self.builder.intrinsic(intrinsic, &operands);
            return self.accepted(result);
        }
        self.require_stage(Stage::Fragment)?;
        let (place, origin) =
            (operands.remove(1), self.splat(Numeric::vector(Scalar::INT, 2), Lane::ZERO));
        ensure(place == origin, Feature::Other("subpass inputs of other fragments"))?;
        self.device(DeviceFunction::SubpassLoad, &operands, ir::Type::vector(shape.kind, 4))
    }

    pub(super) fn image_write(&mut self, ids: &[Id]) -> Read {
        let ([image, coordinate, texel], rest) = leading(ids)?;
        let (mut operands, shape) = self.stored_texel(image, coordinate, rest)?;
        let mut texel = self.value(texel)?;
        let missing = 4 - self.numeric_of(texel)?.rows;
        if missing > 0 {
            let padding = self.splat(Numeric::vector(shape.kind, missing), Lane::POISON);
            texel = self.construct(Numeric::vector(shape.kind, 4), &[texel, padding])?;
        }
        operands.push(texel);
        self.intrinsic(Intrinsic::ImageStore, &operands).map(drop)
    }

    pub(super) fn texel_pointer(&mut self, ty: TypeId, ids: &[Id]) -> Read<Held> {
        let [image, coordinate, sample] = exactly(ids)?;
        let pointer = self.pointer(image)?;
        let Type::Image(ImageType { shape, is_storage: true, .. }) =
            self.module.declarations[pointer.pointee]
        else {
            return Err(Rule::OperandType.into());
        };
        let (class, pointee) = self.module.pointer_type(ty).ok_or(Rule::ResultType)?;
        let is_component = self.module.numeric(pointee) == Some(Numeric::scalar(shape.kind));
        ensure(class == StorageClass::Image && is_component, Rule::ResultType)?;
        let image = self.load(&pointer)?;
        let coordinate = self.shaped(coordinate, Scalar::INT, shape.coordinate_count())?;
        let sample = Some(self.shaped(sample, Scalar::INT, 1)?).filter(|_| shape.multisampled);
        Ok(Held::Texel([image, coordinate].into_iter().chain(sample).collect()))
    }
}
