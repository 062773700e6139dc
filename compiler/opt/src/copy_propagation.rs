//! Removes instructions that only pass on a value that exists already: phis with one real source,
//! and chains that take a value apart and put it together again.

use shakedown_ir::{
    Dominance, Editor, Function, Op, Opcode, Operand, Shader, Swizzle, User, Value,
};
use smallvec::SmallVec;

use crate::Fired;
use crate::origin::{Origin, origin_of_part};
use crate::rewrite::{allowed, each_function, insert_before, replace_each};

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, |editor| remove_trivial_phis(editor) | replace_each(editor, simplify))
}

fn remove_trivial_phis(editor: &mut Editor<'_>) -> bool {
    let function = editor.function();
    let mut pending: Vec<Value> =
        function.blocks().flat_map(|block| function.phis(block)).collect();
    if pending.is_empty() {
        return false;
    }
    pending.reverse();
    let dominance = Dominance::new(function);
    let mut changed = false;
    while let Some(phi) = pending.pop() {
        if !editor.function().value_arena().contains(phi) {
            continue;
        }
        if let Some(source) = only_source(editor, &dominance, phi) {
            let function = editor.function();
            pending.extend(function[phi].uses().iter().filter_map(|at| match at.user {
                User::Instruction(user) if function[user].is_phi() => Some(user),
                User::Instruction(_) | User::If(_) => None,
            }));
            allowed(editor.replace(phi, source));
            changed = true;
        }
    }
    changed
}

/// What can stand for a phi whose sources, but for itself, poison and those that never run, agree.
fn only_source(editor: &mut Editor<'_>, dominance: &Dominance, phi: Value) -> Option<Operand> {
    let (function, constants) = (editor.function(), &editor.shader().constants);
    let is_poison =
        |operand: Operand| operand.constant().is_some_and(|it| constants[it].is_poison());
    let mut sources = function[phi].phi_sources().filter_map(|(block, operand)| {
        let matters = dominance.is_reachable(block) && operand != phi.into() && !is_poison(operand);
        matters.then_some(operand)
    });
    let (block, ty) = (function[phi].block(), function[phi].ty());
    let source = sources.next();
    if !sources.all(|other| Some(other) == source) {
        return None;
    }
    drop(sources);
    let Some(source) = source else { return Some(editor.poison(ty)) };
    // A value that arrives by only some of the edges need not be defined on the others.
    let home = source.value().map(|value| function[value].block());
    let available = home.is_none_or(|home| home != block && dominance.dominates(home, block));
    available.then_some(source)
}

fn simplify(editor: &mut Editor<'_>, value: Value) -> Option<Operand> {
    let function = editor.function();
    match (function[value].opcode(), function[value].operands()) {
        (&Opcode::Extract(index), &[whole]) => match origin_of_part(editor, whole, index)? {
            Origin::Whole(part) => Some(part),
            Origin::PartOf(source, at) => (source != whole)
                .then(|| insert_before(editor, value, Opcode::Extract(at), &[source])),
        },
        (&Opcode::Insert(index), &[whole, part]) => {
            (extracted_from(function, part, index)? == whole).then_some(whole)
        }
        (Opcode::Construct, parts) => {
            let whole = reassembled(function, parts).unwrap_or(parts[0]);
            (editor.type_of(whole) == function[value].ty()).then_some(whole)
        }
        (&Opcode::Shuffle(swizzle), _) => simplify_shuffle(editor, value, swizzle),
        (Opcode::Choose | Opcode::Op(Op::Select), &[_, yes, no]) => (yes == no).then_some(yes),
        _ => None,
    }
}

/// The value of which `part` is part `index`.
fn extracted_from(function: &Function, part: Operand, index: u32) -> Option<Operand> {
    let extract = &function[part.value()?];
    (*extract.opcode() == Opcode::Extract(index)).then(|| extract.operands()[0])
}

/// The value whose leading parts, in order, are `parts`.
fn reassembled(function: &Function, parts: &[Operand]) -> Option<Operand> {
    let whole = extracted_from(function, parts[0], 0)?;
    let from_whole = |(index, &part)| extracted_from(function, part, index) == Some(whole);
    (0..).zip(parts).all(from_whole).then_some(whole)
}

/// If all of a shuffle's components come from one vector, takes them straight from it.
fn simplify_shuffle(editor: &mut Editor<'_>, value: Value, swizzle: Swizzle) -> Option<Operand> {
    let (mut source, mut picked) = (None, SmallVec::<[u8; 4]>::new());
    for index in 0..swizzle.components().len() as u32 {
        let Origin::PartOf(vector, at) = origin_of_part(editor, value.into(), index)? else {
            return None;
        };
        if *source.get_or_insert(vector) != vector {
            return None;
        }
        picked.push(at as u8);
    }
    let (source, instruction) = (source?, &editor.function()[value]);
    if editor.type_of(source) == instruction.ty() && (0..).zip(&picked).all(|(at, &it)| at == it) {
        return Some(source);
    }
    let shuffle = Opcode::Shuffle(Swizzle::new(&picked)?);
    (instruction.operands() != [source]).then(|| insert_before(editor, value, shuffle, &[source]))
}
