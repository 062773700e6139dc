//! Lays out shared memory, and gives it its first contents.

use super::variable::write_constant;
use super::{Translated, Translator};
use crate::interp::code::{BufferKind, write_scalars};
use crate::interp::{MAX_LANES, Trap};
use crate::{Field, Global, Lane, Storage};

/// Padding is not counted in scalars, so shared memory needs a limit of its own.
const MAX_SHARED_BYTES: usize = MAX_LANES * size_of::<u64>();

impl Translator<'_> {
    pub(super) fn shared(&mut self, global: &Global) -> Translated<Field> {
        let field = Field::std430(global.ty, self.code.shared.size() as u32);
        self.grow_shared(self.layouts(BufferKind::Shared).end(field), self.sizes.lanes(global.ty))?;
        self.initialize_shared(global, BufferKind::Shared, 0, &[field]).map(|()| field)
    }

    /// All shared blocks lie over each other.
    pub(super) fn shared_block(&mut self, global: &Global) -> Translated<u32> {
        if self.shader.types.array_element(global.ty).is_some() {
            return Err(Trap::Unsupported("arrays of shared blocks"));
        }
        if let Some(start) = self.shared_blocks {
            return Ok(start);
        }
        let (start, kind) = (self.code.shared.size() as u32, BufferKind::SharedBlock);
        let globals = self.shader.globals.iter().map(|(_, it)| it);
        let is_single = |it: &Global| self.shader.types.array_element(it.ty).is_none();
        let blocks = globals.filter(|it| it.storage == Storage::Shared && it.block.is_some());
        for block in blocks.filter(|it| is_single(it)).collect::<Vec<_>>() {
            let members = self.layouts(kind).members(block);
            // The offsets are those of the default lengths, but the last array may have grown.
            let size = self.layouts(BufferKind::Shared).block_size(&members);
            self.grow_shared(start.saturating_add(size), self.sizes.lanes(block.ty))?;
            self.initialize_shared(block, kind, start, &members)?;
        }
        Ok(*self.shared_blocks.insert(start))
    }

    fn grow_shared(&mut self, end: u32, scalars: u32) -> Translated {
        self.reserve(scalars)?;
        self.code.shared_scalars += scalars as usize;
        if end as usize > MAX_SHARED_BYTES {
            return Err(Trap::TooLarge);
        }
        self.code.shared.push_poison((end as usize).saturating_sub(self.code.shared.size()));
        Ok(())
    }

    /// `fields` hold all of `global`, at their offsets from `start`.
    fn initialize_shared(
        &mut self,
        global: &Global,
        kind: BufferKind,
        start: u32,
        fields: &[Field],
    ) -> Translated {
        let Some(initializer) = global.initializer else { return Ok(()) };
        let mut value = vec![Lane::POISON; self.sizes.lanes(global.ty) as usize];
        write_constant(&self.shader.constants, &self.sizes, initializer, &mut value);
        let mut rest = &value[..];
        for &field in fields {
            let own;
            (own, rest) = rest.split_at(self.sizes.lanes(field.ty) as usize);
            let first_place = self.first_place(kind, field)? as usize;
            let (at, places) = (start + field.offset, &self.code.scalar_places[first_place..]);
            write_scalars(&mut self.code.shared, at as usize, places, own);
        }
        Ok(())
    }
}
