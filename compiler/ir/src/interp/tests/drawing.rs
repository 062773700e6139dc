//! Inputs and outputs, quads, look-ups and emitted vertices.

use super::*;

/// Gives invocation `n` the value `n * n + port` in each input, and records what it is told.
#[derive(Default)]
struct Recorder {
    outputs: Vec<(usize, Vec<Option<f32>>)>,
    lookups: Vec<Lookup<Vec<Option<f32>>>>,
    strip_ends: Vec<usize>,
}

fn floats(lanes: &[Lane]) -> Vec<Option<f32>> {
    lanes.iter().map(|lane| lane.word().map(f32::from_bits)).collect()
}

impl Host for Recorder {
    fn input(&mut self, invocation: usize, port: usize, [x, _]: [f32; 2]) -> Lane {
        ((invocation * invocation + port) as f32 + x).into()
    }

    fn output(&mut self, invocation: usize, _: u32, values: &[Lane]) {
        self.outputs.push((invocation, floats(values)));
    }

    fn end_primitive(&mut self, _: u32) {
        self.strip_ends.push(self.outputs.len());
    }

    fn look_up(&mut self, _: usize, lookup: &Lookup<&[Lane]>) -> [Lane; 4] {
        self.lookups.push(lookup.map(floats));
        [0.5_f32.into(); 4]
    }
}

fn stage(header: &str, declarations: &str, main: &str) -> DrawingStage {
    let text = format!("shader {header}\n{declarations}\nfn @main() entry {{\n{main}\n}}");
    let shader = parse(&text).unwrap();
    validate(&shader).unwrap();
    DrawingStage::with_setup(&shader, header.contains("vulkan").then(setup).as_ref()).unwrap()
}

fn record(mut stage: DrawingStage, helpers: u8, resources: &mut Resources) -> Recorder {
    let mut recorder = Recorder::default();
    stage.run(helpers, resources, &mut recorder, &mut { FUEL }).unwrap();
    recorder
}

const IN_AND_OUT: &str =
    "global input @in: float (location 0)\n global output @out: float (location 0)";

/// What each fragment that is not discarded gives, where `%in` is 0, 1, 4 and 9.
fn shade(main: &str) -> Vec<Option<f32>> {
    let stage = stage("fragment 450", IN_AND_OUT, &format!("%in: float = load @in\n{main}"));
    let outputs = record(stage, 0, &mut Resources::default()).outputs;
    outputs.into_iter().map(|(_, values)| values[0]).collect()
}

#[test]
fn scalars_lie_where_their_decorations_say() {
    let block = "struct #B { .a: float, .b: vec2, .c: int }";
    for (name, declaration, path, expected) in [
        ("fragment", "[vec2; 2] (location 3, component 2)", "[0][0]", "0:3.2 0:3.3 0:4.2 0:4.3"),
        ("fragment", "mat2x2 (location 1)", "[0][0]", "0:1.0 0:1.1 0:2.0 0:2.1"),
        ("geometry", "[vec2; 2] (location 5)", "[0][0]", "0:5.0 0:5.1 1:5.0 1:5.1"),
        (
            "fragment",
            "#B (location 1) block .B shared { (), (location 7, component 1), () }",
            "[0]",
            "0:1.0 0:7.1 0:7.2 0:8.0",
        ),
        ("fragment", "[dvec3; 2] (location 0)", "[0][0]", "0:0.0 0:0.2 0:1.0 0:2.0 0:2.2 0:3.0"),
        ("vertex", "[dvec3; 2] (location 0)", "[0][0]", "0:0.0 0:0.2 0:0.4 0:1.0 0:1.2 0:1.4"),
    ] {
        let ty = if declaration.contains("dvec") { "double" } else { "float" };
        let declarations = format!("{block}\n global input @in: {declaration}");
        let stage =
            stage(&format!("{name} 450"), &declarations, &format!("%in: {ty} = load @in{path}"));
        let place = |port: &Port| match port.wire {
            Wire::Located { location, component, .. } => {
                format!("{}:{location}.{component}", port.vertex)
            }
            Wire::Builtin { .. } => "builtin".into(),
        };
        assert_eq!(stage.inputs().iter().map(place).collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn derivatives_come_from_the_quad() {
    for (operation, expected) in [
        ("derivative_x.fine %in", [1.0, 1.0, 5.0, 5.0]),
        ("derivative_y.fine %in", [4.0, 8.0, 4.0, 8.0]),
        ("derivative_y.coarse %in", [4.0; 4]),
        ("derivative_width.any %in", [5.0, 9.0, 9.0, 13.0]),
        ("interpolate.offset @in, vec2(0.25, 0.0)", [0.25, 1.25, 4.25, 9.25]),
    ] {
        let main = format!("%result: float = {operation}\n store @out, %result");
        assert_eq!(shade(&main), expected.map(Some), "{operation}");
    }
}

#[test]
fn a_derivative_is_poison_unless_the_whole_quad_takes_it() {
    let derive = "%d: float = derivative_x.fine %in\n store @out, %d";
    let branch = "%low: bool = lt %in, 2.0\n store @out, 7.0\n if %low";
    assert_eq!(shade(&format!("{branch} {{\n{derive}\n}}")), [None, None, Some(7.0), Some(7.0)]);
    assert_eq!(shade(&format!("{branch} {{\n discard\n}}\n{derive}")), [None, None]);
}

#[test]
fn a_quad_meets_again_in_each_round_of_a_loop() {
    let main = "store @out, 0.0
        loop {
          %d: float = derivative_x.coarse %in
          %before: float = load @out
          %sum: float = add %before, %d
          store @out, %sum
          %done: bool = lt 2.5, %sum
          if %done {
            break
          }
          %low: bool = lt %in, 2.0
          if %low {
            continue
          }
          %unused: float = derivative_y.fine %in
        }";
    assert_eq!(shade(main), [Some(3.0); 4]);
}

#[test]
fn helpers_change_no_memory_and_give_no_outputs() {
    let declarations = format!("{IN_AND_OUT}\n global uniform @counter: atomic_uint");
    let main = "%counter: atomic_uint = load @counter
        %old: uint = counter_increment %counter
        %d: float = derivative_x.any 1.0
        store @out, %d";
    let stage = stage("fragment 450", &declarations, main);
    assert!(stage.has_effects());
    let mut resources = Resources::default();
    resources.counter_buffers.bind(0, buffer(&[10]));
    let outputs = record(stage, 0b0101, &mut resources).outputs;
    assert_eq!(outputs, [(1, vec![Some(0.0)]), (3, vec![Some(0.0)])]);
    assert_eq!(resources.counter_buffers[&0], buffer(&[12]));
}

#[test]
fn a_look_up_is_projected_and_then_gets_its_gradients() {
    let declarations = format!("{IN_AND_OUT}\n global uniform @t: sampler<float 1d shadow>");
    let main = "%t: sampler<float 1d shadow> = load @t
        %in: float = load @in
        %at: vec2 = construct %in, 2.0
        %texel: float = texture_sample.projected.bias %t, %at, 3.0, -1.0
        store @out, %texel";
    let recorder = record(stage("fragment 450", &declarations, main), 0, &mut Resources::default());
    let Lookup { coordinate, depth, bias, level, gradients, .. } = &recorder.lookups[3];
    assert_eq!([coordinate, depth, bias], [&[Some(4.5)], &[Some(1.5)], &[Some(-1.0)]]);
    assert_eq!((level.len(), gradients), (0, &[vec![Some(2.5)], vec![Some(4.0)]]));
    assert_eq!(recorder.outputs[3], (3, vec![Some(0.5)]));
}

#[test]
fn emitting_leaves_the_outputs_undefined_and_stops_at_the_limit() {
    let main = "store @out, 2.0\n emit_vertex 0\n end_primitive 0\n emit_vertex 0\n emit_vertex 0";
    let stage =
        stage("geometry 450 max_vertices 2", "global output @out: float (location 0)", main);
    let recorder = record(stage, 0, &mut Resources::default());
    assert_eq!(recorder.outputs, [(0, vec![Some(2.0)]), (0, vec![None])]);
    assert_eq!(recorder.strip_ends, [1]);
}

#[test]
fn a_demoted_fragment_still_serves_its_quad() {
    let main = "
        %in: float = load @in
        %second: bool = eq %in, 1.0
        if %second { device.demote }
        %helper: bool = device.helperInvocationEXT
        %own: float = choose %helper, 100.0, %in
        %beside: float = device.subgroupQuadSwapHorizontal %own
        %half: float16_t = to_float16 %in
        %slope: float16_t = derivative_y.fine %half
        %wide: float = to_float %slope
        %sum: float = add %beside, %wide
        store @out, %sum";
    let stage = stage("fragment 450 vulkan1.1", IN_AND_OUT, main);
    let outputs = record(stage, 0, &mut Resources::default()).outputs;
    assert_eq!(outputs, [(0, vec![Some(104.0)]), (2, vec![Some(13.0)]), (3, vec![Some(12.0)])]);
}

#[test]
fn the_vertices_of_one_draw_must_agree_on_an_unmarked_descriptor() {
    let declarations = "
        struct #B { .word: uint }
        global buffer_block @blocks: [#B; 2] (binding 0) block .B std430 { () }";
    let main = "
        %index: uint = load @blocks[0][0]
        store @blocks[0][0], 1u
        %0: uint = load @blocks[%index][0]";
    for is_new_draw in [false, true] {
        let mut stage = stage("vertex 450 vulkan", declarations, main);
        let (resources, host) = (&mut with_out(defined(&[0])), &mut Recorder::default());
        stage.run(0, resources, host, &mut { FUEL }).unwrap();
        if is_new_draw {
            stage.begin_draw(resources);
        }
        let second = stage.run(0, resources, host, &mut { FUEL });
        assert_eq!(second.err(), (!is_new_draw).then_some(Trap::DivergentDescriptor));
    }
}
