//! Lays out uniform and storage blocks, and gives them bindings.

use shakedown_ir::{
    Decorations, Environment, Field, Global, GlobalId, InterfaceBlock, Layouts, Member, Shader,
    Storage, Types,
};

use crate::declaration::{self, as_array, as_numeric, dimensions, is_pushed, members};
use crate::names::Names;
use crate::{
    ArrayLayout, Block, BlockMember, LinkError, MAX_BLOCKS, MAX_STORAGE_BLOCK_SIZE,
    MAX_UNIFORM_BLOCK_SIZE, MAX_VULKAN_BLOCKS,
};

/// Lays out the blocks of any storage but that of uniform blocks.
pub(crate) fn lay_out_buffers(
    shader: &mut Shader,
    storage: Storage,
    names: &mut Names,
) -> Result<Vec<Block>, LinkError> {
    let blocks = lay_out(shader, storage, MAX_STORAGE_BLOCK_SIZE, names)?;
    Ok(blocks.into_iter().map(|(_, block)| block).collect())
}

pub(crate) fn lay_out_uniform_blocks(
    shader: &mut Shader,
    names: &mut Names,
) -> Result<Vec<Block>, LinkError> {
    let is_opengl = shader.environment == Environment::OpenGl;
    let limit = if is_opengl { MAX_UNIFORM_BLOCK_SIZE } else { MAX_STORAGE_BLOCK_SIZE };
    let mut blocks = lay_out(shader, Storage::UniformBlock, limit, names)?;
    if is_opengl {
        bind_the_rest(shader, &mut blocks)?;
    }
    Ok(blocks.into_iter().map(|(_, block)| block).collect())
}

/// A uniform block that declares no binding gets the lowest free ones.
fn bind_the_rest(shader: &mut Shader, blocks: &mut [(GlobalId, Block)]) -> Result<(), LinkError> {
    let mut taken = [false; MAX_BLOCKS as usize];
    for (id, block) in &*blocks {
        if shader.globals[*id].decorations.binding.is_some() {
            block.bindings.iter().for_each(|&binding| taken[binding as usize] = true);
        }
    }
    for (id, block) in blocks {
        let (binding, count) = (&mut shader.globals[*id].decorations.binding, block.bindings.len());
        if binding.is_none() {
            let first = taken.windows(count).position(|run| !run.contains(&true));
            let first =
                first.ok_or_else(|| LinkError::TooManyBlocks(block.name.clone(), MAX_BLOCKS))?;
            taken[first..first + count].fill(true);
            *binding = Some(first as u32);
            block.bindings = (first as u32..).take(count).collect();
        }
    }
    Ok(())
}

/// Describes the blocks of one kind, and records the offsets of their members in the shader.
fn lay_out(
    shader: &mut Shader,
    storage: Storage,
    limit: u32,
    names: &mut Names,
) -> Result<Vec<(GlobalId, Block)>, LinkError> {
    let (types, globals) = (&shader.types, &mut shader.globals);
    let is_chosen = |global: &Global| global.storage == storage && global.block.is_some();
    let ids: Vec<_> = globals.handles().filter(|&id| is_chosen(&globals[id])).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let (layouts, is_opengl) = (Layouts::new(types), shader.environment == Environment::OpenGl);
    let most = if is_opengl { MAX_BLOCKS } else { MAX_VULKAN_BLOCKS };
    let (mut blocks, mut total) = (Vec::new(), 0_u32);
    for id in ids {
        let global = &globals[id];
        let Some(declared) = Declared::new(types, &layouts, global) else { continue };
        let (name, size) = (declared.block.name.clone(), layouts.block_size(&declared.fields));
        let Decorations { set, binding: first_binding, .. } = global.decorations;
        total = total.saturating_add(declared.count);
        let end = first_binding.unwrap_or(0).saturating_add(declared.count);
        if total > most || (is_opengl && end > most) {
            return Err(LinkError::TooManyBlocks(name, most));
        }
        if size > limit {
            return Err(LinkError::BlockTooLarge { block: name, limit });
        }
        declared.check_offsets(is_opengl)?;
        let binding = |element| match first_binding {
            _ if !is_opengl => first_binding,
            Some(first) => Some(first + element),
            None => Some(0),
        };
        let bindings = (0..declared.count).filter_map(binding).collect();
        let (push_constant, members) = (is_pushed(&global.decorations), declared.flatten(names)?);
        let run_time_sized = dimensions(types, global.ty).1.contains(&None);
        blocks.push((
            id,
            Block { name, set, push_constant, bindings, run_time_sized, size, members },
        ));
        let fields = declared.fields;
        let members = globals[id].block.iter_mut().flat_map(|block| &mut block.members);
        for (decorations, field) in members.zip(fields) {
            decorations.offset = Some(field.offset);
        }
    }
    Ok(blocks)
}

/// One declaration of a block or of an array of blocks.
struct Declared<'a> {
    types: &'a Types,
    layouts: &'a Layouts<'a>,
    global: &'a Global,
    block: &'a InterfaceBlock,
    /// The number of blocks.
    count: u32,
    members: &'a [Member],
    fields: Vec<Field>,
}

impl<'a> Declared<'a> {
    fn new(types: &'a Types, layouts: &'a Layouts<'a>, global: &'a Global) -> Option<Self> {
        let block = global.block.as_ref()?;
        let lengths = dimensions(types, global.ty).1.into_iter().flatten();
        let count = lengths.fold(1_u32, |count, length| count.saturating_mul(length.max(1)));
        let (members, fields) = (members(types, global.ty), layouts.members(global));
        Some(Self { types, layouts, global, block, count, members, fields })
    }

    /// Offsets must rise if the block `is_ordered`.
    fn check_offsets(&self, is_ordered: bool) -> Result<(), LinkError> {
        let name = |index: usize| self.members[index].name.clone();
        for (index, (&field, decorations)) in
            self.fields.iter().zip(&self.block.members).enumerate()
        {
            let Some(offset) = decorations.offset else { continue };
            let alignment = self.layouts.base_alignment(field);
            if offset % alignment != 0 {
                return Err(LinkError::MisalignedOffset { member: name(index), alignment });
            }
            if is_ordered && index > 0 && offset < self.layouts.end(self.fields[index - 1]) {
                return Err(LinkError::Overlap(name(index), name(index - 1), "bytes"));
            }
        }
        Ok(())
    }

    fn flatten(&self, names: &mut Names) -> Result<Vec<BlockMember>, LinkError> {
        let prefix = if self.global.name.is_empty() { ["", ""] } else { [&self.block.name, "."] };
        let mut flattened = Vec::with_capacity(self.members.len());
        for (member, &top) in self.members.iter().zip(&self.fields) {
            let top_level_array = self.array(top);
            let abridged =
                self.global.storage != Storage::UniformBlock && top_level_array.is_some();
            let part = |field: Field, index| {
                // A layout has any element of a specialised array; the default length ends the list.
                declaration::part(self.types, field.ty, index)?;
                self.layouts
                    .part(field, index)
                    .filter(|_| index == 0 || !(abridged && field == top))
            };
            let parts =
                names.flatten(self.types, &[prefix[0], prefix[1], &member.name], top, part)?;
            flattened.extend(parts.into_iter().filter_map(|(name, whole)| {
                let array = self.array(whole);
                let element = array.and(self.layouts.part(whole, 0)).unwrap_or(whole);
                Some(BlockMember {
                    name,
                    ty: as_numeric(self.types, element.ty)?,
                    offset: whole.offset,
                    array,
                    top_level_array,
                    matrix_stride: element.matrix_stride(),
                    row_major: element.matrix_stride().is_some() && element.is_row_major(),
                })
            }));
        }
        Ok(flattened)
    }

    fn array(&self, field: Field) -> Option<ArrayLayout> {
        let (_, length) = as_array(self.types, field.ty)?;
        Some(ArrayLayout { length, stride: self.layouts.stride(field)? })
    }
}
