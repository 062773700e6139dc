//! The values that folding computes, in flat pools. Arrays and structs share their parts.

use rustc_hash::FxHashMap;
use shakedown_ir::{Lane, Lanes, Numeric, Op};
use shakedown_typed_tree::{BinaryOp, TypeId};
use smallvec::SmallVec;

use crate::operations::{Arithmetic, numeric, repeated};

/// A folded scalar, vector or matrix.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    ty: Numeric,
    start: u32,
}

/// A folded array or struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parts {
    start: u32,
    count: u32,
}

/// The value of a constant expression, which lives in [`Values`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Folded {
    /// A scalar, vector or matrix.
    Number(Number),
    /// An array or struct.
    Aggregate(Parts),
    /// `{}` of any type but a scalar, vector or matrix.
    Null,
    /// An array or struct that is undefined as a whole.
    Undefined,
}

/// Every value that one [`Folder`](crate::Folder) has computed.
#[derive(Default)]
pub struct Values {
    lanes: Vec<Lane>,
    parts: Vec<Folded>,
    /// Shared parts would otherwise be compared once for each path that reaches them.
    comparisons: FxHashMap<(Parts, Folded), Number>,
}

impl Values {
    pub(super) fn components(&self, number: Number) -> &[Lane] {
        &self.lanes[number.start as usize..][..number.ty.components()]
    }

    /// The type and the components of `number`.
    pub fn lanes(&self, number: Number) -> Lanes {
        Lanes::new(number.ty, self.components(number)).expect("GLSL's types are valid")
    }

    /// The elements or members of an aggregate.
    pub fn parts(&self, parts: Parts) -> &[Folded] {
        &self.parts[parts.start as usize..][..parts.count as usize]
    }

    pub(super) fn scalar(&mut self, ty: Numeric, lane: impl Into<Lane>) -> Number {
        self.add(ty, &[lane.into()])
    }

    pub(super) fn aggregate(&mut self, parts: &[Folded]) -> Folded {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        Folded::Aggregate(Parts { start, count: parts.len() as u32 })
    }

    pub(super) fn undefined(&mut self, ty: TypeId) -> Folded {
        numeric(ty).map_or(Folded::Undefined, |ty| {
            Folded::Number(self.constant(repeated(ty, Lane::POISON)))
        })
    }

    pub(super) fn null(&mut self, ty: TypeId) -> Folded {
        numeric(ty).map_or(Folded::Null, |ty| Folded::Number(self.number(ty, 0)))
    }

    /// An element, member, column or component, if there is such a part.
    pub(super) fn part(&self, whole: Folded, index: u32) -> Option<Folded> {
        match whole {
            Folded::Number(Number { ty, start }) => {
                let (count, part) = match ty.is_matrix() {
                    true => (ty.columns, ty.column()),
                    false => (ty.rows, Numeric::scalar(ty.kind)),
                };
                let number = || Number { ty: part, start: start + index * u32::from(part.rows) };
                (index < count.into()).then(number).map(Folded::Number)
            }
            Folded::Aggregate(parts) => self.parts(parts).get(index as usize).copied(),
            Folded::Null => Some(Folded::Null),
            Folded::Undefined => None,
        }
    }

    /// `==` on two values of any one type.
    pub(super) fn equal(&mut self, left: Folded, right: Folded) -> Number {
        let pair = match (left, right) {
            (Folded::Number(left), Folded::Number(right)) => {
                return self.binary(BinaryOp::Equal, left, right);
            }
            (Folded::Number(number), Folded::Null) => {
                let zero = self.number(number.ty, 0);
                return self.binary(BinaryOp::Equal, number, zero);
            }
            (Folded::Null, Folded::Null) => return self.scalar(Numeric::BOOL, true),
            (Folded::Null, _) => return self.equal(right, left),
            (Folded::Aggregate(left), Folded::Aggregate(_) | Folded::Null) => (left, right),
            _ => return self.scalar(Numeric::BOOL, Lane::POISON),
        };
        if let Some(&known) = self.comparisons.get(&pair) {
            return known;
        }
        let mut all = self.scalar(Numeric::BOOL, true);
        for index in 0..pair.0.count {
            let [left, right] =
                [left, right].map(|it| self.part(it, index).unwrap_or(Folded::Undefined));
            let next = self.equal(left, right);
            all = self.apply(Op::LogicalAnd, &[all, next]);
        }
        self.comparisons.insert(pair, all);
        all
    }

    fn add(&mut self, ty: Numeric, components: &[Lane]) -> Number {
        let start = self.lanes.len() as u32;
        self.lanes.extend_from_slice(components);
        Number { ty, start }
    }
}

impl Arithmetic for Values {
    type Value = Number;

    fn shape(&self, value: Number) -> Numeric {
        value.ty
    }

    fn constant(&mut self, lanes: Lanes) -> Number {
        self.add(lanes.ty(), &lanes)
    }

    fn apply(&mut self, op: Op, operands: &[Number]) -> Number {
        let operands: SmallVec<[_; Op::MAX_ARITY]> =
            operands.iter().map(|&operand| self.lanes(operand)).collect();
        self.constant(op.evaluate(&operands).expect("the checker has typed the operands"))
    }

    fn join(&mut self, ty: Numeric, parts: &[Number]) -> Number {
        let start = self.lanes.len() as u32;
        for part in parts {
            let first = part.start as usize;
            self.lanes.extend_from_within(first..first + part.ty.components());
        }
        Number { ty, start }
    }

    fn column(&mut self, Number { ty, start }: Number, index: u8) -> Number {
        Number { ty: ty.column(), start: start + u32::from(index * ty.rows) }
    }

    fn pick(&mut self, source: Number, components: &[u8]) -> Number {
        let picked: SmallVec<[_; 4]> =
            components.iter().map(|&index| self.components(source)[usize::from(index)]).collect();
        self.add(Numeric::vector(source.ty.kind, picked.len() as u8), &picked)
    }
}
