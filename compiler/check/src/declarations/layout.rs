//! Reads the contents of `layout(...)`.

use std::borrow::Cow;

use shakedown_ir::limits::MAX_XFB_COMPONENTS;
use shakedown_language::XFB_BUFFERS;
use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{ExprKind, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::layout_word::Word;
use crate::declarations::qualifier::{OneQualifier, QualifierSet, WrittenQualifiers};
use crate::features::Feature::{self, *};
use crate::limits::{
    MAX_BINDINGS, MAX_DESCRIPTOR_SETS, MAX_GEOMETRY_INVOCATIONS, MAX_GEOMETRY_VERTICES,
    MAX_LOCAL_SIZE, MAX_MESH_PRIMITIVES, MAX_PATCH_VERTICES, MAX_SET_BINDINGS, MAX_STREAMS,
};

/// A layout qualifier that takes a value.
struct NumberQualifier {
    name: &'static str,
    kind: QualifierSet,
    feature: Feature,
    least: u32,
    most: u32,
    slot: fn(&mut WrittenQualifiers) -> &mut Option<u32>,
}

macro_rules! numbers {
    ($($name:ident $kind:ident $feature:ident $least:literal..=$most:expr => [$($slot:tt)+];)*) => {
        const NUMBERS: &[NumberQualifier] = &[$(NumberQualifier {
            name: stringify!($name),
            kind: QualifierSet::$kind,
            feature: $feature,
            least: $least,
            most: $most,
            slot: |written| &mut written.$($slot)+,
        },)*];
    };
}

const ANY: u32 = u32::MAX;
const LAST_BUFFER: u32 = XFB_BUFFERS as u32 - 1;

// Where a row says `Always`, the feature depends on what is declared.
numbers! {
    set SET Vulkan 0..=MAX_DESCRIPTOR_SETS - 1 => [qualifiers.layout.set];
    binding BINDING Binding 0..=ANY => [qualifiers.layout.binding];
    location LOCATION Always 0..=ANY => [qualifiers.layout.location];
    component COMPONENT EnhancedLayouts 0..=3 => [qualifiers.layout.component];
    index INDEX Always 0..=ANY => [qualifiers.layout.index];
    offset OFFSET Always 0..=ANY => [qualifiers.layout.offset];
    align ALIGN Always 0..=ANY => [qualifiers.layout.align];
    stream STREAM Streams 0..=MAX_STREAMS - 1 => [qualifiers.layout.stream];
    xfb_buffer XFB_BUFFER EnhancedLayouts 0..=LAST_BUFFER => [qualifiers.layout.xfb_buffer];
    xfb_offset XFB_OFFSET EnhancedLayouts 0..=ANY => [qualifiers.layout.xfb_offset];
    xfb_stride XFB_STRIDE EnhancedLayouts 0..=4 * MAX_XFB_COMPONENTS => [xfb_stride];
    local_size_x LOCAL_SIZE Always 1..=MAX_LOCAL_SIZE[0] => [local_size[0]];
    local_size_y LOCAL_SIZE Always 1..=MAX_LOCAL_SIZE[1] => [local_size[1]];
    local_size_z LOCAL_SIZE Always 1..=MAX_LOCAL_SIZE[2] => [local_size[2]];
    local_size_x_id LOCAL_SIZE Vulkan 0..=ANY => [local_size_ids[0]];
    local_size_y_id LOCAL_SIZE Vulkan 0..=ANY => [local_size_ids[1]];
    local_size_z_id LOCAL_SIZE Vulkan 0..=ANY => [local_size_ids[2]];
    constant_id CONSTANT_ID Vulkan 0..=ANY => [qualifiers.layout.constant_id];
    input_attachment_index ATTACHMENT Vulkan 0..=ANY => [qualifiers.layout.input_attachment_index];
    buffer_reference_align REFERENCE_ALIGN BufferReferences 0..=ANY => [reference_align];
    max_primitives MAX_PRIMITIVES MeshStages 0..=MAX_MESH_PRIMITIVES => [stage.max_primitives];
    max_vertices MAX_VERTICES Always 0..=MAX_GEOMETRY_VERTICES => [stage.max_vertices];
    invocations INVOCATIONS Invocations 1..=MAX_GEOMETRY_INVOCATIONS => [stage.invocations];
    vertices VERTICES Always 1..=MAX_PATCH_VERTICES => [stage.vertices];
}

/// The classes of word in which a later one does not override an earlier one.
const EXCLUSIVE: QualifierSet = QualifierSet::PRIMITIVE
    .union(QualifierSet::SPACING)
    .union(QualifierSet::WINDING)
    .union(QualifierSet::DEPTH);

impl Checker<'_> {
    pub(crate) fn layout_item(
        &mut self,
        item: syntax::LayoutItem,
        written: &mut WrittenQualifiers,
    ) -> Checked<()> {
        let Ident { symbol, span } = item.name;
        let mut text = Cow::from(self.unit.name(symbol));
        if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            text = text.to_ascii_lowercase().into();
        }
        let number = NUMBERS.iter().find(|number| number.name == text);
        let word = if number.is_none() { Word::find(&text) } else { None };
        let (text, kind) = match (number, word, item.value) {
            (Some(number), _, Some(value)) => {
                self.require_for(number.feature, span, |_| format!("`{}`", number.name))?;
                let value = self.layout_value(value, number)?;
                if (number.slot)(written).replace(value).is_some() {
                    self.require(RepeatedLayoutValue, span)?;
                }
                (number.name, number.kind)
            }
            (_, Some((text, word)), None) => (text, self.layout_word(text, word, span, written)?),
            (Some(_), _, None) => return self.fail(span, format!("`{text}` needs a value")),
            (_, Some(_), Some(_)) => return self.fail(span, format!("`{text}` takes no value")),
            (None, None, _) => {
                let text = self.unit.name(symbol);
                return self.fail(span, format!("the layout qualifier `{text}` does not exist"));
            }
        };
        if self.unit.version.is_es() && self.unit.name(symbol) != text {
            self.tolerate(span, format!("GLSL ES minds the case of `{text}`"))?;
        }
        written.add(OneQualifier { kind, text, span });
        Ok(())
    }

    fn layout_word(
        &mut self,
        text: &str,
        word: Word,
        span: Span,
        written: &mut WrittenQualifiers,
    ) -> Checked<QualifierSet> {
        let (kind, feature) = word.apply(written);
        self.require_for(feature, span, |_| format!("`{text}`"))?;
        match written.find(kind & EXCLUSIVE) {
            Some(earlier) if earlier.text != text => {
                return self.fail(span, format!("`{text}` contradicts `{}`", earlier.text));
            }
            Some(_) if self.unit.stage != Stage::TessEvaluation => {
                self.require_for(RepeatedLayoutValue, span, |_| format!("a second `{text}`"))?;
            }
            _ => {}
        }
        Ok(kind)
    }

    fn layout_value(&mut self, value: syntax::ExprId, number: &NumberQualifier) -> Checked<u32> {
        let (span, &NumberQualifier { name, least, most, .. }) = (self.tree[value].span, number);
        let (expr, value) = self.constant_integer(value, "a layout value")?;
        let value = match u32::try_from(value) {
            Ok(value) if (least..=most).contains(&value) => value,
            Err(_) => return self.fail(span, format!("`{name}` cannot be negative")),
            Ok(_) => return self.fail(span, format!("`{name}` must be from {least} to {most}")),
        };
        if !matches!(self.unit[expr].kind, ExprKind::Literal(_)) {
            self.require(LayoutExpression, span)?;
        }
        let is_alignment =
            number.kind.intersects(QualifierSet::ALIGN | QualifierSet::REFERENCE_ALIGN);
        if is_alignment && !value.is_power_of_two() {
            return self.fail(span, format!("`{name}` must be a power of two"));
        }
        Ok(value)
    }

    /// Checks that a block or image, or an array of them, fits in the binding points.
    pub(crate) fn limit_bindings(
        &mut self,
        first: Option<u32>,
        mut ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let limit = if self.is_vulkan() { MAX_SET_BINDINGS } else { MAX_BINDINGS };
        let mut count = 1;
        while let Type::Array { element, length } = self.unit[ty]
            && !self.is_vulkan()
        {
            count *= u64::from(length.unwrap_or(1));
            ty = element;
        }
        if u64::from(first.unwrap_or(0)) + count <= limit {
            return Ok(());
        }
        self.fail(span, format!("this goes past the last of the {limit} binding points"))
    }
}
