//! Changes a site at which a run went wrong. Each time that the same site is reported it gets a
//! stronger repair, and the last one removes the operation, so repairing always ends.

mod domains;

use crate::ast::{Binary, Expr, ExprId, Op, Program, Statement, Storage, VariableId};
use crate::builtins::{Domain, Slot};
use crate::print::{Listing, Part, Site};
use crate::scalar::{Scalar, Value};
use crate::types::Type;
use crate::version::Since;

/// The first variable of every program is an `int` input from 1 to 3 that is always in scope.
pub(crate) const ANCHOR: VariableId = VariableId(0);

/// What went wrong at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// An operand is outside the operation's domain, a variable has no value, or a function
    /// returns none.
    Undefined,
    /// A float is too large for the result to be finite or precise.
    TooLarge,
    /// Rounding errors decide a comparison, a conversion or another step.
    Open,
}

/// How many operations of one kind have a run-time operand that could make them undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub total: u32,
    /// How many of them have been repaired.
    pub guarded: u32,
}

/// The risky operations in a listing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// `/` and `%`, by divisor.
    pub divisions: Tally,
    /// Shifts, by count.
    pub shifts: Tally,
    /// Indices, apart from those that pick an invocation's own data.
    pub indices: Tally,
}

impl Program {
    /// Counts the risky operations of the current `listings`.
    pub fn census(&self, listings: &[Listing]) -> Census {
        let mut census = Census::default();
        for (_, part) in listings.iter().flat_map(|listing| &listing.parts) {
            let &Part::Expression(id) = part else { continue };
            let tally = match (self[id].op, operator(self[id].op)) {
                (Op::Index, _) => &mut census.indices,
                (_, Some(Binary::Divide | Binary::Remainder)) => &mut census.divisions,
                (_, Some(Binary::ShiftLeft | Binary::ShiftRight)) => &mut census.shifts,
                _ => continue,
            };
            if !self[self[id].operands[1]].is_constant {
                tally.total += 1;
                tally.guarded += u32::from(self[id].repairs > 0);
            }
        }
        census
    }

    /// Changes `site` to avoid `flaw`. Returns false if there is nothing left to change.
    pub fn repair(&mut self, site: Site, flaw: Flaw) -> bool {
        match site.0 {
            Part::Declaration(variable) => {
                let is_missing = self[variable].initializer.is_none()
                    && matches!(self[variable].storage, Storage::Plain | Storage::Out);
                if is_missing {
                    self[variable].initializer = Some(self.filled(self[variable].ty, 1.0));
                }
                is_missing
            }
            Part::Function(function) => {
                let is_missing = self[function].result != Type::VOID
                    && !matches!(self[function].body.last(), Some(Statement::Return(_)));
                if is_missing {
                    let value = self.filled(self[function].result, 2.0);
                    self[function].body.push(Statement::Return(Some(value)));
                }
                is_missing
            }
            Part::Expression(id) if matches!(self[id].op, Op::Template(_)) => self.coarsen(id),
            Part::Expression(id) => {
                let earlier = self[id].repairs;
                // Where a guard was not enough, the fault may lie with a low precision.
                if earlier == 1 && self.raise_precisions(site.0) {
                    return true;
                }
                self[id].repairs = earlier.saturating_add(1);
                let is_guarded = match (flaw, earlier) {
                    (_, 3..) => false,
                    (Flaw::Undefined, _) => self.guard_domain(id, earlier),
                    (Flaw::TooLarge, 0 | 1) => self.guard_magnitude(id),
                    (Flaw::Open, 0) => self.guard_step(id),
                    (Flaw::Open, 1) => self.make_exact(id),
                    _ => false,
                };
                is_guarded || self.remove(id)
            }
        }
    }

    /// Gives a template its next text, or if it has none does so for its last operand.
    pub(crate) fn coarsen(&mut self, id: ExprId) -> bool {
        let Expr { op: Op::Template(texts), repairs, ref operands, .. } = self[id] else {
            return false;
        };
        if usize::from(repairs) + 1 == texts.len() {
            return self.coarsen(operands[operands.len() - 1]);
        }
        self[id].repairs += 1;
        true
    }

    fn wrap(&mut self, id: ExprId, at: usize, wrap: impl FnOnce(&mut Self, ExprId) -> ExprId) {
        self[id].operands[at] = wrap(self, self[id].operands[at]);
    }

    fn guard_domain(&mut self, id: ExprId, earlier: u8) -> bool {
        let Expr { op, ty, ref operands, .. } = self[id];
        let operands = operands.clone();
        match (op, operator(op)) {
            // Into push constants, it must also be the same in all invocations.
            (Op::Index, _) if earlier == 2 => {
                let (_, count) = self[operands[0]].ty.indexed().expect("it is being indexed");
                let uniform = self.stand_in(operands[1]);
                self[id].operands[1] = self.below(uniform, count);
            }
            (Op::Index, _) => {
                let (_, count) = self[operands[0]].ty.indexed().expect("it is being indexed");
                self.wrap(id, 1, |program, index| program.below(index, count));
            }
            (_, Some(Binary::ShiftLeft | Binary::ShiftRight)) => {
                let mask = ty.scalar().expect("only integers are shifted").bits() - 1;
                self.wrap(id, 1, |program, count| program.with_number(Binary::BitAnd, count, mask));
            }
            (_, Some(Binary::Remainder)) if ty.scalar().is_some_and(Scalar::is_signed_integer) => {
                self.guard_remainder(id, earlier);
            }
            (_, Some(Binary::Divide | Binary::Remainder)) => {
                self.wrap(id, 1, |program, divisor| {
                    let has_bits = program.version.has(Since::FULL_INTEGERS);
                    if program[divisor].ty.is_integer() && has_bits && earlier == 0 {
                        program.with_number(Binary::BitOr, divisor, 1)
                    } else {
                        program.restrict(divisor, Domain::Positive)
                    }
                })
            }
            (Op::Construct, _) if ty.is_integer() => {
                return self.wrap_floats(id, |program, value| {
                    let is_narrow = |ty: Type| ty.scalar().is_some_and(|it| it.bits() < 32);
                    let most = if is_narrow(ty) || is_narrow(program[value].ty) {
                        100.25
                    } else {
                        1000.25
                    };
                    program.named("clamp", value, &[0.25, most])
                });
            }
            (Op::Builtin(builtin), _) if earlier == 0 => {
                for (at, slot) in builtin.parameters.iter().enumerate() {
                    self.wrap(id, at, |program, argument| match (slot.domain, ty.scalar()) {
                        (Domain::BitPosition, Some(field)) => {
                            program.with_number(Binary::BitAnd, argument, field.bits() / 2 - 1)
                        }
                        (domain, _) => program.restrict(argument, domain),
                    });
                }
                return self[id].operands != operands;
            }
            _ => return earlier < 2 && self.guard_magnitude(id),
        }
        true
    }

    /// Either operand of a signed `%` may be at fault, so they are guarded in turn.
    fn guard_remainder(&mut self, id: ExprId, earlier: u8) {
        if earlier == 0 && !self[self[id].operands[1]].is_constant {
            self.wrap(id, 1, |program, divisor| program.restrict(divisor, Domain::Positive));
        } else if let Op::Assign(_) = self[id].op {
            self[id].op = Op::Assign(Some(Binary::Divide));
        } else {
            self.wrap(id, 0, |program, left| {
                let scalar = program[left].ty.scalar().expect("it is an integer");
                let mask =
                    program.literal(Value::wrapping(scalar, scalar.top_bit().wrapping_sub(1)));
                program.binary(Binary::BitAnd, left, mask)
            });
        }
    }

    fn guard_magnitude(&mut self, id: ExprId) -> bool {
        let is_limited = |slot: &Slot| matches!(slot.domain, Domain::Moderate | Domain::Unit);
        if let Op::Builtin(builtin) = self[id].op
            && builtin.parameters.iter().any(is_limited)
        {
            return self[id].repairs == 1 && self.guard_domain(id, 0);
        }
        let has_masked = self.mask_for_half(id);
        self.wrap_floats(id, |program, value| program.named("clamp", value, &[-64.0, 64.0]))
            || has_masked
    }

    /// Masks the integers that an operation converts to `float16_t`. Returns whether there are any.
    fn mask_for_half(&mut self, id: ExprId) -> bool {
        let Expr { op, ty, operands, .. } = self[id].clone();
        if ty.scalar() == Some(Scalar::FLOAT16) && matches!(op, Op::Binary(_) | Op::Construct) {
            for (at, &operand) in operands.iter().enumerate() {
                if self[operand].ty.is_integer() {
                    self.wrap(id, at, |program, value| {
                        program.with_number(Binary::BitAnd, value, 63)
                    });
                }
            }
        }
        self[id].operands != operands
    }

    /// Most open decisions are about a value that should be round, so this moves it a little.
    fn guard_step(&mut self, id: ExprId) -> bool {
        let is_builtin = matches!(self[id].op, Op::Builtin(_));
        let mut is_first = true;
        (is_builtin || self[id].op == Op::Construct || self[id].ty == Type::BOOL)
            && self.wrap_floats(id, |program, value| match std::mem::take(&mut is_first) {
                true => program.with_number(Binary::Add, value, 0.1875),
                false => value,
            })
    }

    fn make_exact(&mut self, id: ExprId) -> bool {
        self.wrap_floats(id, Self::stand_in)
    }

    /// Wraps the float scalars and vectors that an operation reads. Returns whether there are any.
    fn wrap_floats(
        &mut self,
        id: ExprId,
        mut wrap: impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> bool {
        let before = self[id].operands.clone();
        for (at, &operand) in before.iter().enumerate() {
            let is_value = match self[id].op {
                Op::Builtin(builtin) => builtin.parameters[at].domain != Domain::Output,
                Op::Binary(_) | Op::Construct => true,
                _ => false,
            };
            let basic = self[operand].ty.basic().filter(|basic| !basic.is_matrix());
            if is_value && basic.is_some_and(|basic| basic.scalar.is_floating()) {
                self.wrap(id, at, &mut wrap);
            }
        }
        self[id].operands != before
    }

    /// The last resort. Returns false for what has no operation to remove.
    pub(crate) fn remove(&mut self, id: ExprId) -> bool {
        let Expr { op, ty, .. } = self[id];
        match op {
            Op::Assign(Some(_)) => {
                self[id].op = Op::Assign(None);
                let value = self[id].operands[1];
                if self[value].ty != ty {
                    self[id].operands[1] = self.exact_value(ty, false);
                }
            }
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Construct
            | Op::Builtin(_)
            | Op::Named(_)
            | Op::Subgroup(_)
                if ty.basic().is_some() && self[id].repairs < u8::MAX =>
            {
                let stand_in = self.stand_in(id);
                self[id] = Expr { repairs: u8::MAX - 1, ..self[stand_in].clone() };
            }
            _ => return false,
        }
        true
    }

    /// A harmless value that is a constant expression only if `id` is: a new constant could make
    /// an index that contains it a compile error.
    fn stand_in(&mut self, id: ExprId) -> ExprId {
        self.exact_value(self[id].ty, self[id].is_constant)
    }

    fn exact_value(&mut self, ty: Type, is_constant: bool) -> ExprId {
        if is_constant {
            return self.filled(ty, 1.0);
        }
        let anchor = self.name(ANCHOR);
        self.convert(anchor, ty)
    }
}

/// The operator of a binary expression or of a compound assignment.
fn operator(op: Op) -> Option<Binary> {
    match op {
        Op::Binary(op) | Op::Assign(Some(op)) => Some(op),
        _ => None,
    }
}
