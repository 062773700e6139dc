//! Layout qualifiers, and the declarations that have nothing but qualifiers.

use std::borrow::Cow;

use shakedown_syntax::tree::{self as syntax, Ident, QualifierWord as Word};
use shakedown_syntax::{Span, Stage};

use super::qualifier::{Item, Kinds, Written};
use super::{Checked, Checker};
use crate::features::Feature;
use crate::limits::{MAX_BINDINGS, MAX_LOCAL_INVOCATIONS, MAX_LOCAL_SIZE};
use crate::tree::{ExprKind, ImageFormat, MatrixOrder, Modifiers, Packing, Storage, Type, TypeId};

/// What a layout qualifier sets.
#[derive(Clone, Copy)]
enum Setting {
    Packing(Packing),
    MatrixOrder(MatrixOrder),
    Format(ImageFormat),
    /// One that takes a value, and where that goes.
    Number(Kinds, fn(&mut Written) -> &mut Option<u32>),
}

const SETTINGS: &[(&str, Setting)] = &[
    ("binding", Setting::Number(Kinds::BINDING, |to| &mut to.qualifiers.layout.binding)),
    ("location", Setting::Number(Kinds::LOCATION, |to| &mut to.qualifiers.layout.location)),
    ("index", Setting::Number(Kinds::INDEX, |to| &mut to.qualifiers.layout.index)),
    ("offset", Setting::Number(Kinds::OFFSET, |to| &mut to.qualifiers.layout.offset)),
    ("align", Setting::Number(Kinds::ALIGN, |to| &mut to.qualifiers.layout.align)),
    ("local_size_x", Setting::Number(Kinds::LOCAL_SIZE, |to| &mut to.local_size[0])),
    ("local_size_y", Setting::Number(Kinds::LOCAL_SIZE, |to| &mut to.local_size[1])),
    ("local_size_z", Setting::Number(Kinds::LOCAL_SIZE, |to| &mut to.local_size[2])),
    ("shared", Setting::Packing(Packing::Shared)),
    ("packed", Setting::Packing(Packing::Packed)),
    ("std140", Setting::Packing(Packing::Std140)),
    ("std430", Setting::Packing(Packing::Std430)),
    ("row_major", Setting::MatrixOrder(MatrixOrder::RowMajor)),
    ("column_major", Setting::MatrixOrder(MatrixOrder::ColumnMajor)),
];

/// How the names of the vertex and fragment layout qualifiers that are not supported yet begin.
const PENDING: &[&str] = &[
    "component",
    "xfb_",
    "origin_upper_left",
    "pixel_center_integer",
    "early_fragment_tests",
    "depth_",
    "blend_support",
];

impl Checker<'_> {
    pub(super) fn layout_item(
        &mut self,
        item: syntax::LayoutItem,
        written: &mut Written,
    ) -> Checked<()> {
        let span = item.name.span;
        let (text, setting) = self.layout_setting(item.name)?;
        let layout = &mut written.qualifiers.layout;
        let kind = match (setting, item.value) {
            (Setting::Number(kind, slot), Some(value)) => {
                let value = self.layout_value(value, kind, text)?;
                if slot(written).replace(value).is_some() {
                    self.require(Feature::RepeatedLayoutValue, span)?;
                }
                kind
            }
            (Setting::Number(..), None) => {
                return self.fail(span, format!("`{text}` needs a value"));
            }
            (_, Some(_)) => return self.fail(span, format!("`{text}` takes no value")),
            (Setting::Packing(packing), None) => {
                layout.packing = Some(packing);
                Kinds::PACKING
            }
            (Setting::MatrixOrder(order), None) => {
                layout.matrix_order = Some(order);
                Kinds::MATRIX_ORDER
            }
            (Setting::Format(format), None) => {
                layout.format = Some(format);
                Kinds::FORMAT
            }
        };
        written.add(Item { kind, text, span });
        Ok(())
    }

    fn layout_setting(&mut self, name: Ident) -> Checked<(&'static str, Setting)> {
        let mut text = Cow::from(self.unit.name(name.symbol));
        // Only GLSL ES minds the case of these names.
        if !self.unit.version.is_es() && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            text = text.to_ascii_lowercase().into();
        }
        if let Some(&entry) = SETTINGS.iter().find(|(known, _)| *known == text) {
            return Ok(entry);
        }
        if let Some(format) = ImageFormat::from_name(&text) {
            return Ok((format.name(), Setting::Format(format)));
        }
        let subject = format!("the layout qualifier `{text}`");
        let stage = self.unit.stage;
        if stage != Stage::Compute && PENDING.iter().any(|prefix| text.starts_with(prefix)) {
            return self.unsupported(name.span, subject);
        }
        self.fail(name.span, format!("{subject} does not exist in a {stage} shader"))
    }

    fn layout_value(&mut self, value: syntax::ExprId, kind: Kinds, text: &str) -> Checked<u32> {
        let span = self.tree[value].span;
        let (expr, number) = self.constant_integer(value, "a layout value")?;
        let Ok(number) = u32::try_from(number) else {
            return self.fail(span, format!("`{text}` cannot be negative"));
        };
        if !matches!(self.unit[expr].kind, ExprKind::Literal(_)) {
            self.require(Feature::LayoutExpression, span)?;
        }
        match kind {
            Kinds::BINDING => self.require(Feature::Binding, span)?,
            Kinds::INDEX => self.ensure(number <= 1, span, "`index` must be 0 or 1")?,
            Kinds::ALIGN => {
                self.ensure(number.is_power_of_two(), span, "`align` must be a power of two")?;
            }
            _ => {}
        }
        Ok(number)
    }

    /// Checks that a block or image, or an array of them, fits in the binding points.
    pub(super) fn limit_bindings(
        &mut self,
        first: Option<u32>,
        mut ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let mut count = 1;
        while let Type::Array { element, length } = self.unit[ty] {
            count *= u64::from(length.unwrap_or(1));
            ty = element;
        }
        if u64::from(first.unwrap_or(0)) + count <= MAX_BINDINGS {
            return Ok(());
        }
        self.fail(span, format!("this goes past the last of the {MAX_BINDINGS} binding points"))
    }

    /// `layout(...) in;`, `layout(...) uniform;` and the like.
    pub(super) fn default_layout(
        &mut self,
        qualifiers: syntax::List<syntax::Qualifier>,
        span: Span,
    ) -> Checked<()> {
        let written = self.qualifiers(qualifiers)?;
        self.ensure(self.scopes.is_global(), span, "a default layout must be at global scope")?;
        match written.storage {
            Some(Word::Uniform) => self.default_block_layout(&written, Storage::Uniform, span),
            Some(Word::Buffer) => self.default_block_layout(&written, Storage::Buffer, span),
            Some(Word::In) if self.unit.stage == Stage::Compute => self.local_size(&written, span),
            _ => self.allow(&written, Kinds::STORAGE, "a declaration with no type or name"),
        }
    }

    fn local_size(&mut self, written: &Written, span: Span) -> Checked<()> {
        self.allow(written, Kinds::STORAGE | Kinds::LOCAL_SIZE, "the input of a compute shader")?;
        if written.find(Kinds::LOCAL_SIZE).is_none() {
            return Ok(());
        }
        let size = written.local_size.map(|size| size.unwrap_or(1));
        // Set even if it is wrong, so that uses of `gl_WorkGroupSize` are not blamed too.
        let earlier = self.unit.local_size.replace(size);
        for ((size, limit), axis) in size.into_iter().zip(MAX_LOCAL_SIZE).zip(['x', 'y', 'z']) {
            if !(1..=limit).contains(&size) {
                return self.fail(span, format!("`local_size_{axis}` must be from 1 to {limit}"));
            }
        }
        if size.iter().product::<u32>() > MAX_LOCAL_INVOCATIONS {
            let limit = MAX_LOCAL_INVOCATIONS;
            return self.fail(span, format!("a work group may have at most {limit} invocations"));
        }
        let agrees = earlier.is_none_or(|earlier| earlier == size);
        self.ensure(agrees, span, "this local size differs from the one declared before")
    }

    /// `invariant a, b;` or `precise a, b;`
    pub(super) fn requalify(
        &mut self,
        qualifiers: syntax::List<syntax::Qualifier>,
        names: syntax::List<Ident>,
    ) -> Checked<()> {
        let written = self.qualifiers(qualifiers)?;
        self.allow(&written, Kinds::INVARIANT | Kinds::PRECISE, "an existing variable")?;
        let modifiers = written.qualifiers.modifiers;
        let results = self.each(&self.tree[names], |checker, name| {
            let variable = checker.named_variable(name)?;
            let is_here = checker.scopes.is_global() || checker.scopes.local(name.symbol).is_some();
            checker.ensure(is_here, name.span, "a variable must be qualified in its own scope")?;
            if modifiers.contains(Modifiers::INVARIANT) {
                checker.check_invariant(checker.unit[variable].storage, name.span)?;
            }
            if checker.is_used[variable.index()] {
                let text = checker.unit.name(name.symbol);
                return checker
                    .fail(name.span, format!("`{text}` must be qualified before its first use"));
            }
            checker.unit.variables[variable].qualifiers.modifiers |= modifiers;
            Ok(())
        });
        results.map(drop)
    }
}
