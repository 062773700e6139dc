//! Builtin inputs and outputs. Each is a variable of its own, the members of `gl_in` and `gl_out`
//! too, so that a module needs capabilities only for those that it uses.

use shakedown_ir::{Decorations, Global, Qualifiers, Stage, Storage, Type};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::color::is_builtin_color;
use super::{Context, Stored, Variable};
use crate::Cause;
use crate::module::Target;

fn builtin(name: &str, is_vulkan: bool) -> Option<BuiltIn> {
    Some(match name.strip_prefix("gl_")? {
        "NumWorkGroups" => BuiltIn::NumWorkgroups,
        "WorkGroupID" => BuiltIn::WorkgroupId,
        "LocalInvocationID" => BuiltIn::LocalInvocationId,
        "GlobalInvocationID" => BuiltIn::GlobalInvocationId,
        "LocalInvocationIndex" => BuiltIn::LocalInvocationIndex,
        // Both count from the base vertex. Of the two for instances, only Vulkan's has a base.
        "VertexID" | "VertexIndex" if is_vulkan => BuiltIn::VertexIndex,
        "VertexID" | "VertexIndex" => BuiltIn::VertexId,
        "InstanceIndex" if is_vulkan => BuiltIn::InstanceIndex,
        "InstanceID" | "InstanceIDARB" if !is_vulkan => BuiltIn::InstanceId,
        "DrawID" => BuiltIn::DrawIndex,
        "BaseVertex" => BuiltIn::BaseVertex,
        "BaseInstance" => BuiltIn::BaseInstance,
        "Position" => BuiltIn::Position,
        "PointSize" => BuiltIn::PointSize,
        "ClipDistance" => BuiltIn::ClipDistance,
        "CullDistance" => BuiltIn::CullDistance,
        "PatchVerticesIn" => BuiltIn::PatchVertices,
        "PrimitiveID" | "PrimitiveIDIn" => BuiltIn::PrimitiveId,
        "InvocationID" => BuiltIn::InvocationId,
        "TessLevelOuter" => BuiltIn::TessLevelOuter,
        "TessLevelInner" => BuiltIn::TessLevelInner,
        "TessCoord" => BuiltIn::TessCoord,
        "Layer" => BuiltIn::Layer,
        "ViewportIndex" => BuiltIn::ViewportIndex,
        "FragCoord" => BuiltIn::FragCoord,
        "FrontFacing" => BuiltIn::FrontFacing,
        "PointCoord" => BuiltIn::PointCoord,
        "SampleID" => BuiltIn::SampleId,
        "SamplePosition" => BuiltIn::SamplePosition,
        "SampleMaskIn" | "SampleMask" => BuiltIn::SampleMask,
        "HelperInvocation" => BuiltIn::HelperInvocation,
        "FragDepth" => BuiltIn::FragDepth,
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
