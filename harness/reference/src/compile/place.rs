//! Translates variables, fields, indices and swizzles to addresses.

use shakedown_syntax::Span;
use shakedown_typed_tree::{
    Callee, DeviceFunction, ExprId, ExprKind, Literal, Memory, Precision, Qualifiers, Type, Unit,
    VariableId,
};

use super::Compiler;
use super::expr::basic;
use crate::code::{Access, Address, Instruction, Space, Steps};
use crate::layout::{Form, Part, ShapeId};
use crate::scalar::ScalarType;

/// A part of memory. The code that computes its indices has been emitted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) address: Address,
    view: View,
    precision: Option<Precision>,
}

#[derive(Clone, Copy, Debug)]
enum View {
    Whole(ShapeId),
    /// A column, a swizzle or one component.
    Components(Components),
    /// An array with no size, and its position among the resources.
    Descriptors(ShapeId, u32),
}

#[derive(Clone, Copy, Debug)]
struct Components {
    kind: ScalarType,
    count: u8,
    offsets: [u8; 4],
}

impl Components {
    fn strided(kind: ScalarType, count: u8, stride: u32) -> Self {
        Self { kind, count, offsets: [0, 1, 2, 3].map(|index| index * stride as u8) }
    }
}

impl Address {
    pub(super) fn new(space: Space, offset: u64) -> Self {
        Self {
            space,
            offset,
            indexed_by: None,
            coherent: false,
            restrict: false,
            is_uniform: false,
        }
    }
}

pub(super) fn is_coherent(qualifiers: Qualifiers) -> bool {
    let scoped =
        Memory::DEVICE_COHERENT | Memory::QUEUE_FAMILY_COHERENT | Memory::WORKGROUP_COHERENT;
    qualifiers.memory.intersects(Memory::COHERENT | Memory::VOLATILE | scoped)
}

/// An expression, and then each that it is a member, an element or a swizzle of. What a reference
/// points to is no part of that reference.
pub(super) fn selections(unit: &Unit, id: ExprId) -> impl Iterator<Item = ExprId> {
    std::iter::successors(Some(id), |&id| match unit[id].kind {
        ExprKind::Field { base, .. } if matches!(unit.type_of(base), Type::Reference(_)) => None,
        ExprKind::Call { callee: Callee::Device(DeviceFunction::NonUniform), arguments } => {
            Some(unit[arguments][0].expr)
        }
        ExprKind::Field { base, .. }
        | ExprKind::Index { base, .. }
        | ExprKind::Swizzle { base, .. } => Some(base),
        _ => None,
    })
}

/// The variable that an expression is, or is a part of.
pub(super) fn root(unit: &Unit, id: ExprId) -> Option<VariableId> {
    match unit[selections(unit, id).last()?].kind {
        ExprKind::Variable(variable) => Some(variable),
        _ => None,
    }
}

impl Place {
    pub(super) fn new(address: Address, shape: ShapeId) -> Self {
        Self { address, view: View::Whole(shape), precision: None }
    }

    /// Makes it the array with no size at this position among the resources, whose elements get
    /// their addresses when they are bound.
    pub(super) fn of_descriptors(mut self, resource: u32) -> Self {
        if let View::Whole(shape) = self.view {
            (self.address.offset, self.view) = (0, View::Descriptors(shape, resource));
        }
        self
    }

    pub(super) fn qualified(mut self, qualifiers: Qualifiers) -> Self {
        self.address.coherent |= is_coherent(qualifiers);
        self.address.restrict |= qualifiers.memory.contains(Memory::RESTRICT);
        Self { precision: qualifiers.precision, ..self }
    }

    fn inner(mut self, offset: u64, view: View) -> Self {
        // Only a program that is refused as too large can wrap.
        self.address.offset = self.address.offset.wrapping_add(offset);
        Self { view, ..self }
    }
}

impl Compiler<'_> {
    /// Any expression can be a place: one that is no variable is stored in a temporary first.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.unit[id];
        match expr.kind {
            ExprKind::Variable(variable) => {
                if let Some(reason) = self.obstacle(variable) {
                    self.emit(Instruction::GiveUp(reason), expr.span);
                }
                self.places[variable.index()]
            }
            ExprKind::Field { base, field } => {
                let place = match self.referent(self.unit[base].ty) {
                    Some(referent) => self.follow(base, referent, expr.span),
                    None => self.place(base),
                };
                let field = field as usize;
                let (Some(Form::Struct(fields)), Type::Struct(body) | Type::Reference(body)) =
                    (self.form(place), self.unit.type_of(base))
                else {
                    return self.unsupported_place(place, expr.span);
                };
                let declared = &self.unit[body].fields[field];
                // Another object may have given a builtin block more members.
                let name = self.unit.name(declared.name);
                let mut candidates = fields[field..].iter().chain(&fields[..field]);
                let field = candidates.find(|it| it.name == name).unwrap_or(&fields[field]);
                place
                    .inner(field.offset.into(), View::Whole(field.shape))
                    .qualified(declared.qualifiers)
            }
            ExprKind::Swizzle { base, swizzle } => {
                let place = self.place(base);
                let Some(vector) = self.components(place) else {
                    return self.unsupported_place(place, expr.span);
                };
                let mut chosen = Components { count: swizzle.components().len() as u8, ..vector };
                for (offset, &component) in chosen.offsets.iter_mut().zip(swizzle.components()) {
                    *offset = vector.offsets[usize::from(component)];
                }
                place.inner(0, View::Components(chosen))
            }
            ExprKind::Index { base, index } => self.element(id, base, index),
            _ => {
                self.value(id);
                let size = self.size(expr.ty);
                let address = Address::new(Space::Temporary, self.reserve(size, expr.span).into());
                let place = Place::new(address, self.flat_shape(expr.ty));
                self.store(place, false, expr.span);
                place
            }
        }
    }

    fn unsupported_place(&mut self, place: Place, span: Span) -> Place {
        self.emit(Instruction::UNSUPPORTED, span);
        place
    }

    fn form(&self, place: Place) -> Option<&Form> {
        match place.view {
            View::Whole(shape) | View::Descriptors(shape, _) => {
                Some(&self.interface.shapes[shape].form)
            }
            View::Components(_) => None,
        }
    }

    /// The components of a scalar or vector.
    fn components(&self, place: Place) -> Option<Components> {
        match (place.view, self.form(place)) {
            (View::Components(components), _) => Some(components),
            (_, Some(&Form::Basic { basic, row_stride, .. })) if !basic.is_matrix() => {
                Some(Components::strided(basic.scalar, basic.rows, row_stride))
            }
            _ => None,
        }
    }

    /// How to index a place, and what an element looks like.
    fn steps(&self, place: Place) -> Option<(Steps, View)> {
        if let Some(Components { kind, count, offsets }) = self.components(place) {
            let component = View::Components(Components::strided(kind, 1, 0));
            return Some((Steps::Components { count, offsets }, component));
        }
        match *self.form(place)? {
            Form::Basic { basic, column_stride, row_stride } => Some((
                Steps::Array { length: Some(basic.columns.into()), stride: column_stride },
                View::Components(Components::strided(basic.scalar, basic.rows, row_stride)),
            )),
            Form::Array { element, length, stride } => {
                let steps = match place.view {
                    View::Descriptors(_, resource) => Steps::Descriptors(resource),
                    _ => Steps::Array { length, stride },
                };
                Some((steps, View::Whole(element)))
            }
            Form::Struct(_) => None,
        }
    }

    fn element(&mut self, id: ExprId, base: ExprId, index: ExprId) -> Place {
        let span = self.unit[id].span;
        let literal = match self.unit[index].kind {
            ExprKind::Literal(Literal::Int(index)) => Some(index.cast_unsigned()),
            ExprKind::Literal(Literal::Uint(index)) => Some(index),
            _ => None,
        };
        let unordered = literal.is_none() && self.has_effects(id);
        self.emit_if(unordered, Instruction::FirstOperand, span);
        let place = self.place(base);
        let Some((steps, view)) = self.steps(place) else {
            return self.unsupported_place(place, span);
        };
        if let Some(offset) = literal.and_then(|index| steps.offset(index)) {
            return place.inner(offset, view);
        }
        self.emit_if(unordered, Instruction::SecondOperand, span);
        self.value(index);
        self.emit_if(unordered, Instruction::EndOperands, span);
        if let Some(&uniformity) = self.checked_indices.get(&id) {
            self.emit(Instruction::RequireUniform(uniformity), span);
        }
        let temporary = self.reserve(1, span);
        let index_type = basic(self.unit[index].ty).scalar;
        self.emit(Instruction::Index { base: place.address, steps, index_type, temporary }, span);
        Place { address: Address { indexed_by: Some(temporary), ..place.address }, view, ..place }
    }

    pub(super) fn emit_if(&mut self, wanted: bool, instruction: Instruction, span: Span) {
        if wanted {
            self.emit(instruction, span);
        }
    }

    /// Pushes the number of elements of a place.
    pub(super) fn runtime_length(&mut self, place: Place, span: Span) {
        let instruction = match self.steps(place) {
            Some((Steps::Array { stride, .. }, _)) => {
                Instruction::RuntimeLength { base: place.address, stride }
            }
            _ => Instruction::UNSUPPORTED,
        };
        self.emit(instruction, span);
    }

    pub(super) fn access(&mut self, place: Place, span: Span) -> Access {
        let Place { mut address, view, precision } = place;
        let first = self.code.parts.len();
        let in_buffer = address.space == Space::Buffer;
        match view {
            View::Whole(shape) | View::Descriptors(shape, _) => {
                let count = self.interface.shapes[shape].scalars;
                if !in_buffer {
                    return Access { address, count, parts: None };
                }
                if self.fits(first, count, span) {
                    self.interface.shapes.parts(shape, 0, precision, &mut self.code.parts);
                }
            }
            View::Components(Components { kind, count, offsets }) => {
                let offsets = &offsets[..usize::from(count)];
                if !in_buffer && offsets.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
                    address.offset += u64::from(offsets[0]);
                    return Access { address, count: count.into(), parts: None };
                }
                let part = |&offset: &u8| Part { offset: offset.into(), kind, precision };
                self.code.parts.extend(offsets.iter().map(part));
            }
        }
        Access { address, count: (self.code.parts.len() - first) as u32, parts: Some(first as u32) }
    }

    /// The address of a scalar.
    pub(super) fn scalar_address(&self, place: Place) -> Address {
        let offset = self.components(place).map_or(0, |components| components.offsets[0]);
        place.inner(offset.into(), place.view).address
    }

    pub(super) fn load(&mut self, place: Place, span: Span) {
        let access = self.access(place, span);
        self.emit(Instruction::Load(access), span);
    }

    pub(super) fn store(&mut self, place: Place, keep: bool, span: Span) {
        let access = self.access(place, span);
        self.emit(Instruction::Store { access, keep }, span);
    }
}
