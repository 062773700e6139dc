//! Look-ups in piglit's textures.

use shakedown_raster::{Detail, Lookup, Number, Sampler, Shadow};
use shakedown_test_files::{ScalarType, TextureTarget};

use crate::mock::{Exact, Mock, Ranged, exact};

const PLAIN: Sampler = Sampler {
    unit: 0,
    target: Some(TextureTarget::D2),
    kind: ScalarType::FLOAT,
    shadow: Shadow::No,
};

/// Samples at `position`, whose last number is also the reference, with steps of `step` in x.
fn sampling<N: Number + 'static>(sampler: Sampler, position: [f64; 3], step: f64) -> Mock<N> {
    let gradients = [[step, 0.0, 0.0].map(exact), [exact(0.0); 3]];
    let detail = Detail::Gradients { gradients, bias: exact(0.0) };
    let lookup = Lookup {
        coordinates: [position[0], position[1], position[2], 0.0].map(exact),
        reference: exact(position[2]),
        detail,
        offset: [0; 3],
        is_plain: false,
    };
    Mock::white()
        .shading(move |context, it| it.colors[0] = context.sample(sampler, &lookup).unwrap())
}

fn script(set_up: &str, color: &str) -> String {
    format!(
        "{};draw rect -1 -1 2 2;probe all rgba {color}",
        set_up.replace(" + ", ";texparameter 2D ")
    )
}

#[test]
fn look_ups_give_a_choice_or_all_that_is_allowed() {
    let volume = Sampler { target: Some(TextureTarget::D3), ..PLAIN };
    let shadow = Sampler { shadow: Shadow::Vector, ..PLAIN };
    let rect = Sampler { target: Some(TextureTarget::Rect), shadow: Shadow::Scalar, ..PLAIN };
    let board = "texture checkerboard 0 0 (2, 2) (0, 0, 1, 0) (0, 1, 0, 0)";
    let (rgbw, levels, depths) =
        ("texture rgbw 0 (8, 8)", "texture miptree 0", "texture shadow2D 0 (5, 1)");
    for (texture, parameters, sampler, position, step, color, ranged) in [
        (rgbw, "", PLAIN, [0.7, 0.2, 0.0], 0.0, "0 1 0 1", "pass"),
        (rgbw, "", PLAIN, [0.5, 0.2, 0.0], 0.0, "0 1 0 1", "open"),
        (rgbw, "", PLAIN, [1.2, 9.0, 0.0], 0.0, "1 1 1 1", "pass"),
        (rgbw, " + wrap_s repeat", PLAIN, [1.2, 9.0, 0.0], 0.0, "0 0 1 1", "pass"),
        (rgbw, " + mag linear", PLAIN, [0.53125, 0.2, 0.0], 0.0, ".25 .75 0 1", "open"),
        (rgbw, " + mag linear", PLAIN, [0.53125, 0.2, 0.0], 1.0, "0 1 0 1", "pass"),
        (rgbw, " + min nearest_mipmap_linear", PLAIN, [0.2; 3], 0.0, "0 0 0 1", "pass"),
        (rgbw, " GL_R32F", PLAIN, [0.9; 3], 0.0, "1 0 0 1", "pass"),
        (rgbw, "", volume, [0.9; 3], 0.0, "0 0 0 1", "pass"),
        ("texture rgbw 3D 0", "", volume, [0.9, 0.1, 0.9], 0.0, "1 0 1 1", "pass"),
        (board, "", PLAIN, [0.9, 0.1, 0.0], 0.0, "0 1 0 0", "pass"),
        (board, "", PLAIN, [1.1, 0.1, 0.0], 0.0, "1 0 0 1", "pass"),
        (levels, "", PLAIN, [0.2; 3], 0.5, "0 0 1 1", "pass"),
        (levels, "", PLAIN, [0.2; 3], 0.34, "0 1 0 1", "open"),
        (levels, " + lod_bias 9", PLAIN, [0.2; 3], 0.1, "1 1 1 1", "pass"),
        (levels, " + min linear_mipmap_linear", PLAIN, [0.2; 3], 0.3536, "0 .5 .5 1", "open"),
        (depths, "", shadow, [0.5, 0.5, 0.6], 0.0, "1 1 1 1", "pass"),
        (depths, "", shadow, [0.5, 0.5, 0.4], 0.0, "0 0 0 1", "pass"),
        (
            depths,
            " + compare_func less + depth_mode alpha",
            shadow,
            [0.5, 0.5, 0.4],
            0.0,
            "0 0 0 1",
            "pass",
        ),
        (depths, " + depth_mode intensity", shadow, [0.9, 0.5, 7.0], 0.0, "0 0 0 0", "pass"),
        ("texture shadowRect 0 (5, 1)", "", rect, [1.5, 0.5, 0.3], 0.0, "1 1 1 1", "pass"),
    ] {
        let script = script(&format!("{texture}{parameters}"), color);
        sampling::<Exact>(sampler, position, step).passes("", &script);
        assert_eq!(
            sampling::<Ranged>(sampler, position, step).status("", &script),
            ranged,
            "{script}"
        );
    }
    for (texture, sampler) in [(rgbw, shadow), (depths, PLAIN)] {
        let status =
            sampling::<Exact>(sampler, [0.0; 3], 0.0).status("", &script(texture, "0 0 0 0"));
        assert_eq!(status, "undefined");
    }
}

#[test]
fn a_fetch_outside_the_texture_is_undefined() {
    for (x, level, expected) in [
        (1, 2, "pass"),
        (2, 2, "undefined"),
        (-1, 2, "undefined"),
        (0, 4, "undefined"),
        (1, 1, "fail"),
    ] {
        let mock = Mock::<Exact>::white().shading(move |context, it| {
            it.colors[0] = context.fetch(PLAIN, [x, 0, 0], [0; 3], level).unwrap()
        });
        assert_eq!(mock.status("", &script("texture miptree 0", "0 0 1 1")), expected);
    }
}

#[test]
fn no_coordinate_upsets_a_look_up() {
    for at in [f64::NAN, f64::INFINITY, -3e38] {
        let script =
            script("texture miptree 0 + min linear_mipmap_linear + wrap_s repeat", "0 0 0 1");
        assert_eq!(sampling::<Exact>(PLAIN, [at; 3], at).status("", &script), "fail");
    }
}
