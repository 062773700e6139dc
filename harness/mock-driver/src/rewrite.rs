//! Replaces the arithmetic of a linked stage with calls of the driver's own.

mod emit;
mod inputs;
mod operations;

use std::collections::HashMap;

use shakedown_ir::{
    BuiltinFunction, Cursor, Editor, Flags, FunctionId, Granularity, Intrinsic, Op, Opcode,
    Operand, Remap, Root, Shader, Stage, Use, User, Value, clone_function,
};

use crate::library::Format;
use crate::precision::{Origin, PrecisionMark};
use crate::{Api, Driver, Perturbed};

/// What the rewriting of one stage keeps from one instruction to the next.
struct Rewriting<'a> {
    driver: &'a Driver,
    seed: u64,
    interpolates: bool,
    /// Some operation of the stage feeds a `precise` variable.
    is_precise: bool,
    counts: &'a mut Perturbed,
    imported: Remap,
    /// For the body of a builtin, its copy for `mediump` calls.
    medium_bodies: HashMap<FunctionId, FunctionId>,
}

/// One instruction that is being replaced. New ones go before it.
struct Replacement<'a, 'b> {
    stage: &'a mut Rewriting<'b>,
    editor: Editor<'a>,
    value: Value,
    is_medium: bool,
}

pub(crate) fn perturb(
    driver: &Driver,
    shader: &mut Shader,
    seed: u64,
    interpolates: bool,
    counts: &mut Perturbed,
) {
    let interpolates = interpolates && shader.stage == Stage::Fragment;
    let (imported, medium_bodies) = Default::default();
    let mut instructions = shader.functions.iter().flat_map(|(_, it)| it.value_arena().iter());
    let is_precise = instructions.any(|(_, it)| it.flags().contains(Flags::PRECISE));
    drop(instructions);
    let mut stage =
        Rewriting { driver, seed, interpolates, is_precise, counts, imported, medium_bodies };
    // The bodies of builtins come last, so that they are copied before they change.
    let mut functions: Vec<_> = shader.functions.handles().collect();
    functions.sort_by_key(|&it| shader.functions[it].builtin.is_some());
    for function in functions {
        stage.function(shader, function, false);
    }
}

impl Rewriting<'_> {
    /// Goes backwards, so that an instruction still sees the operations that feed it.
    fn function(&mut self, shader: &mut Shader, id: FunctionId, is_all_medium: bool) {
        let values: Vec<_> = shader.functions[id].values().collect();
        let mut medium = None;
        for value in values.into_iter().rev() {
            let mark = PrecisionMark::of(shader, &shader.functions[id], value);
            let is_medium = is_all_medium || medium == Some(Operand::from(value));
            let mut site =
                Replacement { stage: self, editor: Editor::new(shader, id), value, is_medium };
            let replacement = match mark {
                Some(mark) => {
                    let marked = site.editor.function()[value].operands()[0];
                    match mark.origin {
                        Origin::Operation => medium = Some(marked),
                        Origin::Update => site.narrow_target(marked, mark),
                        Origin::Other => {}
                    }
                    Some(if site.is_unused() { marked } else { site.narrowed(marked, mark) })
                }
                None if site.is_unused() => {
                    site.editor.remove(value).expect("nothing uses it");
                    None
                }
                None => site.replacement(),
            };
            if let Some(replacement) = replacement {
                site.editor.replace(value, replacement).expect("it has the same type");
            }
        }
    }

    fn medium_body(&mut self, shader: &mut Shader, body: FunctionId) -> FunctionId {
        if let Some(&copy) = self.medium_bodies.get(&body) {
            return copy;
        }
        let (copy, _) = clone_function(shader, body).expect("it is the shader's own");
        self.function(shader, copy, true);
        self.medium_bodies.insert(body, copy);
        copy
    }

    /// Random bits that depend only on the case and on what they are for.
    fn bits(&self, purpose: &str) -> u32 {
        let mix = |state: u64, byte| {
            (state ^ state >> 29 ^ u64::from(byte)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        };
        (purpose.bytes().chain([0; 2]).fold(self.seed, mix) >> 32) as u32
    }
}

impl Replacement<'_, '_> {
    /// Whether it is arithmetic that its users have taken over, or that never had any.
    fn is_unused(&self) -> bool {
        let instruction = &self.editor.function()[self.value];
        instruction.uses().is_empty()
            && matches!(instruction.opcode(), Opcode::Op(_) | Opcode::Construct)
    }

    fn replacement(&mut self) -> Option<Operand> {
        let instruction = &self.editor.function()[self.value];
        let (opcode, operands) = (instruction.opcode().clone(), instruction.operands().to_vec());
        let opcode = match opcode {
            Opcode::Op(op) => return self.operation(op, &operands),
            Opcode::Load(Root::Global(input)) | Opcode::Interpolate(_, Root::Global(input)) => {
                return self.input(input, opcode, &operands);
            }
            Opcode::Call(body)
                if self.editor.shader().functions[body].builtin == Some(BuiltinFunction::Mix)
                    && self.rearranges("blend") =>
            {
                return Some(self.blend(&operands));
            }
            Opcode::Call(body) if self.is_medium => {
                self.editor.shader().functions[body].builtin?;
                Opcode::Call(self.stage.medium_body(self.editor.shader_mut(), body))
            }
            Opcode::Intrinsic(intrinsic) => Opcode::Intrinsic(self.derivative(intrinsic)?),
            _ => return None,
        };
        Some(self.emit(opcode, &operands))
    }

    fn derivative(&mut self, intrinsic: Intrinsic) -> Option<Intrinsic> {
        let from = if self.chooses("coarse") { Granularity::Coarse } else { Granularity::Fine };
        let chosen = match intrinsic {
            Intrinsic::DerivativeX(Granularity::Any) => Intrinsic::DerivativeX(from),
            Intrinsic::DerivativeY(Granularity::Any) => Intrinsic::DerivativeY(from),
            Intrinsic::DerivativeWidth(Granularity::Any) => Intrinsic::DerivativeWidth(from),
            _ => return None,
        };
        self.count("derivative");
        Some(chosen)
    }

    /// Variables are narrowed where they are read, so `update` must read its target so too.
    fn narrow_target(&mut self, update: Operand, mark: PrecisionMark) {
        let update = update.value().expect("a compound assignment is an operation");
        let own = std::mem::replace(&mut self.value, update);
        let target = self.narrowed(self.editor.function()[update].operands()[0], mark);
        let first = Use { user: User::Instruction(update), index: 0 };
        self.editor.set_operand(first, target).expect("it has the same type");
        self.value = own;
    }

    /// A marked value, with the least precision and range that it may have.
    fn narrowed(&mut self, value: Operand, mark: PrecisionMark) -> Operand {
        // Vulkan has one relaxed precision for both qualifiers.
        let is_low = mark.is_low && self.stage.driver.api != Api::Vulkan;
        let ty = self.numeric(value);
        self.count(if is_low { "lowp" } else { "mediump" });
        if ty.kind.is_integer() {
            let constants = &mut self.editor.shader_mut().constants;
            let field = [0, if is_low { 9 } else { 16 }].map(|it| constants.int(it).into());
            return self.emit(Opcode::Op(Op::BitfieldExtract), &[value, field[0], field[1]]);
        }
        let name = if is_low { "low_precision" } else { "rounded" };
        let lanes = self.widened(value).into_iter();
        let lanes: Vec<_> = lanes.map(|lane| self.call(name, &[lane], Format::Medium)).collect();
        self.assembled(ty, &lanes)
    }

    fn cursor(&self) -> Cursor {
        Cursor::Before(self.value)
    }

    fn count(&mut self, kind: &'static str) {
        *self.stage.counts.entry(kind).or_default() += 1;
    }

    /// One of the driver's habits, which half of all cases see.
    fn chooses(&self, habit: &str) -> bool {
        self.stage.bits(habit) & 1 == 1
    }

    /// A habit that `precise` forbids. One such operation turns it off in the whole stage.
    fn rearranges(&self, habit: &str) -> bool {
        !self.stage.is_precise && self.chooses(habit)
    }
}
