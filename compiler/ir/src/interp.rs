//! The IR interpreter.
//!
//! A shader is first translated to flat code. GLSL has no recursion, so every value, local and
//! private variable gets fixed slots in one frame, and an invocation is that frame plus the place
//! where it stopped. Buffers and shared variables are bytes, in a [`ByteBuffer`].
//!
//! Invocations run one at a time, in order, each until it needs the others.
//! [`Executable`] runs compute shaders, and [`DrawingStage`] the stages that draw.
//!
//! Undefined behaviour gives poison: uninitialised memory holds it, and so does a read out of
//! range, while a write out of range is dropped. Only a branch on poison, or a write at a poison
//! index, stops the run.

mod buffer;
mod code;
mod compute;
mod drawing;
mod host;
mod image;
mod invocation;
mod machine;
mod resources;
mod seat;
mod setup;
mod subgroup;
#[cfg(test)]
mod tests;
mod translate;

pub use buffer::ByteBuffer;
pub use compute::{Executable, Textures};
pub use drawing::DrawingStage;
pub use host::{Host, Lookup, Port, Wire};
pub use image::Image;
pub use resources::{Bindings, Resources};
pub use setup::{MAX_SUBGROUP_SIZE, Setup, device_address};

use code::Action;
use invocation::Invocation;
use machine::Machine;

use crate::{FunctionId, Lane, Shader};

/// The most scalars that a work group may hold at once: 144 MiB. That counts shared variables,
/// uniforms, and the values and variables of all the invocations that wait for each other.
pub const MAX_LANES: usize = 1 << 24;

/// Why a run did not start, or did not reach its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trap {
    /// The run needed more steps than it was given.
    #[error("the run used up its fuel")]
    OutOfFuel,
    /// The condition of an if was poison.
    #[error("a branch depends on an undefined value")]
    BranchOnPoison,
    /// An index or a coordinate of a write was poison, so it could have landed anywhere.
    #[error("the place of a write depends on an undefined value")]
    WriteAtPoison,
    /// The invocations of a work group did not all stop at the same barrier.
    #[error("a barrier is not reached by the whole work group")]
    DivergentBarrier,
    /// The invocations of a subgroup accessed memory through different descriptors, unannounced.
    #[error("a descriptor differs between invocations, and is not marked as non-uniform")]
    DivergentDescriptor,
    /// The pipeline's constants leave an array or the work group without elements.
    #[error("a specialised size is not positive")]
    BadSize,
    /// The shader uses a descriptor that the pipeline lacks.
    #[error("nothing that suits the shader is bound to set {set}, binding {binding}")]
    Unbound {
        /// Its set.
        set: u32,
        /// Its binding.
        binding: u32,
    },
    /// The shader uses push constants, and the pipeline has none.
    #[error("nothing is bound as the push constants")]
    NoPushConstants,
    /// The shader needs more than [`MAX_LANES`].
    #[error("the shader needs more than {MAX_LANES} scalars of memory")]
    TooLarge,
    /// The shader is valid, but uses something that the interpreter lacks.
    #[error("the interpreter does not support {0}")]
    Unsupported(&'static str),
    /// The shader breaks a rule that the linker or the validator checks.
    #[error("the shader cannot run: {0}")]
    Malformed(&'static str),
}

/// Runs one function of a valid shader as a lone invocation, with no resources bound.
///
/// `arguments` and the result hold one lane per scalar, in order of declaration, with matrices
/// column by column. Only the function and its callees are translated, so a call into a large
/// library is cheap.
pub fn call(
    shader: &Shader,
    function: FunctionId,
    arguments: &[Lane],
    fuel: u64,
) -> Result<Vec<Lane>, Trap> {
    let code = translate::translate(shader, function, None)?;
    if arguments.len() != code.parameters.count as usize {
        return Err(Trap::Malformed("the arguments do not fit the function"));
    }
    if code.actions.iter().any(|action| matches!(action, Action::Ask(_))) {
        return Err(Trap::Unsupported("a call that needs a pipeline"));
    }
    let mut resources = Resources::default();
    let mut machine = Machine::new(&code, &code.uniforms, &mut resources, fuel);
    let mut invocation = Invocation::new(&code);
    invocation.restart_at([1; 3], [0; 3], [1; 3], [0; 3]);
    invocation.frame[code.parameters.range()].copy_from_slice(arguments);
    machine.run(&mut invocation)?;
    while !invocation.paused_at().is_empty() {
        machine.run(&mut invocation)?;
    }
    Ok(invocation.frame[code.result.range()].to_vec())
}
