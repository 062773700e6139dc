use shakedown_test_files::{
    DrawState, Machine, Observed, Pipeline, Rect, Scalar, ScalarType, ScriptLine, ShaderTest,
    Sighting, Stop, Texture, ValueType, run_scene, run_script,
};

/// Sees one value in every buffer, and keeps the texels of the last image that it was given.
struct Fixed {
    value: Observed,
    width: u32,
    texels: Vec<[Scalar; 4]>,
}

impl Machine for Fixed {
    fn bind(&mut self, _: &Pipeline) -> Result<(), Stop> {
        Ok(())
    }

    fn set_uniform(&mut self, _: &str, _: u32, _: ValueType, _: &[Scalar]) -> Result<(), Stop> {
        Ok(())
    }

    fn create_buffer(&mut self, _: u32, _: u32) {}

    fn write_buffer(&mut self, _: u32, _: u32, _: Scalar) {}

    fn read_buffer(&self, _: u32, _: u32, _: ScalarType) -> Observed {
        self.value.clone()
    }

    fn set_image(
        &mut self,
        _: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        (self.width, self.texels) = (texture.width, texels.collect());
        Ok(())
    }

    fn read_texel(&self, _: u32, [x, y, _]: [u32; 3]) -> [Observed; 4] {
        self.texels[(y * self.width + x) as usize].map(Observed::Exact)
    }

    fn dispatch(&mut self, _: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        Ok(())
    }
}

fn run(value: Observed, script: &str) -> (&'static str, Fixed) {
    let text = format!("[require]\nGLSL >= 4.50\n[test]\nssbo 0 8\n{script}");
    let mut machine = Fixed { value, width: 0, texels: Vec::new() };
    let outcome = match run_script(&ShaderTest::parse(&text).unwrap().script, &mut machine) {
        Ok(()) => "pass",
        Err(Stop::Mismatch(_)) => "mismatch",
        Err(Stop::BadScript(_)) => "bad",
        Err(Stop::Undefined(_)) => "undefined",
        Err(Stop::Inconclusive(_)) => "open",
        Err(Stop::Unsupported(_)) => "unsupported",
    };
    (outcome, machine)
}

#[test]
fn a_probe_passes_only_if_every_allowed_value_does() {
    let exact = |value| Observed::Exact(Scalar::Float(value));
    for (value, expected) in [
        (exact(1.0), ["mismatch", "pass", "pass", "pass", "mismatch", "mismatch"]),
        (exact(2.0), ["pass", "mismatch", "mismatch", "pass", "mismatch", "pass"]),
        (exact(f32::NAN), ["mismatch", "pass", "mismatch", "mismatch", "mismatch", "mismatch"]),
        (Observed::Range(1.0, 3.0), ["open"; 6]),
        (Observed::Range(2.0, 3.0), ["open", "open", "mismatch", "open", "open", "pass"]),
        (Observed::Range(3.0, 4.0), ["mismatch", "pass", "mismatch", "mismatch", "pass", "pass"]),
        (Observed::Undefined("why".into()), ["undefined"; 6]),
        (Observed::Unknown("why".into()), ["open"; 6]),
    ] {
        let outcomes = ["==", "!=", "<", "<=", ">", ">="].map(|comparison| {
            run(value.clone(), &format!("probe ssbo float 0 0 {comparison} 2")).0
        });
        assert_eq!(outcomes, expected, "{value:?}");
    }
}

#[test]
fn scripts_end_as_they_should() {
    let image = "texture rgbw 0 (2, 2) GL_RGBA8\nfb tex 2d 0";
    for (script, expected) in [
        ("probe ssbo float 0 0 == 2\nprobe ssbo float 0 0 == 9", "mismatch"),
        ("probe ssbo double 0 4 == 2", "bad"),
        ("probe ssbo int 1 0 == 2", "bad"),
        ("ssbo 0 subdata int 4294967292 1", "bad"),
        ("ssbo 1 4000000000", "bad"),
        ("texture rgbw 0 (70000, 70000)", "bad"),
        ("texture rgbw 2DArray 0 (1024, 1024, 2)", "bad"),
        ("texture storage 0 Cube GL_RGBA8 (1 4 2)", "bad"),
        ("texture storage 0 2D GL_RGBA8 (4 4 4)", "bad"),
        ("texture rgbw 0 (2, 2) GL_R32I", "bad"),
        ("image texture 3 GL_RGBA8", "bad"),
        ("draw rect -1 -1 2 2", "unsupported"),
        ("probe all rgb 0 0 0", "unsupported"),
        (&format!("{image}\nprobe rgb 1 0 0 0.995 0\nprobe rgba 0 1 0 0 1 1"), "pass"),
        (&format!("{image}\nprobe rgb 1 0 0 0.98 0"), "mismatch"),
        (&format!("{image}\ntolerance 0 0.03 0 0\nprobe rgb 1 0 0 0.98 0"), "pass"),
        (&format!("{image}\nprobe rgb 2 0 0 1 0"), "bad"),
        (&format!("{image}\nprobe all rgb 1 0 0"), "mismatch"),
        (&format!("{image}\nclear color 1 0 0 1\nclear\nprobe all rgb 1 0 0"), "pass"),
    ] {
        assert_eq!(run(Observed::Range(1.0, 3.0), script).0, expected, "{script}");
    }
}

/// The values are those that piglit's `shader_runner` gives.
#[test]
fn integer_textures_are_filled_as_piglit_fills_them() {
    for (format, expected) in
        [("R32I", [801, 0, 0, 1]), ("RG32I", [51, 702, 0, 1]), ("RGBA32I", [1, 2, 50, 700])]
    {
        let script = format!("texture integer 1 (3, 4) (50, 700) GL_{format}");
        let (_, machine) = run(Observed::Range(0.0, 0.0), &script);
        assert_eq!(machine.texels[2 * 3 + 1], expected.map(Scalar::Int), "{format}");
    }
}

#[test]
fn a_sighting_gives_short_values_that_pass_or_says_why_it_cannot() {
    let expected = |red: Observed, tolerance: f32| {
        let color = [red, Observed::Range(0.249, 0.252), exact(1.0), Observed::Unknown("?".into())];
        let (area, tolerance) = (Rect::pixel([0, 0]), [tolerance, 0.01, 0.01, 0.01]);
        Sighting { step: 0, area, color, tolerance, is_in_steps: false }.expected(3)
    };
    fn exact(value: f32) -> Observed {
        Observed::Exact(Scalar::Float(value))
    }
    assert_eq!(expected(exact(1.0 / 3.0), 0.01), Ok(vec![0.333, 0.25, 1.0]));
    assert_eq!(expected(exact(1.0 / 3.0), 0.0), Ok(vec![1.0 / 3.0, 0.25, 1.0]));
    assert!(matches!(expected(Observed::Range(0.1, 0.2), 0.01), Err(Stop::Inconclusive(_))));
    assert_eq!(expected(Observed::Undefined("x".into()), 0.01), Err(Stop::Undefined("x".into())));
}

#[test]
fn nothing_runs_until_all_that_the_pipeline_binds_is_there() {
    let whole = ShaderTest::parse_amber(include_str!("compute.amber")).unwrap();
    let run = |test: &ShaderTest| {
        let end = test.script.iter().position(|step| step.command.is_probe()).unwrap();
        let script =
            test.script[..end].iter().filter(|it| !it.command.to_string().contains("subdata"));
        let value = Observed::Exact(Scalar::Int(0));
        let mut machine = Fixed { value, width: 0, texels: Vec::new() };
        run_scene(test.scene(), &script.cloned().collect::<Vec<_>>(), &mut machine)
    };
    assert_eq!(run(&whole), Ok(()));
    let faults: [fn(&mut Pipeline); 5] = [
        |it| it.push_constants = Some(50),
        |it| it.descriptors[0].elements.push(50),
        |it| it.descriptors[0].elements.clear(),
        |it| it.descriptors[2].elements[0] = 50,
        |it| it.samplers.clear(),
    ];
    for fault in faults {
        let mut test = whole.clone();
        fault(test.pipeline.as_mut().unwrap());
        assert!(matches!(run(&test), Err(Stop::BadScript(why)) if why.text.contains("is missing")));
    }
}

#[test]
fn a_colour_for_amber_is_a_whole_number_of_steps() {
    let color = [0.5, 0.0, 1.0, 0.3].map(|it| Observed::Exact(Scalar::Float(it)));
    let (area, tolerance) = (Rect::pixel([0, 0]), [0.01; 4]);
    let sighting = Sighting { step: 0, area, color, tolerance, is_in_steps: true };
    assert_eq!(sighting.expected(4).unwrap(), [128.0, 0.0, 255.0, 77.0].map(|it| it / 255.0));
}

#[test]
fn a_failed_expectation_is_quoted_in_ambers_words() {
    let test = ShaderTest::parse_amber(include_str!("compute.amber")).unwrap();
    let is_kept = |it: &&ScriptLine| !it.command.to_string().contains("subdata");
    let script: Vec<_> = test.script.iter().filter(is_kept).cloned().collect();
    let value = Observed::Exact(Scalar::Float(-2.0));
    let stop = run_scene(test.scene(), &script, &mut Fixed { value, width: 0, texels: Vec::new() });
    assert_eq!(stop.unwrap_err().detail(), "line 52: `EXPECT ... IDX 0 GE -1.5` saw -2.0");
}
