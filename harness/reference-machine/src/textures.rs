//! Answers the reference's texture look-ups from the fixture's textures.

use std::cell::Cell;

use shakedown_raster as raster;
use shakedown_raster::{Context, Detail, Sampler, Shadow};
use shakedown_reference::{ImageShape, Lookup, Textures, Value};
use shakedown_test_files::{Stop, TextureTarget};
use shakedown_typed_tree::{Dimension, TextureFunction, TextureOperation, TextureType};

use crate::scalars::script_kind;
use crate::slots::Carried;

/// Runs `work` on the textures of `context`. It also gives why a look-up could not be made.
/// `pixels` are those of the fragments that run.
pub(crate) fn with_textures<T>(
    context: &Context,
    pixels: &[[u32; 2]],
    work: impl FnOnce(&Textures) -> T,
) -> (T, Option<Stop>) {
    let refusal = Cell::new(None);
    let result =
        work(&|lookup| look_up(context, pixels, lookup).map_err(|it| refusal.set(Some(it))).ok());
    (result, refusal.take())
}

/// Each target, with its dimension and whether it is an array.
const TARGETS: [(TextureTarget, Dimension, bool); 10] = [
    (TextureTarget::D1, Dimension::One, false),
    (TextureTarget::D1Array, Dimension::One, true),
    (TextureTarget::D2, Dimension::Two, false),
    (TextureTarget::D2Array, Dimension::Two, true),
    (TextureTarget::Cube, Dimension::Cube, false),
    (TextureTarget::CubeArray, Dimension::Cube, true),
    (TextureTarget::D3, Dimension::Three, false),
    (TextureTarget::Rect, Dimension::Rectangle, false),
    (TextureTarget::Buffer, Dimension::Buffer, false),
    (TextureTarget::Multisample, Dimension::Multisample, false),
];

/// The target of a texture that suits a sampler, an image or a subpass input, if a script has one.
pub fn texture_target(ty: TextureType) -> Option<TextureTarget> {
    let dimension = if ty.dimension == Dimension::Subpass { Dimension::Two } else { ty.dimension };
    TARGETS.iter().find(|row| (row.1, row.2) == (dimension, ty.arrayed)).map(|row| row.0)
}

pub(crate) fn image_shape(target: TextureTarget) -> ImageShape {
    let row = TARGETS.iter().find(|row| row.0 == target).expect("the table has every target");
    ImageShape { dimension: row.1, arrayed: row.2 }
}

fn sampler(lookup: &Lookup) -> Sampler {
    let TextureType { scalar, shadow, .. } = lookup.sampler;
    let target = texture_target(lookup.sampler);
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

fn look_up(context: &Context, pixels: &[[u32; 2]], lookup: &Lookup) -> Result<[Value; 4], Stop> {
    let (sampler, &Lookup { texel, offset, offsets, level, component, .. }) =
        (sampler(lookup), lookup);
    let results: [Carried; 4] = match lookup.function.operation {
        _ if lookup.sampler.is_subpass() => context.attachment(sampler, pixels[lookup.fragment])?,
        TextureOperation::Sample => context.sample(sampler, &filtered(lookup))?,
        TextureOperation::Gather => {
            context.gather(sampler, &filtered(lookup), component, offsets)?
        }
        TextureOperation::Fetch => context.fetch(sampler, texel, offset, level)?,
        TextureOperation::Size => context.size(sampler, level),
        TextureOperation::QueryLevels => [context.level_count(sampler); 4],
        TextureOperation::QueryLod => context.query_detail(sampler, &filtered(lookup)),
        TextureOperation::QuerySamples => [context.sample_count(sampler); 4],
    };
    Ok(results.map(|carried| carried.0))
}
