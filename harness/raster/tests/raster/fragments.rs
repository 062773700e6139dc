//! What fragments read and write, and how often they run.

use std::array::from_fn;
use std::cell::Cell;
use std::rc::Rc;

use shakedown_raster::Interpolation::{Flat, NoPerspective, ShadeModel, Smooth};
use shakedown_raster::{Builtin, Interpolation, Number};
use shakedown_test_files::Stop;

use crate::mock::{Exact, Mock, Ranged, VARYING, Value, exact};

const RAMP: &str = "draw rect tex -1 -1 2 2 0 0 1 1";

pub(crate) fn builtin<N: Number + 'static>(
    builtin: Builtin,
    interpolation: Interpolation,
) -> Mock<N> {
    let slots = builtin.slots();
    Mock::showing(from_fn(|channel| slots.start + channel % slots.len()), interpolation)
}

#[test]
fn inputs_are_interpolated_as_qualified() {
    // Red goes from 0 on the left, where w is 1, to 1 on the right, where it is 4.
    let strip = "piglit_vertex/float/4 color/float/1;-1 -1 0 1 0;4 -4 0 4 1;-1 1 0 1 0;4 4 0 4 1";
    for (interpolation, set_up, red) in [
        (Smooth, "", 0.243),
        (NoPerspective, "", 0.5625),
        (Flat, "", 1.0),
        (ShadeModel, "", 0.243),
        (ShadeModel, "shade model flat", 1.0),
        (Smooth, "shade model flat", 0.243),
    ] {
        let script = format!("{set_up};draw arrays GL_TRIANGLE_STRIP 0 4;probe rgb 4 6 {red} 0 0");
        builtin::<Exact>(Builtin::Color, interpolation).passes(strip, &script);
        builtin::<Ranged>(Builtin::Color, interpolation).passes(strip, &script);
    }
    // On the diagonal the triangles have different provoking vertices.
    let script = "draw arrays GL_TRIANGLE_STRIP 0 4;probe rgb 3 4 1 0 0";
    assert_eq!(Mock::<Exact>::varying(Flat).status(strip, script), "pass");
    assert_eq!(Mock::<Ranged>::varying(Flat).status(strip, script), "open");
}

#[test]
fn a_back_face_has_the_back_colour_only_if_that_is_enabled() {
    let clockwise =
        "piglit_vertex/float/2 color/float/1 back/float/1;-1 -1 2 .5;-1 3 2 .5;3 -1 2 .5";
    let draw = "draw arrays GL_TRIANGLES 0 3;probe all rgb";
    let script = format!("{draw} 1 0 0;enable GL_VERTEX_PROGRAM_TWO_SIDE;{draw} .5 0 0");
    builtin::<Exact>(Builtin::Color, Smooth).passes(clockwise, &script);
    let script = format!("draw rect -1 -1 2 2;probe all rgb 1 1 1;{draw} 0 0 0");
    builtin::<Ranged>(Builtin::FrontFacing, Flat).passes(clockwise, &script);
}

#[test]
fn a_fragment_knows_where_it_is() {
    let float_target = "texture rgbw 0 (8, 8) GL_RGBA32F;fb tex 2d 0";
    let triangle = "piglit_vertex/float/4;-2 -2 1 2;6 -2 1 2;-2 6 1 2";
    for (is_moved, expected) in [(false, "2.5 1.5"), (true, "2 6")] {
        let script =
            format!("{float_target};draw arrays GL_TRIANGLES 0 3;probe rgba 2 1 {expected} .75 .5");
        builtin::<Ranged>(Builtin::FragCoord, Smooth)
            .with_fragment(|it| {
                (it.origin_upper_left, it.pixel_center_integer) = (is_moved, is_moved)
            })
            .passes(triangle, &script);
    }
    let script = "draw arrays GL_POINTS 0 1;probe rgb 2 2 .125 .875 .125";
    let point = builtin::<Exact>(Builtin::PointCoord, Smooth).with(|it| it.is_es = true);
    point.passes("piglit_vertex/float/2 size/float/1;0 0 4", script);
}

#[test]
fn fixed_functions_stand_in_for_missing_stages() {
    let mock =
        || Mock::<Ranged>::white().with(|it| (it.has_vertex_shader, it.fragment) = (false, None));
    let probes = "probe rect rgba (1, 2, 3, 4) (.25, 1, 0, 1);probe rgba 4 2 0 0 0 0";
    mock().passes("", &format!("ortho;color .25 7 0 1;draw rect 1 2 3 4;{probes}"));
    let script = "frustum -1 1 -1 1 1 3;draw arrays GL_TRIANGLE_FAN 0 4";
    let far_square = "gl_Vertex/float/3;-2 -2 -2;-1 -2 -2;-1 -1.5 -2;-2 -1.5 -2";
    let probes =
        "probe rect rgba (0, 0, 2, 1) (1, 1, 1, 1);probe rgb 2 0 0 0 0;probe rgb 0 1 0 0 0";
    mock().passes(far_square, &format!("{script};{probes}"));
    assert_eq!(mock().status("", "texture rgbw 0 (2, 2);draw rect 0 0 1 1"), "skip");
}

#[test]
fn builtin_uniforms_follow_the_script() {
    for (set_up, name, first, expected) in [
        ("ortho 0 4 0 2", "gl_ModelViewProjectionMatrix", 12, "-1 -1 0 1"),
        ("ortho 0 4 0 2", "gl_ProjectionMatrixTranspose", 0, ".5 0 0 -1"),
        ("ortho 0 4 0 2", "gl_ProjectionMatrixInverseTranspose", 0, "2 0 0 2"),
        ("frustum -1 1 -1 1 1 3", "gl_ProjectionMatrix", 8, "0 0 -2 -1"),
        ("frustum -1 1 -1 1 1 3", "gl_ProjectionMatrixInverse", 12, "0 0 -1 .667"),
        ("ortho", "gl_NormalMatrix", 1, "0 0 0 1"),
        ("clip plane 2 1 2 3 4", "gl_ClipPlane[2]", 0, "1 2 3 4"),
        ("light 1 GL_DIFFUSE float 1 2 0 0", "gl_BackLightProduct[1].diffuse", 0, ".8 1.6 0 1"),
        ("light 1 GL_DIFFUSE float 1 2 0 0", "gl_LightSource[0].diffuse", 0, "1 1 1 1"),
    ] {
        let mock = Mock::<Ranged>::white().shading(move |context, fragment| {
            fragment.colors[0].copy_from_slice(&context.uniform(name).unwrap()[first..][..4]);
        });
        let target = "texture rgbw 0 (1, 1) GL_RGBA32F;fb tex 2d 0";
        mock.passes("", &format!("{set_up};{target};{RAMP};probe all rgba {expected}"));
    }
}

#[test]
fn only_probed_pixels_are_shaded_and_equal_ones_once() {
    for (script, runs) in [
        ("draw rect -1 -1 2 2;probe all rgba 0 0 0 1".to_owned(), 1),
        (RAMP.to_owned(), 0),
        (format!("{RAMP};probe rgb 0 0 .0625 .0625 0;probe rgb 7 1 .9375 .1875 0"), 2),
        (format!("{RAMP};clear;probe all rgb 0 0 0"), 0),
        (format!("{RAMP};tolerance 1 1 1 1;probe all rgb 0 0 0;probe rgb 1 1 0 0 0"), 64),
    ] {
        assert_eq!(Mock::<Exact>::varying(Smooth).count("", &script), (Ok(()), runs), "{script}");
    }
}

#[test]
fn a_shader_that_writes_memory_runs_once_on_each_covered_pixel() {
    for needs_quads in [false, true] {
        let writes = Rc::new(Cell::new(0));
        let counter = Rc::clone(&writes);
        Mock::<Exact>::white()
            .shading(move |_, it| counter.set(counter.get() + u32::from(!it.is_helper)))
            .with_fragment(|it| (it.has_side_effects, it.needs_quads) = (true, needs_quads))
            .passes("", "draw instanced rect ortho 2 1 1 5 5");
        assert_eq!(writes.get(), 50);
    }
    let ranged = Mock::<Ranged>::white().with_fragment(|it| it.has_side_effects = true);
    assert_eq!(ranged.status("", "draw rect ortho 1 1 5 5"), "open");
}

#[test]
fn a_quad_has_neighbours_beyond_the_primitive() {
    let mut mock = Mock::<Exact>::varying(Smooth).with_fragment(|it| it.needs_quads = true);
    mock.shader = Box::new(|_, quad| {
        let at = |index: usize, axis: usize| quad[index].inputs[VARYING + axis].bounds().unwrap().0;
        let steps = [at(1, 0) - at(0, 0), at(2, 1) - at(0, 1), at(3, 0) - at(1, 0), 1.0].map(exact);
        quad.iter_mut().for_each(|fragment| fragment.colors[0] = steps);
        Ok(())
    });
    mock.passes("", "draw rect tex -.75 -.75 .25 .25 0 0 .5 .25;probe rgb 1 1 .5 .25 0");
}

#[test]
fn depths_are_tested_and_discarded_fragments_change_nothing() {
    let points = "piglit_vertex/float/3 color/float/2;.125 .125 0 .2 0;.125 .125 .5 .4 0;\
                  .125 .125 -.5 .6 1;.125 .125 -.5 .8 0;.125 .125 -.5 1 0";
    fn mock<N: Number + 'static>(depth: Option<f64>) -> Mock<N> {
        Mock::varying(Flat).shading(move |_, it| {
            it.colors[0] = [it.inputs[VARYING]; 4];
            it.is_discarded = it.inputs[VARYING + 1] == exact(1.0);
            it.depth = depth.map(exact);
        })
    }
    let test = "enable GL_DEPTH_TEST";
    for (set_up, count, written, red, depth, ranged) in [
        ("", 3, None, 0.4, 1.0, "pass"),
        (test, 3, None, 0.2, 0.5, "pass"),
        (test, 4, None, 0.8, 0.25, "pass"),
        (test, 5, None, 0.8, 0.25, "open"),
        (test, 4, Some(-3.0), 0.2, 0.0, "pass"),
    ] {
        let probes = format!("probe rgb 4 4 {red} {red} {red};probe depth 4 4 {depth}");
        let script = format!("{set_up};draw arrays GL_POINTS 0 {count};{probes}");
        mock::<Exact>(written).passes(points, &script);
        assert_eq!(mock::<Ranged>(written).status(points, &script), ranged, "{script}");
    }
}

#[test]
fn each_output_goes_to_its_texture_in_its_format() {
    let mock =
        Mock::<Exact>::white().shading(|_, it| it.colors = [[-1.0, 0.3, 2.0, 1.0].map(exact); 8]);
    mock.passes(
        "",
        "texture rgbw 0 (4, 4);texture rgbw 1 (4, 4) GL_RGBA32F;fb draw tex 2d 0 1;\
         draw rect -1 -1 1 2;tolerance 1e-6 1e-6 1e-6 0;probe all rgba 0 0 0 0;\
         fb read tex 2d 0;probe rgb 0 0 0 .3019608 1;probe rgb 3 0 0 1 0;\
         fb read tex 2d 1;probe rgb 1 3 -1 .3 2;probe rgb 3 3 1 1 1",
    );
}

#[test]
fn undefined_results_count_only_where_a_probe_sees_them() {
    let no_alpha = || Mock::<Ranged>::white().shading(|_, it| it.colors[0][..3].fill(exact(1.0)));
    assert_eq!(no_alpha().status("", &format!("{RAMP};probe all rgb 1 1 1")), "pass");
    assert_eq!(no_alpha().status("", &format!("{RAMP};probe all rgba 1 1 1 1")), "undefined");
    assert_eq!(no_alpha().status("", "draw rect ortho 0 0 1.5 1;probe rgba 1 0 1 1 1 1"), "open");
    for (cover, expected) in [("", "undefined"), ("draw rect -1 -1 2 2", "pass")] {
        let mut mock = Mock::<Exact>::varying(Smooth);
        mock.shader = Box::new(|_, fragments| match fragments[0].inputs[VARYING] {
            zero @ Value::Between(0.0, _) => {
                fragments[0].colors[0] = [zero; 4];
                Ok(())
            }
            _ => Err(Stop::Undefined("a branch".into())),
        });
        assert_eq!(mock.status("", &format!("{RAMP};{cover};probe all rgb 0 0 0")), expected);
    }
}

#[test]
fn only_an_early_depth_test_keeps_a_fragment_from_writing_memory() {
    let two = "piglit_vertex/float/3;-1 -1 0;3 -1 0;-1 3 0;-1 -1 .5;3 -1 .5;-1 3 .5";
    for (tests_early, depth, runs) in [(false, 1.0, 128), (true, 0.5, 64)] {
        let mock = Mock::<Ranged>::white().shading(|_, it| it.is_discarded = true);
        let mock =
            mock.with_fragment(|it| (it.has_side_effects, it.tests_early) = (true, tests_early));
        let script =
            format!("enable GL_DEPTH_TEST;draw arrays GL_TRIANGLES 0 6;probe depth 1 1 {depth}");
        assert_eq!(mock.count(two, &script), (Ok(()), runs));
    }
}
