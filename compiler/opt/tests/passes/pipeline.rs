use shakedown_opt::{PASSES, Pass, Schedule};

use crate::{assert_valid, function};

/// The steps that changed something, and whether they ended at a fixed point.
fn run(shader: &mut shakedown_ir::Shader, passes: &[Pass]) -> (Vec<&'static str>, bool) {
    let (mut schedule, mut changed, mut steps) = (Schedule::new(passes), true, Vec::new());
    while let Some(pass) = schedule.next_pass(changed) {
        changed = pass.apply(shader);
        assert_valid(shader);
        steps.extend(changed.then_some(pass.name));
    }
    (steps, schedule.converged())
}

#[test]
fn a_folded_index_lets_an_array_leave_memory() {
    let mut shader = function(
        "int",
        "local $a: [int; 2] | %0: int = sub 3, 2 | store $a[%0], 7 | %1: int = load $a[1]
         return %1",
    );
    let steps = ["fold-constants", "dead-code", "variables-to-ssa", "fold-constants"];
    let passes: Vec<Pass> = PASSES.iter().copied().filter(|it| steps.contains(&it.name)).collect();
    assert_eq!(run(&mut shader, &passes), (steps.to_vec(), true));
    assert!(shader.to_string().ends_with("to exit\n  return 7\n}\n"), "{shader}");
}

#[test]
fn the_number_of_rounds_does_not_grow_with_a_chain() {
    let link = |n| {
        format!(
            "%a{n}: int = load $v[0] | %b{n}: int = add %a{n}, 1 | store $v[0], %b{n}
             if %c {{ %x{n}: ivec2 = load $v | store $v, %x{n} }} "
        )
    };
    let chain: String = (0..300).map(link).collect();
    let mut shader = function(
        "int",
        &format!(
            "local $v: ivec2 | store $v, %v | store $v[0], 0 | {chain} %0: int = load $v[0]
             return %0"
        ),
    );
    let (steps, converged) = run(&mut shader, PASSES);
    assert!(converged && steps.len() <= PASSES.len(), "{steps:?}");
    assert!(shader.to_string().contains("return 300"));
}

#[test]
fn a_pass_that_never_settles_is_cut_off() {
    let restless = [Pass::new("restless", |_, _| true)];
    let (steps, converged) = run(&mut function("void", ""), &restless);
    assert_eq!((steps.len(), converged), (Schedule::MAX_ROUNDS, false));
    assert_eq!(run(&mut function("void", ""), &[]), (vec![], true));
}
