//! What GLSL declares before a shader starts, as tables. Nothing is parsed or built at start-up.

mod constants;
mod device;
#[cfg(test)]
mod folding_tests;
mod functions;
#[cfg(test)]
mod lowering_tests;
mod memory;
mod properties;
mod signature;
mod slot;
mod textures;
mod uniforms;
mod variables;

pub(crate) use constants::{enumerant, limit};
pub(crate) use properties::{ResultPrecision, Stages};
pub(crate) use signature::Overload;
pub(crate) use uniforms::{Element, Structure, Uniform, structure, uniform};
pub(crate) use variables::{
    DECLARATIONS, Declaration, RedeclaredFor, Size, block_array, per_vertex_member, variable,
};

use shakedown_typed_tree::{Builtin, DeviceFunction};

/// The overloads of the builtin function `name`, in all versions and stages.
pub(crate) fn function(name: &str) -> Option<&'static [Overload]> {
    Builtin::from_name(name)
        .map(signature::overloads)
        .or_else(|| textures::overloads(name))
        .or_else(|| DeviceFunction::from_name(name).and_then(signature::device_overloads))
        .or_else(|| signature::overloads_by_older_name(name))
}

/// The name of every builtin function.
#[cfg(test)]
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    let listed =
        DeviceFunction::ALL.iter().filter(|&&it| signature::device_overloads(it).is_some());
    let device = listed.map(|it| it.name()).filter(|name| Builtin::from_name(name).is_none());
    let older = signature::OLDER_NAMES.map(|row| row.0);
    Builtin::ALL.iter().map(|it| it.name()).chain(textures::names()).chain(device).chain(older)
}
