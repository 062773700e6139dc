//! Goes down the pipeline, from the vertex inputs to the fragment outputs.

use shakedown_ir::{Environment, Stage, Storage, Usage, Version};

use crate::merge::Merged;
use crate::names::Names;
use crate::ports::{Port, publish};
use crate::refusal::{Locate, Refusal};
use crate::varyings::{Interface, place_open_end};
use crate::{
    LinkError, Options, StageInterface, bindable, blocks, builtins, specialization, subroutines,
};

/// Matches each stage with the next, and gives locations to all that belongs to one stage.
pub(crate) fn link(
    stages: &mut [Merged],
    version: Version,
    options: &Options,
    names: &mut Names,
) -> Result<Vec<StageInterface>, Refusal> {
    let mut list = |storage| -> Result<Vec<_>, _> {
        let ports = |it: &Merged| Port::list(it, storage, names).among(it.shader.stage, storage);
        stages.iter().map(ports).collect()
    };
    let (mut inputs, mut outputs) = (list(Storage::Input)?, list(Storage::Output)?);
    let (last, environment) = (stages.len() - 1, stages[0].shader.environment);
    let mut unmatched_input = match stages[0].shader.stage {
        Stage::Vertex => {
            bindable::place_vertex_inputs(&mut inputs[0], version, environment, options)
                .map(|()| None)
        }
        stage => place_open_end(stage, environment, &mut inputs[0], Usage::USED),
    }
    .among(stages[0].shader.stage, Storage::Input)?;
    for (at, [producer, consumer]) in stages.array_windows().enumerate() {
        let (producer, consumer) = (&producer.shader, &consumer.shader);
        if producer.stage.is_ray_tracing() {
            break;
        }
        // In Vulkan every stage is separate, and none has to redeclare a block for that.
        let separable = options.separable && environment == Environment::OpenGl;
        builtins::check_interface(producer, consumer, version, separable)?;
        let exempt = builtins::implied_qualifiers(producer);
        let (producer, consumer) = (producer.stage, consumer.stage);
        Interface { producer, consumer, version, environment, exempt }
            .connect(&mut outputs[at], &mut inputs[at + 1])?;
    }
    let mut unmatched_output = match stages[last].shader.stage {
        Stage::Fragment => {
            bindable::place_fragment_outputs(&mut outputs[last], version, environment, options)
                .map(|()| None)
        }
        stage => place_open_end(stage, environment, &mut outputs[last], Usage::empty()),
    }
    .among(stages[last].shader.stage, Storage::Output)?;
    let ports = inputs.into_iter().zip(outputs);
    let describe = |(at, (stage, ports)): (_, (&mut Merged, _))| {
        let unmatched = unmatched_input.take().or(unmatched_output.take_if(|_| at == last));
        describe(stage, ports, unmatched, names).within(stage.shader.stage)
    };
    stages.iter_mut().zip(ports).enumerate().map(describe).collect()
}

fn describe(
    Merged { shader, .. }: &mut Merged,
    (inputs, outputs): (Vec<Port>, Vec<Port>),
    unmatched_varying: Option<String>,
    names: &mut Names,
) -> Result<StageInterface, LinkError> {
    blocks::lay_out_buffers(shader, Storage::Shared, names)?;
    let mut referenced_blocks = blocks::lay_out_buffers(shader, Storage::Referenced, names)?;
    // The compiler's own copies have no name.
    referenced_blocks.retain(|block| !block.name.is_empty());
    Ok(StageInterface {
        stage: shader.stage,
        inputs: publish(shader, inputs),
        outputs: publish(shader, outputs),
        subroutine_uniforms: subroutines::assign(shader, names)?,
        specialization_constants: specialization::list(shader),
        shader_record: blocks::lay_out_buffers(shader, Storage::ShaderRecord, names)?.pop(),
        referenced_blocks,
        unmatched_varying,
    })
}
