//! The atomic operations.

use crate::{Numeric, Scalar};
use shakedown_language::keywords;

keywords! {
    /// An indivisible access to one scalar in memory. All but a store give the value held before.
    #[derive(PartialOrd, Ord)]
    AtomicOp {
        /// Integers wrap.
        Add = "add",
        Min = "min",
        Max = "max",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// Stores the operand.
        Exchange = "exchange",
        /// `(compare, data)`: stores `data` if the memory equals `compare`.
        CompareExchange = "compare_exchange",
        /// Only with a scope.
        Load = "load",
        /// Only with a scope.
        Store = "store",
    }
}

impl AtomicOp {
    /// The number of operands besides the place in memory; each has the memory's type.
    pub const fn arity(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }

    /// The number of constants that follow the data of the form with a scope.
    pub const fn ordering_count(self) -> usize {
        if matches!(self, Self::CompareExchange) { 5 } else { 3 }
    }

    /// Whether it has no form without a scope.
    pub const fn needs_scope(self) -> bool {
        matches!(self, Self::Load | Self::Store)
    }

    /// Whether the memory may have this type.
    pub const fn accepts(self, ty: Numeric) -> bool {
        let needs_bits = matches!(self, Self::And | Self::Or | Self::Xor | Self::CompareExchange);
        ty.is_scalar()
            && match ty.kind {
                Scalar::Int(_) | Scalar::Uint(_) => !ty.kind.is_small(),
                Scalar::Float(_) => !needs_bits,
                Scalar::Bool => false,
            }
    }
}
