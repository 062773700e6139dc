//! What may be read and what may be written.

use super::types::Contents;
use super::{Checked, Checker};
use crate::tree::{Expr, ExprId, ExprKind, Memory, Modifiers, Storage, Type, VariableId};

/// What the path from a variable to a part of it says.
pub(super) struct Place {
    pub(super) root: VariableId,
    /// The qualifiers of the variable and of the members on the way.
    pub(super) memory: Memory,
    repeats_component: bool,
}

impl Checker<'_> {
    /// `None` if `expr` is not a place.
    pub(super) fn place(&self, mut expr: ExprId) -> Option<Place> {
        let mut memory = Memory::empty();
        let mut repeats_component = false;
        loop {
            expr = match self.unit[expr].kind {
                ExprKind::Variable(root) => {
                    memory |= self.unit[root].qualifiers.memory;
                    return Some(Place { root, memory, repeats_component });
                }
                ExprKind::Index { base, .. } => base,
                ExprKind::Field { base, field } => {
                    if let Type::Struct(id) = self.unit.type_of(base) {
                        memory |= self.unit[id].fields[field as usize].qualifiers.memory;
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

    pub(super) fn check_readable(&mut self, expr: ExprId) -> Checked<()> {
        self.check_whole(expr)?;
        let Expr { ty, span, .. } = self.unit[expr];
        // The qualifiers of an image are about its texels, not about the handle.
        let is_hidden =
            self.place(expr).is_some_and(|place| place.memory.contains(Memory::WRITEONLY))
                && !self.holds(ty, Contents::OPAQUE);
        self.ensure(!is_hidden, span, "this is `writeonly` and cannot be read")
    }

    pub(super) fn check_writable(&mut self, expr: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = self.unit[expr];
        let Some(place) = self.place(expr) else {
            return self.fail(span, "only a variable or a part of one can be written");
        };
        let variable = &self.unit[place.root];
        let what = match variable.storage {
            Storage::Uniform => "a uniform",
            Storage::In => "an input",
            _ if variable.qualifiers.modifiers.contains(Modifiers::CONST) => "a `const` variable",
            _ if self.holds(ty, Contents::OPAQUE) => "an opaque variable",
            _ if place.memory.contains(Memory::READONLY) => "`readonly` memory",
            _ if place.repeats_component => "a swizzle that repeats a component",
            _ => return self.check_whole(expr),
        };
        self.fail(span, format!("{what} cannot be written"))
    }
}
