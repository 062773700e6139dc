//! Counts the floating-point operators that the typed tree alone shows to feed a `precise` variable.
//!
//! It is a lower bound. A value is followed through operators, conversions, calls and locals that
//! only their declaration sets. Parts of values, and stores to other variables, are not followed.

use std::collections::{HashMap, HashSet};

use shakedown_typed_tree::{
    Basic, BinaryOp, Callee, ExprId, ExprKind, FunctionId, Modifiers, Passing, Qualifiers, StmtId,
    StmtKind, Storage, Type, Unit, VariableId,
};

/// The operators in `main` and in the functions of this object that it reaches.
pub(super) fn operations(unit: &Unit) -> usize {
    let mut walk = Walk {
        unit,
        count: 0,
        called: unit.main.into_iter().collect(),
        waiting: unit.main.into_iter().collect(),
        returns_precise: false,
        temporaries: HashMap::new(),
    };
    while let Some(function) = walk.waiting.pop() {
        walk.returns_precise = unit[function].returns_precise;
        walk.statements(unit[function].body.as_slice());
    }
    walk.count
}

/// Its methods skip code that follows a jump, which a module need not have. They return true if
/// control is sure to have a way past what they were given.
struct Walk<'a> {
    unit: &'a Unit,
    count: usize,
    called: HashSet<FunctionId>,
    waiting: Vec<FunctionId>,
    returns_precise: bool,
    /// The initialisers, not yet counted, of locals that nothing else writes.
    temporaries: HashMap<VariableId, ExprId>,
}

impl Walk<'_> {
    fn statements(&mut self, statements: &[StmtId]) -> bool {
        statements.iter().all(|&it| self.statement(it))
    }

    fn statement(&mut self, statement: StmtId) -> bool {
        let unit = self.unit;
        match unit[statement].kind {
            StmtKind::Block(statements) => self.statements(&unit[statements]),
            StmtKind::Declare(variable) => self.declare(variable),
            StmtKind::Expr(expr) => self.evaluate(expr, false),
            StmtKind::If { arms, otherwise } => {
                let mut goes_on = false;
                for arm in &unit[arms] {
                    if !self.evaluate(arm.condition, false) {
                        return goes_on;
                    }
                    goes_on |= self.statement(arm.body);
                }
                self.statements(otherwise.as_slice()) || goes_on
            }
            StmtKind::Loop { condition, test_first, body, step, .. } => {
                let test = |walk: &mut Self| {
                    condition.is_some_and(|it| {
                        walk.statements(it.declaration.as_slice()) && walk.evaluate(it.value, false)
                    })
                };
                let ends_at_once = test_first && test(self);
                let is_entered = ends_at_once || !test_first || condition.is_none();
                let repeats = is_entered
                    && self.statement(body)
                    && step.is_none_or(|it| self.evaluate(it, false));
                ends_at_once || (repeats && !test_first && test(self))
            }
            StmtKind::Switch { selector, cases, .. } => {
                if !self.evaluate(selector, false) {
                    return false;
                }
                let mut falls_out = true;
                for case in &unit[cases] {
                    // The jump to a label passes the declarations before it.
                    self.temporaries = HashMap::new();
                    falls_out = self.statements(&unit[case.body]);
                }
                falls_out || unit[cases].iter().all(|it| it.label.is_some())
            }
            StmtKind::Return(Some(value)) => {
                self.evaluate(value, self.returns_precise);
                false
            }
            StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue | StmtKind::Discard => {
                false
            }
        }
    }

    fn declare(&mut self, id: VariableId) -> bool {
        let variable = &self.unit[id];
        let Some(value) = variable.initializer.filter(|_| variable.storage == Storage::Local)
        else {
            return true;
        };
        let is_precise = is_precise(&variable.qualifiers);
        if !is_precise && !variable.qualifiers.modifiers.contains(Modifiers::WRITTEN) {
            self.temporaries.insert(id, value);
        }
        self.evaluate(value, is_precise)
    }

    /// Finds the assignments and calls in `root`, whose own value may be `precise` too.
    fn evaluate(&mut self, root: ExprId, is_precise: bool) -> bool {
        let unit = self.unit;
        let (mut pending, mut stored) = (vec![root], Vec::from_iter(is_precise.then_some(root)));
        let (mut updates, mut callees) = (0, Vec::new());
        while let Some(id) = pending.pop() {
            match unit[id].kind {
                _ if unit[id].is_fixed() => continue,
                ExprKind::Assign { op, target, value } if is_precise_place(unit, target) => {
                    updates += usize::from(op.is_some_and(is_arithmetic) && is_real(unit, target));
                    stored.push(value);
                }
                ExprKind::Increment { target, .. } if is_precise_place(unit, target) => {
                    updates += usize::from(is_real(unit, target));
                }
                ExprKind::Call { callee: Callee::User(callee), .. } => callees.push(callee),
                ExprKind::Call { callee: Callee::Device(it), .. } if it.ends_invocation() => {
                    return false;
                }
                _ => {}
            }
            pending.extend(operands(unit, id));
        }
        self.waiting.extend(callees.into_iter().filter(|&it| self.called.insert(it)));
        self.count += updates + self.feeders(stored);
        true
    }

    /// The operators that the whole of these values comes from.
    fn feeders(&mut self, mut values: Vec<ExprId>) -> usize {
        let (unit, mut count) = (self.unit, 0);
        while let Some(id) = values.pop() {
            match unit[id].kind {
                _ if unit[id].is_fixed() => {}
                ExprKind::Binary { op, left, right } if is_arithmetic(op) => {
                    count += usize::from(is_real(unit, id));
                    values.extend([left, right]);
                }
                ExprKind::Convert(operand) | ExprKind::Unary { operand, .. } => {
                    values.push(operand)
                }
                ExprKind::Conditional { then, otherwise, .. } => values.extend([then, otherwise]),
                // A larger argument may have components left over.
                ExprKind::Construct(parts) => values.extend(
                    unit[parts]
                        .iter()
                        .filter(|&&it| unit[it].ty.basic().is_some_and(Basic::is_scalar)),
                ),
                ExprKind::Call { callee: Callee::User(_) | Callee::Builtin(_), arguments } => {
                    let inputs = unit[arguments].iter().filter(|it| it.mode == Passing::In);
                    values.extend(inputs.map(|it| it.expr));
                }
                ExprKind::Variable(variable) => values.extend(self.temporaries.remove(&variable)),
                _ => {}
            }
        }
        count
    }
}

/// Those that are evaluated with `id`, on some path.
fn operands(unit: &Unit, id: ExprId) -> Vec<ExprId> {
    match unit[id].kind {
        ExprKind::Assign { target, value, .. } => vec![target, value],
        ExprKind::Increment { target, .. } => vec![target],
        _ => unit.value_operands(id),
    }
}

fn is_precise_place(unit: &Unit, mut place: ExprId) -> bool {
    loop {
        place = match unit[place].kind {
            ExprKind::Variable(variable) => return is_precise(&unit[variable].qualifiers),
            ExprKind::Index { base, .. } | ExprKind::Swizzle { base, .. } => base,
            ExprKind::Field { base, field } => {
                let Type::Struct(owner) = unit.type_of(base) else { return false };
                if is_precise(&unit[owner].fields[field as usize].qualifiers) {
                    return true;
                }
                base
            }
            _ => return false,
        };
    }
}

fn is_precise(qualifiers: &Qualifiers) -> bool {
    qualifiers.modifiers.contains(Modifiers::PRECISE)
}

fn is_real(unit: &Unit, id: ExprId) -> bool {
    unit[id].ty.basic().is_some_and(|it| it.scalar.is_floating())
}

fn is_arithmetic(op: BinaryOp) -> bool {
    use BinaryOp::{Add, Divide, MatrixMultiply, Multiply, Subtract};

    matches!(op, Add | Subtract | Multiply | MatrixMultiply | Divide)
}
