//! Filtered look-ups, gathers and fetches, and their sparse forms.

use shakedown_ir::{Dimension, Intrinsic, Operand, Scalar, TextureOptions};
use spirv::{Capability, ImageOperands, Op};

use super::image::{Extras, has_levels};
use super::{Body, Operands};
use crate::binary::{Id, leading};
use crate::error::{Read, ensure};
use crate::{ImageType, Rule, TypeId};

/// What the opcode of a filtered look-up says.
#[derive(Clone, Copy)]
struct Filtering {
    is_explicit: bool,
    is_projected: bool,
    compares: bool,
}

fn filtering(op: Op) -> Option<Filtering> {
    let (is_explicit, is_projected, compares) = match op {
        Op::ImageSampleImplicitLod => (false, false, false),
        Op::ImageSampleExplicitLod => (true, false, false),
        Op::ImageSampleDrefImplicitLod => (false, false, true),
        Op::ImageSampleDrefExplicitLod => (true, false, true),
        Op::ImageSampleProjImplicitLod => (false, true, false),
        Op::ImageSampleProjExplicitLod => (true, true, false),
        Op::ImageSampleProjDrefImplicitLod => (false, true, true),
        Op::ImageSampleProjDrefExplicitLod => (true, true, true),
        _ => return None,
    };
    Some(Filtering { is_explicit, is_projected, compares })
}

/// The instruction that gives only the texel of a sparse one.
fn dense(op: Op) -> Option<Op> {
    Some(match op {
        Op::ImageSparseSampleImplicitLod => Op::ImageSampleImplicitLod,
        Op::ImageSparseSampleExplicitLod => Op::ImageSampleExplicitLod,
        Op::ImageSparseSampleDrefImplicitLod => Op::ImageSampleDrefImplicitLod,
        Op::ImageSparseSampleDrefExplicitLod => Op::ImageSampleDrefExplicitLod,
        Op::ImageSparseFetch => Op::ImageFetch,
        Op::ImageSparseGather => Op::ImageGather,
        Op::ImageSparseDrefGather => Op::ImageDrefGather,
        Op::ImageSparseRead => Op::ImageRead,
        _ => return None,
    })
}

impl Body<'_> {
    pub(super) fn texel(&mut self, op: Op, ty: TypeId, ids: &[Id]) -> Read<Option<Operand>> {
        let Some(op) = dense(op) else {
            return self.texel_with(TextureOptions::empty(), op, ty, ids);
        };
        self.module.require(Capability::SparseResidency)?;
        let [code_type, texel_type] =
            [0, 1].map(|at| self.module.part(ty, at).map_err(|_| Rule::ResultType));
        let (code_type, texel_type) = (code_type?, texel_type?);
        let Some(both) = self.texel_with(TextureOptions::SPARSE, op, ty, ids)? else {
            return Ok(None);
        };
        let (code, texel) = (self.extract(both, 0)?, self.extract(both, 1)?);
        let parts = [
            self.as_result(code, code_type)?,
            if op == Op::ImageRead { self.leading_components(texel, texel_type)? } else { texel },
        ];
        self.construct(self.value_type(ty)?, &parts).map(Some)
    }

    /// `more` is added to the options that the operands give.
    fn texel_with(
        &mut self,
        more: TextureOptions,
        op: Op,
        ty: TypeId,
        ids: &[Id],
    ) -> Read<Option<Operand>> {
        let result = match op {
            Op::ImageFetch => self.fetch_texel(more, ids),
            Op::ImageGather | Op::ImageDrefGather => {
                self.gather(more, op == Op::ImageDrefGather, ids)
            }
            Op::ImageRead if more.is_empty() => self
                .image_read(Intrinsic::ImageLoad, ids)
                .and_then(|it| self.leading_components(it, ty)),
            Op::ImageRead => self.image_read(Intrinsic::SparseImageLoad, ids),
            _ => {
                return filtering(op)
                    .map(|filtering| self.sample(more, filtering, ids))
                    .transpose();
            }
        };
        result.map(Some)
    }

    /// A read may ask for fewer than four.
    fn leading_components(&mut self, texel: Operand, ty: TypeId) -> Read<Operand> {
        let count = self.result_numeric(ty)?.rows;
        Ok(if count == 4 { texel } else { self.builder.swizzle(texel, &[0, 1, 2][..count.into()]) })
    }

    fn sample(&mut self, more: TextureOptions, filtering: Filtering, ids: &[Id]) -> Read<Operand> {
        use ImageOperands as Has;

        let Filtering { is_explicit, is_projected, compares } = filtering;
        let ([sampler, coordinate], mut rest) = leading(ids)?;
        let (sampler, shape) = self.sampler(sampler, Some(compares))?;
        let can_project = !shape.arrayed && shape.dimension != Dimension::Cube;
        ensure(!shape.multisampled && (can_project || !is_projected), Rule::ImageOperands)?;
        let count = shape.position_count() + u8::from(shape.arrayed || is_projected);
        let coordinate = self.coordinate(coordinate, Scalar::FLOAT, count)?;
        let mut operands = Operands::from_slice(&[sampler, coordinate]);
        if compares {
            let ([depth], after) = leading(rest)?;
            operands.push(self.shaped(depth, Scalar::FLOAT, 1)?);
            rest = after;
        }
        let levels = if is_explicit { Has::LOD | Has::GRAD } else { Has::BIAS };
        if is_explicit {
            ensure(
                rest.first().is_some_and(|mask| mask & levels.bits() != 0),
                Rule::ImageOperands,
            )?;
        } else {
            self.require_derivatives()?;
        }
        let allowed = levels | Has::CONST_OFFSET | Has::OFFSET | Has::MIN_LOD;
        let Extras { mut options, values, .. } =
            self.extras(rest, allowed, shape, Scalar::FLOAT)?;
        options.set(TextureOptions::PROJECTED, is_projected);
        operands.extend(values);
        self.look_up(Intrinsic::TextureSample(options | more), &operands)
    }

    fn gather(&mut self, more: TextureOptions, compares: bool, ids: &[Id]) -> Read<Operand> {
        use ImageOperands as Has;

        let ([sampler, coordinate, third], rest) = leading(ids)?;
        let (sampler, shape) = self.sampler(sampler, Some(compares))?;
        ensure(!shape.multisampled, Rule::ImageOperands)?;
        let count = shape.position_count() + u8::from(shape.arrayed);
        let coordinate = self.coordinate(coordinate, Scalar::FLOAT, count)?;
        let third = self.shaped(third, if compares { Scalar::FLOAT } else { Scalar::INT }, 1)?;
        // An extension allows the first two, which the IR then refuses.
        let allowed = Has::BIAS | Has::LOD | Has::CONST_OFFSET | Has::OFFSET | Has::CONST_OFFSETS;
        let Extras { options, mut values, .. } =
            self.extras(rest, allowed, shape, Scalar::FLOAT)?;
        values.insert(if compares { 0 } else { values.len() }, third);
        values.insert_from_slice(0, &[sampler, coordinate]);
        self.look_up(Intrinsic::TextureGather(options | more), &values)
    }

    fn fetch_texel(&mut self, more: TextureOptions, ids: &[Id]) -> Read<Operand> {
        use ImageOperands as Has;

        let ([texture, coordinate], rest) = leading(ids)?;
        let (sampler, ImageType { shape, is_storage, .. }) = self.bare_image(texture)?;
        ensure(!is_storage && shape.dimension != Dimension::Cube, Rule::ImageOperands)?;
        let coordinate = self.coordinate(coordinate, Scalar::INT, shape.coordinate_count())?;
        let allowed = Has::LOD | Has::CONST_OFFSET | Has::OFFSET;
        let Extras { mut options, mut values, sample, .. } =
            self.extras(rest, allowed, shape, Scalar::INT)?;
        if has_levels(shape) && !options.contains(TextureOptions::LEVEL) {
            options |= TextureOptions::LEVEL;
            values.insert(0, self.builder.int(0));
        }
        values.insert_from_slice(0, &[sampler, coordinate]);
        values.extend(sample);
        self.look_up(Intrinsic::TextureFetch(options | more), &values)
    }
}
