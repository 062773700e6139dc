//! Redeclarations of builtin variables and blocks.

use shakedown_syntax::Span;
use shakedown_syntax::tree::{self as syntax, Ident};
use shakedown_typed_tree::{
    BuiltinBlock, BuiltinVariable, Field, Modes, Modifiers, Qualifiers, Storage, Type, TypeId,
    Variable, VariableId,
};

use crate::builtins::{self, Declaration, RedeclaredFor, Size};
use crate::checker::{Checked, Checker};
use crate::declarations::qualifier::{QualifierSet, WrittenQualifiers};
use crate::features::Feature;

/// What any redeclaration of a builtin, or of a member of a builtin block, may say.
const COMMON: QualifierSet = QualifierSet::STORAGE
    .union(QualifierSet::PRECISION)
    .union(QualifierSet::PRECISE)
    .union(QualifierSet::INVARIANT)
    .union(QualifierSet::FEEDBACK);
const INTERPOLATED: QualifierSet = QualifierSet::INTERPOLATION.union(QualifierSet::AUXILIARY);

/// What a redeclared builtin block, and each of its members, may be qualified with.
pub(crate) const IN_BUILTIN_BLOCK: QualifierSet =
    COMMON.union(INTERPOLATED).union(QualifierSet::STREAM).union(QualifierSet::PER_PRIMITIVE);

const ORIGIN: Modes = Modes::ORIGIN_UPPER_LEFT.union(Modes::PIXEL_CENTER_INTEGER);

impl RedeclaredFor {
    /// What provides such a redeclaration, and what it may add.
    fn rules(self) -> (Feature, QualifierSet) {
        match self {
            Self::Size => (Feature::Always, INTERPOLATED),
            Self::Interpolation => (Feature::ColorRedeclaration, INTERPOLATED),
            Self::Origin => (Feature::FragCoordLayout, QualifierSet::ORIGIN),
            Self::Depth => (Feature::DepthRedeclaration, QualifierSet::DEPTH),
            Self::Listing => (Feature::OutputListing, QualifierSet::empty()),
        }
    }
}

impl Checker<'_> {
    /// The builtin input or output that a declaration of `name` here would redeclare.
    pub(crate) fn redeclared_builtin(&self, name: Ident) -> Option<BuiltinVariable> {
        BuiltinVariable::from_name(self.unit.name(name.symbol)).filter(|_| self.scopes.is_global())
    }

    /// A declaration of `builtin` outside any block.
    pub(crate) fn redeclare_variable(
        &mut self,
        builtin: BuiltinVariable,
        written: &WrittenQualifiers,
        storage: Storage,
        mut new: Field,
    ) -> Checked<()> {
        let (name, text) = (Ident { symbol: new.name, span: new.span }, builtin.name());
        if self.is_per_vertex(storage, Modifiers::empty())
            && let Some(row) = builtins::per_vertex_member(builtin, self.unit.stage)
            && row.redeclaration == Some(RedeclaredFor::Interpolation)
        {
            return self.redeclare_vertex_color(row, written, storage, new);
        }
        let id = self.builtin_variable(name)?;
        let old = self.unit[id];
        let row = builtins::variable(builtin, self.unit.stage);
        let Some((row, purpose)) = row.and_then(|row| Some((row, row.redeclaration?))) else {
            return self.fail(name.span, format!("`{text}` cannot be redeclared"));
        };
        if storage != row.storage {
            let kind = if row.storage == Storage::In { "an input" } else { "an output" };
            return self.fail(name.span, format!("`{text}` must be redeclared as {kind}"));
        }
        if old.qualifiers.modifiers.contains(Modifiers::IN_PER_VERTEX) {
            return self.fail(name.span, format!("`{text}` is already redeclared in its block"));
        }
        if purpose == RedeclaredFor::Listing && self.has(Feature::InOutBlocks) {
            return self.fail(name.span, format!("`{text}` can be redeclared only in its block"));
        }
        let (feature, mut kinds) = purpose.rules();
        if row.size == Size::Primitives {
            // The indices are that without saying so.
            kinds |= QualifierSet::PER_PRIMITIVE;
            new.qualifiers.modifiers -= Modifiers::PER_PRIMITIVE;
        }
        self.require_for(feature, name.span, |_| format!("redeclaring `{text}` outside a block"))?;
        self.allow_only(written, COMMON | kinds, &format!("`{text}`"))?;
        new.ty = self.redeclared_type(row, new)?;
        if matches!(purpose, RedeclaredFor::Origin | RedeclaredFor::Depth) {
            self.redeclare_layout(purpose, written, old, name.span)?;
        } else if let Type::Array { length: Some(_), .. } = self.unit[old.ty] {
            self.ensure(old.ty == new.ty, name.span, "this array already has another size")?;
        }
        self.resize(id, new.ty, name.span)?;
        self.place_output(written, storage, &mut new.qualifiers.layout, new.ty, name.span)?;
        self.merge_redeclared_qualifiers(id, new.qualifiers, Modifiers::REDECLARED);
        Ok(())
    }

    /// `flat in vec4 gl_FrontColor;` qualifies the member of `gl_in`.
    fn redeclare_vertex_color(
        &mut self,
        row: &Declaration,
        written: &WrittenQualifiers,
        storage: Storage,
        new: Field,
    ) -> Checked<()> {
        self.require_builtin(Ident { symbol: new.name, span: new.span }, row.feature)?;
        self.allow_only(written, QualifierSet::STORAGE | INTERPOLATED, "a builtin color")?;
        self.redeclared_type(row, new)?;
        let symbol =
            self.unit.interner.intern(block_array(BuiltinBlock::PerVertex, storage).name());
        let array = self.builtin_variable(Ident { symbol, span: new.span })?;
        let Variable { ty, qualifiers, .. } = self.unit[array];
        let is_whole = !qualifiers.modifiers.contains(Modifiers::REDECLARED);
        self.ensure(is_whole, new.span, "the block of this member is already redeclared")?;
        if let Type::Struct(block) = self.element_kind(ty)
            && let Some(&position) = self.field_positions.get(&(block, new.name))
        {
            let member = &mut self.unit.types.structs[block].fields[position as usize].qualifiers;
            member.interpolation = new.qualifiers.interpolation;
            member.modifiers |= new.qualifiers.modifiers | Modifiers::REDECLARED;
        }
        Ok(())
    }

    /// The type of `new`, which must be that of `row` apart from a size that is left to the shader.
    fn redeclared_type(&mut self, row: &Declaration, new: Field) -> Checked<TypeId> {
        let declared = self.builtin_field(row, Ident { symbol: new.name, span: new.span })?.ty;
        match (row.size, self.unit[new.ty]) {
            _ if new.ty == declared => Ok(declared),
            (Size::AtMost(_), Type::Array { element, .. }) if element == row.ty => Ok(new.ty),
            (Size::Fixed(_) | Size::Primitives, Type::Array { element, length: None })
                if element == row.ty =>
            {
                Ok(declared)
            }
            (Size::Primitives, Type::Array { element, .. }) if element == row.ty => {
                self.size_per_vertex(row.storage, Modifiers::PER_PRIMITIVE, new.ty, new.span)
            }
            _ => {
                let (name, ty) = (self.unit.name(new.name), self.unit.type_name(declared));
                self.fail(new.span, format!("`{name}` must be redeclared with the type `{ty}`"))
            }
        }
    }

    /// The layout of `gl_FragCoord` or `gl_FragDepth`.
    fn redeclare_layout(
        &mut self,
        purpose: RedeclaredFor,
        written: &WrittenQualifiers,
        old: Variable,
        span: Span,
    ) -> Checked<()> {
        let (new, known) = (&written.stage, &mut self.unit.layout);
        let agrees = if purpose == RedeclaredFor::Origin {
            let earlier = known.modes & ORIGIN;
            known.modes |= new.modes;
            earlier == new.modes
        } else {
            std::mem::replace(&mut known.depth, new.depth) == new.depth
        };
        if old.qualifiers.modifiers.contains(Modifiers::REDECLARED) {
            self.ensure(agrees, span, "this layout differs from that of the earlier redeclaration")
        } else {
            let is_first = !old.qualifiers.modifiers.contains(Modifiers::USED);
            self.ensure(is_first, span, "this must be redeclared before its first use")
        }
    }

    /// Adds the qualifiers of a redeclaration to a builtin variable.
    fn merge_redeclared_qualifiers(&mut self, id: VariableId, new: Qualifiers, marks: Modifiers) {
        let known = &mut self.unit.variables[id].qualifiers;
        known.precision = known.precision.map(|builtin| new.precision.unwrap_or(builtin));
        known.interpolation = new.interpolation.or(known.interpolation);
        known.modifiers |= new.modifiers | marks;
        known.layout = new.layout;
        // Builtin outputs are always in stream 0.
        known.layout.stream = None;
    }

    /// The builtin block that a block called `name` would redeclare.
    pub(crate) fn redeclared_block(&self, name: Ident) -> Option<BuiltinBlock> {
        BuiltinBlock::from_name(self.unit.name(name.symbol))
    }

    /// `new`, which has been checked like any block, takes the place of `builtin`.
    pub(crate) fn redeclare_block(
        &mut self,
        builtin: BuiltinBlock,
        block: syntax::InterfaceBlock,
        new: Variable,
    ) -> Checked<()> {
        let span = block.name.span;
        let is_arrayed = self.is_per_vertex(new.storage, Modifiers::empty());
        let wanted = is_arrayed.then(|| block_array(builtin, new.storage));
        if new.name.map(|name| self.unit.name(name)) != wanted.map(BuiltinVariable::name) {
            let instance = wanted.map_or("no instance name".into(), |array| {
                format!("the instance name `{}`", array.name())
            });
            let name = builtin.name();
            return self.fail(span, format!("this `{name}` must be redeclared with {instance}"));
        }
        let fields = self.unit.types.block(new.ty).map(|it| it.fields.clone()).unwrap_or_default();
        let members = self.check_each(&fields, |checker, field| {
            checker.builtin_member(builtin, is_arrayed, field).map(|()| field)
        })?;
        let is_known = |member: BuiltinVariable| {
            let symbol = self.unit.interner.get(member.name());
            symbol.is_some_and(|symbol| self.builtins.variables.contains_key(&symbol))
        };
        let is_late = wanted.map_or_else(
            || {
                let rows = builtins::DECLARATIONS.iter().filter(|row| row.block == Some(builtin));
                rows.flat_map(|row| row.variables).copied().any(is_known)
            },
            is_known,
        );
        let message = "a builtin block must be redeclared once, before its members are named";
        self.ensure(!is_late, span, message)?;
        if let Some(instance) = block.instance {
            let id = self.add_builtin(instance.name, Variable { builtin: wanted, ..new });
            self.merge_redeclared_qualifiers(id, new.qualifiers, Modifiers::REDECLARED);
            return Ok(());
        }
        for member in members {
            let id = self.builtin_variable(Ident { symbol: member.name, span: member.span })?;
            self.unit.variables[id].ty = member.ty;
            self.merge_redeclared_qualifiers(
                id,
                member.qualifiers,
                Modifiers::REDECLARED | Modifiers::IN_PER_VERTEX,
            );
        }
        self.builtins.redeclared_blocks.insert(builtin);
        Ok(())
    }

    fn builtin_member(
        &mut self,
        block: BuiltinBlock,
        is_arrayed: bool,
        field: Field,
    ) -> Checked<()> {
        let text = self.unit.name(field.name);
        let row = BuiltinVariable::from_name(text).and_then(|member| match is_arrayed {
            true => builtins::per_vertex_member(member, self.unit.stage),
            false => builtins::variable(member, self.unit.stage),
        });
        let Some(row) = row.filter(|row| row.block == Some(block)) else {
            return self.fail(field.span, format!("`{}` has no member `{text}`", block.name()));
        };
        // Mesh shaders declare this member themselves, and only its use needs the extension.
        if row.feature != Feature::ShadingRate {
            self.require_builtin(Ident { symbol: field.name, span: field.span }, row.feature)?;
        }
        self.redeclared_type(row, field).map(drop)
    }
}

fn block_array(block: BuiltinBlock, storage: Storage) -> BuiltinVariable {
    match (block, storage) {
        (BuiltinBlock::MeshPerVertex, _) => BuiltinVariable::MeshVertices,
        (BuiltinBlock::MeshPerPrimitive, _) => BuiltinVariable::MeshPrimitives,
        (_, Storage::In) => BuiltinVariable::In,
        _ => BuiltinVariable::Out,
    }
}
