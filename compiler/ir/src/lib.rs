//! Shakedown's SSA IR with structured control flow.

mod op;

pub use op::{AtomicOp, Numeric, Op, Properties, ScalarKind};
