//! A buffer object, byte by byte.

use rustc_hash::FxHashMap;
use shakedown_syntax::Span;

use crate::hazard::{Fault, HazardCause};
use crate::pointer::{self, Piece, Pointer};
use crate::scalar::{ScalarType, size_of_scalar};
use crate::value::{ExactValue, Value, from_bits, to_bits};

/// The positions of the bytes in a value, from the lowest.
const POSITIONS: u64 = u64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]);

/// Bytes that move up to eight at a time. Spare ones at the end let each move be that of a `u64`.
#[derive(Clone, Debug, Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    const SPARE: usize = size_of::<u64>();

    fn zeros(length: u32) -> Self {
        Self(vec![0; length as usize + Self::SPARE])
    }

    #[inline]
    fn mask(size: u32) -> u64 {
        u64::MAX >> (u64::BITS - 8 * size)
    }

    #[inline]
    fn get(&self, offset: u32, size: u32) -> u64 {
        let eight = self.0[offset as usize..].first_chunk().expect("there are spare bytes");
        u64::from_le_bytes(*eight) & Self::mask(size)
    }

    #[inline]
    fn set(&mut self, offset: u32, size: u32, bits: u64) {
        let eight = self.0[offset as usize..].first_chunk_mut().expect("there are spare bytes");
        let mask = Self::mask(size);
        *eight = (u64::from_le_bytes(*eight) & !mask | bits & mask).to_le_bytes();
    }
}

/// A buffer object. Its scalars are little-endian.
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    size: u32,
    /// By byte: the size of the one of `values` that it is a part of, or 0 if it is exact.
    owner_sizes: Bytes,
    /// By byte: its position in that value, or its own bits.
    contents: Bytes,
    /// The floats, the addresses, and the unknown and undefined values, by offset and size. One outlives a store
    /// over part of it, and a store that replaces it here has replaced all of its bytes too.
    values: FxHashMap<(u32, u32), Value>,
}

/// `byte` in each byte.
fn repeated(byte: u32) -> u64 {
    u64::from_le_bytes([byte as u8; 8])
}

impl Buffer {
    /// A buffer of zeros.
    pub fn new(size: u32) -> Self {
        let (owner_sizes, contents) = (Bytes::zeros(size), Bytes::zeros(size));
        Self { size, owner_sizes, contents, values: FxHashMap::default() }
    }

    /// The size in bytes.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Adds zeros if it has fewer bytes.
    pub(crate) fn grow_to(&mut self, size: u32) {
        if size > self.size {
            self.size = size;
            for Bytes(bytes) in [&mut self.owner_sizes, &mut self.contents] {
                bytes.resize(size as usize + Bytes::SPARE, 0);
            }
        }
    }

    /// Writes at a byte offset. The buffer grows to fit.
    pub fn write(&mut self, offset: u32, value: ExactValue) {
        let ExactValue { ty, bits } = value;
        let size = size_of_scalar(ty);
        self.grow_to(offset + size);
        self.set(offset, size, Value::Bits(bits));
    }

    pub(crate) fn write_pointer(&mut self, offset: u32, pointer: Pointer) {
        let size = size_of_scalar(ScalarType::UINT64);
        self.grow_to(offset + size);
        self.set(offset, size, Value::Pointer(pointer));
    }

    /// A buffer whose bytes all stand for `value`.
    pub(crate) fn filled(size: u32, value: Value) -> Self {
        let mut buffer = Self::new(size);
        (0..size).step_by(8).for_each(|offset| buffer.set(offset, (size - offset).min(8), value));
        buffer
    }

    /// Replaces each byte that `other` does not agree on by what `open` gives.
    pub(crate) fn keep_common(&mut self, other: &Self, mut open: impl FnMut() -> Value) {
        for offset in 0..self.size {
            let is_same = self.contents.get(offset, 1) == other.contents.get(offset, 1);
            let agrees = match (self.owner(offset), other.owner(offset)) {
                (None, None) => is_same,
                (Some(Value::Unknown(_) | Value::Undefined(_)), _) => true,
                (Some(own), Some(theirs)) => is_same && own.covers(theirs),
                _ => false,
            };
            if !agrees {
                self.set(offset, 1, open());
            }
        }
    }

    /// Reads a scalar at a byte offset.
    pub fn value_at(&self, offset: u32, kind: ScalarType) -> Value {
        self.load(offset, kind).unwrap_or_else(|fault| {
            let first = (offset < self.size).then(|| self.owner(offset)?.float()).flatten();
            Value::from_fault(fault, first.map_or(Span::default(), |float| float.origin().span))
        })
    }

    #[inline]
    fn check(&self, offset: u32, size: u32) -> Result<(), HazardCause> {
        let fits = u64::from(offset) + u64::from(size) <= self.size.into();
        if fits { Ok(()) } else { Err(HazardCause::OutsideBuffer) }
    }

    /// The value that a byte is a part of, unless it is exact.
    fn owner(&self, offset: u32) -> Option<&Value> {
        let [size, position] =
            [&self.owner_sizes, &self.contents].map(|it| it.get(offset, 1) as u32);
        (size != 0).then(|| &self.values[&(offset - position, size)])
    }

    #[inline]
    pub(crate) fn load(&self, offset: u32, kind: ScalarType) -> Result<Value, Fault> {
        let size = size_of_scalar(kind);
        self.check(offset, size).map_err(Fault::Undefined)?;
        let (owner_sizes, contents) =
            (self.owner_sizes.get(offset, size), self.contents.get(offset, size));
        if owner_sizes == 0 {
            return from_bits(contents, kind);
        }
        let whole = [repeated(size), POSITIONS].map(|it| it & Bytes::mask(size));
        if kind.is_floating() && [owner_sizes, contents] == whole {
            return Ok(self.values[&(offset, size)]);
        }
        match self.assemble(offset, size)? {
            Value::Bits(bits) => from_bits(bits, kind),
            Value::Pointer(_) if kind.is_floating() || kind == ScalarType::BOOL => {
                Err(pointer::OPEN)
            }
            Value::Pointer(_) => self.load_pointer(offset, size),
            open => Ok(open),
        }
    }

    /// An integer of which some byte is part of an address.
    fn load_pointer(&self, offset: u32, size: u32) -> Result<Value, Fault> {
        let word = |offset: u32| {
            let (sizes, positions) =
                (self.owner_sizes.get(offset, 4), self.contents.get(offset, 4));
            let is_whole = sizes == repeated(sizes as u8 as u32) & Bytes::mask(4);
            let is_high = positions == POSITIONS >> 32;
            match self.owner(offset) {
                Some(&Value::Pointer(it))
                    if is_whole && (is_high || positions == POSITIONS & Bytes::mask(4)) =>
                {
                    Ok(if it.piece == Piece::Whole { it.half(is_high) } else { Value::Pointer(it) })
                }
                _ => Err(pointer::OPEN),
            }
        };
        match size {
            4 => word(offset),
            8 => pointer::join(word(offset)?, word(offset + 4)?),
            _ => Err(pointer::OPEN),
        }
    }

    /// These bytes as an unsigned integer, or the first unknown or undefined value among them.
    fn assemble(&self, offset: u32, size: u32) -> Result<Value, Fault> {
        let mut bits = 0;
        for offset in offset..offset + size {
            let content = self.contents.get(offset, 1);
            let byte = match self.owner(offset) {
                None => content,
                Some(&Value::Float(float)) => to_bits(float)? >> (8 * content) & 0xff,
                Some(&open) => return Ok(open),
            };
            bits = bits >> 8 | byte << (8 * (size - 1));
        }
        Ok(Value::Bits(bits))
    }

    /// Stores a scalar of `size` bytes.
    #[inline]
    pub(crate) fn store(
        &mut self,
        offset: u32,
        size: u32,
        value: Value,
    ) -> Result<(), HazardCause> {
        self.check(offset, size).map(|()| self.set(offset, size, value))
    }

    #[inline]
    fn set(&mut self, offset: u32, size: u32, value: Value) {
        let (owner_sizes, contents) = match value {
            Value::Bits(bits) => (0, bits),
            Value::Float(_) | Value::Pointer(_) | Value::Unknown(_) | Value::Undefined(_) => {
                self.values.insert((offset, size), value);
                (repeated(size), POSITIONS)
            }
        };
        self.owner_sizes.set(offset, size, owner_sizes);
        self.contents.set(offset, size, contents);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shakedown_syntax::Span;

    use super::Buffer;
    use crate::hazard::{Fault, HazardCause, Reason};
    use crate::scalar::ScalarType;
    use crate::value::{ExactValue, Value};

    /// An undefined value that is unlike those with another `number`.
    fn poison(number: u32) -> Value {
        Value::unset(HazardCause::UninitializedVariable, Span::new(number, number))
    }

    #[test]
    fn a_float_keeps_the_bytes_that_a_store_leaves() {
        let mut buffer = Buffer::new(8);
        buffer.store(0, 4, ExactValue::float(f32::from_bits(0x3f81_2345)).into()).unwrap();
        buffer.store(0, 2, Value::Bits(0)).unwrap();
        assert_eq!(buffer.assemble(2, 4), Ok(Value::Bits(0x3f81)));
        let left = ExactValue::float(f32::from_bits(0x3f81_0000));
        assert_eq!(buffer.value_at(0, ScalarType::FLOAT), left.into());
    }

    #[test]
    fn an_interval_is_one_only_while_it_is_whole() {
        let (mut buffer, interval) = (Buffer::new(12), Value::between(1.0, 2.0));
        buffer.store(4, 4, interval).unwrap();
        buffer.store(3, 1, poison(0)).unwrap();
        buffer.store(8, 1, poison(1)).unwrap();
        assert_eq!(buffer.load(4, ScalarType::FLOAT), Ok(interval));
        buffer.store(7, 1, Value::Bits(0x40)).unwrap();
        assert_eq!(buffer.load(4, ScalarType::FLOAT), Err(Fault::Open(Reason::Bits)));
        assert_eq!(buffer.assemble(7, 1), Ok(Value::Bits(0x40)));
    }

    #[test]
    fn a_scalar_has_to_end_inside_the_buffer() {
        let mut buffer = Buffer::new(7);
        assert_eq!(buffer.store(6, 1, Value::Bits(9)), Ok(()));
        assert_eq!(buffer.store(6, 2, Value::Bits(1)), Err(HazardCause::OutsideBuffer));
        assert_eq!(buffer.assemble(6, 1), Ok(Value::Bits(9)));
        assert_eq!(
            buffer.load(4, ScalarType::UINT),
            Err(Fault::Undefined(HazardCause::OutsideBuffer))
        );
    }

    proptest! {
        #[test]
        fn each_byte_is_that_of_the_last_store_to_it(
            stores in prop::collection::vec((0..9_u32, 0..4_u32, any::<Option<u64>>()), 1..12),
        ) {
            let (mut buffer, mut model) = (Buffer::new(16), [Ok(0_u8); 16]);
            for ((offset, power, bits), number) in stores.into_iter().zip(0..) {
                buffer.store(offset, 1 << power, bits.map_or(poison(number), Value::Bits)).unwrap();
                for index in 0..1 << power {
                    let byte = bits.map(|bits| bits.to_le_bytes()[index]);
                    model[offset as usize + index] = byte.ok_or(poison(number));
                }
            }
            for (offset, size) in (0..9).flat_map(|offset| [1, 2, 4, 8].map(|size| (offset, size))) {
                let bytes: Result<Vec<u8>, _> = model[offset..][..size].iter().copied().collect();
                let expected = bytes.map_or_else(|poison| poison, |bytes| {
                    Value::Bits(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                });
                prop_assert_eq!(buffer.assemble(offset as u32, size as u32), Ok(expected));
            }
        }
    }
}
