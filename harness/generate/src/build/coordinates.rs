//! The operands of a look-up. Each is made from computed integers, so that it stays clear of the
//! places where rounding would choose the texel, the face, the layer, the level or a comparison.

use super::Builder;
use crate::ast::{Binary, ExprId, Op};
use crate::scalar::{Scalar, Value};
use crate::textures::Texture;
use crate::types::Type;

const FLOAT: Type = Type::vector(Scalar::FLOAT, 1);

/// With these taken from numbers below 4, no two components of a direction are equally long, each
/// face of a cube can come up, and no ratio is near the edge of one of its 4 by 4 texels.
const CUBE_CENTER: [f32; 3] = [1.375, 1.5625, 1.5];

impl Builder<'_, '_> {
    /// An `int` that is in `0..count`.
    pub(super) fn whole_below(&mut self, count: u8, depth: u8) -> ExprId {
        if count == 1 || self.choices.one_in(8) {
            return self.program.number(Type::INT, self.choices.below(count.into()));
        }
        let any = match self.choices.one_in(2) {
            true => self.small_of(Type::INT, count),
            false => self.expression(Type::INT, depth),
        };
        self.program.below(any, count)
    }

    /// The same as a `float`.
    pub(super) fn real_below(&mut self, count: u8, depth: u8) -> ExprId {
        let whole = self.whole_below(count, depth);
        self.program.convert(whole, FLOAT)
    }

    /// A scalar or a vector with the components of `parts`.
    pub(super) fn joined(&mut self, scalar: Scalar, parts: Vec<ExprId>) -> ExprId {
        let rows = parts.iter().filter_map(|&part| self.program[part].ty.basic());
        let ty = Type::vector(scalar, rows.map(|basic| basic.rows).sum());
        match parts[..] {
            [only] => self.program.convert(only, ty),
            _ => self.program.add(Op::Construct, ty, parts),
        }
    }

    fn reals(&mut self, numbers: &[f32]) -> ExprId {
        let ty = Type::vector(Scalar::FLOAT, numbers.len() as u8);
        self.program.constant(ty, &mut numbers.iter().copied().map(Value::Float))
    }

    /// From texels to the unit square.
    fn normalized(&mut self, texels: ExprId, texture: Texture) -> ExprId {
        let size = self.reals(&texture.size.map(f32::from)[..texture.shape.axes().into()]);
        self.program.binary(Binary::Divide, texels, size)
    }

    /// The centre of a texel, which may lie beyond an edge. For a gather, a corner.
    pub(super) fn position(&mut self, texture: Texture, is_gather: bool, depth: u8) -> ExprId {
        if texture.shape.is_cube() {
            return self.direction(is_gather, depth);
        }
        let (before, room) = self.choices.pick(&[(0.0, 1), (0.0, 1), (2.0, 2)]);
        let lengths = &texture.size[..texture.shape.axes().into()];
        let texel = lengths.iter().map(|length| self.whole_below(length * room, depth)).collect();
        let texel = self.joined(Scalar::FLOAT, texel);
        let within = if is_gather { 1.0 } else { 0.5 };
        let point = self.program.with_number(Binary::Add, texel, within - before);
        self.normalized(point, texture)
    }

    /// Into a cube. A gather stays within one face.
    fn direction(&mut self, is_gather: bool, depth: u8) -> ExprId {
        if !is_gather {
            let steps = [(); 3].map(|()| self.whole_below(4, depth));
            let (steps, center) =
                (self.joined(Scalar::FLOAT, steps.into()), self.reals(&CUBE_CENTER));
            return self.program.binary(Binary::Subtract, steps, center);
        }
        let (mut counts, mut scales) = ([3; 3], [0.5; 3]);
        let major = self.choices.below(3) as usize;
        (counts[major], scales[major]) = (2, 2.0);
        let steps = counts.map(|count| self.whole_below(count, depth));
        let (steps, factors) = (self.joined(Scalar::FLOAT, steps.into()), self.reals(&scales));
        let scaled = self.program.binary(Binary::Multiply, steps, factors);
        let center = self.reals(&scales.map(|scale| scale.min(1.0)));
        self.program.binary(Binary::Subtract, scaled, center)
    }

    /// A position that moves by a fixed step from pixel to pixel, which decides the level.
    pub(super) fn sweeping_position(&mut self, texture: Texture) -> ExprId {
        // Vulkan leaves so much of the level open that only those beyond either end are known.
        let (step, within) = match self.is_vulkan() {
            true => self.choices.pick(&[(0.031_25, 0.25), (32.0, 0.5)]),
            false => self.choices.pick(&[(1.0, 0.0), (2.0, 0.5), (4.0, 0.5), (8.0, 0.5)]),
        };
        let (pixel, axes) = (self.program.name(self.position), texture.shape.axes());
        let ty = Type::vector(Scalar::FLOAT, axes);
        let pixel = self.program.add(Op::Swizzle([0, 1, 0, 0], 0), ty, vec![pixel]);
        let moved = self.program.with_number(Binary::Multiply, pixel, step);
        let start = f64::from(self.choices.below(4)) + within;
        let point = self.program.with_number(Binary::Add, moved, start);
        self.normalized(point, texture)
    }

    /// A layer, which may be beyond either end.
    pub(super) fn layer(&mut self, texture: Texture, depth: u8) -> ExprId {
        let layer = self.real_below(texture.layers() + 1, depth);
        match self.choices.pick(&[0.0, 0.0, 0.25, -0.25, -1.25]) {
            0.0 => layer,
            shift => self.program.with_number(Binary::Add, layer, shift),
        }
    }

    /// What a shadow look-up compares with depths, which are in thirds.
    pub(super) fn reference_depth(&mut self, depth: u8) -> ExprId {
        let step = self.real_below(4, depth);
        let quarter = self.program.with_number(Binary::Multiply, step, 0.25);
        self.program.with_number(Binary::Add, quarter, 0.125)
    }

    /// The derivatives of a position in x and in y. Only one of them is not zero.
    pub(super) fn gradients(&mut self, texture: Texture, depth: u8) -> [ExprId; 2] {
        let axes = if texture.shape.is_cube() { 3 } else { texture.shape.axes() };
        let ty = Type::vector(Scalar::FLOAT, axes);
        let texels = if self.is_vulkan() {
            let is_far = self.real_below(2, depth);
            self.program.with_number(Binary::Multiply, is_far, 256.0)
        } else {
            let (one, level) = (self.program.number(Type::INT, 1), self.whole_below(4, depth));
            let texels = self.program.binary(Binary::ShiftLeft, one, level);
            self.program.convert(texels, FLOAT)
        };
        let axis = self.choices.below(texture.shape.axes().into()) as usize;
        let mut step = [0.0; 3];
        step[axis] = 1.0 / f32::from(texture.size[axis]);
        let step = self.reals(&step[..axes.into()]);
        let mut gradients =
            [self.program.binary(Binary::Multiply, step, texels), self.program.filled(ty, 0.0)];
        gradients.rotate_left(self.choices.below(2) as usize);
        gradients
    }

    /// A constant offset in texels, within the range that every implementation has.
    pub(super) fn offset(&mut self, axes: u8) -> ExprId {
        let parts = (0..axes).map(|_| Value::Int(self.choices.pick(&[1, -1, 0, 2, -2, 3, 7, -8])));
        let mut parts = parts.collect::<Vec<_>>().into_iter();
        self.program.constant(Type::vector(Scalar::INT, axes), &mut parts)
    }
}
