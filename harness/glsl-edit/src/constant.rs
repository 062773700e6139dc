//! Spells constants of any type.

use shakedown_typed_tree::{Basic, Scalar, Type, TypeId, Unit};

use crate::{Kind, Piece};

/// No constant with more literals than this is made.
const MAX_LITERALS: usize = 256;
/// Those of `<float, 3, 16, 16, 0>`.
const MATRIX_PARAMETER_TOKENS: usize = 11;

/// The value that a constant is to have.
pub struct Constant<'a> {
    /// Gives each scalar in turn, if it is known.
    pub numbers: &'a mut dyn FnMut(Scalar) -> Option<f64>,
    /// For those that are not.
    pub default: f64,
    /// Whether a vector or matrix is made from its first component.
    pub is_short: bool,
}

impl Constant<'_> {
    /// The constant and its number of tokens, unless the type has none or is too large.
    pub fn spell(self, unit: &Unit, ty: TypeId) -> Option<(Piece, usize)> {
        let mut writer = Writer { unit, constant: self, literals: 0, tokens: 0 };
        Some((writer.spell(ty)?, writer.tokens))
    }
}

struct Writer<'a, 'b> {
    unit: &'a Unit,
    constant: Constant<'b>,
    literals: usize,
    tokens: usize,
}

impl Writer<'_, '_> {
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
        let mut numbers: Vec<Option<f64>> =
            (0..basic.components()).map(|_| (self.constant.numbers)(basic.scalar)).collect();
        let is_uniform = numbers.iter().all(|&number| number == numbers[0]);
        if self.constant.is_short || (is_uniform && (!basic.is_matrix() || numbers[0].is_none())) {
            numbers.truncate(1);
        }
        let numbers = numbers.into_iter().map(|number| number.unwrap_or(self.constant.default));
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
