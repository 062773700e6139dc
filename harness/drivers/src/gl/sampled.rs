//! The textures that a draw samples, and the images that it uses.

use glow::{HasContext, PixelUnpackData};
use shakedown_test_files::{
    CompareFunction, Component, DepthMode, DrawState, Filter, Pattern, Sampling, Stop,
    TextureTarget, Wrap,
};

use super::objects::Texture;
use super::{Api, Gl, GlProgram};
use crate::image::formats;

const DEPTH_TEXTURE_MODE: u32 = 0x884B;
const INTENSITY: u32 = 0x8049;
const SAMPLERS_2D: [u32; 2] = [glow::SAMPLER_2D, glow::INT_SAMPLER_2D];
const IMAGES_2D: [u32; 3] = [glow::IMAGE_2D, glow::INT_IMAGE_2D, glow::UNSIGNED_INT_IMAGE_2D];

/// The units on which the program has a uniform of one of these types.
fn units(program: &GlProgram, types: &[u32]) -> Vec<u32> {
    let (calls, name) = (&program.gl.calls, program.name);
    // SAFETY: the context is current.
    let count = unsafe { calls.get_active_uniforms(name) };
    // SAFETY: the context is current, and the index is that of a uniform.
    let uniforms = (0..count).filter_map(|index| unsafe { calls.get_active_uniform(name, index) });
    let mut units = Vec::new();
    for uniform in uniforms.filter(|it| types.contains(&it.utype)) {
        let array = uniform.name.strip_suffix("[0]");
        let unit_of = |index| {
            let element = array.map_or(uniform.name.clone(), |array| format!("{array}[{index}]"));
            // SAFETY: the context is current.
            let location = unsafe { calls.get_uniform_location(name, &element) }?;
            program.first_integer(location.0.cast_signed()).map(i32::cast_unsigned)
        };
        units.extend((0..uniform.size).filter_map(unit_of));
    }
    units
}

/// Those of the `overwritten` units that a draw has an image on. It must sample none of them.
pub(super) fn drawn_images(program: &GlProgram, overwritten: &[u32]) -> Result<Vec<u32>, Stop> {
    if overwritten.is_empty() {
        return Ok(Vec::new());
    }
    if units(program, &SAMPLERS_2D).iter().any(|unit| overwritten.contains(unit)) {
        return Err(Stop::Unsupported("sampling a texture that was written to".into()));
    }
    Ok(units(program, &IMAGES_2D).into_iter().filter(|unit| overwritten.contains(unit)).collect())
}

/// The units whose images a dispatch needs. One that is only sampled may not be fit for an image.
pub(super) fn dispatched_images(program: &GlProgram, state: &DrawState) -> Vec<u32> {
    let declared = if state.textures.is_empty() { Vec::new() } else { units(program, &IMAGES_2D) };
    [declared, state.overwritten_units.clone()].concat()
}

/// Puts each texture that still holds what the script gave it on its unit.
pub(super) fn upload_all<'a>(gl: &'a Gl, state: &DrawState) -> Result<Vec<Texture<'a>>, Stop> {
    let is_intact = |(unit, target): &(u32, TextureTarget)| {
        !state.overwritten_units.contains(unit) || *target != TextureTarget::D2
    };
    let intact = state.textures.iter().filter(|it| is_intact(it.0));
    intact.map(|(&(unit, _), (texture, sampling))| upload(gl, unit, texture, sampling)).collect()
}

fn upload<'a>(
    gl: &'a Gl,
    unit: u32,
    source: &shakedown_test_files::Texture,
    sampling: &Sampling,
) -> Result<Texture<'a>, Stop> {
    let target = match source.target {
        TextureTarget::D1 => glow::TEXTURE_1D,
        TextureTarget::D2 => glow::TEXTURE_2D,
        TextureTarget::D3 => glow::TEXTURE_3D,
        TextureTarget::Rect => glow::TEXTURE_RECTANGLE,
        TextureTarget::D1Array => glow::TEXTURE_1D_ARRAY,
        TextureTarget::D2Array => glow::TEXTURE_2D_ARRAY,
        TextureTarget::Cube => glow::TEXTURE_CUBE_MAP,
        TextureTarget::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
    };
    let texture = Texture::empty(gl, unit, target)?;
    gl.check(|| format!("a {} texture on unit {unit}", source.target))?;
    match source.pattern {
        Pattern::Storage { levels } => allocate(gl, target, source, levels)?,
        _ => (0..source.level_count()).try_for_each(|it| upload_level(gl, target, source, it))?,
    }
    set_parameters(gl, target, sampling);
    gl.check(|| format!("the texture on unit {unit}")).map(|()| texture)
}

fn set_parameters(gl: &Gl, target: u32, sampling: &Sampling) {
    let mut parameters = vec![
        (glow::TEXTURE_MIN_FILTER, filter(sampling.minify)),
        (glow::TEXTURE_MAG_FILTER, filter(sampling.magnify)),
    ];
    let axes = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R];
    parameters.extend(axes.into_iter().zip(sampling.wrap.map(wrap)));
    if sampling.compares {
        parameters.push((glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE));
        parameters.push((glow::TEXTURE_COMPARE_FUNC, function(sampling.compare)));
        if gl.api == Api::Compatibility {
            parameters.push((DEPTH_TEXTURE_MODE, depth_mode(sampling.depth_mode)));
        }
    }
    // Not every context has the rest, so they are set only where they differ from the initial value.
    let rare = [
        (glow::TEXTURE_BASE_LEVEL, sampling.base_level, 0),
        (glow::TEXTURE_MAX_LEVEL, sampling.max_level, 1000),
        (glow::TEXTURE_SWIZZLE_R, component(sampling.red_source), glow::RED),
    ];
    parameters.extend(rare.into_iter().filter(|it| it.1 != it.2).map(|it| (it.0, it.1)));
    // SAFETY: the context is current, and the border has the four channels that are read.
    unsafe {
        for (name, value) in parameters {
            gl.calls.tex_parameter_i32(target, name, value.cast_signed());
        }
        if sampling.wrap.contains(&Wrap::ClampToBorder) {
            gl.calls.tex_parameter_f32_slice(target, glow::TEXTURE_BORDER_COLOR, &sampling.border);
        }
        if sampling.level_bias != 0.0 {
            gl.calls.tex_parameter_f32(target, glow::TEXTURE_LOD_BIAS, sampling.level_bias);
        }
    }
}

/// The lengths that OpenGL takes for a level.
fn extent(source: &shakedown_test_files::Texture, level: u32) -> Vec<i32> {
    let [width, height, depth] = source.size(level).map(u32::cast_signed);
    match source.target {
        TextureTarget::D1 => vec![width],
        TextureTarget::D1Array => vec![width, depth],
        TextureTarget::D2 | TextureTarget::Rect | TextureTarget::Cube => vec![width, height],
        TextureTarget::D3 | TextureTarget::D2Array | TextureTarget::CubeArray => {
            vec![width, height, depth]
        }
    }
}

fn allocate(
    gl: &Gl,
    target: u32,
    source: &shakedown_test_files::Texture,
    levels: u32,
) -> Result<(), Stop> {
    if !gl.is(if gl.is_es() { "3.0" } else { "4.2" }) && !gl.has_extension("GL_ARB_texture_storage")
    {
        return Err(Stop::Unsupported("`texture storage` on this context".into()));
    }
    let ([storage, ..], levels, calls) =
        (formats(&source.format)?, levels.cast_signed(), &gl.calls);
    let extent = extent(source, 0);
    // SAFETY: the context is current, and has these functions.
    unsafe {
        match extent[..] {
            [width] => calls.tex_storage_1d(target, levels, storage, width),
            [width, height] => calls.tex_storage_2d(target, levels, storage, width, height),
            _ => calls.tex_storage_3d(target, levels, storage, extent[0], extent[1], extent[2]),
        }
    }
    Ok(())
}

fn upload_level(
    gl: &Gl,
    target: u32,
    source: &shakedown_test_files::Texture,
    level: u32,
) -> Result<(), Stop> {
    let ([storage, format, ty], bytes) = if source.pattern == Pattern::Depths {
        let fixed = source.texels(level).map(|it| (it[0].to_f64() * f64::from(u32::MAX)) as u32);
        let formats = [glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT];
        (formats, fixed.flat_map(u32::to_ne_bytes).collect())
    } else {
        (formats(&source.format)?, source.bytes(level))
    };
    let (extent, [level, storage]) =
        (extent(source, level), [level, storage].map(u32::cast_signed));
    let (calls, texels) = (&gl.calls, PixelUnpackData::Slice(Some(&bytes)));
    // SAFETY: the context is current. `bytes` has every texel, and rows are read with no padding.
    unsafe {
        calls.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        match extent[..] {
            [width] => calls.tex_image_1d(target, level, storage, width, 0, format, ty, texels),
            [width, height] => {
                calls.tex_image_2d(target, level, storage, width, height, 0, format, ty, texels);
            }
            _ => calls.tex_image_3d(
                target, level, storage, extent[0], extent[1], extent[2], 0, format, ty, texels,
            ),
        }
    }
    Ok(())
}

fn component(component: Component) -> u32 {
    match component {
        Component::Red => glow::RED,
        Component::Green => glow::GREEN,
        Component::Blue => glow::BLUE,
        Component::Alpha => glow::ALPHA,
    }
}

fn filter(filter: Filter) -> u32 {
    match filter {
        Filter::Nearest => glow::NEAREST,
        Filter::Linear => glow::LINEAR,
        Filter::NearestMipmapNearest => glow::NEAREST_MIPMAP_NEAREST,
        Filter::LinearMipmapNearest => glow::LINEAR_MIPMAP_NEAREST,
        Filter::NearestMipmapLinear => glow::NEAREST_MIPMAP_LINEAR,
        Filter::LinearMipmapLinear => glow::LINEAR_MIPMAP_LINEAR,
    }
}

fn wrap(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::ClampToEdge => glow::CLAMP_TO_EDGE,
        Wrap::ClampToBorder => glow::CLAMP_TO_BORDER,
        Wrap::Repeat => glow::REPEAT,
        Wrap::MirroredRepeat => glow::MIRRORED_REPEAT,
        Wrap::MirrorClampToEdge => glow::MIRROR_CLAMP_TO_EDGE,
    }
}

fn function(function: CompareFunction) -> u32 {
    match function {
        CompareFunction::Never => glow::NEVER,
        CompareFunction::Less => glow::LESS,
        CompareFunction::Equal => glow::EQUAL,
        CompareFunction::LessOrEqual => glow::LEQUAL,
        CompareFunction::Greater => glow::GREATER,
        CompareFunction::NotEqual => glow::NOTEQUAL,
        CompareFunction::GreaterOrEqual => glow::GEQUAL,
        CompareFunction::Always => glow::ALWAYS,
    }
}

fn depth_mode(mode: DepthMode) -> u32 {
    match mode {
        DepthMode::Luminance => glow::LUMINANCE,
        DepthMode::Intensity => INTENSITY,
        DepthMode::Alpha => glow::ALPHA,
        DepthMode::Red => glow::RED,
    }
}
