//! Shakedown's reference: an interpreter of the typed tree that says what every conforming
//! implementation has to compute, and where the specification leaves that open or undefined.
//!
//! Make a [`Program`] from checked shaders, fill [`Resources`], [dispatch](Program::dispatch) or start
//! a [`Drawing`], and read [`Value`]s back. `docs/internals/reference-interpreter.md` describes the endings and the
//! precision model.
//!
//! This crate is internal and its API is unstable. It must not inherit the compiler's mistakes, so
//! it must never know constant folding, lowering, the linker, the passes or the IR.

mod arithmetic;
mod block_layout;
mod buffer;
mod code;
mod collective;
mod compile;
mod descriptors;
mod float;
mod hazard;
mod image;
mod interface;
mod layout;
mod machine;
mod model;
mod object;
mod pointer;
mod program;
mod resources;
mod run;
mod scalar;
mod scope;
mod shader;
mod specialization;
mod unsupported;
mod value;

pub use block_layout::BlockLayout;
pub use buffer::Buffer;
pub use descriptors::{Resource, ResourceKind, Subgroups};
pub use float::Float;
pub use hazard::{Doubt, Hazard, HazardCause, Reason};
pub use image::{Image, ImageFormat, ImageShape};
pub use interface::{Block, Member, UniformError};
pub use machine::{Drawing, Lookup, Shaded, Shading, Textures};
pub use pointer::Pointer;
pub use program::Program;
pub use resources::{Binding, Resources};
pub use run::{Ending, Mode, Options, Run, Statistics};
pub use scalar::ScalarType;
pub use shader::{Port, Ports, Shader};
pub use specialization::SpecializationConstant;
pub use value::{ExactValue, Value};
