//! The reference's shaders as the stages of the drawing fixture.

use shakedown_raster::{Attributes, Context, Fragment, Layout, Number, Stages, Strips};
use shakedown_reference::Value;
use shakedown_reference::{Drawing, Port, Shaded, Shader, Shading};
use shakedown_test_files::{Observed, ScalarType, Stage, Stop};
use shakedown_typed_tree::BuiltinVariable;

use crate::slots::{Carried, layout, receive, receive_attribute, send, send_fragment};
use crate::{Interpreter, textures};

impl Interpreter<'_> {
    /// Runs invocations of a stage together, one for each item of `helpers`. `receive` appends the
    /// values of one input of one of them.
    fn shade(
        &mut self,
        context: &Context,
        stage: Stage,
        pixels: &[[u32; 2]],
        helpers: impl ExactSizeIterator<Item = bool>,
        receive: impl Fn(usize, &Port, &[Port], &mut Vec<Value>),
    ) -> Result<(&Shader, &[Shading]), Stop> {
        let (Some(shader), Some(drawing)) = (self.program.shader(stage), &mut self.drawing) else {
            return Err(Stop::BadScript(format!("no {stage} shader is drawing").into()));
        };
        self.shadings.resize_with(helpers.len(), Shading::default);
        for (index, (shading, is_helper)) in self.shadings.iter_mut().zip(helpers).enumerate() {
            shading.is_helper = is_helper;
            shading.inputs.clear();
            let ports = &shader.inputs.ports;
            ports.iter().for_each(|port| receive(index, port, ports, &mut shading.inputs));
        }
        let (program, resources) = (&self.program, &mut self.resources);
        let (ending, refusal) = textures::with_textures(context, pixels, |textures| {
            drawing.shade(program, resources, textures, shader, &mut self.shadings)
        });
        self.last_run.take();
        match (ending, refusal) {
            (Ok(()), _) => {}
            (Err(_), Some(stop)) => return Err(stop),
            (Err(ending), None) => self.outcome(ending)?,
        }
        Ok((shader, &self.shadings))
    }
}

impl Stages for Interpreter<'_> {
    type Number = Carried;

    fn begin(&mut self, context: &Context) -> Result<Layout, Stop> {
        let layout = layout(&self.program)?;
        let drawing = self.drawing.get_or_insert_with(|| Drawing::new(&self.program, self.options));
        let uniform = |name: &str| {
            Some(context.uniform::<Carried>(name)?.into_iter().map(|it| it.0).collect())
        };
        self.last_run.take();
        let ending = drawing.begin(&self.program, &mut self.resources, &uniform);
        ending.or_else(|ending| self.outcome(ending)).map(|()| layout)
    }

    fn vertex(
        &mut self,
        context: &Context,
        attributes: &Attributes,
        vertex: &mut [Carried],
    ) -> Result<(), Stop> {
        let (shader, shadings) = self.shade(
            context,
            Stage::Vertex,
            &[],
            [false].into_iter(),
            |_, port, all, values| {
                receive_attribute(port, all, attributes, values);
            },
        )?;
        if let [Shaded::Outputs(outputs)] = &shadings[0].results[..] {
            send(shader, outputs, vertex);
        }
        Ok(())
    }

    fn geometry(
        &mut self,
        context: &Context,
        inputs: &[&[Carried]],
        primitive_id: u32,
        invocation: u32,
        strips: &mut Strips<Carried>,
    ) -> Result<(), Stop> {
        let receive = |_, port: &Port, _: &[Port], values: &mut Vec<Value>| match port.builtin {
            Some(BuiltinVariable::PrimitiveIdIn) => values.push(Value::from_uint(primitive_id)),
            Some(BuiltinVariable::InvocationId) => values.push(Value::from_uint(invocation)),
            _ => receive(port, inputs[port.vertex], values),
        };
        let (shader, shadings) =
            self.shade(context, Stage::Geometry, &[], [false].into_iter(), receive)?;
        for result in &shadings[0].results {
            let Shaded::Outputs(outputs) = result else {
                strips.end_primitive();
                continue;
            };
            let mut vertex = vec![Carried::undefined(); inputs[0].len()];
            send(shader, outputs, &mut vertex);
            strips.emit(vertex);
        }
        Ok(())
    }

    fn fragments(
        &mut self,
        context: &Context,
        fragments: &mut [Fragment<Carried>],
    ) -> Result<(), Stop> {
        let pixels: [_; 4] = std::array::from_fn(|at| fragments[at % fragments.len()].position);
        let helpers = fragments.iter().map(|fragment| fragment.is_helper);
        let receive =
            |index: usize, port: &Port, _: &[Port], values: &mut Vec<Value>| match port.builtin {
                // It tells the helpers, and in a quad the fixture may not have.
                Some(BuiltinVariable::SampleMaskIn)
                    if fragments.len() > 1 || fragments[index].is_helper =>
                {
                    values.resize(port.scalars.end, Carried::unknown().0);
                }
                _ => receive(port, &fragments[index].inputs, values),
            };
        let shaded = self.shade(context, Stage::Fragment, &pixels, helpers, receive);
        let (shader, shadings) = shaded.map_err(|stop| match (stop, &*fragments) {
            (Stop::Undefined(why), [Fragment { is_helper: true, .. }]) => {
                Stop::Undefined(format!("{why}, in a helper invocation"))
            }
            (stop, _) => stop,
        })?;
        for (fragment, shading) in fragments.iter_mut().zip(shadings) {
            match &shading.results[..] {
                [Shaded::Outputs(outputs)] => send_fragment(shader, outputs, fragment),
                _ => fragment.is_discarded = true,
            }
        }
        for fragment in fragments.iter().filter(|it| !it.is_discarded) {
            let outputs = fragment.colors.as_flattened().iter().chain(&fragment.depth);
            outputs.for_each(|output| self.note_result(output.0));
        }
        Ok(())
    }

    fn explain(&self, number: Carried) -> Observed {
        self.observe(number.0, ScalarType::FLOAT)
    }
}
