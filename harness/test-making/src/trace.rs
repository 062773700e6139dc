//! Runs a script on the reference, to learn which statements run and what values expressions have.

use rustc_hash::FxHashSet;
use shakedown_reference::{Ending, HazardCause, Options, Program, Reason, Value};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_syntax::Span;
use shakedown_test_files::{Scene, Scope, ScriptLine, Section, Stop, survey};
use shakedown_typed_tree::{ExprId, Scalar};

/// The index of an object, and bytes of its text.
pub type Place = (usize, Span);

/// What the last dispatch of a script did, or its draws.
pub struct Trace {
    /// Whether the script ran to its end. No probe is judged.
    pub outcome: Result<(), Stop>,
    pub is_out_of_fuel: bool,
    pub fuel_used: u64,
    pub statements_run: usize,
    /// All that ran. A variable that had no value is given by its declaration.
    pub hazards: Vec<(HazardCause, Place)>,
    pub doubts: Vec<(Reason, Place)>,
    never_ran: FxHashSet<Place>,
    /// By object, and then by typed expression.
    values: Vec<Vec<Vec<Value>>>,
}

impl Trace {
    /// `program` is [traced](Program::traced), and made of `sections`. It is an error if no shader
    /// was started.
    pub fn of(
        sections: &[Section],
        program: Program,
        scene: Scene,
        script: &[ScriptLine],
        scope: Scope,
        options: Options,
    ) -> Result<Self, Stop> {
        let mut machine =
            ReferenceMachine::with_program(&Vec::from_iter(sections), program, options);
        let outcome = survey(scene, script, scope, &mut machine).map(drop);
        let Some(run) = machine.last_run() else {
            return Err(outcome.err().unwrap_or(Stop::Inconclusive("no shader runs".into())));
        };
        let locate = |span| machine.program().locate(span);
        let hazards = run.hazards.iter();
        Ok(Self {
            outcome,
            is_out_of_fuel: matches!(run.ending, Ending::Inconclusive(it) if it.reason == Reason::Fuel),
            fuel_used: options.fuel - machine.fuel(),
            statements_run: run.statistics.statements - run.statistics.never_ran.len(),
            hazards: hazards
                .map(|it| (it.cause, locate(it.declaration.unwrap_or(it.span))))
                .collect(),
            doubts: run.doubts.iter().map(|it| (it.reason, locate(it.span))).collect(),
            never_ran: run.statistics.never_ran.iter().copied().map(locate).collect(),
            values: run.traces.clone(),
        })
    }

    /// The scalars of the first value that an expression of an object had, or none.
    pub fn value(&self, object: usize, expression: ExprId) -> &[Value] {
        self.values.get(object).and_then(|it| it.get(expression.index())).map_or(&[], Vec::as_slice)
    }

    /// Whether the script ran to its end without this statement.
    pub fn never_ran(&self, statement: Place) -> bool {
        self.outcome.is_ok() && self.never_ran.contains(&statement)
    }
}

/// The number that a traced scalar stands for: the middle, if it is an interval.
pub fn number(value: Value, scalar: Scalar) -> Option<f64> {
    match value {
        Value::Bits(bits) => {
            let above = i128::BITS - scalar.bits();
            let number = match scalar {
                Scalar::Int(_) => i128::from(bits) << above >> above,
                _ => bits.into(),
            };
            // A double does not hold every integer of 64 bits.
            (number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).then_some(number as f64)
        }
        Value::Float(float) => {
            Some(float.bounds().0.midpoint(float.bounds().1)).filter(|it| it.is_finite())
        }
        Value::Pointer(_) | Value::Unknown(_) | Value::Undefined(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{Scalar, Value, number};

    #[test]
    fn a_traced_integer_keeps_its_sign_and_is_never_rounded() {
        for (bits, scalar, expected) in [
            (0xff, Scalar::INT8, Some(-1.0)),
            (0xffff, Scalar::UINT16, Some(65535.0)),
            (u64::MAX, Scalar::INT64, Some(-1.0)),
            ((1 << 53) + 1, Scalar::UINT64, None),
        ] {
            assert_eq!(number(Value::Bits(bits), scalar), expected, "{scalar:?}");
        }
    }
}
