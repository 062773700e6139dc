//! Calls of the texture functions.

use super::Builder;
use super::places::Use;
use crate::Stage;
use crate::ast::{Binary, ExprId, Op};
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::textures::{BoundTexture, Shape, Texture};
use crate::types::Type;
use crate::version::Since;

/// What chooses the level of a filtered look-up.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Implicit,
    Level,
    Gradients,
}

#[derive(Clone, Copy)]
enum Form {
    Filtered(Detail),
    Fetch,
    Gather,
}

/// By detail, by projection and by offset.
const NAMES: [[[&str; 2]; 2]; 3] = [
    [["texture", "textureOffset"], ["textureProj", "textureProjOffset"]],
    [["textureLod", "textureLodOffset"], ["textureProjLod", "textureProjLodOffset"]],
    [["textureGrad", "textureGradOffset"], ["textureProjGrad", "textureProjGradOffset"]],
];
/// Those of early versions: by detail, by projection and by axes.
const EARLY_NAMES: [[[&str; 3]; 2]; 2] = [
    [["texture1D", "texture2D", "texture3D"], ["texture1DProj", "texture2DProj", "texture3DProj"]],
    [
        ["texture1DLod", "texture2DLod", "texture3DLod"],
        ["texture1DProjLod", "texture2DProjLod", "texture3DProjLod"],
    ],
];

impl Builder<'_, '_> {
    /// Components of a look-up or of a query.
    pub(super) fn look_up(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let scalar = ty.basic().filter(|basic| !basic.is_matrix())?.scalar;
        let whole = match scalar {
            Scalar::INT if self.allows(Since::LOOK_UPS) && self.choices.one_in(3) => self.query(),
            Scalar::INT | Scalar::UINT | Scalar::FLOAT => self.any_look_up(Some(scalar), depth),
            _ => None,
        }?;
        Some(match self.contains(self.program[whole].ty, ty, Use::Read) {
            true => self.select(whole, ty, Use::Read),
            false => self.program.convert(whole, ty),
        })
    }

    /// A look-up that is defined in any control flow.
    pub(super) fn any_look_up(&mut self, scalar: Option<Scalar>, depth: u8) -> Option<ExprId> {
        let bound @ BoundTexture { texture, .. } = self.texture(scalar)?;
        let (shape, is_shadow) = (texture.shape, texture.is_shadow());
        let is_modern = self.allows(Since::LOOK_UPS);
        // In OpenGL, undefined derivatives do no harm where they can choose nothing.
        let has_implicit =
            self.stage != Stage::Fragment || !self.is_vulkan() && texture.levels == 1;
        let has_level = (is_modern || self.stage == Stage::Vertex)
            && !(is_shadow && (shape.is_cube() || shape == Shape::D2Array));
        let has_gradients = is_modern
            && !(shape.is_cube() && texture.levels > 1 || is_shadow && shape == Shape::CubeArray);
        let has_gather = self.allows(Since::GATHER) && shape.axes() == 2;
        let forms = [
            (Form::Filtered(Detail::Implicit), has_implicit),
            (Form::Filtered(Detail::Level), has_level),
            (Form::Filtered(Detail::Gradients), has_gradients),
            (Form::Fetch, is_modern && !is_shadow && !shape.is_cube()),
            (Form::Gather, has_gather),
        ];
        self.work += 20 * self.frame.flow.repeats;
        let depth = depth.min(1);
        Some(match self.choices.weighted(forms.into_iter().map(|it| (it.0, it.1.into())))? {
            Form::Filtered(detail) => self.filtered(bound, detail, false, depth),
            Form::Fetch => self.fetch(bound, depth),
            Form::Gather => self.gather(bound, depth),
        })
    }

    /// A look-up that takes derivatives, for a place that the whole quad reaches.
    pub(super) fn look_up_in_quad(&mut self) -> Option<ExprId> {
        let bound = self.texture(None)?;
        let Texture { shape, levels, .. } = bound.texture;
        (levels == 1 || !shape.is_cube()).then(|| self.filtered(bound, Detail::Implicit, true, 1))
    }

    fn filtered(
        &mut self,
        bound: BoundTexture,
        detail: Detail,
        in_quad: bool,
        depth: u8,
    ) -> ExprId {
        let texture @ Texture { shape, .. } = bound.texture;
        let (is_modern, is_shadow) = (self.allows(Since::LOOK_UPS), texture.is_shadow());
        let is_projected = !shape.is_array() && !shape.is_cube() && self.choices.one_in(3);
        // Such a coordinate has no room left, and those functions lack some forms.
        let is_full = is_shadow && matches!(shape, Shape::D2Array | Shape::CubeArray);
        let has_offset = is_modern
            && !shape.is_cube()
            && !(is_full && detail == Detail::Implicit)
            && self.choices.one_in(3);
        let mut operands = vec![self.sampled(bound, !in_quad)];
        let sweeps = in_quad && texture.levels > 1;
        let mut parts = vec![match sweeps {
            true => self.sweeping_position(texture),
            false => self.position(texture, false, depth),
        }];
        parts.extend(shape.is_array().then(|| self.layer(texture, depth)));
        // The reference comes third, and the divisor may come fourth.
        let unused = match (is_shadow, shape) {
            (true, Shape::D1) => 1,
            (false, _) if is_projected && self.choices.one_in(2) => 3 - shape.axes(),
            _ => 0,
        };
        parts.extend((0..unused).map(|_| self.program.number(Scalar::FLOAT.into(), 0.75)));
        let mut reference = is_shadow.then(|| self.reference_depth(depth));
        parts.extend(reference.take_if(|_| shape != Shape::CubeArray));
        parts.extend(is_projected.then(|| self.program.number(Scalar::FLOAT.into(), 1)));
        let mut coordinates = self.joined(Scalar::FLOAT, parts);
        if is_projected {
            let divisor = self.real_below(if sweeps { 1 } else { 4 }, depth);
            let divisor = self.program.with_number(Binary::Add, divisor, 2);
            coordinates = self.program.binary(Binary::Multiply, coordinates, divisor);
        }
        operands.extend([coordinates].into_iter().chain(reference));
        match detail {
            Detail::Implicit => {}
            Detail::Level => operands.push(self.real_below(texture.levels + 1, depth)),
            Detail::Gradients => operands.extend(self.gradients(texture, depth)),
        }
        operands.extend(has_offset.then(|| self.offset(shape.axes())));
        if in_quad && !is_full && self.choices.one_in(2) {
            let bias = self.real_below(3, depth);
            operands.push(self.program.with_number(Binary::Subtract, bias, 1));
        }
        let name = match is_modern {
            true => NAMES[detail as usize][usize::from(is_projected)][usize::from(has_offset)],
            false => {
                EARLY_NAMES[detail as usize][usize::from(is_projected)]
                    [usize::from(shape.axes() - 1)]
            }
        };
        let ty = Type::vector(texture.format.scalar, if is_shadow { 1 } else { 4 });
        self.program.add(Op::Named(name), ty, operands)
    }

    /// The texel is there in each level that may be named.
    fn fetch(&mut self, bound: BoundTexture, depth: u8) -> ExprId {
        let texture @ Texture { shape, .. } = bound.texture;
        let sampled = self.sampled(bound, true);
        let last = self.choices.within(0..=texture.levels - 1);
        let lengths = &texture.size[..shape.axes().into()];
        let texel = lengths.iter().map(|it| self.whole_below((it >> last).max(1), depth)).collect();
        let mut texel = self.joined(Scalar::INT, texel);
        let offset = self.choices.one_in(3).then(|| self.offset(shape.axes()));
        if let Some(offset) = offset {
            let offset = self.program.copy(offset);
            texel = self.program.binary(Binary::Subtract, texel, offset);
        }
        let layer = shape.is_array().then(|| self.whole_below(texture.layers(), depth));
        let coordinates = self.joined(Scalar::INT, [texel].into_iter().chain(layer).collect());
        let level = match self.choices.one_in(2) {
            true => self.program.number(Type::INT, last),
            false => self.whole_below(last + 1, depth),
        };
        let name = if offset.is_some() { "texelFetchOffset" } else { "texelFetch" };
        let operands = [sampled, coordinates, level].into_iter().chain(offset).collect();
        self.program.add(Op::Named(name), Type::vector(texture.format.scalar, 4), operands)
    }

    fn gather(&mut self, bound: BoundTexture, depth: u8) -> ExprId {
        let texture @ Texture { shape, .. } = bound.texture;
        let sampled = self.sampled(bound, true);
        let mut parts = vec![self.position(texture, true, depth)];
        parts.extend(shape.is_array().then(|| self.layer(texture, depth)));
        let mut operands = vec![sampled, self.joined(Scalar::FLOAT, parts)];
        operands.extend(texture.is_shadow().then(|| self.reference_depth(depth)));
        let offsets = if shape.is_cube() { None } else { self.gather_offsets(depth) };
        operands.extend(offsets);
        if !texture.is_shadow() && !self.choices.one_in(4) {
            operands.push(self.program.number(Type::INT, self.choices.below(4)));
        }
        let name = match offsets {
            Some(offsets) if self.program[offsets].ty.is_array() => "textureGatherOffsets",
            Some(_) => "textureGatherOffset",
            None => "textureGather",
        };
        self.program.add(Op::Named(name), Type::vector(texture.format.scalar, 4), operands)
    }

    /// None, a constant one, a computed one, or one for each texel.
    fn gather_offsets(&mut self, depth: u8) -> Option<ExprId> {
        let is_extended =
            self.permits(Ingredient::GatherOffset) && self.allows(Since::GATHER_OFFSETS);
        // Vulkan's feature stands for any offset on a gather.
        if self.choices.one_in(3) || self.is_vulkan() && !is_extended {
            return None;
        }
        if self.is_vulkan() {
            self.program.need(DeviceNeed::Feature("shaderImageGatherExtended"));
        }
        Some(match self.choices.below(3) {
            1 if is_extended => {
                let steps = [(); 2].map(|()| self.whole_below(8, depth));
                let steps = self.joined(Scalar::INT, steps.into());
                self.program.with_number(Binary::Subtract, steps, 4)
            }
            2 if is_extended && self.permits(Ingredient::AnyArray) => {
                let offsets = [(); 4].map(|()| self.offset(2));
                self.program.add(
                    Op::Construct,
                    self.program[offsets[0]].ty.array(4),
                    offsets.into(),
                )
            }
            _ => self.offset(2),
        })
    }

    /// The size of a level, or the number of levels.
    fn query(&mut self) -> Option<ExprId> {
        let bound @ BoundTexture { texture, .. } = self.texture(None)?;
        let mut operands = vec![self.sampled(bound, true)];
        if self.allows(Since::QUERY_LEVELS) && self.choices.one_in(3) {
            return Some(self.program.add(Op::Named("textureQueryLevels"), Type::INT, operands));
        }
        operands.push(self.whole_below(texture.levels, 1));
        let ty =
            Type::vector(Scalar::INT, texture.shape.axes() + u8::from(texture.shape.is_array()));
        Some(self.program.add(Op::Named("textureSize"), ty, operands))
    }
}
