//! Interned names.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

use crate::words::VOCABULARY;

/// A name. Two symbols of one [`Interner`] are equal exactly when their texts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

macro_rules! fixed_symbols {
    ($($visibility:vis $name:ident $text:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named as the constants")]
        enum Position {
            $($name,)*
        }

        impl Symbol {
            $(#[doc = concat!("`", $text, "`")]
            $visibility const $name: Self = Self(Position::$name as u32);)*
        }

        const FIXED_NAMES: &[&str] = &[$($text,)*];
    };
}

fixed_symbols! {
    pub(crate) EMPTY "",
    pub MAIN "main",
    pub LENGTH "length",
    pub(crate) DEFINED "defined",
    pub(crate) ZERO "0",
    pub(crate) ONE "1",
    pub(crate) HUNDRED "100",
    pub(crate) VULKAN_MACRO "VULKAN",
    pub(crate) LINE_MACRO "__LINE__",
    pub(crate) FILE_MACRO "__FILE__",
    pub(crate) VERSION_MACRO "__VERSION__",
    pub(crate) ES_MACRO "GL_ES",
    pub(crate) ES_PROFILE_MACRO "GL_es_profile",
    pub(crate) CORE_PROFILE_MACRO "GL_core_profile",
    pub(crate) COMPATIBILITY_PROFILE_MACRO "GL_compatibility_profile",
    pub(crate) HIGH_PRECISION_MACRO "GL_FRAGMENT_PRECISION_HIGH",
}

impl Symbol {
    /// A small number below [`Interner::symbol_count`], for dense side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of one shader. The language's own words are in a table that the whole process shares,
/// so they have the same symbol in every shader.
#[derive(Clone, Debug)]
pub struct Interner {
    words: &'static Table,
    /// The other names, whose symbols follow those of the words.
    own: Table,
}

impl Default for Interner {
    fn default() -> Self {
        let words = &VOCABULARY.table;
        Self { words, own: Table::new(words.end(), USUAL_NAMES) }
    }
}

impl Interner {
    /// The symbol for `name`, made if it is new.
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.intern_part(name, 0..name.len())
    }

    /// The symbol for `text[range]`, which is cheaper than slicing a `str` first.
    #[inline(always)]
    pub(crate) fn intern_part(&mut self, text: &str, range: Range<usize>) -> Symbol {
        let name = Name::new(&text.as_bytes()[range.clone()]);
        if let Ok(word) = self.words.find(name) {
            return word;
        }
        match self.own.find(name) {
            Ok(symbol) => symbol,
            Err(slot) => self.own.insert(&text[range], name.key, slot),
        }
    }

    /// The symbol for `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        let name = Name::new(name.as_bytes());
        self.words.find(name).or_else(|_| self.own.find(name)).ok()
    }

    /// The text of `symbol`.
    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        let table = if symbol.0 < self.own.first { self.words } else { &self.own };
        &table.text[table.entries[(symbol.0 - table.first) as usize].range()]
    }

    /// The number of symbols, including those that every interner has.
    pub fn symbol_count(&self) -> usize {
        self.own.end() as usize
    }
}

/// Enough for a small shader.
const USUAL_NAMES: usize = 60;
/// The length from which a name does not fit in its key.
const LONG: usize = 8;
const VACANT: u32 = u32::MAX;

/// A name that is being looked up.
#[derive(Clone, Copy)]
struct Name<'a> {
    bytes: &'a [u8],
    /// A short name itself, after a leading 1, so that one comparison finds it. Of a long name, a
    /// hash that no short one equals.
    key: u64,
}

impl<'a> Name<'a> {
    #[inline(always)]
    fn new(bytes: &'a [u8]) -> Self {
        let key = if bytes.len() < LONG {
            bytes.iter().fold(1, |key, &byte| key << 8 | u64::from(byte))
        } else {
            let mut hasher = FxHasher::default();
            hasher.write(bytes);
            hasher.finish() | 1 << 63
        };
        Self { bytes, key }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: u64,
    start: u32,
    end: u32,
}

impl Entry {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Names with consecutive symbols.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    first: u32,
    /// All names, end to end.
    text: String,
    entries: Vec<Entry>,
    /// An open-addressed hash table of places in `entries`, at most half full.
    slots: Vec<u32>,
}

impl Table {
    fn new(first: u32, names: usize) -> Self {
        let (text, entries) = (String::with_capacity(names * LONG), Vec::with_capacity(names));
        Self { first, text, entries, slots: vec![VACANT; (names * 4).next_power_of_two()] }
    }

    /// The start of the language's words: the names that [`Symbol`] has constants for.
    pub(crate) fn with_fixed_names() -> Self {
        let mut table = Self::new(0, 512);
        for name in FIXED_NAMES {
            table.intern(name);
        }
        table
    }

    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        let name = Name::new(text.as_bytes());
        self.find(name).unwrap_or_else(|slot| self.insert(text, name.key, slot))
    }

    /// The number of the next symbol.
    pub(crate) fn end(&self) -> u32 {
        self.first + self.entries.len() as u32
    }

    /// The symbol for `name`, or else the slot where it belongs.
    #[inline(always)]
    fn find(&self, Name { bytes, key }: Name<'_>) -> Result<Symbol, usize> {
        let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        loop {
            slot &= self.slots.len() - 1;
            let place = self.slots[slot];
            // A vacant slot is past the last entry.
            let Some(entry) = self.entries.get(place as usize) else { return Err(slot) };
            if entry.key == key
                && (bytes.len() < LONG || &self.text.as_bytes()[entry.range()] == bytes)
            {
                return Ok(Symbol(self.first + place));
            }
            slot += 1;
        }
    }

    fn insert(&mut self, text: &str, key: u64, slot: usize) -> Symbol {
        let start = self.text.len() as u32;
        self.slots[slot] = self.entries.len() as u32;
        self.text.push_str(text);
        self.entries.push(Entry { key, start, end: self.text.len() as u32 });
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        Symbol(self.end() - 1)
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![VACANT; self.slots.len() * 4];
        for (place, entry) in (0..).zip(&self.entries) {
            let name = Name { bytes: &self.text.as_bytes()[entry.range()], key: entry.key };
            if let Err(slot) = self.find(name) {
                self.slots[slot] = place;
            }
        }
    }
}
