//! Puts inputs and results into [pools](crate::pool), and indexes arrays of descriptors.
//!
//! A member of a pool is one variable to the rest of the builder, and each access picks a copy anew.
//! That is free of races for any pick, since every copy has an element for each invocation. Two
//! accesses may so meet in one place in a way that no compiler can rule out.

use super::places::Use;
use super::scope::Facts;
use super::{Builder, Mode};
use crate::Stage;
use crate::ast::{Binary, Block, BlockKind, ExprId, Op, Statement, Storage, VariableId};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::pool::{Pool, Reach};
use crate::scalar::Value;
use crate::types::Type;

/// Of one input, in all copies together.
const MAX_INPUT_SCALARS: u32 = 32;
/// Of one pool of results, unless that leaves each invocation fewer than `MIN_SCALARS_OF_EACH`.
const MAX_RESULT_SCALARS: u32 = 160;
const MIN_SCALARS_OF_EACH: u32 = 4;

impl Builder<'_, '_> {
    pub(super) fn declare_pools(&mut self) {
        let is_compute = self.stage == Stage::Compute;
        // Amber cannot run a script with addresses, so those stay few.
        if self.has(Ingredient::BufferReference) && !self.choices.one_in(3) {
            let draw = if is_compute { self.choices.below(3) } else { 0 };
            if draw != 1 {
                self.declare_nodes(BlockKind::Inputs);
            }
            if draw != 0 {
                self.declare_nodes(BlockKind::Results);
            }
        }
        if self.has(Ingredient::DescriptorArray) {
            let is_uniform = self.permits(Ingredient::UniformBlock) && self.choices.one_in(2);
            let inputs = if is_uniform { BlockKind::Uniform } else { BlockKind::Inputs };
            for kind in [inputs].into_iter().chain(is_compute.then_some(BlockKind::Results)) {
                let block = self.pooled_block(kind, "Bank");
                self.program.blocks[usize::from(block)].instance = Some(format!("bank{block}"));
                let is_unsized = self.has(Ingredient::NonUniformIndex) && self.choices.one_in(2);
                self.program.pools.push(Pool { block, reach: Reach::Descriptors { is_unsized } });
            }
        }
    }

    /// A new block with several copies.
    pub(super) fn pooled_block(&mut self, kind: BlockKind, prefix: &str) -> u8 {
        let index = self.program.blocks.len() as u8;
        let (most, qualifiers): (_, &[_]) = match kind {
            BlockKind::Results => (3, &["", "", "", "coherent "]),
            _ if self.stage != Stage::Compute => (4, &["readonly "]),
            _ => (4, &["", "readonly ", "readonly restrict "]),
        };
        let block = Block {
            kind,
            name: format!("{prefix}{index}"),
            instance: None,
            slot: None,
            packing: self.packing(kind),
            is_row_major: self.chance(Ingredient::RowMajor),
            qualifier: self.choices.pick(qualifiers),
            members: Vec::new(),
            count: self.choices.within(2..=most),
            align: None,
        };
        self.program.blocks.push(block);
        index
    }

    /// Mostly one of the pools of results, or of inputs, if there is any.
    pub(super) fn some_pool(&mut self, has_results: bool) -> Option<u8> {
        let mut blocks: Vec<_> = self.program.pools.iter().map(|pool| pool.block).collect();
        let kind = |block: u8| self.program.blocks[usize::from(block)].kind;
        blocks.retain(|&block| (kind(block) == BlockKind::Results) == has_results);
        self.choices.pick_any(&blocks).filter(|_| !self.choices.one_in(3))
    }

    pub(super) fn copies(&self, block: u8) -> u8 {
        self.program.blocks[usize::from(block)].count
    }

    /// A new input in a pool, with other `values` in each copy.
    pub(super) fn pooled_input(
        &mut self,
        ty: Type,
        facts: Facts,
        values: &impl Fn(&mut Self, Type) -> Vec<Value>,
    ) -> Option<VariableId> {
        let block = self.some_pool(false)?;
        if self.program.types.scalar_count(ty) * u32::from(self.copies(block)) > MAX_INPUT_SCALARS {
            return None;
        }
        let input = self.member_of(block, "in", ty, facts);
        self.program[input].contents =
            (0..self.copies(block)).flat_map(|_| values(self, ty)).collect();
        Some(input)
    }

    /// A new result of each invocation in a pool.
    pub(super) fn pooled_result(&mut self, ty: Type) -> Option<VariableId> {
        let block = self.some_pool(true)?;
        let (types, invocations) = (&self.program.types, u32::from(self.invocations));
        let members = self.program.blocks[usize::from(block)].members.iter();
        let used: u32 = members.map(|&id| types.scalar_count(self.program[id].ty)).sum();
        let wanted = (used + types.scalar_count(ty) * invocations) * u32::from(self.copies(block));
        let facts = Facts { is_writable: true, owner: self.invocation, ..Facts::default() };
        (wanted <= MAX_RESULT_SCALARS.max(MIN_SCALARS_OF_EACH * invocations + 16))
            .then(|| self.member_of(block, "r", ty, facts))
    }

    /// The name of a variable, which for a member of a pool comes after a pick of one copy.
    pub(super) fn path_to(&mut self, variable: VariableId) -> ExprId {
        let name = self.program.name(variable);
        let Storage::Member { block, .. } = self.program[variable].storage else { return name };
        let copy = match self.program.reach(block.into()) {
            None => return name,
            Some(Reach::Addresses(_)) => self.in_mode(Mode::Pure, |builder| builder.node(block, 1)),
            Some(Reach::Descriptors { .. }) => self.descriptor_index(block),
        };
        self.program.add(Op::Pooled, self.program[variable].ty, vec![copy, name])
    }

    /// An integer that is surely below `count`, and that may differ between invocations.
    pub(super) fn any_below(&mut self, count: u8) -> ExprId {
        if self.stage == Stage::Compute && self.invocations > 1 && self.choices.one_in(2) {
            return self.scatter(count);
        }
        let any = self.nested(|builder| {
            let varying =
                builder.varying().filter(|&it| builder.may_read(it) && builder.choices.one_in(2));
            let ty = builder.integer_type();
            Some(match varying {
                Some(variable) => builder.read(variable),
                None => builder.in_mode(Mode::Pure, |builder| builder.leaf(ty)),
            })
        });
        match any.filter(|&it| !self.program[it].is_constant) {
            Some(any) => self.program.below(any, count),
            None => self.program.number(Type::INT, self.choices.below(count.into())),
        }
    }

    fn descriptor_index(&mut self, block: u8) -> ExprId {
        let count = self.copies(block);
        if self.choices.one_in(5) {
            return self.program.number(Type::INT, self.choices.below(count.into()));
        }
        self.need_dynamic_indexing(block.into());
        if self.chance(Ingredient::NonUniformIndex) {
            self.use_descriptor_indexing();
            let index = self.any_below(count);
            let qualified =
                self.program.add(Op::Named("nonuniformEXT"), self.program[index].ty, vec![index]);
            // An operator hands the qualifier on.
            return match self.choices.one_in(4) {
                true => self.program.with_number(Binary::Remainder, qualified, count),
                false => qualified,
            };
        }
        let anchor = self.read(ANCHOR);
        let shifted = self.program.with_number(Binary::Add, anchor, self.choices.below(4));
        self.program.with_number(Binary::Remainder, shifted, count)
    }

    pub(super) fn need_dynamic_indexing(&mut self, block: usize) {
        self.program.need(DeviceNeed::Feature(match self.program.blocks[block].kind {
            BlockKind::Uniform => "shaderUniformBufferArrayDynamicIndexing",
            _ => "shaderStorageBufferArrayDynamicIndexing",
        }));
    }

    fn use_descriptor_indexing(&mut self) {
        self.program.enable("GL_EXT_nonuniform_qualifier");
        self.program.need(DeviceNeed::Extension("VK_EXT_descriptor_indexing"));
    }

    /// Reads a member of a pool, or changes one. Other statements do so only by chance.
    pub(super) fn pool_access(&mut self, out: &mut Vec<Statement>) {
        self.sequence_point();
        let ty = self.fresh_type();
        if self.choices.one_in(3) {
            self.input(ty);
        } else if self.choices.one_in(2) {
            self.open_result(ty);
        }
        let members = self.visible(|id, _| {
            matches!(self.program[id].storage, Storage::Member { block, .. } if self.program.reach(block.into()).is_some())
                && self.may_read(id)
        });
        let Some(member) = self.choices.pick_recent(&members) else { return };
        let ty = self.part_type(self.value_type(member));
        if self.may_write(member) {
            let place = self.place_in(member, ty);
            out.push(Statement::Expression(self.update(place, 2)));
            self.sequence_point();
        }
        let whole = self.read(member);
        let value = self.select(whole, ty, Use::Read);
        self.keep(Some(value), out);
    }

    /// Completes the declaration of a block that has all its members, if it is a pool.
    pub(super) fn finish_pool(&mut self, block: usize) {
        match self.program.reach(block) {
            Some(Reach::Descriptors { is_unsized: true }) => self.use_descriptor_indexing(),
            Some(Reach::Addresses(_)) => self.finish_nodes(block),
            _ => {}
        }
    }
}
