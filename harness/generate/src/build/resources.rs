//! Blocks, and the inputs in them and in default-block uniforms.

use super::Builder;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{Block, BlockKind, SizeStyle, Statement, Storage, VariableId};
use crate::block_layout::{BlockLayout, Packing};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};
use crate::version::Since;

/// Every program has these blocks, in this order, and prints those that got a member. Only Vulkan
/// has the last.
const BLOCKS: [(BlockKind, &str, &str); 4] = [
    (BlockKind::Results, "Results", "results"),
    (BlockKind::Inputs, "Inputs", "inputs"),
    (BlockKind::Uniform, "Settings", "settings"),
    (BlockKind::PushConstants, "Pushed", "pushed"),
];
/// What every device has.
pub(super) const MAX_PUSH_BYTES: u32 = 128;
/// No input is added once there are this many scalars, each of which is a line of the test.
const MAX_INPUT_SCALARS: usize = 120;
/// Each graphics stage may add this many vectors to the default block. OpenGL 2.0 promises 16.
const UNIFORM_VECTORS_PER_STAGE: u32 = 8;

impl Builder<'_, '_> {
    pub(super) fn declare_resources(&mut self) {
        for (kind, name, instance) in BLOCKS.into_iter().take(3 + usize::from(self.is_vulkan())) {
            let qualifiers = match kind {
                BlockKind::Results if !self.has(Ingredient::QualifiedResults) => [""; 7],
                BlockKind::Results => ["", "", "", "", "coherent ", "restrict ", "volatile "],
                // A device may forbid these stages any buffer that they could write.
                _ if self.stage != Stage::Compute && self.is_vulkan() => ["readonly "; 7],
                _ => ["", "", "", "readonly ", "readonly ", "restrict ", "readonly restrict "],
            };
            let block = Block {
                kind,
                name: name.to_owned(),
                instance: (self.allows(Since::BLOCK_INSTANCES) && self.choices.one_in(5))
                    .then(|| instance.to_owned()),
                slot: None,
                packing: self.packing(kind),
                is_row_major: self.chance(Ingredient::RowMajor),
                qualifier: self.choices.pick(&qualifiers),
                members: Vec::new(),
                count: 1,
                align: None,
            };
            self.program.blocks.push(block);
        }
        if self.stage != Stage::Compute {
            let value =
                |builder: &mut Self, _| vec![Value::Int(builder.choices.within(1..=3).into())];
            self.any_input(Type::INT, Facts::bounded(4), value);
            return;
        }
        let anchor = self.member(BlockKind::Inputs, "in", Type::INT, Facts::bounded(4));
        self.program[anchor].contents = vec![Value::Int(self.choices.within(1..=3).into())];
        self.globals.push(anchor);
        self.declare_invocation_variables();
        self.specialize_local_size();
        self.declare_checksum();
        if self.chance(Ingredient::RunTimeArray) {
            let element = self.fresh_type();
            let element = if self.may_be_stored(element) { element } else { Type::INT };
            let ty = self.as_element(element).array(self.choices.within(2..=4));
            let tail = self.member(BlockKind::Inputs, "tail", ty, Facts::default());
            self.program[tail].size_style = SizeStyle::Implicit;
            self.program[tail].contents = self.values(ty);
            self.globals.push(tail);
        }
    }

    pub(super) fn packing(&mut self, kind: BlockKind) -> Packing {
        match kind {
            _ if self.happens(Ingredient::ScalarLayout) => Packing::Scalar,
            BlockKind::Uniform if self.happens(Ingredient::Std430Uniform) => Packing::Std430,
            BlockKind::Uniform => Packing::Std140,
            _ if self.choices.one_in(3) => Packing::Std140,
            _ => Packing::Std430,
        }
    }

    /// Whether there is room for it however it is laid out, if it gets a layout of its own.
    pub(super) fn fits_push_constants(&self, ty: Type) -> bool {
        let index = BlockKind::PushConstants as usize;
        let Some(block) = self.program.blocks.get(index).filter(|_| self.is_vulkan()) else {
            return false;
        };
        let end = block.members.iter().fold(0, |end, &id| self.program.place(block, id, end).end);
        [false, true].into_iter().all(|is_row_major| {
            let layout =
                BlockLayout { types: &self.program.types, packing: block.packing, is_row_major };
            layout.start(ty, end, None, None) + layout.extent(ty).size <= MAX_PUSH_BYTES
        })
    }

    fn fits_default_block(&self, ty: Type) -> bool {
        let program = &self.program;
        let uniforms =
            program.globals.iter().filter(|&&id| program[id].storage == Storage::Uniform);
        let used = || uniforms.map(|&id| program.types.locations(program[id].ty)).sum::<u32>();
        self.stage == Stage::Compute
            || used() + program.types.locations(ty)
                <= UNIFORM_VECTORS_PER_STAGE * (program.stages.len() as u32 + 1)
    }

    pub(super) fn has_room_for_input(&self, ty: Type) -> bool {
        self.is_vulkan() || self.has(Ingredient::UniformBlock) || self.fits_default_block(ty)
    }

    /// A new member, last but for a run-time array. With an owner, it is an array of
    /// `ty` with an element for each value of that.
    pub(super) fn member(
        &mut self,
        kind: BlockKind,
        prefix: &str,
        ty: Type,
        facts: Facts,
    ) -> VariableId {
        self.member_of(kind as u8, prefix, ty, facts)
    }

    /// Likewise in the block at this index.
    pub(super) fn member_of(
        &mut self,
        block: u8,
        prefix: &str,
        ty: Type,
        facts: Facts,
    ) -> VariableId {
        let has_own_layout = self.program.types.has_matrix(ty) && self.chance(Ingredient::RowMajor);
        let is_row_major = has_own_layout.then(|| self.choices.one_in(2));
        let ty = ty.array_if(facts.owner.and_then(|owner| self.facts(owner).below));
        let member = self.variable(prefix, ty, Storage::Member { block, is_row_major }, facts);
        let members = &self.program.blocks[usize::from(block)].members;
        let position =
            members.iter().take_while(|&&id| !self.program[id].is_run_time_array()).count();
        self.program.blocks[usize::from(block)].members.insert(position, member);
        member
    }

    /// A new input that contains a value of type `ty`, if there is room for one.
    pub(super) fn input(&mut self, ty: Type) -> Option<VariableId> {
        let ty = self.input_type(ty)?;
        Some(self.any_input(ty, Facts::default(), Self::values))
    }

    /// Likewise, but a member of a block that no expression can pick.
    pub(super) fn input_in_block(&mut self, ty: Type) -> Option<VariableId> {
        let ty = self.input_type(ty)?;
        Some(self.stored_input(ty, Facts::default(), Self::values))
    }

    /// `ty` or an array of it.
    fn input_type(&mut self, ty: Type) -> Option<Type> {
        let scalars: usize =
            self.program.variables.iter().map(|variable| variable.contents.len()).sum();
        if scalars >= MAX_INPUT_SCALARS
            || !self.may_be_stored(ty)
            || ty.scalar() == Some(Scalar::BOOL) && !self.has(Ingredient::BoolInBlock)
        {
            return None;
        }
        let ty = if self.has(Ingredient::Array) && self.choices.one_in(6) {
            self.array_of(ty)
        } else {
            ty
        };
        self.has_room_for_input(ty).then_some(ty)
    }

    /// A new input in `0..limit`.
    pub(super) fn small_input(&mut self, limit: u8) -> VariableId {
        let scalar = self.int_or_uint();
        self.any_input(scalar.into(), Facts::bounded(limit), |builder, ty| {
            let count = builder.program.types.scalar_count(ty);
            (0..count)
                .map(|_| Value::wrapping(scalar, builder.choices.below(limit.into())))
                .collect()
        })
    }

    fn any_input(
        &mut self,
        ty: Type,
        facts: Facts,
        values: impl Fn(&mut Self, Type) -> Vec<Value>,
    ) -> VariableId {
        // The first input is the anchor of guards, which must not be a constant of any kind.
        let may_specialize = ty.basic().is_some_and(Basic::is_scalar) && !self.facts.is_empty();
        if may_specialize && self.happens(Ingredient::SpecConstant) {
            return self.specialization_constant(ty, facts, values);
        }
        let input = self.stored_input(ty, facts, values);
        self.globals.push(input);
        input
    }

    fn stored_input(
        &mut self,
        ty: Type,
        mut facts: Facts,
        values: impl Fn(&mut Self, Type) -> Vec<Value>,
    ) -> VariableId {
        if let Some(input) = self.pooled_input(ty, facts, &values) {
            return input;
        }
        let scalars = self.program.types.scalar_count(ty);
        // In a program with a uniform block, piglit's runner drops the last index from the name of
        // a default-block uniform, so it cannot set the elements of an array.
        let is_settable = !self.has(Ingredient::UniformBlock) || !self.program.types.has_array(ty);
        let may_initialize = self.allows(Since::UNIFORM_INITIALIZERS);
        let can_be_echoed = self.stage != Stage::Compute || self.may_be_result(ty);
        let sources = [
            (Ingredient::StorageInput, self.has_storage()),
            (Ingredient::UniformBlock, true),
            (
                Ingredient::DefaultUniform,
                scalars <= 9
                    && can_be_echoed
                    && (is_settable || may_initialize)
                    && self.fits_default_block(ty),
            ),
            (Ingredient::PushConstant, self.fits_push_constants(ty)),
        ];
        let last_resort =
            if self.is_vulkan() { Ingredient::UniformBlock } else { Ingredient::DefaultUniform };
        let source = self.choose(&sources).or(Some(last_resort));
        let owner = self.lot.or(self.invocation);
        let copies = owner.and_then(|it| self.facts(it).below).unwrap_or(1);
        let may_diverge =
            !matches!(source, Some(Ingredient::DefaultUniform | Ingredient::PushConstant))
                && scalars * u32::from(copies) <= 24
                && self.may_be_element(ty);
        facts.owner = owner.filter(|_| may_diverge && self.chance(Ingredient::Divergence));
        let input = match source {
            Some(Ingredient::UniformBlock) => self.member(BlockKind::Uniform, "u", ty, facts),
            Some(Ingredient::PushConstant) => {
                self.member(BlockKind::PushConstants, "pc", ty, facts)
            }
            Some(Ingredient::DefaultUniform) => self.variable("u", ty, Storage::Uniform, facts),
            _ => self.member(BlockKind::Inputs, "in", ty, facts),
        };
        let contents = values(self, self.program[input].ty);
        if source == Some(Ingredient::DefaultUniform) {
            self.program.globals.push(input);
        }
        if source == Some(Ingredient::DefaultUniform)
            && may_initialize
            && (!is_settable || self.choices.one_in(2))
        {
            self.program[input].initializer =
                Some(self.program.constant(ty, &mut contents.into_iter()));
        } else {
            self.program[input].contents = contents;
        }
        input
    }

    /// Copies to the results each default-block uniform that the test sets: setting one that the
    /// driver has optimised away is an error.
    pub(super) fn echo_uniforms(&mut self) -> Vec<Statement> {
        let mut uniforms = self.program.globals.clone();
        uniforms.retain(|&id| !self.program[id].contents.is_empty() && !self.is_vulkan());
        let echo = |uniform: VariableId| {
            let result = self.result(self.program[uniform].ty);
            let (target, value) = (self.read(result), self.read(uniform));
            Statement::Expression(self.program.assign(None, target, value))
        };
        uniforms.into_iter().map(echo).collect()
    }
}
