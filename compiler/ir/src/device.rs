//! The table of device functions: their operands, results, stages and behaviour.

mod typing;

use crate::{Behavior, DeviceFunction, Memory, Numeric, Scalar, Stage, Storage, Type};

/// What an operand has to be.
#[derive(Clone, Copy)]
enum Slot {
    Is(Type),
    /// An `int` or a `uint`.
    Word,
    /// Such a constant, or a specialisation constant.
    ConstantWord,
    /// A `bool` that is constant in that way.
    ConstantBool,
    /// Any value.
    Any,
    /// A scalar or a vector of a kind that passes the test.
    Vector(fn(Scalar) -> bool),
    /// It has the type of the first operand.
    Same,
    /// Integers of the first operand's shape and width, with either sign.
    SameSize,
    /// It has the type of the result.
    Accumulator,
    /// A cooperative matrix.
    Matrix,
    /// A component of the first operand.
    Component,
    /// A subpass input, and then its `int` sample if it is multisampled.
    Attachment,
    /// A constant string, and then any number of values.
    Format,
}

/// How the type of the result is found.
#[derive(Clone, Copy)]
enum Gives {
    Exactly(Type),
    /// The type of the operand with this index.
    Operand(usize),
    /// The integer of at least 32 bits that holds a product of the first two operands.
    Product,
    /// Four components of the first operand's kind.
    Texel,
    /// A stated cooperative matrix.
    StatedMatrix,
    /// A stated array of three `vec3`s.
    StatedTriangle,
}

struct Row {
    /// Where its place may be; empty if it has none.
    storages: &'static [Storage],
    operands: &'static [Slot],
    result: Gives,
    behavior: Behavior,
    /// Empty for all.
    stages: &'static [Stage],
}

const BOOL: Slot = Slot::Is(Type::BOOL);
const FLOAT: Slot = Slot::Is(Type::FLOAT);
const VEC3: Type = Type::vector(Scalar::FLOAT, 3);
const UVEC4: Type = Type::vector(Scalar::UINT, 4);
const POINT: Slot = Slot::Is(VEC3);
const BALLOT: Slot = Slot::Is(UVEC4);
const QUERY: Slot = Slot::Is(Type::Opaque(crate::Opaque::RayQuery));
const SCENE: Slot = Slot::Is(Type::Opaque(crate::Opaque::AccelerationStructure));
const VALUES: Slot = Slot::Vector(|_| true);
const NUMBERS: Slot = Slot::Vector(|kind| kind != Scalar::BOOL);
const BITS: Slot = Slot::Vector(|kind| !kind.is_floating());
const INTEGERS: Slot = Slot::Vector(Scalar::is_integer);

const NOTHING: Gives = Gives::Exactly(Type::Void);
const TRUTH: Gives = Gives::Exactly(Type::BOOL);
const COUNT: Gives = Gives::Exactly(Type::UINT);
const FIRST: Gives = Gives::Operand(0);

const PURE: Behavior = Behavior::PURE;
const COLLECTIVE: Behavior = Behavior::COLLECTIVE;
const CONVERGENT: Behavior = Behavior::CONVERGENT;
const LEAVES: Behavior = Behavior::LEAVES;
const STEPS_QUERY: Behavior = Behavior::changing(Memory::RAY_QUERY);
const READS_QUERY: Behavior = Behavior::reading(Memory::RAY_QUERY);
/// No two readings may be merged or swapped.
const READS_CLOCK: Behavior = Behavior::changing(Memory::INVOCATION);

macro_rules! rows {
    ($($($function:ident)|+ $(($($storage:ident),*))? [$($slot:expr),*] -> $result:expr, $behavior:expr
        $(, in $($stage:ident)|+)?;)*) => {
        fn row(function: DeviceFunction) -> &'static Row {
            use {Gives::*, Slot::*};
            match function {
                $($(DeviceFunction::$function)|+ => &const {
                    Row {
                        storages: &[$($(Storage::$storage),*)?],
                        operands: &[$($slot),*],
                        result: $result,
                        behavior: $behavior,
                        stages: &[$($(Stage::$stage),+)?],
                    }
                },)*
            }
        }
    };
}

rows! {
    SubgroupBarrier [] -> NOTHING, Behavior::BARRIER;
    SubgroupMemoryBarrier | SubgroupMemoryBarrierBuffer | SubgroupMemoryBarrierShared
        | SubgroupMemoryBarrierImage [] -> NOTHING, Behavior::FENCE;
    SubgroupElect [] -> TRUTH, COLLECTIVE;
    SubgroupAll | SubgroupAny | SubgroupQuadAll | SubgroupQuadAny [BOOL] -> TRUTH, COLLECTIVE;
    SubgroupAllEqual [VALUES] -> TRUTH, COLLECTIVE;
    SubgroupBroadcastFirst | SubgroupQuadSwapHorizontal | SubgroupQuadSwapVertical
        | SubgroupQuadSwapDiagonal [VALUES] -> FIRST, COLLECTIVE;
    SubgroupBroadcast | SubgroupQuadBroadcast | SubgroupShuffle | SubgroupShuffleXor
        | SubgroupShuffleUp | SubgroupShuffleDown | SubgroupRotate
        [VALUES, Word] -> FIRST, COLLECTIVE;
    SubgroupClusteredRotate [VALUES, Word, ConstantWord] -> FIRST, COLLECTIVE;
    SubgroupBallot [BOOL] -> Exactly(UVEC4), COLLECTIVE;
    SubgroupInverseBallot [BALLOT] -> TRUTH, COLLECTIVE;
    SubgroupBallotBitExtract [BALLOT, Word] -> TRUTH, COLLECTIVE;
    SubgroupBallotBitCount | SubgroupBallotInclusiveBitCount | SubgroupBallotExclusiveBitCount
        | SubgroupBallotFindLsb | SubgroupBallotFindMsb [BALLOT] -> COUNT, COLLECTIVE;
    SubgroupAdd | SubgroupMul | SubgroupMin | SubgroupMax
        | SubgroupInclusiveAdd | SubgroupInclusiveMul | SubgroupInclusiveMin | SubgroupInclusiveMax
        | SubgroupExclusiveAdd | SubgroupExclusiveMul | SubgroupExclusiveMin | SubgroupExclusiveMax
        [NUMBERS] -> FIRST, COLLECTIVE;
    SubgroupAnd | SubgroupOr | SubgroupXor
        | SubgroupInclusiveAnd | SubgroupInclusiveOr | SubgroupInclusiveXor
        | SubgroupExclusiveAnd | SubgroupExclusiveOr | SubgroupExclusiveXor
        [BITS] -> FIRST, COLLECTIVE;
    SubgroupClusteredAdd | SubgroupClusteredMul | SubgroupClusteredMin | SubgroupClusteredMax
        [NUMBERS, ConstantWord] -> FIRST, COLLECTIVE;
    SubgroupClusteredAnd | SubgroupClusteredOr | SubgroupClusteredXor
        [BITS, ConstantWord] -> FIRST, COLLECTIVE;

    ControlBarrier [ConstantWord, ConstantWord, ConstantWord, ConstantWord]
        -> NOTHING, Behavior::BARRIER;
    ScopedMemoryBarrier [ConstantWord, ConstantWord, ConstantWord] -> NOTHING, Behavior::FENCE;
    BeginInvocationInterlock | EndInvocationInterlock [] -> NOTHING, Behavior::BARRIER, in Fragment;

    TraceRay (RayPayload, IncomingRayPayload)
        [SCENE, Word, Word, Word, Word, Word, POINT, FLOAT, POINT, FLOAT]
        -> NOTHING, LEAVES, in RayGeneration | ClosestHit | Miss;
    ExecuteCallable (CallableData, IncomingCallableData) [Word]
        -> NOTHING, LEAVES, in RayGeneration | ClosestHit | Miss | Callable;
    ReportIntersection [FLOAT, Word] -> TRUTH, LEAVES, in Intersection;
    IgnoreIntersection | TerminateRay [] -> NOTHING, LEAVES, in AnyHit;

    RayQueryInitialize [QUERY, SCENE, Word, Word, POINT, FLOAT, POINT, FLOAT] -> NOTHING, STEPS_QUERY;
    RayQueryProceed [QUERY] -> TRUTH, STEPS_QUERY;
    RayQueryTerminate | RayQueryConfirmIntersection [QUERY] -> NOTHING, STEPS_QUERY;
    RayQueryGenerateIntersection [QUERY, FLOAT] -> NOTHING, STEPS_QUERY;
    RayQueryRayFlags [QUERY] -> COUNT, READS_QUERY;
    RayQueryRayTMin [QUERY] -> Exactly(Type::FLOAT), READS_QUERY;
    RayQueryWorldRayDirection | RayQueryWorldRayOrigin [QUERY] -> Exactly(VEC3), READS_QUERY;
    RayQueryCandidateAabbOpaque [QUERY] -> TRUTH, READS_QUERY;
    RayQueryType | RayQueryInstanceShaderBindingTableRecordOffset
        [QUERY, ConstantBool] -> COUNT, READS_QUERY;
    RayQueryT [QUERY, ConstantBool] -> Exactly(Type::FLOAT), READS_QUERY;
    RayQueryInstanceCustomIndex | RayQueryInstanceId | RayQueryGeometryIndex | RayQueryPrimitiveIndex
        [QUERY, ConstantBool] -> Exactly(Type::INT), READS_QUERY;
    RayQueryBarycentrics [QUERY, ConstantBool] -> Exactly(Type::vector(Scalar::FLOAT, 2)), READS_QUERY;
    RayQueryFrontFace [QUERY, ConstantBool] -> TRUTH, READS_QUERY;
    RayQueryObjectRayDirection | RayQueryObjectRayOrigin
        [QUERY, ConstantBool] -> Exactly(VEC3), READS_QUERY;
    RayQueryObjectToWorld | RayQueryWorldToObject [QUERY, ConstantBool]
        -> Exactly(Type::Numeric(Numeric::matrix(Scalar::FLOAT, 4, 3))), READS_QUERY;
    RayQueryTriangleVertexPositions [QUERY, ConstantBool] -> StatedTriangle, READS_QUERY;

    EmitMeshTasks [Word, Word, Word] -> NOTHING, LEAVES.convergent(), in Task;
    SetMeshOutputs [Word, Word] -> NOTHING, Behavior::OUTPUT_FENCE.convergent(), in Mesh;

    CoopMatLoad (Shared, BufferBlock, Referenced) [Word, Word, ConstantWord]
        -> StatedMatrix, CONVERGENT;
    CoopMatStore (Shared, BufferBlock, Referenced) [Matrix, Word, Word, ConstantWord]
        -> NOTHING, Behavior::EFFECT.convergent();
    CoopMatMulAdd [Matrix, Matrix, Matrix, ConstantWord] -> Operand(2), CONVERGENT;
    CoopMatLength [Matrix] -> Exactly(Type::INT), PURE;
    CoopMatNegate [Matrix] -> FIRST, CONVERGENT;
    CoopMatAdd | CoopMatSubtract | CoopMatMultiply | CoopMatDivide [Matrix, Same] -> FIRST, CONVERGENT;
    CoopMatScale [Matrix, Component] -> FIRST, CONVERGENT;
    CoopMatConvert [Matrix] -> StatedMatrix, CONVERGENT;

    IntegerDot [INTEGERS, SameSize] -> Product, PURE;
    DotAccSat [INTEGERS, SameSize, Accumulator] -> Product, PURE;
    DotPacked4x8 [Word, Word] -> Product, PURE;
    DotPacked4x8AccSat [Word, Word, Accumulator] -> Product, PURE;

    Demote | TerminateInvocation [] -> NOTHING, LEAVES, in Fragment;
    HelperInvocation [] -> TRUTH, Behavior::reading(Memory::INVOCATION), in Fragment;
    Clock | ClockRealtime [] -> Exactly(Type::scalar(Scalar::UINT64)), READS_CLOCK;
    Clock2x32 | ClockRealtime2x32 [] -> Exactly(Type::vector(Scalar::UINT, 2)), READS_CLOCK;

    DebugPrintf [Format] -> NOTHING, Behavior::EFFECT;
    SparseTexelsResident [Is(Type::INT)] -> TRUTH, PURE;
    SubpassLoad [Attachment] -> Texel, PURE, in Fragment;
    NonUniform [Any] -> FIRST, PURE;
    Expect [BITS, Same] -> FIRST, PURE;
    Assume [BOOL] -> NOTHING, Behavior::EFFECT;
}

/// What it does, apart from the access to its place.
pub(crate) fn behavior(function: DeviceFunction) -> Behavior {
    row(function).behavior
}

/// How many operands follow its place.
pub(crate) fn operand_count(function: DeviceFunction) -> usize {
    row(function).operands.len()
}

/// Whether one of its arguments is a place.
pub(crate) fn takes_place(function: DeviceFunction) -> bool {
    !row(function).storages.is_empty()
}
