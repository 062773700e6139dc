//! Sets of extensions, as one bit for each.

use crate::{Environment, Extension, Version};

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExtensionSet(u128);

impl ExtensionSet {
    /// No extension.
    pub const EMPTY: Self = Self(0);
    /// Every known extension.
    pub const ALL: Self = Self::of(Extension::ALL);

    /// The extensions that are older than `#extension`, and so are on until a shader disables them.
    pub(crate) const ON_BY_DEFAULT: Self =
        Self::of(&[Extension::ArbDrawBuffers, Extension::ArbTextureRectangle]);

    /// The set of `extensions`.
    pub const fn of(mut extensions: &[Extension]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = extensions {
            bits |= 1 << *first as u32;
            extensions = rest;
        }
        Self(bits)
    }

    /// Whether `extension` is in the set.
    pub const fn contains(self, extension: Extension) -> bool {
        self.0 >> extension as u32 & 1 != 0
    }

    /// Whether the sets share an extension.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The extensions in either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The extensions in both sets.
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The extensions in this set but not in `other`.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The members, in table order.
    pub fn iter(self) -> impl Iterator<Item = Extension> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let first = *Extension::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(first)
        })
    }

    /// Those that a shader of `version` may enable.
    pub(crate) fn available_in(self, version: Version, environment: Environment) -> Self {
        // With no branch, this loop over a constant is unrolled.
        let is_vulkan = environment == Environment::Vulkan;
        let bit = |&it: &Extension| {
            u128::from(it.is_available_in(version) & (is_vulkan | !it.needs_vulkan())) << it as u32
        };
        Self(self.0 & Extension::ALL.iter().map(bit).sum::<u128>())
    }
}

impl FromIterator<Extension> for ExtensionSet {
    fn from_iter<I: IntoIterator<Item = Extension>>(extensions: I) -> Self {
        extensions.into_iter().fold(Self::EMPTY, |set, next| set.union(Self::of(&[next])))
    }
}
