//! The types that `layout(buffer_reference)` declares.

use rustc_hash::FxHashMap;
use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident, QualifierWord as Word};
use shakedown_typed_tree::{Referent, Struct, StructId, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::WrittenQualifiers;
use crate::declarations::scope::Meaning;
use crate::types::facts::TypeFacts;

const DEFAULT_ALIGNMENT: u32 = 16;

/// The blocks that are announced and not yet defined, each with the first use of its name.
#[derive(Default)]
pub(crate) struct References(FxHashMap<StructId, Option<Span>>);

impl Checker<'_> {
    /// `layout(buffer_reference) buffer Name;`
    pub(crate) fn announce_references(
        &mut self,
        written: &WrittenQualifiers,
        names: syntax::List<Ident>,
    ) -> Checked<()> {
        let announced = self.check_each(&self.tree[names], |checker, name| {
            let is_buffer = written.storage == Some(Word::Buffer);
            checker.ensure(is_buffer, name.span, "`buffer_reference` is only for buffer blocks")?;
            checker.ensure(
                checker.scopes.is_global(),
                name.span,
                "a block must be at global scope",
            )?;
            checker.reference_named(name)
        });
        announced.map(drop)
    }

    /// The block of the reference type `name`, which is announced if it is new.
    fn reference_named(&mut self, name: Ident) -> Checked<StructId> {
        if let Some(Meaning::Struct(ty)) = self.scopes.meaning(name.symbol)
            && let Type::Reference(block) = self.unit[ty]
        {
            return Ok(block);
        }
        let empty =
            Struct { name: Some(name.symbol), is_block: true, fields: Vec::new(), referent: None };
        let block = self.unit.types.structs.push(empty);
        let ty = self.intern(Type::Reference(block), TypeFacts::REFERENCE, name.span)?;
        self.declare(name, Meaning::Struct(ty))?;
        self.references.0.insert(block, None);
        Ok(block)
    }

    /// Gives the reference type `name` its block.
    pub(super) fn define_reference(
        &mut self,
        name: Ident,
        written: &WrittenQualifiers,
        body: Checked<Struct>,
    ) -> Checked<()> {
        let span = name.span;
        let block = self.reference_named(name)?;
        if self.references.0.remove(&block).is_none() {
            let name = self.unit.name(name.symbol);
            return self.fail(span, format!("there is already a block named `{name}`"));
        }
        let defined = body.and_then(|body| {
            self.unit.types.structs[block] = body;
            self.complete_struct(block, span)
        });
        let ty = defined.inspect_err(|_| self.scopes.invalidate(name))?;
        self.blocks.buffers.insert(block);
        let alignment = written.reference_align.unwrap_or(DEFAULT_ALIGNMENT);
        let mut qualifiers = written.qualifiers;
        // These are about the instance, if there is one.
        (qualifiers.layout.set, qualifiers.layout.binding) = (None, None);
        self.unit.types.structs[block].referent =
            Some(Referent { ty, span, qualifiers, alignment });
        let is_aligned = u64::from(alignment) >= self.facts(ty).packed_alignment;
        self.expect(
            is_aligned,
            span,
            "`buffer_reference_align` is less than a component of this block",
        )
    }

    /// Notes that the source names the type `ty` at `span`.
    pub(crate) fn note_type_use(&mut self, ty: TypeId, span: Span) {
        if let Type::Reference(block) = self.unit[ty]
            && let Some(first) = self.references.0.get_mut(&block)
        {
            first.get_or_insert(span);
        }
    }

    /// Refuses the use of a reference type whose block is never defined.
    pub(crate) fn require_referents(&mut self) {
        if self.references.0.is_empty() {
            return;
        }
        // A constructor names its type without a specifier.
        for id in self.unit.exprs.ids() {
            self.note_type_use(self.unit[id].ty, self.unit[id].span);
        }
        for &span in self.references.0.values().flatten() {
            self.diagnostics.error(span, "the block of this buffer reference is never defined");
        }
    }
}
