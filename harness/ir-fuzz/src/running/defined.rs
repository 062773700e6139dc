//! Takes out of a shader all that SPIR-V leaves undefined or imprecise, on every path.

use shakedown_ir::{
    AtomicOp, ConstantId, ConstantValue, Cursor, Decorations, Editor, GlobalId, Jump, Lane,
    Numeric, Op, Opcode, Operand, Root, Scalar, Shader, Storage, Type, Use, User, Value,
};

use super::Unfit;
use super::record::ALLOWED;
use crate::instruction::parts;
use crate::marks;
use crate::shader::OTHER_WIDTHS;

/// The most scalars in one variable or value.
const MAX_SCALARS: usize = 256;
/// A `float` holds every integer up to this exactly.
const EXACT_IN_FLOAT: u32 = 0xFFFF;

/// Returns the globals that were storage buffers. They are now private, so invocations cannot race.
pub(super) fn make_defined(shader: &mut Shader) -> Result<Vec<GlobalId>, Unfit> {
    let (mut filler, mut outputs) = (Filler(0), Vec::new());
    marks::remove(shader, true);
    for id in shader.globals.handles().collect::<Vec<_>>() {
        let global = &shader.globals[id];
        let (ty, storage, initializer) = (global.ty, global.storage, global.initializer);
        if !matches!(storage, Storage::Private | Storage::BufferBlock) || !is_plain(shader, ty) {
            return Err(Unfit::Inexact(format!("@{}", global.name)));
        }
        outputs.extend((storage == Storage::BufferBlock).then_some(id));
        let initializer = initializer.unwrap_or_else(|| shader.constants.poison(ty));
        let initializer = Some(filler.mend(shader, initializer));
        let global = &mut shader.globals[id];
        (global.storage, global.initializer) = (Storage::Private, initializer);
        (global.block, global.decorations) = (None, Decorations::default());
    }
    for id in shader.functions.handles().collect::<Vec<_>>() {
        let editor = &mut Editor::new(shader, id);
        remove_optional_features(editor);
        check_types(editor)?;
        for value in editor.function().values().collect::<Vec<_>>() {
            if let Opcode::Atomic(AtomicOp::Add, root) = *editor.function()[value].opcode() {
                add_plainly(editor, value, root);
            }
        }
        fill_gaps(editor);
        mend_constants(editor, &mut filler);
        for value in editor.function().values().collect::<Vec<_>>() {
            guard(editor, value)?;
        }
    }
    shader.layout.local_size_ids = [None; 3];
    shader.types.remove_specs();
    Ok(outputs)
}

/// Leaves what every consumer of SPIR-V takes: defaults for specialisation constants, and poison,
/// which is mended later, for what is computed in another width.
fn remove_optional_features(editor: &mut Editor) {
    let function = editor.function();
    let is_optional = |ty: Type| ty.numeric().is_some_and(|ty| OTHER_WIDTHS.contains(&ty.kind));
    let replaced = function.values().filter_map(|value| {
        let instruction = &function[value];
        let types = instruction.operands().iter().map(|&it| editor.type_of(it));
        match *instruction.opcode() {
            Opcode::Specialized(spec) => Some((value, Some(editor.shader().spec(spec).default))),
            Opcode::Op(_) | Opcode::Reinterpret | Opcode::Phi(_) => {
                types.chain([instruction.ty()]).any(is_optional).then_some((value, None))
            }
            _ => None,
        }
    });
    for (value, default) in replaced.collect::<Vec<_>>() {
        let ty = editor.function()[value].ty();
        let constant = default.map_or_else(|| editor.poison(ty), Operand::Constant);
        editor.replace(value, constant).expect(ALLOWED);
    }
}

/// Whether a type is small, and made of scalars that every device has.
fn is_plain(shader: &Shader, ty: Type) -> bool {
    let (mut waiting, mut scalars) = (vec![ty], 0);
    while let Some(ty) = waiting.pop() {
        match ty {
            Type::Void => {}
            Type::BOOL | Type::INT | Type::UINT | Type::FLOAT => scalars += 1,
            _ => match shader.types.part_count(ty) {
                Some(count) if scalars + waiting.len() + count as usize <= MAX_SCALARS => {
                    waiting.extend(parts(shader, ty));
                }
                _ => return false,
            },
        }
    }
    true
}

fn check_types(editor: &Editor) -> Result<(), Unfit> {
    let function = editor.function();
    let operands = function.values().flat_map(|value| function[value].operands());
    let mut types = (function.values().map(|value| function[value].ty()))
        .chain(operands.map(|&operand| editor.type_of(operand)))
        .chain(function.locals.iter().map(|(_, local)| local.ty))
        .chain([function.result]);
    let is_fit = function.defined
        && function.builtin.is_none()
        && types.all(|ty| ty == Type::INT || is_plain(editor.shader(), ty));
    if is_fit { Ok(()) } else { Err(Unfit::Inexact(format!("@{}", function.name))) }
}

/// Spells out the poison that locals and the entry's phis start with, and that the end returns.
fn fill_gaps(editor: &mut Editor) {
    let function = editor.function();
    let (body, result) = (function.body(), function.result);
    let locals: Vec<_> = function.locals.iter().map(|(id, local)| (id, local.ty)).collect();
    for (local, ty) in locals {
        let (store, poison) = (Opcode::Store(Root::Local(local)), editor.poison(ty));
        editor.insert(Cursor::Start(body.first), store, &[poison]).expect(ALLOWED);
    }
    for phi in editor.function().phis(body.first).collect::<Vec<_>>() {
        let poison = editor.poison(editor.function()[phi].ty());
        editor.replace(phi, poison).expect(ALLOWED);
    }
    if result != Type::Void && editor.function().jump(body.last).is_none() {
        let poison = editor.poison(result);
        editor.add_jump(body.last, Jump::Return, Some(poison)).expect(ALLOWED);
    }
}

fn mend_constants(editor: &mut Editor, filler: &mut Filler) {
    let function = editor.function();
    let mut uses = Vec::new();
    for value in function.values() {
        let operands = (0..).zip(function[value].operands());
        uses.extend(
            operands.map(|(index, &it)| (Use { user: User::Instruction(value), index }, it)),
        );
    }
    let conditions = function.if_arena().iter();
    uses.extend(conditions.map(|(id, it)| (Use { user: User::If(id), index: 0 }, it.condition())));
    for (at, operand) in uses {
        let Operand::Constant(constant) = operand else { continue };
        let mended = filler.mend(editor.shader_mut(), constant);
        if mended != constant {
            editor.set_operand(at, mended.into()).expect(ALLOWED);
        }
    }
}

/// Makes up numbers, each unlike the last, so that the sources of a phi differ.
struct Filler(u32);

impl Filler {
    /// The constant with numbers for its poison, and for the floats that Vulkan need not preserve.
    fn mend(&mut self, shader: &mut Shader, id: ConstantId) -> ConstantId {
        let constant = shader.constants[id].clone();
        match (constant.ty, constant.value) {
            (Type::Numeric(ty), value) => {
                let is_kept = |bits| ty.kind != Scalar::FLOAT || f32::from_bits(bits).is_normal();
                match value {
                    ConstantValue::Numeric(lanes)
                        if lanes.iter().all(|lane| lane.word().is_some_and(is_kept)) =>
                    {
                        id
                    }
                    _ => shader.constants.splat(ty, self.next(ty.kind)),
                }
            }
            (ty, value) => {
                let parts: Vec<_> = match value {
                    ConstantValue::Aggregate(parts) => parts.into(),
                    _ => parts(shader, ty).iter().map(|&it| shader.constants.poison(it)).collect(),
                };
                let parts: Vec<_> = parts.into_iter().map(|it| self.mend(shader, it)).collect();
                shader.constants.aggregate(ty, parts)
            }
        }
    }

    fn next(&mut self, kind: Scalar) -> Lane {
        self.0 += 1;
        match kind {
            Scalar::BOOL => (self.0 % 2 == 1).into(),
            Scalar::FLOAT => (self.0 as f32).to_bits().into(),
            _ => (100 + self.0).into(),
        }
    }
}

/// Keeps the operands of an instruction where its result is fixed.
fn guard(editor: &mut Editor, value: Value) -> Result<(), Unfit> {
    match *editor.function()[value].opcode() {
        Opcode::Op(op) => guard_operation(editor, value, op)?,
        Opcode::Load(root) | Opcode::Store(root) => guard_path(editor, value, root),
        Opcode::Parameter(_)
        | Opcode::Construct
        | Opcode::Extract(_)
        | Opcode::Insert(_)
        | Opcode::Shuffle(_)
        | Opcode::Choose
        | Opcode::Call(_)
        | Opcode::Phi(_)
        | Opcode::Jump(_) => {}
        Opcode::Atomic(op, _) => return Err(Unfit::Inexact(format!("atomic.{}", op.name()))),
        Opcode::ExtractDynamic
        | Opcode::InsertDynamic
        | Opcode::ArrayLength(_)
        | Opcode::Interpolate(..)
        | Opcode::ScopedAtomic(..)
        | Opcode::Specialized(_)
        | Opcode::Reinterpret
        | Opcode::Device(_)
        | Opcode::DeviceAccess(..)
        | Opcode::Intrinsic(_) => {
            return Err(Unfit::Inexact(format!("@{}", editor.function().name)));
        }
    }
    Ok(())
}

fn guard_operation(editor: &mut Editor, value: Value, op: Op) -> Result<(), Unfit> {
    let first = editor.type_of(editor.function()[value].operands()[0]);
    let is_float = first.numeric().is_some_and(|ty| ty.kind == Scalar::FLOAT);
    match op {
        Op::Select | Op::BitcastToInt | Op::BitcastToUint => {}
        Op::Equal | Op::NotEqual | Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => {}
        Op::LogicalNot | Op::LogicalAnd | Op::LogicalOr | Op::LogicalXor => {}
        Op::BitNot | Op::BitAnd | Op::BitOr | Op::BitXor => {}
        Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max if !is_float => {}
        Op::ShiftLeft | Op::ShiftRight => narrow(editor, value, 1, &[(Op::BitAnd, u32::BITS - 1)]),
        Op::Div if !is_float => narrow(editor, value, 1, &[(Op::BitAnd, 7), (Op::Max, 1)]),
        // Not zero, since Vulkan need not keep its sign.
        Op::ToFloat if first == Type::INT => {
            narrow(editor, value, 0, &[(Op::BitAnd, EXACT_IN_FLOAT), (Op::Max, 1)]);
        }
        _ => return Err(Unfit::Inexact(op.name().into())),
    }
    Ok(())
}

fn guard_path(editor: &mut Editor, value: Value, root: Root) {
    let mut ty = match root {
        Root::Global(id) => editor.shader().globals[id].ty,
        Root::Local(id) => editor.function()[id].ty,
    };
    for (position, index) in (0..).zip(editor.function()[value].path_and_data().0.to_vec()) {
        let shader = editor.shader();
        let parts = parts(shader, ty);
        let known = index.constant().and_then(|id| match &shader.constants[id].value {
            ConstantValue::Numeric(lanes) => parts.get(lanes[0].word()? as usize),
            _ => None,
        });
        if known.is_none() {
            let length = parts.len() as u32;
            let steps = [(Op::BitAnd, length.next_power_of_two() - 1), (Op::Min, length - 1)];
            narrow(editor, value, position, &steps);
        }
        ty = *known.unwrap_or(&parts[0]);
    }
}

/// Puts an integer operand through operations with constants.
fn narrow(editor: &mut Editor, value: Value, index: u32, steps: &[(Op, u32)]) {
    let mut operand = editor.function()[value].operands()[index as usize];
    let ty: Numeric = editor.type_of(operand).numeric().expect("it is an integer");
    for &(op, number) in steps {
        let number = editor.shader_mut().constants.splat(ty, number.into()).into();
        let narrowed = editor.insert(Cursor::Before(value), Opcode::Op(op), &[operand, number]);
        operand = narrowed.expect(ALLOWED).into();
    }
    editor.set_operand(Use { user: User::Instruction(value), index }, operand).expect(ALLOWED);
}

/// SPIR-V has no atomics on private variables.
fn add_plainly(editor: &mut Editor, atomic: Value, root: Root) {
    let (path, data) = editor.function()[atomic].path_and_data();
    let (path, addend) = (path.to_vec(), data[0]);
    let mut insert = |opcode, operands: &[Operand]| {
        Operand::from(editor.insert(Cursor::Before(atomic), opcode, operands).expect(ALLOWED))
    };
    let old = insert(Opcode::Load(root), &path);
    let sum = insert(Opcode::Op(Op::Add), &[old, addend]);
    insert(Opcode::Store(root), &[&path[..], &[sum]].concat());
    editor.replace(atomic, old).expect(ALLOWED);
}
