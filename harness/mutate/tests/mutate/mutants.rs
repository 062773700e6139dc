//! What holds of every mutant.

use arbitrary::Unstructured;
use shakedown_check::analyze;
use shakedown_generate::seed_bytes;
use shakedown_mutate::{Donor, Mutant, Mutation};
use shakedown_oracles::{Implementation, Oracle};
use shakedown_test_files::{Command, Requirement, ShaderTest};
use shakedown_verdict::Verdict;

use crate::{ES, OLD, VULKAN, original, parse, tries};

fn verdict(test: &ShaderTest, target: Implementation) -> Verdict {
    Oracle { target, ..Oracle::default() }.check_shader_test(&parse(&test.to_string()), &mut ())
}

#[track_caller]
fn assert_passes(mutant: &Mutant) {
    for target in Implementation::ALL {
        assert_eq!(verdict(&mutant.test, target), Verdict::Pass, "{}", mutant.test);
    }
}

fn stacked(text: &str, seeds: u64) -> Vec<Mutant> {
    let original = original(text).unwrap();
    let donors = [OLD, ES, VULKAN].map(|it| Donor::new(&parse(it), analyze));
    let mutant = |seed| {
        original.mutant(&mut Unstructured::new(&seed_bytes(seed)), &donors.each_ref(), &mut |_| {})
    };
    (0..seeds).filter_map(|seed| mutant(seed).ok()).collect()
}

#[test]
fn each_mutation_gives_a_true_test_in_each_language() {
    for text in [OLD, ES, VULKAN] {
        // GLSL ES 1.00 has only one form of loop.
        for &mutation in
            Mutation::ALL.iter().filter(|&&it| text != ES || it != Mutation::ReshapeLoop)
        {
            let mutant = tries(text, mutation, ES, 24).find_map(Result::ok);
            let mutant = mutant.unwrap_or_else(|| panic!("no {mutation} of\n{text}"));
            assert_eq!(mutant.mutations, [mutation]);
            assert_passes(&mutant);
        }
    }
}

#[test]
fn mutations_stack_and_follow_from_the_bytes() {
    for text in [OLD, VULKAN] {
        let (first, second) = (stacked(text, 6), stacked(text, 6));
        assert!(first.iter().map(|it| &it.test).eq(second.iter().map(|it| &it.test)));
        assert!(first.iter().any(|it| it.mutations.len() >= 3));
        first.iter().for_each(assert_passes);
    }
}

#[test]
fn the_original_fails_the_probes_of_a_mutant_that_feeds_its_results() {
    for text in [OLD, VULKAN] {
        for mutation in [Mutation::LiveCode, Mutation::Cross, Mutation::Observe, Mutation::Operator]
        {
            let mutant = tries(text, mutation, OLD, 24).find_map(Result::ok).unwrap();
            let unchanged = ShaderTest { shaders: parse(text).shaders, ..mutant.test };
            let verdict = verdict(&unchanged, Implementation::Reference);
            assert!(matches!(verdict, Verdict::Fail(_)), "{mutation}: {verdict:?}");
        }
    }
}

#[test]
fn what_only_moves_code_leaves_the_probes_alone() {
    use Mutation::*;
    let probes = |test: &ShaderTest| -> Vec<Command> {
        test.script.iter().map(|step| step.command.clone()).filter(Command::is_probe).collect()
    };
    for mutation in
        [DeadJump, Flatten, Outline, SplitBranch, SplitLoop, Unroll, ReshapeLoop, Opaque]
    {
        for mutant in tries(VULKAN, mutation, OLD, 12).filter_map(Result::ok) {
            assert_eq!(probes(&mutant.test), probes(&parse(VULKAN)), "{}", mutant.test);
        }
    }
}

#[test]
fn mutants_of_es_100_have_only_its_loops_and_ask_for_highp() {
    let mutants = stacked(ES, 12);
    assert!(mutants.len() >= 10);
    for Mutant { test, .. } in mutants {
        let fragment = &test.shaders[1].source;
        assert!(fragment.starts_with("#version 100\n") && !fragment.contains("while"), "{test}");
        assert_eq!(test.shaders[0], parse(ES).shaders[0]);
        let needs_es_3 = test.requirements.contains(&Requirement::Context("ES >= 3.0".into()));
        assert_eq!(needs_es_3, fragment.contains("highp"), "{test}");
    }
}

#[test]
fn a_mutant_can_be_mutated_and_few_bytes_are_enough() {
    let first = tries(VULKAN, Mutation::DeadJump, OLD, 1).next().unwrap().unwrap();
    let second = original(&first.test.to_string()).unwrap();
    let mut drafts = 0;
    let mutant = second
        .mutant_by(&[Mutation::DeadCode], &mut Unstructured::new(&[]), &[], &mut |_| drafts += 1)
        .unwrap();
    assert_eq!(drafts, 1);
    assert_passes(&mutant);
}
