//! The instructions that differ from a device function only in the form of their operands.

use shakedown_ir::{self as ir, DeviceFunction as F, Scalar, Stage};
use spirv::{Capability, Op};

/// How an operand becomes an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    Same,
    /// An integer of either signedness, as an `int`.
    Int,
    /// Likewise, as a `uint`.
    Uint,
    /// A pointer to a ray query, as its handle.
    Query,
    /// The constant that picks the candidate or the committed intersection, as a `bool`.
    Committed,
    /// A pointer, as a place.
    Payload,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gives {
    Nothing,
    /// The type that the module states.
    Stated,
    /// An integer of this kind, which the module may give the other signedness.
    Integer(Scalar),
}

pub(super) struct Row {
    pub(super) function: F,
    pub(super) arguments: &'static [Argument],
    pub(super) gives: Gives,
    /// Any one of them.
    pub(super) capabilities: &'static [Capability],
    pub(super) stages: &'static [Stage],
}

macro_rules! rows {
    ($([$($capability:ident)*] in $stages:tt { $($op:ident => $function:ident $arguments:tt $gives:expr;)* })*) => {
        pub(super) fn row(op: Op) -> Option<Row> {
            use Argument::{Committed, Int, Payload, Query, Same, Uint};
            use Gives::{Integer, Nothing, Stated};
            use Stage::{AnyHit, Callable, ClosestHit, Fragment, Intersection, Mesh, Miss, RayGeneration, Task};
            use ir::scalars::{INT, UINT};

            $(if matches!(op, $(Op::$op)|*) {
                let (function, arguments, gives): (F, &[Argument], Gives) = match op {
                    $(Op::$op => (F::$function, &$arguments, $gives),)*
                    _ => return None,
                };
                return Some(Row { function, arguments, gives, capabilities: &[$(Capability::$capability),*], stages: &$stages });
            })*
            None
        }
    };
}

// With no stages, all have it.
rows! {
    [RayTracingKHR] in [RayGeneration, ClosestHit, Miss] {
        TraceRayKHR => TraceRay [Same, Uint, Uint, Uint, Uint, Uint, Same, Same, Same, Same, Payload] Nothing;
    }
    [RayTracingKHR] in [RayGeneration, ClosestHit, Miss, Callable] {
        ExecuteCallableKHR => ExecuteCallable [Uint, Payload] Nothing;
    }
    [RayTracingKHR] in [Intersection] {
        ReportIntersectionKHR => ReportIntersection [Same, Uint] Stated;
    }
    [RayTracingKHR] in [AnyHit] {
        IgnoreIntersectionKHR => IgnoreIntersection [] Nothing;
        TerminateRayKHR => TerminateRay [] Nothing;
    }
    [RayQueryKHR] in [] {
        RayQueryInitializeKHR => RayQueryInitialize [Query, Same, Uint, Uint, Same, Same, Same, Same] Nothing;
        RayQueryProceedKHR => RayQueryProceed [Query] Stated;
        RayQueryTerminateKHR => RayQueryTerminate [Query] Nothing;
        RayQueryConfirmIntersectionKHR => RayQueryConfirmIntersection [Query] Nothing;
        RayQueryGenerateIntersectionKHR => RayQueryGenerateIntersection [Query, Same] Nothing;
        RayQueryGetRayFlagsKHR => RayQueryRayFlags [Query] Integer(UINT);
        RayQueryGetRayTMinKHR => RayQueryRayTMin [Query] Stated;
        RayQueryGetWorldRayDirectionKHR => RayQueryWorldRayDirection [Query] Stated;
        RayQueryGetWorldRayOriginKHR => RayQueryWorldRayOrigin [Query] Stated;
        RayQueryGetIntersectionCandidateAABBOpaqueKHR => RayQueryCandidateAabbOpaque [Query] Stated;
        RayQueryGetIntersectionTypeKHR => RayQueryType [Query, Committed] Integer(UINT);
        RayQueryGetIntersectionTKHR => RayQueryT [Query, Committed] Stated;
        RayQueryGetIntersectionInstanceCustomIndexKHR => RayQueryInstanceCustomIndex [Query, Committed] Integer(INT);
        RayQueryGetIntersectionInstanceIdKHR => RayQueryInstanceId [Query, Committed] Integer(INT);
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
            => RayQueryInstanceShaderBindingTableRecordOffset [Query, Committed] Integer(UINT);
        RayQueryGetIntersectionGeometryIndexKHR => RayQueryGeometryIndex [Query, Committed] Integer(INT);
        RayQueryGetIntersectionPrimitiveIndexKHR => RayQueryPrimitiveIndex [Query, Committed] Integer(INT);
        RayQueryGetIntersectionBarycentricsKHR => RayQueryBarycentrics [Query, Committed] Stated;
        RayQueryGetIntersectionFrontFaceKHR => RayQueryFrontFace [Query, Committed] Stated;
        RayQueryGetIntersectionObjectRayDirectionKHR => RayQueryObjectRayDirection [Query, Committed] Stated;
        RayQueryGetIntersectionObjectRayOriginKHR => RayQueryObjectRayOrigin [Query, Committed] Stated;
        RayQueryGetIntersectionObjectToWorldKHR => RayQueryObjectToWorld [Query, Committed] Stated;
        RayQueryGetIntersectionWorldToObjectKHR => RayQueryWorldToObject [Query, Committed] Stated;
    }
    [RayQueryPositionFetchKHR] in [] {
        RayQueryGetIntersectionTriangleVertexPositionsKHR => RayQueryTriangleVertexPositions [Query, Committed] Stated;
    }
    [MeshShadingEXT] in [Task] {
        EmitMeshTasksEXT => EmitMeshTasks [Uint, Uint, Uint] Nothing;
    }
    [MeshShadingEXT] in [Mesh] {
        SetMeshOutputsEXT => SetMeshOutputs [Uint, Uint] Nothing;
    }
    [DemoteToHelperInvocation] in [Fragment] {
        DemoteToHelperInvocation => Demote [] Nothing;
        IsHelperInvocationEXT => HelperInvocation [] Stated;
    }
    [FragmentShaderPixelInterlockEXT FragmentShaderSampleInterlockEXT FragmentShaderShadingRateInterlockEXT] in [Fragment] {
        BeginInvocationInterlockEXT => BeginInvocationInterlock [] Nothing;
        EndInvocationInterlockEXT => EndInvocationInterlock [] Nothing;
    }
    [QuadControlKHR] in [] {
        GroupNonUniformQuadAllKHR => SubgroupQuadAll [Same] Stated;
        GroupNonUniformQuadAnyKHR => SubgroupQuadAny [Same] Stated;
    }
    [SparseResidency] in [] {
        ImageSparseTexelsResident => SparseTexelsResident [Int] Stated;
    }
    [ExpectAssumeKHR] in [] {
        ExpectKHR => Expect [Same, Same] Stated;
        AssumeTrueKHR => Assume [Same] Nothing;
    }
}
