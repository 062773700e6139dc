//! Puts the IR's texture look-ups to the drawing fixture.

use std::array::from_fn;

use shakedown_ir::interp::Lookup;
use shakedown_ir::{Dimension, ImageShape, Intrinsic, Lane, Scalar, TextureOptions};
use shakedown_raster::{self as raster, Context, Detail, Sampler, Shadow};
use shakedown_test_files::{ScalarType, Stop, TextureTarget};

use crate::drawing::Number;

/// Poison if an integer operand is.
pub(crate) fn look_up(context: &Context, lookup: &Lookup<&[Lane]>) -> Result<[Lane; 4], Stop> {
    let (Some([unit]), Some(offset)) = (integers(lookup.unit), integers(lookup.offsets)) else {
        return Ok([Lane::POISON; 4]);
    };
    let sampler = sampler(unit, lookup);
    let texel = match lookup.operation {
        Intrinsic::TextureSample(_) => {
            let ([level], [bias]) = (numbers(lookup.level), numbers(lookup.bias));
            let detail = match lookup.gradients {
                [[], []] => Detail::Level(level),
                gradients => Detail::Gradients { gradients: gradients.map(numbers), bias },
            };
            let (position, [reference]) = (numbers(lookup.coordinate), numbers(lookup.depth));
            Some(context.sample(sampler, &raster::Lookup { position, reference, detail, offset })?)
        }
        Intrinsic::TextureFetch(_) => {
            let fetch = |(position, [level]): ([i32; 3], [i32; 1])| {
                let position = from_fn(|axis| position[axis].wrapping_add(offset[axis]));
                context.fetch(sampler, position, level)
            };
            integers(lookup.coordinate).zip(integers(lookup.level)).map(fetch).transpose()?
        }
        Intrinsic::TextureSize => {
            let size = integers(lookup.level).and_then(|[level]| context.size(sampler, level));
            size.map(|size| numbers(&size.map(Lane::from)))
        }
        Intrinsic::TextureLevels => Some(numbers(&[context.level_count(sampler).into()])),
        other => return Err(Stop::Unsupported(format!("running `{other}`"))),
    };
    Ok(texel.map_or([Lane::POISON; 4], |texel| texel.map(|number| number.0)))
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
        _ if arrayed || multisampled => None,
        Dimension::D1 => Some(TextureTarget::D1),
        Dimension::D2 => Some(TextureTarget::D2),
        Dimension::D3 => Some(TextureTarget::D3),
        Dimension::Rect => Some(TextureTarget::Rect),
        Dimension::Cube | Dimension::Buffer | Dimension::External | Dimension::Subpass => None,
    };
    let kind = match kind {
        Scalar::INT => ScalarType::INT,
        Scalar::UINT => ScalarType::UINT,
        Scalar::FLOAT => ScalarType::FLOAT,
        other => unreachable!("valid IR has no textures of {other:?}"),
    };
    let shadow = match lookup.operation {
        _ if !shadow => Shadow::No,
        Intrinsic::TextureSample(it) if it.contains(TextureOptions::COLOR) => Shadow::Vector,
        _ => Shadow::Scalar,
    };
    Sampler { unit: unit.cast_unsigned(), target, kind, shadow }
}
