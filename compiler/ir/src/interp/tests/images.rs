//! Images and their formats.

use super::*;
use crate::ImageFormat::{self, *};
use crate::{Lanes, Numeric, Scalar};

fn stored<T: Into<Lane>>(format: ImageFormat, texel: [T; 4]) -> [Lane; 4] {
    let mut image = Image::new(format, [1; 3]);
    image.store([0; 3], texel.map(Into::into));
    image.load([0; 3])
}

#[test]
fn a_format_rounds_clamps_and_drops_channels() {
    for (format, texel, expected) in [
        (Rg32f, [0.1_f32, -1e30, 5.0, 5.0], [0.1_f32, -1e30, 0.0, 1.0]),
        (Rgba16f, [2049.0, 1e6, -0.5, 1e-9], [2048.0, f32::INFINITY, -0.5, 0.0]),
        (R11fG11fB10f, [-1.0, 1e6, 1.02, 5.0], [0.0, 65024.0, 1.03125, 1.0]),
        (Rgba8, [-1.0, 0.199, 0.25, 2.0], [0.0, 0.2, 64.0 / 255.0, 1.0]),
        (Rgb10A2, [0.25, 0.0, 1.0, 0.4], [256.0 / 1023.0, 0.0, 1.0, 1.0 / 3.0]),
        (Rg8Snorm, [-2.0, -0.25, 1.0, 0.0], [-1.0, -32.0 / 127.0, 0.0, 1.0]),
    ] {
        assert_eq!(stored(format, texel), expected.map(Lane::from), "{format:?}");
    }
    for (format, texel, expected) in [
        (Rgba8i, [-129, -5, 127, 128], [-128, -5, 127, 127]),
        (R32i, [i32::MIN, 2, 3, 4], [i32::MIN, 0, 0, 1]),
        (Rgb10A2ui, [-1, 1023, 5, 4], [1023, 1023, 5, 3]),
    ] {
        assert_eq!(stored(format, texel), expected.map(Lane::from), "{format:?}");
    }
    assert_eq!(stored(R8, [Lane::POISON; 4])[..2], [Lane::POISON, Lane::ZERO]);
}

#[test]
fn every_format_does_what_its_name_says() {
    for &format in ImageFormat::ALL {
        let name = format.name();
        let (kind, one, large) = match name {
            "r64ui" => (Scalar::UINT64, Lane::from(1), Lane::from(u64::MAX)),
            "r64i" => (Scalar::INT64, 1.into(), i64::MAX.into()),
            _ if name.ends_with("ui") => (Scalar::UINT, Lane::from(1), Lane::from(u32::MAX)),
            _ if name.ends_with('i') => (Scalar::INT, 1.into(), i32::MAX.into()),
            _ => (Scalar::FLOAT, 1.0_f32.into(), 2.0_f32.into()),
        };
        assert_eq!(Image::new(format, [0; 3]).kind(), kind, "{name}");
        let channels = name.replace("snorm", "").matches(['r', 'g', 'b', 'a']).count();
        let kept = stored(format, [one, one, one, Lane::ZERO]);
        let expected =
            [true, channels > 1, channels > 2, channels < 4].map(|is_one| is_one.then_some(one));
        assert_eq!(kept, expected.map(|lane| lane.unwrap_or(Lane::ZERO)), "{name}");
        let width: u32 = name
            .split(char::is_alphabetic)
            .find_map(|it| it.trim_end_matches('_').parse().ok())
            .unwrap();
        let highest = match kind {
            Scalar::UINT => (u32::MAX >> (32 - width)).into(),
            Scalar::INT => (i32::MAX >> (32 - width)).into(),
            _ if name.ends_with('f') || width == 64 => large,
            _ => one,
        };
        assert_eq!(stored(format, [large; 4])[0], highest, "{name}");
    }
}

#[test]
fn a_shader_reaches_the_image_on_its_unit() {
    let images = "global uniform @images: [image<uint 2d>; 2] (binding 1, location 0, r32ui)";
    let main = "
        %image: image<uint 2d> = load @images[1]
        image_store %image, ivec2(1, 2), uvec4(7u, 8u, 9u, 9u)
        image_store %image, ivec2(3, 1), uvec4(0u, 0u, 0u, 0u)
        %old: uint = image_atomic.add %image, ivec2(1, 2), 10u
        %outside: uvec4 = image_load %image, ivec2(-1, 0)
        %alpha: uint = extract.3 %outside
        %size: ivec2 = image_size %image
        %words: uvec2 = to_uint %size
        %height: uint = extract.1 %words
        store @out[0][0], %old
        store @out[0][1], %alpha
        store @out[0][2], %height";
    let shader = shader("1 1 1", images, main);
    let mut resources = with_out(vec![None; 3]);
    resources.images = [(2, Image::new(R32ui, [2, 3, 1])), (5, Image::new(R32f, [2, 4, 1]))].into();
    assert_eq!(dispatch(&shader, &mut resources, [1; 3]), Ok(defined(&[7, 0, 3])));
    assert_eq!(resources.images[&2].load([1, 2, 0]), [17, 0, 0, 1].map(Lane::from));

    for (unit, expected) in [(5, vec![None, None, Some(4)]), (6, defined(&[0; 3]))] {
        resources.uniforms.insert(1, Lanes::new(Numeric::INT, &[unit.into()]).unwrap());
        assert_eq!(dispatch(&shader, &mut resources, [1; 3]), Ok(expected));
    }
}

#[test]
fn multisampled_images_are_unsupported() {
    let main =
        "%image: image<float 2d multisampled> = load @image\n %size: ivec2 = image_size %image";
    let result = run("global uniform @image: image<float 2d multisampled>", main, 0);
    assert!(matches!(result, Err(Trap::Unsupported(_))));
}
