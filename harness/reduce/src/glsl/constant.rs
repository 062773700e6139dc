//! Chooses constants that can stand for an expression.

use shakedown_glsl_edit::{Constant, Kind, Node, Piece};
use shakedown_test_making::trace::number;
use shakedown_typed_tree::Scalar;

use crate::glsl::analyzed::AnalyzedCase;

/// A traced value may take this many tokens more than the expression that it stands for.
const SPARE_TOKENS: usize = 8;

/// Which value a constant gets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// The one that the expression had at run time. Without a run it is 0 for an index, and else 1,
    /// which unlike 0 is a safe divisor and does not let a product fold away.
    Traced,
    /// Like `Traced`, but a vector or matrix is made from its first component.
    Short,
    /// Zero or one in every component.
    All(bool),
}

/// A constant with the type of the expression `node`, and its number of tokens.
pub(crate) fn constant(case: &AnalyzedCase, node: Node, choice: Choice) -> Option<(Piece, usize)> {
    let (mut values, default) = match choice {
        Choice::All(one) => (&[][..], one),
        _ => (case.value(node), !(node.parent().is(Kind::Index) && node.rank() == 1)),
    };
    let Some((unit, ty)) = case.typed(node) else {
        return Some((Piece::literal(Scalar::INT, f64::from(default)), 1));
    };
    let numbers = &mut |scalar| number(*values.split_off_first()?, scalar);
    Constant { numbers, default: default.into(), is_short: choice == Choice::Short }.spell(unit, ty)
}

/// The constant for an expression that has lost its meaning.
pub(crate) fn stand_in(case: &AnalyzedCase, node: Node) -> Option<Piece> {
    let affordable = case.tokens(node) + SPARE_TOKENS;
    let exact = constant(case, node, Choice::Traced).filter(|it| it.1 <= affordable);
    Some(exact.or_else(|| constant(case, node, Choice::Short))?.0)
}
