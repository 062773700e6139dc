//! Turns local variables into SSA values.
//!
//! A load of a part becomes extracts from the whole value, and a store to a part becomes inserts.
//! A local stays in memory if an array or a matrix of it is indexed by anything but a constant in
//! range, if a single element of a long array is stored, or if its phis would be too large.

mod reaching;

use shakedown_ir::{
    Editor, Flags, Function, Local, LocalId, Opcode, Operand, Root, Shader, Type, Use, User, Value,
};
use smallvec::SmallVec;

use crate::Fired;
use crate::rewrite::{allowed, each_function, insert_before, sure_part};
use reaching::{Access, Definition, Reaching};

/// An insert copies its whole aggregate, where a store to memory would write one part.
const MAX_INSERTED_PARTS: u32 = 64;

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, promote_locals)
}

fn promote_locals(editor: &mut Editor<'_>) -> bool {
    let (mut locals, mut accesses) = promotable(editor.shader(), editor.function());
    if locals.is_empty() {
        return false;
    }
    let reaching = Reaching::of(editor.function(), &mut locals, &mut accesses);
    let mut values =
        Values { stored: vec![None; accesses.len()], phis: vec![None; reaching.merges.len()] };
    // A new phi goes first in its block, so this leaves them in the order of the locals.
    for (index, merge) in reaching.merges.iter().enumerate().rev().filter(|(_, it)| it.needed) {
        let Local { ty, relaxed, .. } = editor.function()[merge.local];
        let phi = allowed(editor.insert_phi(merge.block, ty));
        if relaxed {
            editor.set_flags(phi, Flags::RELAXED);
        }
        values.phis[index] = Some(phi);
    }
    // In text order, whatever an access reads has already been rewritten.
    for (index, access) in accesses.iter().enumerate() {
        let old = access.reads.then(|| values.get(editor, reaching.read_by[index], access.local));
        values.stored[index] = rewrite(editor, access.instruction, old);
    }
    for (merge, phi) in reaching.merges.iter().zip(&values.phis) {
        let Some(user) = phi.map(User::Instruction) else { continue };
        for (index, &source) in (0..).zip(&merge.sources) {
            let operand = values.get(editor, source, merge.local);
            allowed(editor.set_operand(Use { user, index }, operand));
        }
    }
    for &local in &locals {
        allowed(editor.remove_local(local));
    }
    !locals.is_empty()
}

/// The locals that can be promoted, and their loads and stores in text order.
fn promotable(shader: &Shader, function: &Function) -> (Vec<LocalId>, Vec<Access>) {
    let mut stays = vec![false; function.locals.slot_count()];
    let mut accesses = Vec::new();
    for value in function.values().take_while(|_| !function.locals.is_empty()) {
        let instruction = &function[value];
        let Some(Root::Local(local)) = instruction.opcode().root() else { continue };
        let (path, data) = instruction.path_and_data();
        let writes = !data.is_empty();
        let is_plain = matches!(instruction.opcode(), Opcode::Load(_) | Opcode::Store(_));
        stays[local.index()] |= !is_plain || !is_static(shader, function[local].ty, path, writes);
        accesses.push(Access {
            instruction: value,
            local,
            reads: !writes || !path.is_empty(),
            writes,
        });
    }
    accesses.retain(|access| !stays[access.local.index()]);
    (function.locals.handles().filter(|local| !stays[local.index()]).collect(), accesses)
}

/// The part of a value of type `ty` that `index` picks, if it is a constant in range.
fn constant_part(shader: &Shader, ty: Type, index: Operand) -> Option<(u32, Type)> {
    let index = u32::try_from(shader.constants[index.constant()?].integer()?).ok()?;
    Some((index, sure_part(shader, ty, index)?))
}

/// Whether extracts and inserts can follow `path`.
fn is_static(shader: &Shader, mut ty: Type, path: &[Operand], writes: bool) -> bool {
    for &index in path {
        if writes && shader.types.part_count(ty) > Some(MAX_INSERTED_PARTS) {
            return false;
        }
        match constant_part(shader, ty, index) {
            Some((_, part)) => ty = part,
            None => return ty.numeric().is_some_and(|ty| ty.is_vector()),
        }
    }
    true
}

/// The whole value of a local after each store, and at each merge.
struct Values {
    stored: Vec<Option<Operand>>,
    phis: Vec<Option<Value>>,
}

impl Values {
    fn get(&self, editor: &mut Editor<'_>, definition: Definition, local: LocalId) -> Operand {
        let value = match definition {
            Definition::None => Some(editor.poison(editor.function()[local].ty)),
            Definition::Store(index) => self.stored[index],
            Definition::Merge(index) => self.phis[index].map(Operand::Value),
        };
        value.expect("a definition is rewritten before whatever it reaches")
    }
}

/// Removes a load or a store. `old` is the local's value before it, if it reads that. Returns the
/// value after a store.
fn rewrite(editor: &mut Editor<'_>, access: Value, old: Option<Operand>) -> Option<Operand> {
    let (path, data) = editor.function()[access].path_and_data();
    let (path, stored) = (SmallVec::<[Operand; 4]>::from_slice(path), data.first().copied());
    let static_index = |editor: &Editor<'_>, whole, index| {
        constant_part(editor.shader(), editor.type_of(whole), index).map(|(index, _)| index)
    };

    // The values along the path, outermost first. A store does not need the part that it replaces.
    let mut nested: SmallVec<[Operand; 4]> = old.into_iter().collect();
    for (depth, &index) in path[..path.len().saturating_sub(stored.iter().len())].iter().enumerate()
    {
        let whole = nested[depth];
        nested.push(match static_index(editor, whole, index) {
            Some(index) => insert_before(editor, access, Opcode::Extract(index), &[whole]),
            None => insert_before(editor, access, Opcode::ExtractDynamic, &[whole, index]),
        });
    }
    let Some(mut new) = stored else {
        allowed(editor.replace(access, nested[path.len()]));
        return None;
    };
    for (&whole, &index) in nested.iter().zip(&path).rev() {
        new = match static_index(editor, whole, index) {
            Some(index) => insert_before(editor, access, Opcode::Insert(index), &[whole, new]),
            None => insert_before(editor, access, Opcode::InsertDynamic, &[whole, new, index]),
        };
    }
    allowed(editor.remove(access));
    Some(new)
}
