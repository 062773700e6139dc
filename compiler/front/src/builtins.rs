//! What GLSL declares before a shader starts, as tables. Nothing is parsed or built at start-up.

mod functions;
mod signature;
mod variables;

pub(crate) use functions::is_pending_function;
pub(crate) use signature::{Overload, ResultPrecision, overloads};
pub(crate) use variables::{constant, is_pending_variable, variable};
