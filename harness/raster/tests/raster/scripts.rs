//! Scripts that are wrong, too large, or ask for what is not there.

use crate::mock::{Exact, Mock, Ranged};

#[test]
fn a_bad_script_is_told_why() {
    let two = "piglit_vertex/float/2;0 0;1 1";
    for (vertices, script, status, detail) in [
        (two, "draw arrays GL_LINES 1 2", "bad", "`[vertex data]` has 2 rows"),
        ("", "draw arrays GL_POINTS 4294967295 4294967295", "bad", "the limit is 16384 vertices"),
        ("", "draw instanced rect 9999 0 0 1 1", "bad", "the limit is 16384 vertices"),
        ("", "probe rect rgba (4, 4, 5, 1) (0, 0, 0, 0)", "bad", "the framebuffer is 8 by 8"),
        ("", "draw rect -1 -1 2 2;probe rgb 4e9 4e9 0 0 0", "bad", "the framebuffer is 8 by 8"),
        ("", "relative probe rect rgb (0, 0, .1, 1) (0, 0, 0)", "bad", "it probes no pixel"),
        ("", "enable GL_CLIP_PLANE8", "bad", "must be below 8"),
        ("", "ortho 1 1 0 1", "bad", "opposite sides must differ"),
        ("", "texture rgbw 0 (2, 2);texparameter 3D min linear", "bad", "unit 0 has no 3D texture"),
        ("", "texture rgbw 0 (2, 2);fb tex 2d 0;probe depth 0 0 1", "bad", "only the window"),
        ("", "atomic counters 2;probe atomic counter 2 == 0", "bad", "binding 0 has 2 counters"),
        ("", "texture rgbw 0 (2, 2) GL_R16F;fb tex 2d 0;draw rect 0 0 1 1", "skip", "GL_R16F"),
        ("", "texture miptree 0;fb tex 2d 0", "skip", "as an image or a framebuffer"),
        ("p/ubyte/vec2;0 0", "draw arrays GL_POINTS 0 1", "skip", "vertex data of this type"),
        ("", "enable GL_DEPTH_CLAMP", "skip", "GL_DEPTH_CLAMP"),
        ("", "probe warn all rgba 1 0 0 0", "open", "saw 0.0 as red of pixel (0, 0)"),
        ("", "probe depth 1 2 0", "fail", "saw 1.0 as depth of pixel (1, 2)"),
    ] {
        assert_eq!(Mock::<Exact>::white().status(vertices, script), status, "{script}");
        let stop = Mock::<Exact>::white().count(vertices, script).0.unwrap_err();
        assert!(stop.detail().contains(detail), "{stop:?}");
    }
}

#[test]
fn an_open_pixel_does_not_hide_a_wrong_one() {
    let script = "draw rect ortho .5 0 4 1;probe rect rgba (0, 0, 7, 1) (1, 1, 1, 1)";
    assert_eq!(Mock::<Ranged>::white().status("", script), "fail");
}

#[test]
fn no_position_upsets_the_pipeline() {
    let odd = ["nan", "inf", "-inf", "0", "3e38", "-1e-45"];
    for topology in ["POINTS", "LINE_LOOP", "TRIANGLES"] {
        let script = format!("enable GL_PROGRAM_POINT_SIZE;draw arrays GL_{topology} 0 3");
        for (x, w) in odd.iter().flat_map(|x| odd.map(|w| (x, w))) {
            let data = format!(
                "piglit_vertex/float/4 size/float/1;{x} 0 0 {w} {x};1 {x} 0 1 1;0 1 {w} 1 1"
            );
            assert_eq!(Mock::<Exact>::white().reds(&data, &script).len(), 64);
            assert_eq!(Mock::<Ranged>::white().reds(&data, &script).len(), 64);
        }
    }
}

#[test]
fn a_script_that_is_too_much_work_is_inconclusive() {
    let probes = ";probe rect rgba (0, 1, 1, 60000) (0, 0, 0, 0)".repeat(200);
    let script = format!("texture rgbw 0 (1, 65536);fb tex 2d 0;draw rect -1 -1 2 2{probes}");
    assert_eq!(Mock::<Exact>::white().status("", &script), "open");
}
