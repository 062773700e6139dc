//! Shakedown's SSA IR with structured control flow.

mod eval;
mod op;

pub use eval::{Lane, Lanes};
pub use op::{AtomicOp, Numeric, Op, Properties, ScalarKind};
