//! Interned names.

use rustc_hash::FxHashMap;

/// A name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// `main`
    pub const MAIN: Self = Self(0);
    /// `length`
    pub const LENGTH: Self = Self(1);

    /// A small number below [`Interner::symbol_count`], for dense side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of one shader.
#[derive(Clone, Debug)]
pub struct Interner {
    names: Vec<String>,
    symbols: FxHashMap<String, Symbol>,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner = Self { names: Vec::new(), symbols: FxHashMap::default() };
        interner.intern("main");
        interner.intern("length");
        interner
    }
}

impl Interner {
    /// The symbol for `name`, made if it is new.
    pub fn intern(&mut self, name: &str) -> Symbol {
        *self.symbols.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            Symbol(self.names.len() as u32 - 1)
        })
    }

    /// The symbol for `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// The text of `symbol`.
    pub fn resolve(&self, symbol: Symbol) -> &str {
        &self.names[symbol.index()]
    }

    /// The number of symbols, including those that every interner has.
    pub fn symbol_count(&self) -> usize {
        self.names.len()
    }
}
