//! Joins the declarations that several shaders make of one global: the objects of a stage, or the
//! stages of a program.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shakedown_ir::{Cloner, Global, GlobalId, Remap, Shader, Storage, Usage};

use crate::LinkError;
use crate::declaration::{items, public_name};
use crate::joiner::{Difference, Joiner};
use crate::measure::Measures;

/// The name by which shaders know one global. Each kind of block has a name space of its own.
type Key<'a> = (&'a str, Option<Storage>);

/// `None` for a temporary of the compiler.
fn key(global: &Global) -> Option<Key<'_>> {
    let key = (public_name(global), global.block.as_ref().map(|_| global.storage));
    (!key.0.is_empty()).then_some(key)
}

/// The globals that have been copied into one target shader.
#[derive(Default)]
pub(crate) struct Globals<'a> {
    known: FxHashMap<Key<'a>, GlobalId>,
    measures: Measures,
}

impl<'a> Globals<'a> {
    /// Binds the referenced blocks of `source` to their namesakes. That has to come first, since
    /// any type may refer to them, and they to each other.
    pub(crate) fn bind_referenced(&self, source: &'a Shader, remap: &mut Remap) {
        for (id, global) in source.globals.iter().filter(|it| it.1.storage == Storage::Referenced) {
            if let Some(&known) = key(global).and_then(|key| self.known.get(&key)) {
                remap.globals.insert(id, known);
            }
        }
    }

    /// Copies a global into `target`, unless it has a namesake there.
    pub(crate) fn add_unless_known(
        &mut self,
        source: &'a Shader,
        id: GlobalId,
        target: &mut Shader,
        remap: &mut Remap,
    ) -> Result<GlobalId, LinkError> {
        match key(&source.globals[id]).and_then(|key| self.known.get(&key)) {
            Some(&known) => Ok(known),
            None => self.add(source, id, target, remap),
        }
    }

    /// Copies a global into `target`, or joins it to the copy of an earlier declaration.
    pub(crate) fn add(
        &mut self,
        source: &'a Shader,
        id: GlobalId,
        target: &mut Shader,
        remap: &mut Remap,
    ) -> Result<GlobalId, LinkError> {
        let global = &source.globals[id];
        let mut cloner = Cloner::new(source, target, remap);
        let Some(&known) = key(global).and_then(|key| self.known.get(&key)) else {
            let copy = cloner.global(id)?;
            self.known.extend(key(global).map(|key| (key, copy)));
            return Ok(copy);
        };
        let new = Global {
            name: global.name.clone(),
            ty: cloner.ty(global.ty)?,
            initializer: global.initializer.map(|id| cloner.constant(id)).transpose()?,
            block: global.block.clone(),
            ..*global
        };
        remap.globals.insert(id, known);
        let Shader { types, globals, version, .. } = target;
        let known_global = &mut globals[known];
        check_initializers(known_global, &new)?;
        Joiner { types, measures: &mut self.measures, version: *version }
            .join(known_global, &new)
            .map_err(|Difference { member, what }| {
                let path = [public_name(global)].into_iter().chain(member.as_deref());
                LinkError::Mismatch { name: path.collect::<Vec<_>>().join("."), what }
            })?;
        Ok(known)
    }
}

fn check_initializers(known: &Global, new: &Global) -> Result<(), LinkError> {
    let is_computed = |it: &Global| it.decorations.usage.contains(Usage::COMPUTED_INITIALIZER);
    let is_initialized = |it: &Global| it.initializer.is_some() || is_computed(it);
    if is_initialized(known) && is_initialized(new) && (is_computed(known) || is_computed(new)) {
        return Err(LinkError::SeveralInitializers(new.name.clone()));
    }
    Ok(())
}

/// The members of a block with no instance name share a name space with the variables of their
/// interface, whichever shaders declare them.
pub(crate) fn check_member_names(shader: &Shader) -> Result<(), LinkError> {
    if !shader.globals.iter().any(|(_, it)| it.block.is_some() && it.name.is_empty()) {
        return Ok(());
    }
    let mut names = FxHashSet::with_capacity_and_hasher(shader.globals.len(), FxBuildHasher);
    for (_, global) in shader.globals.iter() {
        let interface = match global.storage {
            Storage::Uniform | Storage::UniformBlock => Storage::Uniform,
            Storage::BufferBlock | Storage::Input | Storage::Output => global.storage,
            _ => continue,
        };
        if global.block.is_some() == global.name.is_empty() {
            for item in items(&shader.types, global) {
                if !names.insert((interface, item.name)) {
                    return Err(LinkError::MemberNameTaken(item.name.into()));
                }
            }
        }
    }
    Ok(())
}
