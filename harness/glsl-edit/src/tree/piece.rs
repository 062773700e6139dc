//! Nodes that are not yet in a tree, and how to spell new ones.

use std::fmt::Debug;
use std::rc::Rc;

use shakedown_typed_tree::{ExprKind, Scalar, Size, Type, TypeId, Unit};

use super::{Kind, NodeId};

/// A tree under construction.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// What it is.
    pub kind: Kind,
    /// See [`Node::text`](super::Node::text).
    pub text: Rc<str>,
    /// `None` for a new node.
    pub id: Option<NodeId>,
    /// Those that its kind calls for.
    pub children: Vec<Piece>,
}

impl Piece {
    /// A new node with text and children.
    pub fn named(kind: Kind, text: &str, children: impl IntoIterator<Item = Self>) -> Self {
        Self { kind, text: text.into(), id: None, children: children.into_iter().collect() }
    }

    /// A new node with no text.
    pub fn new(kind: Kind, children: impl IntoIterator<Item = Self>) -> Self {
        Self::named(kind, "", children)
    }

    /// A new node with no children.
    pub fn leaf(kind: Kind, text: &str) -> Self {
        Self::named(kind, text, [])
    }

    /// A type with no array sizes.
    pub fn plain_type(name: &str) -> Self {
        Self::named(Kind::Type, name, [Self::new(Kind::Sizes, [])])
    }

    /// `name(arguments)`
    pub fn construct(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Kind::Construct, [Self::plain_type(name)].into_iter().chain(arguments))
    }

    /// `number` as a constant of this type: a literal, after a minus sign if it is negative, and in
    /// a constructor if the type has no suffix.
    pub fn literal(scalar: Scalar, number: f64) -> Self {
        let text = |text: String| Self::leaf(Kind::Literal, &text);
        let Some(suffix) = Self::suffix(scalar) else {
            return Self::construct(scalar.name(), [Self::literal(Scalar::INT, number)]);
        };
        match scalar {
            Scalar::Int(width) if -number == f64::from(width.bits() - 1).exp2() => {
                text(format!("{:#x}{suffix}", 1_u64 << (width.bits() - 1)))
            }
            _ if number < 0.0 => Self::named(Kind::Prefix, "-", [Self::literal(scalar, -number)]),
            Scalar::BOOL => text((number != 0.0).to_string()),
            Scalar::Int(_) | Scalar::Uint(_) => text(format!("{number}{suffix}")),
            Scalar::FLOAT16 | Scalar::FLOAT => Self::float_literal(number.abs() as f32, suffix),
            Scalar::DOUBLE => Self::float_literal(number.abs(), suffix),
        }
    }

    /// How the literals of a type end, if it has any.
    pub fn suffix(scalar: Scalar) -> Option<&'static str> {
        Some(match scalar {
            Scalar::INT8 | Scalar::UINT8 => return None,
            Scalar::BOOL | Scalar::INT | Scalar::FLOAT => "",
            Scalar::INT16 => "s",
            Scalar::INT64 => "l",
            Scalar::UINT16 => "us",
            Scalar::UINT => "u",
            Scalar::UINT64 => "ul",
            Scalar::FLOAT16 => "hf",
            Scalar::DOUBLE => "lf",
        })
    }

    /// `Debug` gives the shortest digits that read back exactly.
    pub(crate) fn float_literal(value: impl Into<f64> + Debug + Copy, suffix: &str) -> Self {
        let digits = if value.into().is_finite() { format!("{value:?}") } else { "1e999".into() };
        Self::leaf(Kind::Literal, &(digits + suffix))
    }

    /// A checked type with all its array sizes, unless it or one of those has no name.
    pub fn of_type(unit: &Unit, mut ty: TypeId) -> Option<Self> {
        let mut sizes = Vec::new();
        while let Type::Array { element, .. } = unit[ty] {
            sizes.push(Self::new(Kind::Size, [Self::of_size(unit, unit.types.array_size(ty)?)?]));
            ty = element;
        }
        let sizes = Self::new(Kind::Sizes, sizes);
        if let Some(matrix) = unit.types.cooperative_matrix(ty) {
            let mut parts = vec![sizes, Self::plain_type(matrix.component.name())];
            for size in [matrix.scope, matrix.rows, matrix.columns, Size::fixed(matrix.usage)] {
                parts.push(Self::of_size(unit, size)?);
            }
            return Some(Self::named(Kind::Type, "coopmat", parts));
        }
        if matches!(unit[ty], Type::Struct(id) if unit[id].name.is_none() || unit[id].is_block) {
            return None;
        }
        Some(Self::named(Kind::Type, &unit.type_name(ty), [sizes]))
    }

    fn of_size(unit: &Unit, size: Size) -> Option<Self> {
        let Some(expr) = size.specialized else {
            return Some(Self::literal(Scalar::INT, size.value.into()));
        };
        let ExprKind::Variable(constant) = unit[expr].kind else { return None };
        Some(Self::leaf(Kind::Name, unit.name(unit[constant].name?)))
    }
}
