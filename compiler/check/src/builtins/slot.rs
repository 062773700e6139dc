//! The parameters and results of generic signatures.

use shakedown_typed_tree::{Basic, Dimension, Passing, Scalar, TextureType, Type};

use super::textures::may_be_sparse;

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
    /// The generic image.
    Image,
    /// The generic image, if it is multisampled.
    MultisampleImage,
    /// The generic image, if it may be sparse.
    SparseImage,
    /// A coordinate of the generic image.
    Coordinate,
    /// A scalar that is present only if the generic image is multisampled.
    Sample,
    /// The size of the generic image.
    Size,
    /// A subpass input with the generic texels.
    SubpassInput(Dimension),
    /// This type, whatever the generics are.
    Exactly(Type),
}

/// One choice for all that is generic in a signature.
#[derive(Clone, Copy)]
pub(super) struct Generic {
    pub(super) basic: Basic,
    pub(super) image: Option<TextureType>,
}

/// A parameter or result of a generic signature.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) shape: Shape,
    component: Component,
    pub(super) mode: Passing,
}

/// The component type of a slot.
#[derive(Clone, Copy)]
enum Component {
    Fixed(Scalar),
    /// It follows from the signature's generic component type.
    Derived(fn(Scalar) -> Scalar),
}

impl Slot {
    pub(super) const fn new(shape: Shape) -> Self {
        Self { shape, component: Component::Derived(|scalar| scalar), mode: Passing::In }
    }

    pub(super) const fn of(self, scalar: Scalar) -> Self {
        Self { component: Component::Fixed(scalar), ..self }
    }

    pub(super) const fn derived(self, derive: fn(Scalar) -> Scalar) -> Self {
        Self { component: Component::Derived(derive), ..self }
    }

    pub(super) const fn passed(self, mode: Passing) -> Self {
        Self { mode, ..self }
    }

    /// The type for one choice of the generics, if that choice fits this shape.
    pub(super) fn instantiate(self, Generic { basic, image }: Generic) -> Option<Type> {
        let Basic { columns, rows, .. } = basic;
        let scalar = match self.component {
            Component::Fixed(scalar) => scalar,
            Component::Derived(derive) => derive(basic.scalar),
        };
        let multisampled = image.filter(|image| image.dimension == Dimension::Multisample);
        let (fits, columns, rows) = match self.shape {
            Shape::Void => return Some(Type::Void),
            Shape::Exactly(ty) => return Some(ty),
            Shape::SubpassInput(dimension) => {
                let input = TextureType { scalar, dimension, arrayed: false, shadow: false };
                return Some(Type::Image(input));
            }
            Shape::Image => return image.map(Type::Image),
            Shape::MultisampleImage => return multisampled.map(Type::Image),
            Shape::SparseImage => return image.filter(|&it| may_be_sparse(it)).map(Type::Image),
            Shape::Sample if multisampled.is_none() => return Some(Type::Void),
            Shape::Sample => (true, 1, 1),
            // The face and the layer of a cube share a component.
            Shape::Coordinate => (true, 1, image?.coordinate_count().min(3)),
            Shape::Size => (true, 1, image?.size_count()),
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

pub(super) const VOID: Slot = Slot::new(Shape::Void);
/// The specification's `genType`.
pub(super) const GEN: Slot = Slot::new(Shape::Any);
pub(super) const GEN_OUT: Slot = GEN.passed(Passing::Out);
pub(super) const SCALAR: Slot = Slot::new(Shape::Fixed(1));
pub(super) const VEC2: Slot = Slot::new(Shape::Fixed(2));
pub(super) const VEC3: Slot = Slot::new(Shape::Fixed(3));
pub(super) const VEC4: Slot = Slot::new(Shape::Fixed(4));
pub(super) const VEC: Slot = Slot::new(Shape::Vector);
pub(super) const BOOL: Slot = SCALAR.of(Scalar::BOOL);
pub(super) const INT: Slot = SCALAR.of(Scalar::INT);
pub(super) const UINT: Slot = SCALAR.of(Scalar::UINT);

/// Whether a scalar type is a choice for the generic component type.
pub(super) type Scalars = fn(Scalar) -> bool;

/// Exactly these types, whatever other widths there are.
macro_rules! only {
    ($($scalar:ident),+) => { |scalar| matches!(scalar, $(Scalar::$scalar)|+) };
}
pub(super) use only;

pub(super) const FLOATING: Scalars = Scalar::is_floating;
pub(super) const INTEGER: Scalars = Scalar::is_integer;
pub(super) const SIGNED: Scalars = |scalar| matches!(scalar, Scalar::Int(_));
pub(super) const INTEGER_OR_BOOL: Scalars = |scalar| !scalar.is_floating();
pub(super) const INTEGER_32: Scalars = only![INT, UINT];
/// For signatures with no generic component type.
pub(super) const PLAIN: Scalars = only![FLOAT];

/// The signed integer that is as wide as the integer `scalar`.
pub(super) fn signed(scalar: Scalar) -> Scalar {
    if let Scalar::Uint(width) = scalar { Scalar::Int(width) } else { scalar }
}

/// The unsigned integer that is as wide as the integer `scalar`.
pub(super) fn unsigned(scalar: Scalar) -> Scalar {
    if let Scalar::Int(width) = scalar { Scalar::Uint(width) } else { scalar }
}

/// The integer of `BITS` bits with the signedness of the integer `scalar`.
pub(super) fn resized<const BITS: u32>(scalar: Scalar) -> Scalar {
    let fits = |other: &Scalar| {
        other.is_integer() && other.bits() == BITS && SIGNED(*other) == SIGNED(scalar)
    };
    Scalar::ALL.into_iter().find(fits).unwrap_or(scalar)
}
