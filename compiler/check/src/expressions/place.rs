//! What may be read and what may be written.

use shakedown_syntax::Stage;
use shakedown_syntax::tree as syntax;
use shakedown_typed_tree::{
    Expr, ExprId, ExprKind, Memory, Modifiers, Storage, StructId, Type, VariableId,
};

use crate::checker::{Checked, Checker};
use crate::types::facts::Contents;

/// What the path from a variable to a part of it says.
pub(crate) struct Place {
    /// `None` for memory behind a buffer reference.
    pub(crate) root: Option<VariableId>,
    pub(crate) storage: Storage,
    /// The qualifiers of the variable and of the members on the way.
    pub(crate) memory: Memory,
    /// The index that is applied to the variable itself.
    pub(crate) first_index: Option<ExprId>,
    /// The member of a block that the path goes through.
    member: Option<(StructId, u32)>,
    repeats_component: bool,
}

const UNREADABLE: &str = "this is `writeonly` and cannot be read";

impl Checker<'_> {
    /// `None` if `expr` is not a place.
    pub(crate) fn place(&self, mut expr: ExprId) -> Option<Place> {
        let mut memory = Memory::empty();
        let (mut first_index, mut member, mut repeats_component) = (None, None, false);
        let (root, storage) = loop {
            expr = match self.unit[expr].kind {
                ExprKind::Variable(root) => {
                    // The qualifiers of a variable that holds a reference are not about that variable.
                    if !matches!(self.element_kind(self.unit[root].ty), Type::Reference(_)) {
                        memory |= self.unit[root].qualifiers.memory;
                    }
                    break (Some(root), self.unit[root].storage);
                }
                ExprKind::Index { base, index } => {
                    first_index = Some(index);
                    base
                }
                ExprKind::Field { base, field } => {
                    if let Some(id) = self.unit.types.fields_of(self.unit[base].ty) {
                        memory |= self.unit[id].fields[field as usize].qualifiers.memory;
                        member = self.unit[id].is_block.then_some((id, field));
                    }
                    first_index = None;
                    if let Type::Reference(id) = self.unit.type_of(base) {
                        memory |= self.unit[id].referent?.qualifiers.memory;
                        break (None, Storage::Buffer);
                    }
                    base
                }
                ExprKind::Swizzle { base, swizzle } => {
                    let used = swizzle
                        .components()
                        .iter()
                        .fold(0u8, |used, component| used | 1 << component);
                    repeats_component |= used.count_ones() < swizzle.count.into();
                    base
                }
                _ => return None,
            };
        };
        Some(Place { root, storage, memory, first_index, member, repeats_component })
    }

    /// Records a use. A parameter keeps its qualifiers as written, to be compared with prototypes.
    pub(crate) fn mark(&mut self, variable: VariableId, usage: Modifiers) {
        let variable = &mut self.unit.variables[variable];
        if !matches!(variable.storage, Storage::Parameter(_)) {
            variable.qualifiers.modifiers |= usage;
        }
    }

    pub(crate) fn mark_member(&mut self, owner: StructId, field: u32, usage: Modifiers) {
        let owner = &mut self.unit.types.structs[owner];
        if owner.is_block {
            owner.fields[field as usize].qualifiers.modifiers |= usage;
        }
    }

    /// Checks that `expr` can be used as a whole.
    fn check_whole(&mut self, expr: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = self.unit[expr];
        if ty.basic().is_some() {
            return Ok(());
        }
        self.ensure(
            !self.holds(ty, Contents::BLOCK),
            span,
            "a block is not a value: name one of its members",
        )?;
        self.ensure(
            !self.holds(ty, Contents::UNSIZED),
            span,
            "an array with no size cannot be used as a whole",
        )?;
        self.limit_value_size(ty, span)
    }

    #[inline(always)]
    pub(crate) fn check_readable(&mut self, expr: ExprId) -> Checked<()> {
        let is_plain = !self.has_writeonly && self.unit[expr].ty.declared_index().is_none();
        if is_plain { Ok(()) } else { self.check_special_read(expr) }
    }

    #[inline(never)]
    fn check_special_read(&mut self, expr: ExprId) -> Checked<()> {
        self.check_whole(expr)?;
        self.expect_readable_memory(expr)
    }

    fn is_hidden(&self, expr: ExprId) -> bool {
        // The qualifiers of an image are about its texels, not about the handle.
        self.has_writeonly
            && self.place(expr).is_some_and(|place| place.memory.contains(Memory::WRITEONLY))
            && !self.holds(self.unit[expr].ty, Contents::OPAQUE)
    }

    /// glslang finds a read of `writeonly` memory only in operands, constructors and initialisers.
    pub(super) fn expect_readable_memory(&mut self, expr: ExprId) -> Checked<()> {
        self.expect(!self.is_hidden(expr), self.unit[expr].span, UNREADABLE)
    }

    /// Like [`Self::value`], where no read of `writeonly` memory is tolerated.
    pub(super) fn operand(&mut self, id: syntax::ExprId) -> Checked<ExprId> {
        let expr = self.expression(id)?;
        self.ensure(!self.is_hidden(expr), self.unit[expr].span, UNREADABLE)?;
        self.check_readable(expr)?;
        Ok(expr)
    }

    pub(crate) fn check_writable(&mut self, expr: ExprId) -> Checked<()> {
        self.check_written_place(expr)?;
        self.check_whole(expr)
    }

    /// Checks and records a write to `expr` or to parts of it.
    pub(super) fn check_written_place(&mut self, expr: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = self.unit[expr];
        let Some(place) = self.place(expr) else {
            return self.fail(span, "only a variable or a part of one can be written");
        };
        let is_const =
            |root: VariableId| self.unit[root].qualifiers.modifiers.contains(Modifiers::CONST);
        let (stage, is_readonly) = (self.unit.stage, place.memory.contains(Memory::READONLY));
        let what = match place.storage {
            Storage::Uniform => "a uniform",
            Storage::In => "an input",
            Storage::ShaderRecord => "a shader record",
            Storage::HitAttribute if stage != Stage::Intersection => {
                "in this stage a hit attribute"
            }
            Storage::TaskPayload if stage != Stage::Task => "in this stage the task payload",
            _ if place.root.is_some_and(is_const) => "a `const` variable",
            _ if self.holds(ty, Contents::OPAQUE) => "an opaque variable",
            _ if is_readonly && place.root.is_some() => "`readonly` memory",
            _ if place.repeats_component => "a swizzle that repeats a component",
            _ => {
                // glslang misses this behind a buffer reference.
                self.expect(!is_readonly, span, "`readonly` memory cannot be written")?;
                if let Some(root) = place.root {
                    self.mark(root, Modifiers::WRITTEN);
                }
                if let Some((block, field)) = place.member {
                    self.mark_member(block, field, Modifiers::WRITTEN);
                }
                return self.check_own_vertex(&place, span);
            }
        };
        self.fail(span, format!("{what} cannot be written"))
    }
}
