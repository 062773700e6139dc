//! Textures, samplers and storage images.
//!
//! Textures hold floats and are not filtered, since a look-up is then exact.

use shakedown_reference_machine::texture_target;
use shakedown_test_files::{
    Channel, Command, CompareFunction, DescriptorKind, Filter, Pattern, Sampling, Scalar, Texture,
    TextureFormat, TextureParameter, TextureTarget, Wrap,
};
use shakedown_typed_tree::{
    self as tree, Basic, Callee, Dimension, ExprKind, TextureOperation, TextureType, Type,
};

use super::{Declared, Furnisher};
use crate::Obstacle;
use crate::inputs::key;

/// The elements of an array beyond this many share their textures.
const MAX_DISTINCT: u32 = 8;
/// Every device has room for this in one dimension or two, and for an eighth of it in three.
const MAX_SIDE: u32 = 1024;
const MAX_TEXELS: u32 = 1 << 12;
const LAYERS: u32 = 3;

/// The width and the height of a texture, and whether neighbouring texels are close in value. Near
/// an edge between texels a look-up may give either, which costs least in a smooth or a tiny one.
const LOOKS: [([u32; 2], bool); 7] = [
    ([8, 4], false),
    ([4, 2], false),
    ([8, 16], false),
    ([16, 8], true),
    ([32, 16], true),
    ([2, 4], false),
    ([1, 1], false),
];

fn target(ty: TextureType) -> Result<TextureTarget, Obstacle> {
    texture_target(ty)
        .ok_or_else(|| Obstacle::new("no script can create a multisampled array or subpass input"))
}

/// The nearest size that such a texture can have.
fn fit(target: TextureTarget, [width, height, depth]: [u32; 3]) -> [u32; 3] {
    match target {
        TextureTarget::D1 | TextureTarget::Buffer => [width, 1, 1],
        TextureTarget::D1Array => [width, 1, depth],
        TextureTarget::D2 | TextureTarget::Rect | TextureTarget::Multisample => [width, height, 1],
        TextureTarget::D2Array | TextureTarget::D3 => [width, height, depth],
        TextureTarget::Cube => [height, height, 6],
        TextureTarget::CubeArray => [height, height, 12],
    }
}

/// The same, within the limits.
fn bounded(target: TextureTarget, size: [u32; 3]) -> [u32; 3] {
    let most = if target == TextureTarget::D3 { MAX_SIDE / 8 } else { MAX_SIDE };
    let mut size = fit(target, size.map(|it| it.min(most)));
    while super::count(size) > MAX_TEXELS {
        size = fit(target, size.map(|it| it.div_ceil(2)));
    }
    size
}

fn exact_format(ty: TextureType) -> TextureFormat {
    TextureFormat::from_qualifier(match ty.scalar {
        _ if ty.shadow => "depth_component32f",
        tree::Scalar::INT => "rgba32i",
        tree::Scalar::UINT => "rgba32ui",
        _ => "rgba32f",
    })
}

impl Furnisher<'_> {
    pub(super) fn free_unit(&self) -> u32 {
        (0..).find(|it| !self.taken_units.contains(it)).unwrap_or_default()
    }

    /// A texture, a sampler, both, or an image, on Vulkan.
    pub(super) fn opaque_descriptor(&mut self, declared: Declared) -> Result<(), Obstacle> {
        let count = self.element_count(declared.unit, declared.variable.ty)?;
        if self.descriptor(declared).is_some() {
            return Ok(());
        }
        let (name, combined) = (declared.name, self.combined_as(declared));
        let (kind, ty) = match declared.innermost() {
            Type::Sampler(it) | Type::Texture(it) if it.dimension == Dimension::Buffer => {
                (DescriptorKind::UniformTexelBuffer, Type::Sampler(it))
            }
            ty @ Type::Image(it) if it.dimension == Dimension::Buffer => {
                (DescriptorKind::StorageTexelBuffer, ty)
            }
            ty @ Type::Sampler(_) => (DescriptorKind::CombinedImageSampler, ty),
            ty @ Type::Image(it) if it.is_subpass() => (DescriptorKind::InputAttachment, ty),
            ty @ Type::Image(_) => (DescriptorKind::StorageImage, ty),
            Type::Texture(own) => {
                (DescriptorKind::SampledImage, Type::Sampler(combined.unwrap_or(own)))
            }
            Type::SamplerState { .. } => {
                let indices =
                    (0..count.min(2)).map(|at| self.sampler(&format!("{name}[{at}]"), combined));
                let indices: Vec<_> = indices.collect();
                self.bind(declared, DescriptorKind::Sampler, (&indices, count), None);
                return Ok(());
            }
            _ => {
                let name = declared.unit.type_name(declared.variable.ty);
                return Err(Obstacle::new(format!("no script can bind a uniform `{name}`")));
            }
        };
        let mut units = Vec::new();
        for element in 0..count.min(MAX_DISTINCT) {
            units.push(self.free_unit());
            self.texture(declared, &format!("{name}[{element}]"), ty, units[element as usize])?;
        }
        let sampler = match declared.innermost() {
            Type::Sampler(ty) if !kind.is_texel_buffer() => Some(self.sampler(name, Some(ty))),
            _ => None,
        };
        self.bind(declared, kind, (&units, count), sampler);
        Ok(())
    }

    /// The type that a constructor makes of a texture or a sampler.
    fn combined_as(&self, Declared { position, unit, name, .. }: Declared) -> Option<TextureType> {
        unit.exprs.iter().find_map(|(id, expr)| match (expr.kind, unit[expr.ty]) {
            (ExprKind::Construct(_), Type::Sampler(ty)) => {
                self.flow.of(position, id).meets(self.flow.key(name)).then_some(ty)
            }
            _ => None,
        })
    }

    /// Whether any call fetches from this texture, and whether any names or asks about its levels.
    fn uses(&self, Declared { position, unit, .. }: Declared, name: &str) -> (bool, bool) {
        use TextureOperation::{Fetch, QueryLevels, QueryLod, Size};
        let (own, mut uses) = (self.flow.key(key(name)), (false, false));
        for (_, expr) in unit.exprs.iter() {
            let ExprKind::Call { callee: Callee::Texture(it), arguments } = expr.kind else {
                continue;
            };
            let arguments = &unit[arguments];
            let is_first = |at: usize| {
                arguments.get(at).is_none_or(|it| crate::flow::constant(unit, it.expr) == Some(0.0))
            };
            let minds = match it.operation {
                QueryLevels | QueryLod => true,
                Size => !is_first(1),
                Fetch => !is_first(2),
                _ => !is_first(2) && (it.detail.is_some() || it.offset.is_none()),
            };
            if self.flow.of(position, arguments[0].expr).meets(own) {
                uses = (uses.0 || it.operation == Fetch, uses.1 || minds);
            }
        }
        uses
    }

    fn wrap(&mut self, name: &str) -> Wrap {
        let all = [Wrap::Repeat, Wrap::Repeat, Wrap::ClampToEdge];
        all[self.inputs.choice(&format!("wrap of {name}"), all.len() as u32) as usize]
    }

    /// The index of a sampler of Vulkan for look-ups through `ty`.
    fn sampler(&mut self, name: &str, ty: Option<TextureType>) -> u32 {
        let compares = ty.is_some_and(|it| it.shadow);
        let sampling = Sampling {
            compares,
            compare: if compares { CompareFunction::Less } else { Sampling::VULKAN.compare },
            wrap: [self.wrap(name); 3],
            has_integer_border: ty.is_some_and(|it| it.scalar.is_integer()),
            detail_range: [0.0, 16.0],
            ..Sampling::VULKAN
        };
        let Some(pipeline) = &mut self.pipeline else { return 0 };
        if !pipeline.samplers.contains(&sampling) {
            pipeline.samplers.push(sampling);
        }
        pipeline.samplers.iter().take_while(|it| **it != sampling).count() as u32
    }

    /// Creates on `unit` what a variable of type `ty`, a sampler or an image, can use.
    pub(super) fn texture(
        &mut self,
        declared: Declared,
        name: &str,
        ty: Type,
        unit: u32,
    ) -> Result<(), Obstacle> {
        self.taken_units.push(unit);
        let (Type::Sampler(shape) | Type::Image(shape)) = ty else { return Ok(()) };
        let target = target(shape)?;
        if matches!(ty, Type::Image(_)) && !shape.is_subpass() {
            return self.image(declared, name, shape, unit);
        }
        let look = self.inputs.choice(&format!("look of {name}"), LOOKS.len() as u32);
        let ([width, height], is_smooth) = LOOKS[look as usize];
        let (is_fetched, minds_levels) = self.uses(declared, name);
        // A fetch neither wraps nor clamps, and is often at the invocation's own place.
        let least = if is_fetched { self.extent } else { [1; 3] };
        let size = [width.max(least[0]), height.max(least[1])].map(|it| self.inputs.length(it, 1));
        let size = bounded(target, [size[0], size[1], self.inputs.length(LAYERS, 1)]);
        let has_levels = shape.has_levels() && minds_levels;
        let has_levels = has_levels && self.inputs.choice(&format!("levels of {name}"), 3) < 2;
        let is_open_gl = self.pipeline.is_none();
        let format = exact_format(shape);
        let texture = if is_open_gl
            && !has_levels
            && target == TextureTarget::D2
            && format.qualifier() == "rgba32f"
        {
            // piglit can create this one, so a bug report runs there.
            let format = TextureFormat::from_qualifier("rgba8");
            let colors =
                [0, 1, 2, 3].map(|at| self.texel(name, &format, at).map(|it| it.to_f64() as f32));
            let square =
                [size[0], size[1]].map(|side| if is_smooth { side.div_ceil(2) } else { 1 });
            Texture::flat([size[0], size[1]], format, Pattern::Quads { square, colors })
        } else {
            let texels = self.texels(name, &format, size, is_smooth && shape.scalar.is_floating());
            let flat = Texture::explicit(target, size, format.clone(), Vec::new());
            let levels = if has_levels { flat.full_level_count() } else { 1 };
            Texture::from_one_buffer(target, size, format, levels, texels)
        };
        self.script.push(Command::CreateTexture { unit, texture });
        if is_open_gl && target.is_sampled() && target != TextureTarget::Rect {
            let wrap = if target.is_cube() { Wrap::ClampToEdge } else { self.wrap(name) };
            let wraps = (0..target.axes()).map(|axis| TextureParameter::Wrap(axis, wrap));
            let levels =
                has_levels.then_some(TextureParameter::Minify(Filter::NearestMipmapNearest));
            self.script.extend(wraps.chain(levels).map(|it| Command::TextureParameter(target, it)));
        }
        Ok(())
    }

    /// One with a texel for each invocation.
    fn image(
        &mut self,
        declared: Declared,
        name: &str,
        ty: TextureType,
        unit: u32,
    ) -> Result<(), Obstacle> {
        let format = declared.variable.qualifiers.layout.format;
        let format = format.map_or(exact_format(ty), |it| TextureFormat::from_qualifier(it.name()));
        if format.storage().is_none() {
            return Err(Obstacle::new(format!("no script can create an image in {format}")));
        }
        let ([width, height, depth], target) = (self.extent, target(ty)?);
        let [width, height] = [width.max(4), height.max(2)].map(|it| self.inputs.length(it, 1));
        let size = bounded(target, [width, height, depth.max(2)]);
        let texels = self.texels(name, &format, size, false);
        let texture = Texture::explicit(target, size, format.clone(), vec![texels]);
        self.images.push((unit, texture.clone()));
        self.script.extend([
            Command::CreateTexture { unit, texture },
            Command::BindImage { unit, format },
        ]);
        Ok(())
    }

    /// As a shader reads it.
    fn texel(&mut self, name: &str, format: &TextureFormat, index: u32) -> [Scalar; 4] {
        let scalar = [tree::Scalar::INT, tree::Scalar::UINT]
            .into_iter()
            .find(|&it| shakedown_test_making::numbers::script_kind(it) == format.kind());
        let ty = Basic::vector(scalar.unwrap_or(tree::Scalar::FLOAT), 4);
        let numbers = self.inputs.distinct_numbers(name, ty, index);
        let is_fraction =
            format.is_depth() || matches!(format.storage(), Some((Channel::Unorm(_), _)));
        stored(
            format,
            [0, 1, 2, 3].map(|at| match numbers[at] {
                Scalar::Float(it) if is_fraction && it != 1.0 => Scalar::Float(it.abs().fract()),
                other => other,
            }),
        )
    }

    fn texels(
        &mut self,
        name: &str,
        format: &TextureFormat,
        size: [u32; 3],
        is_smooth: bool,
    ) -> Vec<[Scalar; 4]> {
        let [width, height, _] = size;
        let texel = |index: u32| {
            if !is_smooth {
                return self.texel(name, format, index);
            }
            // It rises and falls along each axis, so that it has no step where it repeats.
            let wave = |at: u32, side: u32| (f64::from(2 * at) / f64::from(side) - 1.0).abs();
            let (x, y) = (wave(index % width, width), wave(index / width % height, height));
            let layer = index / (width * height);
            let own = 3 * size[2] + index;
            let corners = [3 * layer, 3 * layer + 1, 3 * layer + 2, own]
                .map(|at| self.texel(name, format, at));
            // A little noise tells apart the texels that are mirror images.
            let weights = [0.9375 - (x + y) * 0.4375, x * 0.4375, y * 0.4375, 0.0625];
            let channel = |at: usize| {
                corners.iter().zip(weights).map(|(it, weight)| it[at].to_f64() * weight).sum()
            };
            stored(format, [0, 1, 2, 3].map(|at| Scalar::from_f64(format.kind(), channel(at))))
        };
        (0..super::count(size)).map(texel).collect()
    }
}

fn stored(format: &TextureFormat, texel: [Scalar; 4]) -> [Scalar; 4] {
    let mut bytes = Vec::new();
    format.encode(texel, &mut bytes);
    format.decode(&bytes)
}
