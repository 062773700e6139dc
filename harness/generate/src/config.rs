//! What to generate: a profile's row, the features and limits that a user asks for, and whether
//! the generator can keep to those.

use crate::build::{MAX_SMALL_WORKGROUP, MIN_SUBGROUP};
use crate::feature::{Feature, FeatureSet};
use crate::ingredients::{Ingredient, Ingredients};
use crate::{CaseKind, Language};

/// What to generate. A [`Profile`](crate::Profile) is a name for one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub kind: CaseKind,
    pub language: Language,
    /// What the profile's shaders may contain. `Macros`, `Link` and `IrEdits` do not ask.
    pub base: Ingredients,
    /// The features that a user has turned on, and off.
    pub on: FeatureSet,
    pub off: FeatureSet,
    pub limits: Limits,
    /// The size that programs with subgroup operations state. With none, each draws its own.
    pub subgroup_size: Option<u32>,
}

/// The most that a program may have. A limit only ever makes programs smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// In all stages together. A block is none, and each declared local variable is one.
    pub statements: Option<u32>,
    /// The `if`s, switches and loops around one statement, in its own function.
    pub nesting: Option<u32>,
    /// In all stages together, besides each `main`.
    pub functions: Option<u32>,
    /// Of a compute shader, in all workgroups together.
    pub invocations: Option<u32>,
}

/// Something that a configuration asks for and its programs would not keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{subject}: {reason}")]
pub struct ConfigError {
    /// The name of the feature or the limit.
    pub subject: &'static str,
    /// It is fixed text, so that a constant can panic with it.
    pub reason: &'static str,
}

/// What a generator can do about a feature.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Support {
    Never,
    Optional,
    Always,
    /// It promises neither to use it nor to avoid it.
    Unknown,
}

impl Config {
    pub(crate) const fn new(kind: CaseKind, language: Language, base: Ingredients) -> Self {
        let limits = Limits { statements: None, nesting: None, functions: None, invocations: None };
        let (on, off) = (FeatureSet::EMPTY, FeatureSet::EMPTY);
        Self { kind, language, base, on, off, limits, subgroup_size: None }
    }

    /// Turns off a feature, and with it those that need it.
    #[must_use]
    pub const fn without(self, feature: Feature) -> Self {
        Self { on: self.on.without(feature), off: self.off.with(feature), ..self }
    }

    /// Turns on a feature, and with it those that it needs, unless they are turned off.
    #[must_use]
    pub const fn with(self, feature: Feature) -> Self {
        Self { on: self.on.with(feature), off: self.off.without(feature), ..self }
    }

    #[must_use]
    pub const fn max_statements(mut self, most: u32) -> Self {
        self.limits.statements = Some(most);
        self
    }

    #[must_use]
    pub const fn max_nesting(mut self, most: u32) -> Self {
        self.limits.nesting = Some(most);
        self
    }

    #[must_use]
    pub const fn max_functions(mut self, most: u32) -> Self {
        self.limits.functions = Some(most);
        self
    }

    #[must_use]
    pub const fn max_invocations(mut self, most: u32) -> Self {
        self.limits.invocations = Some(most);
        self
    }

    /// For Vulkan, where a later step moves a compute shader's loose uniforms into a block. That step
    /// takes no textures, which the profiles in Vulkan's own GLSL have.
    #[must_use]
    pub fn for_vulkan(self) -> Self {
        if self.kind != CaseKind::Compute || self.language == Language::Vulkan {
            return self;
        }
        let config = self.without(Feature::Textures);
        match self.off.contains(Feature::UniformBlocks) {
            true => config.without(Feature::LooseUniforms),
            false => config,
        }
    }

    /// Whether any of its programs may use `feature`.
    pub const fn has(self, feature: Feature) -> bool {
        match self.support(feature) {
            Support::Never => false,
            Support::Optional => self.ingredients().contains(feature.ingredients()[0]),
            Support::Always | Support::Unknown => true,
        }
    }

    /// Whether its programs keep to every feature and limit that it asks for.
    pub const fn check(self) -> Result<(), ConfigError> {
        let mut features = Feature::ALL;
        while let [feature, later @ ..] = features {
            if let Some(reason) = self.objection(*feature) {
                return Err(ConfigError { subject: feature.name(), reason });
            }
            features = later;
        }
        let (asked, lowest) = (self.limits, self.lowest_limits());
        let mut limits: &[_] = &[
            ("statements", asked.statements, lowest.statements),
            ("nesting", asked.nesting, lowest.nesting),
            ("functions", asked.functions, lowest.functions),
            ("invocations", asked.invocations, lowest.invocations),
        ];
        while let &[(subject, asked, lowest), ref later @ ..] = limits {
            limits = later;
            let reason = match (asked, lowest) {
                (Some(_), None) => "the profile has no such limit",
                (Some(most), Some(least)) if most < least => "the limit is too low for the profile",
                _ => continue,
            };
            return Err(ConfigError { subject, reason });
        }
        Ok(())
    }

    /// Why `feature` cannot be as the user asks.
    const fn objection(self, feature: Feature) -> Option<&'static str> {
        let (is_on, is_off) = (self.on.contains(feature), self.off.contains(feature));
        match self.support(feature) {
            Support::Always | Support::Unknown if is_off => {
                Some("the profile cannot turn off this feature")
            }
            Support::Never | Support::Unknown if is_on => {
                Some("the profile cannot turn on this feature")
            }
            _ if is_on && !self.has(feature) => {
                Some("a feature that is turned on needs something that is turned off or limited")
            }
            _ => None,
        }
    }

    /// What its shaders may contain.
    pub(crate) const fn ingredients(self) -> Ingredients {
        let (mut set, mut on, mut off) = (self.base, self.on, self.off);
        while let Some((feature, others)) = on.split_first() {
            (set, on) = (set.with(feature.ingredients()).completed(), others);
        }
        while let Some((feature, others)) = off.split_first() {
            (set, off) = (set.without(feature.ingredients()), others);
        }
        if let Some(0) = self.limits.nesting {
            set = set.without(&[Ingredient::Loop, Ingredient::Switch, Ingredient::SharedExchange]);
        }
        if let Some(0) = self.limits.functions {
            set = set.without(&[Ingredient::Call]);
        }
        if let Some(1) = self.limits.invocations {
            set = set.without(&[Ingredient::SharedExchange]);
        }
        if let Some(..=MAX_SMALL_WORKGROUP) = self.limits.invocations {
            set = set.without(&[Ingredient::LargeWorkgroup]);
        }
        if let Some(..MIN_SUBGROUP) = self.limits.invocations {
            set = set.without(&[Ingredient::Subgroup]);
        }
        set.pruned()
    }

    const fn support(self, feature: Feature) -> Support {
        use Feature::*;
        let is_vulkan = matches!(self.language, Language::Vulkan);
        match (self.kind, feature) {
            _ if !is_vulkan && Ingredients::VULKAN.contains(feature.ingredients()[0]) => {
                Support::Never
            }
            (_, LooseUniforms) if is_vulkan => Support::Never,
            (
                CaseKind::Compute,
                Discard | Demote | TerminateInvocation | Varyings16 | Derivatives | GeometryStage
                | VertexStores | FragmentStores,
            ) => Support::Never,
            (CaseKind::Compute, Doubles | ImplicitConversions | Images)
                if matches!(self.language, Language::Es) =>
            {
                Support::Never
            }
            (CaseKind::Compute, _) => Support::Optional,
            // Positions and colours are floats, and old versions have no uniform blocks.
            (CaseKind::Drawing, Floats | LooseUniforms) => Support::Always,
            (CaseKind::Drawing, UniformBlocks) if is_vulkan => Support::Always,
            (CaseKind::Drawing, SharedMemory | LargeWorkgroups) => Support::Never,
            // There only the lanes of a quad are known.
            (
                CaseKind::Drawing,
                SubgroupVote
                | SubgroupArithmetic
                | SubgroupBallot
                | SubgroupShuffle
                | SubgroupShuffleRelative
                | SubgroupClustered
                | SubgroupRotate
                | SubgroupUniformControlFlow
                | MaximalReconvergence,
            ) => Support::Never,
            (CaseKind::Drawing, _) => Support::Optional,
            (
                CaseKind::ConstantCalls,
                Floats
                | Doubles
                | Unsigned
                | Matrices
                | Arrays
                | ShortCircuitOperators
                | ConditionalOperator
                | ImplicitConversions
                | LooseUniforms,
            ) => Support::Optional,
            (CaseKind::Macros, Functions | ShortCircuitOperators) => Support::Always,
            (CaseKind::ConstantCalls | CaseKind::Macros, _) => Support::Never,
            // Their tables of rules and edits use the language freely.
            (CaseKind::BrokenRule | CaseKind::Link | CaseKind::IrEdits, _) => Support::Unknown,
        }
    }

    /// The lowest value of each limit that the generator can keep to.
    const fn lowest_limits(self) -> Limits {
        let (statements, nesting, functions, invocations) = match self.kind {
            CaseKind::Compute => (Some(1), Some(0), Some(0), Some(1)),
            CaseKind::Drawing => (Some(10), Some(0), Some(0), None),
            CaseKind::ConstantCalls => (Some(2), Some(0), Some(0), Some(1)),
            CaseKind::Macros => (None, Some(0), None, Some(1)),
            CaseKind::BrokenRule | CaseKind::Link | CaseKind::IrEdits => (None, None, None, None),
        };
        Limits { statements, nesting, functions, invocations }
    }
}
