//! The textures that a draw samples, and the images that it uses.

use std::ops::RangeInclusive;

use glow::HasContext;
use shakedown_test_files::{
    CompareFunction, Component, DepthMode, DrawState, Filter, Pattern, Sampling, Stop,
    TextureTarget, Wrap,
};

use super::objects::Texture;
use super::texels::{allocate, target_of, upload_level};
use super::{Api, Gl, GlProgram};

const DEPTH_TEXTURE_MODE: u32 = 0x884B;
const INTENSITY: u32 = 0x8049;
/// Types of uniforms, by their numbers.
type Types = &'static [RangeInclusive<u32>];
const SAMPLERS_2D: Types =
    &[glow::SAMPLER_2D..=glow::SAMPLER_2D, glow::INT_SAMPLER_2D..=glow::INT_SAMPLER_2D];
const SAMPLERS: Types = &[
    glow::SAMPLER_1D..=glow::SAMPLER_2D_RECT_SHADOW,
    glow::SAMPLER_1D_ARRAY..=glow::SAMPLER_CUBE_SHADOW,
    glow::INT_SAMPLER_1D..=glow::UNSIGNED_INT_SAMPLER_BUFFER,
    glow::SAMPLER_CUBE_MAP_ARRAY..=glow::UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY,
];
const IMAGES: Types = &[glow::IMAGE_1D..=glow::UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY];

/// The units on which the program has a uniform of one of these types.
fn units(program: &GlProgram, types: Types) -> Vec<u32> {
    let (calls, name) = (&program.gl.calls, program.name);
    // SAFETY: the context is current.
    let count = unsafe { calls.get_active_uniforms(name) };
    // SAFETY: the context is current, and the index is that of a uniform.
    let uniforms = (0..count).filter_map(|index| unsafe { calls.get_active_uniform(name, index) });
    let mut units = Vec::new();
    for uniform in uniforms.filter(|it| types.iter().any(|range| range.contains(&it.utype))) {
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

/// Those of the overwritten units that a draw has an image on. It must sample none of them.
pub(super) fn drawn_images(program: &GlProgram, state: &DrawState) -> Result<Vec<u32>, Stop> {
    let overwritten = &state.overwritten_units;
    if overwritten.is_empty() {
        return Ok(Vec::new());
    }
    let is_explicit = |unit: &u32| state.texture(*unit).is_some_and(|it| it.is_explicit());
    let mut sampled =
        units(program, SAMPLERS).into_iter().filter(is_explicit).chain(units(program, SAMPLERS_2D));
    if sampled.any(|unit| overwritten.contains(&unit)) {
        return Err(Stop::Unsupported("sampling a texture that was written to".into()));
    }
    Ok(units(program, IMAGES).into_iter().filter(|unit| overwritten.contains(unit)).collect())
}

/// The units whose images a dispatch needs. One that is only sampled may not be fit for an image.
pub(super) fn dispatched_images(program: &GlProgram, state: &DrawState) -> Vec<u32> {
    let declared = if state.textures.is_empty() { Vec::new() } else { units(program, IMAGES) };
    [declared, state.overwritten_units.clone()].concat()
}

/// Puts each texture that still holds what the script gave it on its unit.
pub(super) fn upload_all<'a>(gl: &'a Gl, state: &DrawState) -> Result<Vec<Texture<'a>>, Stop> {
    let intact = state.textures.iter().filter(|(key, it)| !state.is_overwritten(key.0, &it.0));
    intact.map(|(&(unit, _), (texture, sampling))| upload(gl, unit, texture, sampling)).collect()
}

fn upload<'a>(
    gl: &'a Gl,
    unit: u32,
    source: &shakedown_test_files::Texture,
    sampling: &Sampling,
) -> Result<Texture<'a>, Stop> {
    let target = target_of(source);
    let mut texture = Texture::empty(gl, unit, target)?;
    gl.check(|| format!("a {} texture on unit {unit}", source.target))?;
    if !source.target.is_sampled() {
        match source.target {
            TextureTarget::Buffer => texture.fill_buffer(&source.format, &source.bytes(0))?,
            _ => texture.fill_samples(source)?,
        }
        return Ok(texture);
    }
    match source.pattern {
        Pattern::Storage { levels } => allocate(gl, source, levels)?,
        _ => (0..source.level_count()).try_for_each(|it| upload_level(gl, source, it))?,
    }
    // OpenGL ES always filters across the edges of a cube. No later test can tell that this stays on.
    if source.target.is_cube() && source.is_filled() && !gl.is_es() {
        // SAFETY: the context is current.
        unsafe { gl.calls.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS) };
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
