//! Memory that the stages of a graphics program write.
//!
//! Each vertex, primitive or pixel has its own element of a result. A vertex or a primitive may be
//! shaded twice, so those stages never read what they write, and their atomic functions do nothing
//! the second time. A helper invocation reads another pixel's element, so what a fragment reads back
//! goes only into its checksum. No depths are tested where fragments write.

use super::Builder;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{BlockKind, ExprId, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::types::Type;
use crate::version::Since;

/// The probed scalars that one stage may have.
const MAX_STORED_SCALARS: u32 = 110;

/// The results of a stage that writes memory.
pub(super) struct Stores {
    /// The index of the invocation's own element, and how many there are.
    pub(super) slot: VariableId,
    pub(super) count: u8,
    results: Vec<VariableId>,
}

impl Builder<'_, '_> {
    /// Whether `stage` of this program writes memory.
    pub(super) fn has_stores(&self, stage: Stage) -> bool {
        let is_fragment = stage == Stage::Fragment;
        self.allows(Since::STORAGE)
            && self.has(if is_fragment {
                Ingredient::FragmentStores
            } else {
                Ingredient::VertexStores
            })
    }

    /// Whether the current stage has storage buffers and images. OpenGL does not promise them to
    /// every stage, so there only one that writes asks for them.
    pub(super) fn has_storage(&self) -> bool {
        self.stage == Stage::Compute
            || self.invocation.is_some() && self.is_vulkan()
            || self.stores.is_some()
    }

    /// Lets the stage write memory, starting with its checksum. `index` is below `count`, and no two
    /// invocations that may write have the same. Returns the statement that has to come first.
    pub(super) fn begin_stores(&mut self, index: ExprId, count: u8) -> Statement {
        if self.is_vulkan() {
            self.program.need(DeviceNeed::Feature(match self.stage {
                Stage::Fragment => "fragmentStoresAndAtomics",
                _ => "vertexPipelineStoresAndAtomics",
            }));
        }
        let slot = self.named_variable("slot", Type::INT, Storage::Plain, Facts::bounded(count));
        self.program.globals.push(slot);
        self.stores = Some(Stores { slot, count, results: Vec::new() });
        let result = self.own_result(Type::INT, slot, count);
        self.program.precisions.keep_high(result);
        let (target, checksum) = (self.read(result), self.program.name(self.checksum));
        self.ending.push(self.program.assign(None, target, checksum));
        self.set(slot, index)
    }

    fn own_result(&mut self, ty: Type, slot: VariableId, count: u8) -> VariableId {
        let facts = Facts { is_writable: true, ..Facts::default() };
        let result = self.member(BlockKind::Results, "r", ty.array(count), facts);
        self.facts_mut(result).owner = Some(slot);
        result
    }

    /// A result that may be written here: a new one of type `ty`, or an earlier one that `fits`.
    fn stored_result(&mut self, ty: Type, fits: fn(Type) -> bool) -> Option<VariableId> {
        let Stores { slot, count, ref results } = *self.stores.as_ref()?;
        let scalars = |ty| self.program.types.scalar_count(ty);
        let used: u32 = results.iter().map(|&id| scalars(self.program[id].ty)).sum();
        let has_room = used + scalars(ty) * u32::from(count) <= MAX_STORED_SCALARS;
        let mut earlier = results.clone();
        earlier.retain(|&id| self.may_write(id) && fits(self.value_type(id)));
        let may_be_new = has_room && self.may_be_result(ty) && self.may_be_stored(ty);
        if !may_be_new || !earlier.is_empty() && self.choices.one_in(2) {
            return self.choices.pick_recent(&earlier);
        }
        let result = self.own_result(ty, slot, count);
        self.stores.as_mut()?.results.push(result);
        Some(result)
    }

    /// A store or an atomic function. It counts as a change of the checksum, as `discard` does, so
    /// that the two are never in unordered operands.
    pub(super) fn memory_statement(&mut self, depth: u8, out: &mut Vec<Statement>) {
        if self.stores.is_none() || !self.may_write(self.checksum) {
            return;
        }
        let is_fragment = self.stage == Stage::Fragment;
        let has_atomics = self.permits(Ingredient::AtomicStatement);
        match self.choices.below(7) {
            3 if has_atomics && is_fragment => out.extend(self.own_atomic_statement(depth)),
            3 | 4 if has_atomics => out.extend(self.contended_atomic()),
            5 | 6 if is_fragment && !self.is_es() && self.permits(Ingredient::ImageStore) => {
                self.image_write(out)
            }
            _ => self.own_store(depth, out),
        }
        self.note_write(self.checksum);
    }

    fn own_store(&mut self, depth: u8, out: &mut Vec<Statement>) {
        let ty = self.any_type();
        let Some(result) = self.stored_result(ty, |_| true) else { return };
        let whole = self.value_type(result);
        let ty = if self.choices.one_in(3) { self.part_type(whole) } else { whole };
        // Nothing else may take it for a variable that it can change.
        let last_target = self.frame.last_target;
        let place = self.place_in(result, ty);
        self.frame.last_target = last_target;
        if self.stage != Stage::Fragment {
            let value = self.converted(ty, depth);
            self.note_write(result);
            return out.push(Statement::Expression(self.program.assign(
                None,
                place.expression,
                value,
            )));
        }
        out.push(Statement::Expression(self.update(place, depth)));
        if self.choices.one_in(3) {
            self.sequence_point();
            let value = self.read(result);
            self.digest_some(value, out);
        }
    }

    /// Its result is dropped, since that of a helper invocation is undefined.
    fn own_atomic_statement(&mut self, depth: u8) -> Option<Statement> {
        let ty = self.integer_type();
        let result = self.stored_result(ty, |ty| ty == Type::INT || ty == Type::UINT)?;
        let ty = self.value_type(result);
        let mut operands = vec![self.read(result)];
        let name = match self.choices.below(4) {
            0 => "atomicExchange",
            1 => {
                operands.push(self.small_of(ty, 2));
                "atomicCompSwap"
            }
            _ => self.commutative_atomic(ty),
        };
        operands.push(self.expression(ty, depth));
        Some(Statement::Expression(self.atomic(name, result, operands)))
    }
}
