//! Counts the locations of inputs and outputs.

use crate::choices::Choices;

/// The locations of one interface. Explicit ones come first, so those that the linker has to find
/// always fit after them.
#[derive(Clone, Copy)]
pub(crate) struct Locations {
    room: u32,
    next_explicit: u32,
}

impl Default for Locations {
    /// OpenGL 3.0 promises 16 between any two stages. One is left for builtins.
    fn default() -> Self {
        Self::new(15)
    }
}

impl Locations {
    pub(crate) const fn new(limit: u32) -> Self {
        Self { room: limit, next_explicit: 0 }
    }

    pub(crate) fn room(self) -> u32 {
        self.room
    }

    /// The first of `count` locations that follow those of the last call, now and then with a gap.
    pub(crate) fn take_explicit(&mut self, count: u32, choices: &mut Choices) -> u32 {
        let taken = count + u32::from(self.room > count && choices.one_in(4));
        self.room -= taken;
        self.next_explicit += taken;
        self.next_explicit - count
    }

    /// Leaves `count` locations to the linker.
    pub(crate) fn take_implicit(&mut self, count: u32) {
        self.room -= count;
    }

    /// Leaves out the lowest free location.
    pub(crate) fn skip(&mut self) {
        self.room -= 1;
        self.next_explicit += 1;
    }
}
