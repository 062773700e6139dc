//! What the passes have to respect in the features of Vulkan's extensions.

use crate::{UNCHANGED, check_in};

const SHADER: &str = "shader fragment 460 vulkan1.3
    spec ^n: int = id 0 .n 4 | spec ^scope: uint = constant 3u | spec ^size: uint = constant 16u
    spec ^use: uint = constant 0u
    struct #B { .x: int, .y: int }
    global referenced @R: #B block .R std430 { (), () }
    global buffer_block @b: #B block .B std430 { (), (workgroup_coherent) }
    global builtin @gl_HelperInvocation: bool
    global output @o: int | global output @r: float
    fn @f(bool, int, float, ref<@R>, ref<@R>, coopmat<float, ^scope, ^size, ^size, ^use>) {
        LOCALS
        %c: bool = parameter.0 | %i: int = parameter.1 | %f: float = parameter.2
        %p: ref<@R> = parameter.3 | %q: ref<@R> = parameter.4
        %m: coopmat<float, ^scope, ^size, ^size, ^use> = parameter.5
        BODY
    }";

fn check(pass: &str, cases: &[(&str, &str)]) {
    check_in(pass, &SHADER.replace("LOCALS", ""), cases);
}

/// Whether `forward-loads` takes the stored value across `between`.
fn check_forwarding(shader: &str, cases: &[(&str, &str, bool)]) {
    for &(place, between, forwards) in cases {
        let start = format!("store {place}, %i | {between}");
        let before = format!("{start} | %z: int = load {place} | %w: int = neg %z");
        let after = if forwards { &*format!("{start} | %w: int = neg %i") } else { UNCHANGED };
        check_in("forward-loads", shader, &[(&before, after)]);
    }
}

#[test]
fn a_reference_may_lead_into_any_buffer() {
    check_forwarding(
        &SHADER.replace("LOCALS", ""),
        &[
            ("@R[%p][0]", "store @R[%p][1], 9", true),
            ("@R[%p][0]", "store @R[%q][1], 9", false),
            ("@R[%p][0]", "store @b[0], 9", false),
            ("@b[0]", "store @R[%p][1], 9", false),
            ("@b[0]", "", true),
            ("@b[1]", "", false),
        ],
    );
}

#[test]
fn a_read_goes_with_the_unused_if_that_chose_its_reference() {
    let chosen =
        "if %c { a: } else { b: } %r: ref<@R> = phi a: %p, b: %q | %x: int = load @R[%r][0]";
    check(
        "dead-control-flow",
        &[
            (&format!("{chosen} | store @o, %i"), "store @o, %i"),
            (&format!("{chosen} | store @o, %x"), UNCHANGED),
        ],
    );
}

#[test]
fn shared_blocks_overlap_and_shared_variables_do_not() {
    let shader = "shader compute 460 vulkan1.3 | struct #B { .x: int, .y: int }
        global shared @a: #B block .A std430 { (), () }
        global shared @b: #B block .B std430 { (), () }
        global shared @s: int | global shared @t: int
        fn @f(int) { %i: int = parameter.0 | BODY }";
    check_forwarding(
        shader,
        &[
            ("@a[0]", "store @a[1], 9", true),
            ("@a[0]", "store @b[1], 9", false),
            ("@s", "store @t, 9", true),
            ("@s", "device.subgroupBarrier", false),
        ],
    );
    let entry = shader.replace("fn @f(int) { %i: int = parameter.0", "fn @main() entry {");
    let entry = entry.replace("global shared @s: int | global shared @t: int", "");
    check_in("globals", &entry, &[("store @a[0], 1 | %x: int = load @b[0]", UNCHANGED)]);
}

#[test]
fn another_shader_may_write_a_payload() {
    let shader = "shader ray_generation 460 vulkan1.3
        global callable_data @d: int (location 0) | global private @p: int
        fn @f(int) { %i: int = parameter.0 | BODY }";
    let call = "device.executeCallableEXT @d, 0u";
    check_forwarding(shader, &[("@d", "", true), ("@d", call, false), ("@p", call, true)]);
    let stores = format!("store @d, 1 | {call} | store @d, 2");
    check_in("dead-stores", shader, &[(&stores, UNCHANGED)]);
}

#[test]
fn demote_changes_votes_and_the_helper_flag() {
    let twice =
        |work: &str, between: &str| format!("%0: bool = {work} | {between} | %1: bool = {work}");
    let vote = "device.subgroupAny %c";
    check(
        "value-numbering",
        &[
            (&twice(vote, ""), &format!("%0: bool = {vote}")),
            (&twice(vote, "device.demote"), UNCHANGED),
            (&twice("load @gl_HelperInvocation", "device.demote"), UNCHANGED),
        ],
    );
}

#[test]
fn a_terminator_keeps_its_discard() {
    let end = "device.terminateInvocation | discard";
    check(
        "simplify-jumps",
        &[
            (&format!("if %c {{ {end} }} | {end}"), UNCHANGED),
            (&format!("if %c {{ discard }} | {end}"), UNCHANGED),
            (&format!("if %c {{ {end} }} | discard"), UNCHANGED),
        ],
    );
}

#[test]
fn specialised_values_and_sizes_stay_open() {
    check("fold-constants", &[("%0: int = specialized ^n | %1: int = add %0, 1", UNCHANGED)]);
    check(
        "value-numbering",
        &[(
            "loop { %0: int = specialized ^n | break } | %1: int = specialized ^n | store @o, %1",
            "%0: int = specialized ^n | loop { break } | store @o, %0",
        )],
    );
    let shader = SHADER.replace("LOCALS", "local $l: [int; ^n]");
    for pass in ["split-aggregates", "variables-to-ssa"] {
        check_in(pass, &shader, &[("store $l[3], %i | %0: int = load $l[3]", UNCHANGED)]);
    }
}

#[test]
fn a_filled_cooperative_matrix_is_not_the_one_that_its_scalar_came_from() {
    let ty = "coopmat<float, ^scope, ^size, ^size, ^use>";
    let refilled = format!("%0: float = extract.0 %m | %1: {ty} = construct %0");
    check("copy-propagation", &[(&refilled, UNCHANGED)]);
    let read = format!("%0: {ty} = construct 1.0 | %1: float = extract.3 %0");
    check("copy-propagation", &[(&read, UNCHANGED)]);
    check("fold-constants", &[(&read, UNCHANGED)]);
}

#[test]
fn an_insert_into_null_leaves_zeros() {
    let before = "%0: #B = insert.0 #B(null), 5 | store @b, %0";
    check("fold-constants", &[(before, "store @b, #B(5, 0)")]);
}

#[test]
fn precise_stops_loose_rules_only_where_it_stands() {
    let sums = |first: &str, second: &str| {
        format!("%0: float = add %f, 1.0 {first} | %1: float = add %0, 2.0 {second}")
    };
    check(
        "algebra",
        &[
            (&sums("", ""), "%0: float = add %f, 1.0 | %1: float = add %f, 3.0"),
            (&sums("!precise", ""), UNCHANGED),
            (&sums("", "!precise"), UNCHANGED),
        ],
    );
    let equal = "%0: float = neg %f !relaxed | %1: float = neg %f !precise";
    check("value-numbering", &[(equal, "%0: float = neg %f !precise")]);
}

#[test]
fn a_replacement_is_relaxed_only_if_that_loses_nothing() {
    check(
        "algebra",
        &[
            ("%0: float = div %f, 4.0 !relaxed", "%0: float = mul %f, 0.25 !relaxed"),
            ("%0: float = div %f, 32768.0 !relaxed", "%0: float = mul %f, 3.0517578e-5"),
            (
                "%0: int = add %i, 1 | %1: int = add %0, 2 !relaxed",
                "%0: int = add %i, 1 | %1: int = add %i, 3",
            ),
        ],
    );
}

#[test]
fn hints_keep_loops_and_ifs() {
    let branch = "if %c !dont_flatten { a: } else { b: } | %0: int = phi a: 1, b: 2 | store @o, %0";
    check("flatten-ifs", &[(branch, UNCHANGED)]);
    let repeat = "top: | loop !dont_unroll { %0: int = phi top: 0, end: %2 | %1: bool = lt %0, 2
        if %1 { } else { break } | end: | store @o, %0 | %2: int = add %0, 1 }";
    let shader = "shader fragment 460 vulkan | global output @o: int | fn @f() { BODY }";
    check_in("unroll-loops", shader, &[(repeat, UNCHANGED)]);
}

#[test]
fn a_float_is_not_converted_to_any_integer_ahead_of_its_test() {
    for (op, ty, zero) in [("to_int8", "int8_t", "0i8"), ("to_uint64", "uint64_t", "0u64")] {
        let branch = format!(
            "if %c {{ a: | %0: {ty} = {op} %f }} else {{ b: }} | %1: {ty} = phi a: %0, b: {zero}"
        );
        check("flatten-ifs", &[(&branch, UNCHANGED)]);
    }
}
