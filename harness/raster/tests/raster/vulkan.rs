//! The conventions in which Vulkan differs from OpenGL.

use shakedown_raster::Builtin;
use shakedown_raster::Interpolation::{Flat, Smooth};

use crate::fragments::builtin;
use crate::mock::{Exact, Mock, Ranged, exact};

/// Each mock must pass `opengl` in OpenGL and `vulkan` on Vulkan, and fail the other.
macro_rules! differ {
    ($mock:expr, $vertices:expr, $draw:expr, $opengl:expr, $vulkan:expr) => {
        for (api, own, other) in [("", $opengl, $vulkan), ("#vulkan", $vulkan, $opengl)] {
            for (probe, status) in [(own, "pass"), (other, "fail")] {
                let script = format!("{api};{};probe {probe}", $draw);
                let (choice, range): (Mock<Exact>, Mock<Ranged>) = ($mock, $mock);
                assert_eq!(choice.status($vertices, &script), status, "{script}");
                assert_eq!(range.status($vertices, &script), status, "{script}");
            }
        }
    };
}

const TRIANGLE: &str = "draw arrays GL_TRIANGLES 0 3";
const POINT: &str = "enable GL_PROGRAM_POINT_SIZE;draw arrays GL_POINTS 0 1";

fn at_depth(z: f32) -> String {
    format!("piglit_vertex/float/3 clip/float/1;-1 -1 {z} -1;3 -1 {z} 3;-1 3 {z} -1")
}

#[test]
fn the_clip_volume_and_depths_start_at_zero() {
    differ!(Mock::white(), &at_depth(-0.5), TRIANGLE, "rgb 2 2 1 1 1", "rgb 2 2 0 0 0");
    let tested = format!("enable GL_DEPTH_TEST;{TRIANGLE}");
    differ!(Mock::white(), &at_depth(0.5), tested, "depth 2 2 0.75", "depth 2 2 0.5");
}

#[test]
fn every_clip_distance_clips() {
    let (vertices, [opengl, vulkan]) = (at_depth(0.5), ["rgb 1 1 1 1 1", "rgb 1 1 0 0 0"]);
    differ!(Mock::white().with(|it| it.clip_distances = 1), &vertices, TRIANGLE, opengl, vulkan);
}

#[test]
fn the_other_winding_faces_the_front() {
    let (vertices, [drawn, black]) = (at_depth(0.5), ["rgb 2 2 1 1 1", "rgb 2 2 0 0 0"]);
    differ!(builtin(Builtin::FrontFacing, Flat), &vertices, TRIANGLE, drawn, black);
    differ!(Mock::white(), &vertices, format!("enable GL_CULL_FACE;{TRIANGLE}"), drawn, black);
}

#[test]
fn the_first_vertex_provokes() {
    let strip = "piglit_vertex/float/2 color/float/1;-1 -1 .2;1 -1 .4;-1 1 .6;1 1 .8";
    let draw = "draw arrays GL_TRIANGLE_STRIP 0 4";
    differ!(Mock::varying(Flat), strip, draw, "rgb 1 1 .6 0 0", "rgb 1 1 .2 0 0");
    differ!(Mock::varying(Flat), strip, draw, "rgb 6 6 .8 0 0", "rgb 6 6 .4 0 0");
    let draw = "draw arrays GL_TRIANGLE_FAN 0 3";
    differ!(Mock::varying(Flat), strip, draw, "rgb 1 1 .6 0 0", "rgb 1 1 .4 0 0");
}

#[test]
fn coordinates_grow_with_the_row() {
    let point = "piglit_vertex/float/2 size/float/1;0 0 8";
    let (opengl, vulkan) = ("rgb 1 1 .1875 .8125 .1875", "rgb 1 1 .1875 .1875 .1875");
    differ!(builtin(Builtin::PointCoord, Smooth), point, POINT, opengl, vulkan);
    let (opengl, vulkan) = ("rgb 0 0 .5 1 .5", "rgb 0 0 .5 .5 0");
    differ!(
        builtin(Builtin::FragCoord, Smooth).with_fragment(|it| it.origin_upper_left = true),
        point,
        POINT,
        opengl,
        vulkan
    );
}

#[test]
fn what_a_device_may_do_otherwise_is_left_open() {
    for (size, status) in [(4.0, "pass"), (100.0, "open"), (0.5, "open"), (0.0, "undefined")] {
        let point = format!("piglit_vertex/float/2 size/float/1;0 0 {size}");
        let script = format!("#vulkan;{POINT};probe rgb 4 4 1 1 1");
        assert_eq!(Mock::<Ranged>::white().status(&point, &script), status);
    }
    for (api, status) in [("", "pass"), ("#vulkan", "open")] {
        let below = Mock::<Ranged>::white().shading(|_, it| it.depth = Some(exact(-1.0)));
        let script = format!("{api};enable GL_DEPTH_TEST;{TRIANGLE};probe depth 2 2 0");
        assert_eq!(below.status(&at_depth(0.5), &script), status);
    }
}
