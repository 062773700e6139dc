//! Input and output blocks.

use shakedown_syntax::tree as syntax;
use shakedown_syntax::{Span, Stage};
use shakedown_typed_tree::{
    BuiltinBlock, Field, Modifiers, Qualifiers, Storage, Struct, Type, TypeId,
};

use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::declarations::redeclare::IN_BUILTIN_BLOCK;
use crate::features::Feature;
use crate::interface::Connection;
use crate::types::facts::Contents;

fn is_in_stage(block: BuiltinBlock, stage: Stage) -> bool {
    match block {
        BuiltinBlock::PerVertex => !matches!(stage, Stage::Fragment | Stage::Mesh),
        BuiltinBlock::PerFragment => stage == Stage::Fragment,
        BuiltinBlock::MeshPerVertex | BuiltinBlock::MeshPerPrimitive => stage == Stage::Mesh,
    }
}

impl Checker<'_> {
    /// The type of the block's variable. Completes the layout in `written`.
    pub(crate) fn in_out_block(
        &mut self,
        block: syntax::InterfaceBlock,
        written: &mut WrittenQualifiers,
        storage: Storage,
    ) -> Checked<TypeId> {
        let span = block.name.span;
        let builtin = self.redeclared_block(block.name);
        let is_builtin = builtin.is_some();
        self.in_out_block_qualifiers(written, storage, is_builtin, span)?;
        if builtin.is_some_and(|builtin| !is_in_stage(builtin, self.unit.stage)) {
            return self.absent_from_stage(block.name);
        }
        let lines = self.check_each(&self.tree[block.members], |checker, line| {
            checker.in_out_member(line, written, storage, is_builtin)
        })?;
        let mut fields: Vec<Field> = lines.into_iter().flatten().collect();
        self.place_captured_members(&mut written.qualifiers.layout, &mut fields, span)?;
        let name = Some(block.name.symbol);
        let definition = Struct { name, is_block: true, fields: fields.clone(), referent: None };
        let body = self.add_struct(definition, span)?;
        let sizes = block.instance.map(|instance| instance.array);
        let mut ty = sizes.map_or(Ok(body), |sizes| self.with_sizes(body, sizes))?;
        let mut each_vertex = ty;
        // A block of nothing but `patch` members is one for each patch too, and so on.
        let rates = Modifiers::PATCH | Modifiers::PER_PRIMITIVE;
        written.qualifiers.modifiers |=
            fields.iter().fold(rates, |all, it| all & it.qualifiers.modifiers);
        let is_per_primitive = written.qualifiers.modifiers.contains(Modifiers::PER_PRIMITIVE);
        if builtin.is_some_and(|it| (it == BuiltinBlock::MeshPerPrimitive) != is_per_primitive) {
            return self.fail(
                span,
                "of the builtin blocks, exactly `gl_MeshPerPrimitiveEXT` is `perprimitiveEXT`",
            );
        }
        if self.is_per_vertex(storage, written.qualifiers.modifiers) {
            ty = self.size_per_vertex(storage, written.qualifiers.modifiers, ty, span)?;
            if let Type::Array { element, .. } = self.unit[ty] {
                each_vertex = element;
            }
        }
        let message = "a builtin block has no array size but the number of vertices";
        self.ensure(!is_builtin || each_vertex == body, span, message)?;
        let count = self.block_count(each_vertex, span)?;
        self.limit_value_size(ty, span)?;
        self.limit_feedback_buffers(&fields, count, span)?;
        self.check_member_locations(written.qualifiers.layout, &fields, each_vertex != body, span)?;
        Ok(ty)
    }

    fn in_out_block_qualifiers(
        &mut self,
        written: &mut WrittenQualifiers,
        storage: Storage,
        is_builtin: bool,
        span: Span,
    ) -> Checked<()> {
        let stage = self.unit.stage;
        if !self.has_own(storage) || Connection::of(stage, storage) != Connection::BetweenStages {
            let word = if storage == Storage::In { "in" } else { "out" };
            return self.fail(span, format!("a {stage} shader cannot have an `{word}` block"));
        }
        self.require(Feature::InOutBlocks, span)?;
        let mut allowed = QualifierSet::STORAGE
            | QualifierSet::PRECISE
            | self.rate_qualifiers(written, storage)?
            | self.output_destination_qualifiers(storage);
        allowed.set(QualifierSet::LOCATION, !is_builtin);
        allowed
            .set(QualifierSet::AUXILIARY, written.qualifiers.modifiers.contains(Modifiers::PATCH));
        self.allow_only(written, allowed, "this block")?;
        self.require_if_written(written, QualifierSet::LOCATION, Feature::VaryingLocation)?;
        self.check_patch(written, storage)?;
        if storage == Storage::Out {
            let mut layout = written.qualifiers.layout;
            if is_builtin {
                self.require_first_stream(written)?;
            }
            self.inherit_output_layout(written, &mut layout, span)?;
            layout.stream = layout.stream.filter(|_| !is_builtin);
            written.qualifiers.layout = layout;
        }
        Ok(())
    }

    fn in_out_member(
        &mut self,
        line: syntax::Member,
        block: &WrittenQualifiers,
        storage: Storage,
        is_builtin: bool,
    ) -> Checked<Vec<Field>> {
        let (written, ty) = self.member_line(line, block)?;
        self.require_if_written(&written, QualifierSet::LOCATION, Feature::MemberLocation)?;
        if is_builtin {
            self.allow_only(&written, IN_BUILTIN_BLOCK, "a member of a builtin block")?;
            self.require_first_stream(&written)?;
        }
        self.in_out_qualifiers(&written, storage)?;
        self.refuse_builtin_layout(&written)?;
        if !block.has(QualifierSet::PER_VERTEX) {
            let allowed = QualifierSet::PER_VERTEX.complement();
            self.allow_only(&written, allowed, "a member of a block that lacks it")?;
        }
        self.refuse_interpolated_patch(&written, block.qualifiers.modifiers)?;
        let qualifiers = Qualifiers {
            modifiers: written.qualifiers.modifiers | block.qualifiers.modifiers,
            layout: self.member_output_layout(&written, block.qualifiers.layout, line.span)?,
            ..written.qualifiers
        };
        let mut fields = self.fields(line, ty, qualifiers, is_builtin)?;
        for field in &mut fields {
            if self.holds(field.ty, Contents::UNSIZED) {
                self.check_unsized(field.ty, field.span)?;
            }
            self.refuse_inner_specialized(field.ty, field.span)?;
            // The type of a builtin member is compared with its own later.
            if !is_builtin {
                self.in_out_type(&mut field.qualifiers, storage, field.ty, true, field.span)?;
            }
        }
        Ok(fields)
    }
}
