//! Types a device function from its row of the table.

use super::{Gives, Slot, VEC3, row};
use crate::typing::{Typed, Typing, require};
use crate::{
    DeviceFunction, Dimension, ImageShape, IntWidth, Numeric, Opaque, Operand, Root, Scalar,
    Storage, Type, TypeError,
};

impl Typing<'_> {
    pub(crate) fn device(
        self,
        function: DeviceFunction,
        root: Option<Root>,
        operands: &[Operand],
        stated: Option<Type>,
    ) -> Typed {
        let row = row(function);
        require(
            row.stages.is_empty() || row.stages.contains(&self.shader.stage),
            TypeError::Stage,
        )?;
        require(root.is_some() != row.storages.is_empty(), TypeError::OperandCount)?;
        let mut arguments = operands;
        if let Some(root) = root {
            let path;
            (path, arguments) = Self::split_path(operands, row.operands.len())?;
            self.device_place(root, path, row.storages)?;
        }
        let mut rest = arguments;
        let first = arguments.first().map_or(Ok(Type::Void), |&first| self.operand(first))?;
        for &slot in row.operands {
            let (&operand, after) = rest.split_first().ok_or(TypeError::OperandCount)?;
            require(self.fits(slot, self.operand(operand)?, first), TypeError::OperandType)?;
            rest = self.finish_slot(slot, operand, after)?;
        }
        require(rest.is_empty(), TypeError::OperandCount)?;
        let result = self.device_result(row.result, arguments, stated)?;
        if let (Some(Slot::Accumulator), Some(&last)) = (row.operands.last(), arguments.last()) {
            self.expect(last, result)?;
        }
        let takes_vectors = matches!(row.operands, [_, Slot::SameSize, ..]);
        require(
            !takes_vectors || first.numeric().is_some_and(Numeric::is_vector),
            TypeError::OperandType,
        )?;
        Ok(result)
    }

    /// A payload is a whole variable, and a matrix lies in an array of scalars or vectors.
    fn device_place(self, root: Root, path: &[Operand], storages: &[Storage]) -> Typed<()> {
        let ty = self.place(root, path)?;
        require(storages.contains(&self.storage(root)), TypeError::Storage)?;
        if !storages.contains(&Storage::Shared) {
            return require(path.is_empty(), TypeError::OperandCount);
        }
        let element = self.shader.types.array_element(ty).and_then(Type::numeric);
        require(
            element.is_some_and(|it| !it.is_matrix() && it.kind != Scalar::BOOL),
            TypeError::OperandType,
        )
    }

    fn fits(self, slot: Slot, ty: Type, first: Type) -> bool {
        let types = &self.shader.types;
        match slot {
            Slot::Is(wanted) => ty == wanted,
            Slot::Word | Slot::ConstantWord => matches!(ty, Type::INT | Type::UINT),
            Slot::ConstantBool => ty == Type::BOOL,
            Slot::Any | Slot::Accumulator => ty != Type::Void,
            Slot::Vector(test) => ty.numeric().is_some_and(|ty| !ty.is_matrix() && test(ty.kind)),
            Slot::Same => ty == first,
            Slot::SameSize => ty.numeric().zip(first.numeric()).is_some_and(|(ty, first)| {
                ty.kind.is_integer() && ty.kind.bits() == first.kind.bits() && ty.rows == first.rows
            }),
            Slot::Matrix => types.cooperative_component(ty).is_some(),
            Slot::Component => types.element(first) == Some(ty),
            Slot::Attachment => attachment(ty).is_some(),
            Slot::Format => ty == Type::Opaque(Opaque::String),
        }
    }

    /// Checks what a slot asks beside a type, and gives the operands that it leaves.
    fn finish_slot(self, slot: Slot, operand: Operand, after: &[Operand]) -> Typed<&[Operand]> {
        match slot {
            Slot::ConstantWord | Slot::ConstantBool => {
                self.expect_constant(operand).map(|()| after)
            }
            Slot::Attachment
                if attachment(self.operand(operand)?).is_some_and(|it| it.multisampled) =>
            {
                let (&sample, after) = after.split_first().ok_or(TypeError::OperandCount)?;
                self.expect(sample, Type::INT).map(|()| after)
            }
            Slot::Format => {
                require(operand.constant().is_some(), TypeError::NotConstant)?;
                for &argument in after {
                    self.value_type(self.operand(argument)?)?;
                }
                Ok(&[])
            }
            _ => Ok(after),
        }
    }

    fn device_result(self, result: Gives, arguments: &[Operand], stated: Option<Type>) -> Typed {
        let types = &self.shader.types;
        let found = match result {
            Gives::Exactly(ty) => Some(ty),
            Gives::Operand(index) => Some(self.operand(arguments[index])?),
            Gives::Product => {
                let (left, right) = (self.numeric(arguments[0])?, self.numeric(arguments[1])?);
                let width = if left.kind.bits() == 64 { IntWidth::W64 } else { IntWidth::W32 };
                Some(Type::scalar(match (left.kind, right.kind) {
                    (Scalar::Uint(_), Scalar::Uint(_)) => Scalar::Uint(width),
                    _ => Scalar::Int(width),
                }))
            }
            Gives::Texel => {
                attachment(self.operand(arguments[0])?).map(|it| Type::vector(it.kind, 4))
            }
            Gives::StatedMatrix => stated.filter(|&ty| types.cooperative_component(ty).is_some()),
            Gives::StatedTriangle => stated.filter(|&ty| {
                types.array_element(ty) == Some(VEC3) && types.part_count(ty) == Some(3)
            }),
        };
        found.ok_or(TypeError::ResultType)
    }
}

fn attachment(ty: Type) -> Option<ImageShape> {
    match ty {
        Type::Opaque(Opaque::Image(shape)) if shape.dimension == Dimension::Subpass => Some(shape),
        _ => None,
    }
}
