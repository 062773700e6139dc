//! Changes literals, and hides values from the compiler.

use shakedown_glsl_edit::Kind;
use shakedown_typed_tree::{Basic, Scalar};

use crate::draft::{Draft, literal};
use crate::portable::is_constant;

/// A neighbour of `old`, or a number that optimisers have rules for.
pub(super) fn other_number(draft: &mut Draft, scalar: Scalar, old: f64) -> f64 {
    if scalar == Scalar::BOOL {
        return 1.0 - old;
    }
    let mut numbers = vec![0.0, 1.0, -1.0, 2.0, 3.0, 4.0, old + 1.0, old - 1.0, old * 2.0, -old];
    let range = if scalar.is_floating() {
        numbers.extend([0.5, -0.5, 0.25, 0.75, 1.5, old / 2.0, old + 0.25, old - 0.125]);
        -60_000.0..=60_000.0
    } else {
        // Before GLSL 1.30 an integer has only 16 bits, and a double holds no more than 53.
        let bits = if draft.has_full_integers() { scalar.bits().min(48) } else { 16 };
        let (top, power) = ((1_u64 << bits) as f64, (1_u64 << draft.choices.below(bits)) as f64);
        numbers.extend([
            7.0,
            8.0,
            31.0,
            power,
            power - 1.0,
            -power,
            top / 2.0 - 1.0,
            -top / 2.0,
            top - 1.0,
        ]);
        if matches!(scalar, Scalar::Uint(_)) {
            0.0..=top - 1.0
        } else {
            1.0 - top / 2.0..=top / 2.0 - 1.0
        }
    };
    numbers.retain(|number| *number != old && range.contains(number));
    draft.choices.pick(&numbers)
}

pub(super) fn change(draft: &mut Draft) -> Option<()> {
    let (node, ty) = draft.pick_value(|it, _| it.is(Kind::Literal))?;
    let old = draft.of.number(node)?;
    let is_index = node.parent().is(Kind::Index);
    let new = if is_index { (old - 1.0).abs() } else { other_number(draft, ty.scalar, old) };
    draft.replace(node, &literal(ty.scalar, new));
    Some(())
}

pub(super) fn hide(draft: &mut Draft) -> Option<()> {
    let of = draft.of;
    let constant =
        draft.choices.one_in(2).then(|| draft.pick_value(|it, _| is_constant(of, it))).flatten();
    let (node, ty) = constant.or_else(|| draft.pick_value(|_, _| true))?;
    let (scalar, other) = (ty.scalar.name(), draft.constant_like(node, 1.0)?);
    let is_number = ty.scalar != Scalar::BOOL;
    let has_bits = ty.scalar.is_integer() && draft.has_full_integers();
    let text = match draft.choices.below(8) {
        0 if is_number => {
            format!("{node} {} {scalar}({})", draft.choices.pick(&["+", "-"]), draft.zero())
        }
        1 if is_number => format!("{node} * {scalar}({} + 1)", draft.zero()),
        2 if has_bits => format!(
            "{node} {} {scalar}({})",
            draft.choices.pick(&["|", "^", "<<", ">>"]),
            draft.zero()
        ),
        0 | 1 if ty.is_scalar() => format!("{node} && {}", draft.truth(true)),
        2 | 3 if !is_number && ty.is_scalar() => format!("{} || {node}", draft.truth(false)),
        3 if draft.unit.version.at_least(120, 300) => {
            format!("{ty}[2]({node}, {other})[{}]", draft.zero())
        }
        4 if ty.is_scalar() && draft.has_any_loop() => {
            let vector = Basic::vector(ty.scalar, 3);
            format!("{vector}({other}, {node}, {other})[{} + 1]", draft.zero())
        }
        5 => format!("{} ? {node} : {node}", draft.doubtful(node)),
        6 => format!("{} ? {other} : {node}", draft.truth(false)),
        _ => format!("{} ? {node} : {other}", draft.truth(true)),
    };
    draft.replace(node, &text);
    Some(())
}
