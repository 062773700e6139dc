//! Generates the texture functions from the parts of their names and the shapes of samplers.

mod expansion;

use std::sync::{LazyLock, OnceLock};

use shakedown_typed_tree::Dimension::{
    self, Buffer, Cube, Multisample, One, Rectangle, Three, Two,
};
use shakedown_typed_tree::TextureOperation::{
    self, Fetch, Gather, QueryLevels, QueryLod, QuerySamples, Sample, Size,
};
use shakedown_typed_tree::{Scalar, TextureArgument as Argument, TextureFunction, TextureType};

use super::signature::Overload;
use crate::features::Feature;

/// Each kind of texture: whether it may have layers, and depth comparisons.
const SHAPES: [(Dimension, bool, bool); 7] = [
    (One, true, true),
    (Two, true, true),
    (Three, false, false),
    (Cube, true, true),
    (Rectangle, false, true),
    (Buffer, false, false),
    (Multisample, true, false),
];

/// The functions whose names are not made of parts.
const SINGLES: [(&str, TextureOperation, Option<Argument>, Feature); 10] = [
    ("textureSize", Size, None, Feature::Functions130),
    ("textureQueryLod", QueryLod, None, Feature::QueryLod),
    ("textureQueryLOD", QueryLod, None, Feature::ArbQueryLod),
    ("textureQueryLevels", QueryLevels, None, Feature::QueryLevels),
    ("textureSamples", QuerySamples, None, Feature::QuerySamples),
    ("texelFetch", Fetch, None, Feature::Functions130),
    ("texelFetchOffset", Fetch, Some(Argument::Offset), Feature::Functions130),
    ("textureGather", Gather, None, Feature::Gather),
    ("textureGatherOffset", Gather, Some(Argument::Offset), Feature::Gather),
    ("textureGatherOffsets", Gather, Some(Argument::Offsets), Feature::GatherOffsets),
];

const PROJECTIONS: [(&str, bool); 2] = [("", false), ("Proj", true)];
const OFFSETS: [(&str, Option<Argument>); 2] = [("", None), ("Offset", Some(Argument::Offset))];
/// The word in a name of GLSL 1.30, the word in an older name, and what provides the older one.
const DETAILS: [(&str, &str, Option<Argument>, Feature); 3] = [
    ("", "", None, Feature::NamedLookups),
    ("Lod", "Lod", Some(Argument::Level), Feature::NamedLevelAnywhere),
    ("Grad", "GradARB", Some(Argument::Gradient), Feature::NamedGradients),
];

/// Every sampler type with these components. Those that do not compare are also the image types.
pub(super) fn shapes(scalar: Scalar) -> impl Iterator<Item = TextureType> {
    SHAPES.into_iter().flat_map(move |(dimension, has_layers, compares)| {
        [(false, false), (true, false), (false, true), (true, true)]
            .into_iter()
            .filter(move |&(arrayed, shadow)| {
                (has_layers || !arrayed) && (!shadow || (compares && scalar == Scalar::FLOAT))
            })
            .map(move |(arrayed, shadow)| TextureType { scalar, dimension, arrayed, shadow })
    })
}

pub(super) fn may_be_sparse(texture: TextureType) -> bool {
    !matches!(texture.dimension, One | Buffer)
}

/// Whether GLSL has `function` for `sampler`.
fn applies(function: TextureFunction, sampler: TextureType) -> bool {
    let TextureType { dimension, arrayed, shadow, .. } = sampler;
    let is_filtered = !matches!(dimension, Buffer | Multisample);
    let has_operation = match function.operation {
        Sample => is_filtered,
        Fetch => !shadow && dimension != Cube,
        Gather => matches!(dimension, Two | Cube | Rectangle),
        Size => true,
        QueryLod | QueryLevels => sampler.has_levels(),
        QuerySamples => dimension == Multisample,
    };
    let has_detail = match function.detail {
        Some(Argument::Level) => sampler.has_levels(),
        Some(_) => !shadow || sampler.coordinate_count() < 4,
        None => true,
    };
    has_operation
        && has_detail
        && (!function.is_sparse || may_be_sparse(sampler))
        && (!function.is_clamped || sampler.has_levels())
        && (!function.is_projected || (!arrayed && dimension != Cube))
        && (function.offset.is_none() || (is_filtered && dimension != Cube))
}

/// The overloads that share a name.
struct Family {
    name: String,
    function: TextureFunction,
    feature: Feature,
    /// The one sampler of a name such as `shadow2DProj`.
    named_sampler: Option<TextureType>,
    overloads: OnceLock<Vec<Overload>>,
}

/// In the order of their names.
static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let mut families = Vec::new();
    let mut add = |name: &[&str], function, feature, named_sampler| {
        let (name, overloads) = (name.concat(), OnceLock::new());
        families.push(Family { name, function, feature, named_sampler, overloads });
    };
    for (name, operation, offset, feature) in SINGLES {
        let function = TextureFunction { offset, ..TextureFunction::plain(operation) };
        add(&[name], function, feature, None);
    }
    for (projection, is_projected) in PROJECTIONS {
        for (word, old_word, detail, old_feature) in DETAILS {
            let plain = TextureFunction { is_projected, detail, ..TextureFunction::plain(Sample) };
            for (ending, offset) in OFFSETS {
                let function = TextureFunction { offset, ..plain };
                add(&["texture", projection, word, ending], function, Feature::Functions130, None);
            }
            for sampler in shapes(Scalar::FLOAT) {
                let TextureType { dimension, arrayed, shadow, .. } = sampler;
                if arrayed || (shadow && dimension == Cube) || !applies(plain, sampler) {
                    continue;
                }
                let start = if shadow { "shadow" } else { "texture" };
                let name = [start, dimension.name(), projection, old_word];
                let is_extension = dimension == Rectangle && detail.is_none();
                let feature = if is_extension { Feature::NamedRectangles } else { old_feature };
                add(&name, plain, feature, Some(sampler));
            }
        }
    }
    sorted(families)
});

/// The sparse and the clamped form of each look-up that has one, in the order of their names.
static SPARSE_AND_CLAMPED: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let mut families = Vec::new();
    for Family { name, function: plain, .. } in
        FAMILIES.iter().filter(|it| it.named_sampler.is_none())
    {
        if plain.is_projected || !matches!(plain.operation, Sample | Fetch | Gather) {
            continue;
        }
        let has_clamp = plain.operation == Sample && plain.detail != Some(Argument::Level);
        for (is_sparse, is_clamped) in [(true, false), (false, true), (true, true)] {
            if is_clamped && !has_clamp {
                continue;
            }
            let start = if is_sparse { "sparseT" } else { "t" };
            families.push(Family {
                name: [start, &name[1..], if is_clamped { "ClampARB" } else { "ARB" }].concat(),
                function: TextureFunction { is_sparse, is_clamped, ..*plain },
                feature: if is_clamped { Feature::TextureClamp } else { Feature::SparseTextures },
                named_sampler: None,
                overloads: OnceLock::new(),
            });
        }
    }
    sorted(families)
});

fn sorted(mut families: Vec<Family>) -> Vec<Family> {
    families.sort_unstable_by(|first, second| first.name.cmp(&second.name));
    families
}

/// The overloads of the texture function `name`, in all versions and stages.
pub(super) fn overloads(name: &str) -> Option<&'static [Overload]> {
    // Most shaders never build the tables.
    let families = if name.starts_with("sparseTex") || name.ends_with("ClampARB") {
        &SPARSE_AND_CLAMPED
    } else if name.starts_with("tex") || name.starts_with("shadow") {
        &FAMILIES
    } else {
        return None;
    };
    let position = families.binary_search_by(|family| family.name.as_str().cmp(name)).ok()?;
    let family = &families[position];
    Some(family.overloads.get_or_init(|| family.expand()))
}

#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().chain(&*SPARSE_AND_CLAMPED).map(|family| family.name.as_str())
}
