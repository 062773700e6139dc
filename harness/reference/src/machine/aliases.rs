//! Finds memory that a stage reaches through a `restrict` variable and through another, or that it
//! writes while a uniform block reads it.

use rustc_hash::FxHashMap;
use shakedown_syntax::{Span, Stage};

use super::cell::Cell;
use super::races::Touch;
use super::{Flow, Machine};
use crate::code::{Address, Alias, MAX_CELLS};
use crate::hazard::{HazardCause, Reason};
use crate::layout::OFFSET_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Memory {
    Bytes(Cell),
    /// All of the image at this unit.
    Image(u64),
}

/// How each stage has reached memory so far in a dispatch or a draw.
#[derive(Debug, Default)]
pub(super) struct Aliases(FxHashMap<(Stage, Memory), Uses>);

#[derive(Clone, Copy, Debug, Default)]
struct Uses {
    first_variable: u64,
    has_other_variable: bool,
    has_restrict: bool,
    is_uniform: bool,
    is_written: bool,
}

impl Uses {
    fn breaks_restrict(&self) -> bool {
        self.has_other_variable && self.has_restrict
    }
}

impl Machine<'_> {
    /// Notes an access to `cell` of a buffer at `address`.
    pub(super) fn reach_bytes(
        &mut self,
        cell: Cell,
        address: &Address,
        touch: Touch,
        span: Span,
    ) -> Flow {
        let block = self.resolve(address) >> OFFSET_BITS;
        let alias = Alias { variable: block, restrict: address.restrict };
        let is_vulkan = self.program.is_vulkan();
        let uses = self.reach(Memory::Bytes(cell), alias, span)?;
        uses.is_uniform |= address.is_uniform;
        uses.is_written |= touch.writes();
        // In SPIR-V `restrict` only lets a compiler reorder accesses, which reads cannot tell.
        if uses.breaks_restrict() && (uses.is_written || !is_vulkan) {
            self.journal.damage(HazardCause::RestrictAliased, span)
        } else if uses.is_uniform && uses.is_written {
            self.journal.damage(HazardCause::UniformWritten, span)
        } else {
            Ok(())
        }
    }

    /// Notes a use of the images whose units are the top `count` scalars.
    pub(super) fn reach_images(&mut self, alias: Alias, count: u32, span: Span) -> Flow {
        for position in self.below(count)..self.below(0) {
            let unit = self.journal.decide(self.current.stack[position])?;
            if self.reach(Memory::Image(unit), alias, span)?.breaks_restrict() {
                self.journal.damage(HazardCause::RestrictAliased, span)?;
            }
        }
        Ok(())
    }

    fn reach(&mut self, memory: Memory, alias: Alias, span: Span) -> Flow<&mut Uses> {
        if self.aliases.0.len() > MAX_CELLS as usize {
            return Err(self.journal.give_up(Reason::Memory, span));
        }
        let first = Uses { first_variable: alias.variable, ..Uses::default() };
        let uses = self.aliases.0.entry((self.stage, memory)).or_insert(first);
        uses.has_other_variable |= uses.first_variable != alias.variable;
        uses.has_restrict |= alias.restrict;
        Ok(uses)
    }
}
