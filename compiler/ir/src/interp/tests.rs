//! Runs shaders written as text IR.

mod control;
mod drawing;
mod groups;
mod images;
mod memory;
mod pipeline;
mod subgroups;
mod vulkan;

use super::*;
use crate::{parse, validate};

/// A buffer as 32-bit words; `None` is poison.
type Words = Vec<Option<u32>>;

const FUEL: u64 = 100_000;

/// A shader whose `@out` is an array of `uint` in the storage buffer at binding 0.
fn shader(local_size: &str, declarations: &str, main: &str) -> Shader {
    let text = format!(
        "shader compute 450 local_size {local_size}
         struct #Out {{ .words: [uint] }}
         global buffer_block @out: #Out (binding 0) block .Out std430 {{ () }}
         {declarations}
         fn @main() entry {{
           {main}
         }}"
    );
    let shader = parse(&text).unwrap();
    validate(&shader).unwrap();
    shader
}

fn defined(words: &[u32]) -> Words {
    words.iter().copied().map(Some).collect()
}

fn buffer(words: &[u32]) -> ByteBuffer {
    ByteBuffer::from_words(&defined(words))
}

fn with_out(words: Words) -> Resources {
    let mut resources = Resources::default();
    resources.storage_buffers.bind(0, ByteBuffer::from_words(&words));
    resources
}

/// Dispatches, and gives what `@out` then holds.
fn dispatch(shader: &Shader, resources: &mut Resources, groups: [u32; 3]) -> Result<Words, Trap> {
    Executable::new(shader)?.dispatch(resources, groups, FUEL)?;
    Ok(resources.storage_buffers[&0].words().collect())
}

/// Runs one invocation on `count` words of 99.
fn run(declarations: &str, main: &str, count: usize) -> Result<Words, Trap> {
    dispatch(&shader("1 1 1", declarations, main), &mut with_out(vec![Some(99); count]), [1; 3])
}

/// A pipeline that gives `@out` the buffer 0.
fn setup() -> Setup {
    Setup { buffers: [((0, 0), vec![0])].into(), ..Setup::default() }
}

/// Dispatches one work group in a pipeline, and gives what the buffer 0 then holds.
fn dispatch_in(setup: &Setup, shader: &Shader, resources: &mut Resources) -> Result<Words, Trap> {
    let echo = &mut |lookup: &Lookup<&[Lane]>| [lookup.unit[0].word().into(); 4];
    Executable::with_setup(shader, Some(setup))?.dispatch_with(resources, echo, [1; 3], FUEL)?;
    Ok(resources.storage_buffers[&0].words().collect())
}
