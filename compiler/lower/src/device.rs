//! Lowers the functions that only a device can run, and `nonuniformEXT`.

use shakedown_ir::{DeviceFunction, Flags, Operand, Type};
use shakedown_typed_tree::{self as tree, Argument, ExprId, ExprKind, Passing, TypeId};
use smallvec::SmallVec;

use crate::function::FunctionLowering;
use crate::is_ray_query;
use crate::place::Access;

/// The position of the argument that is a place, and is not read.
fn place_argument(function: DeviceFunction, count: usize) -> Option<usize> {
    match function {
        DeviceFunction::TraceRay | DeviceFunction::ExecuteCallable => Some(count - 1),
        DeviceFunction::CoopMatLoad | DeviceFunction::CoopMatStore => Some(1),
        _ => None,
    }
}

impl FunctionLowering<'_, '_> {
    /// An `out` argument is the result of the instruction.
    pub(crate) fn device(
        &mut self,
        function: DeviceFunction,
        arguments: &[Argument],
        result: TypeId,
    ) -> Operand {
        let (mut operands, mut memory, mut target) = (SmallVec::<[_; 4]>::new(), None, None);
        let mut ty = result;
        for (position, &Argument { expr, mode, parameter_type }) in arguments.iter().enumerate() {
            if place_argument(function, arguments.len()) == Some(position) {
                memory = Some(self.place(expr));
            } else if mode == Passing::Out && !is_ray_query(self.unit, parameter_type) {
                (target, ty) = (Some(self.access(expr)), self.unit[expr].ty);
            } else {
                operands.push(self.value(expr));
            }
        }
        if function == DeviceFunction::CoopMatMulAdd && operands.len() == 3 {
            operands.push(self.builder.int(0));
        }
        let ty = self.ty(ty);
        let value = match memory {
            Some(place) => {
                self.builder.device_access(function, place.root, &place.path, &operands, ty)
            }
            None => self.builder.device(function, &operands, ty),
        };
        if let Some(target) = target {
            self.write(&target, value);
        }
        value
    }

    /// `nonuniformEXT(expr)`. Where that is a resource or a block, it is the choice of the
    /// descriptor that differs between invocations, so the indices are marked.
    pub(crate) fn nonuniform(&mut self, expr: ExprId) -> Access {
        let unit = self.unit;
        let ty = unit[expr].ty;
        if let (ExprKind::Construct(parts), tree::Type::Sampler(_)) = (unit[expr].kind, unit[ty]) {
            let parts = unit[parts].iter().map(|&part| {
                let access = self.nonuniform(part);
                self.read(&access)
            });
            let parts: SmallVec<[_; 2]> = parts.collect();
            return Access::Value(self.construct_from(ty, &parts));
        }
        let innermost = self.ty(unit.types.innermost(ty));
        let is_resource = matches!(innermost, Type::Opaque(_)) || unit.types.block(ty).is_some();
        let whole = self.ty(ty);
        match self.access(expr) {
            Access::Place(mut place)
                if is_resource || !self.builder.shader().types.is_sized(whole) =>
            {
                self.with_flags(Flags::empty(), |this| {
                    for index in &mut place.path {
                        *index = this.nonuniform_if(true, *index);
                    }
                });
                Access::Place(place)
            }
            access => {
                let value = self.read(&access);
                Access::Value(self.nonuniform_if(true, value))
            }
        }
    }

    /// A constant is the same in every invocation, whatever the source says.
    #[inline]
    pub(crate) fn nonuniform_if(&mut self, is_nonuniform: bool, value: Operand) -> Operand {
        if !is_nonuniform || value.constant().is_some() {
            return value;
        }
        self.builder.device(DeviceFunction::NonUniform, &[value], self.builder.type_of(value))
    }
}
