//! The rules for uniforms, inputs and outputs outside blocks.

use shakedown_syntax::tree::QualifierWord as Word;
use shakedown_syntax::{NEVER, Span, Stage};

use super::qualifier::{Kinds, Written};
use super::types::Contents;
use super::{Checked, Checker};
use crate::features::Feature;
use crate::tree::{BuiltinVariable, Interpolation, Modifiers, Storage, TypeId};

/// What an input or output connects to.
#[derive(Clone, Copy, PartialEq)]
enum Port {
    VertexInput,
    BetweenStages,
    FragmentOutput,
}

impl Port {
    fn of(stage: Stage, storage: Storage) -> Self {
        match (stage, storage) {
            (Stage::Vertex, Storage::In) => Self::VertexInput,
            (Stage::Fragment, Storage::Out) => Self::FragmentOutput,
            _ => Self::BetweenStages,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::VertexInput => "a vertex input",
            Self::BetweenStages => "a variable between stages",
            Self::FragmentOutput => "a fragment output",
        }
    }
}

impl Checker<'_> {
    pub(super) fn uniform_qualifiers(
        &mut self,
        written: &Written,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let common = Kinds::STORAGE | Kinds::PRECISION | Kinds::PRECISE | Kinds::LOCATION;
        self.gate(written, Kinds::LOCATION, Feature::UniformLocation)?;
        self.uniform_kind_qualifiers(written, common, ty, span)
    }

    pub(super) fn in_out_qualifiers(&mut self, written: &Written, storage: Storage) -> Checked<()> {
        let port = Port::of(self.unit.stage, storage);
        let (extra, location) = match port {
            Port::VertexInput => (Kinds::empty(), Feature::AttributeLocation),
            Port::BetweenStages => {
                (Kinds::INTERPOLATION | Kinds::AUXILIARY, Feature::VaryingLocation)
            }
            Port::FragmentOutput => (Kinds::INDEX, Feature::AttributeLocation),
        };
        let common = Kinds::STORAGE | Kinds::PRECISION | Kinds::PRECISE | Kinds::INVARIANT;
        self.allow(written, common | Kinds::LOCATION | extra, port.description())?;
        self.gate(written, Kinds::LOCATION, location)?;
        if let Some(word @ (Word::Attribute | Word::Varying)) = written.storage
            && let Some(item) = written.find(Kinds::LOCATION | Kinds::INTERPOLATION)
        {
            return self.fail(
                item.span,
                format!("`{}` needs `in` or `out`, not `{}`", item.text, word.text()),
            );
        }
        self.gate(written, Kinds::INDEX, Feature::OutputIndex)?;
        if let Some(index) = written.find(Kinds::INDEX) {
            let has_location = written.qualifiers.layout.location.is_some();
            self.ensure(has_location, index.span, "`index` needs a `location`")?;
        }
        if let Some(auxiliary) = written.find(Kinds::AUXILIARY) {
            let is_patch = written.qualifiers.modifiers.contains(Modifiers::PATCH);
            self.ensure(!is_patch, auxiliary.span, "`patch` is only for tessellation shaders")?;
        }
        written
            .find(Kinds::INVARIANT)
            .map_or(Ok(()), |item| self.check_invariant(storage, item.span))
    }

    pub(super) fn check_invariant(&mut self, storage: Storage, span: Span) -> Checked<()> {
        let version = self.unit.version;
        // Desktop GLSL and ES 1.00 let a fragment input repeat the qualifier of its source.
        let repeats = self.unit.stage == Stage::Fragment && !version.at_least(NEVER, 300);
        let is_allowed = storage == Storage::Out || (storage == Storage::In && repeats);
        self.ensure(is_allowed, span, "only an output can be `invariant`")
    }

    pub(super) fn in_out_type(
        &mut self,
        written: &Written,
        storage: Storage,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let port = Port::of(self.unit.stage, storage);
        let mut forbidden = match port {
            Port::VertexInput => Contents::BOOL | Contents::STRUCT,
            Port::BetweenStages => Contents::BOOL,
            Port::FragmentOutput => {
                Contents::BOOL | Contents::STRUCT | Contents::DOUBLE | Contents::MATRIX
            }
        };
        if !self.has(Feature::Integers, span) {
            forbidden |= Contents::INTEGER;
        }
        if self.holds(ty, forbidden) {
            let (what, name) = (port.description(), self.unit.type_name(ty));
            return self.fail(span, format!("{what} cannot have the type `{name}`"));
        }
        let gated: &[_] = match port {
            Port::VertexInput => &[
                (Contents::ARRAY, Feature::VertexInputArrays),
                (Contents::DOUBLE, Feature::VertexInputDoubles),
            ],
            _ => &[(Contents::STRUCT, Feature::VaryingStructs)],
        };
        for &(contents, feature) in gated {
            if self.holds(ty, contents) {
                self.require(feature, span)?;
            }
        }
        if self.facts(ty).depth > 1 {
            self.require(Feature::NestedVaryings, span)?;
        }
        let must_be_flat = port == Port::BetweenStages
            && (storage == Storage::In || self.unit.version.is_es())
            && self.holds(ty, Contents::INTEGER | Contents::DOUBLE);
        let is_flat = written.qualifiers.interpolation == Some(Interpolation::Flat);
        self.ensure(
            !must_be_flat || is_flat,
            span,
            "integers and doubles between stages must be `flat`",
        )
    }

    /// `#pragma STDGL invariant(all)` makes every output invariant.
    pub(super) fn apply_invariant_pragma(&mut self) {
        let mut pragmas = self.parsed.pragmas.iter();
        let Some(pragma) = pragmas.find(|pragma| pragma.text == "STDGL invariant(all)") else {
            return;
        };
        if self.unit.stage == Stage::Fragment && self.unit.version.at_least(NEVER, 300) {
            self.diagnostics
                .error(pragma.span, "`invariant(all)` is not allowed in a fragment shader");
        }
        for &id in &self.unit.globals {
            let variable = &mut self.unit.variables[id];
            if variable.storage == Storage::Out {
                variable.qualifiers.modifiers |= Modifiers::INVARIANT;
            }
        }
    }

    /// A fragment shader uses only one of `gl_FragColor`, `gl_FragData` and its own outputs.
    pub(super) fn refuse_mixed_fragment_outputs(&mut self) {
        if self.unit.stage != Stage::Fragment {
            return;
        }
        let used = self.unit.globals.iter().filter(|id| self.is_used[id.index()]);
        let mut colors = used.map(|&id| &self.unit[id]).filter(|variable| {
            variable.storage == Storage::Out && variable.builtin != Some(BuiltinVariable::FragDepth)
        });
        if let Some(first) = colors.next()
            && let Some(other) = colors.find(|other| other.builtin != first.builtin)
        {
            let message =
                "a shader may use only one of `gl_FragColor`, `gl_FragData` and its own outputs";
            self.diagnostics.error(other.span, message);
        }
    }
}
