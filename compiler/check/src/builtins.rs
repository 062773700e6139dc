//! What GLSL declares before a shader starts, as tables. Nothing is parsed or built at start-up.

mod constants;
#[cfg(test)]
mod folding_tests;
mod functions;
#[cfg(test)]
mod lowering_tests;
mod signature;
mod textures;
mod uniforms;
mod variables;

pub(crate) use constants::{enumerant, limit};
pub(crate) use signature::{Overload, ResultPrecision};
pub(crate) use uniforms::{Element, Structure, Uniform, structure, uniform};
pub(crate) use variables::{
    DECLARATIONS, Declaration, RedeclaredFor, Size, block_array, per_vertex_member, variable,
};

use shakedown_typed_tree::Builtin;

/// The overloads of the builtin function `name`, in all versions and stages.
pub(crate) fn function(name: &str) -> Option<&'static [Overload]> {
    Builtin::from_name(name).map(signature::overloads).or_else(|| textures::overloads(name))
}

/// The name of every builtin function.
#[cfg(test)]
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    Builtin::ALL.iter().map(|builtin| builtin.name()).chain(textures::names())
}
