//! Variables and their elements, members and swizzles, for reading and for writing.

use super::{Builder, Mode};
use crate::ast::{ExprId, Op, VariableId};
use crate::ingredients::Ingredient;
use crate::types::{Basic, Type};

/// Whether a selection will be written, which forbids repeated components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
}

/// Something to assign to. The caller notes the write once it has built the value.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) root: VariableId,
    pub(super) expression: ExprId,
}

impl Builder<'_, '_> {
    /// Whether [`Self::select`] can get from `whole` to `part`.
    pub(super) fn contains(&self, whole: Type, part: Type, usage: Use) -> bool {
        if let (Some(vector), Some(wanted)) = (whole.basic(), part.basic())
            && !vector.is_matrix()
        {
            let fits = wanted.rows <= vector.rows || usage == Use::Read && !vector.is_scalar();
            return vector.scalar == wanted.scalar && !wanted.is_matrix() && fits;
        }
        whole == part
            || match whole.indexed() {
                Some((element, _)) => self.contains(element, part, usage),
                None => self
                    .program
                    .types
                    .members(whole)
                    .iter()
                    .any(|it| self.contains(it.ty, part, usage)),
            }
    }

    fn variable_contains(&self, variable: VariableId, part: Type, usage: Use) -> bool {
        let whole = self.value_type(variable);
        self.contains(whole, part, usage)
            && !(whole == part && self.program[variable].is_run_time_array())
    }

    /// A part of `value` that has type `ty`, which it must contain.
    pub(super) fn select(&mut self, value: ExprId, ty: Type, usage: Use) -> ExprId {
        let whole = self.program[value].ty;
        if let (Some(vector), Some(wanted)) = (whole.basic(), ty.basic())
            && !vector.is_matrix()
        {
            return self.select_components(value, vector, wanted.rows, usage);
        }
        if whole == ty {
            return value;
        }
        let part = match whole.indexed() {
            Some((_, count)) => self.element(value, count),
            None => {
                let members = (0..).zip(self.program.types.members(whole).iter().map(|it| it.ty));
                let members: Vec<_> =
                    members.filter(|member| self.contains(member.1, ty, usage)).collect();
                let (index, member) = self.choices.pick(&members);
                self.program.add(Op::Member(index), member, vec![value])
            }
        };
        self.select(part, ty, usage)
    }

    fn element(&mut self, value: ExprId, count: u8) -> ExprId {
        let index = self.index_below(count);
        self.program.index(Op::Index, value, index)
    }

    fn select_components(&mut self, value: ExprId, vector: Basic, rows: u8, usage: Use) -> ExprId {
        let has_no_swizzle = vector.is_scalar() && !self.has(Ingredient::ScalarSwizzle);
        if has_no_swizzle
            || vector.rows == rows && !self.choices.one_in(if rows == 1 { 32 } else { 3 })
        {
            return value;
        }
        if rows == 1 && vector.rows > 1 && self.choices.one_in(4) {
            return self.element(value, vector.rows);
        }
        if vector.rows > 2 && self.choices.one_in(12) {
            let shuffled = self.swizzle(value, vector, vector.rows, usage);
            return self.swizzle(shuffled, vector, rows, usage);
        }
        self.swizzle(value, vector, rows, usage)
    }

    pub(super) fn swizzle(&mut self, value: ExprId, vector: Basic, rows: u8, usage: Use) -> ExprId {
        let mut unused: Vec<u8> = (0..vector.rows).collect();
        let mut components = [0; 4];
        for component in &mut components[..rows.into()] {
            *component = self.choices.pick(&unused);
            unused.retain(|other| usage == Use::Read || other != component);
        }
        let letters = self.choices.pick(&[0, 0, 0, 0, 0, 0, 1, 2]);
        self.program.add(
            Op::Swizzle(components, letters),
            vector.with_rows(rows).into(),
            vec![value],
        )
    }

    /// The type of `whole` or of some part of it.
    pub(super) fn part_type(&mut self, whole: Type) -> Type {
        if let Some(basic) = whole.basic().filter(|basic| !basic.is_matrix()) {
            let rows = if self.choices.one_in(2) {
                self.choices.within(1..=basic.rows)
            } else {
                basic.rows
            };
            return basic.with_rows(rows).into();
        }
        if self.is_value(whole) && self.choices.one_in(4) {
            return whole;
        }
        let part = self.choices.pick(&self.program.types.parts(whole));
        self.part_type(part)
    }

    /// A variable, a part of one, or a literal.
    pub(super) fn leaf(&mut self, ty: Type) -> ExprId {
        let odds =
            if ty.basic().is_some_and(Basic::is_scalar) && ty != Type::BOOL { 6 } else { 16 };
        let variable = if self.choices.one_in(odds) { None } else { self.stored_value(ty) };
        variable.unwrap_or_else(|| self.literal(ty))
    }

    /// A variable or a part of one, by preference a value that has not been used yet.
    pub(super) fn stored_value(&mut self, ty: Type) -> Option<ExprId> {
        let mut variables =
            self.visible(|id, _| self.may_read(id) && self.variable_contains(id, ty, Use::Read));
        let wants_input =
            self.mode > Mode::Constant && self.choices.below(4) as usize >= variables.len();
        if variables.iter().any(|&id| self.facts(id).is_unseen) && self.choices.one_in(2) {
            variables.retain(|&id| self.facts(id).is_unseen);
        }
        if let Some(basic) = ty.basic().filter(|_| wants_input && !self.may_be_stored(ty)) {
            let wide = self.stored_value(self.storable(basic).into())?;
            return Some(self.program.convert(wide, ty));
        }
        let input = if wants_input { self.input(ty) } else { None };
        let variable = input.or_else(|| self.choices.pick_recent(&variables))?;
        if self.value_type(variable) == ty {
            self.facts_mut(variable).is_unseen = false;
        }
        let whole = self.read(variable);
        Some(self.select(whole, ty, Use::Read))
    }

    /// The variables that may be given any value. Those that serve as indices seldom are.
    pub(super) fn targets(&mut self, holds: impl Fn(&Self, VariableId) -> bool) -> Vec<VariableId> {
        let takes_indices = self.choices.one_in(16);
        self.visible(|id, facts| {
            (facts.below.is_none() || takes_indices) && self.may_write(id) && holds(self, id)
        })
    }

    /// A place of type `ty` in a variable of which `holds` is true.
    pub(super) fn place_where(
        &mut self,
        ty: Type,
        holds: impl Fn(&Self, VariableId) -> bool,
    ) -> Option<Place> {
        let targets = self.targets(|builder, id| {
            builder.variable_contains(id, ty, Use::Write) && holds(builder, id)
        });
        let root = self.choices.pick_recent(&targets)?;
        Some(self.place_in(root, ty))
    }

    pub(super) fn place(&mut self, ty: Type) -> Option<Place> {
        self.place_where(ty, |_, _| true)
    }

    /// A place of any type, often in the variable that was written last.
    pub(super) fn any_place(&mut self) -> Option<Place> {
        let targets = self.targets(|_, _| true);
        let again =
            self.frame.last_target.filter(|last| targets.contains(last) && self.choices.one_in(5));
        let root = again.or_else(|| self.choices.pick_recent(&targets))?;
        let ty = self.part_type(self.value_type(root));
        Some(self.place_in(root, ty))
    }

    pub(super) fn place_in(&mut self, root: VariableId, ty: Type) -> Place {
        self.frame.last_target = Some(root);
        let whole = self.read(root);
        Place { root, expression: self.select(whole, ty, Use::Write) }
    }
}
