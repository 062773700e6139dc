//! Answers the reference's texture look-ups from the fixture's textures.

use std::cell::Cell;

use shakedown_raster as raster;
use shakedown_raster::{Context, Detail, Sampler, Shadow};
use shakedown_reference::{Lookup, Textures, Value};
use shakedown_test_files::{Stop, TextureTarget};
use shakedown_typed_tree::{Dimension, TextureFunction, TextureOperation, TextureType};

use crate::scalars::script_kind;
use crate::slots::Carried;

/// Runs `work` on the textures of `context`. It also gives why a look-up could not be made.
pub(crate) fn with_textures<T>(
    context: &Context,
    work: impl FnOnce(&Textures) -> T,
) -> (T, Option<Stop>) {
    let refusal = Cell::new(None);
    let result = work(&|lookup| look_up(context, lookup).map_err(|it| refusal.set(Some(it))).ok());
    (result, refusal.take())
}

fn sampler(lookup: &Lookup) -> Sampler {
    let TextureType { scalar, dimension, arrayed, shadow } = lookup.sampler;
    let target = match (dimension, arrayed) {
        (Dimension::One, false) => Some(TextureTarget::D1),
        (Dimension::One, true) => Some(TextureTarget::D1Array),
        (Dimension::Two, false) => Some(TextureTarget::D2),
        (Dimension::Two, true) => Some(TextureTarget::D2Array),
        (Dimension::Cube, false) => Some(TextureTarget::Cube),
        (Dimension::Cube, true) => Some(TextureTarget::CubeArray),
        (Dimension::Three, _) => Some(TextureTarget::D3),
        (Dimension::Rectangle, _) => Some(TextureTarget::Rect),
        _ => None,
    };
    let kind = script_kind(scalar);
    let shadow = match (shadow, lookup.results) {
        (false, _) => Shadow::No,
        (true, 1) => Shadow::Scalar,
        (true, _) => Shadow::Vector,
    };
    Sampler { unit: lookup.unit, target, kind, shadow }
}

fn filtered(lookup: &Lookup) -> raster::Lookup<Carried> {
    let TextureFunction { is_projected, offset, .. } = lookup.function;
    let detail = Carried(lookup.detail);
    raster::Lookup {
        coordinates: lookup.coordinates.map(Carried),
        reference: Carried(lookup.reference),
        detail: lookup.gradients.map_or(Detail::Level(detail), |all| Detail::Gradients {
            gradients: all.map(|gradient| gradient.map(Carried)),
            bias: detail,
        }),
        offset: lookup.offset,
        is_plain: !is_projected && offset.is_none() && !lookup.is_implicit,
    }
}

fn look_up(context: &Context, lookup: &Lookup) -> Result<[Value; 4], Stop> {
    let (sampler, &Lookup { texel, offset, offsets, level, component, .. }) =
        (sampler(lookup), lookup);
    let results: [Carried; 4] = match lookup.function.operation {
        TextureOperation::Sample => context.sample(sampler, &filtered(lookup))?,
        TextureOperation::Gather => {
            context.gather(sampler, &filtered(lookup), component, offsets)?
        }
        TextureOperation::Fetch => context.fetch(sampler, texel, offset, level)?,
        TextureOperation::Size => context.size(sampler, level),
        TextureOperation::QueryLevels => [context.level_count(sampler); 4],
        TextureOperation::QueryLod => context.query_detail(sampler, &filtered(lookup)),
        TextureOperation::QuerySamples => return Err(Stop::Unsupported("`textureSamples`".into())),
    };
    Ok(results.map(|carried| carried.0))
}
