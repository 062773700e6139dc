//! What the specification forbids, glslang accepts, and real shaders rely on.

use shakedown_syntax::Span;

use crate::checker::{Checked, Checker};
use crate::features::Feature;

impl Checker<'_> {
    pub(crate) fn is_lenient(&self) -> bool {
        self.parsed.lenient
    }

    /// Reports a broken rule: as a warning if the options are lenient, and else as an error.
    #[cold]
    pub(crate) fn tolerate(&mut self, span: Span, message: impl Into<String>) -> Checked<()> {
        if !self.is_lenient() {
            return self.fail(span, message);
        }
        self.diagnostics.warning(span, message);
        Ok(())
    }

    /// Like [`Self::ensure`], for a rule whose breach is tolerated.
    #[inline]
    pub(crate) fn expect(&mut self, holds: bool, span: Span, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { self.tolerate(span, message) }
    }

    /// Like [`Self::require`], for a feature whose lack is tolerated.
    pub(crate) fn tolerate_without(&mut self, feature: Feature, span: Span) -> Checked<()> {
        if self.has(feature) {
            return self.require(feature, span);
        }
        let requirement = feature.requirement(self.unit.version, self.unit.environment);
        let message = format!("{} {requirement}", feature.description());
        if !self.is_vulkan() {
            return self.fail(span, message);
        }
        self.tolerate(span, message)?;
        self.require_vulkan(feature.least_vulkan(), feature.description(), span)
    }
}
