//! The tables that say what each source handle became.

use rustc_hash::FxHashMap;

use crate::{
    Aggregate, Block, Constant, Function, Global, Handle, If, Instruction, Local, Loop, Operand,
    Spec,
};

/// A map from handles of a source to what stands for them in a copy.
pub struct HandleMap<T, C = Handle<T>>(FxHashMap<Handle<T>, C>);

impl<T, C> Default for HandleMap<T, C> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T, C> HandleMap<T, C> {
    /// Records that `copy` stands for `source`.
    pub fn insert(&mut self, source: Handle<T>, copy: C) {
        self.0.insert(source, copy);
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    pub(super) fn remove(&mut self, source: Handle<T>) -> Option<C> {
        self.0.remove(&source)
    }

    /// What stands for `source`.
    pub fn get(&self, source: Handle<T>) -> Option<&C> {
        self.0.get(&source)
    }

    /// Every pair, in the order of the source's slots.
    pub fn pairs(&self) -> Vec<(Handle<T>, &C)> {
        let mut pairs: Vec<_> = self.0.iter().map(|(&source, copy)| (source, copy)).collect();
        pairs.sort_by_key(|(source, _)| source.index());
        pairs
    }
}

/// What the handles of one shader became in another. Use one per pair of shaders.
///
/// An entry made beforehand binds a source global or function to one that the target already has.
#[derive(Default)]
pub struct Remap {
    /// Interned types.
    pub aggregates: HandleMap<Aggregate>,
    /// Constants.
    pub constants: HandleMap<Constant>,
    /// Specialisation constants.
    pub specs: HandleMap<Spec>,
    /// Globals.
    pub globals: HandleMap<Global>,
    /// Functions.
    pub functions: HandleMap<Function>,
    /// The contents of each source function whose body was copied.
    pub bodies: HandleMap<Function, BodyRemap>,
}

/// What the handles of one function became in a copy.
///
/// An entry made beforehand is a substitution: such a value or local is not copied, and the copy
/// reads its stand-in.
#[derive(Default)]
pub struct BodyRemap {
    /// Local variables.
    pub locals: HandleMap<Local>,
    /// Instructions.
    pub values: HandleMap<Instruction, Operand>,
    /// Blocks.
    pub blocks: HandleMap<Block>,
    /// Ifs.
    pub ifs: HandleMap<If>,
    /// Loops.
    pub loops: HandleMap<Loop>,
}
