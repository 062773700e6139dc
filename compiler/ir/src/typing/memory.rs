//! Types places, and the instructions that name one.

use super::{Typed, Typing, require};
use crate::{
    AtomicOp, Numeric, Opaque, Opcode, Operand, Root, SamplePoint, Scalar, Stage, Storage, Type,
    TypeError,
};

impl Typing<'_> {
    /// The path, and the `data_count` operands after it.
    #[inline]
    pub(crate) fn split_path(
        operands: &[Operand],
        data_count: usize,
    ) -> Typed<(&[Operand], &[Operand])> {
        Ok(operands
            .split_at(operands.len().checked_sub(data_count).ok_or(TypeError::OperandCount)?))
    }

    pub(crate) fn place(self, root: Root, mut path: &[Operand]) -> Typed {
        let types = &self.shader.types;
        let start = match root {
            Root::Global(id) => {
                let global = self.shader.globals.get(id)?;
                if global.storage == Storage::Referenced {
                    let (&reference, rest) = path.split_first().ok_or(TypeError::OperandCount)?;
                    let block = types.referenced_block(self.operand(reference)?);
                    require(block == Some(id), TypeError::OperandType)?;
                    path = rest;
                }
                global.ty
            }
            Root::Local(local) => self.function.locals.get(local)?.ty,
        };
        path.iter().try_fold(start, |ty, &index| {
            self.expect_index(index)?;
            let member = || {
                let index = self.shader.constants[index.constant()?].integer()?;
                types.part(ty, u32::try_from(index).ok()?)
            };
            types.element(ty).or_else(member).ok_or(TypeError::Index)
        })
    }

    /// `root` has passed [`Typing::place`].
    pub(crate) fn storage(self, root: Root) -> Storage {
        match root {
            Root::Global(global) => self.shader.globals[global].storage,
            Root::Local(_) => Storage::Private,
        }
    }

    pub(super) fn memory(self, opcode: &Opcode, root: Root, operands: &[Operand]) -> Typed {
        let (path, data) = Self::split_path(operands, opcode.data_count())?;
        let (ty, types) = (self.place(root, path)?, &self.shader.types);
        match *opcode {
            Opcode::Store(_) => {
                self.expect(data[0], ty)?;
                let is_query = types.without_arrays(ty) == Type::Opaque(Opaque::RayQuery);
                require(self.storage(root).is_writable() && !is_query, TypeError::ReadOnly)?;
                Ok(Type::Void)
            }
            Opcode::Atomic(op, _) => {
                require(!op.needs_scope(), TypeError::OperandCount)?;
                self.atomic(op, root, ty, data)
            }
            Opcode::ScopedAtomic(op, _) => self.atomic(op, root, ty, data),
            Opcode::ArrayLength(_) => {
                types.array_element(ty).map(|_| Type::INT).ok_or(TypeError::OperandType)
            }
            _ => self.value_type(ty),
        }
    }

    fn atomic(self, op: AtomicOp, root: Root, ty: Type, operands: &[Operand]) -> Typed {
        use Storage::{BufferBlock, Referenced, Shared, TaskPayload};

        let (data, ordering) = operands.split_at(op.arity());
        data.iter().try_for_each(|&operand| self.expect(operand, ty))?;
        ordering.iter().try_for_each(|&operand| self.expect_ordering(operand))?;
        let is_visible =
            matches!(self.storage(root), Shared | BufferBlock | Referenced | TaskPayload);
        require(is_visible, TypeError::AtomicStorage)?;
        require(ty.numeric().is_some_and(|ty| op.accepts(ty)), TypeError::OperandType)?;
        Ok(if op == AtomicOp::Store { Type::Void } else { ty })
    }

    /// A scope or a set of semantics.
    pub(crate) fn expect_ordering(self, operand: Operand) -> Typed<()> {
        self.expect_index(operand).and_then(|()| self.expect_constant(operand))
    }

    pub(super) fn interpolate(self, point: SamplePoint, root: Root, operands: &[Operand]) -> Typed {
        let data: &[Type] = match point {
            SamplePoint::Centroid => &[],
            SamplePoint::Sample => &[Type::INT],
            SamplePoint::Offset => &[Type::vector(Scalar::FLOAT, 2)],
        };
        let (path, rest) = Self::split_path(operands, data.len())?;
        let ty = self.place(root, path)?;
        self.expect_all(rest, data)?;
        require(self.shader.stage == Stage::Fragment, TypeError::Stage)?;
        let is_input = matches!(root, Root::Global(global)
            if matches!(self.shader.globals[global].storage, Storage::Input | Storage::Builtin));
        require(is_input, TypeError::NotAnInput)?;
        let is_floats =
            |ty: Numeric| matches!(ty.kind, Scalar::FLOAT | Scalar::FLOAT16) && !ty.is_matrix();
        require(ty.numeric().is_some_and(is_floats), TypeError::OperandType).map(|()| ty)
    }
}
