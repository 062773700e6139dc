//! Gives the texture that is bound its storage and its texels.

use glow::{HasContext, PixelUnpackData};
use shakedown_test_files::{Pattern, Stop, Texture, TextureTarget};

use super::Gl;
use crate::image::formats;

pub(super) fn target_of(source: &Texture) -> u32 {
    match source.target {
        TextureTarget::D1 => glow::TEXTURE_1D,
        TextureTarget::D2 => glow::TEXTURE_2D,
        TextureTarget::D3 => glow::TEXTURE_3D,
        TextureTarget::Rect => glow::TEXTURE_RECTANGLE,
        TextureTarget::D1Array => glow::TEXTURE_1D_ARRAY,
        TextureTarget::D2Array => glow::TEXTURE_2D_ARRAY,
        TextureTarget::Cube => glow::TEXTURE_CUBE_MAP,
        TextureTarget::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        TextureTarget::Buffer => glow::TEXTURE_BUFFER,
        TextureTarget::Multisample => glow::TEXTURE_2D_MULTISAMPLE,
    }
}

/// The targets that take equal parts of a level: the faces of a cube, or else its own.
pub(super) fn parts(source: &Texture) -> std::ops::RangeInclusive<u32> {
    match target_of(source) {
        glow::TEXTURE_CUBE_MAP => {
            glow::TEXTURE_CUBE_MAP_POSITIVE_X..=glow::TEXTURE_CUBE_MAP_NEGATIVE_Z
        }
        target => target..=target,
    }
}

/// The lengths that OpenGL takes for a level.
fn extent(source: &Texture, level: u32) -> Vec<i32> {
    let [width, height, depth] = source.size(level).map(u32::cast_signed);
    match source.target {
        TextureTarget::D1 | TextureTarget::Buffer => vec![width],
        TextureTarget::D1Array => vec![width, depth],
        TextureTarget::D2
        | TextureTarget::Rect
        | TextureTarget::Cube
        | TextureTarget::Multisample => vec![width, height],
        TextureTarget::D3 | TextureTarget::D2Array | TextureTarget::CubeArray => {
            vec![width, height, depth]
        }
    }
}

/// Makes it immutable.
pub(super) fn allocate(gl: &Gl, source: &Texture, levels: u32) -> Result<(), Stop> {
    if !gl.is(if gl.is_es() { "3.0" } else { "4.2" }) && !gl.has_extension("GL_ARB_texture_storage")
    {
        return Err(Stop::Unsupported("`texture storage` on this context".into()));
    }
    let ([storage, ..], levels, calls) =
        (formats(&source.format)?, levels.cast_signed(), &gl.calls);
    let (target, extent) = (target_of(source), extent(source, 0));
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

pub(super) fn upload_level(gl: &Gl, source: &Texture, level: u32) -> Result<(), Stop> {
    let (formats, bytes) = if source.pattern == Pattern::Depths {
        let fixed = source.texels(level).map(|it| (it[0].to_f64() * f64::from(u32::MAX)) as u32);
        let formats = [glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT];
        (formats, fixed.flat_map(u32::to_ne_bytes).collect())
    } else {
        (formats(&source.format)?, source.bytes(level))
    };
    upload(gl, source, level, formats, &bytes, false);
    Ok(())
}

/// Gives a texture one level, which OpenGL ES binds as an image only if it is immutable.
pub(super) fn upload_image(gl: &Gl, source: &Texture, bytes: &[u8]) -> Result<(), Stop> {
    let is_allocated = source.target != TextureTarget::D1;
    if is_allocated {
        allocate(gl, source, 1)?;
    }
    upload(gl, source, 0, formats(&source.format)?, bytes, is_allocated);
    Ok(())
}

/// `bytes` has every texel of the level. The caller looks for an error.
fn upload(
    gl: &Gl,
    source: &Texture,
    level: u32,
    [storage, format, ty]: [u32; 3],
    bytes: &[u8],
    is_allocated: bool,
) {
    let (calls, extent) = (&gl.calls, extent(source, level));
    let [level, storage] = [level, storage].map(u32::cast_signed);
    for (target, part) in parts(source).zip(bytes.chunks(bytes.len() / parts(source).count())) {
        let texels = PixelUnpackData::Slice(Some(part));
        // SAFETY: the context is current. `part` has every texel, and rows are read with no padding.
        unsafe {
            calls.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            match extent[..] {
                [x] => calls.tex_image_1d(target, level, storage, x, 0, format, ty, texels),
                [x, y] if is_allocated => {
                    calls.tex_sub_image_2d(target, level, 0, 0, x, y, format, ty, texels);
                }
                [x, y] => calls.tex_image_2d(target, level, storage, x, y, 0, format, ty, texels),
                [x, y, z] if is_allocated => {
                    calls.tex_sub_image_3d(target, level, 0, 0, 0, x, y, z, format, ty, texels);
                }
                [x, y, z] => {
                    calls.tex_image_3d(target, level, storage, x, y, z, 0, format, ty, texels);
                }
                _ => unreachable!("a texture has up to three lengths"),
            }
        }
    }
}
