//! How a rule asks for a feature.

use shakedown_syntax::{ExtensionState, Span};
use shakedown_typed_tree::Unit;

use crate::checker::{Checked, Checker};
use crate::features::Feature;

impl Checker<'_> {
    /// Whether the API, the version or an enabled extension provides `feature`.
    #[inline(always)]
    pub(crate) fn has(&self, feature: Feature) -> bool {
        feature.decided_by_api(self.unit.environment).unwrap_or_else(|| {
            feature.is_in(self.unit.version)
                || self.extensions.enabled.intersects(feature.extensions())
        })
    }

    #[inline(always)]
    pub(crate) fn require(&mut self, feature: Feature, span: Span) -> Checked<()> {
        self.require_for(feature, span, move |_| feature.description().into())
    }

    /// Like [`Self::require`], with other words for what needs the feature.
    #[inline(always)]
    pub(crate) fn require_for(
        &mut self,
        feature: Feature,
        span: Span,
        subject: impl Fn(&Unit) -> String,
    ) -> Checked<()> {
        let Unit { version, environment, .. } = self.unit;
        if feature.decided_by_api(environment).unwrap_or_else(|| feature.is_in(version)) {
            return Ok(());
        }
        self.require_extension(feature, span, &subject)
    }

    fn require_extension(
        &mut self,
        feature: Feature,
        span: Span,
        subject: &dyn Fn(&Unit) -> String,
    ) -> Checked<()> {
        if !self.has(feature) {
            let requirement = feature.requirement(self.unit.version, self.unit.environment);
            let message = format!("{} {requirement}", subject(&self.unit));
            let report = if feature.is_tolerated() { Self::tolerate } else { Self::fail };
            return report(self, span, message);
        }
        let ExtensionState { enabled, warned } = self.extensions;
        if !enabled.without(warned).intersects(feature.extensions())
            && let Some(extension) = feature.extensions().intersection(warned).iter().next()
        {
            self.diagnostics.warning(span, format!("{} uses {extension}", subject(&self.unit)));
        }
        if self.unit.vulkan >= feature.least_vulkan() {
            return Ok(());
        }
        self.require_vulkan(feature.least_vulkan(), &subject(&self.unit), span)
    }
}
