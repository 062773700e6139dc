//! The builtins that pass unchanged from the source to SPIR-V.

use crate::keywords;

keywords! {
    /// A builtin that the compiler hands on to the device, and does not take apart.
    DeviceFunction {
        SubgroupBarrier = "subgroupBarrier",
        SubgroupMemoryBarrier = "subgroupMemoryBarrier",
        SubgroupMemoryBarrierBuffer = "subgroupMemoryBarrierBuffer",
        SubgroupMemoryBarrierShared = "subgroupMemoryBarrierShared",
        SubgroupMemoryBarrierImage = "subgroupMemoryBarrierImage",
        SubgroupElect = "subgroupElect",
        SubgroupAll = "subgroupAll",
        SubgroupAny = "subgroupAny",
        SubgroupAllEqual = "subgroupAllEqual",
        SubgroupBroadcast = "subgroupBroadcast",
        SubgroupBroadcastFirst = "subgroupBroadcastFirst",
        SubgroupBallot = "subgroupBallot",
        SubgroupInverseBallot = "subgroupInverseBallot",
        SubgroupBallotBitExtract = "subgroupBallotBitExtract",
        SubgroupBallotBitCount = "subgroupBallotBitCount",
        SubgroupBallotInclusiveBitCount = "subgroupBallotInclusiveBitCount",
        SubgroupBallotExclusiveBitCount = "subgroupBallotExclusiveBitCount",
        SubgroupBallotFindLsb = "subgroupBallotFindLSB",
        SubgroupBallotFindMsb = "subgroupBallotFindMSB",
        SubgroupShuffle = "subgroupShuffle",
        SubgroupShuffleXor = "subgroupShuffleXor",
        SubgroupShuffleUp = "subgroupShuffleUp",
        SubgroupShuffleDown = "subgroupShuffleDown",
        SubgroupRotate = "subgroupRotate",
        SubgroupClusteredRotate = "subgroupClusteredRotate",

        SubgroupAdd = "subgroupAdd",
        SubgroupMul = "subgroupMul",
        SubgroupMin = "subgroupMin",
        SubgroupMax = "subgroupMax",
        SubgroupAnd = "subgroupAnd",
        SubgroupOr = "subgroupOr",
        SubgroupXor = "subgroupXor",
        SubgroupInclusiveAdd = "subgroupInclusiveAdd",
        SubgroupInclusiveMul = "subgroupInclusiveMul",
        SubgroupInclusiveMin = "subgroupInclusiveMin",
        SubgroupInclusiveMax = "subgroupInclusiveMax",
        SubgroupInclusiveAnd = "subgroupInclusiveAnd",
        SubgroupInclusiveOr = "subgroupInclusiveOr",
        SubgroupInclusiveXor = "subgroupInclusiveXor",
        SubgroupExclusiveAdd = "subgroupExclusiveAdd",
        SubgroupExclusiveMul = "subgroupExclusiveMul",
        SubgroupExclusiveMin = "subgroupExclusiveMin",
        SubgroupExclusiveMax = "subgroupExclusiveMax",
        SubgroupExclusiveAnd = "subgroupExclusiveAnd",
        SubgroupExclusiveOr = "subgroupExclusiveOr",
        SubgroupExclusiveXor = "subgroupExclusiveXor",
        SubgroupClusteredAdd = "subgroupClusteredAdd",
        SubgroupClusteredMul = "subgroupClusteredMul",
        SubgroupClusteredMin = "subgroupClusteredMin",
        SubgroupClusteredMax = "subgroupClusteredMax",
        SubgroupClusteredAnd = "subgroupClusteredAnd",
        SubgroupClusteredOr = "subgroupClusteredOr",
        SubgroupClusteredXor = "subgroupClusteredXor",

        SubgroupQuadBroadcast = "subgroupQuadBroadcast",
        SubgroupQuadSwapHorizontal = "subgroupQuadSwapHorizontal",
        SubgroupQuadSwapVertical = "subgroupQuadSwapVertical",
        SubgroupQuadSwapDiagonal = "subgroupQuadSwapDiagonal",
        SubgroupQuadAll = "subgroupQuadAll",
        SubgroupQuadAny = "subgroupQuadAny",

        ControlBarrier = "controlBarrier",
        /// Only the form with a scope and semantics.
        ScopedMemoryBarrier = "memoryBarrier",
        BeginInvocationInterlock = "beginInvocationInterlockARB",
        EndInvocationInterlock = "endInvocationInterlockARB",

        TraceRay = "traceRayEXT",
        ReportIntersection = "reportIntersectionEXT",
        ExecuteCallable = "executeCallableEXT",
        /// A statement.
        IgnoreIntersection = "ignoreIntersectionEXT",
        /// A statement.
        TerminateRay = "terminateRayEXT",

        RayQueryInitialize = "rayQueryInitializeEXT",
        RayQueryProceed = "rayQueryProceedEXT",
        RayQueryTerminate = "rayQueryTerminateEXT",
        RayQueryConfirmIntersection = "rayQueryConfirmIntersectionEXT",
        RayQueryGenerateIntersection = "rayQueryGenerateIntersectionEXT",
        RayQueryRayFlags = "rayQueryGetRayFlagsEXT",
        RayQueryRayTMin = "rayQueryGetRayTMinEXT",
        RayQueryWorldRayDirection = "rayQueryGetWorldRayDirectionEXT",
        RayQueryWorldRayOrigin = "rayQueryGetWorldRayOriginEXT",
        RayQueryType = "rayQueryGetIntersectionTypeEXT",
        RayQueryT = "rayQueryGetIntersectionTEXT",
        RayQueryInstanceCustomIndex = "rayQueryGetIntersectionInstanceCustomIndexEXT",
        RayQueryInstanceId = "rayQueryGetIntersectionInstanceIdEXT",
        RayQueryInstanceShaderBindingTableRecordOffset = "rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT",
        RayQueryGeometryIndex = "rayQueryGetIntersectionGeometryIndexEXT",
        RayQueryPrimitiveIndex = "rayQueryGetIntersectionPrimitiveIndexEXT",
        RayQueryBarycentrics = "rayQueryGetIntersectionBarycentricsEXT",
        RayQueryFrontFace = "rayQueryGetIntersectionFrontFaceEXT",
        RayQueryCandidateAabbOpaque = "rayQueryGetIntersectionCandidateAABBOpaqueEXT",
        RayQueryObjectRayDirection = "rayQueryGetIntersectionObjectRayDirectionEXT",
        RayQueryObjectRayOrigin = "rayQueryGetIntersectionObjectRayOriginEXT",
        RayQueryObjectToWorld = "rayQueryGetIntersectionObjectToWorldEXT",
        RayQueryWorldToObject = "rayQueryGetIntersectionWorldToObjectEXT",
        RayQueryTriangleVertexPositions = "rayQueryGetIntersectionTriangleVertexPositionsEXT",

        EmitMeshTasks = "EmitMeshTasksEXT",
        SetMeshOutputs = "SetMeshOutputsEXT",

        CoopMatLoad = "coopMatLoad",
        CoopMatStore = "coopMatStore",
        CoopMatMulAdd = "coopMatMulAdd",
        /// The method `length()`.
        CoopMatLength = "coopMatLength",
        /// Unary `-`.
        CoopMatNegate = "coopMatNegate",
        /// The operator `+`.
        CoopMatAdd = "coopMatAdd",
        /// The operator `-`.
        CoopMatSubtract = "coopMatSubtract",
        /// The operator `*`, on each component of two matrices.
        CoopMatMultiply = "coopMatMultiply",
        /// The operator `/`.
        CoopMatDivide = "coopMatDivide",
        /// The operator `*` on a matrix and then a scalar.
        CoopMatScale = "coopMatScale",
        /// A constructor that takes another matrix.
        CoopMatConvert = "coopMatConvert",

        IntegerDot = "dotEXT",
        DotPacked4x8 = "dotPacked4x8EXT",
        DotAccSat = "dotAccSatEXT",
        DotPacked4x8AccSat = "dotPacked4x8AccSatEXT",

        /// A statement.
        Demote = "demote",
        /// A statement.
        TerminateInvocation = "terminateInvocation",
        HelperInvocation = "helperInvocationEXT",

        Clock = "clockARB",
        Clock2x32 = "clock2x32ARB",
        ClockRealtime = "clockRealtimeEXT",
        ClockRealtime2x32 = "clockRealtime2x32EXT",

        DebugPrintf = "debugPrintfEXT",
        SparseTexelsResident = "sparseTexelsResidentARB",
        SubpassLoad = "subpassLoad",
        /// A constructor, which copies its argument.
        NonUniform = "nonuniformEXT",
        Expect = "expectEXT",
        Assume = "assumeEXT",
    }
}

impl DeviceFunction {
    /// Whether nothing of the invocation runs after it.
    pub const fn ends_invocation(self) -> bool {
        matches!(
            self,
            Self::TerminateInvocation
                | Self::IgnoreIntersection
                | Self::TerminateRay
                | Self::EmitMeshTasks
        )
    }
}
