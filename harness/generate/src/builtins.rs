//! The table of arithmetic builtins: their overloads, and where each argument is safe.

mod table;
mod vulkan;

use std::sync::LazyLock;

use crate::Version;
use crate::ingredients::{Ingredient, Ingredients};
use crate::scalar::Scalar;
use crate::types::Basic;
use crate::version::Since;

/// The values of an argument for which a builtin is defined and precise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Any,
    /// Not an input: the builtin writes it.
    Output,
    Positive,
    /// Strictly between -1 and 1.
    Unit,
    AboveOne,
    /// Within a few units of zero.
    Moderate,
    /// The lower and the upper of two bounds.
    Low,
    High,
    /// The offset or the width of a bit field.
    BitPosition,
    /// The bits of normal floats, of any width.
    FloatBits,
    /// Free of rounding errors, since the builtin has steps or exposes bits.
    Exact,
    Invertible,
    /// Of a saturating dot product, in which only the last addition may overflow.
    Factor,
    /// Any integer. Those near an end of the range make a sum saturate.
    Accumulator,
}

/// How a component type follows from an overload's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Component {
    Own,
    Fixed(Scalar),
    Signed,
    /// It has the bits of the whole vector.
    Packed,
}

/// How a type follows from an overload's columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Same,
    Vector(u8),
    Transposed,
    Column,
    Row,
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    scalar: Component,
    shape: Shape,
    pub(crate) domain: Domain,
}

impl Slot {
    const fn of(self, scalar: Scalar) -> Self {
        Self { scalar: Component::Fixed(scalar), ..self }
    }

    const fn signed(self) -> Self {
        Self { scalar: Component::Signed, ..self }
    }

    const fn packed(self) -> Self {
        Self { scalar: Component::Packed, ..self }
    }

    const fn within(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    /// The type in the overload for `generic`.
    pub(crate) fn resolve(self, generic: Basic) -> Basic {
        let Basic { columns, rows, .. } = generic;
        let (columns, rows) = match self.shape {
            Shape::Same => (columns, rows),
            Shape::Vector(size) => (1, size),
            Shape::Transposed => (rows, columns),
            Shape::Column => (1, rows),
            Shape::Row => (1, columns),
        };
        let scalar = match self.scalar {
            Component::Own => generic.scalar,
            Component::Fixed(scalar) => scalar,
            Component::Signed => Scalar::INT.resized(generic.scalar.bits()),
            Component::Packed => generic.scalar.resized(generic.scalar.bits() * generic.rows),
        };
        Basic { scalar, columns, rows }
    }
}

/// The shapes that a builtin has overloads for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sizes {
    UpToVectors,
    Vectors,
    Only(u8),
    Matrices,
    Squares,
}

impl Sizes {
    fn contains(self, Basic { columns, rows, .. }: Basic) -> bool {
        match self {
            Self::UpToVectors => columns == 1,
            Self::Vectors => columns == 1 && rows > 1,
            Self::Only(size) => columns == 1 && rows == size,
            Self::Matrices => columns > 1 && rows > 1,
            Self::Squares => columns > 1 && rows == columns,
        }
    }
}

/// Builtins that share a signature.
#[derive(Debug, PartialEq)]
struct Family {
    names: &'static str,
    scalars: &'static [Scalar],
    sizes: Sizes,
    result: Slot,
    parameters: &'static [Slot],
}

/// One name with one signature, and all its overloads.
#[derive(Debug, PartialEq)]
pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    pub(crate) result: Slot,
    pub(crate) parameters: &'static [Slot],
    /// The generic type of each overload.
    pub(crate) overloads: Vec<Basic>,
    since: Since,
}

/// The builtins that came later than the language.
const LATECOMERS: [(Since, &str); 11] = [
    (Since(120, 300), "outerProduct transpose"),
    (Since(130, 300), "sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf"),
    (Since(140, 300), "inverse"),
    (Since(150, 300), "determinant"),
    (Since::FLOAT_BITS, "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat"),
    (Since(400, 300), "packUnorm2x16 unpackUnorm2x16"),
    (Since(400, 310), "packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 frexp ldexp"),
    (Since(400, 310), "uaddCarry usubBorrow umulExtended imulExtended bitCount findLSB findMSB"),
    (Since(400, 310), "bitfieldExtract bitfieldInsert bitfieldReverse"),
    (Since(400, 320), "fma"),
    (Since(420, 300), "packSnorm2x16 unpackSnorm2x16 packHalf2x16 unpackHalf2x16"),
];

const ALWAYS_FOLDED: &str = "radians degrees sin cos asin acos pow exp log exp2 log2 sqrt inversesqrt \
    abs sign floor trunc round ceil mod min max clamp length dot normalize";

impl Builtin {
    /// Whether the language has it, for the types that the language has.
    pub(crate) fn is_in(&self, version: Version) -> bool {
        version.has(self.since)
    }

    /// Whether the language has this overload, given that it has the component type.
    pub(crate) fn has_overload(&self, version: Version, generic: Basic) -> bool {
        let selects = self
            .parameters
            .last()
            .is_some_and(|slot| slot.scalar == Component::Fixed(Scalar::BOOL));
        self.is_in(version)
            && version.has(match generic.scalar {
                _ if generic.is_matrix() && generic.columns != generic.rows => {
                    Since::NON_SQUARE_MATRICES
                }
                Scalar::Floating(_) if selects => Since::FULL_INTEGERS,
                _ if selects => Since::INTEGER_MIX,
                Scalar::Signed(_) if self.result.scalar == Component::Own => Since::FULL_INTEGERS,
                _ => Since::ALWAYS,
            })
    }

    /// Whether a call of this overload has only types and conversions that are `allowed`.
    pub(crate) fn has_only(&self, allowed: Ingredients, generic: Basic) -> bool {
        // Its last argument is a `float`, which some compilers convert to `double`.
        let may_convert = generic.scalar == Scalar::DOUBLE && self.name == "refract";
        self.types(generic).all(|basic| allowed.admits(basic))
            && (!may_convert || allowed.contains(Ingredient::ImplicitConversion))
    }

    /// Those of the parameters and the result of one overload.
    pub(crate) fn types(&self, generic: Basic) -> impl Iterator<Item = Basic> {
        self.parameters.iter().chain([&self.result]).map(move |slot| slot.resolve(generic))
    }

    pub(crate) fn is_integer_dot(&self) -> bool {
        self.name.ends_with("EXT")
    }

    /// Whether every compiler must take it in the initialiser of a global constant.
    pub(crate) fn must_be_folded(&self) -> bool {
        ALWAYS_FOLDED.split(' ').any(|name| name == self.name)
    }

    /// What a program needs for this overload, besides its types.
    pub(crate) fn ingredient(&self, generic: Basic) -> Option<Ingredient> {
        match self.name {
            "dot" | "normalize" | "faceforward" | "reflect" | "refract" if generic.is_scalar() => {
                Some(Ingredient::ScalarGeometry)
            }
            "matrixCompMult" => Some(Ingredient::MatrixCompMult),
            "bitfieldExtract" | "bitfieldInsert" | "bitfieldReverse" | "bitCount" | "findLSB"
            | "findMSB"
                if generic.scalar.is_sized() =>
            {
                Some(Ingredient::SizedBitFunction)
            }
            _ if self.is_integer_dot() => Some(Ingredient::DotProduct),
            _ => self.has_outputs().then_some(Ingredient::BuiltinWithOutputs),
        }
    }

    pub(crate) fn has_outputs(&self) -> bool {
        self.parameters.iter().any(|slot| slot.domain == Domain::Output)
    }
}

/// Every arithmetic builtin of OpenGL.
pub(crate) static BUILTINS: LazyLock<Vec<Builtin>> =
    LazyLock::new(|| listed(table::FAMILIES, |scalar| !scalar.is_sized()).collect());

/// The overloads and the builtins that Vulkan's extensions add.
pub(crate) static VULKAN_BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    listed(table::FAMILIES, Scalar::is_sized).chain(listed(vulkan::FAMILIES, |_| true)).collect()
});

/// The builtins of `families`, with the overloads for the scalars that are `wanted`.
fn listed(
    families: &'static [Family],
    wanted: fn(Scalar) -> bool,
) -> impl Iterator<Item = Builtin> {
    let builtins = families.iter().flat_map(move |family| {
        let &Family { names, scalars, sizes, result, parameters } = family;
        let shapes =
            |scalar| (0..16).map(move |at| Basic { scalar, columns: at / 4 + 1, rows: at % 4 + 1 });
        names.split(' ').map(move |name| {
            let overloads = scalars.iter().copied().filter(|&it| wanted(it)).flat_map(shapes);
            let overloads = overloads.filter(|&basic| sizes.contains(basic)).collect();
            let late = LATECOMERS.iter().find(|row| row.1.split(' ').any(|late| late == name));
            let since = late.map_or(Since::ALWAYS, |row| row.0);
            Builtin { name, result, parameters, overloads, since }
        })
    });
    builtins.filter(|builtin| !builtin.overloads.is_empty())
}
