//! The arithmetic of operations that mix components: products, reductions, packing, bit fields.

use std::ops::{Add, Mul};

use super::encoding::{Encoding, low_bits, sign_extend};
use super::kernel::{Computed, kernel};
use super::lane::{Component, Lane, Lanes};
use crate::{Numeric, Op, Scalar};

/// Evaluates an operation that has no kernel, on operands that fit it. `first` is the type of the
/// first operand.
pub(crate) fn evaluate_whole(
    op: Op,
    first: Numeric,
    result: Numeric,
    operands: &[&[Lane]],
) -> Option<Lanes> {
    let a = operands[0];
    let scalar = |lane: Lane| Lanes::from_fn(result, |_| lane);
    let pack = |encoding| scalar(pack(a, encoding).into());
    let unpack = |encoding| unpack(a[0], encoding, result);
    Some(match op {
        Op::Any | Op::All => {
            let join = if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
            let join = kernel(join, first.kind)?.apply;
            scalar(a.iter().copied().reduce(|left, right| join(left, right, Lane::ZERO))?)
        }
        Op::BitfieldExtract => Lanes::from_fn(result, |index| {
            extract_field(a[index], first.kind, operands[1][0], operands[2][0]).into()
        }),
        Op::BitfieldInsert => Lanes::from_fn(result, |index| {
            insert_field(a[index], operands[1][index], operands[2][0], operands[3][0]).into()
        }),
        Op::PackUnorm2x16 | Op::PackUnorm4x8 => pack(Encoding::Unorm),
        Op::PackSnorm2x16 | Op::PackSnorm4x8 => pack(Encoding::Snorm),
        Op::PackHalf2x16 => pack(Encoding::Half),
        Op::UnpackUnorm2x16 | Op::UnpackUnorm4x8 => unpack(Encoding::Unorm),
        Op::UnpackSnorm2x16 | Op::UnpackSnorm4x8 => unpack(Encoding::Snorm),
        Op::UnpackHalf2x16 => unpack(Encoding::Half),
        Op::PackDouble2x32 => scalar(Lane::from_words([a[0].word(), a[1].word()])),
        Op::UnpackDouble2x32 => Lanes::from_fn(result, |index| a[0].words()[index].into()),
        // A vector on the left is a matrix of one row.
        Op::Dot | Op::VectorTimesMatrix => product(a, 1, operands[1], result)?,
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
            product(a, first.rows.into(), operands[1], result)?
        }
        Op::Transpose => {
            let (columns, rows) = (usize::from(first.columns), usize::from(first.rows));
            Lanes::from_fn(result, |index| a[index % columns * rows + index / columns])
        }
        _ => return None,
    })
}

fn product(left: &[Lane], rows: usize, right: &[Lane], result: Numeric) -> Option<Lanes> {
    match result.kind {
        Scalar::FLOAT16 => Some(product_of::<half::f16>(left, rows, right, result)),
        Scalar::FLOAT => Some(product_of::<f32>(left, rows, right, result)),
        Scalar::DOUBLE => Some(product_of::<f64>(left, rows, right, result)),
        Scalar::Bool | Scalar::Int(_) | Scalar::Uint(_) => None,
    }
}

fn product_of<T>(left: &[Lane], rows: usize, right: &[Lane], result: Numeric) -> Lanes
where
    T: Component + Computed + Add<Output = T> + Mul<Output = T>,
{
    let inner = left.len() / rows;
    Lanes::from_fn(result, |index| {
        let (column, row) = (index / rows, index % rows);
        let term =
            |k: usize| Some(T::read(left[k * rows + row])? * T::read(right[column * inner + k])?);
        term(0)
            .and_then(|first| (1..inner).try_fold(first, |sum, k| Some(sum + term(k)?)))
            .into_lane()
    })
}

fn field_range(offset: Lane, width: Lane) -> Option<(u32, u32)> {
    let (offset, width) = (offset.word()?, width.word()?);
    (offset.checked_add(width)? <= 32).then_some((offset, width))
}

fn extract_field(value: Lane, kind: Scalar, offset: Lane, width: Lane) -> Option<u32> {
    let (value, (offset, width)) = (value.word()?, field_range(offset, width)?);
    Some(match (width, kind) {
        (0, _) => 0,
        (_, Scalar::Int(_)) => sign_extend(value >> offset, width) as u32,
        _ => value >> offset & low_bits(width),
    })
}

fn insert_field(base: Lane, insert: Lane, offset: Lane, width: Lane) -> Option<u32> {
    let (offset, width) = field_range(offset, width)?;
    let mask = low_bits(width).unbounded_shl(offset);
    Some(base.word()? & !mask | insert.word()?.unbounded_shl(offset) & mask)
}

/// The first component goes in the lowest bits.
fn pack(components: &[Lane], encoding: Encoding) -> Option<u32> {
    let width = 32 / components.len() as u32;
    components.iter().try_rfold(0, |packed, &lane| {
        Some(packed << width | encoding.encode(f32::read(lane)?, width))
    })
}

fn unpack(packed: Lane, encoding: Encoding, result: Numeric) -> Lanes {
    let width = 32 / u32::from(result.rows);
    Lanes::from_fn(result, |index| {
        let field = packed.word().map(|word| word >> (index as u32 * width) & low_bits(width));
        field.map(|field| encoding.decode(field, width)).into_lane()
    })
}
