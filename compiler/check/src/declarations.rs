//! Declarations of variables and functions: their qualifiers, and the scopes that hold their names.

mod attribute;
pub(crate) mod builtin;
mod builtin_constant;
mod function;
mod invariance;
mod layout;
mod layout_word;
mod memory_qualifier;
pub(crate) mod qualifier;
mod recursion;
pub(crate) mod redeclare;
pub(crate) mod scope;
pub(crate) mod specialization;
mod storage;
pub(crate) mod subroutine;
mod variable;
