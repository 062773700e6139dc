//! Picks the textures of a program, and names one in a look-up.

use super::Builder;
use super::scope::Facts;
use crate::ast::{ExprId, Op, Storage};
use crate::guard::ANCHOR;
use crate::ingredients::Ingredient;
use crate::needs::DeviceNeed;
use crate::scalar::Scalar;
use crate::textures::{BoundTexture, Comparison, Fill, Format, Sampler, Shape, Texture, Wrap};
use crate::types::Type;
use crate::version::Since;

/// With the images, they stay within the eight units that piglit's runner can enable.
const MAX_TEXTURES: usize = 4;

const RGBA8: Format = Format::new("rgba8", Scalar::FLOAT, 8);
const DEPTH: Format = Format::new("depth_component", Scalar::FLOAT, 16);

/// Every Vulkan device can sample these, and have them as storage images.
pub(super) const FORMATS: [Format; 14] = [
    Format::new("r32i", Scalar::INT, 32),
    Format::new("rg32i", Scalar::INT, 32),
    Format::new("rgba32i", Scalar::INT, 32),
    Format::new("rgba32f", Scalar::FLOAT, 32),
    Format::new("r32f", Scalar::FLOAT, 32),
    RGBA8,
    Format::new("rg32f", Scalar::FLOAT, 32),
    Format::new("rgba16i", Scalar::INT, 16),
    Format::new("rgba8i", Scalar::INT, 8),
    Format::new("r32ui", Scalar::UINT, 32),
    Format::new("rg32ui", Scalar::UINT, 32),
    Format::new("rgba32ui", Scalar::UINT, 32),
    Format::new("rgba16ui", Scalar::UINT, 16),
    Format::new("rgba8ui", Scalar::UINT, 8),
];
const DEPTH_FORMATS: [Format; 2] = [
    Format::new("depth_component16", Scalar::FLOAT, 16),
    Format::new("depth_component32f", Scalar::FLOAT, 32),
];

/// A texture without its sampler: shape, size, levels, format and contents.
type Plan = (Shape, [u8; 3], u8, Format, Fill);

/// What piglit's runner can fill. That for OpenGL ES makes neither levels nor depths.
const PIGLIT_PLANS: [(Plan, Since); 14] = [
    ((Shape::D2, [4, 2, 1], 1, RGBA8, Fill::Squares), Since::ALWAYS),
    ((Shape::D2, [3, 5, 1], 1, RGBA8, Fill::Squares), Since::LOOK_UPS),
    ((Shape::D2, [8, 8, 1], 4, RGBA8, Fill::Colors), Since::DESKTOP),
    ((Shape::D1, [4, 1, 1], 1, RGBA8, Fill::Colors), Since::DESKTOP),
    ((Shape::D3, [2, 2, 2], 1, RGBA8, Fill::Colors), Since::VOLUMES),
    ((Shape::D1Array, [2, 1, 4], 1, RGBA8, Fill::Colors), Since::DESKTOP_LOOK_UPS),
    ((Shape::D2Array, [2, 4, 3], 1, RGBA8, Fill::Colors), Since::LOOK_UPS),
    ((Shape::D2, [4, 3, 1], 1, FORMATS[0], Fill::Positions), Since::LOOK_UPS),
    ((Shape::D2, [2, 4, 1], 1, FORMATS[1], Fill::Positions), Since::LOOK_UPS),
    ((Shape::D2, [5, 4, 1], 1, FORMATS[2], Fill::Positions), Since::LOOK_UPS),
    ((Shape::D1, [4, 1, 1], 1, DEPTH, Fill::Ramp), Since::DESKTOP_LOOK_UPS),
    ((Shape::D2, [4, 2, 1], 1, DEPTH, Fill::Ramp), Since::DESKTOP_LOOK_UPS),
    ((Shape::D1Array, [4, 1, 2], 1, DEPTH, Fill::Ramp), Since::DESKTOP_LOOK_UPS),
    ((Shape::D2Array, [4, 2, 3], 1, DEPTH, Fill::Ramp), Since::DESKTOP_LOOK_UPS),
];

impl Builder<'_, '_> {
    /// A texture that gives `scalar`s, or any. It may be a new one.
    pub(super) fn texture(&mut self, scalar: Option<Scalar>) -> Option<BoundTexture> {
        let mut fitting = self.program.textures.clone();
        fitting.retain(|it| scalar.is_none_or(|scalar| it.texture.format.scalar == scalar));
        let most = if self.allows(Since::BINDINGS) { MAX_TEXTURES } else { 1 };
        if self.program.textures.len() == most || !fitting.is_empty() && !self.choices.one_in(3) {
            return self.choices.pick_any(&fitting);
        }
        let plan = if self.is_vulkan() { self.any_plan(scalar) } else { self.piglit_plan(scalar) };
        Some(self.declare_texture(plan?))
    }

    fn piglit_plan(&mut self, scalar: Option<Scalar>) -> Option<Plan> {
        let plans = PIGLIT_PLANS.iter().filter(|row| self.allows(row.1)).map(|row| row.0);
        let plans = plans.filter(|(shape, _, _, format, _)| {
            scalar.is_none_or(|scalar| format.scalar == scalar)
                && (!shape.is_array() || self.permits(Ingredient::ArrayTexture))
        });
        self.choices.pick_any(&plans.collect::<Vec<_>>())
    }

    /// Whether the program may have what only a comment in AmberScript can say. That goes with
    /// addresses, so that few scripts have such comments.
    fn is_beyond_amber(&self) -> bool {
        let has_addresses = self.permits(Ingredient::BufferReference);
        self.has(if has_addresses { Ingredient::BufferReference } else { Ingredient::CubeTexture })
    }

    fn any_plan(&mut self, scalar: Option<Scalar>) -> Option<Plan> {
        let has_layers = self.is_beyond_amber() && self.permits(Ingredient::ArrayTexture);
        let has_cubes = self.is_beyond_amber() && self.permits(Ingredient::CubeTexture);
        let shapes = [
            (Shape::D2, 4),
            (Shape::D1, 1),
            (Shape::D3, 2),
            (Shape::D1Array, 3 * u32::from(has_layers)),
            (Shape::D2Array, 6 * u32::from(has_layers)),
            (Shape::Cube, 6 * u32::from(has_cubes)),
            (Shape::CubeArray, 5 * u32::from(has_layers && has_cubes)),
        ];
        let shape = self.choices.weighted(shapes.into_iter())?;
        // Not every device has depths in one or three dimensions.
        let is_shadow = shape.axes() == 2 && self.choices.one_in(3);
        let is_wanted = |format: &Format| match scalar {
            Some(scalar) => format.scalar == scalar,
            None => self.permits(format.scalar.ingredient()),
        };
        let depths = DEPTH_FORMATS.into_iter().filter(|it| is_shadow && is_wanted(it));
        let mut formats: Vec<_> = depths.collect();
        if formats.is_empty() {
            formats.extend(FORMATS.into_iter().filter(is_wanted));
        }
        let format = self.choices.pick_any(&formats)?;
        // Amber fills the further levels only of a plain 2D texture.
        let has_levels = (shape == Shape::D2 || self.is_beyond_amber()) && self.choices.one_in(2);
        let levels = if has_levels { self.choices.within(2..=3) } else { 1 };
        let mut size = [1; 3];
        for length in &mut size[..shape.axes().into()] {
            *length = match shape {
                Shape::Cube | Shape::CubeArray => 4,
                Shape::D3 if has_levels => 4,
                _ if has_levels => self.choices.pick(&[4, 8]),
                _ => self.choices.pick(&[4, 2, 3, 5]),
            };
        }
        size[2] *= match shape {
            Shape::Cube => 6,
            Shape::CubeArray => 12,
            _ if shape.is_array() => self.choices.within(2..=3),
            _ => 1,
        };
        Some((shape, size, levels, format, Fill::Noise))
    }

    fn sampler(&mut self, shape: Shape, format: Format) -> Sampler {
        let wraps: &[_] = match shape {
            _ if self.is_es() => &[Wrap::Edge, Wrap::Repeat],
            _ if shape.is_cube() => &[Wrap::Edge],
            _ if self.is_vulkan() => &[Wrap::Edge, Wrap::Repeat, Wrap::Mirror, Wrap::Border],
            _ => &[Wrap::Edge, Wrap::Repeat, Wrap::Repeat, Wrap::Border],
        };
        let comparisons = [
            Comparison::Greater,
            Comparison::GreaterOrEqual,
            Comparison::Less,
            Comparison::LessOrEqual,
        ];
        Sampler {
            wrap: [(); 3].map(|()| self.choices.pick(wraps)),
            is_linear: format == RGBA8 && !shape.is_cube() && self.choices.one_in(5),
            comparison: format.is_depth().then(|| self.choices.pick(&comparisons)),
            slot: if self.choices.one_in(2) { self.new_slot() } else { None },
        }
    }

    fn declare_texture(&mut self, (shape, size, levels, format, fill): Plan) -> BoundTexture {
        let is_array =
            self.is_vulkan() && self.permits(Ingredient::AnyArray) && self.choices.one_in(3);
        let count = if is_array { self.choices.within(2..=3) } else { 1 };
        let (sampler, seed, slot) =
            (self.sampler(shape, format), self.choices.word(), self.new_slot());
        let texture = Texture { shape, size, levels, format, fill, seed, count, sampler, slot };
        if shape == Shape::CubeArray {
            self.program.need(DeviceNeed::Feature("imageCubeArray"));
        }
        // They are no values, and only `Printer::texture` declares them.
        let mut declare =
            |prefix, ty| self.variable(prefix, ty, Storage::Builtin, Facts::default());
        let variable = declare("tex", Type::VOID.array_if(is_array.then_some(count)));
        let sampler = sampler.slot.map(|_| declare("smp", Type::VOID));
        let bound = BoundTexture { texture, variable, sampler };
        self.program.textures.push(bound);
        bound
    }

    /// The first argument of a look-up. One that takes derivatives must not differ within a quad.
    pub(super) fn sampled(&mut self, bound: BoundTexture, may_diverge: bool) -> ExprId {
        let BoundTexture { texture, variable, sampler } = bound;
        let mut value = self.program.name(variable);
        let is_computed = texture.count > 1
            && self.permits(Ingredient::DescriptorArray)
            && !self.choices.one_in(4);
        let diverges = is_computed
            && may_diverge
            && self.permits(Ingredient::NonUniformIndex)
            && !self.choices.one_in(3);
        if is_computed {
            self.program.need(DeviceNeed::Feature("shaderSampledImageArrayDynamicIndexing"));
        }
        if texture.count > 1 {
            let index = if diverges {
                let index = self.whole_below(texture.count, 1);
                self.marked_non_uniform(index)
            } else if is_computed {
                let anchor = self.program.name(ANCHOR);
                self.program.below(anchor, texture.count)
            } else {
                self.program.number(Type::INT, self.choices.below(texture.count.into()))
            };
            value = self.program.index(Op::Index, value, index);
        }
        let Some(sampler) = sampler else { return value };
        let operands = vec![value, self.program.name(sampler)];
        let combined = self.program.add(Op::Combine(variable), Type::VOID, operands);
        if diverges { self.marked_non_uniform(combined) } else { combined }
    }

    fn marked_non_uniform(&mut self, value: ExprId) -> ExprId {
        self.enable("GL_EXT_nonuniform_qualifier");
        self.program.need(DeviceNeed::Extension("VK_EXT_descriptor_indexing"));
        self.program.named("nonuniformEXT", value, &[])
    }
}
