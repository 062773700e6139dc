//! What depends on the language version, an extension or the API.
//!
//! Keywords, and so the names of types, are gated by the parser.

mod require;
mod table;

use shakedown_syntax::{
    Environment, Extension, ExtensionSet, NEVER, Profile, Version, VulkanVersion,
};
use shakedown_typed_tree::Scalar;

pub(crate) use table::Feature;
use table::{GATES, Gate};

impl Feature {
    /// The feature that provides `scalar` together with its overloads of every builtin function.
    /// `None` if each function has its own version.
    pub(crate) fn bringing_overloads_of(scalar: Scalar) -> Option<Self> {
        match scalar {
            Scalar::BOOL | Scalar::INT | Scalar::UINT | Scalar::FLOAT => None,
            Scalar::DOUBLE => Some(Self::Doubles),
            Scalar::INT8 | Scalar::UINT8 => Some(Self::Int8),
            Scalar::INT16 | Scalar::UINT16 => Some(Self::Int16),
            Scalar::INT64 | Scalar::UINT64 => Some(Self::Int64),
            Scalar::FLOAT16 => Some(Self::Float16),
        }
    }

    /// Whether `environment` has it, if that does not depend on the version or the extensions.
    #[inline]
    pub(crate) fn decided_by_api(self, environment: Environment) -> Option<bool> {
        use Feature::*;
        match self {
            Vulkan => Some(environment == Environment::Vulkan),
            _ if environment == Environment::OpenGl => None,
            MemberPlacement | Precisions => Some(true),
            OpenGl | FixedFunction | CounterBarrier | Noise | SampleCount | VertexId
            | InstanceId | InstanceIdArb | NamedLookups | NamedLevelAnywhere | NamedGradients
            | NamedRectangles => Some(false),
            _ => None,
        }
    }

    /// Whether glslang has it in versions that lack it, so that leniency lets a shader use it there.
    pub(crate) fn is_tolerated(self) -> bool {
        matches!(self, Self::BlockInstanceName | Self::Streams | Self::ImageLimits)
    }

    /// The first version of Vulkan whose SPIR-V can express it.
    pub(crate) fn least_vulkan(self) -> VulkanVersion {
        use Feature::*;
        match self {
            MeshStages | RayTracing | SharedBlocks => VulkanVersion::V1_2,
            SubgroupBasic
            | SubgroupVote
            | SubgroupArithmetic
            | SubgroupBallot
            | SubgroupShuffle
            | SubgroupShuffleRelative
            | SubgroupClustered
            | SubgroupQuad
            | SubgroupRotate
            | QuadControl
            | CooperativeMatrices => VulkanVersion::V1_1,
            _ => VulkanVersion::V1_0,
        }
    }

    fn gate(self) -> &'static Gate {
        &GATES[self as usize]
    }

    #[inline]
    fn is_removed_from(self, version: Version) -> bool {
        // The first core and ES versions that lack it.
        let (core, es) = match self {
            Self::FragColor | Self::NamedLookups | Self::NamedLevelAnywhere => (420, 300),
            Self::FixedFunction => (140, NEVER),
            Self::InvariantInputs => (NEVER, 300),
            Self::ImplicitLength => (460, NEVER),
            _ => return false,
        };
        version.profile != Profile::Compatibility && version.at_least(core, es)
    }

    /// Whether `version` has this feature without any extension.
    #[inline]
    pub(crate) fn is_in(self, version: Version) -> bool {
        version.at_least(self.gate().desktop, self.gate().es) && !self.is_removed_from(version)
    }

    /// The extensions that provide it.
    pub(crate) fn extensions(self) -> ExtensionSet {
        self.gate().extensions
    }

    /// What it is, as the subject of a sentence.
    pub(crate) fn description(self) -> &'static str {
        self.gate().description
    }

    /// Why a shader of `version` lacks it, as the rest of a sentence.
    pub(crate) fn requirement(self, version: Version, environment: Environment) -> String {
        match (self.decided_by_api(environment), environment) {
            (Some(_), Environment::OpenGl) => return "is only for Vulkan".into(),
            (Some(_), Environment::Vulkan) => return "is not available in Vulkan".into(),
            (None, _) => {}
        }
        let gate = self.gate();
        let number = if version.is_es() { gate.es } else { gate.desktop };
        let is_ahead = number != NEVER && !self.is_removed_from(version);
        let by_version = is_ahead.then(|| Version { number, ..version }.to_string());
        let is_known =
            |each: &Extension| environment == Environment::Vulkan || !each.needs_vulkan();
        if !is_ahead
            && gate.extensions != ExtensionSet::EMPTY
            && !gate.extensions.iter().any(|it| is_known(&it))
        {
            return "is only for Vulkan".into();
        }
        let extensions =
            gate.extensions.iter().filter(|each| is_known(each) && each.is_available_in(version));
        let ways: Vec<_> =
            by_version.into_iter().chain(extensions.map(|each| each.to_string())).collect();
        if ways.is_empty() {
            return format!("is not available in {version}");
        }
        format!("needs {}", ways.join(" or "))
    }
}
