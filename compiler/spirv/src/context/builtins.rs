//! Builtin inputs and outputs. Each is a variable of its own, the members of `gl_in` and `gl_out`
//! too, so that a module needs capabilities only for those that it uses.

use shakedown_ir::{
    BuiltinVariable as Glsl, Decorations, Global, Qualifiers, Stage, Storage, Type,
};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::color::is_builtin_color;
use super::{Context, Stored, Variable};
use crate::Cause;
use crate::module::Target;

fn builtin(name: &str, is_vulkan: bool) -> Option<BuiltIn> {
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
        Glsl::InstanceId | Glsl::InstanceIdArb if !is_vulkan => BuiltIn::InstanceId,
        Glsl::DrawId => BuiltIn::DrawIndex,
        Glsl::BaseVertex => BuiltIn::BaseVertex,
        Glsl::BaseInstance => BuiltIn::BaseInstance,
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
        _ => return None,
    })
}

fn capability(builtin: BuiltIn, stage: Stage) -> Option<Capability> {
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
        (BuiltIn::ViewportIndex, _) => Capability::MultiViewport,
        (BuiltIn::SampleId | BuiltIn::SamplePosition, _) => Capability::SampleRateShading,
        _ => return None,
    })
}

fn class(global: &Global) -> StorageClass {
    if global.storage == Storage::Builtin { StorageClass::Input } else { StorageClass::Output }
}

impl Context<'_> {
    pub(super) fn declare_builtin(&mut self, global: &Global) -> Variable {
        let (name, stored) = (&*global.name, Stored::plain(global.ty));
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
        let Some(builtin) = builtin(name, self.is_vulkan()) else {
            self.refuse(Cause::Builtin, name);
            return Variable::new(self.module.fresh_id(), class, stored(self));
        };
        if let Some(known) = self.declared_builtin(builtin, class) {
            return known;
        }
        let (stage, stored) = (self.shader.stage, stored(self));
        let variable = self.declare(name, class, stored, None);
        self.interface.builtins.push((builtin, variable));
        capability(builtin, stage).into_iter().for_each(|needed| self.module.require(needed));
        let target = Target::Whole(variable.id);
        self.module.decorate(target, Decoration::BuiltIn, &[builtin as u32]);
        let mut own = *own;
        let is_fragment_input = (stage, class) == (Stage::Fragment, StorageClass::Input);
        if is_fragment_input && self.dimensions(stored.ty).0 == Type::INT {
            own.qualifiers |= Qualifiers::FLAT;
        }
        self.decorate_item(target, &own, class);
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
