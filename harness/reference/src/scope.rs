//! The scopes and the kinds of memory that barriers and atomics name.

/// The invocations among which an atomic is one, or a barrier holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Invocation,
    Subgroup,
    Workgroup,
    #[default]
    Device,
}

/// The values of `gl_ScopeSubgroup` and `gl_SemanticsAcquireRelease`.
pub(crate) const SUBGROUP: u32 = 3;
pub(crate) const ACQUIRE_RELEASE: u32 = 0x8;
/// `gl_SemanticsAcquire | gl_SemanticsRelease`
pub(crate) const ONE_SIDED: u32 = 0x6;

impl Scope {
    /// That of a constant such as `gl_ScopeWorkgroup`.
    pub(crate) fn numbered(number: u32) -> Self {
        match number {
            2 => Self::Workgroup,
            SUBGROUP => Self::Subgroup,
            4 => Self::Invocation,
            _ => Self::Device,
        }
    }
}

/// Kinds of memory, with the bits of `gl_StorageSemantics*`: those whose writes a barrier completes,
/// or those where some are still pending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Writes(pub(crate) u32);

impl Writes {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BUFFERS: Self = Self(0x40);
    pub(crate) const SHARED: Self = Self(0x100);
    pub(crate) const IMAGES: Self = Self(0x800);
    pub(crate) const ALL: Self = Self::BUFFERS.with(Self::SHARED).with(Self::IMAGES);

    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
