//! Goes down the pipeline, from the vertex inputs to the fragment outputs.

use shakedown_ir::{Stage, Storage, Usage, Version};

use crate::merge::Merged;
use crate::names::Names;
use crate::ports::{Port, publish};
use crate::varyings::{Interface, place_open_end};
use crate::{LinkError, Options, StageInterface, bindable, builtins, subroutines};

/// Matches each stage with the next, and gives locations to all that belongs to one stage.
pub(crate) fn link(
    stages: &mut [Merged],
    version: Version,
    options: &Options,
    names: &mut Names,
) -> Result<Vec<StageInterface>, LinkError> {
    let mut list = |storage| -> Result<Vec<_>, _> {
        stages.iter().map(|stage| Port::list(stage, storage, names)).collect()
    };
    let (mut inputs, mut outputs) = (list(Storage::Input)?, list(Storage::Output)?);
    let last = stages.len() - 1;
    let (mut unmatched_input, mut unmatched_output) = (None, None);
    match stages[0].shader.stage {
        Stage::Vertex => bindable::place_vertex_inputs(
            &mut inputs[0],
            version,
            stages[0].shader.environment,
            options,
        )?,
        stage => unmatched_input = place_open_end(stage, &mut inputs[0], Usage::USED)?,
    }
    for (at, [producer, consumer]) in stages.array_windows().enumerate() {
        let (producer, consumer) = (&producer.shader, &consumer.shader);
        builtins::check_interface(producer, consumer, version, options.separable)?;
        let exempt = builtins::implied_qualifiers(producer);
        Interface { producer: producer.stage, consumer: consumer.stage, version, exempt }
            .connect(&mut outputs[at], &mut inputs[at + 1])?;
    }
    match stages[last].shader.stage {
        Stage::Fragment => bindable::place_fragment_outputs(&mut outputs[last], version, options)?,
        stage => unmatched_output = place_open_end(stage, &mut outputs[last], Usage::empty())?,
    }
    let describe = |(at, (Merged { shader, .. }, (inputs, outputs))): (_, (&mut Merged, _))| {
        let unmatched = unmatched_input.take().or(unmatched_output.take_if(|_| at == last));
        Ok(StageInterface {
            stage: shader.stage,
            inputs: publish(shader, inputs),
            outputs: publish(shader, outputs),
            subroutine_uniforms: subroutines::assign(shader, names)?,
            unmatched_varying: unmatched,
        })
    };
    stages.iter_mut().zip(inputs.into_iter().zip(outputs)).enumerate().map(describe).collect()
}
