//! Typed expressions and their evaluation rules.

use shakedown_language::DeviceFunction;
use shakedown_syntax::{Span, Symbol};

use crate::{
    BinaryOp, Builtin, FunctionId, Id, List, LogicalOp, Passing, Precision, Scalar,
    TextureFunction, TypeId, UnaryOp, VariableId,
};

/// An expression. Each has at most one user.
pub type ExprId = Id<Expr>;

/// An expression with its type.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// The type of its value.
    pub ty: TypeId,
    /// The span of its syntax node. An implicit node has the span of the node that it serves.
    pub span: Span,
    /// In GLSL ES and Vulkan, the precision of the value, which follows from the operands. `None`
    /// in desktop OpenGL, for types without one, and where no operand has one, as with literals.
    pub precision: Option<Precision>,
    /// Whether GLSL calls this a constant expression. It then has no side effects and reads only
    /// `const` variables, except that the operand of [`ExprKind::Length`] may be anything.
    pub is_constant: bool,
    /// Whether it would be a constant expression, but reads a specialisation constant or the length
    /// of an array that one sizes. It is then not `is_constant`. It may use any operator, and any
    /// builtin that folds, except where it sizes a type: there `OpSpecConstantOp` can express it.
    /// A cooperative matrix that is made of constants is specialised too, since it does not fold.
    pub is_specialized: bool,
}

impl Expr {
    /// Whether its value is known before the shader runs: it is constant or specialised.
    pub const fn is_fixed(&self) -> bool {
        self.is_constant || self.is_specialized
    }
}

/// What an expression computes.
///
/// Operands are evaluated once, from left to right, unless the variant says otherwise. GLSL leaves
/// the order open for [`Binary`](Self::Binary) and [`Index`](Self::Index).
///
/// A *place* is a [`Variable`](Self::Variable), or a [`Field`](Self::Field),
/// [`Index`](Self::Index) or [`Swizzle`](Self::Swizzle) of a place. Evaluating a place evaluates
/// its indices; where a value is wanted it is then read. Those three also apply to plain values.
/// A `Field` of a buffer reference is a place too, whether or not the reference is one.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// A scalar as written. A minus sign is an operator, not part of it.
    Literal(Literal),
    /// The format of `debugPrintfEXT`, with its escape sequences replaced. Its type is `void`.
    String(Symbol),
    /// The initialiser `{}`, which is constant: every component is 0 or `false`.
    Null,
    /// A variable.
    Variable(VariableId),
    /// A member of a struct or block. A member of a block without an instance name is a field of
    /// that block's variable.
    Field {
        /// The struct or block, or a buffer reference, which is evaluated to its value.
        base: ExprId,
        /// The member's position.
        field: u32,
    },
    /// An element of an array, a column of a matrix, or a component of a vector or of this
    /// invocation's share of a cooperative matrix.
    Index {
        /// What is indexed.
        base: ExprId,
        /// An `int` or `uint`; a narrower one has been converted. Undefined if out of range; a
        /// constant one is in range of a size that is known and not specialised.
        index: ExprId,
    },
    /// Chosen components of a vector or scalar. One component gives a scalar.
    Swizzle {
        /// The vector or scalar.
        base: ExprId,
        /// The components. None repeats if the place is written.
        swizzle: Swizzle,
    },
    /// `.length()`: the number of elements, columns or components, as an `int`.
    ///
    /// If this node is constant, the operand is not evaluated. Otherwise it is evaluated for its
    /// side effects, but a place is not read. For a run-time array the result is
    /// `max((buffer size - array offset) / stride, 0)`. The operand is not evaluated either if this
    /// node is specialised. For a cooperative matrix the node is neither, and the result is the
    /// size of this invocation's share.
    Length(ExprId),
    /// An implicit conversion of each component, as a constructor would do it. The shape stays.
    Convert(ExprId),
    /// A constructor or initialiser list of this expression's type.
    ///
    /// - An array or struct has one argument per element or member, of exactly that type.
    /// - A sampler has a texture and a sampler state.
    /// - A buffer reference has one argument with the same address: a reference of any type, a
    ///   `uint64_t`, or a `uvec2` with the low bits first. An acceleration structure has one of the
    ///   last two, and either of those may have a reference as its one argument. The `uint64_t` of a
    ///   reference that is made of constants has become a literal.
    /// - A cooperative matrix has one argument: a scalar of its component type, which fills it, or
    ///   a matrix that differs at most in its component type, which is converted.
    /// - Otherwise the arguments are scalars, vectors and matrices of *any* component type, and
    ///   each component that is used is converted: to `bool` by `!= 0`, from `bool` to 0 or 1,
    ///   from floating point to integer by truncation, and between integers by extending as the
    ///   source's signedness says and keeping the low bits.
    ///   - A lone scalar fills a vector, or the diagonal of a matrix that is otherwise 0.
    ///   - A lone matrix gives a matrix the components that both have; the rest is the identity.
    ///   - Else components are taken in order. The last argument may have some left over.
    Construct(List<ExprId>),
    /// A unary operator, on each component. The operand has this expression's type, which for `+`
    /// and `-` may be a cooperative matrix.
    Unary {
        /// The operator.
        op: UnaryOp,
        /// The operand.
        operand: ExprId,
    },
    /// A binary operator. Both operands have the same component type, except in shifts. Unless the
    /// operator says otherwise it works on each component, and a scalar operand is repeated.
    ///
    /// - `+`, `-`, `*` and `/` take two cooperative matrices of one type, and `*` also one and a
    ///   scalar, in either order.
    /// - `+` and `-` take a buffer reference on the left and an `int64_t` on the right, which
    ///   counts blocks. A block's size is the end of its last member, rounded up to its
    ///   `buffer_reference_align`. `i + r` and `r[i]` have become `r + i`.
    /// - `-` takes two references, and gives the `int64_t` distance in blocks of the left one.
    Binary {
        /// The operator.
        op: BinaryOp,
        /// May head a chain of any length: do not recurse into it.
        left: ExprId,
        /// The right operand.
        right: ExprId,
    },
    /// `&&` or `||` on `bool`. `right` is evaluated only if `left` does not decide the result.
    Logical {
        /// The operator.
        op: LogicalOp,
        /// May head a chain of any length: do not recurse into it.
        left: ExprId,
        /// The right operand.
        right: ExprId,
    },
    /// `?:`. Only the chosen operand is evaluated. Both have this type, which may be `void`.
    Conditional {
        /// A `bool`.
        condition: ExprId,
        /// The value if it is true.
        then: ExprId,
        /// The value if it is false.
        otherwise: ExprId,
    },
    /// The comma operator: two or more operands, in order, giving the value of the last.
    Sequence(List<ExprId>),
    /// `=` or a compound assignment. The target place is evaluated, then `value`. With an operator
    /// the place is then read, and `old op value` computed as in [`Binary`](Self::Binary). The
    /// result has the target's type; it is stored, and is the value of the expression.
    Assign {
        /// The operator of a compound assignment.
        op: Option<BinaryOp>,
        /// A place.
        target: ExprId,
        /// The right operand.
        value: ExprId,
    },
    /// `++` or `--`: adds or subtracts 1 in each component of a numeric scalar, vector or matrix.
    Increment {
        /// A place.
        target: ExprId,
        /// Whether this is `--`.
        decrement: bool,
        /// Whether the expression gives the old value instead of the new one.
        postfix: bool,
    },
    /// A call. The arguments are evaluated from left to right: `in` to a value, `out` to a place,
    /// `inout` to a place that is read at once. After the body, results are stored in those same
    /// places, in an order that GLSL leaves open and Shakedown takes from left to right.
    ///
    /// Some arguments of builtins are places that are not copied, whatever their mode:
    ///
    /// - The first of an `atomic*` builtin, which is in a buffer, a shared variable or a task
    ///   payload.
    /// - The first of an `interpolateAt*` builtin, which is in an input.
    /// - The last of `traceRayEXT` and `executeCallableEXT`: the variable that has the location
    ///   that the source names.
    /// - The second of `coopMatLoad` and `coopMatStore`: an array of scalars or vectors, perhaps
    ///   with no size, in a buffer or a shared variable.
    Call {
        /// What is called.
        callee: Callee,
        /// One for each parameter.
        arguments: List<Argument>,
    },
}

/// The value of a literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `uint`.
    Uint(u32),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// An `int16_t`.
    Int16(i16),
    /// A `uint16_t`.
    Uint16(u16),
    /// An `int64_t`.
    Int64(i64),
    /// A `uint64_t`.
    Uint64(u64),
    /// A `float16_t`: the nearest one to this number.
    Float16(f64),
}

impl Literal {
    /// Its type.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::BOOL,
            Self::Int(_) => Scalar::INT,
            Self::Uint(_) => Scalar::UINT,
            Self::Float(_) => Scalar::FLOAT,
            Self::Double(_) => Scalar::DOUBLE,
            Self::Int16(_) => Scalar::INT16,
            Self::Uint16(_) => Scalar::UINT16,
            Self::Int64(_) => Scalar::INT64,
            Self::Uint64(_) => Scalar::UINT64,
            Self::Float16(_) => Scalar::FLOAT16,
        }
    }
}

/// One to four component numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    /// Only the first `count` have a meaning.
    pub components: [u8; 4],
    /// How many there are.
    pub count: u8,
}

impl Swizzle {
    /// The component of the base that each component of the result comes from.
    pub fn components(&self) -> &[u8] {
        &self.components[..usize::from(self.count)]
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A user function.
    User(FunctionId),
    /// A builtin function. The parameter types of the arguments tell the overload; scalars are not
    /// widened, so `min(vec3, float)` has a scalar second argument.
    Builtin(Builtin),
    /// A texture function. Its offsets and its component are constant expressions, except that a
    /// single offset may be specialised, and that of a gather may be anything. A fetch or a query
    /// other than `textureQueryLod` may take a texture in place of a sampler.
    Texture(TextureFunction),
    /// A function that only a device can run, with the arguments that the source gives it.
    ///
    /// The statements `demote`, `terminateInvocation`, `ignoreIntersectionEXT` and
    /// `terminateRayEXT` are calls with no arguments, and `nonuniformEXT(x)` is one too. The
    /// operators, constructors and `length()` of cooperative matrices are not calls.
    ///
    /// Constant expressions are: scopes, semantics, a cluster size, a ray query's `committed`, the
    /// operands of `coopMatMulAdd`, and before Vulkan 1.2 the invocation of a broadcast. A matrix
    /// layout and the cluster size of a rotation are constant or specialised.
    Device(DeviceFunction),
    /// The function that this subroutine uniform, or element of one, has chosen. It is evaluated
    /// before the arguments. The call is undefined if no function of its type has that index.
    Subroutine(ExprId),
}

/// An argument of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The value, or for `out` and `inout` the place.
    pub expr: ExprId,
    /// How it is passed.
    pub mode: Passing,
    /// The type of the parameter. It differs from that of `expr` only for `out`, whose result is
    /// then converted on the way out, as by [`ExprKind::Convert`].
    pub parameter_type: TypeId,
}
