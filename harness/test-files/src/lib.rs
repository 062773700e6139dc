//! Test files in piglit's two formats and in AmberScript, and the script runner that drives any [`Machine`].
//!
//! This crate is unstable: depend on `shakedown` instead. It runs no compiler and no driver
//! itself, and must never know the IR.

mod amber;
mod assembler;
mod canvas;
mod command;
mod config;
mod directive;
mod file;
mod lacking;
mod mistake;
mod pipeline;
mod requirement;
mod runner;
mod sampling;
mod scalar;
mod shader_test;
mod state;
mod texel_bounds;
mod texture;
mod vertex_data;
mod words;

pub use amber::amber_decimal;
pub use assembler::assemble;
pub use canvas::{Canvas, DrawCall, Rect, Scope, Surface, SurfaceFormat, Visit};
pub use command::{Area, Command, Comparison, Draw, FramebufferRole, Topology};
pub use config::{BrokenRule, CompileTest};
pub use directive::{Directive, Interface, Property};
pub use file::{ParseError, decode, lines, read_text, read_text_from};
pub use pipeline::{
    Descriptor, DescriptorKind, DeviceNeed, Module, Pipeline, Specialization, Subgroups,
};
pub use requirement::{Requirement, Setup};
pub use runner::{Machine, Observed, Sighting, Stop, run_scene, run_script, survey};
pub use sampling::{
    CompareFunction, Component, DepthMode, Filter, Sampling, TextureParameter, Wrap,
};
pub use scalar::{FloatWidth, IntWidth, Scalar, ScalarType, ValueType};
pub use shader_test::{Scene, ScriptLine, Section, ShaderTest};
pub use shakedown_syntax::{Stage, Version, VulkanVersion};
pub use state::{Capability, DrawState, LightVector, PolygonMode, Projection, Setting};
pub use texel_bounds::{TexelBounds, texel_bounds};
pub use texture::{Channel, Pattern, Texture, TextureFormat, TextureTarget};
pub use vertex_data::{Column, VertexData};
