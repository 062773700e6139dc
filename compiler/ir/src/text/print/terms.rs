//! Writes types, constants and specialisation constants, and defines each when it is first needed.

use std::fmt::{self, Write};

use super::Printer;
use crate::text::names::{PLAIN_OPAQUES, escaped, literal};
use crate::{
    Aggregate, AggregateId, Constant, ConstantId, ConstantValue, ImageShape, Lane, Opaque, Scalar,
    Spec, SpecId, SpecKind, Type,
};

/// A longer aggregate constant gets a name, or the text would grow with its size times its uses.
const MAX_INLINE_CONSTANT_BYTES: usize = 256;

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> fmt::Result {
        match ty {
            Type::Void => self.out.write_str("void"),
            Type::Numeric(numeric) if numeric.is_scalar() => {
                self.out.write_str(numeric.kind.name())
            }
            Type::Numeric(numeric) => write!(self.out, "{numeric}"),
            Type::Opaque(Opaque::Image(shape)) => self.image_shape("image", shape),
            Type::Opaque(Opaque::Sampler(shape)) => self.image_shape("sampler", shape),
            Type::Opaque(Opaque::Texture(shape)) => self.image_shape("texture", shape),
            Type::Opaque(opaque) => self
                .out
                .write_str(PLAIN_OPAQUES.iter().find(|it| it.1 == opaque).map_or("?", |it| it.0)),
            Type::Aggregate(id) => self.aggregate(id),
        }
    }

    fn image_shape(&mut self, word: &str, shape: ImageShape) -> fmt::Result {
        let ImageShape { kind, dimension, arrayed, multisampled, shadow } = shape;
        write!(self.out, "{word}<{} {}", kind.name(), dimension.name())?;
        for (set, word) in
            [(arrayed, " arrayed"), (multisampled, " multisampled"), (shadow, " shadow")]
        {
            self.out.push_str(if set { word } else { "" });
        }
        self.out.write_str(">")
    }

    pub(super) fn aggregate(&mut self, id: AggregateId) -> fmt::Result {
        match self.shader.types.aggregates().get(id) {
            Err(_) => self.out.write_str("?"),
            Ok(&Aggregate::Array { element, length }) => {
                self.out.push('[');
                self.ty(element)?;
                match length {
                    Some(length) => write!(self.out, "; {length}]"),
                    None => self.out.write_str("]"),
                }
            }
            Ok(&Aggregate::SpecializedArray { element, length }) => {
                self.out.push('[');
                self.ty(element)?;
                self.out.push_str("; ");
                self.spec(length)?;
                self.out.write_str("]")
            }
            Ok(&Aggregate::Reference { block }) => {
                write!(self.out, "ref<{}>", self.globals.get(block))
            }
            Ok(&Aggregate::CooperativeMatrix { component, scope, rows, columns, usage }) => {
                write!(self.out, "coopmat<{}, ", component.name())?;
                self.separated([scope, rows, columns, usage], Self::spec)?;
                self.out.write_str(">")
            }
            Ok(Aggregate::Struct { name, members }) => {
                if !self.structs.given.contains_key(&id) {
                    self.structs.add(id, name);
                    let start = self.out.len();
                    write!(self.out, "struct {} {{ ", self.structs.get(id))?;
                    self.separated(members, |printer, member| {
                        write!(printer.out, ".{}: ", escaped(&member.name))?;
                        printer.ty(member.ty)
                    })?;
                    writeln!(self.definitions, "{} }}", self.out.drain(start..).as_str())?;
                }
                self.out.write_str(self.structs.get(id))
            }
        }
    }

    pub(super) fn constant(&mut self, id: ConstantId) -> fmt::Result {
        let Ok(Constant { ty, value }) = self.shader.constants.arena().get(id) else {
            return self.out.write_str("?");
        };
        let kind = ty.numeric().map_or(Scalar::UINT, |ty| ty.kind);
        if let ConstantValue::Numeric(lanes) = value
            && let &[lane] = &lanes[..]
            && let Some(literal) = literal(kind, lane)
        {
            return self.out.write_str(&literal);
        }
        if let Some(number) = self.long_constants.get(&id) {
            return write!(self.out, "&{number}");
        }
        let start = self.out.len();
        self.ty(*ty)?;
        self.out.push('(');
        match value {
            ConstantValue::Poison => self.out.push_str("poison"),
            ConstantValue::Null => self.out.push_str("null"),
            ConstantValue::String(text) => write!(self.out, ".{}", escaped(text))?,
            ConstantValue::Numeric(lanes) => {
                self.separated(lanes, |printer, &lane| printer.component(kind, lane))?;
            }
            ConstantValue::Aggregate(parts) => {
                self.separated(parts.iter().copied(), Self::constant)?
            }
        }
        self.out.push(')');
        let is_long = self.out.len() - start > MAX_INLINE_CONSTANT_BYTES;
        if is_long && matches!(value, ConstantValue::Aggregate(_)) {
            let number = self.long_constants.len();
            self.long_constants.insert(id, number);
            writeln!(self.definitions, "const &{number} = {}", self.out.drain(start..).as_str())?;
            write!(self.out, "&{number}")?;
        }
        Ok(())
    }

    pub(super) fn spec(&mut self, id: SpecId) -> fmt::Result {
        if !self.shader.types.specs().contains(id) {
            return self.out.write_str("?");
        }
        for part in self.shader.types.spec_parts_first(id, |it| self.specs.contains_key(&it)) {
            self.define_spec(part)?;
        }
        write!(self.out, "^{}", self.specs[&id])
    }

    /// Its operands are defined.
    fn define_spec(&mut self, id: SpecId) -> fmt::Result {
        // The type of an earlier operand may have needed it.
        if self.specs.contains_key(&id) {
            return Ok(());
        }
        let (start, Spec { ty, default, kind, default_length: _ }) =
            (self.out.len(), self.shader.spec(id));
        self.ty(*ty)?;
        match kind {
            SpecKind::Leaf { id, name } => {
                write!(self.out, " = id {id} .{} ", escaped(name))?;
                self.constant(*default)?;
            }
            SpecKind::Constant => {
                self.out.push_str(" = constant ");
                self.constant(*default)?;
            }
            SpecKind::Operation { opcode, operands } => {
                write!(self.out, " = {opcode} ")?;
                self.separated(operands.iter().copied(), Self::spec)?;
            }
        }
        let number = self.specs.len();
        self.specs.insert(id, number);
        writeln!(self.definitions, "spec ^{number}: {}", self.out.drain(start..).as_str())
    }

    fn component(&mut self, kind: Scalar, lane: Lane) -> fmt::Result {
        match (literal(kind, lane), lane.bits()) {
            (Some(literal), _) => self.out.write_str(&literal),
            (None, Some(bits)) => write!(self.out, "{bits:#x}"),
            (None, None) => self.out.write_str("poison"),
        }
    }
}
