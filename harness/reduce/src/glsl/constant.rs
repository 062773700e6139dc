//! Spells constants that can stand for an expression.

use shakedown_glsl_edit::{Kind, Node, Piece};
use shakedown_reference::Value;
use shakedown_typed_tree::{Basic, Scalar, Type, TypeId, Unit};

use crate::glsl::analyzed::AnalyzedCase;

/// No constant with more literals than this is made.
const MAX_LITERALS: usize = 256;
/// A traced value may take this many tokens more than the expression that it stands for.
const SPARE_TOKENS: usize = 8;

/// Those of `<float, 3, 16, 16, 0>`.
const MATRIX_PARAMETER_TOKENS: usize = 11;

/// Which value a constant gets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// The one that the expression had at run time. Without a run it is 0 for an index, and else 1,
    /// which unlike 0 is a safe divisor and does not let a product fold away.
    Traced,
    /// Like `Traced`, but a vector or matrix is made from its first component.
    Short,
    /// Zero or one in every component.
    All(bool),
}

/// A constant with the type of the expression `node`, and its number of tokens.
pub(crate) fn constant(case: &AnalyzedCase, node: Node, choice: Choice) -> Option<(Piece, usize)> {
    let (values, default) = match choice {
        Choice::All(one) => (&[][..], one),
        _ => (case.value(node), !(node.parent().is(Kind::Index) && node.rank() == 1)),
    };
    let Some((unit, ty)) = case.typed(node) else {
        return Some((Piece::literal(Scalar::INT, f64::from(default)), 1));
    };
    let mut writer = ConstantWriter { unit, values, default, choice, literals: 0, tokens: 0 };
    Some((writer.spell(ty)?, writer.tokens))
}

/// The constant for an expression that has lost its meaning.
pub(crate) fn stand_in(case: &AnalyzedCase, node: Node) -> Option<Piece> {
    let affordable = case.tokens(node) + SPARE_TOKENS;
    let exact = constant(case, node, Choice::Traced).filter(|it| it.1 <= affordable);
    Some(exact.or_else(|| constant(case, node, Choice::Short))?.0)
}

/// The number that a traced scalar stands for: the middle, if it is an interval.
pub(crate) fn number(value: Value, scalar: Scalar) -> Option<f64> {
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

struct ConstantWriter<'a> {
    unit: &'a Unit,
    /// The traced scalars that are still to be spelled.
    values: &'a [Value],
    default: bool,
    choice: Choice,
    literals: usize,
    tokens: usize,
}

impl ConstantWriter<'_> {
    fn spell(&mut self, ty: TypeId) -> Option<Piece> {
        let unit = self.unit;
        let parts: Vec<Piece> = match unit[ty] {
            _ if self.literals > MAX_LITERALS => return None,
            Type::Basic(basic) if basic.is_scalar() => return self.components(basic).pop(),
            Type::Basic(basic) => self.components(basic),
            Type::CooperativeMatrix(id) => {
                self.tokens += MATRIX_PARAMETER_TOKENS;
                self.components(Basic::vector(unit[id].component, 1))
            }
            // No list of elements suits every specialisation.
            Type::Array { .. } if unit.types.specialized_length(ty).is_some() => return None,
            Type::Array { element, length } => {
                self.tokens += 3;
                (0..length?).map(|_| self.spell(element)).collect::<Option<_>>()?
            }
            Type::Struct(id) => {
                unit[id].fields.iter().map(|field| self.spell(field.ty)).collect::<Option<_>>()?
            }
            _ => return None,
        };
        self.tokens += 2 + parts.len();
        let name = Piece::of_type(unit, ty)?;
        Some(match unit[ty] {
            Type::Struct(_) => Piece::named(Kind::Call, &name.text, parts),
            _ => Piece::new(Kind::Construct, [name].into_iter().chain(parts)),
        })
    }

    fn components(&mut self, basic: Basic) -> Vec<Piece> {
        let mut numbers: Vec<Option<f64>> = (0..basic.components())
            .map(|_| number(*self.values.split_off_first()?, basic.scalar))
            .collect();
        let is_uniform = numbers.iter().all(|&number| number == numbers[0]);
        if self.choice == Choice::Short
            || (is_uniform && (!basic.is_matrix() || numbers[0].is_none()))
        {
            numbers.truncate(1);
        }
        let numbers = numbers.into_iter().map(|number| number.unwrap_or(self.default.into()));
        // The constructor of a vector converts what has no literals.
        let is_converted = !basic.is_scalar() && Piece::suffix(basic.scalar).is_none();
        let scalar = if is_converted { Scalar::INT } else { basic.scalar };
        let pieces: Vec<_> = numbers.map(|number| Piece::literal(scalar, number)).collect();
        let tokens = |piece: &Piece| {
            if piece.kind == Kind::Construct { 4 } else { 1 + piece.children.len() }
        };
        self.literals += pieces.len();
        self.tokens += pieces.iter().map(tokens).sum::<usize>();
        pieces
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
