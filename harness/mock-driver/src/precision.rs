//! Lowers a shader so that its IR keeps two things which Shakedown's compiler drops: the arithmetic
//! of constant expressions, and which values are `mediump` or `lowp`.
//!
//! Such a value `x` becomes `x - TAG * 0` in the typed tree. That changes nothing where it is
//! folded, and elsewhere [`PrecisionMark::of`] finds it again.

use std::collections::HashMap;

use shakedown_ir::{Function, Op, Opcode, Operand, Shader, Value};
use shakedown_syntax::Options;
use shakedown_test_files::Stop;
use shakedown_typed_tree::{
    Basic, BinaryOp, Builtin, Callee, Expr, ExprId, ExprKind, Literal, Passing, Precision, Scalar,
    Storage, Unit,
};

/// What is known of a value that is not `highp`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PrecisionMark {
    pub(crate) is_low: bool,
    pub(crate) origin: Origin,
}

/// What else has the precision of a marked value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Other,
    /// The operation that gives it.
    Operation,
    /// The first operand of that operation, which is the target of a compound assignment.
    Update,
}

impl PrecisionMark {
    fn all() -> impl Iterator<Item = Self> {
        let origins = [Origin::Other, Origin::Operation, Origin::Update].into_iter();
        origins.flat_map(|origin| [false, true].map(|is_low| Self { is_low, origin }))
    }

    fn tag(self) -> u32 {
        13_577_530 + 2 * self.origin as u32 + u32::from(self.is_low)
    }

    /// The mark that an instruction puts on its first operand, if that is what it is for.
    pub(crate) fn of(shader: &Shader, function: &Function, value: Value) -> Option<Self> {
        if *function[value].opcode() != Opcode::Op(Op::Sub) {
            return None;
        }
        let mut zero = &function[function[value].operands()[1].value()?];
        while *zero.opcode() == Opcode::Construct {
            zero = &function[zero.operands()[0].value()?];
        }
        let (Opcode::Op(Op::Mul), &[Operand::Constant(tag), Operand::Constant(_)]) =
            (zero.opcode(), zero.operands())
        else {
            return None;
        };
        let word = shader.constants[tag].lanes()?[0].word()?;
        Self::all().find(|it| [it.tag(), (it.tag() as f32).to_bits()].contains(&word))
    }
}

pub(crate) fn check(source: &str, options: &Options) -> Result<Unit, Stop> {
    let (unit, diagnostics) = shakedown_check::analyze(source, options);
    if diagnostics.has_errors() {
        return Err(Stop::BadScript(diagnostics.render("shader", source).into()));
    }
    Ok(unit)
}

/// The IR of an object, or its errors. It `is_alone` if its stage has no other.
pub(crate) fn lower(source: &str, options: &Options, is_alone: bool) -> Result<Shader, Stop> {
    let mut unit = check(source, options)?;
    let count = unit.exprs.len();
    if unit.exprs.iter().any(|(_, it)| it.precision.is_some_and(|it| it != Precision::High)) {
        // Only the checker can add nodes to a tree, so it is given some to spare.
        // Each `TAG * 0` takes three, and comes in three types.
        let spare = "0;".repeat(count + 3 * 3 * PrecisionMark::all().count());
        let padded = format!("{source}\nvoid mock_spare_nodes() {{ {spare} }}\n");
        unit = shakedown_check::analyze(&padded, options).0;
        let last = unit.functions.ids().last().expect("a function was just added");
        unit.functions[last].body = None;
    }
    let mut own: Vec<ExprId> = unit.exprs.ids().collect();
    let spare = own.split_off(count);
    let folded = initializers_to_fold(&unit, is_alone);
    let marks = marks(&unit, &own);
    let mut tree = Tree { unit: &mut unit, spare, zeros: HashMap::new() };
    let mut has_reals = vec![false; count];
    for id in own {
        has_reals[id.index()] = tree.unfold(id, &has_reals);
        if let Some(mark) =
            marks[id.index()].filter(|_| has_reals[id.index()] || !tree.unit[id].is_constant)
        {
            tree.mark(id, mark);
        }
    }
    for id in folded {
        unit.exprs[id].is_constant = true;
    }
    Ok(shakedown_lower::lower(&unit))
}

/// Those that the linker needs as values. The uses of a `const` get copies of its initialiser.
fn initializers_to_fold(unit: &Unit, is_alone: bool) -> Vec<ExprId> {
    let needed = unit.variables.iter().filter(|(_, variable)| match variable.storage {
        Storage::Const | Storage::Uniform => true,
        Storage::Global => !is_alone,
        _ => false,
    });
    needed.filter_map(|(_, it)| it.initializer).filter(|&it| unit[it].is_constant).collect()
}

fn scalar_of(unit: &Unit, id: ExprId) -> Option<Scalar> {
    unit[id].ty.basic().map(|basic| basic.scalar)
}

/// The mark of each expression that is read and is not `highp`.
fn marks(unit: &Unit, ids: &[ExprId]) -> Vec<Option<PrecisionMark>> {
    let mark = |precision, origin| match precision {
        Some(Precision::Low) => Some(PrecisionMark { is_low: true, origin }),
        Some(Precision::Medium) => Some(PrecisionMark { is_low: false, origin }),
        Some(Precision::High) | None => None,
    };
    let mut marks = Vec::with_capacity(ids.len());
    for &id in ids {
        let Expr { kind, precision, .. } = unit[id];
        let origin = match kind {
            ExprKind::Binary { .. } | ExprKind::Call { callee: Callee::Builtin(_), .. } => {
                Origin::Operation
            }
            ExprKind::Assign { op: Some(_), .. } => Origin::Update,
            _ => Origin::Other,
        };
        let takes_precision =
            matches!(scalar_of(unit, id), Some(Scalar::INT | Scalar::UINT | Scalar::FLOAT));
        marks.push(mark(precision, origin).filter(|_| takes_precision));
        if origin == Origin::Operation && precision.is_some() {
            // A float with no precision takes that of the other operands.
            let operands = unit.value_operands(id);
            let highest = operands.iter().map(|&it| unit[it].precision).fold(precision, Ord::max);
            for operand in operands.into_iter().filter(|&it| unit[it].precision.is_none()) {
                if scalar_of(unit, operand) == Some(Scalar::FLOAT) {
                    marks[operand.index()] = mark(highest, Origin::Other);
                }
            }
        }
        for place in places(unit, id) {
            marks[place.index()] = None;
        }
    }
    marks
}

/// The operands that may have to stay places.
fn places(unit: &Unit, id: ExprId) -> Vec<ExprId> {
    match unit[id].kind {
        ExprKind::Assign { target, .. } | ExprKind::Increment { target, .. } => vec![target],
        ExprKind::Field { base, .. }
        | ExprKind::Index { base, .. }
        | ExprKind::Swizzle { base, .. }
        | ExprKind::Length(base) => vec![base],
        ExprKind::Call {
            callee:
                Callee::Builtin(
                    Builtin::InterpolateAtCentroid
                    | Builtin::InterpolateAtSample
                    | Builtin::InterpolateAtOffset,
                ),
            arguments,
        } => vec![unit[arguments][0].expr],
        ExprKind::Call { arguments, .. } => {
            unit[arguments].iter().filter(|it| it.mode != Passing::In).map(|it| it.expr).collect()
        }
        _ => Vec::new(),
    }
}

struct Tree<'a> {
    unit: &'a mut Unit,
    spare: Vec<ExprId>,
    /// Each `TAG * 0` that has been made.
    zeros: HashMap<(Scalar, PrecisionMark), ExprId>,
}

impl Tree<'_> {
    /// Leaves an expression to run time if it depends on a real number, and says whether it does.
    fn unfold(&mut self, id: ExprId, has_reals: &[bool]) -> bool {
        let unit = &mut *self.unit;
        // `{}` has no arithmetic, and a specialised value need not be its initialiser's.
        if matches!(unit[id].kind, ExprKind::Null) || unit[id].is_specialized {
            return false;
        }
        let definition = match unit[id].kind {
            ExprKind::Variable(it) if unit[it].storage == Storage::Const => unit[it].initializer,
            _ => None,
        };
        let is_real = scalar_of(unit, id).is_some_and(Scalar::is_floating);
        let mut sources = unit.value_operands(id).into_iter().chain(definition);
        if !is_real && !sources.any(|it| has_reals[it.index()]) {
            return false;
        }
        let kind = unit[definition.unwrap_or(id)].kind;
        unit.exprs[id] =
            Expr { kind, is_constant: matches!(kind, ExprKind::Literal(_)), ..unit[id] };
        true
    }

    fn mark(&mut self, id: ExprId, mark: PrecisionMark) {
        let marked = self.unit[id];
        let scalar = scalar_of(self.unit, id).expect("only numbers are marked");
        let right = self.zero(scalar, mark, marked);
        let kind = ExprKind::Binary { op: BinaryOp::Subtract, left: self.add(marked), right };
        self.unit.exprs[id] = Expr { kind, is_constant: false, ..marked };
    }

    fn zero(&mut self, scalar: Scalar, mark: PrecisionMark, like: Expr) -> ExprId {
        if let Some(&known) = self.zeros.get(&(scalar, mark)) {
            return known;
        }
        let like = Expr { ty: Basic::scalar(scalar).id(), ..like };
        let [left, right] = [mark.tag(), 0].map(|number| {
            let kind = ExprKind::Literal(match scalar {
                Scalar::INT => Literal::Int(number.cast_signed()),
                Scalar::UINT => Literal::Uint(number),
                Scalar::FLOAT => Literal::Float(number as f32),
                other => unreachable!("{other:?} takes no precision qualifier"),
            });
            self.add(Expr { kind, is_constant: true, ..like })
        });
        let kind = ExprKind::Binary { op: BinaryOp::Multiply, left, right };
        let zero = self.add(Expr { kind, is_constant: false, ..like });
        self.zeros.insert((scalar, mark), zero);
        zero
    }

    fn add(&mut self, expr: Expr) -> ExprId {
        let id = self.spare.pop().expect("there is a spare node for each expression");
        self.unit.exprs[id] = expr;
        id
    }
}
