//! Finds the variables and functions that objects have in common.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Environment, Span};
use shakedown_typed_tree::{Function, Modifiers, Storage, Variable, VariableId};

use crate::hazard::{Doubt, Reason};
use crate::layout::Declared;
use crate::object::Object;

/// A variable as one object declares it.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) object: Object<'a>,
    pub(super) id: VariableId,
    pub(super) variable: &'a Variable,
}

impl<'a> Declaration<'a> {
    pub(super) fn span(self) -> Span {
        self.object.span(self.variable.span)
    }

    pub(super) fn is_block(self) -> bool {
        self.object.unit.types.block(self.variable.ty).is_some()
    }

    /// The name that other objects and OpenGL know it by. For a block that is not the instance's.
    pub(super) fn name(self) -> &'a str {
        let unit = self.object.unit;
        let name = unit.types.block(self.variable.ty).map_or(self.variable.name, |it| it.name);
        name.map_or("", |name| unit.name(name))
    }

    pub(super) fn declared(self) -> Declared<'a> {
        let Variable { ty, qualifiers, .. } = *self.variable;
        let may_grow = qualifiers.modifiers.contains(Modifiers::IMPLICITLY_SIZED);
        Declared { object: self.object, ty, may_grow }
    }
}

/// The declarations of each global variable. OpenGL's uniforms and buffers belong to the program,
/// the others to a stage. The inputs of a stage come together, and so do its outputs.
pub(super) fn gather<'a>(objects: &[Object<'a>]) -> Vec<Vec<Declaration<'a>>> {
    let mut globals: Vec<Vec<Declaration>> = Vec::new();
    let mut positions = FxHashMap::default();
    for &object in objects {
        let is_open_gl = object.unit.environment == Environment::OpenGl;
        for (id, variable) in object.unit.variables.iter() {
            let stage = match variable.storage {
                Storage::Const | Storage::Local | Storage::Parameter(_) => continue,
                Storage::Uniform | Storage::Buffer if is_open_gl => None,
                _ => Some(object.unit.stage),
            };
            let declaration = Declaration { object, id, variable };
            let key = (stage, variable.storage, declaration.is_block(), declaration.name());
            let position = *positions.entry(key).or_insert_with(|| {
                globals.push(Vec::new());
                globals.len() - 1
            });
            globals[position].push(declaration);
        }
    }
    globals.sort_by_key(|declarations| {
        let Declaration { object, variable: Variable { storage, .. }, .. } = declarations[0];
        matches!(storage, Storage::In | Storage::Out)
            .then_some((object.unit.stage, *storage == Storage::Out))
    });
    globals
}

/// Each function that has no body in its own object, with its definition in another of that stage.
/// Both are the position of an object and that of a function in it.
pub(super) fn resolve_prototypes(objects: &[Object]) -> Result<Vec<[(usize, usize); 2]>, Doubt> {
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut prototypes = Vec::new();
    for &object in objects {
        for (id, function) in object.unit.functions.iter() {
            let key = (object.unit.stage, object.unit.name(function.name));
            let entry = (object, id.index(), function);
            match function.body {
                Some(_) => by_name.entry(key).or_default().push(entry),
                None => prototypes.push((key, entry)),
            }
        }
    }
    let mut resolved = Vec::new();
    for (key, (object, position, prototype)) in prototypes {
        let mut candidates =
            by_name.get(&key).into_iter().flatten().filter(|candidate| {
                same_signature((object, prototype), (candidate.0, candidate.2))
            });
        if let Some(&(other, definition, _)) = candidates.next() {
            if candidates.next().is_some() {
                return Err(Doubt { reason: Reason::Unlinked, span: object.span(prototype.span) });
            }
            resolved.push([(object.position, position), (other.position, definition)]);
        }
    }
    Ok(resolved)
}

fn same_signature(
    (object, function): (Object, &Function),
    (other, theirs): (Object, &Function),
) -> bool {
    object.same_type(function.return_type, other, theirs.return_type)
        && function.parameters.len() == theirs.parameters.len()
        && function.parameters.iter().zip(&theirs.parameters).all(|(&parameter, &theirs)| {
            let (parameter, theirs) = (&object.unit[parameter], &other.unit[theirs]);
            parameter.storage == theirs.storage && object.same_type(parameter.ty, other, theirs.ty)
        })
}
