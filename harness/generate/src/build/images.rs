//! 2D images. Any invocation reads a read-only one; of a writable one each has its own column.

use super::Builder;
use super::places::Use;
use super::scope::Facts;
use super::textures::FORMATS;
use crate::Stage;
use crate::ast::{Binary, ExprId, Op, Statement, Storage, VariableId};
use crate::ingredients::Ingredient;
use crate::interface::Image;
use crate::scalar::Scalar;
use crate::textures::Format;
use crate::types::{Base, Type};

/// piglit's runner can fill this many of `FORMATS`.
const PIGLIT_FORMATS: usize = 6;
/// Vulkan promises a stage no more.
const MAX_IMAGES: usize = 4;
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
    fn image_formats(&self) -> &'static [Format] {
        if self.is_vulkan() { &FORMATS } else { &FORMATS[..PIGLIT_FORMATS] }
    }

    /// A row or a column. Only OpenGL defines what lies outside an image.
    fn image_index(&mut self, count: u8) -> ExprId {
        let index = self.small(count);
        let may_stray = self.is_vulkan() && !self.program[index].is_constant;
        if may_stray { self.program.below(index, count) } else { index }
    }

    /// There is at most one image of each component type that is writable, and one that is not.
    fn image(&mut self, scalar: Scalar, is_writable: bool) -> Option<(VariableId, Image)> {
        let ty = Type::new(Base::Image(scalar));
        let fits = |&(id, _): &(VariableId, Image)| {
            self.program[id].ty == ty && self.facts(id).is_writable == is_writable
        };
        if let Some(image) = self.program.images.iter().copied().find(fits) {
            return Some(image);
        }
        let mut formats = self.image_formats().to_vec();
        // A store has to keep every bit.
        formats.retain(|it| {
            it.scalar == scalar && (!is_writable || it.bits == 32 || scalar.is_integer())
        });
        let has_room = self.program.images.len() < MAX_IMAGES;
        let format = self.choices.pick_any(&formats).filter(|_| has_room)?;
        let columns = self.stores.as_ref().map_or(self.invocations, |stores| stores.count);
        let width = if is_writable { columns } else { self.choices.within(2..=5) };
        let image = Image {
            format,
            width,
            height: if is_writable { 2 } else { self.choices.within(2..=4) },
            seed: self.choices.word(),
            is_read_only: !is_writable && (self.stage != Stage::Compute || self.choices.one_in(2)),
            slot: self.new_slot(),
        };
        let variable =
            self.variable("image", ty, Storage::Uniform, Facts { is_writable, ..Facts::default() });
        self.program.images.push((variable, image));
        Some((variable, image))
    }

    /// The first arguments of an image function: the image, and a texel in row `row`.
    fn texel(&mut self, variable: VariableId, image: Image, row: ExprId) -> Vec<ExprId> {
        let column = match self.stores.as_ref().map(|stores| stores.slot).or(self.invocation) {
            _ if !self.facts(variable).is_writable => self.image_index(image.width),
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
        let is_writable = self.stage == Stage::Compute && self.choices.one_in(3);
        let (variable, image) =
            self.image(scalar, is_writable).filter(|image| self.may_read(image.0))?;
        self.note_read(variable);
        let whole = if scalar == Scalar::INT && self.choices.one_in(5) {
            let operands = vec![self.read(variable)];
            self.program.add(Op::Named("imageSize"), COORDINATES, operands)
        } else {
            let row = self.image_index(image.height);
            self.load(variable, image, row, scalar)
        };
        Some(self.select(whole, ty, Use::Read))
    }

    /// A store or an atomic function on one of the invocation's own texels.
    pub(super) fn image_write(&mut self, out: &mut Vec<Statement>) {
        let formats = self.image_formats();
        let scalar = self.scalar_where(|scalar| formats.iter().any(|it| it.scalar == scalar));
        let Some((variable, image)) =
            self.image(scalar, true).filter(|image| self.may_write(image.0))
        else {
            return;
        };
        self.note_read(variable);
        let row = self.image_index(image.height);
        let mut operands = self.texel(variable, image, row);
        let has_atomics = matches!(image.format.qualifier, "r32i" | "r32ui")
            && self.permits(Ingredient::AtomicResult);
        let (name, value, result) = if !has_atomics || self.choices.one_in(3) {
            ("imageStore", Type::vector(scalar, 4), Type::VOID)
        } else if self.choices.one_in(8) {
            operands.push(self.small_of(scalar.into(), 4));
            ("imageAtomicCompSwap", scalar.into(), scalar.into())
        } else {
            (self.choices.pick(&ATOMICS), scalar.into(), scalar.into())
        };
        let mut value = self.expression(value, 2);
        if image.format.bits < 32 {
            let mask = (1u32 << (image.format.bits - u32::from(scalar == Scalar::INT))) - 1;
            value = self.program.with_number(Binary::BitAnd, value, mask);
        }
        operands.push(value);
        self.note_write(variable);
        let call = self.program.add(Op::Named(name), result, operands);
        // The result in a helper invocation is undefined.
        match self.stage {
            Stage::Compute => self.keep(Some(call), out),
            _ => out.push(Statement::Expression(call)),
        }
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
                match self.stage {
                    Stage::Compute => out.extend(self.observe(texel)),
                    _ => self.digest_some(texel, out),
                }
            }
        }
    }
}
