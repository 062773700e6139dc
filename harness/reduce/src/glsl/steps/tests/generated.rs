//! The steps on generated programs, whose candidates should seldom be refused for not compiling.

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use shakedown_generate::Profile;
use shakedown_glsl_edit::{Changes, Validity};

use super::{Edits, expanded};
use crate::glsl::analyzed::AnalyzedCase;
use crate::glsl::constant::stand_in;
use crate::glsl::failed_edits::NeededNodes;
use crate::glsl::steps::{control, dead, declarations, expressions, inline};

const EDITS_PER_PROGRAM: usize = 8;

fn program(seed: u64) -> AnalyzedCase {
    let mut bytes = vec![0; 2048];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    let mut input = Unstructured::new(&bytes);
    expanded(
        shakedown_test_making::make_test(
            &mut input,
            Profile::Compute,
            shakedown_syntax::Environment::OpenGl,
            shakedown_check::analyze,
            &mut |_| {},
        )
        .unwrap()
        .test,
    )
}

#[test]
fn edits_nearly_always_compile() {
    let programs: Vec<AnalyzedCase> = (0..8).map(program).collect();
    let steps: [(&str, Edits); 8] = [
        ("dead", dead::everywhere),
        ("results", declarations::results),
        ("statements", control::statements),
        ("unwrap", control::unwrap),
        ("constants", expressions::constants),
        ("operands", expressions::operands),
        ("declarations", declarations::declarations),
        ("variables", inline::variables),
    ];
    for (name, step) in steps {
        let (mut made, mut compiled) = (0, 0);
        for case in &programs {
            let edits = step(case, &NeededNodes::default());
            for edit in edits.iter().step_by(1 + edits.len() / EDITS_PER_PROGRAM) {
                let mut changes = Changes::default();
                assert!(changes.add(&edit.changes));
                let changed = changes
                    .apply(case, &|node| stand_in(case, node))
                    .map(|tree| case.successor(tree, Vec::new(), Default::default(), None));
                made += 1;
                compiled += usize::from(
                    changed.is_some_and(|it| it.objects()[0].validity == Validity::Compiles),
                );
            }
        }
        assert!(made >= 10 && compiled * 10 >= made * 9, "{name}: {compiled} of {made}");
    }
}

#[test]
fn every_expression_finds_its_type() {
    for case in (0..8).map(program) {
        for node in case.nodes().filter(|node| node.kind().is_expression()) {
            assert!(case.ty(node).is_some(), "{}", case.spelling(node));
        }
    }
}
