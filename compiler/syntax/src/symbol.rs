//! Interned names.

use std::hash::Hasher;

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

/// The names of one shader. A new one is a flat copy of a process-wide table of the language's own
/// words, so those have the same symbol in every shader.
#[derive(Clone, Debug)]
pub struct Interner {
    /// All names, end to end.
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// An open-addressed hash table of symbols, at most half full.
    slots: Vec<u32>,
}

const VACANT: u32 = u32::MAX;
const INITIAL_SLOTS: usize = 1024;

impl Default for Interner {
    fn default() -> Self {
        VOCABULARY.interner.clone()
    }
}

impl Interner {
    /// An interner of only the names that [`Symbol`] has constants for.
    pub(crate) fn with_fixed_names() -> Self {
        let slots = vec![VACANT; INITIAL_SLOTS];
        let mut interner = Self { text: String::new(), bounds: vec![0], slots };
        for name in FIXED_NAMES {
            interner.intern(name);
        }
        interner
    }

    /// The symbol for `name`, made if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|slot| self.insert(name, slot))
    }

    /// The symbol for `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.find(name).ok()
    }

    /// The text of `symbol`.
    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }

    /// The number of symbols, including those that every interner has.
    pub fn symbol_count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize
    }

    /// The symbol for `name`, or else the slot where it belongs.
    #[inline]
    fn find(&self, name: &str) -> Result<Symbol, usize> {
        let mut hasher = FxHasher::default();
        hasher.write(name.as_bytes());
        let mut slot = hasher.finish() as usize;
        loop {
            slot &= self.slots.len() - 1;
            let symbol = Symbol(self.slots[slot]);
            if symbol.0 == VACANT {
                return Err(slot);
            }
            if &self.text.as_bytes()[self.range(symbol)] == name.as_bytes() {
                return Ok(symbol);
            }
            slot += 1;
        }
    }

    fn insert(&mut self, name: &str, slot: usize) -> Symbol {
        let symbol = Symbol(self.symbol_count() as u32);
        self.text.push_str(name);
        self.bounds.push(self.text.len() as u32);
        self.slots[slot] = symbol.0;
        if self.symbol_count() * 2 > self.slots.len() {
            self.slots = vec![VACANT; self.slots.len() * 4];
            for index in 0..=symbol.0 {
                if let Err(slot) = self.find(self.resolve(Symbol(index))) {
                    self.slots[slot] = index;
                }
            }
        }
        symbol
    }
}
