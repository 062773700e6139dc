//! Generic signatures of builtin functions, and their expansion into overloads on first use.

use std::sync::OnceLock;

use shakedown_typed_tree::{Basic, Builtin, Callee, DeviceFunction, Passing, Scalar, Type};

use super::properties::Properties;
use super::slot::{Generic, Scalars, Shape, Slot};
use super::textures::shapes;
use super::{device, functions, memory};
use crate::features::Feature;

/// `[functions] over SCALARS, (parameters) -> result`, then any further properties. The rows follow
/// the variant of [`Callee`] and the properties that they start from.
macro_rules! signatures {
    ($kind:ident, $base:ident; $([$($function:ident),*] over $scalars:expr,
        ($($parameter:expr),*) -> $result:expr $(, $property:ident($($value:expr)?))*;)*) => {
        [$($crate::builtins::signature::Signature {
            callees: &[$(shakedown_typed_tree::Callee::$kind($function)),*],
            scalars: $scalars,
            result: $result,
            parameters: &[$($parameter),*],
            properties: $crate::builtins::properties::Properties::$base$(.$property($($value)?))*,
        },)*]
    };
}
pub(super) use signatures;

/// One line of a table: a generic signature that some builtins share.
pub(super) struct Signature {
    pub(super) callees: &'static [Callee],
    pub(super) scalars: Scalars,
    pub(super) result: Slot,
    pub(super) parameters: &'static [Slot],
    pub(super) properties: Properties,
}

impl Signature {
    fn generics(&self, scalar: Scalar) -> Vec<Generic> {
        use Shape::{Image, MultisampleImage, SparseImage};
        if let [Slot { shape: Image | MultisampleImage | SparseImage, .. }, ..] = self.parameters {
            let images = shapes(scalar).filter(|shape| !shape.shadow).map(Some);
            return images.map(|image| Generic { basic: Basic::scalar(scalar), image }).collect();
        }
        let has_columns = |slot: &Slot| matches!(slot.shape, Shape::Row | Shape::Matrix);
        let most_columns = if self.parameters.iter().any(has_columns) { 4 } else { 1 };
        let sizes = (1..=most_columns).flat_map(|columns| (1..=4).map(move |rows| (columns, rows)));
        let basics = sizes.map(|(columns, rows)| Basic { scalar, columns, rows });
        basics.map(|basic| Generic { basic, image: None }).collect()
    }

    /// The overload with no scope parameters.
    fn instantiate(&self, callee: Callee, generic: Generic) -> Option<Overload> {
        let parameter = |slot: &Slot| Some((slot.instantiate(generic)?, slot.mode));
        let mut parameters: Vec<_> =
            self.parameters.iter().map(parameter).collect::<Option<_>>()?;
        parameters.retain(|&(ty, _)| ty != Type::Void);
        let result = self.result.instantiate(generic)?;
        let types = parameters.iter().map(|&(ty, _)| ty).chain([result]);
        let by_width = types.filter_map(|ty| match ty {
            Type::Basic(basic) => Feature::bringing_overloads_of(basic.scalar),
            Type::Image(image) if image.scalar.bits() == 64 => Some(Feature::ImageInt64),
            _ => None,
        });
        let mut further = Vec::new();
        for feature in by_width.chain([(self.properties.feature_by_type)(generic.basic.scalar)]) {
            if feature != Feature::Always && !further.contains(&feature) {
                further.push(feature);
            }
        }
        let mut properties = Properties { scope_parameters: 0, ..self.properties };
        // Double precision brings its overloads to versions that lack those for `float`.
        if further == [Feature::Doubles] && matches!(callee, Callee::Builtin(_)) {
            properties = properties.needs(further.remove(0));
        }
        Some(Overload { callee, properties, further, result, parameters })
    }

    fn add_overloads(&self, callee: Callee, overloads: &mut Vec<Overload>) {
        let Properties { scope_parameters, is_scope_optional, .. } = self.properties;
        for scalar in Scalar::ALL.into_iter().filter(|&scalar| (self.scalars)(scalar)) {
            let generics = self.generics(scalar).into_iter();
            let mut plain: Vec<_> =
                generics.filter_map(|it| self.instantiate(callee, it)).collect();
            // Choices that differ only in a generic that the signature ignores give one overload.
            plain.dedup_by(|first, second| first.parameters == second.parameters);
            if scope_parameters > 0 {
                overloads.extend(plain.iter().map(|it| it.with_scope(scope_parameters)));
            }
            if scope_parameters == 0 || is_scope_optional {
                overloads.append(&mut plain);
            }
        }
    }
}

/// One overload of a builtin. Its types mean the same in every unit. Two may have the same
/// parameters, if they are for different stages.
#[derive(Clone)]
pub(crate) struct Overload {
    pub(crate) callee: Callee,
    pub(crate) properties: Properties,
    /// What it needs beyond the feature of its properties. Only Vulkan has any of these.
    pub(crate) further: Vec<Feature>,
    pub(crate) result: Type,
    pub(crate) parameters: Vec<(Type, Passing)>,
}

impl Overload {
    fn with_scope(&self, count: usize) -> Self {
        let mut scoped = self.clone();
        let int = (Type::Basic(Basic::scalar(Scalar::INT)), Passing::In);
        scoped.parameters.extend(std::iter::repeat_n(int, count));
        scoped.properties.scope_parameters = count;
        // The extension for scopes has 64-bit atomics of its own.
        scoped.further.retain(|&feature| feature != Feature::AtomicInt64);
        scoped.further.push(Feature::MemoryScopes);
        scoped
    }

    /// Every feature that it needs.
    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> {
        [self.properties.feature].into_iter().chain(self.further.iter().copied())
    }
}

/// Puts first the overloads that most calls mean.
pub(super) fn common_first(mut overloads: Vec<Overload>) -> Vec<Overload> {
    overloads.sort_by_key(|overload| !overload.further.is_empty());
    overloads
}

/// The overloads of `builtin` in all versions and stages.
pub(super) fn overloads(builtin: Builtin) -> &'static [Overload] {
    static EXPANDED: [OnceLock<Vec<Overload>>; Builtin::ALL.len()] = [const { OnceLock::new() }; _];
    EXPANDED[builtin as usize].get_or_init(|| {
        let namesake = DeviceFunction::from_name(builtin.name()).map(Callee::Device);
        expand([Callee::Builtin(builtin)].into_iter().chain(namesake))
    })
}

/// The overloads of `function`, unless it is no function or its types cannot be listed.
pub(super) fn device_overloads(function: DeviceFunction) -> Option<&'static [Overload]> {
    static EXPANDED: [OnceLock<Vec<Overload>>; DeviceFunction::ALL.len()] =
        [const { OnceLock::new() }; _];
    let overloads = EXPANDED[function as usize].get_or_init(|| expand([Callee::Device(function)]));
    (!overloads.is_empty()).then_some(overloads)
}

/// The names that an extension gave to functions that GLSL has since adopted.
pub(super) const OLDER_NAMES: [(&str, Builtin, Feature); 3] = [
    ("anyInvocationARB", Builtin::AnyInvocation, Feature::GroupVoteArb),
    ("allInvocationsARB", Builtin::AllInvocations, Feature::GroupVoteArb),
    ("allInvocationsEqualARB", Builtin::AllInvocationsEqual, Feature::GroupVoteArb),
];

pub(super) fn overloads_by_older_name(name: &str) -> Option<&'static [Overload]> {
    static EXPANDED: [OnceLock<Vec<Overload>>; OLDER_NAMES.len()] = [const { OnceLock::new() }; _];
    let position = OLDER_NAMES.iter().position(|row| row.0 == name)?;
    let (_, builtin, feature) = OLDER_NAMES[position];
    let renamed =
        |it: &Overload| Overload { properties: it.properties.needs(feature), ..it.clone() };
    Some(EXPANDED[position].get_or_init(|| overloads(builtin).iter().map(renamed).collect()))
}

fn expand(callees: impl IntoIterator<Item = Callee>) -> Vec<Overload> {
    let tables = [functions::SIGNATURES, memory::SIGNATURES, device::SIGNATURES];
    let mut overloads = Vec::new();
    for callee in callees {
        for signature in tables.into_iter().flatten().filter(|it| it.callees.contains(&callee)) {
            signature.add_overloads(callee, &mut overloads);
        }
    }
    common_first(overloads)
}

#[cfg(test)]
mod tests {
    use crate::builtins::{function, function_names};

    #[test]
    fn every_builtin_has_overloads() {
        for name in function_names() {
            assert!(!function(name).unwrap().is_empty(), "{name}");
        }
    }

    #[test]
    fn generics_expand_to_the_overloads_of_the_specification() {
        let counts = [
            ("sin", 4),
            ("min", 28),
            ("mix", 34),
            ("outerProduct", 18),
            ("inverse", 6),
            ("equal", 15),
            ("cross", 2),
            ("imageLoad", 33),
            ("imageSamples", 6),
            ("textureSize", 40),
            ("texture", 56),
            ("textureProjLodOffset", 17),
            ("textureGather", 35),
            ("texelFetch", 27),
            ("texture1DProj", 4),
        ];
        for (name, count) in counts {
            let common = function(name).unwrap().iter().filter(|it| it.further.is_empty());
            assert_eq!(common.count(), count, "{name}");
        }
    }

    #[test]
    fn extensions_add_the_overloads_of_their_texts() {
        let counts = [
            ("dotEXT", 48),
            ("dotPacked4x8AccSatEXT", 4),
            ("subgroupAdd", 44),
            ("subgroupXor", 36),
            ("atomicAdd", 14),
            ("pack32", 4),
            ("subpassLoad", 6),
            ("memoryBarrier", 2),
        ];
        for (name, count) in counts {
            assert_eq!(function(name).unwrap().len(), count, "{name}");
        }
    }
}
