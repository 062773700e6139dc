//! Reads a list of qualifiers, and refuses those that a declaration does not take.

use bitflags::bitflags;
use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, QualifierKind, QualifierWord as Word};
use shakedown_typed_tree::{
    Interpolation, Memory, Modes, Modifiers, Primitive, Qualifiers, StageLayout,
};
use smallvec::SmallVec;

use crate::checker::{Checked, Checker};
use crate::features::Feature;

bitflags! {
    /// The classes of qualifier, for saying which ones a declaration takes.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct QualifierSet: u64 {
        // These are in the order that early versions demand.
        const PRECISE = 1;
        const INVARIANT = 1 << 1;
        const INTERPOLATION = 1 << 2;
        const AUXILIARY = 1 << 3;
        const CONST = 1 << 4;
        const STORAGE = 1 << 5;
        const PRECISION = 1 << 6;

        const MEMORY = 1 << 7;
        const LOCATION = 1 << 8;
        const INDEX = 1 << 9;
        const BINDING = 1 << 10;
        const OFFSET = 1 << 11;
        const ALIGN = 1 << 12;
        const PACKING = 1 << 13;
        const MATRIX_ORDER = 1 << 14;
        const FORMAT = 1 << 15;
        const LOCAL_SIZE = 1 << 16;
        const SUBROUTINE = 1 << 17;
        const COMPONENT = 1 << 18;
        const STREAM = 1 << 19;
        const XFB_BUFFER = 1 << 20;
        const XFB_OFFSET = 1 << 21;
        const XFB_STRIDE = 1 << 22;
        const PRIMITIVE = 1 << 23;
        const MAX_VERTICES = 1 << 24;
        const INVOCATIONS = 1 << 25;
        const VERTICES = 1 << 26;
        const SPACING = 1 << 27;
        const WINDING = 1 << 28;
        const POINT_MODE = 1 << 29;
        const EARLY_TESTS = 1 << 30;
        const ORIGIN = 1 << 31;
        const DEPTH = 1 << 32;
        const BLEND = 1 << 33;
        const SET = 1 << 34;
        const PUSH_CONSTANT = 1 << 35;
        const CONSTANT_ID = 1 << 36;
        const ATTACHMENT = 1 << 37;
        const MAX_PRIMITIVES = 1 << 38;
        const SHADER_RECORD = 1 << 39;
        const REFERENCE = 1 << 40;
        const REFERENCE_ALIGN = 1 << 41;
        const NONUNIFORM = 1 << 42;
        const PER_PRIMITIVE = 1 << 43;
        const PER_VERTEX = 1 << 44;
        const DERIVATIVE_GROUP = 1 << 45;
        const INTERLOCK = 1 << 46;
        const QUADS = 1 << 47;
        const PRIMITIVE_CULLING = 1 << 48;

        const FEEDBACK = Self::XFB_BUFFER.bits() | Self::XFB_OFFSET.bits() | Self::XFB_STRIDE.bits();
    }
}

/// One qualifier as it is written.
#[derive(Clone, Copy)]
pub(crate) struct OneQualifier {
    pub(crate) kind: QualifierSet,
    pub(crate) text: &'static str,
    pub(crate) span: Span,
}

/// The qualifiers of one declaration, before anything is inherited.
#[derive(Default)]
pub(crate) struct WrittenQualifiers {
    /// The storage or parameter qualifier, other than `const`.
    pub(crate) storage: Option<Word>,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) local_size: [Option<u32>; 3],
    pub(crate) local_size_ids: [Option<u32>; 3],
    pub(crate) reference_align: Option<u32>,
    pub(crate) xfb_stride: Option<u32>,
    /// Whether it is that of the input or of the output depends on `storage`.
    pub(crate) primitive: Option<Primitive>,
    /// The other qualifiers of the whole stage.
    pub(crate) stage: StageLayout,
    items: SmallVec<[OneQualifier; 4]>,
    kinds: QualifierSet,
}

impl WrittenQualifiers {
    pub(crate) fn add(&mut self, item: OneQualifier) {
        self.kinds |= item.kind;
        self.items.push(item);
    }

    /// The first qualifier of any of `kinds`.
    pub(crate) fn find(&self, kinds: QualifierSet) -> Option<OneQualifier> {
        let kinds = self.kinds & kinds;
        if kinds.is_empty() {
            return None;
        }
        self.items.iter().copied().find(|item| kinds.contains(item.kind))
    }

    /// Whether a qualifier of any of `kinds` is written.
    pub(crate) fn has(&self, kinds: QualifierSet) -> bool {
        self.kinds.intersects(kinds)
    }

    pub(crate) fn is_const(&self) -> bool {
        self.has(QualifierSet::CONST)
    }

    /// Counts the memory qualifiers as not written, and keeps the effect of those that are `kept`.
    pub(super) fn drop_memory(&mut self, kept: Memory) {
        self.kinds -= QualifierSet::MEMORY;
        self.qualifiers.memory &= kept;
    }

    /// Counts the precision as not written, and gives it.
    pub(crate) fn take_precision(&mut self) -> Option<OneQualifier> {
        let item = self.find(QualifierSet::PRECISION)?;
        self.kinds -= QualifierSet::PRECISION;
        self.qualifiers.precision = None;
        Some(item)
    }

    /// Records `word`, and gives its class.
    fn apply(&mut self, word: Word) -> QualifierSet {
        enum Effect {
            Storage,
            Modifier(Modifiers, QualifierSet),
            Interpolate(Interpolation),
            Access(Memory),
        }
        let effect = match word {
            Word::In | Word::Out | Word::InOut | Word::Attribute | Word::Varying => Effect::Storage,
            Word::Uniform | Word::Buffer | Word::Shared => Effect::Storage,
            Word::RayPayload | Word::IncomingRayPayload | Word::HitAttribute => Effect::Storage,
            Word::CallableData | Word::IncomingCallableData | Word::TaskPayload => Effect::Storage,
            Word::NonUniform => Effect::Modifier(Modifiers::NONUNIFORM, QualifierSet::NONUNIFORM),
            Word::PerVertex => Effect::Modifier(Modifiers::PER_VERTEX, QualifierSet::PER_VERTEX),
            Word::PerPrimitive => {
                Effect::Modifier(Modifiers::PER_PRIMITIVE, QualifierSet::PER_PRIMITIVE)
            }
            Word::Const => Effect::Modifier(Modifiers::CONST, QualifierSet::CONST),
            Word::Centroid => Effect::Modifier(Modifiers::CENTROID, QualifierSet::AUXILIARY),
            Word::Sample => Effect::Modifier(Modifiers::SAMPLE, QualifierSet::AUXILIARY),
            Word::Patch => Effect::Modifier(Modifiers::PATCH, QualifierSet::AUXILIARY),
            Word::Invariant => Effect::Modifier(Modifiers::INVARIANT, QualifierSet::INVARIANT),
            Word::Precise => Effect::Modifier(Modifiers::PRECISE, QualifierSet::PRECISE),
            Word::Smooth => Effect::Interpolate(Interpolation::Smooth),
            Word::Flat => Effect::Interpolate(Interpolation::Flat),
            Word::NoPerspective => Effect::Interpolate(Interpolation::NoPerspective),
            Word::Coherent => Effect::Access(Memory::COHERENT),
            Word::DeviceCoherent => Effect::Access(Memory::DEVICE_COHERENT),
            Word::QueueFamilyCoherent => Effect::Access(Memory::QUEUE_FAMILY_COHERENT),
            Word::WorkgroupCoherent => Effect::Access(Memory::WORKGROUP_COHERENT),
            Word::SubgroupCoherent => Effect::Access(Memory::SUBGROUP_COHERENT),
            Word::ShaderCallCoherent => Effect::Access(Memory::SHADER_CALL_COHERENT),
            Word::NonPrivate => Effect::Access(Memory::NONPRIVATE),
            Word::Volatile => Effect::Access(Memory::VOLATILE),
            Word::Restrict => Effect::Access(Memory::RESTRICT),
            Word::ReadOnly => Effect::Access(Memory::READONLY),
            Word::WriteOnly => Effect::Access(Memory::WRITEONLY),
        };
        match effect {
            Effect::Storage => {
                self.storage = Some(word);
                QualifierSet::STORAGE
            }
            Effect::Modifier(modifier, kind) => {
                self.qualifiers.modifiers |= modifier;
                kind
            }
            Effect::Interpolate(interpolation) => {
                self.qualifiers.interpolation = Some(interpolation);
                QualifierSet::INTERPOLATION
            }
            Effect::Access(memory) => {
                self.qualifiers.memory |= memory;
                QualifierSet::MEMORY
            }
        }
    }
}

impl Checker<'_> {
    pub(crate) fn qualifiers(
        &mut self,
        list: syntax::List<syntax::Qualifier>,
    ) -> Checked<WrittenQualifiers> {
        let mut written = WrittenQualifiers::default();
        let mut has_layout = false;
        for &syntax::Qualifier { kind, span } in &self.tree[list] {
            let (kind, text) = match kind {
                QualifierKind::Word(word) => (written.apply(word), word.name()),
                QualifierKind::Precision(precision) => {
                    written.qualifiers.precision = Some(precision);
                    (QualifierSet::PRECISION, precision.name())
                }
                QualifierKind::Layout(items) => {
                    if has_layout {
                        self.require(Feature::RepeatedLayout, span)?;
                    }
                    has_layout = true;
                    self.check_order(&written, QualifierSet::INTERPOLATION, span)?;
                    self.check_each(&self.tree[items], |checker, item| {
                        checker.layout_item(item, &mut written)
                    })?;
                    continue;
                }
                QualifierKind::Subroutine(_) => {
                    self.require_opengl("a subroutine", span)?;
                    (QualifierSet::SUBROUTINE, "subroutine")
                }
            };
            if kind != QualifierSet::MEMORY {
                if let Some(earlier) = written.find(kind) {
                    let message = format!("`{text}` cannot follow `{}`", earlier.text);
                    if !matches!((earlier.text, text), ("in", "out") | ("out", "in")) {
                        return self.fail(span, message);
                    }
                    self.tolerate(span, message)?;
                    written.storage = Some(Word::InOut);
                }
                if kind.bits() < QualifierSet::MEMORY.bits() {
                    self.check_order(&written, kind, span)?;
                }
            }
            written.add(OneQualifier { kind, text, span });
        }
        if let Some(item) = written.find(QualifierSet::MEMORY) {
            self.note_memory_qualifiers(written.qualifiers.memory, item.span)?;
        }
        if written.kinds.contains(QualifierSet::PRECISE) {
            self.unit.layout.modes |= Modes::PRECISE;
        }
        Ok(written)
    }

    /// Checks that no class that early versions put after `kind` has been written yet.
    fn check_order(
        &mut self,
        written: &WrittenQualifiers,
        kind: QualifierSet,
        span: Span,
    ) -> Checked<()> {
        let later =
            QualifierSet::from_bits_retain(QualifierSet::MEMORY.bits() - (kind.bits() << 1));
        if written.kinds.intersects(later) {
            self.require(Feature::AnyQualifierOrder, span)
        } else {
            Ok(())
        }
    }

    /// Refuses any qualifier that is not of the `allowed` kinds on `what`.
    pub(crate) fn allow_only(
        &mut self,
        written: &WrittenQualifiers,
        allowed: QualifierSet,
        what: &str,
    ) -> Checked<()> {
        match written.find(allowed.complement()) {
            Some(item) => self.fail(item.span, format!("`{}` is not allowed on {what}", item.text)),
            None => Ok(()),
        }
    }

    /// Requires `feature` if a qualifier of `kinds` is written.
    pub(crate) fn require_if_written(
        &mut self,
        written: &WrittenQualifiers,
        kinds: QualifierSet,
        feature: Feature,
    ) -> Checked<()> {
        written.find(kinds).map_or(Ok(()), |item| self.require(feature, item.span))
    }
}
