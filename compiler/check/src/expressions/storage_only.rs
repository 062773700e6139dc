//! The 8- and 16-bit types, where a shader may store them but not compute with them.
//!
//! Such a value can be loaded, stored, and converted by a constructor.

use shakedown_syntax::Span;
use shakedown_typed_tree::{Expr, ExprId, Scalar, TypeId};

use crate::checker::{Checked, Checker};
use crate::features::Feature;
use crate::types::facts::Contents;

const SMALL: [(Contents, Feature); 3] = [
    (Contents::SMALL_INT8, Feature::Int8),
    (Contents::SMALL_INT16, Feature::Int16),
    (Contents::FLOAT16, Feature::Float16),
];

impl Checker<'_> {
    /// Checks that the shader may compute with all that `ty` holds.
    #[inline]
    pub(crate) fn require_arithmetic(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        self.check_small_types(ty, span, Self::require)
    }

    /// Like [`Self::require_arithmetic`], where glslang does not ask.
    #[inline]
    pub(crate) fn expect_arithmetic(&mut self, ty: TypeId, span: Span) -> Checked<()> {
        self.check_small_types(ty, span, Self::tolerate_without)
    }

    /// Checks a conversion of `expr`. What is only stored becomes only a number of its own kind.
    #[inline]
    pub(super) fn check_convertible(&mut self, expr: ExprId, to: Scalar) -> Checked<()> {
        let Expr { ty, span, .. } = self.unit[expr];
        let changes_kind =
            |from: Scalar| to == Scalar::BOOL || from.is_floating() != to.is_floating();
        match ty.basic() {
            Some(from) if from.scalar.is_small() && changes_kind(from.scalar) => {
                if to.is_small() {
                    self.expect_arithmetic(ty, span)
                } else {
                    self.require_arithmetic(ty, span)
                }
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn check_small_types(
        &mut self,
        ty: TypeId,
        span: Span,
        check: fn(&mut Self, Feature, Span) -> Checked<()>,
    ) -> Checked<()> {
        if ty.basic().is_some_and(|basic| !basic.scalar.is_small()) {
            return Ok(());
        }
        for (contents, feature) in SMALL {
            if self.holds(ty, contents) {
                check(self, feature, span)?;
            }
        }
        Ok(())
    }
}
