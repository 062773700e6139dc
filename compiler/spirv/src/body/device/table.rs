//! The instruction and the capability for each device function.

use shakedown_ir::{DeviceFunction, Op as Operation, Scalar};
use spirv::{Capability, GroupOperation, MemorySemantics as Semantics, Op, Scope};

use super::matrix::MatrixOperation;
use crate::body::sync::ALL_MEMORY;

/// How the arguments of a device function become an instruction.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// It takes them as they are.
    Plain(Op),
    /// It ends its block.
    Terminator(Op),
    /// A scope comes before them.
    Scoped(Op, Scope),
    /// The subgroup comes before them, and the second must be constant before SPIR-V 1.5.
    Broadcast(Op),
    /// The subgroup and a group operation come before them.
    Scan(Combiner, GroupOperation),
    /// The subgroup comes before the value, and this direction after it.
    QuadSwap(u32),
    SubgroupBarrier,
    /// A memory barrier for the subgroup.
    Fence(Semantics),
    /// The last two are joined into one mask of semantics.
    Barrier(Op),
    /// The second picks the candidate or the committed intersection, and becomes an integer.
    Intersection(Op),
    /// The one at this position has ray flags.
    Cast(Op, usize),
    Matrix(MatrixOperation),
    IntegerDot,
    Printf,
    SubpassLoad,
    NonUniform,
}

/// What a scan does, for `bool`s and for signed, unsigned and real numbers.
#[derive(Clone, Copy)]
pub(super) struct Combiner([Op; 4]);

impl Combiner {
    pub(super) fn on(self, kind: Scalar) -> Op {
        match kind {
            Scalar::Bool => self.0[0],
            Scalar::Int(_) => self.0[1],
            Scalar::Uint(_) => self.0[2],
            Scalar::Float(_) => self.0[3],
        }
    }

    const fn arithmetic(int: Op, uint: Op, real: Op) -> Self {
        Self([Op::Nop, int, uint, real])
    }

    const fn bits(logical: Op, bitwise: Op) -> Self {
        Self([logical, bitwise, bitwise, Op::Nop])
    }
}

#[expect(clippy::too_many_lines, reason = "it is one table, which must name every function")]
pub(super) fn row(function: DeviceFunction) -> (Shape, Capability) {
    use DeviceFunction as F;
    use GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
    use MatrixOperation::Componentwise;
    use Op::*;
    use spirv::Capability::{
        GroupNonUniform as Basic, GroupNonUniformArithmetic as Arithmetic,
        GroupNonUniformBallot as Ballot, GroupNonUniformClustered as Clustered,
        GroupNonUniformQuad as Quad, GroupNonUniformVote as Vote, RayQueryKHR as Queries,
        RayTracingKHR as Rays, Shader,
    };
    // Named again, since an opcode has this name too.
    use Shape::*;
    use spirv::Capability;

    const ADD: Combiner =
        Combiner::arithmetic(GroupNonUniformIAdd, GroupNonUniformIAdd, GroupNonUniformFAdd);
    const MUL: Combiner =
        Combiner::arithmetic(GroupNonUniformIMul, GroupNonUniformIMul, GroupNonUniformFMul);
    const MIN: Combiner =
        Combiner::arithmetic(GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin);
    const MAX: Combiner =
        Combiner::arithmetic(GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax);
    const AND: Combiner = Combiner::bits(GroupNonUniformLogicalAnd, GroupNonUniformBitwiseAnd);
    const OR: Combiner = Combiner::bits(GroupNonUniformLogicalOr, GroupNonUniformBitwiseOr);
    const XOR: Combiner = Combiner::bits(GroupNonUniformLogicalXor, GroupNonUniformBitwiseXor);
    const COUNT: Combiner = Combiner([GroupNonUniformBallotBitCount; 4]);

    let group = |op| Scoped(op, Scope::Subgroup);
    let query = |op| (Plain(op), Queries);
    let hit = |op| (Intersection(op), Queries);
    let matrix = |operation| (Shape::Matrix(operation), Capability::CooperativeMatrixKHR);
    match function {
        F::SubgroupBarrier => (SubgroupBarrier, Basic),
        F::SubgroupMemoryBarrier => (Fence(ALL_MEMORY), Basic),
        F::SubgroupMemoryBarrierBuffer => (Fence(Semantics::UNIFORM_MEMORY), Basic),
        F::SubgroupMemoryBarrierShared => (Fence(Semantics::WORKGROUP_MEMORY), Basic),
        F::SubgroupMemoryBarrierImage => (Fence(Semantics::IMAGE_MEMORY), Basic),
        F::SubgroupElect => (group(GroupNonUniformElect), Basic),
        F::SubgroupAll => (group(GroupNonUniformAll), Vote),
        F::SubgroupAny => (group(GroupNonUniformAny), Vote),
        F::SubgroupAllEqual => (group(GroupNonUniformAllEqual), Vote),
        F::SubgroupBroadcast => (Broadcast(GroupNonUniformBroadcast), Ballot),
        F::SubgroupBroadcastFirst => (group(GroupNonUniformBroadcastFirst), Ballot),
        F::SubgroupBallot => (group(GroupNonUniformBallot), Ballot),
        F::SubgroupInverseBallot => (group(GroupNonUniformInverseBallot), Ballot),
        F::SubgroupBallotBitExtract => (group(GroupNonUniformBallotBitExtract), Ballot),
        F::SubgroupBallotBitCount => (Scan(COUNT, Reduce), Ballot),
        F::SubgroupBallotInclusiveBitCount => (Scan(COUNT, InclusiveScan), Ballot),
        F::SubgroupBallotExclusiveBitCount => (Scan(COUNT, ExclusiveScan), Ballot),
        F::SubgroupBallotFindLsb => (group(GroupNonUniformBallotFindLSB), Ballot),
        F::SubgroupBallotFindMsb => (group(GroupNonUniformBallotFindMSB), Ballot),
        F::SubgroupShuffle => (group(GroupNonUniformShuffle), Capability::GroupNonUniformShuffle),
        F::SubgroupShuffleXor => {
            (group(GroupNonUniformShuffleXor), Capability::GroupNonUniformShuffle)
        }
        F::SubgroupShuffleUp => {
            (group(GroupNonUniformShuffleUp), Capability::GroupNonUniformShuffleRelative)
        }
        F::SubgroupShuffleDown => {
            (group(GroupNonUniformShuffleDown), Capability::GroupNonUniformShuffleRelative)
        }
        F::SubgroupRotate | F::SubgroupClusteredRotate => {
            (group(GroupNonUniformRotateKHR), Capability::GroupNonUniformRotateKHR)
        }

        F::SubgroupAdd => (Scan(ADD, Reduce), Arithmetic),
        F::SubgroupMul => (Scan(MUL, Reduce), Arithmetic),
        F::SubgroupMin => (Scan(MIN, Reduce), Arithmetic),
        F::SubgroupMax => (Scan(MAX, Reduce), Arithmetic),
        F::SubgroupAnd => (Scan(AND, Reduce), Arithmetic),
        F::SubgroupOr => (Scan(OR, Reduce), Arithmetic),
        F::SubgroupXor => (Scan(XOR, Reduce), Arithmetic),
        F::SubgroupInclusiveAdd => (Scan(ADD, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveMul => (Scan(MUL, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveMin => (Scan(MIN, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveMax => (Scan(MAX, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveAnd => (Scan(AND, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveOr => (Scan(OR, InclusiveScan), Arithmetic),
        F::SubgroupInclusiveXor => (Scan(XOR, InclusiveScan), Arithmetic),
        F::SubgroupExclusiveAdd => (Scan(ADD, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveMul => (Scan(MUL, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveMin => (Scan(MIN, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveMax => (Scan(MAX, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveAnd => (Scan(AND, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveOr => (Scan(OR, ExclusiveScan), Arithmetic),
        F::SubgroupExclusiveXor => (Scan(XOR, ExclusiveScan), Arithmetic),
        F::SubgroupClusteredAdd => (Scan(ADD, ClusteredReduce), Clustered),
        F::SubgroupClusteredMul => (Scan(MUL, ClusteredReduce), Clustered),
        F::SubgroupClusteredMin => (Scan(MIN, ClusteredReduce), Clustered),
        F::SubgroupClusteredMax => (Scan(MAX, ClusteredReduce), Clustered),
        F::SubgroupClusteredAnd => (Scan(AND, ClusteredReduce), Clustered),
        F::SubgroupClusteredOr => (Scan(OR, ClusteredReduce), Clustered),
        F::SubgroupClusteredXor => (Scan(XOR, ClusteredReduce), Clustered),

        F::SubgroupQuadBroadcast => (Broadcast(GroupNonUniformQuadBroadcast), Quad),
        F::SubgroupQuadSwapHorizontal => (QuadSwap(0), Quad),
        F::SubgroupQuadSwapVertical => (QuadSwap(1), Quad),
        F::SubgroupQuadSwapDiagonal => (QuadSwap(2), Quad),
        F::SubgroupQuadAll => (Plain(GroupNonUniformQuadAllKHR), Capability::QuadControlKHR),
        F::SubgroupQuadAny => (Plain(GroupNonUniformQuadAnyKHR), Capability::QuadControlKHR),

        F::ControlBarrier => (Barrier(ControlBarrier), Shader),
        F::ScopedMemoryBarrier => (Barrier(MemoryBarrier), Shader),
        // Their capability goes with the execution mode.
        F::BeginInvocationInterlock => (Plain(BeginInvocationInterlockEXT), Shader),
        F::EndInvocationInterlock => (Plain(EndInvocationInterlockEXT), Shader),

        F::TraceRay => (Cast(TraceRayKHR, 1), Rays),
        F::ReportIntersection => (Plain(ReportIntersectionKHR), Rays),
        F::ExecuteCallable => (Plain(ExecuteCallableKHR), Rays),
        F::IgnoreIntersection => (Terminator(IgnoreIntersectionKHR), Rays),
        F::TerminateRay => (Terminator(TerminateRayKHR), Rays),

        F::RayQueryInitialize => (Cast(RayQueryInitializeKHR, 2), Queries),
        F::RayQueryProceed => query(RayQueryProceedKHR),
        F::RayQueryTerminate => query(RayQueryTerminateKHR),
        F::RayQueryConfirmIntersection => query(RayQueryConfirmIntersectionKHR),
        F::RayQueryGenerateIntersection => query(RayQueryGenerateIntersectionKHR),
        F::RayQueryRayFlags => query(RayQueryGetRayFlagsKHR),
        F::RayQueryRayTMin => query(RayQueryGetRayTMinKHR),
        F::RayQueryWorldRayDirection => query(RayQueryGetWorldRayDirectionKHR),
        F::RayQueryWorldRayOrigin => query(RayQueryGetWorldRayOriginKHR),
        F::RayQueryCandidateAabbOpaque => query(RayQueryGetIntersectionCandidateAABBOpaqueKHR),
        F::RayQueryType => hit(RayQueryGetIntersectionTypeKHR),
        F::RayQueryT => hit(RayQueryGetIntersectionTKHR),
        F::RayQueryInstanceCustomIndex => hit(RayQueryGetIntersectionInstanceCustomIndexKHR),
        F::RayQueryInstanceId => hit(RayQueryGetIntersectionInstanceIdKHR),
        F::RayQueryInstanceShaderBindingTableRecordOffset => {
            hit(RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR)
        }
        F::RayQueryGeometryIndex => hit(RayQueryGetIntersectionGeometryIndexKHR),
        F::RayQueryPrimitiveIndex => hit(RayQueryGetIntersectionPrimitiveIndexKHR),
        F::RayQueryBarycentrics => hit(RayQueryGetIntersectionBarycentricsKHR),
        F::RayQueryFrontFace => hit(RayQueryGetIntersectionFrontFaceKHR),
        F::RayQueryObjectRayDirection => hit(RayQueryGetIntersectionObjectRayDirectionKHR),
        F::RayQueryObjectRayOrigin => hit(RayQueryGetIntersectionObjectRayOriginKHR),
        F::RayQueryObjectToWorld => hit(RayQueryGetIntersectionObjectToWorldKHR),
        F::RayQueryWorldToObject => hit(RayQueryGetIntersectionWorldToObjectKHR),
        F::RayQueryTriangleVertexPositions => (
            Intersection(RayQueryGetIntersectionTriangleVertexPositionsKHR),
            Capability::RayQueryPositionFetchKHR,
        ),

        F::EmitMeshTasks => (Terminator(EmitMeshTasksEXT), Capability::MeshShadingEXT),
        F::SetMeshOutputs => (Plain(SetMeshOutputsEXT), Capability::MeshShadingEXT),

        F::CoopMatLoad => matrix(MatrixOperation::Load),
        F::CoopMatStore => matrix(MatrixOperation::Store),
        F::CoopMatMulAdd => matrix(MatrixOperation::MulAdd),
        F::CoopMatLength => matrix(MatrixOperation::Length),
        F::CoopMatNegate => matrix(Componentwise(Operation::Neg)),
        F::CoopMatAdd => matrix(Componentwise(Operation::Add)),
        F::CoopMatSubtract => matrix(Componentwise(Operation::Sub)),
        F::CoopMatMultiply => matrix(Componentwise(Operation::Mul)),
        F::CoopMatDivide => matrix(Componentwise(Operation::Div)),
        F::CoopMatScale => matrix(MatrixOperation::Scale),
        F::CoopMatConvert => matrix(MatrixOperation::Convert),

        F::IntegerDot | F::DotPacked4x8 | F::DotAccSat | F::DotPacked4x8AccSat => {
            (IntegerDot, Capability::DotProduct)
        }

        F::Demote => (Plain(DemoteToHelperInvocation), Capability::DemoteToHelperInvocation),
        F::TerminateInvocation => (Terminator(TerminateInvocation), Shader),
        F::HelperInvocation => (Plain(IsHelperInvocationEXT), Capability::DemoteToHelperInvocation),

        F::Clock | F::Clock2x32 => (group(ReadClockKHR), Capability::ShaderClockKHR),
        F::ClockRealtime | F::ClockRealtime2x32 => {
            (Scoped(ReadClockKHR, Scope::Device), Capability::ShaderClockKHR)
        }

        F::DebugPrintf => (Printf, Shader),
        F::SparseTexelsResident => (Plain(ImageSparseTexelsResident), Capability::SparseResidency),
        F::SubpassLoad => (SubpassLoad, Capability::InputAttachment),
        F::NonUniform => (NonUniform, Shader),
        F::Expect => (Plain(ExpectKHR), Capability::ExpectAssumeKHR),
        F::Assume => (Plain(AssumeTrueKHR), Capability::ExpectAssumeKHR),
    }
}
