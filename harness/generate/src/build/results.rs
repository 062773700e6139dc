//! Gets computed values to where the test can probe them.
//!
//! Integers are mixed into a checksum, which keeps every pass of a loop. Other values get a member
//! of the results block, since floats are known only within bounds. A graphics stage has no such
//! block, and digests them too.

use super::Builder;
use super::places::Use;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{Binary, BlockKind, ExprId, SizeStyle, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::Type;

/// Past this many probed scalars, of all invocations together, only single scalars are added.
const MAX_RESULT_SCALARS: u32 = 240;
/// In Vulkan, where workgroups are often large, each invocation has room for at least this many.
const MIN_SCALARS_OF_EACH: u32 = 6;

impl Builder<'_, '_> {
    pub(super) fn declare_checksum(&mut self) {
        let ty = self.word_type();
        self.checksum_result = self.result(ty);
        self.checksum = self.checksum_result;
        if !self.choices.one_in(4) {
            let facts = Facts { is_writable: true, ..Facts::default() };
            self.checksum = self.variable("", ty, Storage::Plain, facts);
            self.program[self.checksum].initializer = Some(self.program.number(ty, 1));
            self.program.globals.push(self.checksum);
        }
        self.program[self.checksum].name = "hash".to_owned();
    }

    /// What has to come before `main` ends.
    pub(super) fn store_checksum(&mut self) -> Vec<Statement> {
        if self.stage == Stage::Compute && self.checksum != self.checksum_result {
            let (target, value) = (self.read(self.checksum_result), self.read(self.checksum));
            return vec![Statement::Expression(self.program.assign(None, target, value))];
        }
        self.ending.iter().map(|&id| Statement::Expression(self.program.copy(id))).collect()
    }

    pub(super) fn checksum_type(&self) -> Type {
        self.value_type(self.checksum)
    }

    /// A new result of each invocation. It starts as zero.
    pub(super) fn result(&mut self, ty: Type) -> VariableId {
        let facts = Facts { is_writable: true, owner: self.invocation, ..Facts::default() };
        self.member(BlockKind::Results, "r", ty, facts)
    }

    /// With several invocations, a result is an array of its type.
    pub(super) fn may_be_result(&self, ty: Type) -> bool {
        self.invocation.is_none() || self.may_be_element(ty)
    }

    pub(super) fn has_room_for_result(&self, ty: Type) -> bool {
        let members = &self.program.blocks[BlockKind::Results as usize].members;
        let used: u32 =
            members.iter().map(|&id| self.program.types.scalar_count(self.program[id].ty)).sum();
        let invocations = u32::from(self.invocations);
        let least = if self.is_vulkan() { MIN_SCALARS_OF_EACH * invocations } else { 0 };
        used + self.program.types.scalar_count(ty) * invocations <= MAX_RESULT_SCALARS.max(least)
    }

    /// A new result that later statements may read and change.
    pub(super) fn open_result(&mut self, ty: Type) -> Option<VariableId> {
        let is_allowed = self.stage == Stage::Compute
            && !self.frame.is_pure
            && self.may_be_result(ty)
            && self.may_be_stored(ty);
        let pooled = is_allowed.then(|| self.pooled_result(ty))?;
        let result = pooled.or_else(|| self.has_room_for_result(ty).then(|| self.result(ty)))?;
        self.globals.push(result);
        Some(result)
    }

    /// The last result may take its size from the buffer.
    pub(super) fn finish_results(&mut self) {
        let members = &self.program.blocks[BlockKind::Results as usize].members;
        if let Some(&last) = members.last()
            && self.facts(last).owner.is_some()
            && self.chance(Ingredient::RunTimeArray)
        {
            self.program[last].size_style = SizeStyle::Implicit;
        }
    }

    /// Mixes an integer or a boolean into the checksum, unless an unordered operand uses that.
    pub(super) fn mix_in(&mut self, mut value: ExprId) -> Option<Statement> {
        if !self.may_write(self.checksum) {
            return None;
        }
        if self.stage != Stage::Compute {
            return Some(self.digest_scalar(value));
        }
        if self.program[value].ty.scalar()?.bits() == 64 {
            // The high half of the product is the sum of both halves.
            value = self.program.convert(value, Scalar::UINT64.into());
            value = self.program.with_number(Binary::Multiply, value, 4_294_967_297.0);
            value = self.program.with_number(Binary::ShiftRight, value, 32);
        }
        let (target, old) = (self.read(self.checksum), self.read(self.checksum));
        self.note_write(self.checksum);
        let scaled = self.program.with_number(Binary::Multiply, old, 31);
        let value = self.program.convert(value, self.checksum_type());
        let mixed = self.program.binary(Binary::Add, scaled, value);
        Some(Statement::Expression(self.program.assign(None, target, mixed)))
    }

    /// Mixes each component of a vector of integers or booleans into the checksum, if it fits there.
    fn mix_in_components(&mut self, value: ExprId) -> Option<Statement> {
        let basic = self.program[value].ty.basic();
        let basic = basic.filter(|it| !it.is_scalar() && !it.scalar.is_floating())?;
        let mixed = (0..basic.rows).map(|index| {
            self.sequence_point();
            let whole = self.program.copy(value);
            let component = self.program.part(whole, index);
            self.mix_in(component)
        });
        mixed.collect::<Option<_>>().map(Statement::Block)
    }

    /// Among many invocations, a result to add to once there is no room for another.
    fn result_to_share(&self, ty: Type) -> Option<VariableId> {
        let members = &self.program.blocks[BlockKind::Results as usize].members;
        let fits = |&id: &VariableId| {
            self.facts(id).owner == self.invocation
                && self.value_type(id) == ty
                && self.may_write(id)
        };
        let is_full = self.is_crowded() && !self.has_room_for_result(ty);
        members.iter().copied().rfind(fits).filter(|_| is_full)
    }

    /// Stores `value`, or a part of it if it is large.
    pub(super) fn observe(&mut self, mut value: ExprId) -> Option<Statement> {
        if self.frame.is_pure {
            return None;
        }
        let mut ty = self.program[value].ty;
        if self.is_crowded()
            && let Some(mixed) = self.mix_in_components(value)
        {
            return Some(mixed);
        }
        while !self.may_be_result(ty)
            || ty.basic().is_none() && !self.may_be_stored(ty)
            || self.program.types.scalar_count(ty) > 1 && !self.has_room_for_result(ty)
        {
            ty = self.choices.pick(&self.program.types.parts(ty));
        }
        value = self.select(value, ty, Use::Read);
        if let Some(basic) = ty.basic().filter(|it| it.scalar == Scalar::BOOL)
            && !self.has(Ingredient::BoolInBlock)
        {
            ty = basic.with_scalar(self.word_type().scalar()?).into();
            value = self.program.convert(value, ty);
        }
        if let Some(basic) = ty.basic().filter(|it| it.is_scalar() && !it.scalar.is_floating())
            // The stores of sized types are worth testing too.
            && !(basic.scalar.is_sized() && self.has_room_for_result(ty) && self.choices.one_in(3))
            && let Some(mixed) = self.mix_in(value)
        {
            return Some(mixed);
        }
        if let Some(basic) = ty.basic() {
            ty = self.storable(basic).into();
            value = self.program.convert(value, ty);
        }
        let is_number = ty.scalar().is_some_and(|scalar| scalar != Scalar::BOOL);
        let earlier = if is_number { self.result_to_share(ty) } else { None };
        let result = earlier.unwrap_or_else(|| self.result(ty));
        let target = self.read(result);
        self.note_write(result);
        let is_sum = earlier.is_some() || is_number && self.frame.flow.repeats > 1;
        let op = is_sum.then_some(Binary::Add);
        Some(Statement::Expression(self.program.assign(op, target, value)))
    }

    fn observe_unseen(&mut self, variables: &[VariableId], out: &mut Vec<Statement>) {
        for &variable in variables {
            self.sequence_point();
            let facts = self.facts_mut(variable);
            if std::mem::take(&mut facts.is_unseen) && !facts.holds_reference && !self.frame.is_pure
            {
                let value = self.read(variable);
                if self.stage == Stage::Compute {
                    out.extend(self.observe(value));
                } else if self.may_write(self.checksum) {
                    self.digest_some(value, out);
                }
            }
        }
    }

    /// Stores the variables of the innermost scope whose values have not gone anywhere.
    pub(super) fn observe_scope(&mut self, out: &mut Vec<Statement>) {
        let mut locals = self.frame.locals[self.frame.scope_start..].to_vec();
        locals.retain(|&id| !matches!(self.program[id].storage, Storage::Out | Storage::InOut));
        self.observe_unseen(&locals, out);
    }

    pub(super) fn observe_globals(&mut self, out: &mut Vec<Statement>) {
        let globals =
            self.visible(|id, facts| !facts.is_local && self.program[id].storage == Storage::Plain);
        self.observe_unseen(&globals, out);
        self.observe_images(out);
    }
}
