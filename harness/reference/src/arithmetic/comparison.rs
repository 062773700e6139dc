//! Comparisons of floats, and of whole values.

use shakedown_typed_tree::BinaryOp;

use super::{Failure, Outcome, UNSUPPORTED, address, as_float};
use crate::float::Float;
use crate::hazard::{Fault, Reason};
use crate::pointer;
use crate::value::Value;

/// Decides a relational or equality operator, if the intervals allow it.
pub(super) fn compare(op: BinaryOp, left: Float, right: Float) -> Result<bool, Fault> {
    let [(low, high), (right_low, right_high)] = left.comparands(right);
    let same_point = low == right_high && high == right_low;
    let apart = high < right_low || low > right_high;
    let (always, never) = match op {
        BinaryOp::Less => (high < right_low, low >= right_high),
        BinaryOp::LessEqual => (high <= right_low, low > right_high),
        BinaryOp::Greater => (low > right_high, high <= right_low),
        BinaryOp::GreaterEqual => (low >= right_high, high < right_low),
        BinaryOp::Equal => (same_point, apart),
        BinaryOp::NotEqual => (apart, same_point),
        _ => return Err(UNSUPPORTED),
    };
    if always || never { Ok(always) } else { Err(Fault::Open(Reason::Comparison)) }
}

/// Whether the first half of `values` equals the second. One certain difference decides it.
pub(crate) fn all_equal(values: &[Value]) -> Outcome<bool> {
    if let Some(position) = values.iter().position(|value| matches!(value, Value::Undefined(_))) {
        return Err(Failure::Inherited(position));
    }
    if values.iter().any(|value| matches!(value, Value::Pointer(_))) {
        return address::all_equal(values).ok_or(pointer::OPEN.into());
    }
    let half = values.len() / 2;
    let mut outcome = Ok(true);
    for index in 0..half {
        let equal = match (&values[index], &values[half + index]) {
            (Value::Bits(left), Value::Bits(right)) => Ok(left == right),
            (left, right) => match (as_float(left), as_float(right)) {
                (Some(left), Some(right)) => {
                    compare(BinaryOp::Equal, left, right).map_err(Failure::Fault)
                }
                (None, _) => Err(Failure::Inherited(index)),
                (_, None) => Err(Failure::Inherited(half + index)),
            },
        };
        if equal == Ok(false) {
            return equal;
        }
        outcome = outcome.and(equal);
    }
    outcome
}
