//! The signature of every device function.

use shakedown_ir::{DeviceFunction, parse, validate};

/// A stage and a result, functions with `|` between them, and operands. A `!` marks one that has to
/// be constant, and a `*` stands for each of the words after the line's `;`.
const SIGNATURES: &str = "
    compute void subgroupBarrier|subgroupMemoryBarrier
    compute void subgroupMemoryBarrier* ; Buffer Shared Image
    compute bool subgroupElect
    compute bool subgroup* true ; All Any QuadAll QuadAny
    compute bool subgroupAllEqual 1.0hf
    compute int8_t subgroup* 1i8 ; BroadcastFirst QuadSwapHorizontal QuadSwapVertical QuadSwapDiagonal
    compute bool subgroup* true 1u ; Broadcast QuadBroadcast Shuffle ShuffleXor ShuffleUp ShuffleDown Rotate
    compute float subgroupClusteredRotate 1.0 1u !4u
    compute uvec4 subgroupBallot true
    compute bool subgroupInverseBallot uvec4(poison)
    compute bool subgroupBallotBitExtract uvec4(poison) 1u
    compute uint subgroupBallot* uvec4(poison) ; BitCount InclusiveBitCount ExclusiveBitCount FindLSB FindMSB
    compute double subgroup*|subgroupInclusive*|subgroupExclusive* 1.0lf ; Add Mul Min Max
    compute bool subgroup*|subgroupInclusive*|subgroupExclusive* true ; And Or Xor
    compute int64_t subgroupClustered* 1i64 !2u ; Add Mul Min Max And Or Xor
    compute void controlBarrier !2 !2 !256 !8
    compute void memoryBarrier !2 !256 !8
    fragment void beginInvocationInterlockARB|endInvocationInterlockARB|demote|terminateInvocation
    fragment bool helperInvocationEXT
    fragment ivec4 subpassLoad %attachment 0
    miss void traceRayEXT @payload %scene 0u 0u 0u 0u 0u vec3(poison) 0.0 vec3(poison) 1.0
    callable void executeCallableEXT @callable 0u
    intersection bool reportIntersectionEXT 1.0 0u
    any_hit void ignoreIntersectionEXT|terminateRayEXT
    compute void rayQueryInitializeEXT %query %scene 0u 0u vec3(poison) 0.0 vec3(poison) 1.0
    compute bool rayQueryProceedEXT|rayQueryGetIntersectionCandidateAABBOpaqueEXT %query
    compute void rayQueryTerminateEXT|rayQueryConfirmIntersectionEXT %query
    compute void rayQueryGenerateIntersectionEXT %query 1.0
    compute uint rayQueryGetRayFlagsEXT %query
    compute float rayQueryGetRayTMinEXT %query
    compute vec3 rayQueryGetWorldRay*EXT %query ; Direction Origin
    compute uint rayQueryGetIntersection*EXT %query !true ; Type InstanceShaderBindingTableRecordOffset
    compute int rayQueryGetIntersection*EXT %query !true ; InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex
    compute float rayQueryGetIntersectionTEXT %query !true
    compute vec2 rayQueryGetIntersectionBarycentricsEXT %query !true
    compute bool rayQueryGetIntersectionFrontFaceEXT %query !true
    compute vec3 rayQueryGetIntersectionObjectRay*EXT %query !true ; Direction Origin
    compute mat4x3 rayQueryGetIntersection*EXT %query !true ; ObjectToWorld WorldToObject
    compute [vec3;3] rayQueryGetIntersectionTriangleVertexPositionsEXT %query !true
    task void EmitMeshTasksEXT 1u 1u 1u
    mesh void SetMeshOutputsEXT 3u 1u
    compute MATRIX coopMatLoad @words 0u 1u !0
    compute void coopMatStore @words %matrix 0u 1u !0
    compute MATRIX coopMatMulAdd %matrix %matrix %matrix !0
    compute int coopMatLength %matrix
    compute MATRIX coopMatNegate|coopMatConvert %matrix
    compute MATRIX coopMat* %matrix %matrix ; Add Subtract Multiply Divide
    compute MATRIX coopMatScale %matrix 2.0
    compute int dotEXT u8vec3(poison) i8vec3(poison)
    compute uint64_t dotAccSatEXT u64vec2(poison) u64vec2(poison) 0u64
    compute uint dotPacked4x8EXT 1u 1u
    compute int dotPacked4x8AccSatEXT 1u 1 0
    compute uint64_t clockARB|clockRealtimeEXT
    compute uvec2 clock2x32ARB|clockRealtime2x32EXT
    compute void debugPrintfEXT string(.text)
    compute bool sparseTexelsResidentARB 0
    compute uint nonuniformEXT 1u
    compute int expectEXT 1 1
    compute void assumeEXT true";

/// The kind of the error in a shader with this one call.
fn error(stage: &str, result: &str, name: &str, operands: &[String]) -> Option<&'static str> {
    let result = if result == "void" { String::new() } else { format!("%result: {result} =") };
    let text = format!(
        "shader {stage} 460 vulkan
         spec ^n: uint = constant 2u
         global ray_payload @payload: int
         global callable_data @callable: int
         global shared @words: [uint; 4]
         fn @f(ray_query, acceleration_structure, MATRIX, image<int subpass multisampled>) {{
           %query: ray_query = parameter.0
           %scene: acceleration_structure = parameter.1
           %matrix: MATRIX = parameter.2
           %attachment: image<int subpass multisampled> = parameter.3
           %number: int = add 1, 1
           %truth: bool = not false
           {result} device.{name} {}
           discard
         }}",
        operands.join(", ").replace('!', "")
    );
    let shader = parse(&text.replace("MATRIX", "coopmat<float, ^n, ^n, ^n, ^n>")).unwrap();
    validate(&shader).err().map(|error| error.kind())
}

fn check(stage: &str, result: &str, name: &str, operands: &[String]) {
    let with = |operands: &[String]| error(stage, result, name, operands);
    assert_eq!(with(operands), None, "{name}");
    assert_eq!(error(stage, "dmat2x2", name, operands), Some("result-type"), "{name}");
    assert_eq!(error("vertex", result, name, operands).is_some(), stage != "compute", "{name}");
    let longer = [operands, &["1.0".into()]].concat();
    assert_eq!(with(&longer).is_some(), name != "debugPrintfEXT", "{name}");
    for (index, operand) in operands.iter().enumerate().filter(|it| !it.1.starts_with('@')) {
        let replaced =
            |new: &str| with(&[&operands[..index], &[new.into()], &operands[index + 1..]].concat());
        assert!(with(&operands[..index]).is_some(), "{name} {index}");
        assert!(replaced("dmat2x2(poison)").is_some(), "{name} {index}");
        if operand.starts_with('!') {
            let computed = if operand == "!true" { "%truth" } else { "%number" };
            assert_eq!(replaced(computed), Some("not-constant"), "{name} {index}");
        }
    }
}

#[test]
fn each_function_takes_its_operands_and_no_others() {
    let mut untested = DeviceFunction::ALL.to_vec();
    for line in SIGNATURES.trim().lines() {
        let (signature, variants) = line.trim().split_once(" ; ").unwrap_or((line.trim(), ""));
        let words: Vec<_> = signature.split(' ').map(String::from).collect();
        let [stage, result, patterns, operands @ ..] = &words[..] else { panic!("{line}") };
        for name in
            variants.split(' ').flat_map(|it| patterns.split('|').map(|name| name.replace('*', it)))
        {
            check(stage, result, &name, operands);
            untested.retain(|function| function.name() != name);
        }
    }
    assert_eq!(untested, []);
}
