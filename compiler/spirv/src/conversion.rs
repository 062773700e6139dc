//! The instructions that convert between kinds of component.

use shakedown_ir::Scalar;
use spirv::Op;

/// The instructions that convert `from` to `to`, each with the kind that it gives.
///
/// One that gives a `bool` compares with zero, and `OpSelect` picks between one and zero.
pub(crate) fn steps(from: Scalar, to: Scalar) -> impl Iterator<Item = (Op, Scalar)> {
    use Scalar::{Bool, Float, Int, Uint};

    let is_wider = to.bits() > from.bits();
    let first = match (from, to) {
        (Bool, _) => (Op::Select, to),
        (Float(_), Bool) => (Op::FUnordNotEqual, to),
        (_, Bool) => (Op::INotEqual, to),
        (Float(_), Float(_)) => (Op::FConvert, to),
        (Float(_), Int(_)) => (Op::ConvertFToS, to),
        (Float(_), Uint(_)) => (Op::ConvertFToU, to),
        (Int(_), Float(_)) => (Op::ConvertSToF, to),
        (Uint(_), Float(_)) => (Op::ConvertUToF, to),
        _ if from.bits() == to.bits() => (Op::Bitcast, to),
        // Only this extends with zeros, and its result must be unsigned.
        (Uint(_), Int(width)) if is_wider => (Op::UConvert, Uint(width)),
        (Uint(_), Uint(_)) => (Op::UConvert, to),
        (Int(_), Uint(_)) if !is_wider => (Op::UConvert, to),
        _ => (Op::SConvert, to),
    };
    let count = if from == to { 0 } else { 1 + usize::from(first.1 != to) };
    [first, (Op::Bitcast, to)].into_iter().take(count)
}
