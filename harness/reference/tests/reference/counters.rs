//! Atomic counters, and what the reference declines to run.

use shakedown_reference::Value;
use shakedown_reference::{Binding, Reason, ScalarType};

use crate::{Fixture, int};

const COUNTERS: &str = "layout(binding = 1) uniform atomic_uint first, rest[2];";

fn fixture(invocations: u32, source: &str) -> Fixture {
    Fixture::with_header("460", invocations, &format!("{COUNTERS}{}", crate::shader(source)))
}

#[test]
fn each_function_gives_the_old_value_except_the_decrement() {
    let mut fixture = fixture(
        1,
        "list[0] = int(atomicCounterIncrement(rest[i + 1]));
        atomicCounterAdd(rest[1], 9u);
        list[1] = int(atomicCounterSubtract(rest[1], 3u));
        list[2] = int(atomicCounterDecrement(rest[1]));
        atomicCounterCompSwap(rest[1], 6u, 20u);
        list[3] = int(atomicCounter(rest[1]) + atomicCounter(first));",
    );
    assert_eq!(fixture.run_cleanly().list(), [0, 10, 6, 20].map(int));
    assert_eq!(
        fixture.resources.buffers[&Binding::Counters(1)].value_at(8, ScalarType::UINT),
        int(20)
    );
}

#[test]
fn invocations_agree_on_the_count_but_not_on_their_turns() {
    let mut fixture =
        fixture(4, "list[gl_LocalInvocationIndex] = int(atomicCounterIncrement(first));");
    fixture.run();
    assert!(matches!(fixture.list()[0], Value::Unknown(_)));
    assert_eq!(
        fixture.resources.buffers[&Binding::Counters(1)].value_at(0, ScalarType::UINT),
        int(4)
    );
}

#[test]
fn what_it_cannot_run_is_unsupported() {
    for source in [
        "uint next(atomic_uint c) { return atomicCounterIncrement(c); } void main() { next(first); }",
        "uniform sampler2D s; void main() { f = texture(s, vec2(0)).x; }",
        "layout(r32f) uniform image2DMS samples; void main() { i = imageSize(samples).y; }",
        "subroutine int ScalarType(); subroutine uniform ScalarType chosen; void main() { i = chosen(); }",
        "i = int(allInvocations(true));",
    ] {
        let mut fixture = fixture(1, source);
        let doubts = fixture.run().doubts;
        assert!(doubts.iter().any(|doubt| doubt.reason == Reason::Unsupported), "{source}");
    }
}
