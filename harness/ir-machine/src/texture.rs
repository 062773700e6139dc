//! Puts the IR's texture look-ups to the drawing fixture.

use std::array::from_fn;

use shakedown_ir::interp::Lookup;
use shakedown_ir::{Dimension, ImageShape, Intrinsic, Lane, TextureOptions};
use shakedown_raster::{self as raster, Context, Detail, Sampler, Shadow};
use shakedown_test_files::{Stop, TextureTarget};

use crate::drawing::Number;

/// Poison if an integer operand is.
pub(crate) fn look_up(
    context: &Context,
    lookup: &Lookup<&[Lane]>,
    pixel: [u32; 2],
) -> Result<[Lane; 4], Stop> {
    let operands =
        (integers(lookup.unit), integers::<8>(lookup.offsets), integers(lookup.selector));
    let (Some([unit]), Some(offsets), Some([component])) = operands else {
        return Ok([Lane::POISON; 4]);
    };
    let (sampler, offset) = (sampler(unit, lookup), from_fn(|axis| offsets[axis]));
    let texel = match lookup.operation {
        _ if lookup.shape.dimension == Dimension::Subpass => {
            Some(context.attachment(sampler, pixel)?)
        }
        Intrinsic::TextureSample(options) => {
            let is_implicit = lookup.operation.is_convergent() && !lookup.gradients[0].is_empty();
            let moves = options.intersects(TextureOptions::PROJECTED | TextureOptions::OFFSET);
            Some(context.sample(sampler, &filtered(lookup, offset, !is_implicit && !moves))?)
        }
        Intrinsic::TextureGather(options) => {
            let each = from_fn(|texel| [offsets[2 * texel], offsets[2 * texel + 1]]);
            let each = options.contains(TextureOptions::OFFSETS).then_some(each);
            Some(context.gather(sampler, &filtered(lookup, offset, false), component, each)?)
        }
        Intrinsic::TextureFetch(_) => {
            let fetch =
                |(texel, [level]): (_, [i32; 1])| context.fetch(sampler, texel, offset, level);
            let level = if lookup.shape.multisampled { lookup.selector } else { lookup.level };
            integers(lookup.coordinate).zip(integers(level)).map(fetch).transpose()?
        }
        Intrinsic::TextureSize => {
            integers(lookup.level).map(|[level]| context.size(sampler, level))
        }
        Intrinsic::TextureLevels => Some([context.level_count(sampler); 4]),
        Intrinsic::TextureSamples if sampler.target.is_some() => {
            Some([context.sample_count(sampler); 4])
        }
        Intrinsic::TextureLod => {
            Some(context.query_detail(sampler, &filtered(lookup, offset, false)))
        }
        other => return Err(Stop::Unsupported(format!("running `{other}`"))),
    };
    Ok(texel.map_or([Lane::POISON; 4], |texel| texel.map(|number| number.0)))
}

fn filtered(lookup: &Lookup<&[Lane]>, offset: [i32; 3], is_plain: bool) -> raster::Lookup<Number> {
    let ([level], [bias], [reference]) =
        (numbers(lookup.level), numbers(lookup.bias), numbers(lookup.depth));
    let detail = match lookup.gradients {
        [[], []] => Detail::Level(level),
        gradients => Detail::Gradients { gradients: gradients.map(numbers), bias },
    };
    raster::Lookup { coordinates: numbers(lookup.coordinate), reference, detail, offset, is_plain }
}

/// An operand, filled up with zeros.
fn numbers<const COUNT: usize>(lanes: &[Lane]) -> [Number; COUNT] {
    from_fn(|index| Number(lanes.get(index).copied().unwrap_or(Lane::ZERO)))
}

fn integers<const COUNT: usize>(lanes: &[Lane]) -> Option<[i32; COUNT]> {
    let words = numbers(lanes).map(|number| number.0.word());
    (!words.contains(&None)).then(|| words.map(|word| word.unwrap_or(0).cast_signed()))
}

fn sampler(unit: i32, lookup: &Lookup<&[Lane]>) -> Sampler {
    let ImageShape { kind, dimension, arrayed, multisampled, shadow } = lookup.shape;
    let target = match dimension {
        _ if multisampled => (!arrayed).then_some(TextureTarget::Multisample),
        Dimension::D1 if arrayed => Some(TextureTarget::D1Array),
        Dimension::D1 => Some(TextureTarget::D1),
        Dimension::D2 if arrayed => Some(TextureTarget::D2Array),
        Dimension::D2 | Dimension::Subpass => Some(TextureTarget::D2),
        Dimension::Cube if arrayed => Some(TextureTarget::CubeArray),
        Dimension::Cube => Some(TextureTarget::Cube),
        Dimension::D3 => Some(TextureTarget::D3),
        Dimension::Rect => Some(TextureTarget::Rect),
        Dimension::Buffer => Some(TextureTarget::Buffer),
        Dimension::External => None,
    };
    let kind = crate::script_kind(kind);
    let shadow = match lookup.operation {
        _ if !shadow => Shadow::No,
        Intrinsic::TextureSample(it) if it.contains(TextureOptions::COLOR) => Shadow::Vector,
        _ => Shadow::Scalar,
    };
    Sampler { unit: unit.cast_unsigned(), target, kind, shadow }
}
