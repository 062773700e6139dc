//! Subroutine types across objects, and the locations of a stage's subroutine uniforms.

use shakedown_ir::limits::MAX_SUBROUTINE_UNIFORM_LOCATIONS;
use shakedown_ir::{BuiltinFunction, Function, Shader, Storage};

use crate::declaration::{as_array, dimensions};
use crate::locations::Locations;
use crate::names::Names;
use crate::{LinkError, SubroutineUniform};

/// Whether a function stands for a subroutine type, and picks among the functions of that type.
pub(crate) fn is_selection(function: &Function) -> bool {
    function.builtin == Some(BuiltinFunction::Subroutine)
}

/// Whether its object has functions for a selection to pick. If not, it is a mere declaration.
pub(crate) fn has_choices(selection: &Function) -> bool {
    selection.callees().next().is_some()
}

/// Each object numbers its subroutines by itself, so only one may have any.
pub(crate) fn check_objects(objects: &[&Shader]) -> Result<(), LinkError> {
    let has_subroutines = |object: &&&Shader| {
        object.functions.iter().any(|(_, it)| is_selection(it) && has_choices(it))
    };
    if objects.iter().filter(has_subroutines).count() > 1 {
        return Err(LinkError::Unsupported(
            "subroutine functions from several shaders of one stage",
        ));
    }
    Ok(())
}

/// Explicit locations stay, and the other uniforms take the lowest that are free.
pub(crate) fn assign(
    shader: &mut Shader,
    names: &mut Names,
) -> Result<Vec<SubroutineUniform>, LinkError> {
    let (types, globals) = (&shader.types, &mut shader.globals);
    let count = |ty| dimensions(types, ty).1.into_iter().flatten().fold(1, u32::saturating_mul);
    let ids: Vec<_> =
        globals.handles().filter(|&id| globals[id].storage == Storage::Subroutine).collect();
    let limit = MAX_SUBROUTINE_UNIFORM_LOCATIONS;
    let mut free = Locations::new(limit);
    for global in ids.iter().map(|&id| &globals[id]) {
        if let Some(first) = global.decorations.location {
            free.reserve_range(&global.name, first..first.saturating_add(count(global.ty)))?;
        }
    }
    let mut uniforms = Vec::new();
    for id in ids {
        let global = &mut globals[id];
        let first = global.decorations.location.or_else(|| free.take(count(global.ty)));
        let mut location =
            first.ok_or_else(|| LinkError::NoRoom { name: global.name.clone(), limit })?;
        global.decorations.location = first;
        for (name, ty) in
            names.flatten(types, &[&global.name], global.ty, |ty, at| types.part(ty, at))?
        {
            let array_length = as_array(types, ty).and_then(|(_, length)| length);
            uniforms.push(SubroutineUniform { name, array_length, location });
            location += count(ty);
        }
    }
    Ok(uniforms)
}
