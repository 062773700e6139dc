//! Traces a part of a value to where it comes from.

use shakedown_ir::{Editor, Opcode, Operand};

/// How far the origin of a part is sought, which keeps a pass linear on long chains of inserts.
const MAX_SEARCH_STEPS: usize = 256;

/// Where a part of a value comes from.
pub(crate) enum Origin {
    /// It is this operand.
    Whole(Operand),
    /// It is the part with this index of this operand.
    PartOf(Operand, u32),
}

/// Follows part `index` of `whole` back through constructs, inserts and shuffles.
pub(crate) fn origin_of_part(
    editor: &Editor<'_>,
    mut whole: Operand,
    mut index: u32,
) -> Option<Origin> {
    for _ in 0..MAX_SEARCH_STEPS {
        let Some(instruction) = whole.value().map(|value| &editor.function()[value]) else {
            return Some(Origin::PartOf(whole, index));
        };
        let operands = instruction.operands();
        let is_vector = instruction.ty().numeric().is_some_and(|ty| ty.is_vector());
        let origin = match *instruction.opcode() {
            Opcode::Insert(at) if at == index => Origin::Whole(operands[1]),
            Opcode::Insert(_) => Origin::PartOf(operands[0], index),
            Opcode::Construct if is_vector => component_of(editor, operands, index)?,
            Opcode::Construct if editor.shader().types.part_count(instruction.ty()).is_some() => {
                Origin::Whole(operands[index as usize])
            }
            Opcode::Shuffle(swizzle) => {
                component_of(editor, operands, swizzle.components()[index as usize].into())?
            }
            _ => return Some(Origin::PartOf(whole, index)),
        };
        let Origin::PartOf(source, at) = origin else { return Some(origin) };
        (whole, index) = (source, at);
    }
    None
}

/// Finds a component among scalars and vectors laid end to end.
fn component_of(editor: &Editor<'_>, operands: &[Operand], mut index: u32) -> Option<Origin> {
    for &operand in operands {
        let size = u32::from(editor.type_of(operand).numeric()?.rows);
        match index.checked_sub(size) {
            Some(rest) => index = rest,
            None if size == 1 => return Some(Origin::Whole(operand)),
            None => return Some(Origin::PartOf(operand, index)),
        }
    }
    None
}
