//! Declarations that have nothing but qualifiers, such as `layout(triangles) in;`.

use shakedown_syntax::tree::{self as syntax, QualifierWord as Word};
use shakedown_syntax::{Extension, Span, Stage};
use shakedown_typed_tree::{Modes, Primitive, StageLayout, Storage};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;

/// The modes of which a stage has at most one.
const RIVALS: [(QualifierSet, Modes); 2] = [
    (
        QualifierSet::DERIVATIVE_GROUP,
        Modes::DERIVATIVE_GROUP_QUADS.union(Modes::DERIVATIVE_GROUP_LINEAR),
    ),
    (
        QualifierSet::INTERLOCK,
        Modes::PIXEL_INTERLOCK_ORDERED
            .union(Modes::PIXEL_INTERLOCK_UNORDERED)
            .union(Modes::SAMPLE_INTERLOCK_ORDERED)
            .union(Modes::SAMPLE_INTERLOCK_UNORDERED),
    ),
];

/// What `in` or `out` alone may be qualified with.
fn allowed(stage: Stage, storage: Storage) -> QualifierSet {
    let feedback = QualifierSet::XFB_BUFFER | QualifierSet::XFB_STRIDE;
    match (stage, storage) {
        (Stage::Vertex | Stage::TessEvaluation, Storage::Out) => feedback,
        (Stage::TessControl, Storage::Out) => feedback | QualifierSet::VERTICES,
        (Stage::TessEvaluation, _) => {
            QualifierSet::PRIMITIVE
                | QualifierSet::SPACING
                | QualifierSet::WINDING
                | QualifierSet::POINT_MODE
        }
        (Stage::Geometry, Storage::In) => QualifierSet::PRIMITIVE | QualifierSet::INVOCATIONS,
        (Stage::Geometry, _) => {
            feedback | QualifierSet::PRIMITIVE | QualifierSet::MAX_VERTICES | QualifierSet::STREAM
        }
        (Stage::Fragment, Storage::In) => {
            QualifierSet::EARLY_TESTS | QualifierSet::INTERLOCK | QualifierSet::QUADS
        }
        (Stage::Fragment, _) => QualifierSet::BLEND,
        (Stage::Compute | Stage::Task | Stage::Mesh, Storage::In) => {
            QualifierSet::LOCAL_SIZE | QualifierSet::DERIVATIVE_GROUP
        }
        (Stage::Mesh, _) => {
            QualifierSet::PRIMITIVE | QualifierSet::MAX_VERTICES | QualifierSet::MAX_PRIMITIVES
        }
        _ => QualifierSet::empty(),
    }
}

fn takes(stage: Stage, storage: Storage, primitive: Primitive) -> bool {
    use Primitive::*;
    match (stage, storage) {
        (Stage::Geometry, Storage::In) => primitive.input_vertices().is_some(),
        (Stage::Geometry, _) => matches!(primitive, Points | LineStrip | TriangleStrip),
        (Stage::Mesh, _) => matches!(primitive, Points | Lines | Triangles),
        _ => matches!(primitive, Triangles | Quads | Isolines),
    }
}

/// Keeps the first value that is given, and tells whether `new` agrees with it.
pub(crate) fn set_or_agree<T: Copy + PartialEq>(known: &mut Option<T>, new: Option<T>) -> bool {
    new.is_none_or(|new| *known.get_or_insert(new) == new)
}

impl Checker<'_> {
    pub(crate) fn default_layout(
        &mut self,
        qualifiers: syntax::List<syntax::Qualifier>,
        span: Span,
    ) -> Checked<()> {
        let written = self.qualifiers(qualifiers)?;
        self.ensure(self.scopes.is_global(), span, "a default layout must be at global scope")?;
        match written.storage {
            Some(Word::Uniform) => self.default_block_layout(&written, Storage::Uniform, span),
            Some(Word::Buffer) => self.default_block_layout(&written, Storage::Buffer, span),
            Some(Word::In) => self.stage_layout(&written, Storage::In, span),
            Some(Word::Out) => self.stage_layout(&written, Storage::Out, span),
            Some(Word::Shared) if self.has(Feature::SharedBlocks) => {
                self.default_block_layout(&written, Storage::Shared, span)
            }
            _ => {
                let allowed = QualifierSet::STORAGE | QualifierSet::PRIMITIVE_CULLING;
                self.allow_only(&written, allowed, "a declaration with no type or name")?;
                self.add_modes(&written)
            }
        }
    }

    fn stage_layout(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        span: Span,
    ) -> Checked<()> {
        let stage = self.unit.stage;
        self.require(Feature::InOut, span)?;
        let mut kinds = QualifierSet::STORAGE | allowed(stage, storage);
        if written.primitive.is_some_and(|primitive| !takes(stage, storage, primitive)) {
            kinds -= QualifierSet::PRIMITIVE;
        }
        if written.find(kinds.complement()).is_some() {
            let side = if storage == Storage::In { "input" } else { "output" };
            self.allow_only(written, kinds, &format!("the {side} of a {stage} shader"))?;
        }
        self.add_modes(written)?;
        let is_empty =
            [written.stage.max_vertices, written.stage.max_primitives].contains(&Some(0));
        self.ensure(
            stage != Stage::Mesh || !is_empty,
            span,
            "the limits of a mesh must be positive",
        )?;
        if written.has(QualifierSet::LOCAL_SIZE) {
            return self.local_size(written, span);
        }
        let before = self.unit.layout;
        let (known, new) = (&mut self.unit.layout, &written.stage);
        let primitive = match storage {
            Storage::In => &mut known.input_primitive,
            _ => &mut known.output_primitive,
        };
        let agreements = [
            (QualifierSet::PRIMITIVE, set_or_agree(primitive, written.primitive)),
            (QualifierSet::MAX_VERTICES, set_or_agree(&mut known.max_vertices, new.max_vertices)),
            (
                QualifierSet::MAX_PRIMITIVES,
                set_or_agree(&mut known.max_primitives, new.max_primitives),
            ),
            (QualifierSet::INVOCATIONS, set_or_agree(&mut known.invocations, new.invocations)),
            (QualifierSet::VERTICES, set_or_agree(&mut known.vertices, new.vertices)),
            (QualifierSet::SPACING, set_or_agree(&mut known.spacing, new.spacing)),
            (QualifierSet::WINDING, set_or_agree(&mut known.winding, new.winding)),
        ];
        let conflicts = agreements.into_iter().filter(|it| !it.1).map(|it| it.0).collect();
        self.refuse_contradiction(written, conflicts)?;
        let counts =
            |it: StageLayout| (it.input_primitive, it.vertices, it.max_vertices, it.max_primitives);
        if counts(self.unit.layout) != counts(before) {
            self.size_earlier_arrays(storage, span)?;
        }
        self.default_output_layout(written, span)
    }

    /// The extension of ARB for `post_depth_coverage` implies early tests; that of EXT demands them.
    pub(crate) fn finish_depth_coverage(&mut self) {
        let modes = &mut self.unit.layout.modes;
        if !modes.contains(Modes::POST_DEPTH_COVERAGE) {
            return;
        }
        if self.extensions.enabled.contains(Extension::ArbPostDepthCoverage) {
            *modes |= Modes::EARLY_FRAGMENT_TESTS;
        } else if let Some(main) =
            self.unit.main.filter(|_| !modes.contains(Modes::EARLY_FRAGMENT_TESTS))
        {
            let message =
                "this shader has `post_depth_coverage`, and so needs `early_fragment_tests`";
            self.diagnostics.error(self.unit[main].span, message);
        }
    }

    /// Adds modes to the stage, of which some exclude each other.
    fn add_modes(&mut self, written: &WrittenQualifiers) -> Checked<()> {
        let known = &mut self.unit.layout.modes;
        *known |= written.stage.modes;
        let is_contested = |&(_, modes): &(_, Modes)| (*known & modes).bits().count_ones() > 1;
        let contested = RIVALS.into_iter().filter(is_contested).map(|(kind, _)| kind).collect();
        self.refuse_contradiction(written, contested)
    }

    fn refuse_contradiction(
        &mut self,
        written: &WrittenQualifiers,
        kinds: QualifierSet,
    ) -> Checked<()> {
        let Some(item) = written.find(kinds) else { return Ok(()) };
        self.fail(item.span, format!("`{}` contradicts an earlier layout", item.text))
    }
}
