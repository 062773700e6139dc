//! What a signature says of its overloads, apart from their types.

use shakedown_syntax::Stage;
use shakedown_typed_tree::{Memory, Precision, Scalar};

use crate::features::Feature;

/// Where the precision of a result comes from.
#[derive(Clone, Copy)]
pub(crate) enum ResultPrecision {
    /// The highest among this many leading arguments.
    Arguments(usize),
    /// That of GLSL ES. Desktop GLSL has `highp` in its place.
    Fixed(Precision),
}

/// The stages that have a function.
#[derive(Clone, Copy)]
pub(crate) enum Stages {
    All,
    Only(&'static [Stage]),
    /// Fragment shaders, and work groups that are laid out for derivatives.
    WithDerivatives,
}

impl Stages {
    /// Whether `stage` has the function without any derivative group.
    pub(crate) fn contains(self, stage: Stage) -> bool {
        match self {
            Self::All => true,
            Self::Only(stages) => stages.contains(&stage),
            Self::WithDerivatives => stage == Stage::Fragment,
        }
    }
}

/// What the overloads of one signature share.
#[derive(Clone, Copy)]
pub(crate) struct Properties {
    pub(crate) feature: Feature,
    /// What the overloads for one generic component type need as well.
    pub(super) feature_by_type: fn(Scalar) -> Feature,
    pub(crate) stages: Stages,
    /// Whether a call with constant arguments is a constant expression.
    pub(crate) is_constant: bool,
    pub(crate) precision: ResultPrecision,
    /// The memory qualifiers that the first argument must not have.
    pub(crate) forbidden: Memory,
    /// How many `int` parameters at the end give a scope and semantics.
    pub(crate) scope_parameters: usize,
    /// Whether there are also overloads without those.
    pub(super) is_scope_optional: bool,
}

impl Properties {
    /// Those of a function such as `sin`.
    pub(super) const PURE: Self = Self {
        feature: Feature::Always,
        feature_by_type: |_| Feature::Always,
        stages: Stages::All,
        is_constant: true,
        precision: ResultPrecision::Arguments(usize::MAX),
        forbidden: Memory::empty(),
        scope_parameters: 0,
        is_scope_optional: false,
    };

    /// Those of a function that only a device can run.
    pub(super) const DEVICE: Self = Self::PURE.not_constant().gives(Precision::High);

    pub(super) const fn needs(self, feature: Feature) -> Self {
        Self { feature, ..self }
    }

    pub(super) const fn needs_by_type(self, feature_by_type: fn(Scalar) -> Feature) -> Self {
        Self { feature_by_type, ..self }
    }

    pub(super) const fn only_in(self, stages: &'static [Stage]) -> Self {
        Self { stages: Stages::Only(stages), ..self }
    }

    pub(super) const fn with_derivatives(self) -> Self {
        Self { stages: Stages::WithDerivatives, ..self }
    }

    pub(super) const fn not_constant(self) -> Self {
        Self { is_constant: false, ..self }
    }

    pub(super) const fn gives(self, precision: Precision) -> Self {
        Self { precision: ResultPrecision::Fixed(precision), ..self }
    }

    pub(super) const fn precision_of_first(self, count: usize) -> Self {
        Self { precision: ResultPrecision::Arguments(count), ..self }
    }

    /// Marks a function on the memory behind its first argument.
    pub(super) const fn on_memory_without(self, forbidden: Memory) -> Self {
        Self { forbidden, ..self.not_constant().precision_of_first(1) }
    }

    /// Adds the parameters for a scope and `pairs` of storage semantics and semantics.
    pub(super) const fn scoped(self, pairs: usize) -> Self {
        Self { scope_parameters: 1 + 2 * pairs, ..self }
    }

    /// Like [`Self::scoped`], beside the overloads as they are.
    pub(super) const fn or_scoped(self, pairs: usize) -> Self {
        Self { is_scope_optional: true, ..self.scoped(pairs) }
    }
}
