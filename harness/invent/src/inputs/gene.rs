//! The styles in which numbers are drawn.

use shakedown_test_files::Scalar;
use shakedown_test_making::numbers::{script_kind, script_number};
use shakedown_typed_tree::{self as tree, Basic};

use crate::random::Random;

/// Most are odd multiples of a power of two. Their sums and short products are exact, they are
/// never 0 or 1, which hide an operand, and as coordinates they miss the edges of texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Floats {
    /// From 1/8 to 1, and matrices near the identity.
    #[default]
    Fractions,
    /// From -1 to 1, and matrices near the identity.
    Signed,
    /// From -4 to 4.
    Spread,
    /// From 1 to 8.
    Large,
    /// From 16 to 128.
    Huge,
    /// Up to 1/8.
    Small,
    /// 1 to 4, and the identity.
    Whole,
    /// Vectors of about length 1.
    Directions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Integers {
    /// 1 to 3.
    #[default]
    Counts,
    /// 0 or 1.
    Flags,
    /// 0 to 7.
    Indices,
    /// 4 to 35.
    Sizes,
    /// -8 to 8.
    Signed,
    /// Each element has its own position.
    Serial,
    /// Any bits.
    Bits,
}

impl Floats {
    /// The useful ones more than once.
    pub(crate) const ALL: [Self; 12] = [
        Self::Fractions,
        Self::Fractions,
        Self::Fractions,
        Self::Signed,
        Self::Signed,
        Self::Spread,
        Self::Large,
        Self::Large,
        Self::Huge,
        Self::Small,
        Self::Whole,
        Self::Directions,
    ];

    fn draw(self, random: &mut Random) -> f64 {
        let fraction = f64::from(9 + 2 * random.below(28)) / 64.0;
        match self {
            Self::Fractions => fraction,
            Self::Signed | Self::Directions => fraction * random.sign(),
            Self::Spread => (fraction + f64::from(random.below(4))) * random.sign(),
            Self::Large => fraction * 8.0,
            Self::Huge => fraction * 128.0,
            Self::Small => fraction / 8.0,
            Self::Whole => (1 + random.below(4)).into(),
        }
    }

    fn of_matrix(self, is_diagonal: bool, random: &mut Random) -> f64 {
        let identity = f64::from(u8::from(is_diagonal));
        let off = f64::from(1 + 2 * random.below(8)) / 64.0;
        match self {
            Self::Fractions => identity + off,
            Self::Signed | Self::Directions => identity + off * random.sign(),
            Self::Whole => identity,
            _ => self.draw(random),
        }
    }
}

impl Integers {
    pub(crate) const ALL: [Self; 9] = [
        Self::Counts,
        Self::Counts,
        Self::Flags,
        Self::Indices,
        Self::Indices,
        Self::Sizes,
        Self::Signed,
        Self::Serial,
        Self::Bits,
    ];
}

/// How the numbers of one key are drawn.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gene {
    pub(crate) seed: u64,
    /// The seed of its choices, which are all 0 if this is.
    pub(crate) choices: u64,
    pub(crate) floats: Floats,
    pub(crate) integers: Integers,
    /// If there are any, each number is one of these, whatever the style.
    pub(crate) among: Vec<f64>,
    /// What is added to each component.
    pub(crate) shifts: [f32; 16],
}

impl Gene {
    pub(super) fn numbers(&self, ty: Basic, position: u32, random: &mut Random) -> Vec<Scalar> {
        let rows = usize::from(ty.rows);
        let is_bits = ty.scalar.is_integer() && self.integers == Integers::Bits;
        if is_bits && self.among.is_empty() {
            let bits = |_| Scalar::from_bits(script_kind(ty.scalar), random.bits());
            return (0..rows).map(bits).collect();
        }
        let draw = |at: usize| match random.pick(&self.among) {
            Some(&number) => number,
            None if ty.is_matrix() => self.floats.of_matrix(at / rows == at % rows, random),
            None if ty.scalar.is_floating() => self.floats.draw(random),
            None if ty.scalar == tree::Scalar::BOOL => random.below(2).into(),
            None => match self.integers {
                Integers::Counts => (1 + random.below(3)).into(),
                Integers::Flags => random.below(2).into(),
                Integers::Indices => random.below(8).into(),
                Integers::Sizes | Integers::Bits => (4 + random.below(32)).into(),
                Integers::Signed => f64::from(random.below(9)) * random.sign(),
                Integers::Serial => f64::from(position) * rows as f64 + at as f64,
            },
        };
        let mut numbers: Vec<f64> = (0..ty.components()).map(draw).collect();
        let is_direction = self.floats == Floats::Directions && self.among.is_empty();
        if is_direction && ty.is_vector() && ty.scalar.is_floating() {
            let axes = &mut numbers[..rows.min(3)];
            let length = axes.iter().map(|it| it * it).sum::<f64>().sqrt();
            axes.iter_mut().for_each(|it| *it = (*it / length * 256.0).trunc() / 256.0);
        }
        let finish = |(number, shift): (f64, f32)| match ty.scalar {
            tree::Scalar::BOOL => Scalar::Int((number != 0.0).into()),
            // The sum has no negative zero, and a half stays finite.
            tree::Scalar::FLOAT16 => {
                script_number((number + f64::from(shift)).clamp(-2048.0, 2048.0), ty.scalar)
            }
            scalar => script_number(number + f64::from(shift), scalar),
        };
        numbers.into_iter().zip(self.shifts).map(finish).collect()
    }
}
