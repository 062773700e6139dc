//! Subgroup operations, references and descriptors are used as Vulkan defines from the first draft
//! on, so that no repair has to take them out.
//!
//! `SHAKEDOWN_SAMPLE=20` tries twenty times as many.

use arbitrary::Unstructured;
use shakedown_generate::{Profile, generate, seed_bytes};
use shakedown_reference::{HazardCause, Mode, Options, Reason};
use shakedown_reference_machine::{ReferenceMachine, check};
use shakedown_syntax::Environment;
use shakedown_test_files::{ShaderTest, run_scene};
use shakedown_test_making::draft;

/// The hazards and the doubts that the builder rules out.
fn forbidden(test: &ShaderTest) -> Vec<String> {
    use HazardCause::*;
    let shader = &test.shaders[0];
    let options = shakedown_syntax::Options::new(shader.stage);
    let (unit, _) =
        check(&shader.source, options, test.pipeline.as_ref(), shakedown_check::analyze);
    let options = Options { mode: Mode::Survey, api: Environment::Vulkan, ..Options::default() };
    let mut machine = ReferenceMachine::new(&[(shader, &unit)], options).unwrap();
    // Other operations may still be undefined.
    _ = run_scene(test.scene(), &test.script, &mut machine);
    let run = machine.last_run().expect("the script has a dispatch");
    let hazards = run.hazards.iter().filter(|it| {
        matches!(
            it.cause,
            DivergentSubgroup
                | InactiveLane
                | NonUniformOperand
                | ClusterSize
                | BallotRange
                | NullReference
                | InvalidReference
                | MisalignedReference
                | OutsideBuffer
                | NonUniformIndex
                | DataRace
                | DivergentBarrier
                | OperandOrder
        )
    });
    let doubts = run.doubts.iter().filter(|it| {
        use Reason::*;
        matches!(it.reason, SwitchTangle | SubgroupOrder | Address | InvocationOrder | Unsupported)
    });
    let quoted = |span: shakedown_syntax::Span| &shader.source[span.range()];
    let hazards = hazards.map(|it| format!("{:?}: {}", it.cause, quoted(it.span)));
    hazards.chain(doubts.map(|it| format!("{:?}: {}", it.reason, quoted(it.span)))).collect()
}

fn first_draft(seed: u64) -> ShaderTest {
    draft(&generate(&mut Unstructured::new(&seed_bytes(seed)), Profile::VkCompute))
}

#[test]
fn a_first_draft_breaks_no_rule_of_parallel_code() {
    let sample = std::env::var("SHAKEDOWN_SAMPLE").map_or(1, |it| it.parse().expect("a number"));
    let faults = (0..100 * sample).flat_map(|seed| {
        forbidden(&first_draft(seed)).into_iter().map(move |it| format!("seed {seed}: {it}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn operations_in_divergent_code_need_the_attribute() {
    let needs_it = |seed| {
        let mut test = first_draft(seed);
        let source = &mut test.shaders[0].source;
        source.contains("[[maximally_reconverges]]") && {
            *source = source.replace("[[maximally_reconverges]]", "");
            forbidden(&test).iter().any(|it| it.starts_with("DivergentSubgroup"))
        }
    };
    let count = (0..60).filter(|&seed| needs_it(seed)).count();
    assert!(count >= 6, "only {count} programs have any");
}
