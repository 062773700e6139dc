//! How many invocations a dispatch has, and how much each may then do.

use super::Builder;
use crate::choices::Choices;
use crate::ingredients::{Ingredient, Weights};
use crate::{Config, Language};

/// The size of a workgroup, and how many there are.
type Sizes = ([u8; 3], [u8; 3]);

const ONE: [u8; 3] = [1; 3];
/// Software drivers run 4, 8 or more invocations side by side.
const SMALL: [Sizes; 16] = [
    (ONE, ONE),
    (ONE, ONE),
    (ONE, ONE),
    (ONE, [3, 1, 1]),
    ([2, 1, 1], ONE),
    ([2, 1, 1], [2, 1, 1]),
    ([3, 1, 1], ONE),
    ([3, 1, 1], [1, 2, 1]),
    ([4, 1, 1], ONE),
    ([4, 1, 1], ONE),
    ([2, 2, 1], ONE),
    ([1, 2, 2], [1, 1, 2]),
    ([5, 1, 1], ONE),
    ([3, 2, 1], ONE),
    ([8, 1, 1], ONE),
    ([5, 2, 1], ONE),
];
/// These fill waves of 32 and 64, or just miss that. Every API has room for 128 invocations.
const LARGE: [Sizes; 16] = [
    ([32, 1, 1], ONE),
    ([32, 1, 1], [2, 1, 1]),
    ([8, 4, 1], ONE),
    ([17, 1, 1], [1, 2, 1]),
    ([31, 1, 1], ONE),
    ([33, 1, 1], ONE),
    ([11, 1, 3], ONE),
    ([48, 1, 1], ONE),
    ([7, 9, 1], ONE),
    ([64, 1, 1], ONE),
    ([64, 1, 1], ONE),
    ([8, 8, 1], ONE),
    ([4, 4, 4], ONE),
    ([65, 1, 1], ONE),
    ([96, 1, 1], ONE),
    ([128, 1, 1], ONE),
];
/// A workgroup with more invocations than this is a large one.
pub(crate) const MAX_SMALL_WORKGROUP: u32 = 16;
const MAX_WORKGROUP: u32 = 128;
/// A subgroup has at least a quad.
pub(crate) const MIN_SUBGROUP: u32 = 4;
const SUBGROUP_SIZES: [u32; 16] = [4, 4, 4, 8, 8, 8, 8, 16, 16, 32, 32, 32, 32, 64, 64, 128];

/// How many expressions all invocations together may evaluate before loops and calls stop coming.
const MAX_WORK: u32 = 24_000;

pub(super) struct Shape {
    pub(super) local_size: [u8; 3],
    pub(super) groups: [u8; 3],
    /// If the program has subgroup operations. It divides the width of a workgroup.
    pub(super) subgroup_size: Option<u32>,
}

fn product(sizes: [u8; 3]) -> u32 {
    sizes.into_iter().map(u32::from).product()
}

impl Shape {
    pub(super) const SINGLE: Self = Self { local_size: ONE, groups: ONE, subgroup_size: None };

    pub(super) fn draw(choices: &mut Choices, config: Config, weights: &Weights) -> Self {
        let allowed = config.ingredients();
        // Invocations are numbered by a `uint`, and each has its own element of an array.
        if !allowed.contains(Ingredient::Uint) || !allowed.contains(Ingredient::AnyArray) {
            return Self::SINGLE;
        }
        let most = config.limits.invocations.unwrap_or(u32::MAX);
        if weights.of(Ingredient::Subgroup) > 0
            && let Some(shape) = Self::of_subgroups(choices, config, most)
        {
            return shape;
        }
        // Half of Vulkan's programs, and an eighth of the others.
        let is_large = match config.language {
            Language::Vulkan => allowed.contains(Ingredient::LargeWorkgroup),
            _ => weights.of(Ingredient::LargeWorkgroup) > 0,
        } && choices.one_in(2);
        let fitting = |all: [Sizes; 16]| -> Vec<_> {
            all.into_iter()
                .filter(|&(size, groups)| product(size) * product(groups) <= most)
                .collect()
        };
        let large = if is_large { choices.pick_any(&fitting(LARGE)) } else { None };
        let (local_size, groups) =
            large.or_else(|| choices.pick_any(&fitting(SMALL))).unwrap_or(SMALL[0]);
        Self { local_size, groups, subgroup_size: None }
    }

    /// Whole subgroups, if one fits.
    fn of_subgroups(choices: &mut Choices, config: Config, most: u32) -> Option<Self> {
        let may_be_large = config.ingredients().contains(Ingredient::LargeWorkgroup);
        let widest = most.min(if may_be_large { MAX_WORKGROUP } else { MAX_SMALL_WORKGROUP });
        let mut sizes = config.subgroup_size.map_or(SUBGROUP_SIZES.to_vec(), |size| vec![size]);
        sizes.retain(|&size| size <= widest && size >= MIN_SUBGROUP && size.is_power_of_two());
        let size = choices.pick_any(&sizes)?;
        let wanted = choices.pick(&[4, 8, 16, 16, 24, 32, 32, 64, 64, 64, 96, 128]);
        // Sixteen subgroups are within the limit of any known device.
        let count = (wanted.min(widest) / size).clamp(1, 16);
        let rows = if count.is_multiple_of(2) && choices.one_in(4) { 2 } else { 1 };
        let has_two = 2 * count * size <= most.min(64) && choices.one_in(4);
        Some(Self {
            local_size: [(count / rows * size) as u8, rows as u8, 1],
            groups: [1 + u8::from(has_two), 1, 1],
            subgroup_size: Some(size),
        })
    }

    pub(super) fn invocations(&self) -> u8 {
        (product(self.local_size) * product(self.groups)) as u8
    }

    /// The most expressions that its program may have. In OpenGL, where large workgroups are the
    /// exception, they cost about as much as the others.
    pub(super) fn max_size(&self, is_vulkan: bool) -> u32 {
        match u32::from(self.invocations()) {
            ..=MAX_SMALL_WORKGROUP => u32::MAX,
            many if is_vulkan => (16_000 / many).max(160),
            many => (6_000 / many).max(80),
        }
    }
}

impl Builder<'_, '_> {
    /// Whether there are too many invocations for each to have inputs and many results of its own.
    pub(super) fn is_crowded(&self) -> bool {
        u32::from(self.invocations) > MAX_SMALL_WORKGROUP
    }

    /// Whether the current point may evaluate `cost` more expressions each time that it runs.
    pub(super) fn can_afford(&self, cost: u32) -> bool {
        let least = if self.is_vulkan() { 600 } else { 0 };
        let share = (MAX_WORK / u32::from(self.invocations)).max(least);
        self.work + cost * self.frame.flow.repeats < share
    }
}
