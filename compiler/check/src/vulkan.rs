//! The rules of Vulkan's GLSL that have no counterpart in OpenGL's.

use shakedown_syntax::{Environment, Span};
use shakedown_typed_tree::{
    Expr, ExprId, ExprKind, Modes, Qualifiers, Storage, TextureType, Type, VulkanVersion,
};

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

    /// A constructor such as `sampler2D(t, s)`.
    pub(crate) fn sampler_constructor(
        &mut self,
        sampler: TextureType,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let ty = self.opaque_type(Type::Sampler(sampler), span)?;
        let wanted =
            self.opaque_type(Type::Texture(TextureType { shadow: false, ..sampler }), span)?;
        if let &[texture, state] = arguments
            && self.unit[texture].ty == wanted
            && matches!(self.unit.type_of(state), Type::SamplerState { .. })
        {
            let kind = ExprKind::Construct(self.unit.expr_lists.push_list([texture, state]));
            let precision = self.unit[texture].precision;
            return Ok(self.add_expr(Expr { kind, ty, span, precision, is_constant: false }));
        }
        let (name, texture) = (self.unit.type_name(ty), self.unit.type_name(wanted));
        self.fail(
            span,
            format!("`{name}` is made of a `{texture}` and a `sampler` or `samplerShadow`"),
        )
    }

    /// SPIR-V cannot pass the result of a sampler constructor to a function.
    pub(crate) fn refuse_combined_argument(&mut self, argument: ExprId) -> Checked<()> {
        let Expr { kind, ty, span, .. } = self.unit[argument];
        let is_combined =
            matches!((kind, self.unit[ty]), (ExprKind::Construct(_), Type::Sampler(_)));
        let message = "passing a sampler constructor to a function of the shader is not supported; \
            pass the texture and the sampler";
        self.ensure(!is_combined, span, message)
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
        self.require_locations();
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
