//! Builtin inputs and outputs. Each is a variable of its own, the members of `gl_in` and `gl_out`
//! too, so that a module needs capabilities only for those that it uses.

use shakedown_ir::{
    BuiltinVariable as Glsl, Decorations, Global, Numeric, Qualifiers, Stage, Storage, Type,
};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::color::is_builtin_color;
use super::{Context, Stored, Variable};
use crate::Cause;
use crate::module::{Minor, Target};

fn builtin(name: &str, stage: Stage, is_vulkan: bool) -> Option<BuiltIn> {
    Some(match Glsl::from_name(name)? {
        Glsl::NumWorkGroups => BuiltIn::NumWorkgroups,
        Glsl::WorkGroupId => BuiltIn::WorkgroupId,
        Glsl::LocalInvocationId => BuiltIn::LocalInvocationId,
        Glsl::GlobalInvocationId => BuiltIn::GlobalInvocationId,
        Glsl::LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
        // Both count from the base vertex. Of the two for instances, only Vulkan's has a base.
        Glsl::VertexId | Glsl::VertexIndex if is_vulkan => BuiltIn::VertexIndex,
        Glsl::VertexId | Glsl::VertexIndex => BuiltIn::VertexId,
        Glsl::InstanceIndex if is_vulkan => BuiltIn::InstanceIndex,
        Glsl::InstanceId | Glsl::InstanceIdArb if !is_vulkan || stage.is_ray_tracing() => {
            BuiltIn::InstanceId
        }
        Glsl::DrawId | Glsl::DrawIdArb => BuiltIn::DrawIndex,
        Glsl::BaseVertex | Glsl::BaseVertexArb => BuiltIn::BaseVertex,
        Glsl::BaseInstance | Glsl::BaseInstanceArb => BuiltIn::BaseInstance,
        Glsl::Position => BuiltIn::Position,
        Glsl::PointSize => BuiltIn::PointSize,
        Glsl::ClipDistance => BuiltIn::ClipDistance,
        Glsl::CullDistance => BuiltIn::CullDistance,
        Glsl::PatchVerticesIn => BuiltIn::PatchVertices,
        Glsl::PrimitiveId | Glsl::PrimitiveIdIn => BuiltIn::PrimitiveId,
        Glsl::InvocationId => BuiltIn::InvocationId,
        Glsl::TessLevelOuter => BuiltIn::TessLevelOuter,
        Glsl::TessLevelInner => BuiltIn::TessLevelInner,
        Glsl::TessCoord => BuiltIn::TessCoord,
        Glsl::Layer => BuiltIn::Layer,
        Glsl::ViewportIndex => BuiltIn::ViewportIndex,
        Glsl::FragCoord => BuiltIn::FragCoord,
        Glsl::FrontFacing => BuiltIn::FrontFacing,
        Glsl::PointCoord => BuiltIn::PointCoord,
        Glsl::SampleId => BuiltIn::SampleId,
        Glsl::SamplePosition => BuiltIn::SamplePosition,
        Glsl::SampleMaskIn | Glsl::SampleMask => BuiltIn::SampleMask,
        Glsl::HelperInvocation => BuiltIn::HelperInvocation,
        Glsl::FragDepth => BuiltIn::FragDepth,
        Glsl::FragStencilRefArb => BuiltIn::FragStencilRefEXT,
        Glsl::SubgroupInvocationId => BuiltIn::SubgroupLocalInvocationId,
        Glsl::NumSubgroups => BuiltIn::NumSubgroups,
        Glsl::SubgroupId => BuiltIn::SubgroupId,
        Glsl::SubgroupSize => BuiltIn::SubgroupSize,
        Glsl::SubgroupEqMask => BuiltIn::SubgroupEqMask,
        Glsl::SubgroupGeMask => BuiltIn::SubgroupGeMask,
        Glsl::SubgroupGtMask => BuiltIn::SubgroupGtMask,
        Glsl::SubgroupLeMask => BuiltIn::SubgroupLeMask,
        Glsl::SubgroupLtMask => BuiltIn::SubgroupLtMask,
        Glsl::ViewIndex => BuiltIn::ViewIndex,
        Glsl::DeviceIndex => BuiltIn::DeviceIndex,
        Glsl::BaryCoord => BuiltIn::BaryCoordKHR,
        Glsl::BaryCoordNoPersp => BuiltIn::BaryCoordNoPerspKHR,
        Glsl::ShadingRate => BuiltIn::ShadingRateKHR,
        Glsl::PrimitiveShadingRate => BuiltIn::PrimitiveShadingRateKHR,
        Glsl::LaunchId => BuiltIn::LaunchIdKHR,
        Glsl::LaunchSize => BuiltIn::LaunchSizeKHR,
        Glsl::InstanceCustomIndex => BuiltIn::InstanceCustomIndexKHR,
        Glsl::WorldRayOrigin => BuiltIn::WorldRayOriginKHR,
        Glsl::WorldRayDirection => BuiltIn::WorldRayDirectionKHR,
        Glsl::ObjectRayOrigin => BuiltIn::ObjectRayOriginKHR,
        Glsl::ObjectRayDirection => BuiltIn::ObjectRayDirectionKHR,
        Glsl::RayTmin => BuiltIn::RayTminKHR,
        Glsl::IncomingRayFlags => BuiltIn::IncomingRayFlagsKHR,
        Glsl::HitKind => BuiltIn::HitKindKHR,
        Glsl::CullMask => BuiltIn::CullMaskKHR,
        Glsl::HitTriangleVertexPositions => BuiltIn::HitTriangleVertexPositionsKHR,
        Glsl::FragSize => BuiltIn::FragSizeEXT,
        Glsl::FragInvocationCount => BuiltIn::FragInvocationCountEXT,
        Glsl::CullPrimitive => BuiltIn::CullPrimitiveEXT,
        Glsl::PrimitivePointIndices => BuiltIn::PrimitivePointIndicesEXT,
        Glsl::PrimitiveLineIndices => BuiltIn::PrimitiveLineIndicesEXT,
        Glsl::PrimitiveTriangleIndices => BuiltIn::PrimitiveTriangleIndicesEXT,
        Glsl::GeometryIndex => BuiltIn::RayGeometryIndexKHR,
        Glsl::RayTmax | Glsl::HitT => BuiltIn::RayTmaxKHR,
        Glsl::ObjectToWorld | Glsl::ObjectToWorld3x4 => BuiltIn::ObjectToWorldKHR,
        Glsl::WorldToObject | Glsl::WorldToObject3x4 => BuiltIn::WorldToObjectKHR,
        _ => return None,
    })
}

/// The outputs of a mesh shader that have an element for each primitive.
const PER_PRIMITIVE: [BuiltIn; 5] = [
    BuiltIn::PrimitiveId,
    BuiltIn::Layer,
    BuiltIn::ViewportIndex,
    BuiltIn::CullPrimitiveEXT,
    BuiltIn::PrimitiveShadingRateKHR,
];

/// Whether a builtin is the transpose of the one that SPIR-V has.
pub(crate) fn is_transposed(global: &Global) -> bool {
    matches!(global.ty, Type::Numeric(Numeric { columns: 3, rows: 4, .. }))
        && matches!(global.builtin(), Some(Glsl::ObjectToWorld3x4 | Glsl::WorldToObject3x4))
}

fn is_subgroup_mask(builtin: BuiltIn) -> bool {
    (BuiltIn::SubgroupEqMask as u32..=BuiltIn::SubgroupLtMask as u32).contains(&(builtin as u32))
}

/// Whether an input can change while its invocation runs.
fn is_volatile(builtin: BuiltIn, stage: Stage, minor: Minor) -> bool {
    // An invocation may be in another subgroup after it has traced a ray or made a call.
    let can_move = stage.is_ray_tracing() && stage != Stage::AnyHit;
    match builtin {
        BuiltIn::HelperInvocation => minor >= 6,
        BuiltIn::RayTmaxKHR => stage == Stage::Intersection,
        BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => can_move,
        _ => can_move && is_subgroup_mask(builtin),
    }
}

fn capability(builtin: BuiltIn, stage: Stage, minor: Minor) -> Option<Capability> {
    let is_early = matches!(stage, Stage::Vertex | Stage::TessControl | Stage::TessEvaluation);
    Some(match (builtin, stage) {
        (BuiltIn::DrawIndex | BuiltIn::BaseVertex | BuiltIn::BaseInstance, _) => {
            Capability::DrawParameters
        }
        (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
        (BuiltIn::PointSize, Stage::TessControl | Stage::TessEvaluation) => {
            Capability::TessellationPointSize
        }
        (BuiltIn::ClipDistance, _) => Capability::ClipDistance,
        (BuiltIn::CullDistance, _) => Capability::CullDistance,
        (BuiltIn::PrimitiveId | BuiltIn::Layer, Stage::Fragment) => Capability::Geometry,
        (BuiltIn::Layer | BuiltIn::ViewportIndex, _) if is_early && minor < 5 => {
            Capability::ShaderViewportIndexLayerEXT
        }
        (BuiltIn::Layer, _) if is_early => Capability::ShaderLayer,
        (BuiltIn::ViewportIndex, _) if is_early => Capability::ShaderViewportIndex,
        (BuiltIn::ViewportIndex, Stage::Geometry | Stage::Fragment) => Capability::MultiViewport,
        (
            BuiltIn::NumSubgroups
            | BuiltIn::SubgroupId
            | BuiltIn::SubgroupSize
            | BuiltIn::SubgroupLocalInvocationId,
            _,
        ) => Capability::GroupNonUniform,
        _ if is_subgroup_mask(builtin) => Capability::GroupNonUniformBallot,
        (BuiltIn::ViewIndex, _) => Capability::MultiView,
        (BuiltIn::DeviceIndex, _) => Capability::DeviceGroup,
        (BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR, _) => {
            Capability::FragmentBarycentricKHR
        }
        (BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR, _) => {
            Capability::FragmentShadingRateKHR
        }
        (BuiltIn::FragSizeEXT | BuiltIn::FragInvocationCountEXT, _) => {
            Capability::FragmentDensityEXT
        }
        (BuiltIn::FragStencilRefEXT, _) => Capability::StencilExportEXT,
        (BuiltIn::CullMaskKHR, _) => Capability::RayCullMaskKHR,
        (BuiltIn::HitTriangleVertexPositionsKHR, _) => Capability::RayTracingPositionFetchKHR,
        (BuiltIn::SampleId | BuiltIn::SamplePosition, _) => Capability::SampleRateShading,
        _ => return None,
    })
}

fn class(global: &Global) -> StorageClass {
    if global.storage == Storage::Builtin { StorageClass::Input } else { StorageClass::Output }
}

impl Context<'_> {
    pub(super) fn declare_builtin(&mut self, global: &Global) -> Variable {
        let original = Numeric { columns: 4, rows: 3, ..Numeric::FLOAT };
        let ty = if is_transposed(global) { original.into() } else { global.ty };
        let (name, stored) = (&*global.name, Stored::plain(ty));
        if is_builtin_color(global) {
            return self.declare_color(name, global, 0);
        }
        let variable = self.builtin(name, class(global), &global.decorations, |_| stored);
        self.decorate_destination(Target::Whole(variable.id), global);
        variable
    }

    /// The array that holds one member of `gl_in` or `gl_out` for every vertex.
    pub(crate) fn per_vertex_member(&mut self, global: &Global, index: usize) -> Variable {
        let member = &self.members(self.dimensions(global.ty).0)[index];
        let own = global.block.as_ref().map_or(&global.decorations, |it| &it.members[index]);
        self.builtin(&member.name, class(global), own, |context| {
            context.within_arrays(global.ty, Stored::plain(member.ty))
        })
    }

    fn builtin(
        &mut self,
        name: &str,
        class: StorageClass,
        own: &Decorations,
        stored: impl FnOnce(&mut Self) -> Stored,
    ) -> Variable {
        let Some(builtin) = builtin(name, self.shader.stage, self.is_vulkan()) else {
            self.refuse(Cause::Builtin, name);
            return Variable::new(self.module.fresh_id(), class, stored(self));
        };
        if let Some(known) = self.declared_builtin(builtin, class) {
            return known;
        }
        let (stage, stored) = (self.shader.stage, stored(self));
        let minor = self.module.features.minor;
        let mut variable = self.declare(name, class, stored, None);
        capability(builtin, stage, minor)
            .into_iter()
            .for_each(|needed| self.module.require(needed));
        let target = Target::Whole(variable.id);
        self.module.decorate(target, Decoration::BuiltIn, &[builtin as u32]);
        if is_volatile(builtin, stage, minor) {
            variable.qualifiers = Qualifiers::VOLATILE;
            if !self.has_memory_model {
                self.module.decorate(target, Decoration::Volatile, &[]);
            }
        }
        self.interface.builtins.push((builtin, variable));
        let mut own = *own;
        let is_fragment_input = (stage, class) == (Stage::Fragment, StorageClass::Input);
        let is_integer =
            self.dimensions(stored.ty).0.numeric().is_some_and(|it| it.kind.is_integer());
        if is_fragment_input && is_integer {
            own.qualifiers |= Qualifiers::FLAT;
        }
        own.qualifiers.set(
            Qualifiers::PER_PRIMITIVE,
            stage == Stage::Mesh && PER_PRIMITIVE.contains(&builtin),
        );
        self.decorate_item(target, stored.ty, &own, class);
        variable
    }

    pub(super) fn declared_builtin(
        &self,
        builtin: BuiltIn,
        class: StorageClass,
    ) -> Option<Variable> {
        let mut declared = self.interface.builtins.iter();
        declared.find(|(known, it)| (*known, it.class) == (builtin, class)).map(|pair| pair.1)
    }
}
