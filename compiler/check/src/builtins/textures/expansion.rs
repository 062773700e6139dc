//! Expands the texture functions of one name into their overloads.

use shakedown_syntax::Stage;
use shakedown_typed_tree::Dimension::{Buffer, Rectangle, Two};
use shakedown_typed_tree::TextureOperation::{
    Fetch, Gather, QueryLevels, QueryLod, QuerySamples, Sample, Size,
};
use shakedown_typed_tree::{
    Basic, Callee, Passing, Precision, Scalar, TextureArgument as Argument, TextureFunction,
    TextureType, Type,
};

use super::{Family, applies, shapes};
use crate::builtins::properties::Properties;
use crate::builtins::signature::{Overload, common_first};
use crate::features::Feature;

/// Whether a look-up with `arguments` is one that `GL_EXT_texture_shadow_lod` adds.
fn is_shadow_level(sampler: TextureType, arguments: &[Argument]) -> bool {
    let is_wide = sampler.shadow && sampler.coordinate_count() >= 3;
    is_wide
        && (arguments.contains(&Argument::Level)
            || (sampler.arrayed && arguments.contains(&Argument::Bias)))
}

fn vector(scalar: Scalar, size: u8) -> Type {
    Type::Basic(Basic::vector(scalar, size))
}

impl Family {
    pub(super) fn expand(&self) -> Vec<Overload> {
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
