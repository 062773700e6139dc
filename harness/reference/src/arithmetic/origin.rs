//! Which expression is why a float is not exact, and what is left of a value that is not known.

use std::borrow::Borrow;

use shakedown_syntax::Span;
use shakedown_typed_tree::{BinaryOp, Builtin};

use super::{Function, Operands};
use crate::float::{Float, Format};
use crate::hazard::{Doubt, Reason};
use crate::scalar::{Integer, ScalarType, format_of};
use crate::value::Value;

/// An operation takes the blame from its operands if it widens their interval this many times.
const AMPLIFICATION: f64 = 16.0;

/// An interval that may be why a result is one.
#[derive(Clone, Copy)]
pub(crate) struct Suspect {
    origin: Doubt,
    spread: f64,
}

impl Suspect {
    /// Whether more than the rounding of ordinary arithmetic has made it an interval.
    #[inline]
    fn is_loose(&self) -> bool {
        !matches!(self.origin.reason, Reason::Inexact)
    }
}

impl Float {
    /// The width of the interval, as a share of its greatest magnitude.
    #[inline]
    fn spread(&self) -> f64 {
        let (low, high) = self.bounds();
        if low < high { (high - low) / high.max(-low) } else { 0.0 }
    }

    /// Names the expression at `span` as the origin of an interval that has none.
    pub(crate) fn or_from(self, reason: Reason, span: Span) -> Self {
        let is_new = self.origin() == Self::NO_ORIGIN && self.point().is_none();
        if is_new { self.with_origin(Doubt { reason, span }) } else { self }
    }

    /// Names the origin of a result that the expression at `span` has computed from `operands`.
    pub(crate) fn traced(self, operands: impl Iterator<Item = Self>, span: Span) -> Self {
        self.traced_to(|| loosest(operands), span)
    }

    #[inline(always)]
    pub(super) fn traced_to(self, suspect: impl FnOnce() -> Option<Suspect>, span: Span) -> Self {
        let spread = self.spread();
        if spread == 0.0 {
            return self.with_origin(Self::NO_ORIGIN);
        }
        // An origin with no span yet is the operation's own.
        let own = self.origin();
        let reason = if own.span == Span::default() { own.reason } else { Reason::Inexact };
        let is_to_blame = |operand: &Suspect| {
            let explains_width = spread <= AMPLIFICATION * operand.spread;
            match reason {
                Reason::Inexact => operand.is_loose() || explains_width,
                _ => operand.is_loose() && explains_width,
            }
        };
        let inherited = suspect().filter(is_to_blame);
        self.with_origin(inherited.map_or(Doubt { reason, span }, |it| it.origin))
    }
}

/// The interval with a known origin that has the most to answer for.
#[inline(always)]
fn loosest(floats: impl Iterator<Item = impl Borrow<Float>>) -> Option<Suspect> {
    let mut worst: Option<Suspect> = None;
    for float in floats {
        let (float, origin) = (float.borrow(), float.borrow().origin());
        if origin.span != Span::default() {
            let next = Suspect { origin, spread: float.spread() };
            if worst.is_none_or(|it| (next.is_loose(), next.spread) > (it.is_loose(), it.spread)) {
                worst = Some(next);
            }
        }
    }
    worst
}

/// Why `floats` decide nothing, if more than ordinary rounding is behind that.
pub(crate) fn loose_origin(floats: impl Iterator<Item = Float>) -> Option<Doubt> {
    loosest(floats).filter(Suspect::is_loose).map(|it| it.origin)
}

impl<'a> Operands<'a> {
    /// Whether a component of the result depends on all those of the operands.
    #[inline]
    fn mixes_components(self) -> bool {
        use Builtin::{Cross, FaceForward, Inverse, Normalize, OuterProduct, Reflect, Refract};
        self.operation.components == 1
            || matches!(
                self.operation.function,
                Function::Binary(BinaryOp::MatrixMultiply)
                    | Function::Builtin(
                        Cross
                            | FaceForward
                            | Inverse
                            | Normalize
                            | OuterProduct
                            | Reflect
                            | Refract
                    )
            )
    }

    /// Where the values are that component `index` of the result is computed from.
    #[inline(always)]
    pub(crate) fn positions(self, index: usize) -> impl Iterator<Item = usize> + 'a {
        let (is_mixed, starts) = (self.mixes_components(), self.operation.starts);
        let operands = 1 + (1..4).filter(|&it| starts[it] < starts[4]).count();
        let count = if is_mixed { self.values.len() } else { operands };
        (0..count).map(move |nth| if is_mixed { nth } else { self.position(nth, index) })
    }

    /// The floats among those.
    #[inline(always)]
    pub(crate) fn sources(self, index: usize) -> impl Iterator<Item = &'a Float> + 'a {
        self.positions(index).filter_map(move |position| match &self.values[position] {
            Value::Float(float) => Some(float),
            _ => None,
        })
    }

    /// The one of those that has the most to answer for.
    pub(super) fn suspect(self, index: usize) -> Option<Suspect> {
        let find = || loosest(self.sources(index));
        if self.mixes_components() { *self.common.suspect.get_or_init(find) } else { find() }
    }

    /// The range of a float that is made from an integer or a Boolean of which nothing is known.
    /// An unknown float has none, since it may be a NaN.
    pub(super) fn range_despite(self, unknown: Value, index: usize) -> Option<Value> {
        let doubt = unknown.mere_doubt()?;
        let range = match (self.operation.function, self.operation.kind) {
            (Function::Convert(ScalarType::Float(to)), from) => {
                let (least, greatest) = match from {
                    ScalarType::Bool => (0, 1),
                    ScalarType::Int(_) | ScalarType::Uint(_) => {
                        (Integer::of(from).min(), Integer::of(from).max())
                    }
                    ScalarType::Float(_) => return None,
                };
                Float::from_integers(least, greatest, format_of(to)).ok()?
            }
            (Function::Select, _) => {
                return Some(self.value(0, index).either(self.value(1, index), doubt));
            }
            (Function::Builtin(Builtin::UnpackUnorm2x16 | Builtin::UnpackUnorm4x8), _) => {
                Float::exact(0.0, Format::Single).approximately(0.0, 1.0, 3.5, 0.0).ok()?
            }
            (Function::Builtin(Builtin::UnpackSnorm2x16 | Builtin::UnpackSnorm4x8), _) => {
                Float::between(-1.0, 1.0, Format::Single)
            }
            _ => return None,
        };
        Some(Value::Float(range.with_origin(doubt)))
    }
}
