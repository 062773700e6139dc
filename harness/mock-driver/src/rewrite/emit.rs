//! Takes values apart into scalar doubles, calls the library on them, and puts them together.

use shakedown_ir::{Numeric, Op, Opcode, Operand, Scalar, Type};

use super::Replacement;
use crate::library::Format;

impl Replacement<'_, '_> {
    pub(super) fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.editor.insert(self.cursor(), opcode, operands).expect("it is well typed").into()
    }

    pub(super) fn construct(&mut self, ty: Type, parts: &[Operand]) -> Operand {
        self.editor.insert_construct(self.cursor(), ty, parts).expect("it is well typed").into()
    }

    pub(super) fn number(&mut self, number: f64) -> Operand {
        self.editor.shader_mut().constants.double(number).into()
    }

    pub(super) fn numeric(&self, value: Operand) -> Numeric {
        self.editor.type_of(value).numeric().expect("arithmetic is on numbers")
    }

    pub(super) fn format(&self, kind: Scalar) -> Format {
        match kind {
            Scalar::DOUBLE => Format::Double,
            _ if self.is_medium => Format::Medium,
            _ => Format::Single,
        }
    }

    pub(super) fn call(&mut self, name: &str, arguments: &[Operand], format: Format) -> Operand {
        let (stage, shader) = (&mut *self.stage, self.editor.shader_mut());
        let function = stage.driver.library.import(name, shader, &mut stage.imported);
        let how = shader.constants.uint(stage.bits(name) & !3 | format as u32).into();
        self.emit(Opcode::Call(function), &[arguments, &[how]].concat())
    }

    fn converted(&mut self, value: Operand, to: Scalar) -> Operand {
        if self.numeric(value).kind == to {
            return value;
        }
        self.emit(Opcode::Op(Op::conversion_to(to)), &[value])
    }

    /// The components of a value, column by column, as doubles.
    pub(super) fn widened(&mut self, value: Operand) -> Vec<Operand> {
        let ty = self.numeric(value);
        if ty.is_scalar() {
            return vec![self.converted(value, Scalar::DOUBLE)];
        }
        let parts = if ty.is_matrix() { ty.columns } else { ty.rows };
        let lanes = (0..parts.into()).flat_map(|index| {
            let part = self.emit(Opcode::Extract(index), &[value]);
            self.widened(part)
        });
        lanes.collect()
    }

    /// [`Self::widened`], as an operation sees them: flushed, and on Vulkan finite.
    pub(super) fn settled(&mut self, value: Operand) -> Vec<Operand> {
        let format = self.format(self.numeric(value).kind);
        let lanes = self.widened(value).into_iter();
        lanes.map(|lane| self.call("settle", &[lane], format)).collect()
    }

    /// The reverse of [`Self::widened`].
    pub(super) fn assembled(&mut self, ty: Numeric, lanes: &[Operand]) -> Operand {
        if ty.is_scalar() {
            return self.converted(lanes[0], ty.kind);
        }
        let part = if ty.is_matrix() { ty.column() } else { Numeric::scalar(ty.kind) };
        let parts = lanes.chunks(part.components());
        let parts: Vec<_> = parts.map(|lanes| self.assembled(part, lanes)).collect();
        self.construct(Type::Numeric(ty), &parts)
    }
}
