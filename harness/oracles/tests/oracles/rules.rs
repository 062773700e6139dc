//! Every rule of the optimiser's table is true, by the reference's arithmetic.

mod composites;
mod instance;
mod values;

use shakedown_ir::scalars::{BOOL, DOUBLE, FLOAT, INT, UINT};
use shakedown_ir::{Lane, Numeric, Scalar};
use shakedown_opt::{Domain, PASSES, RULES, Rule, rule};
use shakedown_reference::{Binding, Buffer, Ending, Options, Program, Resources, Value};
use shakedown_syntax::{Environment, Stage};

use instance::Instance;
use values::{Dice, scalar};

/// For each way to give a rule's operands their types.
const CASES: u32 = 48;

fn analyze(source: &str) -> shakedown_typed_tree::Unit {
    let mut options = shakedown_syntax::Options::new(Stage::Compute);
    options.environment = Environment::Vulkan;
    let (unit, diagnostics) = shakedown_check::analyze(source, &options);
    assert!(!diagnostics.has_errors(), "{}", diagnostics.render("rule.comp", source));
    unit
}

/// What the reference gives for an instance's pattern; nothing if it cannot take a branch.
fn expected(program: &Program, instance: &Instance, inputs: &[Vec<Lane>]) -> Vec<Value> {
    let mut resources = Resources::default();
    for (binding, (ty, lanes)) in (1..).zip(instance.operand_types().zip(inputs)) {
        let buffer = resources.buffers.entry(Binding::Storage(binding)).or_default();
        for (index, &lane) in (0..).zip(lanes) {
            buffer.write(index * ty.kind.bytes(), scalar(lane, ty.kind).unwrap());
        }
    }
    resources.buffers.insert(Binding::Storage(0), Buffer::new(32));
    if program.dispatch(&mut resources, [1; 3], Options::default()).ending != Ending::Finished {
        return Vec::new();
    }
    let (output, ty) = (&resources.buffers[&Binding::Storage(0)], instance.result);
    (0..ty.components() as u32)
        .map(|index| output.value_at(index * ty.kind.bytes(), ty.kind))
        .collect()
}

/// The first counterexample, or else in how many cases the rule fired and the reference could judge.
fn try_rule(rule: &Rule, cases: u32) -> Result<usize, String> {
    let (mut dice, mut judged) = (Dice::new(cases), 0);
    for instance in Instance::all(rule) {
        let program = Program::new(&[&analyze(&instance.glsl())]).unwrap();
        let (kind, is_exact) = (instance.result.kind, instance.is_exact());
        // The many widths that only Vulkan has get fewer cases each.
        let is_core = |ty: Numeric| matches!(ty.kind, BOOL | INT | UINT | FLOAT | DOUBLE);
        let is_core = instance.operand_types().chain([instance.result]).all(is_core);
        for case in 0..if is_core { dice.cases } else { dice.cases / 4 } {
            let inputs = dice.inputs(instance.operand_types(), case % 8 == 7);
            let Some([before, after]) = instance.run(&inputs, case % 2 == 1) else { continue };
            let fail = |why: &str| {
                Err(format!(
                    "{why}: {inputs:?} gave {before:?}, now {after:?}\n{}",
                    instance.glsl()
                ))
            };
            for (&old, &new) in before.iter().zip(&after).filter(|(old, _)| !old.is_poison()) {
                if new.is_poison() {
                    return fail("new poison");
                }
                if is_exact && old != new && !(is_nan(old, kind) && is_nan(new, kind)) {
                    return fail("not exact");
                }
            }
            if inputs.concat().contains(&Lane::POISON) {
                continue;
            }
            let expected = expected(&program, &instance, &inputs);
            let admits = |(value, &lane): (&Value, _)| {
                scalar(lane, kind).map_or(!value.is_known(), |actual| value.admits(actual))
            };
            if !expected.iter().zip(&after).all(admits) {
                return fail("not what the reference allows");
            }
            judged += usize::from(expected.iter().any(Value::is_known));
        }
    }
    Ok(judged)
}

fn is_nan(lane: Lane, kind: Scalar) -> bool {
    matches!(kind, Scalar::Float(width) if lane.real(width).is_some_and(f64::is_nan))
}

#[test]
fn every_algebraic_rule_holds() {
    let failures = RULES.iter().filter_map(|rule| match try_rule(rule, CASES) {
        Ok(0..3) => Some(format!("{}: hardly any case tries it", rule.name)),
        Ok(_) => None,
        Err(why) => Some(format!("{}: {why}", rule.name)),
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// In a random order of passes, a variable may be a constant that has not been folded.
#[test]
fn no_pattern_is_rewritten_for_ever() {
    let algebra = PASSES.iter().find(|pass| pass.name == "algebra").unwrap();
    let mut dice = Dice::new(8);
    for instance in RULES.iter().flat_map(Instance::all) {
        for _ in 0..dice.cases {
            let inputs = dice.inputs(instance.operand_types(), false);
            let (mut shader, _) = instance.shader(&inputs, false, || dice.below(2) == 0);
            assert!((0..4).any(|_| !algebra.apply(&mut shader)), "{}\n{shader}", instance.glsl());
        }
    }
}

#[test]
fn wrong_rules_are_caught() {
    const BOOLS: Domain = Domain { exact: &[BOOL], loose: &[] };
    const INTS: Domain = Domain { exact: &[INT], loose: &[] };
    const UINTS: Domain = Domain { exact: &[UINT], loose: &[] };
    const FLOATS: Domain = Domain { exact: &[FLOAT], loose: &[] };
    const LOOSE: Domain = Domain { exact: &[], loose: &[FLOAT] };
    const HALVES: Domain = Domain { exact: &[], loose: &[Scalar::FLOAT16] };
    // Each is named for how it has to fail.
    const WRONG: &[Rule] = &[
        rule!("not exact" INTS: (Div X A) => (ShiftRight X (FindLsb A)), if (Equal (BitCount A) 1)),
        rule!("not exact" INTS: (Less (Add X A) B) => (Less X (Sub B A))),
        rule!("not exact" INTS: (Less (Abs X) 0) => 0),
        rule!("not exact" UINTS: (Div (Mul X Y) Y) => X),
        rule!("not exact" FLOATS: (Add X 0) => X),
        rule!("not exact" FLOATS: (Add (Add X A) B) => (Add X (Add A B))),
        rule!("not exact" FLOATS: (LogicalNot (Less X Y)) => (LessEqual Y X)),
        rule!("new poison" UINTS: (ShiftLeft (ShiftLeft X A) B) => (ShiftLeft X (Add A B))),
        rule!("new poison" BOOLS: (Select X Y 0) => (LogicalAnd X Y)),
        rule!("new poison" LOOSE: (Abs X) => (Mul (Sqrt X) (Sqrt X))),
        rule!("not what the reference allows" HALVES: (Floor X) => (Trunc X)),
        rule!("not what the reference allows" LOOSE: (Floor X) => (Trunc X)),
        rule!("not what the reference allows" LOOSE: (Sub (Add X Y) Y) => Y),
        rule!("not what the reference allows" LOOSE: (Sqrt (Mul X X)) => X),
    ];
    for rule in WRONG {
        let outcome = try_rule(rule, CASES);
        assert!(
            outcome.as_ref().is_err_and(|why| why.starts_with(rule.name)),
            "{rule:?} {outcome:?}"
        );
    }
}
