//! `EXPECT` on the numbers of an image, as bounds on texels.

use super::bounds::{Bound, bounds};
use super::{Lowered, Lowering, images};
use crate::amber::Lack;
use crate::amber::number::{Number, rank, ranks, with_rank};
use crate::amber::read::Tolerance;
use crate::amber::texels::to_loaded;
use crate::{Command, Comparison, ScalarType, ScriptLine, TexelBounds};

/// The ranks of the least and the greatest number that pass, if they are all between two.
fn passing(kind: ScalarType, all: &[Bound]) -> Option<[i128; 2]> {
    let narrowed = |[low, high]: [i128; 2], &(comparison, value): &Bound| {
        let at = rank(value);
        Some(match comparison {
            Comparison::Equal => [at, at],
            Comparison::Greater => [at + 1, high],
            Comparison::GreaterOrEqual => [at, high],
            Comparison::Less => [low, at - 1],
            Comparison::LessOrEqual => [low, at],
            Comparison::NotEqual => return None,
        })
    };
    all.iter().try_fold(ranks(kind), narrowed).filter(|[low, high]| low <= high)
}

impl Lowering<'_> {
    /// `index` is that of the image, which is on `unit`.
    pub(super) fn expect_bounds(
        &mut self,
        line: u32,
        (index, unit): (usize, u32),
        offset: u32,
        (comparison, tolerance): (Comparison, Option<Tolerance>),
        values: &[Number],
    ) -> Lowered {
        let image = self.usable(index)?;
        let (ty, format) = (&image.ty, images::format(image)?);
        let lack = || Lack::at(line, "EXPECT on an image with NE, or that nothing passes");
        let (channel, channels) = format.storage().ok_or_else(lack)?;
        let is_attached = self.declared.colors.values().any(|&it| it == index);
        let [width, height] =
            if is_attached { self.declared.size } else { [image.size[0], image.size[1]] }
                .map(|length| u64::from(length.max(1)));
        self.check_length(line, values.len())?;
        for (at, values) in (u64::from(offset / ty.size())..).zip(values.chunks(channels)) {
            let mut texel = [None; 4];
            for (bound, &number) in texel.iter_mut().zip(values) {
                let all = bounds(ty.kind, comparison, tolerance, number);
                let ends = all.and_then(|all| passing(ty.kind, &all)).ok_or_else(lack)?;
                // Any bounds keep out a NaN.
                let says_something = ends != ranks(ty.kind) || comparison == Comparison::NotEqual;
                let ends = ends.map(|end| with_rank(ty.kind, end));
                *bound = says_something.then(|| to_loaded(channel, format.kind(), ends));
            }
            if ty.is_reversed() {
                texel.swap(0, 2);
            }
            let position = [at % width, at / width % height, at / width / height];
            self.bound_texel(line, unit, position.map(|it| it as u32), texel);
        }
        Ok(())
    }

    /// The bounds of one texel are one probe in a test, and several lines in a script.
    fn bound_texel(&mut self, line: u32, unit: u32, position: [u32; 3], bounds: TexelBounds) {
        self.close_group();
        match self.test.script.last_mut() {
            Some(ScriptLine {
                command: Command::ProbeTexel { unit: last, position: place, bounds: earlier },
                ..
            }) if (*last, *place) == (unit, position) => {
                for (earlier, later) in earlier.iter_mut().zip(bounds) {
                    let both = earlier.zip(later).map(|([low, high], [next_low, next_high])| {
                        [
                            std::cmp::max_by_key(low, next_low, |&it| rank(it)),
                            std::cmp::min_by_key(high, next_high, |&it| rank(it)),
                        ]
                    });
                    *earlier = both.or(*earlier).or(later);
                }
            }
            _ => self.emit(line, Command::ProbeTexel { unit, position, bounds }),
        }
    }
}
