//! Finds memory that a stage reaches through a `restrict` variable and through another.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Stage};

use super::memory::Cell;
use super::{Flow, Machine};
use crate::code::{Address, Alias, MAX_CELLS, Space};
use crate::hazard::{Cause, Reason};
use crate::layout::OFFSET_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Memory {
    Word(Cell),
    /// All of the image at this unit.
    Image(u32),
}

/// How each stage has reached memory so far in a dispatch or a draw.
#[derive(Debug, Default)]
pub(super) struct Aliases(FxHashMap<(Stage, Memory), Uses>);

#[derive(Clone, Copy, Debug)]
struct Uses {
    first_variable: u32,
    has_other_variable: bool,
    has_restrict: bool,
}

impl Machine<'_> {
    /// Notes an access to `cell` at `address`.
    pub(super) fn reach_word(&mut self, cell: Cell, address: &Address, span: Span) -> Flow {
        if !self.program.code.blocks_share_a_buffer || address.space != Space::Buffer {
            return Ok(());
        }
        let block = self.resolve(address) >> OFFSET_BITS;
        self.reach(Memory::Word(cell), Alias { variable: block, restrict: address.restrict }, span)
    }

    /// Notes a use of the images whose units are the top `count` scalars.
    pub(super) fn reach_images(&mut self, alias: Alias, count: u32, span: Span) -> Flow {
        for position in self.below(count)..self.below(0) {
            let unit = self.journal.decide(self.current.stack[position])?;
            self.reach(Memory::Image(unit), alias, span)?;
        }
        Ok(())
    }

    fn reach(&mut self, memory: Memory, Alias { variable, restrict }: Alias, span: Span) -> Flow {
        let first =
            Uses { first_variable: variable, has_other_variable: false, has_restrict: false };
        let uses = self.aliases.0.entry((self.stage, memory)).or_insert(first);
        uses.has_other_variable |= uses.first_variable != variable;
        uses.has_restrict |= restrict;
        if uses.has_other_variable && uses.has_restrict {
            self.journal.damage(Cause::RestrictAliased, span)?;
        }
        if self.aliases.0.len() > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, span));
        }
        Ok(())
    }
}
