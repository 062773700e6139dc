//! 2D images. Any invocation reads a read-only one; of a writable one each has its own column.

use super::Builder;
use super::places::Use;
use super::scope::Facts;
use crate::ast::{ExprId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::interface::Image;
use crate::scalar::Scalar;
use crate::types::{Base, Type};

/// The formats that the test runner can fill, with their component type and whether a store keeps
/// every bit.
const FORMATS: [(&str, Scalar, bool); 6] = [
    ("r32i", Scalar::INT, true),
    ("rg32i", Scalar::INT, true),
    ("rgba32i", Scalar::INT, true),
    ("rgba32f", Scalar::FLOAT, true),
    ("r32f", Scalar::FLOAT, true),
    ("rgba8", Scalar::FLOAT, false),
];
const ATOMICS: [&str; 7] = [
    "imageAtomicAdd",
    "imageAtomicMin",
    "imageAtomicMax",
    "imageAtomicAnd",
    "imageAtomicOr",
    "imageAtomicXor",
    "imageAtomicExchange",
];
const COORDINATES: Type = Type::vector(Scalar::INT, 2);

impl Builder<'_, '_> {
    /// There is at most one image of each component type that is writable, and one that is not.
    fn image(&mut self, scalar: Scalar, is_writable: bool) -> Option<(VariableId, Image)> {
        let ty = Type::new(Base::Image(scalar));
        let fits = |&(id, _): &(VariableId, Image)| {
            self.program[id].ty == ty && self.facts(id).is_writable == is_writable
        };
        if let Some(image) = self.program.images.iter().copied().find(fits) {
            return Some(image);
        }
        let formats: Vec<_> = FORMATS
            .into_iter()
            .filter(|format| format.1 == scalar && (format.2 || !is_writable))
            .collect();
        let (format, ..) = self.choices.pick_any(&formats)?;
        let width = if is_writable { self.invocations } else { self.choices.within(2..=5) };
        let fill = [(); 2].map(|()| self.choices.within(0..=99).into());
        let image = Image {
            format,
            width,
            height: if is_writable { 2 } else { self.choices.within(2..=4) },
            fill,
            slot: self.new_slot(),
        };
        let variable =
            self.variable("image", ty, Storage::Uniform, Facts { is_writable, ..Facts::default() });
        self.program.images.push((variable, image));
        Some((variable, image))
    }

    /// The first arguments of an image function: the image, and a texel in row `row`.
    fn texel(&mut self, variable: VariableId, image: Image, row: ExprId) -> Vec<ExprId> {
        let column = match self.invocation {
            _ if !self.facts(variable).is_writable => self.small(image.width),
            Some(invocation) => self.read(invocation),
            None => self.program.number(Type::INT, 0),
        };
        vec![self.read(variable), self.program.add(Op::Construct, COORDINATES, vec![column, row])]
    }

    fn load(&mut self, variable: VariableId, image: Image, row: ExprId, scalar: Scalar) -> ExprId {
        let operands = self.texel(variable, image, row);
        self.program.add(Op::Named("imageLoad"), Type::vector(scalar, 4), operands)
    }

    /// Components of a texel, or of an image's size.
    pub(super) fn image_value(&mut self, ty: Type) -> Option<ExprId> {
        let scalar = ty.basic().filter(|basic| !basic.is_matrix())?.scalar;
        let is_writable = self.choices.one_in(3);
        let (variable, image) =
            self.image(scalar, is_writable).filter(|image| self.may_read(image.0))?;
        self.note_read(variable);
        let whole = if scalar == Scalar::INT && self.choices.one_in(5) {
            let operands = vec![self.read(variable)];
            self.program.add(Op::Named("imageSize"), COORDINATES, operands)
        } else {
            let row = self.small(image.height);
            self.load(variable, image, row, scalar)
        };
        Some(self.select(whole, ty, Use::Read))
    }

    /// A store or an atomic function on one of the invocation's own texels.
    pub(super) fn image_write(&mut self, out: &mut Vec<Statement>) {
        let scalar = self.scalar_where(|scalar| FORMATS.iter().any(|format| format.1 == scalar));
        let Some((variable, image)) =
            self.image(scalar, true).filter(|image| self.may_write(image.0))
        else {
            return;
        };
        self.note_read(variable);
        let row = self.small(image.height);
        let mut operands = self.texel(variable, image, row);
        let has_atomics = image.format == "r32i" && self.permits(Ingredient::AtomicResult);
        let (name, value, result) = if !has_atomics || self.choices.one_in(3) {
            ("imageStore", Type::vector(scalar, 4), Type::VOID)
        } else if self.choices.one_in(8) {
            operands.push(self.small_of(Type::INT, 4));
            ("imageAtomicCompSwap", Type::INT, Type::INT)
        } else {
            (self.choices.pick(&ATOMICS), Type::INT, Type::INT)
        };
        operands.push(self.expression(value, 2));
        self.note_write(variable);
        let call = self.program.add(Op::Named(name), result, operands);
        self.keep(Some(call), out);
    }

    /// Reads back what the invocation has written.
    pub(super) fn observe_images(&mut self, out: &mut Vec<Statement>) {
        for (variable, image) in self.program.images.clone() {
            let Base::Image(scalar) = self.program[variable].ty.base else { continue };
            for row in
                (0..image.height).filter(|_| self.facts(variable).is_unseen).collect::<Vec<_>>()
            {
                self.sequence_point();
                let row = self.program.number(Type::INT, row);
                let texel = self.load(variable, image, row, scalar);
                out.extend(self.observe(texel));
            }
        }
    }
}
