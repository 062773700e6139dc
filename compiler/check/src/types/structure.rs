//! Structs, and the members that blocks have too.

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_typed_tree::{Field, Qualifiers, Struct, StructId, Type, TypeId};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::QualifierSet;
use crate::types::facts::{Contents, TypeFacts};

impl Checker<'_> {
    pub(super) fn struct_definition(
        &mut self,
        name: Option<Ident>,
        members: syntax::List<syntax::Member>,
        span: Span,
    ) -> Checked<TypeId> {
        let members = self.check_each(&self.tree[members], Self::struct_member)?;
        let fields = members.into_iter().flatten().collect();
        self.add_struct(
            Struct { name: name.map(|name| name.symbol), is_block: false, fields, referent: None },
            span,
        )
    }

    fn struct_member(&mut self, member: syntax::Member) -> Checked<Vec<Field>> {
        let mut written = self.qualifiers(member.ty.qualifiers)?;
        let ty = if self.unit.version.number == 110 {
            self.specified_type(member.ty.specifier)?
        } else {
            self.existing_type(member.ty.specifier, "another struct")?
        };
        self.drop_reference_qualifiers(&mut written, ty);
        if let Some(item) = written.find(QualifierSet::PRECISE) {
            self.tolerate(item.span, "`precise` is not allowed on a member of a struct")?;
        }
        self.allow_only(
            &written,
            QualifierSet::PRECISION | QualifierSet::PRECISE,
            "a member of a struct",
        )?;
        let is_counter = self.element_kind(ty) == Type::AtomicCounter;
        self.ensure(!is_counter, member.span, "an atomic counter cannot be in a struct")?;
        // No variable can have such a struct, so it does no harm.
        if self.holds(ty, Contents::OPAQUE) && self.is_vulkan() {
            self.tolerate(member.span, "an opaque type in a struct is not available in Vulkan")?;
        }
        let fields = self.fields(member, ty, written.qualifiers, false)?;
        for field in &fields {
            let is_sized = !self.holds(field.ty, Contents::UNSIZED);
            self.ensure(is_sized, field.span, "an array in a struct needs a size")?;
        }
        Ok(fields)
    }

    /// The fields that one line of a struct or block declares.
    pub(crate) fn fields(
        &mut self,
        member: syntax::Member,
        ty: TypeId,
        mut qualifiers: Qualifiers,
        is_builtin: bool,
    ) -> Checked<Vec<Field>> {
        self.ensure(ty != TypeId::VOID, member.span, "a member cannot be `void`")?;
        qualifiers.precision = self.precision(qualifiers.precision, ty, member.span)?;
        let fields = self.check_each(&self.tree[member.declarators], |checker, declarator| {
            if !is_builtin {
                checker.refuse_reserved(declarator.name)?;
            }
            let ty = checker.with_sizes(ty, declarator.array)?;
            Ok(Field { name: declarator.name.symbol, span: declarator.name.span, ty, qualifiers })
        });
        Ok(fields?.into_vec())
    }

    /// Makes a new struct or block type.
    pub(crate) fn add_struct(&mut self, definition: Struct, span: Span) -> Checked<TypeId> {
        let id = self.unit.types.structs.push(definition);
        self.complete_struct(id, span)
    }

    /// The type of a struct or block that has just been given its members.
    pub(crate) fn complete_struct(&mut self, id: StructId, span: Span) -> Checked<TypeId> {
        let contents = if self.unit[id].is_block { Contents::BLOCK } else { Contents::STRUCT };
        let mut facts = TypeFacts { contents, depth: 1, ..TypeFacts::EMPTY };
        for position in 0..self.unit[id].fields.len() {
            let field = self.unit[id].fields[position];
            if self.field_positions.insert((id, field.name), position as u32).is_some() {
                let name = self.unit.name(field.name);
                return self.fail(field.span, format!("there is already a member named `{name}`"));
            }
            facts.add_member(self.facts(field.ty));
        }
        facts.packed_bytes = facts.packed_bytes.next_multiple_of(facts.packed_alignment);
        self.intern(Type::Struct(id), facts, span)
    }
}
