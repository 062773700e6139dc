//! Appends what only Vulkan has.

use super::{Builder, joined};
use crate::{AtomicOp, DeviceFunction, Jump, Opcode, Operand, Root, SpecId, SpecKind, Type};

impl Builder<'_> {
    /// The value of a specialisation constant; a constant if nothing can specialise it.
    pub fn specialized(&mut self, spec: SpecId) -> Operand {
        match self.shader().types.specs().get(spec) {
            Ok(plain) if plain.kind == SpecKind::Constant => plain.default.into(),
            _ => self.append(Opcode::Specialized(spec), &[]),
        }
    }

    /// The bits of `value` as a `ty`.
    pub fn reinterpret(&mut self, ty: Type, value: Operand) -> Operand {
        if self.type_of(value) == ty {
            return value;
        }
        self.append_typed(Opcode::Reinterpret, &[value], ty)
    }

    /// An atomic operation whose `data` ends with its scope and semantics.
    pub fn scoped_atomic(
        &mut self,
        op: AtomicOp,
        root: Root,
        path: &[Operand],
        data: &[Operand],
    ) -> Operand {
        self.append(Opcode::ScopedAtomic(op, root), &joined(path, data))
    }

    /// A device function that gives a `ty`, and the `discard` after it if it ends the invocation.
    pub fn device(&mut self, function: DeviceFunction, arguments: &[Operand], ty: Type) -> Operand {
        let result = self.append_typed(Opcode::Device(function), arguments, ty);
        if function.ends_invocation() {
            self.jump(Jump::Discard, None);
        }
        result
    }

    /// A device function of which one argument is a place.
    pub fn device_access(
        &mut self,
        function: DeviceFunction,
        root: Root,
        path: &[Operand],
        arguments: &[Operand],
        ty: Type,
    ) -> Operand {
        self.append_typed(Opcode::DeviceAccess(function, root), &joined(path, arguments), ty)
    }
}
