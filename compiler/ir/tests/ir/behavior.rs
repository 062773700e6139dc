//! What passes are told about instructions and variables.

use shakedown_ir::{Behavior, Memory, parse};

use crate::{assert_valid, function_named};

const DECLARATIONS: &str = "
    struct #B { .words: [uint; 4] }
    spec ^n: uint = id 0 .n 2u
    global buffer_block @buffer: #B block .B std430 { () }
    global buffer_block @restricted: #B (restrict) block .B std430 { () }
    global referenced @referenced: #B block .B std430 { () }
    global shared @overlaid: #B block .B std430 { () }
    global shared @shared: [uint; 4]
    global callable_data @data: int
    global private @query: ray_query
    global builtin @gl_HelperInvocation: bool
    global builtin @gl_RayTmaxEXT: float
    global builtin @gl_SubgroupSize: uint
    fn @unknown()
    fn @pure() builtin .radians";

/// Of the one instruction of a function.
fn behavior(stage: &str, instruction: &str) -> Behavior {
    let text = format!("shader {stage} 460 vulkan {DECLARATIONS} fn @f() {{ {instruction} }}");
    let shader = parse(&text).unwrap();
    assert_valid(&shader);
    let function = &shader.functions[function_named(&shader, "f")];
    let opcode = function[function.values().next().unwrap()].opcode();
    shader.behavior(opcode)
}

#[test]
fn what_has_no_effect_reads_only_its_own_memory() {
    for (stage, instruction, reads, is_convergent) in [
        ("compute", "%0: uint = specialized ^n", Memory::empty(), false),
        ("compute", "call @pure", Memory::empty(), false),
        ("compute", "%0: ray_query = load @query", Memory::empty(), false),
        (
            "compute",
            "%0: uint = device.rayQueryGetRayFlagsEXT ray_query(poison)",
            Memory::RAY_QUERY,
            false,
        ),
        (
            "compute",
            "%0: uint = load @referenced[ref<@referenced>(poison)][0][0]",
            Memory::BUFFER,
            false,
        ),
        ("compute", "%0: uint = load @gl_SubgroupSize", Memory::empty(), false),
        ("miss", "%0: uint = load @gl_SubgroupSize", Memory::INVOCATION, false),
        ("intersection", "%0: float = load @gl_RayTmaxEXT", Memory::INVOCATION, false),
        ("fragment", "%0: bool = load @gl_HelperInvocation", Memory::INVOCATION, false),
        ("fragment", "%0: bool = device.subgroupElect", Memory::INVOCATION, true),
        (
            "compute",
            "%0: coopmat<float, ^n, ^n, ^n, ^n> = device.coopMatLoad @shared, 0u, 1u, 0",
            Memory::SHARED,
            true,
        ),
    ] {
        let expected =
            Behavior { has_effect: false, is_convergent, reads, writes: Memory::empty() };
        assert_eq!(behavior(stage, instruction), expected, "{instruction}");
    }
}

#[test]
fn what_has_an_effect_writes_all_that_it_can_reach() {
    for (stage, instruction, writes) in [
        ("compute", "call @unknown", Memory::all()),
        (
            "compute",
            "device.coopMatStore @buffer[0], coopmat<float, ^n, ^n, ^n, ^n>(null), 0u, 1u, 0",
            Memory::BUFFER,
        ),
        (
            "compute",
            "%0: uint = scoped_atomic.load @shared[0], 2, 64, 2",
            Memory::BUFFER | Memory::SHARED,
        ),
        ("compute", "%0: bool = device.rayQueryProceedEXT ray_query(poison)", Memory::RAY_QUERY),
        ("compute", "%0: uint64_t = device.clockARB", Memory::INVOCATION),
        (
            "miss",
            "device.executeCallableEXT @data, 0u",
            Memory::PAYLOAD | Memory::BUFFER | Memory::INVOCATION,
        ),
        ("fragment", "device.demote", Memory::INVOCATION | Memory::BUFFER),
    ] {
        let behavior = behavior(stage, instruction);
        assert!(behavior.has_effect && behavior.writes.contains(writes), "{instruction}");
    }
}

#[test]
fn buffers_and_shared_blocks_may_alias() {
    let shader = parse(&format!("shader compute 460 vulkan {DECLARATIONS}")).unwrap();
    let aliasing = shader.globals.iter().filter(|it| it.1.may_alias()).map(|it| &it.1.name);
    assert_eq!(aliasing.collect::<Vec<_>>(), ["buffer", "referenced", "overlaid"]);
}
