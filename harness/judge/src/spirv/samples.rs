//! Puts numbers in place of `OpUndef` and of what variables start with.
//!
//! SPIR-V lets these be any value, so `undef & 0` is 0, where the IR's poison would spread.

use std::collections::HashMap;

use shakedown_ir::{
    ConstantId, ConstantValue, Cursor, Editor, Lane, Lanes, Opcode, Operand, Root, Scalar, Shader,
    Storage, Type, Use, User, clone_shader,
};

/// Each gives the number for the nth undefined scalar. A `bool` takes its lowest bit.
const SEQUENCES: [fn(i64) -> i64; 6] =
    [|_| 0, |_| -1, |n| n % 7, |n| n % 5 + 1, scatter, |n| !scatter(n)];
/// The elements of a longer array repeat.
const DISTINCT_ELEMENTS: u32 = 16;
const FITS: &str = "a constant of the same type fits";

fn scatter(n: i64) -> i64 {
    n.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 32
}

/// Some of the programs that `stages` may stand for.
pub(super) fn of(stages: &[Shader]) -> impl Iterator<Item = Vec<Shader>> {
    SEQUENCES.into_iter().map(move |sequence| {
        let sample = |shader| {
            let (mut sample, _) = clone_shader(shader).expect("the reader gives valid IR");
            Numbers { sequence, taken: 0 }.fill_shader(&mut sample);
            sample
        };
        stages.iter().map(sample).collect()
    })
}

struct Numbers {
    sequence: fn(i64) -> i64,
    taken: i64,
}

impl Numbers {
    fn fill_shader(&mut self, shader: &mut Shader) {
        for id in Vec::from_iter(shader.globals.handles()) {
            let global = &shader.globals[id];
            if let Storage::Private | Storage::Shared = global.storage {
                let first =
                    global.initializer.unwrap_or_else(|| shader.constants.poison(global.ty));
                shader.globals[id].initializer = Some(self.fill(shader, first));
            }
        }
        for id in Vec::from_iter(shader.functions.handles()) {
            self.fill_function(&mut Editor::new(shader, id));
        }
    }

    fn fill_function(&mut self, editor: &mut Editor) {
        // The reader may use an operand twice for one instruction, so all uses get the same numbers.
        let mut filled = HashMap::new();
        for value in Vec::from_iter(editor.function().values()) {
            for (index, operand) in (0..).zip(editor.function()[value].operands().to_vec()) {
                let Operand::Constant(id) = operand else { continue };
                let new = *filled.entry(id).or_insert_with(|| self.fill(editor.shader_mut(), id));
                if new != id {
                    let at = Use { user: User::Instruction(value), index };
                    editor.set_operand(at, new.into()).expect(FITS);
                }
            }
        }
        let start = Cursor::Start(editor.function().body().first);
        let locals = editor.function().locals.iter().map(|(id, local)| (id, local.ty));
        for (local, ty) in Vec::from_iter(locals) {
            let unset = editor.shader_mut().constants.poison(ty);
            let first = self.fill(editor.shader_mut(), unset);
            // A local that holds an image takes no number.
            if first != unset {
                editor
                    .insert(start, Opcode::Store(Root::Local(local)), &[first.into()])
                    .expect(FITS);
            }
        }
    }

    fn fill(&mut self, shader: &mut Shader, id: ConstantId) -> ConstantId {
        let constant = shader.constants[id].clone();
        if let Some(lanes) = constant.lanes() {
            let ty = lanes.ty();
            let filled =
                lanes.iter().map(|&it| if it.is_poison() { self.next(ty.kind) } else { it });
            return shader.constants.numeric(Lanes::new(ty, &Vec::from_iter(filled)).expect(FITS));
        }
        let parts = match (constant.value, shader.types.part_count(constant.ty)) {
            (ConstantValue::Aggregate(parts), _) => {
                parts.iter().map(|&part| self.fill(shader, part)).collect()
            }
            (_, Some(count)) => self.new_parts(shader, constant.ty, count),
            (_, None) => return id,
        };
        shader.constants.aggregate(constant.ty, parts)
    }

    fn new_parts(&mut self, shader: &mut Shader, ty: Type, count: u32) -> Vec<ConstantId> {
        let is_array = shader.types.element(ty).is_some();
        let distinct = if is_array { count.min(DISTINCT_ELEMENTS) } else { count };
        let parts = Vec::from_iter((0..distinct).map(|index| {
            let part = shader.types.part(ty, index).expect("it has so many parts");
            let unset = shader.constants.poison(part);
            self.fill(shader, unset)
        }));
        parts.into_iter().cycle().take(count as usize).collect()
    }

    fn next(&mut self, kind: Scalar) -> Lane {
        self.taken += 1;
        let number = (self.sequence)(self.taken);
        Lane::from_number(if kind == Scalar::BOOL { number & 1 } else { number }, kind)
    }
}
