//! Evaluates instructions whose operands are constant, and resolves constant indices and
//! conditions. What is undefined folds to poison.
//!
//! It also finds constants inside values that are not constant, and behind phis. Left to copy
//! propagation, a chain such as `v.x += 1; v.x += 1; ...` would take one round per link.

use shakedown_ir::{
    ConstantId, ConstantValue, Editor, Lane, Lanes, Op, Opcode, Operand, Shader, Type, User, Value,
};
use smallvec::SmallVec;

use crate::Fired;
use crate::origin::{Origin, origin_of_part};
use crate::rewrite::{allowed, each_function, insert_before, replace_each};

/// An insert into a longer constant is left alone, since each would copy all of it.
const MAX_COPIED_PARTS: u32 = 256;

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, |editor| replace_each(editor, fold))
}

/// What a value can be replaced by, which may be a new instruction before it.
pub(crate) fn fold(editor: &mut Editor<'_>, value: Value) -> Option<Operand> {
    let instruction = &editor.function()[value];
    match (instruction.opcode(), instruction.operands()) {
        (Opcode::ExtractDynamic, &[vector, Operand::Constant(index)]) => {
            return Some(resolve_index(editor, value, vector, None, index));
        }
        (Opcode::InsertDynamic, &[vector, component, Operand::Constant(index)]) => {
            return Some(resolve_index(editor, value, vector, Some(component), index));
        }
        (Opcode::Choose | Opcode::Op(Op::Select), &[Operand::Constant(condition), yes, no]) => {
            let (lanes, ty) = (editor.shader().constants[condition].lanes()?, instruction.ty());
            if lanes.iter().all(|&lane| lane == lanes[0]) {
                return Some(match lanes[0].bits() {
                    Some(0) => no,
                    Some(_) => yes,
                    None => editor.poison(ty),
                });
            }
        }
        (&Opcode::Extract(index), &[whole]) => {
            return constant_part(editor, whole, index).map(Operand::Constant);
        }
        (Opcode::Shuffle(_), _) => return fold_shuffle(editor, value).map(Operand::Constant),
        (Opcode::Phi(_), &[first @ Operand::Constant(_), ref rest @ ..]) => {
            return rest.iter().all(|&other| other == first).then_some(first);
        }
        _ => {}
    }
    let operands = instruction.operands().iter().map(|operand| operand.constant());
    if operands.clone().any(|constant| constant.is_none()) {
        return None;
    }
    let operands: SmallVec<[ConstantId; 4]> = operands.flatten().collect();
    let (opcode, ty) = (instruction.opcode().clone(), instruction.ty());
    evaluate(editor.shader_mut(), &opcode, ty, &operands).map(Operand::Constant)
}

/// Replaces `value`, and at once folds all that a constant makes constant. A chain through another
/// pass would otherwise take one round for each link.
pub(crate) fn replace_and_fold(editor: &mut Editor<'_>, value: Value, replacement: Operand) {
    let mut pending = SmallVec::<[Value; 8]>::new();
    let mut next = Some((value, replacement));
    loop {
        if let Some((value, replacement)) = next {
            let uses = editor.function()[value].uses().iter();
            let uses = uses.take_while(|_| replacement.constant().is_some());
            pending.extend(uses.filter_map(|at| match at.user {
                User::Instruction(user) => Some(user),
                User::If(_) => None,
            }));
            allowed(editor.replace(value, replacement));
        }
        let Some(user) = pending.pop() else { return };
        let is_live = editor.function().value_arena().contains(user);
        next = is_live.then(|| fold(editor, user)).flatten().map(|folded| (user, folded));
    }
}

/// Part `index` of `whole`, if that much of it is constant.
fn constant_part(editor: &mut Editor<'_>, whole: Operand, index: u32) -> Option<ConstantId> {
    let (whole, index) = match origin_of_part(editor, whole, index)? {
        Origin::Whole(part) => return part.constant(),
        Origin::PartOf(whole, index) => (whole.constant()?, index),
    };
    editor.shader_mut().constant_part(whole, index)
}

fn fold_shuffle(editor: &mut Editor<'_>, shuffle: Value) -> Option<ConstantId> {
    let ty = editor.function()[shuffle].ty();
    let components =
        (0..ty.numeric()?.rows).map(|index| constant_part(editor, shuffle.into(), index.into()));
    let components: SmallVec<[ConstantId; 4]> = components.collect::<Option<_>>()?;
    evaluate(editor.shader_mut(), &Opcode::Construct, ty, &components)
}

/// Turns a dynamic extract, or an insert of `component`, into a static one.
fn resolve_index(
    editor: &mut Editor<'_>,
    value: Value,
    vector: Operand,
    component: Option<Operand>,
    index: ConstantId,
) -> Operand {
    let (shader, ty) = (editor.shader(), editor.function()[value].ty());
    let Some(index) = shader.constants[index].integer() else { return editor.poison(ty) };
    let in_range = |&index: &u32| shader.types.part(editor.type_of(vector), index).is_some();
    match (u32::try_from(index).ok().filter(in_range), component) {
        (Some(index), None) => insert_before(editor, value, Opcode::Extract(index), &[vector]),
        (Some(index), Some(part)) => {
            insert_before(editor, value, Opcode::Insert(index), &[vector, part])
        }
        (None, None) => editor.poison(ty),
        (None, Some(_)) => vector,
    }
}

fn evaluate(
    shader: &mut Shader,
    opcode: &Opcode,
    ty: Type,
    operands: &[ConstantId],
) -> Option<ConstantId> {
    let lanes = match (opcode, operands, ty) {
        (Opcode::Op(op), ..) => {
            let operands = operands.iter().map(|&operand| shader.constants[operand].lanes());
            op.evaluate(&operands.collect::<Option<SmallVec<[Lanes; Op::MAX_ARITY]>>>()?)?
        }
        (Opcode::Construct, _, Type::Numeric(ty)) => {
            Lanes::new(ty, &end_to_end(shader, operands)?)?
        }
        (Opcode::Construct, ..) => {
            return shader.types.part_count(ty).map(|_| shader.constants.aggregate(ty, operands));
        }
        (Opcode::Reinterpret, &[from], Type::Numeric(ty)) => {
            shader.constants[from].lanes()?.reinterpret(ty)?
        }
        (&Opcode::Insert(index), &[whole, part], Type::Numeric(ty)) => {
            let (mut lanes, part) =
                (end_to_end(shader, &[whole])?, shader.constants[part].lanes()?);
            lanes.chunks_mut(part.len()).nth(index as usize)?.copy_from_slice(&part);
            Lanes::new(ty, &lanes)?
        }
        (&Opcode::Insert(index), &[whole, part], _) => {
            let mut parts = parts_of(shader, whole)?;
            parts[index as usize] = part;
            return Some(shader.constants.aggregate(ty, parts));
        }
        _ => return None,
    };
    Some(shader.constants.numeric(lanes))
}

fn end_to_end(shader: &Shader, operands: &[ConstantId]) -> Option<SmallVec<[Lane; Lanes::MAX]>> {
    let mut lanes = SmallVec::new();
    for &operand in operands {
        lanes.extend_from_slice(&shader.constants[operand].lanes()?);
    }
    Some(lanes)
}

/// The elements or members of a constant, unless there are too many.
fn parts_of(shader: &mut Shader, whole: ConstantId) -> Option<Vec<ConstantId>> {
    let ty = shader.constants[whole].ty;
    let count = shader.types.part_count(ty).filter(|&count| count <= MAX_COPIED_PARTS)?;
    if let ConstantValue::Aggregate(parts) = &shader.constants[whole].value {
        return Some(parts.to_vec());
    }
    (0..count).map(|index| shader.constant_part(whole, index)).collect()
}
