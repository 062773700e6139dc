//! Keeps the hazards, doubts and fuel of a dispatch, and decides what follows from each.

use rustc_hash::FxHashSet;
use shakedown_syntax::Span;

use super::Flow;
use crate::arithmetic::loose_origin;
use crate::float::Float;
use crate::hazard::{Doubt, Fault, Hazard, HazardCause, Reason};
use crate::model::Model;
use crate::pointer;
use crate::program::Program;
use crate::run::{Ending, Mode, Options, Run, Statistics};
use crate::value::Value;

/// What a survey goes on with. It is a safe divisor, shift count and argument, and a float
/// operation reads it as 1.0.
pub(super) const GUESS: Value = Value::Bits(1);

/// Distinct items in the order in which they came.
#[derive(Clone, Debug)]
struct Distinct<T> {
    items: Vec<T>,
    seen: FxHashSet<T>,
}

impl<T: Copy + Eq + std::hash::Hash> Distinct<T> {
    fn new() -> Self {
        Self { items: Vec::new(), seen: FxHashSet::default() }
    }

    fn insert(&mut self, item: T) {
        if self.seen.insert(item) {
            self.items.push(item);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Journal {
    options: Options,
    pub(super) model: Model,
    steps: u64,
    hazards: Distinct<Hazard>,
    doubts: Distinct<Doubt>,
    /// The first thing that a survey had to guess.
    first_guess: Option<Ending>,
    /// Whether an unknown value that passes for defined may not be.
    pub(super) has_hidden_hazard: bool,
    /// By statement: how often it started.
    pub(super) counts: Vec<u64>,
    /// See [`Run::traces`].
    pub(super) traces: Vec<Vec<Vec<Value>>>,
}

impl Journal {
    pub(super) fn new(options: Options, program: &Program) -> Self {
        let code = &program.code;
        let (hazards, doubts) = (Distinct::new(), Distinct::new());
        let counts = vec![0; code.statements.len()];
        let traces = code.traced.iter().map(|&count| vec![Vec::new(); count]).collect();
        let model = Model::new(options, program);
        Self {
            options,
            model,
            steps: 0,
            hazards,
            doubts,
            first_guess: None,
            has_hidden_hazard: false,
            counts,
            traces,
        }
    }

    /// Prepares for another attempt, which draws on the same fuel.
    pub(super) fn restart(&mut self) {
        self.counts.fill(0);
        self.traces.iter_mut().flatten().for_each(Vec::clear);
    }

    pub(super) fn finish(self, ending: Flow, statements: &[Span]) -> Run {
        let never_ran = statements.iter().zip(&self.counts).filter(|&(_, &count)| count == 0);
        let ending = self.first_guess.or(ending.err()).unwrap_or(Ending::Finished);
        Run {
            ending,
            hazards: self.hazards.items,
            doubts: self.doubts.items,
            traces: self.traces,
            statistics: Statistics {
                steps: self.steps,
                statements_executed: self.counts.iter().sum(),
                statements: statements.len(),
                never_ran: never_ran.map(|(&span, _)| span).collect(),
            },
        }
    }

    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// Uses fuel. The next [`Self::burn`] notices if it has run out.
    pub(super) fn charge(&mut self, steps: u32) {
        self.steps += u64::from(steps);
    }

    pub(super) fn burn(&mut self, steps: u32, span: Span) -> Flow {
        self.charge(steps);
        if self.steps > self.options.fuel { Err(self.give_up(Reason::Fuel, span)) } else { Ok(()) }
    }

    /// Notes a doubt that does not change the value.
    pub(super) fn note(&mut self, reason: Reason, span: Span) {
        self.doubts.insert(Doubt { reason, span });
    }

    #[cold]
    pub(super) fn give_up(&mut self, reason: Reason, span: Span) -> Ending {
        self.note(reason, span);
        Ending::Inconclusive(Doubt { reason, span })
    }

    /// Notes a new unknown or undefined value, and returns what takes its place.
    #[cold]
    pub(super) fn record(&mut self, value: Value) -> Value {
        let ending = match value {
            Value::Bits(_) | Value::Float(_) | Value::Pointer(_) => return value,
            Value::Unknown(doubt) => {
                self.doubts.insert(doubt);
                Ending::Inconclusive(doubt)
            }
            Value::Undefined(hazard) => {
                self.hazards.insert(hazard);
                Ending::Undefined(hazard)
            }
        };
        if !self.is_survey() {
            return value;
        }
        self.first_guess.get_or_insert(ending);
        // False ends a loop.
        let is_comparison =
            matches!(value, Value::Unknown(Doubt { reason: Reason::Comparison, .. }));
        if is_comparison { Value::ZERO } else { GUESS }
    }

    /// Notes an undefined value that becomes a result. That is late for most, but the value of an
    /// inactive invocation is harmless until then, and no guard could avoid it.
    #[inline]
    pub(super) fn expose(&mut self, value: Value) -> Value {
        if let Value::Undefined(_) = value { self.record(value) } else { value }
    }

    pub(super) fn is_survey(&self) -> bool {
        self.options.mode == Mode::Survey
    }

    /// Whether a survey has had to guess.
    pub(super) fn has_guessed(&self) -> bool {
        self.first_guess.is_some()
    }

    /// One for a run whose report is not wanted, with the fuel that is left, up to `most`.
    pub(super) fn scratch(&self, program: &Program, most: u64) -> Self {
        let fuel = self.options.fuel.saturating_sub(self.steps).min(most);
        Self::new(Options { fuel, ..self.options }, program)
    }

    /// The result of an operation at `span`, or what takes its place.
    pub(super) fn settle(&mut self, result: Result<Value, Fault>, span: Span) -> Value {
        result.unwrap_or_else(|fault| self.record(Value::from_fault(fault, span)))
    }

    /// What takes the place of a failed operation on `operands`. If one of those is why it is open,
    /// the doubt is that operand's, unless the result may be undefined.
    pub(super) fn settle_from(
        &mut self,
        fault: Fault,
        operands: impl Iterator<Item = Float>,
        span: Span,
    ) -> Value {
        let own = self.settle(Err(fault), span);
        own.mere_doubt().and_then(|_| loose_origin(operands)).map_or(own, Value::Unknown)
    }

    pub(super) fn hazard_count(&self) -> usize {
        self.hazards.items.len()
    }

    /// Turns the hazards from the `first` on into doubts, since their code need not have run.
    pub(super) fn doubt_hazards(&mut self, first: usize) {
        for hazard in self.hazards.items.split_off(first) {
            self.hazards.seen.remove(&hazard);
            self.note(Reason::Possibly(hazard.cause), hazard.span);
        }
    }

    /// The bits of a value that decides a branch or an address.
    pub(super) fn decide(&mut self, value: Value) -> Flow<u64> {
        if let Value::Bits(bits) = value {
            return Ok(bits);
        }
        match self.record(value) {
            Value::Pointer(_) => self.decide(Value::from_fault(pointer::OPEN, Span::default())),
            Value::Unknown(doubt) => Err(Ending::Inconclusive(doubt)),
            Value::Undefined(hazard) => Err(Ending::Undefined(hazard)),
            Value::Bits(_) | Value::Float(_) => Ok(0),
        }
    }

    /// Notes a hazard after which nothing can be trusted.
    pub(super) fn damage(&mut self, cause: HazardCause, span: Span) -> Flow {
        self.decide(Value::from_fault(Fault::Undefined(cause), span)).map(drop)
    }
}
