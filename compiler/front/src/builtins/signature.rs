//! Generic signatures of builtin functions, and their expansion into overloads on first use.

use std::sync::OnceLock;

use shakedown_syntax::Stage;

use super::functions::SIGNATURES;
use crate::features::Feature;
use crate::tree::{Basic, Builtin, Dimension, Memory, Mode, Precision, Scalar, TextureType, Type};

/// The shape of a parameter or result, in terms of the signature's generic columns and rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Void,
    /// A scalar (1) or a vector of this size.
    Fixed(u8),
    /// A scalar or vector with the generic number of rows.
    Any,
    /// A vector with the generic number of rows.
    Vector,
    /// A vector with one component for each generic column.
    Row,
    Matrix,
    Transposed,
    Square,
    Image2D,
}

/// A parameter or result of a generic signature.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    shape: Shape,
    /// `None` for the signature's generic component type.
    scalar: Option<Scalar>,
    mode: Mode,
}

impl Slot {
    pub(super) const fn new(shape: Shape) -> Self {
        Self { shape, scalar: None, mode: Mode::In }
    }

    pub(super) const fn of(self, scalar: Scalar) -> Self {
        Self { scalar: Some(scalar), ..self }
    }

    pub(super) const fn passed(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// The type for one choice of the generics, if that choice fits this shape.
    fn instantiate(self, generic: Basic) -> Option<Type> {
        let Basic { columns, rows, .. } = generic;
        let scalar = self.scalar.unwrap_or(generic.scalar);
        let (fits, columns, rows) = match self.shape {
            Shape::Void => return Some(Type::Void),
            Shape::Image2D => {
                let dimension = Dimension::Two;
                let image = TextureType { scalar, dimension, arrayed: false, shadow: false };
                return Some(Type::Image(image));
            }
            Shape::Fixed(size) => (true, 1, size),
            Shape::Any => (true, 1, rows),
            Shape::Vector => (rows > 1, 1, rows),
            Shape::Row => (columns > 1, 1, columns),
            Shape::Matrix => (columns > 1 && rows > 1, columns, rows),
            Shape::Transposed => (columns > 1 && rows > 1, rows, columns),
            Shape::Square => (rows > 1, rows, rows),
        };
        fits.then_some(Type::Basic(Basic::matrix(scalar, columns, rows)))
    }
}

/// Where the precision of a result comes from in GLSL ES.
#[derive(Clone, Copy)]
pub(crate) enum ResultPrecision {
    /// The highest among this many leading arguments.
    Arguments(usize),
    Fixed(Precision),
}

/// One line of the table: a generic signature that some builtins share.
pub(crate) struct Signature {
    builtins: &'static [Builtin],
    /// The choices for the generic component type.
    scalars: &'static [Scalar],
    result: Slot,
    parameters: &'static [Slot],
    feature: Feature,
    /// The only stage that has it, if it is not in all.
    pub(crate) stage: Option<Stage>,
    /// Whether a call with constant arguments is a constant expression.
    pub(crate) is_constant: bool,
    pub(crate) precision: ResultPrecision,
    /// The memory qualifiers that the first argument must not have.
    pub(crate) forbidden: Memory,
}

impl Signature {
    pub(super) const fn new(
        builtins: &'static [Builtin],
        scalars: &'static [Scalar],
        result: Slot,
        parameters: &'static [Slot],
    ) -> Self {
        Self {
            builtins,
            scalars,
            result,
            parameters,
            feature: Feature::Always,
            stage: None,
            is_constant: true,
            precision: ResultPrecision::Arguments(parameters.len()),
            forbidden: Memory::empty(),
        }
    }

    pub(super) const fn needs(self, feature: Feature) -> Self {
        Self { feature, ..self }
    }

    pub(super) const fn only_in(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    pub(super) const fn not_constant(self) -> Self {
        Self { is_constant: false, ..self }
    }

    pub(super) const fn gives(self, precision: Precision) -> Self {
        Self { precision: ResultPrecision::Fixed(precision), ..self }
    }

    pub(super) const fn precision_of_first(self, count: usize) -> Self {
        Self { precision: ResultPrecision::Arguments(count), ..self }
    }

    /// Marks a function on the memory behind its first argument.
    pub(super) const fn on_memory_without(self, forbidden: Memory) -> Self {
        Self { forbidden, ..self.not_constant().precision_of_first(1) }
    }

    fn instantiate(&'static self, generic: Basic) -> Option<Overload> {
        let parameter = |slot: &Slot| Some((slot.instantiate(generic)?, slot.mode));
        Some(Overload {
            signature: self,
            // Double precision brings its overloads of every function with it.
            feature: if generic.scalar == Scalar::Double { Feature::Doubles } else { self.feature },
            result: self.result.instantiate(generic)?,
            parameters: self.parameters.iter().map(parameter).collect::<Option<_>>()?,
        })
    }
}

/// One overload of a builtin. Its types mean the same in every unit.
pub(crate) struct Overload {
    pub(crate) signature: &'static Signature,
    pub(crate) feature: Feature,
    pub(crate) result: Type,
    pub(crate) parameters: Vec<(Type, Mode)>,
}

/// The overloads of `builtin` in all versions and stages.
pub(crate) fn overloads(builtin: Builtin) -> &'static [Overload] {
    static EXPANDED: [OnceLock<Vec<Overload>>; Builtin::ALL.len()] = [const { OnceLock::new() }; _];
    EXPANDED[builtin as usize].get_or_init(|| expand(builtin))
}

fn expand(builtin: Builtin) -> Vec<Overload> {
    let mut overloads = Vec::<Overload>::new();
    for signature in SIGNATURES.iter().filter(|signature| signature.builtins.contains(&builtin)) {
        let generics = signature.scalars.iter().flat_map(|&scalar| {
            (1..=4)
                .flat_map(move |columns| (1..=4).map(move |rows| Basic { scalar, columns, rows }))
        });
        for overload in generics.filter_map(|generic| signature.instantiate(generic)) {
            // Choices that differ only in a generic that the signature ignores give one overload.
            if overloads.iter().all(|known| known.parameters != overload.parameters) {
                overloads.push(overload);
            }
        }
    }
    overloads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_has_overloads() {
        for &builtin in Builtin::ALL {
            assert!(!overloads(builtin).is_empty(), "{}", builtin.name());
        }
    }

    #[test]
    fn generics_expand_to_the_overloads_of_the_specification() {
        use Builtin::*;
        let counts = [
            (Sin, 4),
            (Min, 28),
            (Mix, 34),
            (OuterProduct, 18),
            (Inverse, 6),
            (Equal, 15),
            (Cross, 2),
        ];
        for (builtin, count) in counts {
            assert_eq!(overloads(builtin).len(), count, "{}", builtin.name());
        }
    }
}
