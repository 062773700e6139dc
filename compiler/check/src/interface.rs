//! The qualifiers and types that uniforms, inputs and outputs may have.

pub(crate) mod block;
pub(crate) mod counter;
mod feedback;
mod fragment_output;
mod in_out_block;
pub(crate) mod local_size;
mod location;
mod memory_block;
mod mesh;
mod offsets;
pub(crate) mod payload;
mod per_vertex;
pub(crate) mod reference;
mod stage_layout;

use shakedown_syntax::tree::QualifierWord as Word;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    Field, Interpolation, Layout, Modifiers, Qualifiers, Storage, Type, TypeId,
};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;
use crate::types::facts::Contents;

/// What earlier declarations mean for the next input or output.
#[derive(Default)]
pub(crate) struct Interface {
    /// The stream and the feedback buffer.
    pub(crate) output_defaults: Layout,
    /// The size of the first sized per-vertex array, while no layout has given one.
    pub(crate) vertex_count: Option<u32>,
    pub(crate) local_size: local_size::LocalSize,
    pub(crate) payloads: payload::Payloads,
}

/// What an input or output connects to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Connection {
    VertexInput,
    BetweenStages,
    FragmentOutput,
}

impl Connection {
    pub(crate) fn of(stage: Stage, storage: Storage) -> Self {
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

    fn forbidden(self) -> Contents {
        let own = match self {
            Self::VertexInput => Contents::STRUCT,
            Self::BetweenStages => Contents::empty(),
            Self::FragmentOutput => Contents::STRUCT | Contents::WIDE | Contents::MATRIX,
        };
        own | Contents::BOOL | Contents::REFERENCE
    }

    fn gated(self) -> &'static [(Contents, Feature)] {
        match self {
            Self::VertexInput => &[
                (Contents::ARRAY, Feature::VertexInputArrays),
                (Contents::WIDE, Feature::VertexInputDoubles),
            ],
            _ => &[(Contents::STRUCT, Feature::VaryingStructs)],
        }
    }
}

impl Checker<'_> {
    pub(crate) fn uniform_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let common = QualifierSet::STORAGE
            | QualifierSet::PRECISION
            | QualifierSet::PRECISE
            | QualifierSet::LOCATION;
        self.require_if_written(written, QualifierSet::LOCATION, Feature::UniformLocation)?;
        self.uniform_kind_qualifiers(written, common, ty, span)
    }

    /// The layout qualifiers that say where an output of this stage goes.
    pub(crate) fn output_destination_qualifiers(&self, storage: Storage) -> QualifierSet {
        match (storage, self.unit.stage) {
            (Storage::Out, Stage::Geometry) => QualifierSet::FEEDBACK | QualifierSet::STREAM,
            (Storage::Out, Stage::Vertex | Stage::TessControl | Stage::TessEvaluation) => {
                QualifierSet::FEEDBACK
            }
            _ => QualifierSet::empty(),
        }
    }

    /// Checks `perprimitiveEXT` and `pervertexEXT`, and gives those that this storage may have.
    pub(crate) fn rate_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
    ) -> Checked<QualifierSet> {
        self.require_if_written(written, QualifierSet::PER_PRIMITIVE, Feature::MeshStages)?;
        Ok(match (self.unit.stage, storage) {
            (Stage::Mesh, _) => QualifierSet::PER_PRIMITIVE,
            (Stage::Fragment, Storage::In) if written.has(QualifierSet::PER_VERTEX) => {
                if let Some(item) =
                    written.find(QualifierSet::INTERPOLATION | QualifierSet::AUXILIARY)
                {
                    self.tolerate(
                        item.span,
                        format!("`{}` is not allowed on a `pervertexEXT` input", item.text),
                    )?;
                }
                QualifierSet::PER_VERTEX
            }
            (Stage::Fragment, Storage::In) => QualifierSet::PER_PRIMITIVE,
            _ => QualifierSet::empty(),
        })
    }

    /// Checks the qualifiers of an input or output, or of a member of a block of them.
    pub(crate) fn in_out_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
    ) -> Checked<()> {
        let connection = Connection::of(self.unit.stage, storage);
        let interpolated = QualifierSet::INTERPOLATION | QualifierSet::AUXILIARY;
        let (own, location) = match connection {
            Connection::VertexInput => (QualifierSet::empty(), Feature::AttributeLocation),
            Connection::BetweenStages => {
                (interpolated | QualifierSet::ORIGIN, Feature::VaryingLocation)
            }
            Connection::FragmentOutput => {
                (QualifierSet::INDEX | QualifierSet::DEPTH, Feature::AttributeLocation)
            }
        };
        let mut common = QualifierSet::STORAGE
            | QualifierSet::PRECISION
            | QualifierSet::PRECISE
            | QualifierSet::INVARIANT
            | self.rate_qualifiers(written, storage)?;
        common.set(QualifierSet::NONUNIFORM, storage == Storage::In);
        let placed = QualifierSet::LOCATION
            | QualifierSet::COMPONENT
            | self.output_destination_qualifiers(storage);
        self.allow_only(written, common | placed | own, connection.description())?;
        self.require_if_written(written, QualifierSet::LOCATION, location)?;
        let is_sample = written.qualifiers.modifiers.contains(Modifiers::SAMPLE);
        let mut modern = QualifierSet::LOCATION | QualifierSet::INTERPOLATION;
        modern.set(QualifierSet::AUXILIARY, is_sample);
        if let Some(word @ (Word::Attribute | Word::Varying)) = written.storage
            && let Some(item) = written.find(modern)
        {
            let message = format!("`{}` needs `in` or `out`, not `{}`", item.text, word.name());
            return self.fail(item.span, message);
        }
        if let Some(item) = written.find(QualifierSet::INDEX) {
            let layout = written.qualifiers.layout;
            self.require(Feature::OutputIndex, item.span)?;
            self.ensure(layout.location.is_some(), item.span, "`index` needs a `location`")?;
            self.ensure(layout.index <= Some(1), item.span, "`index` must be 0 or 1")?;
        }
        self.check_patch(written, storage)?;
        written
            .find(QualifierSet::INVARIANT)
            .map_or(Ok(()), |item| self.check_invariant(storage, item.span))
    }

    pub(crate) fn check_patch(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
    ) -> Checked<()> {
        let is_patch = written.qualifiers.modifiers.contains(Modifiers::PATCH);
        let Some(item) = written.find(QualifierSet::AUXILIARY).filter(|_| is_patch) else {
            return Ok(());
        };
        let is_allowed = matches!(
            (self.unit.stage, storage),
            (Stage::TessControl, Storage::Out) | (Stage::TessEvaluation, Storage::In)
        );
        let message = "`patch` is only for what goes between the two tessellation shaders";
        self.ensure(is_allowed, item.span, message)?;
        self.refuse_interpolated_patch(written, Modifiers::PATCH)
    }

    /// `modifiers` are those of the declaration, or of its block.
    pub(crate) fn refuse_interpolated_patch(
        &mut self,
        written: &WrittenQualifiers,
        modifiers: Modifiers,
    ) -> Checked<()> {
        if !modifiers.contains(Modifiers::PATCH) {
            return Ok(());
        }
        self.allow_only(
            written,
            QualifierSet::INTERPOLATION.complement(),
            "what is declared `patch`",
        )
    }

    /// Completes the type and layout of an input or output of the shader's own, outside a block.
    pub(crate) fn in_out_variable(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        variable: &mut Field,
    ) -> Checked<()> {
        let Field { span, qualifiers, .. } = *variable;
        self.refuse_builtin_layout(written)?;
        let mut each_vertex = variable.ty;
        if self.is_per_vertex(storage, qualifiers.modifiers) {
            variable.ty = self.size_per_vertex(storage, qualifiers.modifiers, variable.ty, span)?;
            if let Type::Array { element, .. } = self.unit[variable.ty] {
                each_vertex = element;
            }
        }
        self.in_out_type(&mut variable.qualifiers, storage, each_vertex, false, span)?;
        self.check_component(qualifiers.layout, each_vertex, span)?;
        self.place_output(written, storage, &mut variable.qualifiers.layout, each_vertex, span)
    }

    pub(crate) fn refuse_builtin_layout(&mut self, written: &WrittenQualifiers) -> Checked<()> {
        let allowed = (QualifierSet::ORIGIN | QualifierSet::DEPTH).complement();
        self.allow_only(written, allowed, "a variable that is not builtin")
    }

    /// Checks the type that an input, an output or a member of a block has for each vertex.
    pub(crate) fn in_out_type(
        &mut self,
        qualifiers: &mut Qualifiers,
        storage: Storage,
        ty: TypeId,
        is_member: bool,
        span: Span,
    ) -> Checked<()> {
        let stage = self.unit.stage;
        let connection = Connection::of(stage, storage);
        let mut forbidden = connection.forbidden();
        forbidden.set(Contents::INTEGER, !self.has(Feature::Integers));
        if self.holds(ty, forbidden) {
            let (what, name) = (connection.description(), self.unit.type_name(ty));
            return self.fail(span, format!("{what} cannot have the type `{name}`"));
        }
        for &(contents, feature) in connection.gated() {
            if self.holds(ty, contents) {
                self.require(feature, span)?;
            }
        }
        if self.facts(ty).depth > 1 {
            let check = if is_member { Self::tolerate_without } else { Self::require };
            check(self, Feature::NestedVaryings, span)?;
        }
        if !self.holds(ty, Contents::INTEGER | Contents::WIDE)
            || qualifiers.interpolation == Some(Interpolation::Flat)
            || qualifiers.modifiers.contains(Modifiers::PER_VERTEX)
        {
            return Ok(());
        }
        let message = "integers and doubles between stages must be `flat`";
        match (stage, storage) {
            // It is not interpolated either way, but Vulkan wants that said.
            (Stage::Fragment, Storage::In)
                if qualifiers.modifiers.contains(Modifiers::PER_PRIMITIVE) =>
            {
                qualifiers.interpolation = Some(Interpolation::Flat);
                Ok(())
            }
            (Stage::Fragment, Storage::In) if is_member => {
                qualifiers.interpolation = Some(Interpolation::Flat);
                self.tolerate(span, message)
            }
            (Stage::Fragment, Storage::In) => self.fail(span, message),
            (Stage::Vertex, Storage::Out) => {
                self.expect(self.has(Feature::SmoothIntegerOutputs), span, message)
            }
            _ => Ok(()),
        }
    }
}
