//! Generates the texture functions from the parts of their names and the shapes of samplers.

use std::sync::{LazyLock, OnceLock};

use shakedown_syntax::Stage;
use shakedown_typed_tree::Dimension::{
    self, Buffer, Cube, Multisample, One, Rectangle, Three, Two,
};
use shakedown_typed_tree::TextureOperation::{
    self, Fetch, Gather, QueryLevels, QueryLod, QuerySamples, Sample, Size,
};
use shakedown_typed_tree::{
    Basic, Callee, Passing, Precision, Scalar, TextureArgument as Argument, TextureFunction,
    TextureType, Type,
};

use super::properties::Properties;
use super::signature::{Overload, common_first};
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

/// Whether a look-up with `arguments` is one that `GL_EXT_texture_shadow_lod` adds.
fn is_shadow_level(sampler: TextureType, arguments: &[Argument]) -> bool {
    let is_wide = sampler.shadow && sampler.coordinate_count() >= 3;
    is_wide
        && (arguments.contains(&Argument::Level)
            || (sampler.arrayed && arguments.contains(&Argument::Bias)))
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

fn vector(scalar: Scalar, size: u8) -> Type {
    Type::Basic(Basic::vector(scalar, size))
}

impl Family {
    fn expand(&self) -> Vec<Overload> {
        let samplers = [Scalar::FLOAT, Scalar::INT, Scalar::UINT].into_iter().flat_map(shapes);
        let samplers = samplers.filter(|&sampler| {
            self.named_sampler.is_none_or(|only| only == sampler) && applies(self.function, sampler)
        });
        let mut overloads = Vec::new();
        for sampler in samplers {
            let all: Vec<_> = self.function.arguments(sampler).collect();
            let is_optional = matches!(all.last(), Some(Argument::Bias | Argument::Component));
            for coordinate in self.coordinate_sizes(sampler) {
                for count in all.len() - usize::from(is_optional)..=all.len() {
                    let Some(overload) = self.overload(sampler, coordinate, &all[..count]) else {
                        continue;
                    };
                    overloads.extend(self.without_sampler(sampler, &overload));
                    // Vertex shaders have always had what other stages only got later.
                    let is_late = overload.properties.feature == Feature::NamedLevelAnywhere;
                    let properties =
                        overload.properties.needs(Feature::NamedLookups).only_in(&[Stage::Vertex]);
                    let early = is_late.then(|| Overload { properties, ..overload.clone() });
                    overloads.extend([overload].into_iter().chain(early));
                }
            }
        }
        common_first(overloads)
    }

    /// The twin of `overload` that takes a texture, if it uses nothing else of the sampler.
    fn without_sampler(&self, sampler: TextureType, overload: &Overload) -> Option<Overload> {
        let operation = self.function.operation;
        if sampler.shadow || matches!(operation, Sample | Gather | QueryLod) {
            return None;
        }
        let mut twin = overload.clone();
        twin.parameters[0].0 = Type::Texture(sampler);
        // A buffer has no sampler in Vulkan, so it needs no extension to be fetched from.
        let is_free =
            operation == Fetch && (sampler.dimension == Buffer || self.function.is_sparse);
        twin.further.push(if is_free { Feature::Vulkan } else { Feature::Samplerless });
        Some(twin)
    }

    fn coordinate_sizes(&self, sampler: TextureType) -> impl Iterator<Item = u8> {
        let count = sampler.coordinate_count();
        let is_projected = self.function.is_projected;
        let size = match self.function.operation {
            Sample if is_projected && sampler.shadow => 4,
            Sample if is_projected => count + 1,
            Sample if sampler.shadow => (count + 1).clamp(3, 4),
            QueryLod => sampler.position_count(),
            _ => count,
        };
        [size].into_iter().chain((is_projected && size < 4).then_some(4))
    }

    fn overload(
        &self,
        sampler: TextureType,
        coordinate: u8,
        arguments: &[Argument],
    ) -> Option<Overload> {
        let TextureFunction { operation, detail, is_clamped, is_sparse, .. } = self.function;
        let needs_shadow_level = operation == Sample && is_shadow_level(sampler, arguments);
        if needs_shadow_level && (is_clamped || is_sparse) {
            return None;
        }
        let is_comparison = operation == Sample && sampler.shadow && self.named_sampler.is_none();
        let texel = vector(sampler.scalar, if is_comparison { 1 } else { 4 });
        let scalar = if matches!(operation, Fetch | Size) { Scalar::INT } else { Scalar::FLOAT };
        let offset = Basic::vector(Scalar::INT, sampler.position_count());
        let parameter = |argument| match argument {
            Argument::Sampler => Type::Sampler(sampler),
            Argument::Coordinate => vector(scalar, coordinate),
            Argument::Level | Argument::Reference | Argument::Bias | Argument::MinLevel => {
                vector(scalar, 1)
            }
            Argument::Texel => texel,
            Argument::Gradient => vector(Scalar::FLOAT, sampler.position_count()),
            Argument::Offset => Type::Basic(offset),
            Argument::Offsets => Type::Array { element: offset.id(), length: Some(4) },
            Argument::Sample | Argument::Component => vector(Scalar::INT, 1),
        };
        let result = match operation {
            _ if is_sparse => vector(Scalar::INT, 1),
            Sample | Fetch | Gather => texel,
            Size => vector(Scalar::INT, sampler.size_count()),
            QueryLod => vector(Scalar::FLOAT, 2),
            QueryLevels | QuerySamples => vector(Scalar::INT, 1),
        };
        let mut properties = Properties::PURE.not_constant().precision_of_first(1);
        if operation == Size || is_sparse {
            properties = properties.gives(Precision::High);
        }
        let moves_implicit_level =
            arguments.contains(&Argument::Bias) || (is_clamped && detail.is_none());
        if operation == QueryLod || moves_implicit_level {
            properties = properties.with_derivatives();
        }
        let mode = |argument| if argument == Argument::Texel { Passing::Out } else { Passing::In };
        Some(Overload {
            callee: Callee::Texture(self.function),
            properties: properties.needs(self.feature_for(sampler, arguments)),
            further: needs_shadow_level.then_some(Feature::ShadowLod).into_iter().collect(),
            result,
            parameters: arguments.iter().map(|&each| (parameter(each), mode(each))).collect(),
        })
    }

    /// What provides one overload, which some versions that have the others lack.
    fn feature_for(&self, sampler: TextureType, arguments: &[Argument]) -> Feature {
        let TextureType { dimension, arrayed, shadow, .. } = sampler;
        let TextureFunction { operation, detail, offset, .. } = self.function;
        let is_later_gather = self.feature == Feature::Gather
            && (shadow || dimension == Rectangle || arguments.contains(&Argument::Component));
        match (operation, detail, offset, dimension) {
            _ if is_later_gather => Feature::FullGather,
            (Sample, None, Some(_), Two) if arrayed && shadow && arguments.len() == 3 => {
                Feature::ArrayShadowOffset
            }
            _ => self.feature,
        }
    }
}
