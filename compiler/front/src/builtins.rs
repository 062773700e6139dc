//! What GLSL declares before a shader starts, as tables. Nothing is parsed or built at start-up.

mod constants;
mod functions;
mod signature;
mod uniforms;
mod variables;

pub(crate) use constants::constant;
pub(crate) use functions::is_pending_function;
pub(crate) use signature::{Overload, ResultPrecision, overloads};
pub(crate) use uniforms::{Element, Structure, Uniform, structure, uniform};
pub(crate) use variables::{
    Block, DECLARATIONS, Declaration, Purpose, Size, per_vertex_member, variable,
};
