//! Checks a rule's guards, and builds its replacement.

use std::num::FpCategory;

use shakedown_ir::{Editor, Flags, Lane, Lanes, Numeric, Op, Opcode, Operand, Scalar, Type, Value};
use smallvec::SmallVec;

use super::pattern::Match;
use super::rule::{Rule, Term};
use crate::rewrite::insert_before;

/// What a term comes to, before any instruction is made for it.
struct Planned {
    ty: Type,
    /// Its value, if it is a numeric constant.
    lanes: Option<Lanes>,
    instruction_count: u32,
}

type Operands<T> = SmallVec<[T; Op::MAX_ARITY]>;

/// Whether the guards hold, and the replacement has the type of `root` and adds no instruction.
pub(super) fn is_usable(editor: &Editor<'_>, rule: &Rule, found: &Match, root: Value) -> bool {
    let ty = editor.function()[root].ty();
    let holds = |guard| {
        let lanes = plan(editor, guard, found, ty).and_then(|it| it.lanes);
        lanes.is_some_and(|lanes| lanes.iter().all(|&lane| lane == true.into()))
    };
    rule.guards.iter().all(holds)
        && plan(editor, &rule.replacement, found, ty)
            .is_some_and(|it| it.ty == ty && (it.instruction_count <= 1 || found.shared_count == 0))
}

/// Inserts the instructions of a usable replacement before `root`.
pub(super) fn insert(
    editor: &mut Editor<'_>,
    term: &Term,
    found: &Match,
    root: Value,
) -> Option<Operand> {
    let planned = plan(editor, term, found, editor.function()[root].ty())?;
    insert_planned(editor, term, &planned, found, root)
}

fn insert_planned(
    editor: &mut Editor<'_>,
    term: &Term,
    planned: &Planned,
    found: &Match,
    root: Value,
) -> Option<Operand> {
    match (*term, planned.lanes) {
        (Term::Variable(slot) | Term::Constant(slot), _) => found.operand(slot),
        (Term::Apply(op, terms), None) => {
            let plans = plan_operands(editor, op, terms, found, editor.function()[root].ty())?;
            let operands = terms.iter().zip(&plans);
            let operands = operands.map(|(term, it)| insert_planned(editor, term, it, found, root));
            let operands: Operands<Operand> = operands.collect::<Option<_>>()?;
            let opcode = if is_choice(op, &plans) { Opcode::Choose } else { Opcode::Op(op) };
            let new = insert_before(editor, root, opcode, &operands);
            let may_relax = plans.iter().filter_map(|it| it.lanes.as_ref()).all(fits_mediump);
            let flags = if may_relax { found.flags } else { found.flags - Flags::RELAXED };
            editor.set_flags(new.value()?, flags);
            Some(new)
        }
        (_, lanes) => Some(editor.shader_mut().constants.numeric(lanes?).into()),
    }
}

/// `None` if the term is ill-typed, or computes a constant that is not ordinary. A number that has
/// no peers gets the type `usual`.
fn plan(editor: &Editor<'_>, term: &Term, found: &Match, usual: Type) -> Option<Planned> {
    let (op, terms) = match *term {
        Term::Variable(slot) | Term::Constant(slot) => {
            let operand = found.operand(slot)?;
            let lanes = operand.constant().and_then(|it| editor.shader().constants[it].lanes());
            return Some(Planned { ty: editor.type_of(operand), lanes, instruction_count: 0 });
        }
        Term::Number(number) => {
            let ty = usual.numeric()?;
            let lane = Lane::from_number(number.into(), ty.kind);
            let lanes = Lanes::new(ty, &[lane; Lanes::MAX][..ty.components()]);
            return Some(Planned { ty: usual, lanes, instruction_count: 0 });
        }
        Term::Apply(op, terms) => (op, terms),
    };
    let operands = plan_operands(editor, op, terms, found, usual)?;
    if let Some(constants) = operands.iter().map(|it| it.lanes).collect::<Option<Operands<_>>>() {
        let lanes = op.evaluate(&constants).filter(is_ordinary)?;
        return Some(Planned { ty: lanes.ty().into(), lanes: Some(lanes), instruction_count: 0 });
    }
    let ty = if is_choice(op, &operands) {
        Some(operands[1].ty).filter(|&ty| ty == operands[2].ty)?
    } else {
        let types: Option<Operands<Numeric>> = operands.iter().map(|it| it.ty.numeric()).collect();
        op.result_type(&types?)?.into()
    };
    let instruction_count = 1 + operands.iter().map(|it| it.instruction_count).sum::<u32>();
    Some(Planned { ty, lanes: None, instruction_count })
}

fn plan_operands(
    editor: &Editor<'_>,
    op: Op,
    terms: &[Term],
    found: &Match,
    usual: Type,
) -> Option<Operands<Planned>> {
    let is_number = |index: usize| matches!(terms[index], Term::Number(_));
    let peer = Term::peers(op).find(|&index| !is_number(index));
    let number_type = match peer.filter(|_| (0..terms.len()).any(is_number)) {
        Some(peer) => plan(editor, &terms[peer], found, usual)?.ty,
        None => usual,
    };
    let ty = |index| if is_number(index) { number_type } else { usual };
    terms.iter().enumerate().map(|(index, term)| plan(editor, term, found, ty(index))).collect()
}

fn is_choice(op: Op, operands: &[Planned]) -> bool {
    op == Op::Select
        && operands[0].ty == Type::BOOL
        && !operands[1].ty.numeric().is_some_and(Numeric::is_scalar)
}

/// Regrouping must not bring an overflow, or a subnormal that may be flushed, where none was.
fn is_ordinary(lanes: &Lanes) -> bool {
    lanes.iter().all(|lane| match lanes.ty().kind {
        Scalar::Float(width) => {
            matches!(lane.category(width), Some(FpCategory::Zero | FpCategory::Normal))
        }
        Scalar::Bool | Scalar::Int(_) | Scalar::Uint(_) => !lane.is_poison(),
    })
}

/// A constant that a rule has made need not fit where those that it was made of did.
fn fits_mediump(lanes: &Lanes) -> bool {
    const LARGEST: f64 = (1 << 14) as f64;
    lanes.iter().all(|lane| match lanes.ty().kind {
        Scalar::Float(width) => lane
            .real(width)
            .is_some_and(|real| real == 0.0 || (LARGEST.recip()..=LARGEST).contains(&real.abs())),
        Scalar::Int(_) => lane.bits().is_some_and(|bits| i16::try_from(bits as i32).is_ok()),
        Scalar::Bool | Scalar::Uint(_) => lane.bits().is_some_and(|bits| bits <= u16::MAX.into()),
    })
}
