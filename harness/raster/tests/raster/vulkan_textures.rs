//! Look-ups in textures with explicit texels, through Vulkan's samplers.

use shakedown_raster::{Context, Detail, Lookup, Number, Sampler, Shadow};
use shakedown_test_files::TextureTarget::{Cube, CubeArray, D1, D2, D2Array, D3};
use shakedown_test_files::{
    CompareFunction, DrawState, Filter, Sampling, Scalar, Texture, TextureFormat, TextureTarget,
    Wrap,
};

use crate::mock::{Exact, Ranged, Value, exact};

const NEAREST: Sampling = Sampling { detail_range: [0.0, 9.0], ..Sampling::VULKAN };
const LINEAR: Sampling =
    Sampling { magnify: Filter::Linear, minify: Filter::LinearMipmapLinear, ..NEAREST };

/// One texture on unit 0, whose texels count up from 0 in the first level and from 1000 in the next.
struct Bound(DrawState, Sampler);

fn bind(
    target: TextureTarget,
    size: [u32; 3],
    format: &str,
    levels: u32,
    sampling: Sampling,
) -> Bound {
    let format = TextureFormat::from_qualifier(format);
    let kind = format.kind();
    let level = |level| {
        (0..200).map(|it| [Scalar::from_f64(kind, f64::from(1000 * level + it)); 4]).collect()
    };
    let texture = Texture::explicit(target, size, format, (0..levels).map(level).collect());
    let textures = [((0, target), (texture, Sampling::VULKAN))].into();
    let shadow = if sampling.compares { Shadow::Scalar } else { Shadow::No };
    let state =
        DrawState { is_vulkan: true, textures, samplers: vec![sampling], ..DrawState::default() };
    Bound(state, Sampler { unit: 1 << 16, target: Some(target), kind, shadow })
}

fn at<N: Number>(coordinates: [f64; 4], level: f64) -> Lookup<N> {
    let (coordinates, detail) = (coordinates.map(exact), Detail::Level(exact(level)));
    Lookup { coordinates, reference: coordinates[3], detail, offset: [0; 3], is_plain: true }
}

impl Bound {
    fn red<N: Number>(&self, lookup: Lookup<N>) -> N {
        Context::new(&self.0).sample(self.1, &lookup).unwrap()[0]
    }

    /// The choice, and the bounds of all that is allowed.
    #[track_caller]
    fn gives(&self, coordinates: [f64; 4], level: f64, [choice, low, high]: [f64; 3]) {
        assert_eq!(self.red::<Exact>(at(coordinates, level)), exact(choice));
        assert_eq!(self.red::<Ranged>(at(coordinates, level)), Value::Between(low, high));
    }

    fn gathers<N: Number>(&self, coordinates: [f64; 4]) -> [N; 4] {
        Context::new(&self.0).gather(self.1, &at(coordinates, 0.0), 0, None).unwrap()
    }
}

#[test]
fn each_address_mode_has_its_texel() {
    for (wrap, [before, after]) in [
        (Wrap::Repeat, [2.0, 1.0]),
        (Wrap::MirroredRepeat, [1.0, 2.0]),
        (Wrap::MirrorClampToEdge, [1.0, 3.0]),
        (Wrap::ClampToEdge, [0.0, 3.0]),
        (Wrap::ClampToBorder, [1.0, 1.0]),
    ] {
        let sampling = Sampling { wrap: [wrap; 3], border: [1.0; 4], ..NEAREST };
        let row = bind(D1, [4, 1, 1], "r32f", 1, sampling);
        row.gives([-0.375; 4], 0.0, [before; 3]);
        row.gives([1.375; 4], 0.0, [after; 3]);
    }
}

#[test]
fn ties_and_fixed_point_leave_two_texels_layers_or_levels() {
    let array = bind(D2Array, [2, 2, 3], "r32f", 2, NEAREST);
    array.gives([0.45, 0.25, 1.0, 0.0], 0.0, [4.0; 3]);
    array.gives([0.48, 0.25, 1.0, 0.0], 0.0, [4.0, 4.0, 5.0]);
    array.gives([0.25, 0.25, 1.5, 0.0], 0.0, [8.0, 4.0, 8.0]);
    array.gives([0.25, 0.25, -7.0, 0.0], 0.45, [0.0, 0.0, 1000.0]);
    array.gives([0.25, 0.25, 7.0, 0.0], 5.0, [1002.0; 3]);
    let limited = bind(D2, [2, 2, 1], "r32f", 2, Sampling { detail_range: [1.0; 2], ..NEAREST });
    limited.gives([0.25; 4], -3.0, [1000.0; 3]);
}

#[test]
fn a_direction_chooses_a_face_and_a_texel_on_it() {
    let cubes = bind(CubeArray, [2, 2, 12], "r32f", 1, NEAREST);
    for ([x, y, z], texel) in [
        ([2, 1, 1], 0.0),
        ([-2, 1, 1], 5.0),
        ([1, 2, 1], 11.0),
        ([1, -2, 1], 13.0),
        ([1, -1, 2], 19.0),
        ([1, -1, -2], 22.0),
    ] {
        cubes.gives([x, y, z, 0].map(f64::from), 0.0, [texel; 3]);
        cubes.gives([x, y, z, 1].map(f64::from), 0.0, [texel + 24.0; 3]);
    }
    cubes.gives([2.0, 1.0, 2.0, 0.0], 0.0, [17.0, 0.0, 17.0]);
    assert_eq!(cubes.red::<Ranged>(at([0.0; 4], 0.0)), Value::Unknown);
}

#[test]
fn a_gather_crosses_the_edges_of_a_cube() {
    let cube = bind(Cube, [2, 2, 6], "r32f", 1, NEAREST);
    // The right column of +z, and the left one of +x.
    assert_eq!(cube.gathers::<Ranged>([0.9, 0.0, 1.0, 0.0]), [19.0, 2.0, 0.0, 17.0].map(exact));
    let corner = [0.9, 0.9, 1.0, 0.0];
    let [own, right, _, above] = [17.0, 0.0, 0.0, 11.0].map(exact);
    assert_eq!(cube.gathers::<Ranged>(corner), [own, right, Value::Between(0.0, 17.0), above]);
    assert_eq!(cube.gathers::<Exact>(corner)[2], exact(28.0 / 3.0));
}

#[test]
fn a_float_depth_is_compared_as_it_is() {
    let less = Sampling { compares: true, compare: CompareFunction::Less, ..NEAREST };
    let depths = |sampling| bind(D2, [4, 1, 1], "depth_component32f", 1, sampling);
    depths(less).gives([0.875, 0.5, 0.0, 2.5], 0.0, [1.0; 3]);
    depths(less).gives([0.875, 0.5, 0.0, 3.0], 0.0, [0.0; 3]);
    depths(Sampling { magnify: Filter::Linear, ..less }).gives([0.5; 4], 0.0, [1.0, 0.0, 1.0]);
    depths(NEAREST).gives([0.875; 4], 0.0, [3.0; 3]);
}

#[test]
fn a_sampler_that_does_not_suit_gives_no_result() {
    let whole = Sampling { has_integer_border: true, ..NEAREST };
    let in_texels = Sampling { is_normalized: false, ..NEAREST };
    let flat = |format, levels, sampling| bind(D2, [2, 2, 1], format, levels, sampling);
    flat("r32ui", 1, whole).gives([0.75; 4], 0.0, [3.0; 3]);
    flat("r32f", 1, in_texels).gives([1.5; 4], 0.0, [3.0; 3]);
    let Bound(depths, plain) = flat("depth_component32f", 1, NEAREST);
    let Bound(floats, _) = flat("r32f", 1, NEAREST);
    for bound in [
        flat("r32ui", 1, NEAREST),
        flat("r32f", 1, whole),
        flat("r32i", 1, Sampling { magnify: Filter::Linear, ..whole }),
        flat("r32f", 2, in_texels),
        Bound(depths, Sampler { shadow: Shadow::Scalar, ..plain }),
        Bound(floats, Sampler { target: Some(D3), ..plain }),
    ] {
        assert_eq!(bound.red::<Ranged>(at([0.75; 4], 0.0)), Value::Undefined);
    }
    let moved = Lookup { is_plain: false, ..at([0.75; 4], 0.0) };
    assert_eq!(flat("r32f", 1, in_texels).red::<Ranged>(moved), Value::Undefined);
    let diverged = Detail::Gradients { gradients: [[Value::Undefined; 3]; 2], bias: exact(0.0) };
    let diverged = Lookup { detail: diverged, ..at([0.75; 4], 0.0) };
    assert_eq!(flat("r32f", 1, NEAREST).red::<Ranged>(diverged), Value::Undefined);
}

#[test]
fn the_range_of_a_look_up_holds_every_choice_within_its_operands() {
    let mut state = 1_u32;
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f64::from(state >> 20) / 4096.0
    };
    let shapes = [(D3, [4, 2, 3]), (D2Array, [4, 3, 2]), (CubeArray, [4, 4, 12])];
    for ((target, size), sampling) in
        shapes.into_iter().flat_map(|it| [(it, NEAREST), (it, LINEAR)])
    {
        let bound = bind(target, size, "r32f", 3, sampling);
        for _ in 0..60 {
            let lows = [(); 11].map(|()| random() * 3.0 - 1.5);
            let ranges = lows.map(|low| Ranged::between(low, low + 0.125));
            let points = lows.map(|low| exact::<Exact>(low + random() * 0.125));
            let range = bound.red(with_gradients(ranges)).bounds();
            let (choice, _) = bound.red(with_gradients(points)).bounds().unwrap();
            assert!(range.is_none_or(|it| (it.0..=it.1).contains(&choice)), "{target} {lows:?}");
        }
    }
}

fn with_gradients<N: Number>([s, t, r, q, bias, a, b, c, d, e, f]: [N; 11]) -> Lookup<N> {
    let detail = Detail::Gradients { gradients: [[a, b, c], [d, e, f]], bias };
    Lookup { coordinates: [s, t, r, q], detail, ..at([0.0; 4], 0.0) }
}
