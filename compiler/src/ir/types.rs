//! Makes and reads types, and makes constants.

use shakedown_ir::{self as inner, Aggregate};

use super::handles::Scope;
use super::{Error, Shader, Type, Value, Variable};

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// The type of an instruction with no result.
    Void,
    /// A scalar, a vector or a matrix.
    #[non_exhaustive]
    Numeric {
        /// The type of each component, such as `bool`, `uint` or `double`.
        scalar: &'static str,
        /// 1, except in a matrix.
        columns: u32,
        /// The size of a vector or a column, and 1 for a scalar.
        rows: u32,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The type of each element.
        element: Type,
        /// `None` if it is known only at run time.
        length: Option<u32>,
    },
    /// A struct, or the members of an interface block.
    #[non_exhaustive]
    Struct {
        /// Its name in the source, or empty.
        name: String,
        /// The name and the type of each member.
        members: Vec<(String, Type)>,
    },
    /// A reference to a resource, such as an image. [`Shader::type_name`] says which.
    Opaque,
    /// An array whose length is a specialisation constant.
    #[non_exhaustive]
    SpecializedArray {
        /// The type of each element.
        element: Type,
        /// Its length if nothing is specialised.
        default_length: u32,
    },
    /// The address of a block in a buffer.
    #[non_exhaustive]
    Reference {
        /// The global that describes the block. An access to it has a reference as first operand.
        block: Variable,
    },
    /// A matrix that a group of invocations holds together.
    #[non_exhaustive]
    CooperativeMatrix {
        /// The type of each component.
        scalar: &'static str,
    },
}

/// # Types and constants
impl Shader {
    /// The type with this spelling: `uint`, `mat2x3`, `[int; 4]`, or `#Light` for one of the
    /// shader's structs.
    ///
    /// # Errors
    ///
    /// If the text is not a well-formed type.
    pub fn parse_type(&mut self, text: &str) -> Result<Type, Error> {
        inner::parse_type(&mut self.0, text).map(Type).map_err(Error::syntax)
    }

    /// The spelling of a type, which [`parse_type`](Self::parse_type) reads.
    #[track_caller]
    pub fn type_name(&self, ty: Type) -> String {
        // The printer would write `?` for another shader's type.
        self.shape(ty);
        inner::print_type(&self.0, ty.0)
    }

    /// What a type is made of.
    #[track_caller]
    pub fn shape(&self, ty: Type) -> Shape {
        match ty.0 {
            inner::Type::Void => Shape::Void,
            inner::Type::Opaque(_) => Shape::Opaque,
            inner::Type::Numeric(ty) => Shape::Numeric {
                scalar: ty.kind.name(),
                columns: ty.columns.into(),
                rows: ty.rows.into(),
            },
            inner::Type::Aggregate(id) => match &self.0.types[id] {
                &Aggregate::Array { element, length } => {
                    Shape::Array { element: Type(element), length }
                }
                &Aggregate::SpecializedArray { element, length } => Shape::SpecializedArray {
                    element: Type(element),
                    default_length: self.0.types.default_length(length),
                },
                &Aggregate::Reference { block } => {
                    Shape::Reference { block: Variable(Scope::Global(block)) }
                }
                Aggregate::CooperativeMatrix { component, .. } => {
                    Shape::CooperativeMatrix { scalar: component.name() }
                }
                Aggregate::Struct { name, members } => Shape::Struct {
                    name: name.clone(),
                    members: members.iter().map(|it| (it.name.clone(), Type(it.ty))).collect(),
                },
            },
        }
    }

    /// The constant with this spelling: `true`, `-1`, `1u`, `0.5`, `ivec2(1, 2)` or `[int; 2](1, 2)`.
    /// `int(poison)` is an undefined `int`, which a pass may replace by any other.
    ///
    /// # Errors
    ///
    /// If the text is not a well-formed constant.
    pub fn constant(&mut self, text: &str) -> Result<Value, Error> {
        inner::parse_constant(&mut self.0, text).map(Value::constant).map_err(Error::syntax)
    }
}
