//! What the rules ask about a type, worked out once so that no rule walks it.

use bitflags::bitflags;
use shakedown_typed_tree::{Basic, Scalar};

bitflags! {
    /// What a type is, or holds at any depth.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Contents: u32 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        /// A component of 64 bits, which takes two components of a location.
        const WIDE = 1 << 2;
        const MATRIX = 1 << 3;
        const ARRAY = 1 << 4;
        const UNSIZED = 1 << 5;
        const STRUCT = 1 << 6;
        const BLOCK = 1 << 7;
        const OPAQUE = 1 << 8;
        const SMALL_INT8 = 1 << 9;
        const SMALL_INT16 = 1 << 10;
        const FLOAT16 = 1 << 11;
        /// An array whose length is specialised.
        const SPECIALIZED = 1 << 12;
        /// A buffer reference. What it refers to is not held.
        const REFERENCE = 1 << 13;
        const COOPERATIVE_MATRIX = 1 << 14;

        const SMALL = Self::SMALL_INT8.bits() | Self::SMALL_INT16.bits() | Self::FLOAT16.bits();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TypeFacts {
    pub(crate) contents: Contents,
    /// The number of scalars, where an array with no size counts as one element.
    pub(crate) components: u64,
    /// The levels of arrays and structs.
    pub(crate) depth: u32,
    /// Its size in a transform feedback buffer.
    pub(crate) packed_bytes: u64,
    /// Its alignment there, which is the size of its widest component.
    pub(crate) packed_alignment: u64,
}

impl TypeFacts {
    /// Those of `void`.
    pub(crate) const EMPTY: Self = Self {
        contents: Contents::empty(),
        components: 0,
        depth: 0,
        packed_bytes: 0,
        packed_alignment: 1,
    };

    /// Those of a buffer reference.
    pub(crate) const REFERENCE: Self = Self {
        contents: Contents::REFERENCE,
        components: 1,
        depth: 0,
        packed_bytes: 8,
        packed_alignment: 8,
    };

    #[inline]
    pub(crate) fn of_basic(basic: Basic) -> Self {
        let mut contents = match basic.scalar {
            Scalar::BOOL => Contents::BOOL,
            Scalar::INT8 | Scalar::UINT8 => Contents::INTEGER | Contents::SMALL_INT8,
            Scalar::INT16 | Scalar::UINT16 => Contents::INTEGER | Contents::SMALL_INT16,
            Scalar::INT | Scalar::UINT => Contents::INTEGER,
            Scalar::INT64 | Scalar::UINT64 => Contents::INTEGER | Contents::WIDE,
            Scalar::FLOAT16 => Contents::FLOAT16,
            Scalar::FLOAT => Contents::empty(),
            Scalar::DOUBLE => Contents::WIDE,
        };
        contents.set(Contents::MATRIX, basic.is_matrix());
        let (components, bytes) = (basic.components() as u64, basic.scalar.bytes().into());
        Self {
            contents,
            components,
            depth: 0,
            packed_bytes: components * bytes,
            packed_alignment: bytes,
        }
    }

    /// Adds the next member to the facts of a struct or block.
    pub(crate) fn add_member(&mut self, member: Self) {
        self.contents |= member.contents;
        self.components += member.components;
        self.depth = self.depth.max(member.depth + 1);
        self.packed_bytes =
            self.packed_bytes.next_multiple_of(member.packed_alignment) + member.packed_bytes;
        self.packed_alignment = self.packed_alignment.max(member.packed_alignment);
    }
}
