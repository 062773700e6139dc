//! Changes operators, builtins and operands.

use shakedown_glsl_edit::{Change, Kind, Node};
use shakedown_typed_tree::{Basic, Scalar};

use super::constants::other_number;
use crate::draft::{Draft, literal};
use crate::portable::is_constant;

const ARITHMETIC: &[&str] = &["+", "-", "*", "/"];
const OF_INTEGERS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];

/// Each of a row can mostly stand for any other.
const ALIKE: &[&[&str]] = &[
    &["<", "<=", ">", ">=", "==", "!="],
    &["&&", "||", "^^", "==", "!="],
    &["min", "max"],
    &["sin", "cos", "atan"],
    &["abs", "sign"],
    &["floor", "ceil", "fract", "trunc", "roundEven"],
    &["exp", "exp2", "log", "log2", "sqrt", "inversesqrt"],
    &["radians", "degrees", "normalize"],
    &["dot", "distance"],
    &["cross", "reflect", "step", "mod", "pow"],
    &["mix", "clamp", "smoothstep", "fma", "faceforward"],
    &["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"],
    &["any", "all"],
    &["bitCount", "findLSB", "findMSB"],
    &["dFdx", "dFdy", "fwidth"],
    &["packUnorm2x16", "packSnorm2x16", "packHalf2x16"],
    &["unpackUnorm2x16", "unpackSnorm2x16"],
    &[
        "subgroupAdd",
        "subgroupMul",
        "subgroupMin",
        "subgroupMax",
        "subgroupInclusiveAdd",
        "subgroupExclusiveAdd",
    ],
    &["subgroupAnd", "subgroupOr", "subgroupXor", "subgroupInclusiveOr", "subgroupExclusiveXor"],
];

/// The operators that take two operands of this type, and give one.
fn operators_for(draft: &Draft, ty: Basic) -> &'static [&'static str] {
    match ty.scalar {
        Scalar::BOOL => &["&&", "||", "^^", "==", "!="],
        _ if ty.is_matrix() => &["+", "-", "/"],
        scalar if scalar.is_integer() && draft.has_full_integers() => OF_INTEGERS,
        _ => ARITHMETIC,
    }
}

fn pick_other(draft: &mut Draft, all: &[&'static str], old: &str) -> Option<&'static str> {
    draft.choices.pick_any(&Vec::from_iter(all.iter().copied().filter(|&it| it != old)))
}

pub(super) fn operator(draft: &mut Draft) -> Option<()> {
    let changed = match draft.choices.below(6) {
        0..=2 => binary(draft),
        3 => builtin(draft),
        4 => assignment(draft),
        _ => None,
    };
    changed.or_else(|| one_more(draft))
}

fn binary(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    // No other operator takes a matrix and a vector.
    let is_linear = |it: Node, ty: Basic| {
        ty.is_vector() && it.children().any(|it| of.basic(it).is_some_and(Basic::is_matrix))
    };
    let (node, ty) = draft
        .pick_value(|it, ty| matches!(it.kind(), Kind::Binary { .. }) && !is_linear(it, ty))?;
    let (left, right) = (node.child(0), node.child(1));
    let all = match of.basic(left) {
        _ if ty.scalar != Scalar::BOOL => operators_for(draft, ty),
        Some(operand) if operand.is_scalar() => ALIKE[usize::from(operand.scalar == Scalar::BOOL)],
        _ => &["==", "!="],
    };
    let operator = pick_other(draft, all, node.text())?;
    draft.replace(node, &format!("{left} {operator} {right}"));
    Some(())
}

fn builtin(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let row = |call: Node| {
        ALIKE.iter().find(|row| {
            call.is(Kind::Call) && of.entity(call).is_none() && row.contains(&call.text())
        })
    };
    let (call, _) = draft.pick_value(|it, _| row(it).is_some())?;
    let name = pick_other(draft, row(call)?, call.text())?;
    draft.change(call, Change::Rename(name.into()));
    Some(())
}

fn assignment(draft: &mut Draft) -> Option<()> {
    let is_assigned = |it: Node, ty: Basic| {
        it.parent().is(Kind::Assign) && it.parent().text() != "=" && ty.scalar != Scalar::BOOL
    };
    let assignment = draft.pick_value(is_assigned)?.0.parent();
    let all = operators_for(draft, draft.of.basic(assignment)?);
    let operator = pick_other(draft, all, assignment.text().trim_end_matches('='))?;
    draft.change(assignment, Change::Rename(format!("{operator}=")));
    Some(())
}

/// Wraps a value in what optimisers have rules for.
fn one_more(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let (node, ty) = draft.pick_value(|it, ty| {
        !it.is(Kind::Literal) && (ty.scalar != Scalar::BOOL || ty.is_scalar())
    })?;
    let variable =
        draft.choices.one_in(2).then(|| draft.pick_variable(node, |it| it == ty)).flatten();
    let other = match variable {
        Some((variable, _)) => variable.to_string(),
        None => literal(ty.scalar, other_number(draft, ty.scalar, of.number(node)?)),
    };
    let has_builtins = !ty.is_matrix()
        && (ty.scalar.is_floating() || ty.scalar.is_integer() && draft.has_full_integers());
    let is_signed = !matches!(ty.scalar, Scalar::Uint(_));
    let [zero, one] = [0.0, 1.0].map(|number| literal(ty.scalar, number));
    let text = match draft.choices.below(8) {
        0 => format!("{}{node}", if ty.scalar == Scalar::BOOL { "!" } else { "-" }),
        1 if has_builtins => format!("{}({node}, {other})", draft.choices.pick(&["min", "max"])),
        2 if has_builtins && is_signed => {
            format!("{}({node})", draft.choices.pick(&["abs", "-abs", "sign"]))
        }
        3 if has_builtins && ty.scalar.is_floating() => {
            format!("{}({node})", draft.choices.pick(&["floor", "ceil", "fract"]))
        }
        3 if has_builtins => format!("~{node}"),
        4 if has_builtins => format!("clamp({node}, {zero}, {one})"),
        5 => format!("{} ? {node} : {ty}({other})", draft.doubtful(node)),
        _ => format!("{node} {} {other}", draft.choices.pick(operators_for(draft, ty))),
    };
    draft.replace(node, &text);
    Some(())
}

pub(super) fn operand(draft: &mut Draft) -> Option<()> {
    let changed = match draft.choices.below(3) {
        0 => swizzle(draft),
        1 => swap(draft),
        _ => None,
    };
    changed.or_else(|| {
        let of = draft.of;
        // A variable that has no other use may be one that the script sets.
        let is_spare = |it: Node| {
            it.is(Kind::Literal)
                || it.is(Kind::Name) && of.entity(it).is_some_and(|it| of.uses(it).count() > 1)
        };
        (0..4).find_map(|_| {
            let (node, ty) = draft.pick_value(|it, _| is_spare(it) || is_constant(of, it))?;
            let (variable, _) = draft.pick_variable(node, |it| it == ty)?;
            (of.value(variable) != of.value(node))
                .then(|| draft.replace(node, &variable.to_string()))
        })
    })
}

fn swizzle(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let (node, ty) = draft.pick_value(|it, ty| {
        let is_swizzle = it.is(Kind::Field) && of.basic(it.child(0)).is_some_and(Basic::is_vector);
        is_swizzle || ty.is_vector() && !is_constant(of, it)
    })?;
    let base = node
        .get(0)
        .filter(|&it| node.is(Kind::Field) && of.basic(it).is_some_and(Basic::is_vector))
        .unwrap_or(node);
    let size = usize::from(of.basic(base)?.rows);
    let letters: String =
        (0..ty.rows).map(|_| draft.choices.pick(&['x', 'y', 'z', 'w'][..size])).collect();
    draft.replace(node, &format!("{base}.{letters}"));
    Some(())
}

fn swap(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let is_partner = |first: Node, second: Node| {
        of.ty(first) == of.ty(second)
            && !of.is_written(second)
            && of.value(first) != of.value(second)
    };
    let (first, _) = draft.pick_value(|it, _| {
        let parent = it.parent();
        let is_ordered = match parent.kind() {
            Kind::Binary { .. } => {
                matches!(parent.text(), "-" | "/" | "%" | "<<" | ">>" | "<" | ">" | "<=" | ">=")
            }
            kind => matches!(kind, Kind::Call | Kind::Construct | Kind::Conditional),
        };
        is_ordered && parent.get(it.rank() + 1).is_some_and(|next| is_partner(it, next))
    })?;
    let (parent, rank) = (first.parent(), first.rank());
    let mut operands: Vec<_> = parent.children().map(Node::moved).collect();
    operands.swap(rank, rank + 1);
    draft.change(parent, Change::Replace(vec![parent.with(operands)]));
    Some(())
}
