//! Answers the reference's texture look-ups from the fixture's textures.

use shakedown_raster as raster;
use shakedown_raster::{Context, Detail, Number, Sampler, Shadow};
use shakedown_reference::Lookup;
use shakedown_reference::Value;
use shakedown_test_files::{Stop, TextureTarget};
use shakedown_typed_tree::{Dimension, TextureOperation, TextureType};

use crate::scalars::script_kind;
use crate::slots::Carried;

fn sampler(lookup: &Lookup) -> Sampler {
    let TextureType { scalar, dimension, shadow, .. } = lookup.sampler;
    let target = match dimension {
        Dimension::One => Some(TextureTarget::D1),
        Dimension::Two => Some(TextureTarget::D2),
        Dimension::Three => Some(TextureTarget::D3),
        Dimension::Rectangle => Some(TextureTarget::Rect),
        Dimension::Cube
        | Dimension::Buffer
        | Dimension::Multisample
        | Dimension::Subpass
        | Dimension::SubpassMultisample => None,
    };
    let kind = script_kind(scalar);
    let shadow = match (shadow, lookup.results) {
        (false, _) => Shadow::No,
        (true, 1) => Shadow::Scalar,
        (true, _) => Shadow::Vector,
    };
    Sampler { unit: lookup.unit, target, kind, shadow }
}

pub(crate) fn look_up(context: &Context, lookup: &Lookup) -> Result<[Value; 4], Stop> {
    let sampler = sampler(lookup);
    let results: [Carried; 4] = match lookup.operation {
        TextureOperation::Fetch => context.fetch(sampler, lookup.texel, lookup.level)?,
        TextureOperation::QueryLevels => {
            [Carried(Value::from_uint(context.level_count(sampler))); 4]
        }
        TextureOperation::Size => match context.size(sampler, lookup.level) {
            Some([x, y, z]) => [x, y, z, 0].map(Value::from_uint).map(Carried),
            None => [Carried::undefined(); 4],
        },
        _ => {
            let (position, detail) = (lookup.coordinates.map(Carried), Carried(lookup.detail));
            let detail = lookup.gradients.map_or(Detail::Level(detail), |all| Detail::Gradients {
                gradients: all.map(|gradient| gradient.map(Carried)),
                bias: detail,
            });
            let (reference, offset) = (position[2], lookup.texel);
            context.sample(sampler, &raster::Lookup { position, reference, detail, offset })?
        }
    };
    Ok(results.map(|carried| carried.0))
}
