//! The values that rules are tried on.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{TestRunner, contextualize_config};
use shakedown_ir::{Lane, Numeric, Scalar};
use shakedown_reference::ExactValue;

const INTEGERS: &[i64] = &[0, 0, 1, 1, 2, 3, 4, 7, 8, 16, 24, 30, 31, 32, 255, -1, -1, -2];
const REALS: &[f64] = &[0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 3.0, 0.1, 2.5, 1e-20, 1e20, 16_777_216.0];
/// The least subnormal, the least normal and the greatest number, infinity, and a NaN.
const FLOAT_LIMITS: [u32; 5] = [1, 0x0080_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000];
const HALF_LIMITS: [f64; 5] = [6e-8, 6.104e-5, 65504.0, f64::INFINITY, f64::NAN];
const DOUBLE_LIMITS: [f64; 5] = [5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];

/// A seeded source of choices.
pub(super) struct Dice {
    runner: TestRunner,
    /// What was asked for, unless `PROPTEST_CASES` says otherwise.
    pub(super) cases: u32,
}

impl Dice {
    pub(super) fn new(cases: u32) -> Self {
        let config = contextualize_config(crate::seeded(cases));
        Self { cases: config.cases, runner: TestRunner::new(config) }
    }

    fn word(&mut self) -> u32 {
        any::<u32>().new_tree(&mut self.runner).unwrap().current()
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }

    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn lane(&mut self, kind: Scalar) -> Lane {
        let (draw, sign) = (self.below(8), self.pick(&[1.0, -1.0]));
        let real = match (kind, draw) {
            (Scalar::BOOL, _) => return (draw < 4).into(),
            (Scalar::Int(_) | Scalar::Uint(_), _) => return self.integer(kind, draw),
            (Scalar::FLOAT16, 0) => self.pick(&HALF_LIMITS),
            (Scalar::FLOAT, 0) => f32::from_bits(self.pick(&FLOAT_LIMITS)).into(),
            (_, 0) => self.pick(&DOUBLE_LIMITS),
            (_, 1) => f32::from_bits(self.word()).into(),
            (_, 2 | 3) => f64::from(self.word()) / 1e8,
            _ => self.pick(REALS),
        };
        let Scalar::Float(width) = kind else { unreachable!("the others have returned") };
        Lane::from_real(sign * real, width)
    }

    fn integer(&mut self, kind: Scalar, draw: usize) -> Lane {
        let top = 1_i64 << (kind.bits() - 1);
        let number = match draw {
            0 => i64::from(self.word()) << 32 | i64::from(self.word()),
            // The ends of the range, and of the counts of a shift.
            1 => self.pick(&[top.wrapping_sub(1), top, top + 1, i64::from(kind.bits()) - 1]),
            _ => self.pick(INTEGERS),
        };
        Lane::from_number(number, kind)
    }

    /// The components of each operand. Some repeat an earlier one.
    pub(super) fn inputs(
        &mut self,
        types: impl Iterator<Item = Numeric>,
        with_poison: bool,
    ) -> Vec<Vec<Lane>> {
        let mut last = None;
        let mut component = |kind| {
            let lane = match last {
                _ if with_poison && self.below(3) == 0 => return Lane::POISON,
                Some((last_kind, lane)) if last_kind == kind && self.below(5) == 0 => lane,
                _ => self.lane(kind),
            };
            last = Some((kind, lane));
            lane
        };
        types.map(|ty| (0..ty.components()).map(|_| component(ty.kind)).collect()).collect()
    }
}

/// A component as the reference takes it, unless it is poison.
pub(super) fn scalar(lane: Lane, kind: Scalar) -> Option<ExactValue> {
    Some(ExactValue { ty: kind, bits: lane.bits()? })
}
