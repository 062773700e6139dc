//! Lists the scalars of inputs and outputs, each at the place that its decorations give it.
//!
//! This reads a linked stage as a driver would, and shares nothing with the linker.

use super::sizes::Sizes;
use super::{Translated, Translator};
use crate::interp::code::{Action, LaneRange, Ports};
use crate::interp::{Port, Trap, Wire};
use crate::{
    Aggregate, BuiltinVariable, Decorations, Environment, Global, Numeric, Qualifiers, Stage,
    Storage, Type, Types,
};

impl Translator<'_> {
    /// Gives slots to an input or an output, builtin or not.
    pub(super) fn port(&mut self, global: &Global) -> Translated<LaneRange> {
        let (shader, span) = (self.shader, self.allocate(self.sizes.lanes(global.ty))?);
        let is_input = !global.storage.is_writable();
        let is_builtin = matches!(global.storage, Storage::Builtin | Storage::BuiltinOutput);
        if !is_input {
            self.prologue.push(Action::Poison(span));
        }
        let is_arrayed =
            shader.stage == Stage::Geometry && is_input && (global.block.is_some() || !is_builtin);
        let (ty, vertices) = match shader.types.element(global.ty).filter(|_| is_arrayed) {
            Some(element) => (element, self.sizes.part_count(global.ty).unwrap_or(0)),
            None => (global.ty, 1),
        };
        let is_attribute =
            is_input && (shader.stage, shader.environment) == (Stage::Vertex, Environment::OpenGl);
        let Ports { ports, slots } =
            if is_input { &mut self.code.inputs } else { &mut self.code.outputs };
        for vertex in 0..vertices {
            let mut location = global.decorations.location;
            for (name, ty, decorations) in items(&shader.types, &self.sizes, global, ty) {
                if decorations
                    .qualifiers
                    .intersects(Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE)
                {
                    return Err(Trap::Unsupported("inputs for each vertex or primitive"));
                }
                let port =
                    |wire, kind| Port { wire, vertex, kind, qualifiers: decorations.qualifiers };
                if is_builtin {
                    let variable = BuiltinVariable::from_name(name)
                        .ok_or(Trap::Malformed("there is no such builtin variable"))?;
                    let kinds = columns(&shader.types, &self.sizes, ty)
                        .flat_map(|column| std::iter::repeat_n(column.kind, column.rows.into()));
                    ports.extend(
                        (0..)
                            .zip(kinds)
                            .map(|(scalar, kind)| port(Wire::Builtin { variable, scalar }, kind)),
                    );
                    continue;
                }
                let next = decorations.location.or(location);
                let mut next = next.ok_or(Trap::Malformed("an input or output has no location"))?;
                for Numeric { kind, rows, .. } in columns(&shader.types, &self.sizes, ty) {
                    let (first, width) =
                        (decorations.component.unwrap_or(0), kind.bits().div_ceil(32));
                    let room = if is_attribute { u32::MAX } else { 4 };
                    ports.extend((0..u32::from(rows)).map(|row| {
                        let component = first.saturating_add(row * width);
                        let wire = Wire::Located {
                            location: next.saturating_add(component / room),
                            component: component % room,
                            index: decorations.index.unwrap_or(0),
                        };
                        port(wire, kind)
                    }));
                    next = next.saturating_add((u32::from(rows) * width).div_ceil(room));
                }
                location = Some(next);
            }
        }
        slots.extend(span.start..span.start + span.count);
        if slots.len() != ports.len() {
            return Err(Trap::Unsupported("inputs and outputs that are not made of numbers"));
        }
        Ok(span)
    }
}

/// The members of each block in `ty`; of any other variable, itself.
fn items<'a>(
    types: &'a Types,
    sizes: &Sizes<'_>,
    global: &'a Global,
    mut ty: Type,
) -> Vec<(&'a str, Type, &'a Decorations)> {
    let Some(block) = &global.block else { return vec![(&global.name, ty, &global.decorations)] };
    let mut count = 1;
    while let Some(element) = types.element(ty) {
        (count, ty) = (count * sizes.part_count(ty).unwrap_or(0) as usize, element);
    }
    let Some(Aggregate::Struct { members, .. }) = types.aggregate(ty) else { return vec![] };
    let members = members.iter().zip(&block.members);
    members.map(|(it, own)| (&*it.name, it.ty, own)).collect::<Vec<_>>().repeat(count)
}

/// The scalars, vectors and matrix columns in `ty`, in order.
fn columns(types: &Types, sizes: &Sizes<'_>, ty: Type) -> impl Iterator<Item = Numeric> {
    let mut pending = vec![ty];
    std::iter::from_fn(move || {
        loop {
            let ty = pending.pop()?;
            if let Some(column) = ty.numeric().filter(|it| !it.is_matrix()) {
                return Some(column);
            }
            let parts = (0..sizes.part_count(ty).unwrap_or(0)).rev();
            pending.extend(parts.filter_map(|index| types.part(ty, index)));
        }
    })
}
