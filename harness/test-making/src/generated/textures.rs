//! Writes the commands that create a program's images and textures, and its samplers.

use shakedown_generate as generate;
use shakedown_generate::{Comparison, Fill, Format, Image, Interface, Shape};
use shakedown_test_files::{
    Command, CompareFunction, Filter, Pattern, Sampling, Scalar, ScalarType, Texture,
    TextureFormat, TextureParameter, TextureTarget, Wrap,
};

use super::script::scalar;

/// The first unit that no image or texture has.
pub(super) fn free_unit(interface: &Interface) -> u32 {
    let elements = interface.textures.iter().map(|texture| u32::from(texture.count));
    interface.images.len() as u32 + elements.sum::<u32>()
}

pub(super) fn commands(interface: &Interface, is_vulkan: bool) -> Vec<Command> {
    let mut commands = Vec::new();
    for (unit, own) in (0..).zip(&interface.images) {
        let texture = image(own, is_vulkan);
        let format = texture.format.clone();
        commands.extend([
            Command::CreateTexture { unit, texture },
            Command::BindImage { unit, format },
        ]);
    }
    let elements = interface.textures.iter().flat_map(|it| (0..it.count).map(move |at| (it, at)));
    for (unit, (own, element)) in (interface.images.len() as u32..).zip(elements) {
        commands.push(Command::CreateTexture { unit, texture: texture(own, element) });
        let set = |parameter| Command::TextureParameter(target(own.shape), parameter);
        commands.extend(parameters(own).into_iter().filter(|_| !is_vulkan).map(set));
    }
    commands
}

fn image(image: &Image, is_vulkan: bool) -> Texture {
    let format = TextureFormat::from_qualifier(image.format.qualifier);
    let size @ [width, height] = [image.width, image.height].map(u32::from);
    let pattern = match format.kind() {
        _ if is_vulkan => Pattern::Texels([noise(image.format, image.seed, width * height)].into()),
        ScalarType::FLOAT => Pattern::Quadrants,
        _ => positions(image.seed),
    };
    Texture::flat(size, format, pattern)
}

fn positions(seed: u32) -> Pattern {
    let [blue, alpha] = [seed % 100, seed / 100 % 100].map(u32::cast_signed);
    Pattern::Coordinates { blue, alpha }
}

/// Texels as a shader reads them, with 0 or 1 in the channels that the format lacks.
fn noise(format: Format, seed: u32, count: u32) -> Vec<[Scalar; 4]> {
    let stored = TextureFormat::from_qualifier(format.qualifier);
    let texel = |index| {
        let mut bytes = Vec::new();
        stored.encode(format.texel(seed, index).map(scalar), &mut bytes);
        stored.decode(&bytes)
    };
    (0..count).map(texel).collect()
}

fn target(shape: Shape) -> TextureTarget {
    match shape {
        Shape::D1 => TextureTarget::D1,
        Shape::D2 => TextureTarget::D2,
        Shape::D3 => TextureTarget::D3,
        Shape::D1Array => TextureTarget::D1Array,
        Shape::D2Array => TextureTarget::D2Array,
        Shape::Cube => TextureTarget::Cube,
        Shape::CubeArray => TextureTarget::CubeArray,
    }
}

fn texture(own: &generate::Texture, element: u8) -> Texture {
    let (target, size @ [width, height, depth]) = (target(own.shape), own.size.map(u32::from));
    let (format, seed) = (TextureFormat::from_qualifier(own.format.qualifier), own.seed);
    let pattern = match (own.fill, own.shape) {
        (Fill::Noise, _) => {
            let seed = seed.rotate_left(7 * u32::from(element)) ^ u32::from(element);
            let texels = noise(own.format, seed, width * height * depth);
            return Texture::from_one_buffer(target, size, format, own.levels.into(), texels);
        }
        (Fill::Squares, _) => {
            let color = |at| own.format.texel(seed, at).map(|it| scalar(it).to_f64() as f32);
            Pattern::Quads { square: [1, 1], colors: [0, 1, 2, 3].map(color) }
        }
        (Fill::Positions, _) => positions(seed),
        (Fill::Ramp, _) => Pattern::Depths,
        (Fill::Colors, Shape::D1) => Pattern::Stripes,
        (Fill::Colors, Shape::D2) => Pattern::Levels,
        (Fill::Colors, Shape::D3) => Pattern::Octants,
        (Fill::Colors, _) => Pattern::Layers,
    };
    Texture { target, width, height, depth, format, pattern }
}

/// The sampler of a texture in Vulkan.
pub(super) fn sampling(texture: &generate::Texture) -> Sampling {
    let generate::Sampler { wrap, is_linear, comparison, .. } = texture.sampler;
    let kind = TextureFormat::from_qualifier(texture.format.qualifier).kind();
    Sampling {
        minify: Filter::new(is_linear, Some(false)),
        magnify: Filter::new(is_linear, None),
        compares: comparison.is_some(),
        compare: comparison.map_or(Sampling::VULKAN.compare, |comparison| match comparison {
            Comparison::Less => CompareFunction::Less,
            Comparison::LessOrEqual => CompareFunction::LessOrEqual,
            Comparison::Greater => CompareFunction::Greater,
            Comparison::GreaterOrEqual => CompareFunction::GreaterOrEqual,
        }),
        wrap: wrap.map(|wrap| match wrap {
            generate::Wrap::Edge => Wrap::ClampToEdge,
            generate::Wrap::Repeat => Wrap::Repeat,
            generate::Wrap::Border => Wrap::ClampToBorder,
            generate::Wrap::Mirror => Wrap::MirroredRepeat,
        }),
        has_integer_border: !kind.is_floating(),
        detail_range: [0.0, f32::from(texture.levels)],
        ..Sampling::VULKAN
    }
}

/// The same in OpenGL, where what a texture starts with depends on its pattern.
fn parameters(texture: &generate::Texture) -> Vec<TextureParameter> {
    let Sampling { magnify, compares, compare, wrap, .. } = sampling(texture);
    let axes = 0..target(texture.shape).axes();
    let mut parameters: Vec<_> =
        axes.map(|axis| TextureParameter::Wrap(axis, wrap[axis])).collect();
    parameters.extend(compares.then_some(TextureParameter::Compare(compare)));
    if magnify.is_linear() {
        let minify = Filter::new(true, (texture.levels > 1).then_some(false));
        parameters.extend([TextureParameter::Minify(minify), TextureParameter::Magnify(magnify)]);
    }
    parameters
}
