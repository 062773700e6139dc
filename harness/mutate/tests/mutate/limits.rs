//! What is repaired, dropped and refused.

use shakedown_mutate::{Dropped, Mutation, Unusable};

use crate::{ES, OLD, VULKAN, computing, original, tries};

#[test]
fn a_test_that_cannot_show_a_mutation_is_refused_with_its_cause() {
    for (text, cause) in [
        (computing("result = a + b;", 9).replace("compute 1 1 1", ""), "no results"),
        (computing("result = c;", 9), "invalid"),
        (computing("result = a / (b - 3);", 9), "undefined"),
        (computing("result = a + b;", 8), "fails on the reference"),
        (computing("a = b;", 0), "shows nothing"),
        (OLD.replace("GLSL >= 1.10", "GLSL >= 1.10\n!GL_ARB_gpu_shader5"), "unsupported"),
    ] {
        assert_eq!(original(&text).err().as_ref().map(Unusable::cause), Some(cause), "{text}");
    }
}

#[test]
fn a_division_by_zero_is_guarded() {
    let text = computing("result = a / (b * 2);", 1);
    let mut mutants = tries(&text, Mutation::Constant, OLD, 64).filter_map(Result::ok);
    let repaired = mutants.find(|it| it.repaired == 1).unwrap();
    assert!(
        repaired.test.shaders[0].source.contains("a / ((b * 0 & 63) + 1)"),
        "{}",
        repaired.test
    );
}

#[test]
fn what_no_probe_sees_or_never_ends_is_dropped() {
    let unseen = computing("int unused = 5; result = a;", 6);
    assert!(tries(&unseen, Mutation::Constant, OLD, 8).all(|it| it.err() == Some(Dropped::Unseen)));
    let counting = computing("for (int i = b; i != a; i += 1) result++;", 3);
    assert!(
        tries(&counting, Mutation::Constant, OLD, 16).any(|it| it.err() == Some(Dropped::TooLong))
    );
    let single = computing("result = 1;", 1);
    assert!(
        tries(&single, Mutation::Constant, OLD, 64)
            .any(|it| it.err() == Some(Dropped::ShowsLittle))
    );
}

#[test]
fn a_function_that_an_implementation_may_refuse_is_not_borrowed() {
    let with_while = ES.replace("for (int i = 0; i < 3; i++) {", "int i = -1; while (++i < 3) {");
    let with_doubles = computing("result = int(double(a) * 1.5lf) + b * b;", 18);
    for (text, donor) in [(ES, &with_while), (VULKAN, &with_doubles)] {
        assert!(
            tries(text, Mutation::Cross, donor, 4)
                .all(|it| matches!(it, Err(Dropped::Unportable(_))))
        );
    }
}

#[test]
fn a_promise_that_a_mutant_could_break_is_taken_out() {
    let text = VULKAN
        .replace(
            "#version 450",
            "#version 450\n#extension GL_EXT_control_flow_attributes : require",
        )
        .replace("for (int", "[[dependency_length(4), unroll]] for (int");
    let mutant = tries(&text, Mutation::Opaque, OLD, 1).next().unwrap().unwrap();
    assert!(mutant.test.shaders[0].source.contains("[[unroll]] for"), "{}", mutant.test);
}
