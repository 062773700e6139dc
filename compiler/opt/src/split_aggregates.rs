//! Splits a local struct, array or matrix into a local for each part, if constants pick its parts.
//!
//! Each part can then leave memory by itself, whatever indices the others have, and needs no
//! inserts or extracts. A load or store of the whole becomes one for each part.

use std::collections::BTreeMap;

use shakedown_ir::{Aggregate, Editor, LocalId, Opcode, Operand, Root, Shader, Type, Value};
use smallvec::SmallVec;

use crate::Fired;
use crate::rewrite::{add_local, allowed, construct_before, each_function, insert_before};

/// Bounds what the accesses to a whole local grow to, so that the pass stays linear.
const MAX_PIECES_PER_PART_ACCESS: usize = 16;

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, split_locals)
}

/// A local, and the instructions that name it.
type LocalAccesses = (LocalId, Vec<Value>);

fn split_locals(editor: &mut Editor<'_>) -> bool {
    let function = editor.function();
    let is_splittable = |local: LocalId| has_parts(function[local].ty);
    if !function.locals.handles().any(is_splittable) {
        return false;
    }
    let mut accesses = vec![Vec::new(); function.locals.slot_count()];
    for value in function.values() {
        if let Some(Root::Local(local)) = function[value].opcode().root()
            && is_splittable(local)
        {
            accesses[local.index()].push(value);
        }
    }
    let locals = function.locals.handles().rev().filter(|&local| is_splittable(local));
    let mut pending: Vec<LocalAccesses> =
        locals.map(|local| (local, std::mem::take(&mut accesses[local.index()]))).collect();
    let mut changed = false;
    while let Some((local, accesses)) = pending.pop() {
        if should_split(editor, local, &accesses) {
            pending.extend(split(editor, local, &accesses).into_values().rev());
            changed = true;
        }
    }
    changed
}

/// A vector stays whole, since operations take it whole.
fn has_parts(ty: Type) -> bool {
    matches!(ty, Type::Aggregate(_)) || ty.numeric().is_some_and(|ty| ty.is_matrix())
}

fn should_split(editor: &Editor<'_>, local: LocalId, accesses: &[Value]) -> bool {
    let (function, ty) = (editor.function(), editor.function()[local].ty);
    let part_count = editor.shader().types.part_count(ty).filter(|_| has_parts(ty));
    let Some(part_count) = part_count else { return false };
    let (mut of_whole, mut of_part) = (0_usize, 0);
    for instruction in accesses.iter().map(|&access| &function[access]) {
        match (instruction.opcode(), instruction.path_and_data().0.first()) {
            (Opcode::Load(_) | Opcode::Store(_), None) => of_whole += 1,
            (Opcode::Load(_) | Opcode::Store(_), Some(&index)) if is_known(editor, index) => {
                of_part += 1;
            }
            _ => return false,
        }
    }
    let pieces = of_whole.saturating_mul(part_count as usize);
    of_part > 0 && pieces <= of_part * MAX_PIECES_PER_PART_ACCESS
}

fn is_known(editor: &Editor<'_>, index: Operand) -> bool {
    index.constant().is_some_and(|it| editor.shader().constants[it].integer().is_some())
}

/// Replaces `local`, and gives the parts that anything names, by their indices.
fn split(
    editor: &mut Editor<'_>,
    local: LocalId,
    accesses: &[Value],
) -> BTreeMap<u32, LocalAccesses> {
    let ty = editor.function()[local].ty;
    let mut parts = Parts { whole: local, locals: BTreeMap::new() };
    for &access in accesses {
        let instruction = &editor.function()[access];
        let (loaded, is_load) = (instruction.ty(), matches!(instruction.opcode(), Opcode::Load(_)));
        let is_whole = instruction.path_and_data().0.is_empty();
        let operands = SmallVec::<[Operand; 4]>::from_slice(instruction.operands());
        let indices = 0..editor.shader().types.part_count(ty).unwrap_or(0);
        let result = if !is_whole {
            let index =
                operands[0].constant().and_then(|it| editor.shader().constants[it].integer());
            match index.and_then(|it| u32::try_from(it).ok()).filter(|it| indices.contains(it)) {
                Some(index) => Some(parts.access(editor, access, index, &operands[1..])),
                None => is_load.then(|| editor.poison(loaded)),
            }
        } else if is_load {
            let pieces: Vec<_> =
                indices.map(|index| parts.access(editor, access, index, &[])).collect();
            Some(construct_before(editor, access, &pieces))
        } else {
            for index in indices {
                let piece = insert_before(editor, access, Opcode::Extract(index), &operands);
                parts.access(editor, access, index, &[piece]);
            }
            None
        };
        allowed(match result.filter(|_| is_load) {
            Some(result) => editor.replace(access, result),
            None => editor.remove(access),
        });
    }
    allowed(editor.remove_local(local));
    parts.locals
}

struct Parts {
    whole: LocalId,
    locals: BTreeMap<u32, LocalAccesses>,
}

impl Parts {
    /// Inserts a load or store like `model` before it, which starts at the part with `index`.
    fn access(
        &mut self,
        editor: &mut Editor<'_>,
        model: Value,
        index: u32,
        operands: &[Operand],
    ) -> Operand {
        let (local, accesses) = self.locals.entry(index).or_insert_with(|| {
            let (whole, types) = (&editor.function()[self.whole], &editor.shader().types);
            let name = match types.aggregate(whole.ty) {
                Some(Aggregate::Struct { members, .. }) => {
                    format!("{}_{}", whole.name, members[index as usize].name)
                }
                _ => format!("{}_{index}", whole.name),
            };
            let ty = types.part(whole.ty, index).expect("the index is in range");
            let relaxed = whole.relaxed;
            (add_local(editor, name, ty, relaxed), Vec::new())
        });
        let opcode = match editor.function()[model].opcode() {
            Opcode::Load(_) => Opcode::Load(Root::Local(*local)),
            _ => Opcode::Store(Root::Local(*local)),
        };
        let access = insert_before(editor, model, opcode, operands);
        accesses.extend(access.value());
        access
    }
}
