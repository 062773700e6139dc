//! The physical layout: a header, then instructions that are runs of words.

use std::borrow::Cow;

use spirv::{MAGIC_NUMBER, Op};

use crate::error::{Read, ensure};
use crate::{Feature, Rule, Site};

pub(crate) type Id = u32;

const HEADER_WORDS: usize = 5;
/// One of SPIR-V's universal limits.
const MAX_BOUND: u32 = 0x3F_FFFF;

/// The words in this machine's byte order. An error if they lack the magic number.
pub fn in_native_order(words: &[u32]) -> Read<Cow<'_, [u32]>> {
    match words.first() {
        Some(&MAGIC_NUMBER) => Ok(words.into()),
        Some(first) if first.swap_bytes() == MAGIC_NUMBER => {
            Ok(words.iter().map(|word| word.swap_bytes()).collect())
        }
        _ => Err(Rule::Header.into()),
    }
}

pub(crate) fn words_of(bytes: &[u8]) -> Read<Vec<u32>> {
    let (words, []) = bytes.as_chunks() else { return Err(Rule::Header.into()) };
    Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

pub(crate) struct Header {
    pub(crate) version: (u8, u8),
    pub(crate) bound: u32,
}

pub(crate) fn header(words: &[u32]) -> Read<Header> {
    let &[_, version, _, bound, _] = words.first_chunk::<HEADER_WORDS>().ok_or(Rule::Header)?;
    let [0, major @ 1..=u8::MAX, minor, 0] = version.to_be_bytes() else {
        return Err(Rule::Header.into());
    };
    ensure((major, minor) <= (1, 6), Feature::Version(major, minor))?;
    ensure(bound <= MAX_BOUND, Rule::IdBound)?;
    Ok(Header { version: (major, minor), bound })
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub(crate) site: Site,
    pub(crate) operands: &'a [u32],
}

pub(crate) fn instructions(words: &[u32]) -> Read<Vec<Instruction<'_>>> {
    let mut all = Vec::with_capacity(words.len() / 4);
    let mut word = HEADER_WORDS;
    while let Some(&first) = words.get(word) {
        let (count, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        let operands = words.get(word + 1..word + count).ok_or(Rule::WordCount)?;
        let op = Op::from_u32(opcode).ok_or(Feature::Unknown("opcode", opcode))?;
        all.push(Instruction { site: Site { word, op }, operands });
        word += count;
    }
    Ok(all)
}

pub(crate) fn exactly<const N: usize>(operands: &[u32]) -> Read<[u32; N]> {
    operands.try_into().map_err(|_| Rule::WordCount.into())
}

/// The first operands, and the rest.
pub(crate) fn leading<const N: usize>(operands: &[u32]) -> Read<([u32; N], &[u32])> {
    let (&first, rest) = operands.split_first_chunk().ok_or(Rule::WordCount)?;
    Ok((first, rest))
}

/// The words of the literal string that comes first, and the rest.
pub(crate) fn split_string(operands: &[u32]) -> Read<(&[u32], &[u32])> {
    let last = operands.iter().position(|word| word.to_le_bytes().contains(&0));
    Ok(operands.split_at(last.ok_or(Rule::WordCount)? + 1))
}

/// A literal number of `bits` bits, whose low word comes first.
pub(crate) fn number(words: &[u32], bits: u32) -> Read<u64> {
    ensure(words.len() == bits.div_ceil(u32::BITS) as usize, Rule::WordCount)?;
    let value = words.iter().rfold(0, |high, &low| high << u32::BITS | u64::from(low));
    Ok(value & u64::MAX >> (u64::BITS - bits))
}

pub(crate) fn text(string: &[u32]) -> String {
    let bytes = string.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8(bytes.collect())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
