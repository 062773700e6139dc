//! Texture look-ups. A range of coordinates or of levels gives the hull of all that it reaches.

mod cube;
mod detail;
mod filter;
mod source;

use std::array::from_fn;
use std::ops::RangeInclusive;

use shakedown_test_files::{Component, DepthMode, ScalarType, Stop, TextureTarget};

use crate::bounds::Bounds;
use crate::{Context, Number};
use source::Source;

/// The offsets that every implementation of either API has.
const OFFSETS: RangeInclusive<i32> = -8..=7;

/// What a look-up gives for a texture of depths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// The sampler is no shadow sampler.
    No,
    /// The comparison's result in every channel, for functions that return a `float`.
    Scalar,
    /// The result where `depth_mode` puts it, for `shadow2D` and its like.
    Vector,
}

/// A sampler uniform.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// On Vulkan, a [handle](shakedown_test_files::Descriptor::handle).
    pub unit: u32,
    /// None for a shape that no command creates, such as a multisampled array.
    pub target: Option<TextureTarget>,
    pub kind: ScalarType,
    pub shadow: Shadow,
}

/// What chooses the level. Outside a fragment shader, a look-up with neither has level 0.
#[derive(Clone, Copy, Debug)]
pub enum Detail<N> {
    Level(N),
    /// The derivatives of the position in x and in y.
    Gradients {
        gradients: [[N; 3]; 2],
        bias: N,
    },
}

/// The operands of a filtered look-up, after any projection.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<N> {
    /// The position or the direction, and then the layer. The rest is not read.
    pub coordinates: [N; 4],
    /// What a shadow sampler compares with.
    pub reference: N,
    pub detail: Detail<N>,
    pub offset: [i32; 3],
    /// Whether it has no projection, no offset and no implicit derivatives.
    pub is_plain: bool,
}

/// Why the result of a look-up is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// The texel, the level or a texture of this kind is not there.
    Absent,
    /// No command has given the texels a value.
    Unfilled,
    /// The parameters of the sampler do not suit the texture or the function.
    Sampler,
    /// An offset is past the least limits.
    Offset,
}

type Color = [Bounds; 4];

const INCOMPLETE: [u8; 4] = [0, 0, 0, 1];

fn number<N: Number>(kind: ScalarType, value: Bounds) -> N {
    match kind {
        ScalarType::Floating(_) => value.to_number(),
        _ if value.low != value.high => N::unknown(),
        _ => N::integer(value.low as i64 as i32),
    }
}

/// An implementation with wider limits applies the offset, as the one choice does.
fn check_offsets<N: Number>(offsets: &[i32]) -> Result<(), N> {
    let fits = !N::IS_RANGE || offsets.iter().all(|it| OFFSETS.contains(it));
    fits.then_some(()).ok_or_else(|| N::misused(Misuse::Offset))
}

impl Context<'_> {
    /// Gives what `look_up` finds, or the number that keeps it from finding anything.
    /// `incomplete` is the result in OpenGL if there is no complete texture.
    fn read<N: Number>(
        &self,
        sampler: Sampler,
        incomplete: [u8; 4],
        look_up: impl FnOnce(&Source) -> Result<Color, N>,
    ) -> Result<[N; 4], Stop> {
        let found = match Source::find(self.state, sampler) {
            Some(source) => {
                source.require_supported(self.state, sampler)?;
                source.check_texels(sampler).map_err(N::misused).and_then(|()| look_up(&source))
            }
            None if self.state.is_vulkan => Err(N::misused(Misuse::Absent)),
            None if N::IS_RANGE && sampler.target.is_some_and(|it| !it.is_sampled()) => {
                Err(N::misused(Misuse::Absent))
            }
            None => Ok(incomplete.map(Bounds::exact)),
        };
        Ok(found.map_or_else(|lost| [lost; 4], |color| color.map(|it| number(sampler.kind, it))))
    }

    /// `texture` and its like.
    pub fn sample<N: Number>(&self, sampler: Sampler, lookup: &Lookup<N>) -> Result<[N; 4], Stop> {
        self.read(sampler, INCOMPLETE, |source| {
            source.check_sampler(sampler, lookup.is_plain).map_err(N::misused)?;
            check_offsets(&lookup.offset)?;
            let color = source.sample(lookup)?;
            let (result, [zero, one]) = (color[0], [0, 1].map(Bounds::exact));
            Ok(source.swizzled(match (sampler.shadow, source.sampling.depth_mode) {
                (Shadow::No, _) => color,
                (Shadow::Scalar, _) | (_, DepthMode::Intensity) => [result; 4],
                (_, DepthMode::Luminance) => [result, result, result, one],
                (_, DepthMode::Alpha) => [zero, zero, zero, result],
                (_, DepthMode::Red) => [result, zero, zero, one],
            }))
        })
    }

    /// `textureGather`, which does not read the look-up's detail. With `offsets`, each texel has
    /// its own.
    pub fn gather<N: Number>(
        &self,
        sampler: Sampler,
        lookup: &Lookup<N>,
        component: i32,
        offsets: Option<[[i32; 2]; 4]>,
    ) -> Result<[N; 4], Stop> {
        let Ok(component @ ..4) = usize::try_from(component) else {
            return Ok([N::misused(Misuse::Absent); 4]);
        };
        self.read(sampler, [INCOMPLETE[component]; 4], |source| {
            source.check_sampler(sampler, false).map_err(N::misused)?;
            let [x, y, _] = lookup.offset;
            check_offsets(offsets.unwrap_or([[x, y]; 4]).as_flattened())?;
            let square = [[0, 1], [1, 1], [1, 0], [0, 0]]
                .map(|[right, up]| [x.saturating_add(right), y.saturating_add(up)]);
            let texels = source.gather(lookup, offsets.unwrap_or(square))?;
            Ok(texels.map(|texel| source.swizzled(texel)[component]))
        })
    }

    /// `texelFetch`. A layer follows the position, and the rest is 0. In a multisampled texture,
    /// `level` is the sample.
    pub fn fetch<N: Number>(
        &self,
        sampler: Sampler,
        coordinates: [i32; 3],
        offset: [i32; 3],
        level: i32,
    ) -> Result<[N; 4], Stop> {
        self.read(sampler, INCOMPLETE, |source| {
            check_offsets(&offset)?;
            let mut position =
                from_fn(|it| coordinates[it].wrapping_add(offset[it]).cast_unsigned());
            if source.texture.target == TextureTarget::D1Array {
                position.swap(1, 2);
            }
            let has_texel = |&level: &u32| (0..3).all(|it| position[it] < source.size(level)[it]);
            let level = source.named_level::<N>(level).filter(has_texel);
            let level = level.ok_or_else(|| N::misused(Misuse::Absent))?;
            Ok(source.swizzled(source.texel::<N>(level, position)))
        })
    }

    /// `subpassLoad` by the fragment at `pixel`. A helper may lie outside the framebuffer.
    pub fn attachment<N: Number>(&self, sampler: Sampler, pixel: [u32; 2]) -> Result<[N; 4], Stop> {
        self.read(sampler, INCOMPLETE, |source| {
            let ([x, y], [width, height, _]) = (pixel, source.size(0));
            let is_inside = x < self.size[0] && y < self.size[1];
            let texel = is_inside.then(|| source.texel::<N>(0, [x % width, y % height, 0]));
            texel.ok_or_else(|| N::misused(Misuse::Absent))
        })
    }

    /// `textureSize`, with the number of layers or of cubes after the lengths.
    pub fn size<N: Number>(&self, sampler: Sampler, level: i32) -> [N; 4] {
        let size = Source::find(self.state, sampler).and_then(|source| {
            let [width, height, depth] = source.size(source.named_level::<N>(level)?);
            Some(match source.texture.target {
                TextureTarget::D1Array => [width, depth, 0, 0],
                TextureTarget::CubeArray => [width, height, depth / 6, 0],
                _ => [width, height, depth, 0],
            })
        });
        size.map_or([N::misused(Misuse::Absent); 4], |it| it.map(|it| N::integer(it.cast_signed())))
    }

    /// `textureQueryLevels`.
    pub fn level_count<N: Number>(&self, sampler: Sampler) -> N {
        match Source::find(self.state, sampler) {
            Some(source) if N::IS_RANGE && !source.has_fixed_level_count() => N::unknown(),
            Some(source) => N::integer(source.level_count.cast_signed()),
            None if self.state.is_vulkan => N::misused(Misuse::Absent),
            None => N::integer(0),
        }
    }

    /// `textureSamples`. OpenGL may give a texture more than it is asked for.
    pub fn sample_count<N: Number>(&self, sampler: Sampler) -> N {
        match Source::find(self.state, sampler) {
            Some(source) if N::IS_RANGE && !source.is_vulkan => N::unknown(),
            Some(_) => N::integer(TextureTarget::SAMPLES.cast_signed()),
            None => N::misused(Misuse::Absent),
        }
    }

    /// `textureQueryLod`: the level that a look-up would read, and the one that it would compute.
    pub fn query_detail<N: Number>(&self, sampler: Sampler, lookup: &Lookup<N>) -> [N; 4] {
        let found = match Source::find(self.state, sampler) {
            Some(source) if source.is_vulkan && !source.sampling.is_normalized => {
                Err(N::misused(Misuse::Sampler))
            }
            Some(source) => source.query_detail(lookup),
            None => Err(N::misused(Misuse::Absent)),
        };
        found.map_or_else(|lost| [lost; 4], |[read, computed]| [read, computed, read, computed])
    }
}

impl Source<'_> {
    fn swizzled(&self, mut color: Color) -> Color {
        color[0] = match self.sampling.red_source {
            Component::Red => color[0],
            Component::Green => color[1],
            Component::Blue => color[2],
            Component::Alpha => color[3],
        };
        color
    }
}
