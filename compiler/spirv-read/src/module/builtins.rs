//! The builtin inputs and outputs: what each is in the IR, where it exists, and its type.

use shakedown_ir::{BuiltinVariable, Environment, Numeric, Scalar, Stage};
use spirv::{BuiltIn, Capability, StorageClass};

use super::Parsed;
use crate::error::{Read, ensure};
use crate::{Feature, Rule, Type, TypeId};

#[derive(Clone, Copy)]
enum Shape {
    Vector(Scalar, u8),
    /// Of scalars or vectors.
    ArrayOf(Scalar, u8),
    /// A `mat4x3`.
    Transform,
}

/// The variable, its type, the stages that read it and those that write it.
type Row = (BuiltinVariable, Shape, &'static [Stage], &'static [Stage]);

fn row(builtin: BuiltIn) -> Read<Row> {
    use BuiltinVariable as V;
    use Shape::{ArrayOf, Vector};
    use Stage::{
        AnyHit, ClosestHit, Compute, Fragment, Geometry, Intersection, Mesh, Task, TessControl,
        TessEvaluation, Vertex,
    };
    use shakedown_ir::scalars::{BOOL, FLOAT, INT};

    const MIDDLE: &[Stage] = &[TessControl, TessEvaluation, Geometry];
    const AFTER_VERTEX: &[Stage] = &[TessControl, TessEvaluation, Geometry, Fragment];
    const BEFORE_FRAGMENT: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry, Mesh];
    const DRAWING: &[Stage] =
        &[Vertex, TessControl, TessEvaluation, Geometry, Fragment, Task, Mesh];
    const GROUPED: &[Stage] = &[Compute, Task, Mesh];
    const WITH_PRIMITIVE: &[Stage] =
        &[TessControl, TessEvaluation, Geometry, Fragment, Intersection, AnyHit, ClosestHit];
    let (int, ints, mask) = (Vector(INT, 1), Vector(INT, 3), Vector(INT, 4));
    let (float, vec3, floats) = (Vector(FLOAT, 1), Vector(FLOAT, 3), ArrayOf(FLOAT, 1));
    let (control, evaluation): (&[Stage], &[Stage]) = (&[TessControl], &[TessEvaluation]);
    Ok(match builtin {
        BuiltIn::NumWorkgroups => (V::NumWorkGroups, ints, GROUPED, &[]),
        BuiltIn::WorkgroupId => (V::WorkGroupId, ints, GROUPED, &[]),
        BuiltIn::LocalInvocationId => (V::LocalInvocationId, ints, GROUPED, &[]),
        BuiltIn::GlobalInvocationId => (V::GlobalInvocationId, ints, GROUPED, &[]),
        BuiltIn::LocalInvocationIndex => (V::LocalInvocationIndex, int, GROUPED, &[]),
        BuiltIn::NumSubgroups => (V::NumSubgroups, int, GROUPED, &[]),
        BuiltIn::SubgroupId => (V::SubgroupId, int, GROUPED, &[]),
        BuiltIn::SubgroupSize => (V::SubgroupSize, int, Stage::ALL, &[]),
        BuiltIn::SubgroupLocalInvocationId => (V::SubgroupInvocationId, int, Stage::ALL, &[]),
        BuiltIn::SubgroupEqMask => (V::SubgroupEqMask, mask, Stage::ALL, &[]),
        BuiltIn::SubgroupGeMask => (V::SubgroupGeMask, mask, Stage::ALL, &[]),
        BuiltIn::SubgroupGtMask => (V::SubgroupGtMask, mask, Stage::ALL, &[]),
        BuiltIn::SubgroupLeMask => (V::SubgroupLeMask, mask, Stage::ALL, &[]),
        BuiltIn::SubgroupLtMask => (V::SubgroupLtMask, mask, Stage::ALL, &[]),
        BuiltIn::DeviceIndex => (V::DeviceIndex, int, Stage::ALL, &[]),
        BuiltIn::ViewIndex => (V::ViewIndex, int, DRAWING, &[]),

        BuiltIn::VertexId => (V::VertexId, int, &[Vertex], &[]),
        BuiltIn::InstanceId => {
            (V::InstanceId, int, &[Vertex, Intersection, AnyHit, ClosestHit], &[])
        }
        BuiltIn::VertexIndex => (V::VertexIndex, int, &[Vertex], &[]),
        BuiltIn::InstanceIndex => (V::InstanceIndex, int, &[Vertex], &[]),
        BuiltIn::BaseVertex => (V::BaseVertex, int, &[Vertex], &[]),
        BuiltIn::BaseInstance => (V::BaseInstance, int, &[Vertex], &[]),
        BuiltIn::DrawIndex => (V::DrawId, int, &[Vertex, Task, Mesh], &[]),
        BuiltIn::Position => (V::Position, Vector(FLOAT, 4), MIDDLE, BEFORE_FRAGMENT),
        BuiltIn::PointSize => (V::PointSize, float, MIDDLE, BEFORE_FRAGMENT),
        BuiltIn::ClipDistance => (V::ClipDistance, floats, AFTER_VERTEX, BEFORE_FRAGMENT),
        BuiltIn::CullDistance => (V::CullDistance, floats, AFTER_VERTEX, BEFORE_FRAGMENT),
        BuiltIn::PrimitiveId => (V::PrimitiveId, int, WITH_PRIMITIVE, &[Geometry, Mesh]),
        BuiltIn::InvocationId => (V::InvocationId, int, &[TessControl, Geometry], &[]),
        BuiltIn::Layer => (V::Layer, int, &[Fragment], BEFORE_FRAGMENT),
        BuiltIn::ViewportIndex => (V::ViewportIndex, int, &[Fragment], BEFORE_FRAGMENT),
        BuiltIn::PrimitiveShadingRateKHR => {
            (V::PrimitiveShadingRate, int, &[], &[Vertex, Geometry, Mesh])
        }
        BuiltIn::PatchVertices => (V::PatchVerticesIn, int, &[TessControl, TessEvaluation], &[]),
        BuiltIn::TessLevelOuter => (V::TessLevelOuter, floats, evaluation, control),
        BuiltIn::TessLevelInner => (V::TessLevelInner, floats, evaluation, control),
        BuiltIn::TessCoord => (V::TessCoord, vec3, evaluation, &[]),

        BuiltIn::CullPrimitiveEXT => (V::CullPrimitive, Vector(BOOL, 1), &[], &[Mesh]),
        BuiltIn::PrimitivePointIndicesEXT => {
            (V::PrimitivePointIndices, ArrayOf(INT, 1), &[], &[Mesh])
        }
        BuiltIn::PrimitiveLineIndicesEXT => {
            (V::PrimitiveLineIndices, ArrayOf(INT, 2), &[], &[Mesh])
        }
        BuiltIn::PrimitiveTriangleIndicesEXT => {
            (V::PrimitiveTriangleIndices, ArrayOf(INT, 3), &[], &[Mesh])
        }

        BuiltIn::FragCoord => (V::FragCoord, Vector(FLOAT, 4), &[Fragment], &[]),
        BuiltIn::PointCoord => (V::PointCoord, Vector(FLOAT, 2), &[Fragment], &[]),
        BuiltIn::FrontFacing => (V::FrontFacing, Vector(BOOL, 1), &[Fragment], &[]),
        BuiltIn::HelperInvocation => (V::HelperInvocation, Vector(BOOL, 1), &[Fragment], &[]),
        BuiltIn::SampleId => (V::SampleId, int, &[Fragment], &[]),
        BuiltIn::SamplePosition => (V::SamplePosition, Vector(FLOAT, 2), &[Fragment], &[]),
        BuiltIn::SampleMask => (V::SampleMask, ArrayOf(INT, 1), &[Fragment], &[Fragment]),
        BuiltIn::FragDepth => (V::FragDepth, float, &[], &[Fragment]),
        BuiltIn::FragStencilRefEXT => (V::FragStencilRefArb, int, &[], &[Fragment]),
        BuiltIn::BaryCoordKHR => (V::BaryCoord, vec3, &[Fragment], &[]),
        BuiltIn::BaryCoordNoPerspKHR => (V::BaryCoordNoPersp, vec3, &[Fragment], &[]),
        BuiltIn::ShadingRateKHR => (V::ShadingRate, int, &[Fragment], &[]),
        BuiltIn::FragSizeEXT => (V::FragSize, Vector(INT, 2), &[Fragment], &[]),
        BuiltIn::FragInvocationCountEXT => (V::FragInvocationCount, int, &[Fragment], &[]),
        _ => return ray_row(builtin),
    })
}

fn ray_row(builtin: BuiltIn) -> Read<Row> {
    use BuiltinVariable as V;
    use Shape::{ArrayOf, Transform, Vector};
    use Stage::{AnyHit, Callable, ClosestHit, Intersection, Miss, RayGeneration};
    use shakedown_ir::scalars::{FLOAT, INT};

    const HIT: &[Stage] = &[Intersection, AnyHit, ClosestHit];
    const TRACED: &[Stage] = &[Intersection, AnyHit, ClosestHit, Miss];
    const LAUNCHED: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
    let (int, ints, float, vec3) =
        (Vector(INT, 1), Vector(INT, 3), Vector(FLOAT, 1), Vector(FLOAT, 3));
    Ok(match builtin {
        BuiltIn::LaunchIdKHR => (V::LaunchId, ints, LAUNCHED, &[]),
        BuiltIn::LaunchSizeKHR => (V::LaunchSize, ints, LAUNCHED, &[]),
        BuiltIn::WorldRayOriginKHR => (V::WorldRayOrigin, vec3, TRACED, &[]),
        BuiltIn::WorldRayDirectionKHR => (V::WorldRayDirection, vec3, TRACED, &[]),
        BuiltIn::RayTminKHR => (V::RayTmin, float, TRACED, &[]),
        BuiltIn::RayTmaxKHR => (V::RayTmax, float, TRACED, &[]),
        BuiltIn::IncomingRayFlagsKHR => (V::IncomingRayFlags, int, TRACED, &[]),
        BuiltIn::CullMaskKHR => (V::CullMask, int, TRACED, &[]),
        BuiltIn::ObjectRayOriginKHR => (V::ObjectRayOrigin, vec3, HIT, &[]),
        BuiltIn::ObjectRayDirectionKHR => (V::ObjectRayDirection, vec3, HIT, &[]),
        BuiltIn::InstanceCustomIndexKHR => (V::InstanceCustomIndex, int, HIT, &[]),
        BuiltIn::RayGeometryIndexKHR => (V::GeometryIndex, int, HIT, &[]),
        BuiltIn::ObjectToWorldKHR => (V::ObjectToWorld, Transform, HIT, &[]),
        BuiltIn::WorldToObjectKHR => (V::WorldToObject, Transform, HIT, &[]),
        BuiltIn::HitKindKHR => (V::HitKind, int, &[AnyHit, ClosestHit], &[]),
        BuiltIn::HitTriangleVertexPositionsKHR => {
            (V::HitTriangleVertexPositions, ArrayOf(FLOAT, 3), &[AnyHit, ClosestHit], &[])
        }
        _ => return Err(Feature::Builtin(builtin).into()),
    })
}

/// Any one of these enables the builtin. Like `spirv-val`, this asks none for the distances.
fn capabilities(builtin: BuiltIn) -> &'static [Capability] {
    use Capability as C;

    match builtin {
        BuiltIn::SampleId | BuiltIn::SamplePosition => &[C::SampleRateShading],
        BuiltIn::BaseVertex | BuiltIn::BaseInstance => &[C::DrawParameters],
        BuiltIn::DrawIndex => &[C::DrawParameters, C::MeshShadingEXT],
        BuiltIn::NumSubgroups | BuiltIn::SubgroupId => &[C::GroupNonUniform],
        BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => {
            &[C::GroupNonUniform, C::SubgroupBallotKHR]
        }
        BuiltIn::SubgroupEqMask
        | BuiltIn::SubgroupGeMask
        | BuiltIn::SubgroupGtMask
        | BuiltIn::SubgroupLeMask
        | BuiltIn::SubgroupLtMask => &[C::GroupNonUniformBallot, C::SubgroupBallotKHR],
        BuiltIn::DeviceIndex => &[C::DeviceGroup],
        BuiltIn::ViewIndex => &[C::MultiView],
        BuiltIn::FragStencilRefEXT => &[C::StencilExportEXT],
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => &[C::FragmentBarycentricKHR],
        BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => &[C::FragmentShadingRateKHR],
        BuiltIn::FragSizeEXT | BuiltIn::FragInvocationCountEXT => &[C::FragmentDensityEXT],
        BuiltIn::CullMaskKHR => &[C::RayCullMaskKHR],
        BuiltIn::HitTriangleVertexPositionsKHR => &[C::RayTracingPositionFetchKHR],
        BuiltIn::PrimitiveId => {
            &[C::Geometry, C::Tessellation, C::MeshShadingEXT, C::RayTracingKHR]
        }
        BuiltIn::Layer => &[C::Geometry, C::ShaderLayer, C::MeshShadingEXT],
        BuiltIn::ViewportIndex => &[C::MultiViewport, C::ShaderViewportIndex, C::MeshShadingEXT],
        _ => &[],
    }
}

/// The array of blocks that holds it, if a stage has one of it for each vertex or primitive.
pub(crate) fn holder(
    builtin: BuiltIn,
    class: StorageClass,
    stage: Stage,
) -> Option<BuiltinVariable> {
    use BuiltIn as B;
    use StorageClass::{Input, Output};

    let is_of_vertex =
        matches!(builtin, B::Position | B::PointSize | B::ClipDistance | B::CullDistance);
    let is_of_primitive = matches!(builtin, B::PrimitiveId | B::Layer | B::ViewportIndex)
        || matches!(builtin, B::CullPrimitiveEXT | B::PrimitiveShadingRateKHR);
    match (stage, class) {
        (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Input) if is_of_vertex => {
            Some(BuiltinVariable::In)
        }
        (Stage::TessControl, Output) if is_of_vertex => Some(BuiltinVariable::Out),
        (Stage::Mesh, Output) if is_of_vertex => Some(BuiltinVariable::MeshVertices),
        (Stage::Mesh, Output) if is_of_primitive => Some(BuiltinVariable::MeshPrimitives),
        _ => None,
    }
}

impl Parsed<'_> {
    /// For a builtin that code uses: a block may declare others that the stage lacks. `ty` is that
    /// of one vertex.
    pub(crate) fn builtin(
        &self,
        builtin: BuiltIn,
        ty: TypeId,
        class: StorageClass,
        stage: Stage,
    ) -> Read<BuiltinVariable> {
        let (variable, shape, readers, writers) = row(builtin)?;
        let is_opengls =
            matches!(builtin, BuiltIn::VertexId | BuiltIn::InstanceId) && !stage.is_ray_tracing();
        ensure(!is_opengls || self.environment == Environment::OpenGl, Rule::Environment)?;
        let is_input = class == StorageClass::Input;
        ensure(if is_input { readers } else { writers }.contains(&stage), Rule::Stage)?;
        let (found, wanted) = match (shape, &self.declarations[ty]) {
            (Shape::Vector(kind, rows), _) => (self.numeric(ty), Numeric::vector(kind, rows)),
            (Shape::Transform, _) => (self.numeric(ty), Numeric::matrix(Scalar::FLOAT, 4, 3)),
            (Shape::ArrayOf(kind, rows), &Type::Array { element, .. }) => {
                (self.numeric(element), Numeric::vector(kind, rows))
            }
            (Shape::ArrayOf(..), _) => return Err(Rule::BuiltinType.into()),
        };
        let unsigned = (wanted.kind == Scalar::INT).then(|| wanted.with_kind(Scalar::UINT));
        ensure(found.is_some_and(|it| it == wanted || Some(it) == unsigned), Rule::BuiltinType)?;
        self.require_any(capabilities(builtin))?;
        Ok(match (variable, stage, is_input) {
            (BuiltinVariable::PrimitiveId, Stage::Geometry, true) => BuiltinVariable::PrimitiveIdIn,
            (BuiltinVariable::SampleMask, _, true) => BuiltinVariable::SampleMaskIn,
            _ => variable,
        })
    }
}
