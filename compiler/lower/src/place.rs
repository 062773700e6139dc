//! Lowers member access, indexing and swizzles, of variables and of plain values.

use shakedown_fold::operations::Arithmetic;
use shakedown_ir::{Lane, Lanes, Numeric, Opcode, Operand, Root, Scalar, Type};
use shakedown_typed_tree::{
    self as tree, Callee, DeviceFunction, ExprId, ExprKind, Modifiers, TypeId,
};
use smallvec::SmallVec;

use crate::function::FunctionLowering;

type Components = SmallVec<[u8; 4]>;

/// A part of a variable, whose indices have been evaluated.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) path: SmallVec<[Operand; 3]>,
    /// Those of the variable and of the members on the path.
    pub(crate) modifiers: Modifiers,
}

impl Place {
    pub(crate) fn new(root: Root) -> Self {
        Self { root, path: SmallVec::new(), modifiers: Modifiers::empty() }
    }

    pub(crate) fn with(mut self, index: Operand) -> Self {
        self.path.push(index);
        self
    }
}

/// Where a variable is.
#[derive(Clone, Copy)]
pub(crate) enum VariableHome {
    Memory(Root),
    /// An opaque parameter, which is never written.
    Argument(Operand),
}

/// An evaluated expression that, if it is in memory, has not been read yet.
pub(crate) enum Access {
    Value(Operand),
    Place(Place),
    /// Two or more components of a vector.
    Swizzled(Place, Components),
}

impl FunctionLowering<'_, '_> {
    pub(crate) fn access(&mut self, expr: ExprId) -> Access {
        match self.fixed(expr) {
            Some(value) => Access::Value(value),
            None => self.as_part_of(expr, |this| this.computed_access(expr)),
        }
    }

    /// The place that `expr` is, which the checker has demanded.
    pub(crate) fn place(&mut self, expr: ExprId) -> Place {
        match self.access(expr) {
            Access::Place(place) => place,
            _ => unreachable!("the checker allows only a place here"),
        }
    }

    pub(crate) fn computed_access(&mut self, expr: ExprId) -> Access {
        match self.unit[expr].kind {
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Field { base, field } => self.field(base, field),
            ExprKind::Call { callee: Callee::Device(DeviceFunction::NonUniform), arguments } => {
                self.nonuniform(self.unit[arguments][0].expr)
            }
            ExprKind::Index { base, index } => {
                let base = self.access(base);
                let index = self.value(index);
                self.part(base, index)
            }
            ExprKind::Swizzle { base, swizzle } => {
                let access = self.access(base);
                self.swizzle(access, self.unit[base].ty, swizzle.components())
            }
            _ => Access::Value(self.value(expr)),
        }
    }

    pub(crate) fn read(&mut self, access: &Access) -> Operand {
        match access {
            &Access::Value(value) => value,
            Access::Place(place) => self.load(place),
            Access::Swizzled(place, components) => {
                let vector = self.load(place);
                self.builder.swizzle(vector, components)
            }
        }
    }

    fn load(&mut self, place: &Place) -> Operand {
        let value = self.builder.load(place.root, &place.path);
        self.nonuniform_if(place.modifiers.contains(Modifiers::NONUNIFORM), value)
    }

    pub(crate) fn write(&mut self, access: &Access, value: Operand) {
        if let Access::Place(place) | Access::Swizzled(place, _) = access {
            self.note_precise(value, place.modifiers.contains(Modifiers::PRECISE));
        }
        match access {
            Access::Value(_) => unreachable!("the checker lets only places be written"),
            Access::Place(place) => self.builder.store(place.root, &place.path, value),
            // The components that are not named may belong to other invocations.
            Access::Swizzled(vector, components) => {
                for (position, &component) in (0..).zip(components) {
                    let place = vector.clone().with(self.builder.int(component.into()));
                    let scalar = self.builder.extract(value, position);
                    self.builder.store(place.root, &place.path, scalar);
                }
            }
        }
    }

    fn field(&mut self, base: ExprId, field: u32) -> Access {
        let (whole, id) = match self.unit.type_of(base) {
            tree::Type::Reference(id) => (Access::Place(self.dereference(base, id)), id),
            tree::Type::Struct(id) => (self.access(base), id),
            _ => unreachable!("only structs, blocks and references have members"),
        };
        let index = self.builder.int(field.cast_signed());
        let mut member = self.part(whole, index);
        if let Access::Place(place) = &mut member {
            place.modifiers |= self.unit[id].fields[field as usize].qualifiers.modifiers;
        }
        member
    }

    fn part(&mut self, base: Access, index: Operand) -> Access {
        match base {
            Access::Value(whole) => self.part_of_value(whole, index),
            Access::Place(place) => Access::Place(place.with(index)),
            Access::Swizzled(place, components) => {
                let known = self.known_index(index).and_then(|it| components.get(it as usize));
                let component = match known {
                    Some(&component) => self.builder.int(component.into()),
                    None => self.look_up(&components, index),
                };
                Access::Place(place.with(component))
            }
        }
    }

    fn part_of_value(&mut self, whole: Operand, index: Operand) -> Access {
        let ty = self.builder.type_of(whole);
        let count = self.builder.shader().types.part_count(ty).unwrap_or(0);
        if let Some(known) = self.known_index(index).filter(|&it| it < count) {
            return Access::Value(self.builder.extract(whole, known));
        }
        if ty.numeric().is_some_and(Numeric::is_vector) {
            return Access::Value(self.builder.append(Opcode::ExtractDynamic, &[whole, index]));
        }
        Access::Place(Place::new(self.in_memory(whole, ty)).with(index))
    }

    /// A variable that holds `value`, since only memory takes a run-time index.
    fn in_memory(&mut self, value: Operand, ty: Type) -> Root {
        if let Operand::Constant(constant) = value {
            return Root::Global(self.context.table(self.builder.shader_mut(), constant));
        }
        let copy = Root::Local(self.builder.local("", ty));
        self.builder.store(copy, &[], value);
        copy
    }

    fn known_index(&self, index: Operand) -> Option<u32> {
        self.builder.shader().constants[index.constant()?].integer()?.try_into().ok()
    }

    /// `components[index]`, computed at run time.
    fn look_up(&mut self, components: &[u8], index: Operand) -> Operand {
        let lanes: SmallVec<[Lane; 4]> =
            components.iter().map(|&it| i32::from(it).into()).collect();
        let ty = Numeric::vector(Scalar::INT, lanes.len() as u8);
        let table = self.builder.constant(Lanes::new(ty, &lanes).expect("a swizzle is a vector"));
        self.builder.append(Opcode::ExtractDynamic, &[table, index])
    }

    fn swizzle(&mut self, base: Access, ty: TypeId, picked: &[u8]) -> Access {
        let of_scalar = ty.basic().is_some_and(|ty| ty.is_scalar());
        let (place, components): (_, Components) = match base {
            _ if of_scalar && picked.len() == 1 => return base,
            Access::Place(place) if !of_scalar => (place, picked.into()),
            Access::Swizzled(place, outer) => {
                (place, picked.iter().map(|&index| outer[usize::from(index)]).collect())
            }
            Access::Place(_) | Access::Value(_) => {
                let value = self.read(&base);
                return Access::Value(self.builder.swizzle(value, picked));
            }
        };
        match components[..] {
            [only] => Access::Place(place.with(self.builder.int(only.into()))),
            _ => Access::Swizzled(place, components),
        }
    }
}
