//! `coherent`, `readonly` and the other memory qualifiers.

use shakedown_syntax::Span;
use shakedown_typed_tree::{Memory, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};

const COHERENCE: Memory = Memory::COHERENT
    .union(Memory::DEVICE_COHERENT)
    .union(Memory::QUEUE_FAMILY_COHERENT)
    .union(Memory::WORKGROUP_COHERENT)
    .union(Memory::SUBGROUP_COHERENT)
    .union(Memory::SHADER_CALL_COHERENT);

impl Checker<'_> {
    /// Checks the memory qualifiers of one declaration against each other.
    pub(super) fn note_memory_qualifiers(&mut self, memory: Memory, span: Span) -> Checked<()> {
        self.has_writeonly |= memory.contains(Memory::WRITEONLY);
        let message = "only one of the `coherent` qualifiers may be given";
        self.ensure((memory & COHERENCE).bits().count_ones() <= 1, span, message)
    }

    /// Drops the memory qualifiers of `what`, on which they mean nothing.
    pub(crate) fn tolerate_memory_qualifiers(
        &mut self,
        written: &mut WrittenQualifiers,
        what: &str,
    ) -> Checked<()> {
        let Some(item) = written.find(QualifierSet::MEMORY) else { return Ok(()) };
        written.drop_memory(Memory::empty());
        self.tolerate(item.span, format!("`{}` is not allowed on {what}", item.text))
    }

    /// Like [`Self::tolerate_memory_qualifiers`], where `nonprivate` is allowed.
    pub(crate) fn tolerate_block_memory_qualifiers(
        &mut self,
        written: &mut WrittenQualifiers,
        what: &str,
    ) -> Checked<()> {
        if written.qualifiers.memory == Memory::NONPRIVATE {
            written.drop_memory(Memory::NONPRIVATE);
        }
        self.tolerate_memory_qualifiers(written, what)
    }

    /// A buffer reference may have memory qualifiers. Those of its block say what can be done
    /// through it, so it keeps only those that order its accesses.
    pub(crate) fn drop_reference_qualifiers(&self, written: &mut WrittenQualifiers, ty: TypeId) {
        if written.has(QualifierSet::MEMORY) && matches!(self.element_kind(ty), Type::Reference(_))
        {
            written.drop_memory(!(Memory::READONLY | Memory::WRITEONLY | Memory::RESTRICT));
        }
    }
}
