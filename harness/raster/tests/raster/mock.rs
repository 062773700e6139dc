//! Stages that are closures, on exact numbers and on ranges.

use std::array::from_fn;

use shakedown_raster::{
    Attributes, Builtin, Context, Fixture, Fragment, FragmentLayout, Interpolation, Layout, Number,
    Stages, Strips,
};
use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Pipeline, Scalar, ScalarType, Scope, ShaderTest, Stop,
    Texture, ValueType, run_scene, survey,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<const IS_RANGE: bool> {
    Between(f64, f64),
    Undefined,
    Unknown,
}

impl<const IS_RANGE: bool> Number for Value<IS_RANGE> {
    const IS_RANGE: bool = IS_RANGE;

    fn between(low: f64, high: f64) -> Self {
        assert!(IS_RANGE || low.to_bits() == high.to_bits() || low == high, "{low} to {high}");
        let round = |bound: f64| if IS_RANGE { bound } else { f64::from(bound as f32) };
        Self::Between(round(low), round(high))
    }

    fn integer(value: i32) -> Self {
        exact(value.into())
    }

    fn undefined() -> Self {
        Self::Undefined
    }

    fn unknown() -> Self {
        assert!(IS_RANGE);
        Self::Unknown
    }

    fn bounds(self) -> Option<(f64, f64)> {
        let Self::Between(low, high) = self else { return None };
        Some((low, high))
    }

    fn word(self) -> Option<u32> {
        self.bounds().map(|(low, _)| low as i32 as u32)
    }
}

pub(crate) fn exact<N: Number>(value: f64) -> N {
    N::between(value, value)
}

/// The first of the four slots of the one varying.
pub(crate) const VARYING: usize = Builtin::SLOTS;

type FragmentShader<N> = Box<dyn Fn(&Context, &mut [Fragment<N>]) -> Result<(), Stop>>;

/// The vertex shader copies the attributes `color`, `back`, `clip` and `size` to outputs. The
/// geometry shader emits its inputs, with the primitive and the invocation in the varying.
pub(crate) struct Mock<N> {
    pub(crate) layout: Layout,
    pub(crate) shader: FragmentShader<N>,
    pub(crate) runs: usize,
    /// Whether `color` is at location 1, which on Vulkan would then need a column.
    has_location: bool,
}

impl<N: Number + 'static> Mock<N> {
    /// Draws four of a fragment's inputs as its colour.
    pub(crate) fn showing(slots: [usize; 4], interpolation: Interpolation) -> Self {
        let inputs = slots.map(|slot| (slot, interpolation)).into();
        let layout = Layout {
            has_vertex_shader: true,
            fragment: Some(FragmentLayout { inputs, ..FragmentLayout::default() }),
            varying_slots: 4,
            ..Layout::default()
        };
        let shader = Box::new(move |_: &Context, fragments: &mut [Fragment<N>]| {
            fragments.iter_mut().for_each(|it| it.colors[0] = slots.map(|slot| it.inputs[slot]));
            Ok(())
        });
        Self { layout, shader, runs: 0, has_location: true }
    }

    pub(crate) fn varying(interpolation: Interpolation) -> Self {
        Self::showing(from_fn(|channel| VARYING + channel), interpolation)
    }

    /// Keeps the inputs, and replaces what is done with them.
    pub(crate) fn shading(self, each: impl Fn(&Context, &mut Fragment<N>) + 'static) -> Self {
        let shader = Box::new(move |context: &Context, fragments: &mut [Fragment<N>]| {
            fragments.iter_mut().for_each(|fragment| each(context, fragment));
            Ok(())
        });
        Self { shader, ..self }
    }

    pub(crate) fn white() -> Self {
        Self::varying(Interpolation::Flat).shading(|_, it| it.colors[0] = [exact(1.0); 4])
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Layout)) -> Self {
        change(&mut self.layout);
        self
    }

    pub(crate) fn with_fragment(self, change: impl FnOnce(&mut FragmentLayout)) -> Self {
        self.with(|layout| change(layout.fragment.as_mut().unwrap()))
    }
}

impl<const IS_RANGE: bool> Stages for Mock<Value<IS_RANGE>> {
    type Number = Value<IS_RANGE>;

    fn begin(&mut self, _: &Context) -> Result<Layout, Stop> {
        Ok(self.layout.clone())
    }

    fn vertex(
        &mut self,
        _: &Context,
        attributes: &Attributes,
        outputs: &mut [Self::Number],
    ) -> Result<(), Stop> {
        for (name, slots) in [
            ("piglit_vertex", Builtin::Position.slots()),
            ("piglit_vertex", Builtin::ClipVertex.slots()),
            ("color", VARYING..VARYING + 4),
            ("color", Builtin::FrontColor.slots()),
            ("back", Builtin::BackColor.slots()),
            ("clip", Builtin::ClipDistance.slots()),
            ("clip", Builtin::CullDistance.slots()),
            ("size", Builtin::PointSize.slots()),
        ] {
            // `draw rect tex` gives the colour through its location.
            let values =
                attributes.declared(name, 0, (name == "color" && self.has_location).then_some(1));
            slots.zip(values).for_each(|(slot, value)| outputs[slot] = exact(value.to_f64()));
        }
        Ok(())
    }

    fn geometry(
        &mut self,
        _: &Context,
        inputs: &[&[Self::Number]],
        primitive_id: u32,
        invocation: u32,
        outputs: &mut Strips<Self::Number>,
    ) -> Result<(), Stop> {
        for (place, input) in (0_u32..).zip(inputs) {
            let mut vertex = input.to_vec();
            for (slot, value) in (VARYING..).zip([primitive_id, invocation, place]) {
                vertex[slot] = exact(f64::from(value) / 255.0);
            }
            outputs.emit(vertex);
        }
        outputs.end_primitive();
        Ok(())
    }

    fn fragments(
        &mut self,
        context: &Context,
        fragments: &mut [Fragment<Self::Number>],
    ) -> Result<(), Stop> {
        self.runs += 1;
        (self.shader)(context, fragments)
    }

    fn explain(&self, number: Self::Number) -> Observed {
        match number {
            Value::Undefined => Observed::Undefined("undefined".into()),
            _ => Observed::Unknown("unknown".into()),
        }
    }
}

/// A machine that can only draw.
struct Drawing<S>(Fixture<S>);

impl<S: Stages> Machine for Drawing<S> {
    fn set_uniform(&mut self, _: &str, _: u32, _: ValueType, _: &[Scalar]) -> Result<(), Stop> {
        unreachable!()
    }

    fn create_buffer(&mut self, _: u32, _: u32) {}

    fn write_buffer(&mut self, _: u32, _: u32, _: Scalar) {}

    fn read_buffer(&self, _: u32, _: u32, _: ScalarType) -> Observed {
        unreachable!()
    }

    fn set_image(
        &mut self,
        _: u32,
        _: &Texture,
        _: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        Ok(())
    }

    fn read_texel(&self, _: u32, _: [u32; 3]) -> [Observed; 4] {
        unreachable!()
    }

    fn bind(&mut self, _: &Pipeline) -> Result<(), Stop> {
        Ok(())
    }

    fn dispatch(&mut self, _: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        unreachable!()
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Ok(&mut self.0)
    }
}

pub(crate) type Exact = Value<false>;
pub(crate) type Ranged = Value<true>;

/// A test on a cleared window of 8 by 8 pixels. In both texts a semicolon ends a line. A script
/// that starts with `#vulkan` has a pipeline.
fn parse(vertices: &str, script: &str) -> ShaderTest {
    let pipeline = script.starts_with("#vulkan").then(Pipeline::default);
    let text = format!(
        "[require];SIZE 8 8;depthbuffer;[vertex data];{vertices};\
         [test];clear color 0 0 0 0;clear depth 1;clear;{script}"
    );
    ShaderTest { pipeline, ..ShaderTest::parse(&text.replace(';', "\n")).unwrap() }
}

impl<const IS_RANGE: bool> Mock<Value<IS_RANGE>> {
    /// How the script ends, and how often the fragment shader ran.
    pub(crate) fn count(self, vertices: &str, script: &str) -> (Result<(), Stop>, usize) {
        let test = parse(vertices, script);
        let mut machine =
            Drawing(Fixture::new(Self { has_location: test.pipeline.is_none(), ..self }));
        (run_scene(test.scene(), &test.script, &mut machine), machine.0.stages.runs)
    }

    #[track_caller]
    pub(crate) fn passes(self, vertices: &str, script: &str) {
        assert_eq!(self.count(vertices, script).0, Ok(()), "{script}");
    }

    pub(crate) fn status(self, vertices: &str, script: &str) -> &'static str {
        match self.count(vertices, script).0 {
            Ok(()) => "pass",
            Err(Stop::Mismatch(_)) => "fail",
            Err(Stop::BadScript(_)) => "bad",
            Err(Stop::Undefined(_)) => "undefined",
            Err(Stop::Inconclusive(_)) => "open",
            Err(Stop::Unsupported(_)) => "skip",
        }
    }

    /// The red of each pixel after the script, from the lower left.
    pub(crate) fn reds(self, vertices: &str, script: &str) -> Vec<Observed> {
        let test = parse(vertices, &format!("{script};probe all rgb 0 0 0"));
        let seen =
            survey(test.scene(), &test.script, Scope::Probed, &mut Drawing(Fixture::new(self)))
                .unwrap();
        seen.iter().flat_map(|it| it.area.positions().map(|_| it.color[0].clone())).collect()
    }

    /// The rows from the top, with `#` for red, `.` for none and `?` for anything else.
    pub(crate) fn picture(self, vertices: &str, script: &str) -> String {
        let mark = |red: &Observed| match red {
            Observed::Exact(Scalar::Float(0.0)) => '.',
            Observed::Exact(Scalar::Float(1.0)) => '#',
            _ => '?',
        };
        let reds = self.reds(vertices, script);
        let rows: Vec<String> = reds.rchunks(8).map(|row| row.iter().map(mark).collect()).collect();
        rows.join(" ")
    }
}

/// Vertex data from positions in pixels, each followed by its values for `headers`.
pub(crate) fn in_pixels(headers: &str, vertices: &[(f32, f32, &str)]) -> String {
    let row =
        |&(x, y, rest): &(f32, f32, &str)| format!(";{} {} {rest}", x / 4.0 - 1.0, y / 4.0 - 1.0);
    format!("piglit_vertex/float/2 {headers}{}", vertices.iter().map(row).collect::<String>())
}
