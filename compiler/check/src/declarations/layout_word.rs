//! The layout qualifiers that take no value.

use shakedown_typed_tree::{
    DepthLayout, ImageFormat, MatrixOrder, Modes, Packing, Primitive, Spacing, Winding,
};

use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature::{self, *};

/// What a layout qualifier with no value sets.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Packing(Packing),
    MatrixOrder(MatrixOrder),
    Format(ImageFormat),
    Primitive(Primitive),
    Spacing(Spacing),
    Winding(Winding),
    Depth(DepthLayout),
    Mode(Modes, QualifierSet, Feature),
    PushConstant,
    /// Its class says all.
    Marker(QualifierSet, Feature),
}

const fn interlock(mode: Modes) -> Word {
    Word::Mode(mode, QualifierSet::INTERLOCK, Interlock)
}

const fn derivative_group(mode: Modes) -> Word {
    Word::Mode(mode, QualifierSet::DERIVATIVE_GROUP, ComputeDerivatives)
}

const BLEND: Word = Word::Mode(Modes::BLEND_SUPPORT, QualifierSet::BLEND, AdvancedBlending);

/// The words that no enum of the tree names.
const WORDS: &[(&str, Word)] = &[
    ("push_constant", Word::PushConstant),
    ("buffer_reference", Word::Marker(QualifierSet::REFERENCE, BufferReferences)),
    ("shaderRecordEXT", Word::Marker(QualifierSet::SHADER_RECORD, RayTracing)),
    (
        "primitive_culling",
        Word::Mode(Modes::PRIMITIVE_CULLING, QualifierSet::PRIMITIVE_CULLING, PrimitiveCulling),
    ),
    (
        "post_depth_coverage",
        Word::Mode(Modes::POST_DEPTH_COVERAGE, QualifierSet::EARLY_TESTS, PostDepthCoverage),
    ),
    ("quad_derivatives", Word::Mode(Modes::QUAD_DERIVATIVES, QualifierSet::QUADS, QuadControl)),
    ("full_quads", Word::Mode(Modes::FULL_QUADS, QualifierSet::QUADS, QuadControl)),
    ("derivative_group_quadsKHR", derivative_group(Modes::DERIVATIVE_GROUP_QUADS)),
    ("derivative_group_linearKHR", derivative_group(Modes::DERIVATIVE_GROUP_LINEAR)),
    ("pixel_interlock_ordered", interlock(Modes::PIXEL_INTERLOCK_ORDERED)),
    ("pixel_interlock_unordered", interlock(Modes::PIXEL_INTERLOCK_UNORDERED)),
    ("sample_interlock_ordered", interlock(Modes::SAMPLE_INTERLOCK_ORDERED)),
    ("sample_interlock_unordered", interlock(Modes::SAMPLE_INTERLOCK_UNORDERED)),
    ("row_major", Word::MatrixOrder(MatrixOrder::RowMajor)),
    ("column_major", Word::MatrixOrder(MatrixOrder::ColumnMajor)),
    ("point_mode", Word::Mode(Modes::POINT_MODE, QualifierSet::POINT_MODE, Always)),
    (
        "early_fragment_tests",
        Word::Mode(Modes::EARLY_FRAGMENT_TESTS, QualifierSet::EARLY_TESTS, Images),
    ),
    (
        "origin_upper_left",
        Word::Mode(Modes::ORIGIN_UPPER_LEFT, QualifierSet::ORIGIN, FragCoordLayout),
    ),
    (
        "pixel_center_integer",
        Word::Mode(Modes::PIXEL_CENTER_INTEGER, QualifierSet::ORIGIN, FragCoordLayout),
    ),
    ("blend_support_multiply", BLEND),
    ("blend_support_screen", BLEND),
    ("blend_support_overlay", BLEND),
    ("blend_support_darken", BLEND),
    ("blend_support_lighten", BLEND),
    ("blend_support_colordodge", BLEND),
    ("blend_support_colorburn", BLEND),
    ("blend_support_hardlight", BLEND),
    ("blend_support_softlight", BLEND),
    ("blend_support_difference", BLEND),
    ("blend_support_exclusion", BLEND),
    ("blend_support_hsl_hue", BLEND),
    ("blend_support_hsl_saturation", BLEND),
    ("blend_support_hsl_color", BLEND),
    ("blend_support_hsl_luminosity", BLEND),
    ("blend_support_all_equations", BLEND),
];

impl Word {
    /// `text` is in lower case.
    pub(super) fn find(text: &str) -> Option<(&'static str, Self)> {
        (WORDS.iter().copied().find(|word| word.0.eq_ignore_ascii_case(text)))
            .or_else(|| Packing::from_name(text).map(|it| (it.name(), Self::Packing(it))))
            .or_else(|| ImageFormat::from_name(text).map(|it| (it.name(), Self::Format(it))))
            .or_else(|| Primitive::from_name(text).map(|it| (it.name(), Self::Primitive(it))))
            .or_else(|| Spacing::from_name(text).map(|it| (it.name(), Self::Spacing(it))))
            .or_else(|| Winding::from_name(text).map(|it| (it.name(), Self::Winding(it))))
            .or_else(|| DepthLayout::from_name(text).map(|it| (it.name(), Self::Depth(it))))
    }

    /// Records the word, and gives its class and what provides it.
    pub(super) fn apply(self, written: &mut WrittenQualifiers) -> (QualifierSet, Feature) {
        fn set<T>(slot: &mut Option<T>, value: T, kind: QualifierSet) -> (QualifierSet, Feature) {
            *slot = Some(value);
            (kind, Always)
        }
        let (layout, stage) = (&mut written.qualifiers.layout, &mut written.stage);
        match self {
            Self::Packing(packing @ (Packing::Shared | Packing::Packed)) => {
                layout.packing = Some(packing);
                (QualifierSet::PACKING, OpenGl)
            }
            Self::Packing(Packing::Scalar) => {
                layout.packing = Some(Packing::Scalar);
                (QualifierSet::PACKING, ScalarLayout)
            }
            Self::Marker(kind, feature) => (kind, feature),
            Self::PushConstant => {
                layout.is_push_constant = true;
                (QualifierSet::PUSH_CONSTANT, Vulkan)
            }
            Self::Packing(packing) => set(&mut layout.packing, packing, QualifierSet::PACKING),
            Self::MatrixOrder(order) => {
                set(&mut layout.matrix_order, order, QualifierSet::MATRIX_ORDER)
            }
            Self::Format(format) => set(&mut layout.format, format, QualifierSet::FORMAT),
            Self::Primitive(primitive) => {
                set(&mut written.primitive, primitive, QualifierSet::PRIMITIVE)
            }
            Self::Spacing(spacing) => set(&mut stage.spacing, spacing, QualifierSet::SPACING),
            Self::Winding(winding) => set(&mut stage.winding, winding, QualifierSet::WINDING),
            Self::Depth(depth) => {
                stage.depth = Some(depth);
                (QualifierSet::DEPTH, DepthLayouts)
            }
            Self::Mode(mode, kind, feature) => {
                stage.modes |= mode;
                (kind, feature)
            }
        }
    }
}
