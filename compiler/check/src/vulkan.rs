//! The rules of Vulkan's GLSL that have no counterpart in OpenGL's.

use shakedown_syntax::{Environment, Span};
use shakedown_typed_tree::{Modes, Qualifiers, Storage, VulkanVersion};

use crate::checker::{Checked, Checker};
use crate::features::Feature;

impl Checker<'_> {
    pub(crate) fn is_vulkan(&self) -> bool {
        self.unit.environment == Environment::Vulkan
    }

    /// Refuses `what` in Vulkan.
    pub(crate) fn require_opengl(&mut self, what: &str, span: Span) -> Checked<()> {
        self.require_for(Feature::OpenGl, span, |_| what.into())
    }

    /// Refuses `what` if the target is older than `version`, whose SPIR-V it needs.
    pub(crate) fn require_vulkan(
        &mut self,
        version: VulkanVersion,
        what: &str,
        span: Span,
    ) -> Checked<()> {
        if self.unit.vulkan >= version {
            return Ok(());
        }
        self.fail(
            span,
            format!("{what} needs the target environment `{}` or later", version.name()),
        )
    }

    pub(crate) fn use_vulkan_memory_model(&mut self) {
        self.unit.layout.modes |= Modes::VULKAN_MEMORY_MODEL;
    }

    /// Applies the rules that need all declarations.
    pub(crate) fn finish_vulkan(&mut self) {
        if !self.is_vulkan() {
            return;
        }
        if let Some(pragma) = self.parsed.pragma("use_vulkan_memory_model") {
            self.use_vulkan_memory_model();
            let what = "the Vulkan memory model";
            let _reported = self.require_vulkan(VulkanVersion::V1_1, what, pragma.span);
        }
        if !self.parsed.auto_locations {
            self.require_locations();
        }
        self.finish_depth_coverage();
        self.require_referents();
        self.check_payloads();
        self.refuse_mixed_shared();
    }

    /// Vulkan matches inputs and outputs by location alone.
    fn require_locations(&mut self) {
        let unit = &self.unit;
        let is_placed = |qualifiers: &Qualifiers| qualifiers.layout.location.is_some();
        for variable in unit.globals.iter().map(|&id| &unit[id]) {
            let first_member = unit.types.block(variable.ty).and_then(|block| block.fields.first());
            if matches!(variable.storage, Storage::In | Storage::Out)
                && variable.builtin.is_none()
                && !is_placed(&variable.qualifiers)
                && !first_member.is_some_and(|member| is_placed(&member.qualifiers))
            {
                let message = "in Vulkan an input or output needs a `location`";
                self.diagnostics.error(variable.span, message);
            }
        }
    }
}
