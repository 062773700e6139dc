//! Removes instructions that only pass on a value that exists already: chains that take a value
//! apart and put it together again.

use shakedown_ir::{Editor, Function, Op, Opcode, Operand, Shader, Swizzle, Type, Value};
use smallvec::SmallVec;

use crate::Fired;
use crate::origin::{Origin, origin_of_part};
use crate::rewrite::{each_function, insert_before, replace_each};

pub(crate) fn run(shader: &mut Shader, _: &mut Fired) -> bool {
    each_function(shader, |editor| replace_each(editor, simplify))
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
            // One part fills all of a cooperative matrix.
            if let ty @ Type::Aggregate(_) = function[value].ty() {
                editor.shader().types.part_count(ty)?;
            }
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
