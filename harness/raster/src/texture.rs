//! Texture look-ups. A range of coordinates or of levels gives the hull of all that it reaches.

use std::array::from_fn;

use shakedown_test_files::{
    CompareFunction, DepthMode, Filter, Pattern, Sampling, ScalarType, Stop, Texture,
    TextureTarget, Wrap,
};

use crate::bounds::{Bounds, weighted};
use crate::{Context, Number};

/// How far, in texels or in levels, an implementation's fixed-point arithmetic may stray.
const GRAIN: f64 = 1.0 / 64.0;
/// The same for a level of detail that comes from derivatives.
const DETAIL_ERROR: f64 = 0.25;
/// The error of a filter's result: one step of an 8-bit channel.
const FILTER_ERROR: f64 = 1.0 / 255.0;
/// A range of coordinates that spans more texels on one axis gives an unknown result.
const MAX_SPAN: f64 = 16.0;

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
    pub unit: u32,
    /// None for a shape that no command creates, such as a cube.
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

/// The operands of a filtered look-up, after any projection. Axes that the texture lacks are not read.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<N> {
    pub position: [N; 3],
    /// What a shadow sampler compares with.
    pub reference: N,
    pub detail: Detail<N>,
    pub offset: [i32; 3],
}

type Color = [Bounds; 4];

/// A complete texture.
struct Source<'a> {
    texture: &'a Texture,
    sampling: &'a Sampling,
    axes: usize,
}

impl Context<'_> {
    /// None if the texture is missing or incomplete.
    fn source(&self, sampler: Sampler) -> Option<Source<'_>> {
        let target = sampler.target?;
        let (texture, sampling) = self.state.textures.get(&(sampler.unit, target))?;
        let has_all_levels = texture.size(texture.level_count() - 1) == [1; 3];
        let is_nearest = [sampling.minify, sampling.magnify] == [Filter::Nearest; 2];
        let is_complete = (has_all_levels || sampling.minify <= Filter::Linear)
            && (is_nearest || texture.format.kind().is_floating());
        let axes = target.axes();
        is_complete.then_some(Source { texture, sampling, axes })
    }

    /// Gives what `look_up` finds, or the number that keeps it from finding anything.
    fn read<N: Number>(
        &self,
        sampler: Sampler,
        look_up: impl FnOnce(&Source) -> Result<Color, N>,
    ) -> Result<[N; 4], Stop> {
        let number = |value: Bounds| match sampler.kind {
            ScalarType::Floating(_) => value.to_number(),
            _ if value.low != value.high => N::unknown(),
            ScalarType::Signed(_) | ScalarType::Unsigned(_) => N::integer(value.low as i32),
        };
        let Some(source) = self.source(sampler) else {
            return Ok([0, 0, 0, 1].map(|value| number(Bounds::exact(value))));
        };
        let Texture { format, pattern, .. } = source.texture;
        let has_depths = matches!(pattern, Pattern::Depths);
        if sampler.target == Some(TextureTarget::D2)
            && self.state.overwritten_units.contains(&sampler.unit)
        {
            return Err(Stop::Unsupported("sampling an image or a framebuffer's texture".into()));
        }
        if !has_depths && !format.qualifier().starts_with('r') {
            return Err(Stop::Unsupported(format!("sampling a {format} texture")));
        }
        if format.kind() != sampler.kind || has_depths != (sampler.shadow != Shadow::No) {
            return Ok([N::undefined(); 4]);
        }
        let color = look_up(&source).map_or_else(|lost| [lost; 4], |color| color.map(number));
        let (result, [zero, one]) = (color[0], [0.0, 1.0].map(|it| N::between(it, it)));
        Ok(match (sampler.shadow, source.sampling.depth_mode) {
            (Shadow::No, _) => color,
            (Shadow::Scalar, _) | (_, DepthMode::Intensity) => [result; 4],
            (_, DepthMode::Luminance) => [result, result, result, one],
            (_, DepthMode::Alpha) => [zero, zero, zero, result],
            (_, DepthMode::Red) => [result, zero, zero, one],
        })
    }

    /// `texture` and its like.
    pub fn sample<N: Number>(&self, sampler: Sampler, lookup: &Lookup<N>) -> Result<[N; 4], Stop> {
        self.read(sampler, |source| source.sample(lookup, sampler.shadow != Shadow::No))
    }

    /// `texelFetch`, with any offset added and 0 on the axes that the texture lacks.
    pub fn fetch<N: Number>(
        &self,
        sampler: Sampler,
        position: [i32; 3],
        level: i32,
    ) -> Result<[N; 4], Stop> {
        self.read(sampler, |source| {
            let position = position.map(i32::cast_unsigned);
            let size = self.size(sampler, level).ok_or_else(N::undefined)?;
            let is_inside = (0..3).all(|axis| position[axis] < size[axis]);
            let texel = || source.texel::<N>(level.cast_unsigned(), position);
            is_inside.then(texel).ok_or_else(N::undefined)
        })
    }

    /// `textureSize`, which is undefined for a level or a texture that is not there.
    pub fn size(&self, sampler: Sampler, level: i32) -> Option<[u32; 3]> {
        let (texture, level) = (self.source(sampler)?.texture, level.cast_unsigned());
        (level < texture.level_count()).then(|| texture.size(level))
    }

    /// `textureQueryLevels`.
    pub fn level_count(&self, sampler: Sampler) -> u32 {
        self.source(sampler).map_or(0, |source| source.texture.level_count())
    }
}

/// The ends of a range and the multiples of a half in it. Filters bend or step only there.
fn turning_points(range: Bounds) -> impl Iterator<Item = f64> + Clone {
    let (first, last) = ((range.low * 2.0).floor() as i64, (range.high * 2.0).ceil() as i64);
    let between = (first + 1..last).map(|halves| halves as f64 / 2.0);
    [range.low].into_iter().chain(between).chain((range.low < range.high).then_some(range.high))
}

fn hull(colors: impl Iterator<Item = Color>) -> Color {
    let hull = colors.reduce(|all, one| from_fn(|channel| all[channel].hull(one[channel])));
    hull.expect("a range has a point")
}

fn mix<N: Number>(first: Color, second: Color, weight: f64) -> Color {
    from_fn(|channel| match [first[channel], second[channel]] {
        [first, second] if first == second => first,
        both => weighted(both, [1.0 - weight, weight]).widened::<N>(FILTER_ERROR),
    })
}

impl Source<'_> {
    fn texel<N: Number>(&self, level: u32, position: [u32; 3]) -> Color {
        let Texture { format, pattern, .. } = self.texture;
        let texel = self.texture.texel(level, position).map(|value| Bounds::exact(value.to_f64()));
        match pattern {
            // The driver chooses how many bits a depth has, from 16 on.
            Pattern::Depths => [texel[0].quantized::<N>(if N::IS_RANGE { 16 } else { 24 }); 4],
            Pattern::Checkerboard(_) | Pattern::Quads { .. } => {
                texel.map(|value| value.quantized::<N>(8))
            }
            _ => from_fn(|channel| match ['r', 'g', 'b', 'a'][channel] {
                letter if format.qualifier().contains(letter) => texel[channel],
                letter => Bounds::exact(letter == 'a'),
            }),
        }
    }

    /// The texels in one unit of a coordinate.
    fn scale(&self, level: u32) -> [f64; 3] {
        let is_in_texels = self.texture.target == TextureTarget::Rect;
        self.texture.size(level).map(|size| if is_in_texels { 1.0 } else { size.into() })
    }

    fn sample<N: Number>(&self, lookup: &Lookup<N>, compares: bool) -> Result<Color, N> {
        let position: [Bounds; 3] = Bounds::of_each(&lookup.position[..self.axes])?;
        let reference = compares.then(|| Bounds::of(lookup.reference)).transpose()?;
        let is_wide = |(range, scale): (Bounds, f64)| range.radius() * 2.0 * scale > MAX_SPAN;
        if N::IS_RANGE && position.into_iter().zip(self.scale(0)).any(is_wide) {
            return Err(N::unknown());
        }
        let in_level = |level: f64, is_linear| {
            let level = (level as u32).min(self.texture.level_count() - 1);
            let scale = self.scale(level);
            let [along_x, along_y, along_z] = from_fn(|axis| {
                let texels = position[axis] * scale[axis] + Bounds::exact(lookup.offset[axis]);
                let error = if axis < self.axes { GRAIN } else { 0.0 };
                // This also keeps an infinity from the integers.
                turning_points(texels.widened::<N>(error).map(|at| at.clamp(-1e15, 1e15)))
            });
            let rows = along_z.flat_map(|z| along_y.clone().map(move |y| (y, z)));
            let points = rows.flat_map(|(y, z)| along_x.clone().map(move |x| [x, y, z]));
            let linear_axes = if is_linear { self.axes } else { 0 };
            hull(points.map(|at| self.filter::<N>(level, at, linear_axes, reference)))
        };
        let Sampling { minify, magnify, .. } = *self.sampling;
        if minify == magnify {
            return Ok(in_level(0.0, minify == Filter::Linear));
        }
        let is_linear = matches!(
            minify,
            Filter::Linear | Filter::LinearMipmapNearest | Filter::LinearMipmapLinear
        );
        Ok(hull(turning_points(self.detail(lookup.detail)?).map(|detail| match minify {
            _ if detail <= 0.0 => in_level(0.0, magnify == Filter::Linear),
            Filter::Nearest | Filter::Linear => in_level(0.0, is_linear),
            Filter::NearestMipmapNearest | Filter::LinearMipmapNearest => {
                in_level((detail - 0.5).ceil(), is_linear)
            }
            Filter::NearestMipmapLinear | Filter::LinearMipmapLinear => {
                let [finer, coarser] = [0.0, 1.0].map(|step| in_level(detail + step, is_linear));
                mix::<N>(finer, coarser, detail.fract())
            }
        })))
    }

    /// The level of detail, from 0, which magnifies, to just past the last level.
    fn detail<N: Number>(&self, detail: Detail<N>) -> Result<Bounds, N> {
        let detail = match detail {
            Detail::Level(level) => Bounds::of(level)?.widened::<N>(GRAIN),
            Detail::Gradients { gradients, bias } => {
                let mut footprint = Bounds::ZERO;
                for gradient in gradients {
                    let gradient: [Bounds; 3] = Bounds::of_each(&gradient[..self.axes])?;
                    let steps: [Bounds; 3] = from_fn(|axis| gradient[axis] * self.scale(0)[axis]);
                    let [x, y, z] = steps.map(Bounds::magnitude);
                    // OpenGL allows any estimate from the longest step to the sum of the steps.
                    let least = steps.map(|step| step.low.max(-step.high)).into_iter();
                    let (low, high) = match N::IS_RANGE {
                        true => (least.fold(0.0, f64::max), x + y + z),
                        false => [x.hypot(y).hypot(z); 2].into(),
                    };
                    footprint =
                        Bounds { low: footprint.low.max(low), high: footprint.high.max(high) };
                }
                footprint.map(f64::log2).widened::<N>(DETAIL_ERROR) + Bounds::of(bias)?
            }
        };
        let biased = detail + Bounds::exact(self.sampling.level_bias);
        Ok(biased.map(|it| if it > 0.0 { it.min(self.texture.level_count().into()) } else { 0.0 }))
    }

    /// Filters at a point given in texels, linearly along the first `linear_axes`.
    fn filter<N: Number>(
        &self,
        level: u32,
        mut point: [f64; 3],
        linear_axes: usize,
        reference: Option<Bounds>,
    ) -> Color {
        if let Some(axis) = linear_axes.checked_sub(1) {
            let between_centres = point[axis] - 0.5;
            let [first, second] = [0.5, 1.5].map(|step| {
                point[axis] = between_centres.floor() + step;
                self.filter::<N>(level, point, axis, reference)
            });
            return mix::<N>(first, second, between_centres - between_centres.floor());
        }
        let (size, mut is_border) = (self.texture.size(level), false);
        let position = from_fn(|axis| {
            let (index, size) = (point[axis].floor() as i64, i64::from(size[axis]));
            let wrap = self.sampling.wrap[axis];
            is_border |= wrap == Wrap::ClampToBorder && !(0..size).contains(&index);
            (if wrap == Wrap::Repeat { index.rem_euclid(size) } else { index.clamp(0, size - 1) })
                as u32
        });
        let texel = match is_border {
            true => self.sampling.border.map(Bounds::exact),
            false => self.texel::<N>(level, position),
        };
        reference.map_or(texel, |it| [compare(self.sampling.compare, it.saturated(), texel[0]); 4])
    }
}

/// 1 if the comparison holds, 0 if not, and both if the ranges leave it open.
fn compare(function: CompareFunction, reference: Bounds, depth: Bounds) -> Bounds {
    // Whether it holds when the reference is less, equal and greater.
    let holds = match function {
        CompareFunction::Never => [false, false, false],
        CompareFunction::Less => [true, false, false],
        CompareFunction::Equal => [false, true, false],
        CompareFunction::LessOrEqual => [true, true, false],
        CompareFunction::Greater => [false, false, true],
        CompareFunction::NotEqual => [true, false, true],
        CompareFunction::GreaterOrEqual => [false, true, true],
        CompareFunction::Always => [true, true, true],
    };
    let Bounds { low, high } = reference - depth;
    let is_possible = [low < 0.0, low <= 0.0 && high >= 0.0, high > 0.0];
    let results = (0..3).filter(|&order| is_possible[order]).map(|it| Bounds::exact(holds[it]));
    results.reduce(Bounds::hull).unwrap_or(Bounds::ZERO)
}
