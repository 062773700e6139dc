//! The rules for `location` and `component` that one declaration can break. Overlaps between
//! declarations are left to the linker.

use std::ops::Range;

use shakedown_syntax::Span;

use super::{Checked, Checker};
use crate::tree::{Basic, Field, Layout, Scalar, TypeId};

const COMPONENTS: u32 = 4;

/// The number of components that a scalar, a vector or a column takes.
pub(super) fn width(basic: Basic) -> u32 {
    u32::from(basic.rows) * if basic.scalar == Scalar::Double { 2 } else { 1 }
}

impl Checker<'_> {
    /// Checks the `component` of a variable or member, if it has one.
    pub(super) fn check_component(
        &mut self,
        layout: Layout,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        let Some(first) = layout.component else { return Ok(()) };
        self.ensure(layout.location.is_some(), span, "`component` needs a `location`")?;
        let element = self.unit.types.innermost(ty).basic();
        let Some(basic) = element.filter(|basic| !basic.is_matrix()) else {
            return self.fail(span, "`component` is only for scalars, vectors and arrays of them");
        };
        let is_aligned = basic.scalar != Scalar::Double || first.is_multiple_of(2);
        self.ensure(is_aligned, span, "a double must start at `component` 0 or 2")?;
        if first + width(basic) <= COMPONENTS {
            return Ok(());
        }
        self.fail(span, format!("`{basic}` does not fit in a location from `component` {first} on"))
    }

    /// Checks the locations of the members of a block, which is repeated if it `is_array`.
    pub(super) fn check_member_locations(
        &mut self,
        block: Layout,
        fields: &[Field],
        is_array: bool,
        span: Span,
    ) -> Checked<()> {
        let placed = fields.iter().filter(|it| it.qualifiers.layout.location.is_some()).count();
        let message = "the members of an array of blocks cannot have a `location`";
        self.ensure(placed == 0 || !is_array, span, message)?;
        let is_complete = block.location.is_some() || placed == 0 || placed == fields.len();
        let message = "if a block has no `location`, then all or none of its members have one";
        self.ensure(is_complete, span, message)?;
        let mut next = block.location.map(u64::from);
        let mut taken = Vec::new();
        for (position, field) in fields.iter().enumerate() {
            let layout = field.qualifiers.layout;
            self.check_component(layout, field.ty, field.span)?;
            let Some(start) = layout.location.map(u64::from).or(next) else { continue };
            let end = *next.insert(start + self.facts(field.ty).locations);
            let components = self.components_in_every_location(field);
            taken.extend(components.map(|component| (component, start, end, position)));
        }
        taken.sort_unstable();
        for pair in taken.windows(2) {
            let [(component, _, end, first), (other, start, _, second)] = [pair[0], pair[1]];
            if component == other && start < end {
                let message = format!("an earlier member already has location {start}");
                return self.fail(fields[first.max(second)].span, message);
            }
        }
        Ok(())
    }

    fn components_in_every_location(&self, field: &Field) -> Range<u32> {
        let first = field.qualifiers.layout.component.unwrap_or(0);
        let whole = self.unit.types.innermost(field.ty).basic().map_or(COMPONENTS, width);
        first..first + (whole - 1) % COMPONENTS + 1
    }
}
