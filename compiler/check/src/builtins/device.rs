//! The table of the functions that only a device can run.
//!
//! Those on cooperative matrices and `debugPrintfEXT` take types that cannot be listed, and have
//! rules of their own.

use shakedown_syntax::Stage::{
    Callable, ClosestHit, Fragment, Intersection, Mesh, Miss, RayGeneration, Task,
};
use shakedown_typed_tree::DeviceFunction::*;
use shakedown_typed_tree::Dimension::{Subpass, SubpassMultisample};
use shakedown_typed_tree::{Basic, Passing, Scalar, Type};

use super::memory::WORK_GROUPS;
use super::signature::{Signature, signatures};
use super::slot::*;
use crate::features::Feature;

const ANY: Scalars = |_| true;
const NUMBER: Scalars = |scalar| scalar != Scalar::BOOL;
const SUBPASS_TEXEL: Scalars = only![FLOAT, INT, UINT];

const BALLOT: Slot = VEC4.of(Scalar::UINT);
const QUERY: Slot = Slot::new(Shape::Exactly(Type::RayQuery));
const SCENE: Slot = Slot::new(Shape::Exactly(Type::AccelerationStructure));
const TRANSFORM: Slot = Slot::new(Shape::Exactly(Type::Basic(Basic::matrix(Scalar::FLOAT, 4, 3))));
const TRIANGLE: Slot = {
    let element = Basic::vector(Scalar::FLOAT, 3).id();
    Slot::new(Shape::Exactly(Type::Array { element, length: Some(3) })).passed(Passing::Out)
};
const UVEC: Slot = VEC.derived(unsigned);
/// The result of a dot product, which has at least 32 bits.
const SUM: Slot = SCALAR.derived(|it| if it.is_small() { resized::<32>(it) } else { it });

fn subgroup(scalar: Scalar) -> Feature {
    match scalar {
        Scalar::INT8 | Scalar::UINT8 => Feature::SubgroupInt8,
        Scalar::INT16 | Scalar::UINT16 => Feature::SubgroupInt16,
        Scalar::INT64 | Scalar::UINT64 => Feature::SubgroupInt64,
        Scalar::FLOAT16 => Feature::SubgroupFloat16,
        Scalar::BOOL | Scalar::INT | Scalar::UINT | Scalar::FLOAT | Scalar::DOUBLE => {
            Feature::Always
        }
    }
}

pub(super) static SIGNATURES: &[Signature] = &signatures! {
    Device, DEVICE;

    // Subgroups.
    [SubgroupBarrier, SubgroupMemoryBarrier, SubgroupMemoryBarrierBuffer, SubgroupMemoryBarrierImage]
        over PLAIN, () -> VOID, needs(Feature::SubgroupBasic);
    [SubgroupMemoryBarrierShared] over PLAIN, () -> VOID, needs(Feature::SubgroupBasic), only_in(WORK_GROUPS);
    [SubgroupElect] over PLAIN, () -> BOOL, needs(Feature::SubgroupBasic);
    [SubgroupAll, SubgroupAny] over PLAIN, (BOOL) -> BOOL, needs(Feature::SubgroupVote);
    [SubgroupAllEqual] over ANY, (GEN) -> BOOL, needs(Feature::SubgroupVote), needs_by_type(subgroup);
    [SubgroupBroadcast] over ANY, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupBallot), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupBroadcastFirst] over ANY, (GEN) -> GEN,
        needs(Feature::SubgroupBallot), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupBallot] over PLAIN, (BOOL) -> BALLOT, needs(Feature::SubgroupBallot);
    [SubgroupInverseBallot] over PLAIN, (BALLOT) -> BOOL, needs(Feature::SubgroupBallot);
    [SubgroupBallotBitExtract] over PLAIN, (BALLOT, UINT) -> BOOL, needs(Feature::SubgroupBallot);
    [SubgroupBallotBitCount, SubgroupBallotInclusiveBitCount, SubgroupBallotExclusiveBitCount,
        SubgroupBallotFindLsb, SubgroupBallotFindMsb] over PLAIN, (BALLOT) -> UINT, needs(Feature::SubgroupBallot);
    [SubgroupShuffle, SubgroupShuffleXor] over ANY, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupShuffle), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupShuffleUp, SubgroupShuffleDown] over ANY, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupShuffleRelative), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupRotate] over ANY, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupRotate), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupClusteredRotate] over ANY, (GEN, UINT, UINT) -> GEN,
        needs(Feature::SubgroupRotate), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupAdd, SubgroupMul, SubgroupMin, SubgroupMax,
        SubgroupInclusiveAdd, SubgroupInclusiveMul, SubgroupInclusiveMin, SubgroupInclusiveMax,
        SubgroupExclusiveAdd, SubgroupExclusiveMul, SubgroupExclusiveMin, SubgroupExclusiveMax]
        over NUMBER, (GEN) -> GEN,
        needs(Feature::SubgroupArithmetic), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupAnd, SubgroupOr, SubgroupXor, SubgroupInclusiveAnd, SubgroupInclusiveOr, SubgroupInclusiveXor,
        SubgroupExclusiveAnd, SubgroupExclusiveOr, SubgroupExclusiveXor] over INTEGER_OR_BOOL, (GEN) -> GEN,
        needs(Feature::SubgroupArithmetic), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupClusteredAdd, SubgroupClusteredMul, SubgroupClusteredMin, SubgroupClusteredMax]
        over NUMBER, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupClustered), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupClusteredAnd, SubgroupClusteredOr, SubgroupClusteredXor] over INTEGER_OR_BOOL, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupClustered), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupQuadBroadcast] over ANY, (GEN, UINT) -> GEN,
        needs(Feature::SubgroupQuad), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupQuadSwapHorizontal, SubgroupQuadSwapVertical, SubgroupQuadSwapDiagonal] over ANY, (GEN) -> GEN,
        needs(Feature::SubgroupQuad), needs_by_type(subgroup), precision_of_first(1);
    [SubgroupQuadAll, SubgroupQuadAny] over PLAIN, (BOOL) -> BOOL, needs(Feature::QuadControl);

    // Barriers.
    [ControlBarrier] over PLAIN, (INT) -> VOID, scoped(1);
    [ScopedMemoryBarrier] over PLAIN, () -> VOID, scoped(1);
    [BeginInvocationInterlock, EndInvocationInterlock] over PLAIN, () -> VOID,
        needs(Feature::Interlock), only_in(&[Fragment]);

    // Ray tracing stages.
    [TraceRay] over PLAIN, (SCENE, UINT, UINT, UINT, UINT, UINT, VEC3, SCALAR, VEC3, SCALAR, INT) -> VOID,
        needs(Feature::RayTracing), only_in(&[RayGeneration, ClosestHit, Miss]);
    [ReportIntersection] over PLAIN, (SCALAR, UINT) -> BOOL, needs(Feature::RayTracing), only_in(&[Intersection]);
    [ExecuteCallable] over PLAIN, (UINT, INT) -> VOID,
        needs(Feature::RayTracing), only_in(&[RayGeneration, ClosestHit, Miss, Callable]);

    // Ray queries.
    [RayQueryInitialize] over PLAIN, (QUERY, SCENE, UINT, UINT, VEC3, SCALAR, VEC3, SCALAR) -> VOID,
        needs(Feature::RayQuery);
    [RayQueryProceed, RayQueryCandidateAabbOpaque] over PLAIN, (QUERY) -> BOOL, needs(Feature::RayQuery);
    [RayQueryTerminate, RayQueryConfirmIntersection] over PLAIN, (QUERY) -> VOID, needs(Feature::RayQuery);
    [RayQueryGenerateIntersection] over PLAIN, (QUERY, SCALAR) -> VOID, needs(Feature::RayQuery);
    [RayQueryRayFlags] over PLAIN, (QUERY) -> UINT, needs(Feature::RayQuery);
    [RayQueryRayTMin] over PLAIN, (QUERY) -> SCALAR, needs(Feature::RayQuery);
    [RayQueryWorldRayDirection, RayQueryWorldRayOrigin] over PLAIN, (QUERY) -> VEC3, needs(Feature::RayQuery);
    [RayQueryType, RayQueryInstanceShaderBindingTableRecordOffset] over PLAIN, (QUERY, BOOL) -> UINT,
        needs(Feature::RayQuery);
    [RayQueryT] over PLAIN, (QUERY, BOOL) -> SCALAR, needs(Feature::RayQuery);
    [RayQueryInstanceCustomIndex, RayQueryInstanceId, RayQueryGeometryIndex, RayQueryPrimitiveIndex]
        over PLAIN, (QUERY, BOOL) -> INT, needs(Feature::RayQuery);
    [RayQueryBarycentrics] over PLAIN, (QUERY, BOOL) -> VEC2, needs(Feature::RayQuery);
    [RayQueryFrontFace] over PLAIN, (QUERY, BOOL) -> BOOL, needs(Feature::RayQuery);
    [RayQueryObjectRayDirection, RayQueryObjectRayOrigin] over PLAIN, (QUERY, BOOL) -> VEC3, needs(Feature::RayQuery);
    [RayQueryObjectToWorld, RayQueryWorldToObject] over PLAIN, (QUERY, BOOL) -> TRANSFORM, needs(Feature::RayQuery);
    [RayQueryTriangleVertexPositions] over PLAIN, (QUERY, BOOL, TRIANGLE) -> VOID, needs(Feature::PositionFetch);

    // Meshes.
    [EmitMeshTasks] over PLAIN, (UINT, UINT, UINT) -> VOID, needs(Feature::MeshStages), only_in(&[Task]);
    [SetMeshOutputs] over PLAIN, (UINT, UINT) -> VOID, needs(Feature::MeshStages), only_in(&[Mesh]);

    // Integer dot products. The result is unsigned only if both factors are.
    [IntegerDot] over INTEGER, (VEC, VEC) -> SUM, needs(Feature::IntegerDotProduct);
    [IntegerDot] over SIGNED, (VEC, UVEC) -> SUM, needs(Feature::IntegerDotProduct);
    [IntegerDot] over SIGNED, (UVEC, VEC) -> SUM, needs(Feature::IntegerDotProduct);
    [DotAccSat] over INTEGER, (VEC, VEC, SUM) -> SUM, needs(Feature::IntegerDotProduct);
    [DotAccSat] over SIGNED, (VEC, UVEC, SUM) -> SUM, needs(Feature::IntegerDotProduct);
    [DotAccSat] over SIGNED, (UVEC, VEC, SUM) -> SUM, needs(Feature::IntegerDotProduct);
    [DotPacked4x8] over INTEGER_32, (SCALAR, SCALAR) -> SCALAR, needs(Feature::IntegerDotProduct);
    [DotPacked4x8] over PLAIN, (INT, UINT) -> INT, needs(Feature::IntegerDotProduct);
    [DotPacked4x8] over PLAIN, (UINT, INT) -> INT, needs(Feature::IntegerDotProduct);
    [DotPacked4x8AccSat] over INTEGER_32, (SCALAR, SCALAR, SCALAR) -> SCALAR, needs(Feature::IntegerDotProduct);
    [DotPacked4x8AccSat] over PLAIN, (INT, UINT, INT) -> INT, needs(Feature::IntegerDotProduct);
    [DotPacked4x8AccSat] over PLAIN, (UINT, INT, INT) -> INT, needs(Feature::IntegerDotProduct);

    // Others.
    [HelperInvocation] over PLAIN, () -> BOOL, needs(Feature::Demote), only_in(&[Fragment]);
    [Clock] over only![UINT64], () -> SCALAR, needs(Feature::ShaderClock);
    [Clock2x32] over only![UINT], () -> VEC2, needs(Feature::ShaderClock);
    [ClockRealtime] over only![UINT64], () -> SCALAR, needs(Feature::RealtimeClock);
    [ClockRealtime2x32] over only![UINT], () -> VEC2, needs(Feature::RealtimeClock);
    [SparseTexelsResident] over PLAIN, (INT) -> BOOL, needs(Feature::Residency);
    [SubpassLoad] over SUBPASS_TEXEL, (Slot::new(Shape::SubpassInput(Subpass))) -> VEC4,
        needs(Feature::Vulkan), only_in(&[Fragment]), precision_of_first(1);
    [SubpassLoad] over SUBPASS_TEXEL, (Slot::new(Shape::SubpassInput(SubpassMultisample)), INT) -> VEC4,
        needs(Feature::Vulkan), only_in(&[Fragment]), precision_of_first(1);
    [Expect] over INTEGER_OR_BOOL, (GEN, GEN) -> GEN, needs(Feature::ExpectAssume), precision_of_first(1);
    [Assume] over PLAIN, (BOOL) -> VOID, needs(Feature::ExpectAssume);
};
