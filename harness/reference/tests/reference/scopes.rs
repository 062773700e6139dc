//! Barriers and atomics with a scope, atomics on floats, and shared blocks.

use shakedown_reference::{Ending, HazardCause, Reason, Value};

use crate::int;
use crate::subgroups::{WAVE, Wave};

fn races(wave: Wave, body: &str) -> bool {
    wave.hazard(body).inspect(|(cause, _)| assert_eq!(*cause, HazardCause::DataRace)).is_some()
}

#[test]
fn a_barrier_orders_its_own_scope_and_storage() {
    let control = |execution, memory, storage| {
        format!(
            "controlBarrier(gl_Scope{execution}, gl_Scope{memory}, gl_StorageSemantics{storage}, \
             gl_SemanticsAcquireRelease);"
        )
    };
    let bare = "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);";
    // With how far away a neighbour may be.
    for (barrier, reach) in [
        ("subgroupMemoryBarrier();".into(), 0),
        ("subgroupBarrier();".into(), 1),
        (control("Subgroup", "Subgroup", "Shared"), 1),
        (control("Subgroup", "Subgroup", "Buffer"), 0),
        (control("Workgroup", "Workgroup", "Shared"), 4),
        (control("Workgroup", "Subgroup", "Shared"), 1),
        (bare.into(), 0),
        (format!("memoryBarrierShared(); {bare}"), 4),
    ] {
        for distance in [1, 4] {
            let body = format!("s[id] = id; {barrier} if (id >= 4) r[id] = s[id ^ {distance}];");
            let (_, run) = WAVE.run(&body);
            assert_eq!(run.ending == Ending::Finished, distance <= reach, "{body}");
        }
    }
}

#[test]
fn a_race_after_half_a_barrier_is_only_possible() {
    let release =
        "memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);";
    assert_eq!(WAVE.results(&format!("s[id] = id; {release} r[id] = s[id];"))[3], int(3));
    let ending = WAVE.run(&format!("s[id] = id; {release} r[id] = s[0];")).1.ending;
    let possibly = Reason::Possibly(HazardCause::DataRace);
    assert!(matches!(ending, Ending::Inconclusive(it) if it.reason == possibly));
}

#[test]
fn a_subgroup_barrier_orders_only_those_that_reach_it() {
    let wave = Wave { attribute: "[[maximally_reconverges]]", ..WAVE };
    let body = |other| {
        format!("s[id] = 1; if (lane < 2) {{ subgroupBarrier(); r[id] = s[id ^ {other}]; }}")
    };
    assert_eq!([1, 2].map(|other| races(wave, &body(other))), [false, true]);
    let after_reads =
        |first| format!("s[id] = 1; barrier(); r[id] = s[{first}]; subgroupBarrier(); s[id] = 2;");
    assert_eq!(["id & 4", "0"].map(|first| races(WAVE, &after_reads(first))), [false, true]);
    assert!(races(WAVE, "r[id] = 1; subgroupBarrier(); s[id] = r[id ^ 1];"));
}

#[test]
fn an_atomic_is_one_only_within_its_scope() {
    for (index, scope, groups, is_race) in [
        ("0", "Device", 2, false),
        ("0", "Workgroup", 2, true),
        ("0", "Workgroup", 1, false),
        ("0", "Subgroup", 1, true),
        ("id / 4", "Subgroup", 1, false),
        ("id / 4", "Invocation", 1, true),
    ] {
        let body = format!("atomicAdd(r[{index}], 1, gl_Scope{scope}, 0, 0);");
        assert_eq!(races(Wave { groups, ..WAVE }, &body), is_race, "{body}");
    }
}

#[test]
fn an_atomic_load_is_known_unless_another_invocation_writes() {
    let [load, store] = ["atomicLoad(s[0], S)", "atomicStore(s[0], 7, S)"]
        .map(|call| call.replace(", S", ", gl_ScopeWorkgroup, 0, 0"));
    let ordered = format!("if (id == 0) {store}; barrier(); r[id] = {load} + s[0];");
    assert_eq!(WAVE.results(&ordered), [int(14); 8]);
    let results =
        WAVE.results(&format!("s[id] = 0; barrier(); r[id] = {load}; if (id == 7) {store};"));
    assert!(matches!(results[0], Value::Unknown(it) if it.reason == Reason::InvocationOrder));
    assert!(races(WAVE, &format!("s[id] = 0; barrier(); {load}; if (id == 7) s[0] = 1;")));
}

#[test]
fn atomics_on_floats_hold_for_any_order() {
    let result = |update| {
        let body = format!("if (id == 0) f = 1.0; barrier(); {update}; barrier(); r[id] = int(f);");
        Wave { globals: "shared float f;", ..WAVE }.results(&body)[0]
    };
    assert_eq!(result("atomicAdd(f, float(id))"), int(29));
    assert_eq!(result("atomicMin(f, float(-id))"), int(-7));
    let lossy = result("atomicAdd(f, id == 0 ? 1e8 : id == 1 ? -1e8 : 0.0)");
    assert!(matches!(lossy, Value::Unknown(_)), "{lossy:?}");
}

#[test]
fn shared_blocks_lie_on_the_same_bytes() {
    let wave =
        Wave { globals: "shared A { uint8_t bytes[8]; }; shared B { int words[3]; };", ..WAVE };
    let body = |barrier, word| format!("bytes[id] = uint8_t(id); {barrier} r[id] = words[{word}];");
    assert_eq!(wave.results(&body("barrier();", 1))[0], int(0x0706_0504));
    assert!(
        matches!(wave.run(&body("", 0)).1.ending, Ending::Undefined(it) if it.cause == HazardCause::DataRace)
    );
    let unset = (HazardCause::UninitializedShared, "words[2]".into());
    assert_eq!(wave.hazard(&body("barrier();", 2)), Some(unset));
}

#[test]
fn an_assumption_has_to_hold() {
    assert_eq!(WAVE.results("assumeEXT(id < 8); r[id] = expectEXT(id, 0);")[5], int(5));
    let hazard = (HazardCause::FalseAssumption, "assumeEXT(id < 7)".into());
    assert_eq!(WAVE.hazard("assumeEXT(id < 7);"), Some(hazard));
}
