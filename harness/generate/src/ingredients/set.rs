//! Sets of ingredients, which constants can compute with.

use super::{INGREDIENTS, Ingredient, NEEDS};
use crate::scalar::Scalar;
use crate::types::Basic;

/// A set of ingredients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ingredients([u128; 2]);

const fn bit(ingredient: Ingredient) -> u128 {
    1 << (ingredient as u32 % 128)
}

impl Ingredients {
    pub const NONE: Self = Self([0; 2]);
    pub const ALL: Self = Self::from(Ingredient::Int);
    /// What only Vulkan has.
    pub(crate) const VULKAN: Self = Self::from(Ingredient::Int8);

    /// `first`, and all that follow it in the list.
    const fn from(first: Ingredient) -> Self {
        let (mut set, mut rest) = (Self::NONE, INGREDIENTS.split_at(first as usize).1);
        while let [(ingredient, _), later @ ..] = rest {
            (set, rest) = (set.with(&[*ingredient]), later);
        }
        set
    }

    #[must_use]
    pub const fn without(self, ingredients: &[Ingredient]) -> Self {
        self.less(Self::NONE.with(ingredients))
    }

    #[must_use]
    pub(crate) const fn less(self, others: Self) -> Self {
        Self([self.0[0] & !others.0[0], self.0[1] & !others.0[1]])
    }

    #[must_use]
    pub(crate) const fn with(mut self, mut ingredients: &[Ingredient]) -> Self {
        while let [first, rest @ ..] = ingredients {
            self.0[*first as usize / 128] |= bit(*first);
            ingredients = rest;
        }
        self
    }

    /// With all that its ingredients need.
    pub(crate) const fn completed(mut self) -> Self {
        let mut needs = NEEDS;
        while let [earlier @ .., (user, needed)] = needs {
            if self.contains(*user) {
                self = self.with(&[*needed]);
            }
            needs = earlier;
        }
        self
    }

    /// Without the ingredients that lack something they need.
    pub(crate) const fn pruned(mut self) -> Self {
        let mut needs = NEEDS;
        while let [(user, needed), later @ ..] = needs {
            if !self.contains(*needed) {
                self = self.without(&[*user]);
            }
            needs = later;
        }
        self
    }

    /// Whether a value may have this type. Any program has conditions.
    pub(crate) fn admits(self, basic: Basic) -> bool {
        (basic.scalar == Scalar::BOOL || self.contains(basic.scalar.ingredient()))
            && (!basic.is_matrix() || self.contains(Ingredient::Matrix))
    }

    pub const fn contains(self, ingredient: Ingredient) -> bool {
        self.0[ingredient as usize / 128] & bit(ingredient) != 0
    }
}
