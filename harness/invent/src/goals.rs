//! What an input should make the expressions of a shader do, so that a wrong one would show.
//!
//! That a statement runs is not enough: a term that is 0, or the operand that `max` drops, can be
//! anything.

use shakedown_reference::Value;
use shakedown_typed_tree::{
    BinaryOp, Builtin, Callee, ExprId, ExprKind, Scalar, StmtKind, Storage, TypeId, Unit,
};

use crate::flow::constant;

/// A term matters if it is at least this share of the other.
const LEAST_SHARE: f64 = 1.0 / 16.0;
/// The distance of a goal that is missed with nothing between its sides.
const BARELY: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Expr(ExprId),
    Number(f64),
}

/// It has to hold in one component.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    Above,
    Below,
    Equal,
    Unequal,
    /// Above the right side and below this.
    Inside(Side),
    /// Not negligible beside the right side.
    Weighs,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    /// The position of the unit.
    pub(crate) position: usize,
    pub(crate) left: Side,
    pub(crate) relation: Relation,
    pub(crate) right: Side,
    /// Whether control flow may depend on it.
    pub(crate) decides: bool,
}

struct Finder<'a> {
    unit: &'a Unit,
    position: usize,
    goals: &'a mut Vec<Goal>,
}

/// The goals of one unit. Specialising it changes neither their number nor their order.
pub(crate) fn find(unit: &Unit, position: usize, goals: &mut Vec<Goal>) {
    let mut finder = Finder { unit, position, goals };
    for (id, _) in unit.exprs.iter().filter(|it| !it.1.is_constant) {
        finder.expression(id);
    }
    for (_, stmt) in unit.stmts.iter() {
        match stmt.kind {
            StmtKind::Switch { selector, cases, .. } => {
                let labels = unit[cases].iter().filter_map(|it| constant(unit, it.label?));
                let labels: Vec<_> = labels.collect();
                for &label in &labels {
                    finder.add(selector, Relation::Equal, Side::Number(label), true);
                }
                let last = labels.into_iter().fold(0.0, f64::max);
                finder.add(selector, Relation::Above, Side::Number(last), true);
            }
            StmtKind::Declare(variable) if unit[variable].storage == Storage::Local => {
                unit[variable].initializer.into_iter().for_each(|it| finder.stored(it));
            }
            StmtKind::Return(Some(value)) => finder.stored(value),
            _ => {}
        }
    }
}

impl Finder<'_> {
    fn side(&self, id: ExprId) -> Side {
        constant(self.unit, id).map_or(Side::Expr(id), Side::Number)
    }

    fn add(&mut self, left: ExprId, relation: Relation, right: Side, decides: bool) {
        let (position, left) = (self.position, self.side(left));
        if !matches!((left, right), (Side::Number(_), Side::Number(_))) {
            self.goals.push(Goal { position, left, relation, right, decides });
        }
    }

    fn both_orders(&mut self, left: ExprId, right: Side, decides: bool) {
        self.add(left, Relation::Above, right, decides);
        self.add(left, Relation::Below, right, decides);
    }

    fn is_floating(&self, id: ExprId) -> bool {
        self.unit[id].ty.basic().is_some_and(|it| it.scalar.is_floating())
    }

    fn stored(&mut self, value: ExprId) {
        if self.is_floating(value) && !self.unit[value].is_constant {
            self.add(value, Relation::Weighs, Side::Number(0.5), false);
        }
    }

    fn expression(&mut self, id: ExprId) {
        use BinaryOp::{Add, Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual, Subtract};
        match self.unit[id].kind {
            ExprKind::Binary { op: Less | LessEqual | Greater | GreaterEqual, left, right } => {
                self.both_orders(left, self.side(right), true);
                if !self.is_floating(left) {
                    self.add(left, Relation::Equal, self.side(right), false);
                }
            }
            ExprKind::Binary { op: Equal | NotEqual, left, right } => {
                self.add(left, Relation::Equal, self.side(right), true);
                self.add(left, Relation::Unequal, self.side(right), true);
            }
            ExprKind::Binary { op: Add | Subtract, left, right } if self.is_floating(id) => {
                self.add(left, Relation::Weighs, self.side(right), false);
                self.add(right, Relation::Weighs, self.side(left), false);
            }
            ExprKind::Assign { value, .. } => self.stored(value),
            ExprKind::Call { callee: Callee::Builtin(builtin), .. } => self.call(id, builtin),
            _ if self.unit[id].ty == TypeId::BOOL => self.both_orders(id, Side::Number(0.5), true),
            _ => {}
        }
    }

    fn call(&mut self, id: ExprId, builtin: Builtin) {
        use Builtin::{GreaterThan, GreaterThanEqual, LessThan, LessThanEqual, Max, Min, Step};
        match (builtin, &self.unit.value_operands(id)[..]) {
            (Min | Max | Step, &[left, right]) => self.both_orders(left, self.side(right), false),
            (LessThan | LessThanEqual | GreaterThan | GreaterThanEqual, &[left, right]) => {
                self.both_orders(left, self.side(right), true);
            }
            (Builtin::Equal | Builtin::NotEqual, &[left, right]) => {
                self.add(left, Relation::Equal, self.side(right), true);
            }
            (Builtin::Clamp, &[value, low, high]) | (Builtin::SmoothStep, &[low, high, value]) => {
                let (low, high) = (self.side(low), self.side(high));
                self.add(value, Relation::Inside(high), low, false);
                self.add(value, Relation::Below, low, false);
                self.add(value, Relation::Above, high, false);
            }
            (Builtin::Abs | Builtin::Sign, &[value]) => {
                self.both_orders(value, Side::Number(0.0), false);
            }
            (Builtin::Pow | Builtin::Exp | Builtin::Exp2, _) => self.stored(id),
            (Builtin::Any | Builtin::All, _) => self.both_orders(id, Side::Number(0.5), true),
            _ => {}
        }
    }
}

/// How near a run came to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Approach {
    /// 0 if it reached it.
    pub(crate) distance: f64,
    /// The values of the two sides in the nearest component.
    pub(crate) sides: [f64; 2],
}

impl Side {
    /// A scalar has every component.
    fn component(self, unit: &Unit, traces: &[Vec<Value>], at: usize) -> Option<f64> {
        let id = match self {
            Self::Number(number) => return Some(number),
            Self::Expr(id) => id,
        };
        let values = traces.get(id.index())?;
        match *values.get(if values.len() == 1 { 0 } else { at })? {
            Value::Bits(bits) => Some(match unit[id].ty.basic()?.scalar {
                scalar @ Scalar::Int(_) => {
                    let above = u64::BITS - scalar.bits();
                    ((bits << above).cast_signed() >> above) as f64
                }
                _ => bits as f64,
            }),
            value => {
                value.bounds().map(|(low, high)| low.midpoint(high)).filter(|it| it.is_finite())
            }
        }
    }
}

impl Goal {
    /// The expressions that it is about.
    pub(crate) fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let high = if let Relation::Inside(high) = self.relation { high } else { self.left };
        [self.left, self.right, high].into_iter().filter_map(|side| match side {
            Side::Expr(id) => Some(id),
            Side::Number(_) => None,
        })
    }

    /// By the first values that its sides had. None if one never ran or is not known.
    pub(crate) fn approach(&self, unit: &Unit, traces: &[Vec<Value>]) -> Option<Approach> {
        let count = self.exprs().filter_map(|id| Some(traces.get(id.index())?.len())).max()?;
        let approaches = (0..count.min(16)).filter_map(|at| {
            let value = |side: Side| side.component(unit, traces, at);
            let sides @ [left, right] = [value(self.left)?, value(self.right)?];
            let short = |low: f64, high: f64| if low < high { 0.0 } else { low - high + BARELY };
            let distance = match self.relation {
                Relation::Above => short(right, left),
                Relation::Below => short(left, right),
                Relation::Equal => (left - right).abs(),
                Relation::Unequal => short(0.0, (left - right).abs()),
                Relation::Inside(high) => short(right, left) + short(left, value(high)?),
                Relation::Weighs if left == 0.0 => f64::MAX,
                Relation::Weighs => short(right.abs() * LEAST_SHARE / left.abs(), 1.0),
            };
            Some(Approach { distance, sides })
        });
        approaches.min_by(|one, other| one.distance.total_cmp(&other.distance))
    }
}
