//! The specialisation constants of a stage, which all its objects share.

use rustc_hash::FxHashMap;
use shakedown_ir::{Shader, SpecKind};

use crate::{LinkError, SpecializationConstant};

/// The constants of a stage in the order of their ids.
pub(crate) fn list(shader: &Shader) -> Vec<SpecializationConstant> {
    let describe = |(id, handle)| {
        let spec = shader.spec(handle);
        let SpecKind::Leaf { name, .. } = &spec.kind else { return None };
        let default = shader.constants[spec.default].lanes()?;
        let (ty, default_bits) = (default.ty().kind, default[0].bits().unwrap_or(0));
        Some(SpecializationConstant { name: name.clone(), id, ty, default_bits })
    };
    shader.spec_leaves().into_iter().filter_map(describe).collect()
}

/// Checks the constants of merged objects. The same declaration in two of them has become one
/// constant, so two with one name differ in something.
pub(crate) fn check(shader: &Shader) -> Result<(), LinkError> {
    let constants = list(shader);
    let (mut by_name, mut by_id) = (FxHashMap::default(), FxHashMap::default());
    for constant in constants.iter().filter(|constant| !constant.name.is_empty()) {
        let SpecializationConstant { name, id, ty, .. } = constant;
        if let Some(other) = by_name.insert(name, constant) {
            let what = match (other.id == *id, other.ty == *ty) {
                (false, _) => "values of `constant_id`",
                (true, false) => "types",
                (true, true) => "initialisers",
            };
            return Err(LinkError::Mismatch { name: name.clone(), what });
        }
        if let Some(other) = by_id.insert(id, constant).filter(|it| it.ty.bytes() != ty.bytes()) {
            let (first, second) = (other.name.clone(), name.clone());
            return Err(LinkError::SharedConstantId { first, second, id: *id });
        }
    }
    let mut globals = shader.globals.iter().map(|(_, global)| &global.name);
    match globals.find(|name| !by_name.is_empty() && by_name.contains_key(name)) {
        Some(name) => Err(LinkError::Mismatch { name: name.clone(), what: "storage qualifiers" }),
        None => Ok(()),
    }
}
