//! Owner-tagged handles and the arenas that hand them out.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

/// Tells one arena from every other in the process that holds the same kind of item.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Owner(NonZeroU32);

impl Owner {
    /// Tags repeat only after 2^32 arenas, which can hide a fault but never invent one.
    fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        loop {
            if let Some(tag) = NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)) {
                return Self(tag);
            }
        }
    }
}

/// Names one item of one [`Arena`].
///
/// Handles of different owners are never equal, but the owner takes no part in hashing or
/// printing, and handles have no order: sort by [`Handle::index`].
pub struct Handle<T> {
    index: u32,
    owner: Owner,
    item: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    /// Names nothing, since no arena gets this far.
    pub(crate) const DANGLING: Self =
        Self { index: u32::MAX, owner: Owner(NonZeroU32::MAX), item: PhantomData };

    /// The slot's number, below [`Arena::slot_count`]; for dense side tables.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.owner == other.owner
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.index)
    }
}

/// A handle stored next to another of the same owner, whose tag it shares to save room.
///
/// It cannot index an arena. Store only a handle that the owner has accepted.
pub(crate) struct Slot<T> {
    /// One more than the index, so that `None` takes no room.
    number: NonZeroU32,
    item: PhantomData<fn() -> T>,
}

impl<T> Slot<T> {
    /// The whole handle. `sibling` is of the same arena, or of an [`Arena::sibling`].
    #[inline]
    pub(crate) fn beside<U>(self, sibling: Handle<U>) -> Handle<T> {
        Handle { index: self.number.get() - 1, owner: sibling.owner, item: PhantomData }
    }
}

impl<T> From<Handle<T>> for Slot<T> {
    #[inline]
    fn from(handle: Handle<T>) -> Self {
        Self { number: NonZeroU32::MIN.saturating_add(handle.index), item: PhantomData }
    }
}

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> fmt::Debug for Slot<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{}", self.number.get() - 1)
    }
}

/// Why an arena has no item for a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HandleError {
    /// The handle is another shader's or another function's.
    #[error("a handle belongs to another owner")]
    Foreign,
    /// The item was removed.
    #[error("a handle names something that was deleted")]
    Deleted,
}

/// Items in order of creation. A slot is never reused, so a handle to a removed item stays invalid.
///
/// Indexing panics on a foreign or deleted handle; [`Arena::get`] reports it.
pub struct Arena<T> {
    owner: Owner,
    slots: Vec<Option<T>>,
    live: usize,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { owner: Owner::fresh(), slots: Vec::new(), live: 0 }
    }
}

impl<T> Arena<T> {
    /// An empty arena with the same tag, for another kind of item.
    pub(crate) fn sibling<U>(&self) -> Arena<U> {
        Arena { owner: self.owner, slots: Vec::new(), live: 0 }
    }

    /// Makes room for this many more items.
    pub fn reserve(&mut self, additional: usize) {
        self.slots.reserve(additional);
    }

    /// Adds an item.
    #[inline]
    pub fn add(&mut self, item: T) -> Handle<T> {
        let handle = self.upcoming();
        self.slots.push(Some(item));
        self.live += 1;
        handle
    }

    /// The handle that [`Arena::add`] will return next.
    pub(crate) fn upcoming(&self) -> Handle<T> {
        self.handle(self.slots.len())
    }

    fn handle(&self, index: usize) -> Handle<T> {
        let index = u32::try_from(index).expect("an arena holds fewer than 2^32 items");
        Handle { index, owner: self.owner, item: PhantomData }
    }

    /// Takes an item out for good.
    pub fn remove(&mut self, handle: Handle<T>) -> Result<T, HandleError> {
        self.get(handle)?;
        self.live -= 1;
        self.slots[handle.index()].take().ok_or(HandleError::Deleted)
    }

    /// Removes an item that is known to be there.
    #[track_caller]
    pub(crate) fn discard(&mut self, handle: Handle<T>) -> T {
        self.remove(handle).unwrap_or_else(|error| bad_handle(error))
    }

    /// The item, if the handle is this arena's and still valid.
    #[inline]
    pub fn get(&self, handle: Handle<T>) -> Result<&T, HandleError> {
        if handle.owner != self.owner {
            return Err(HandleError::Foreign);
        }
        self.slots.get(handle.index()).and_then(Option::as_ref).ok_or(HandleError::Deleted)
    }

    /// As [`Arena::get`], to change the item.
    #[inline]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Result<&mut T, HandleError> {
        if handle.owner != self.owner {
            return Err(HandleError::Foreign);
        }
        self.slots.get_mut(handle.index()).and_then(Option::as_mut).ok_or(HandleError::Deleted)
    }

    /// Whether the handle is this arena's and still valid.
    pub fn contains(&self, handle: Handle<T>) -> bool {
        self.get(handle).is_ok()
    }

    /// The number of items that have not been removed.
    pub fn len(&self) -> usize {
        self.live
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// The size of a side table indexed by [`Handle::index`].
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The items with their handles, in order of creation.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle<T>, &T)> {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((self.handle(index), slot.as_ref()?)))
    }

    /// The handles, in order of creation.
    pub fn handles(&self) -> impl DoubleEndedIterator<Item = Handle<T>> {
        self.iter().map(|(handle, _)| handle)
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        match self.get(handle) {
            Ok(item) => item,
            Err(error) => bad_handle(error),
        }
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        match self.get_mut(handle) {
            Ok(item) => item,
            Err(error) => bad_handle(error),
        }
    }
}

#[cold]
#[track_caller]
fn bad_handle(error: HandleError) -> ! {
    panic!("{error}")
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;

    #[test]
    fn a_handle_in_range_of_another_arena_is_foreign() {
        let (mut first, mut second) = (Arena::default(), Arena::default());
        let (ours, theirs) = (first.add('a'), second.add('b'));
        assert_eq!(first.get(theirs), Err(HandleError::Foreign));
        assert_ne!(ours, theirs);
        assert_eq!(format!("{ours:?}"), format!("{theirs:?}"));
        let hasher = rustc_hash::FxBuildHasher;
        assert_eq!(hasher.hash_one(ours), hasher.hash_one(theirs));
    }

    #[test]
    fn slots_are_not_reused() {
        let mut arena = Arena::default();
        let old = arena.add('a');
        assert_eq!(arena.remove(old), Ok('a'));
        let new = arena.add('b');
        assert_eq!(arena.get(old), Err(HandleError::Deleted));
        assert_eq!(arena.remove(old), Err(HandleError::Deleted));
        assert_eq!((arena.len(), arena.handles().collect::<Vec<_>>()), (1, vec![new]));
    }
}
