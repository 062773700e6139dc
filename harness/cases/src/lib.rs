//! Test files in piglit's two formats and `.cfg_test`, and the script runner that drives any [`Machine`].
//!
//! This crate is unstable: depend on `shakedown` instead. It runs no compiler and no driver itself.

mod command;
mod config;
mod directive;
mod file;
mod requirement;
mod runner;
mod scalar;
mod shader_test;
mod texture;

pub use command::{Command, Comparison};
pub use config::{BrokenRule, CompileTest};
pub use directive::{Directive, Interface, Property};
pub use file::{ParseError, ReadError, TestFile, decode, read_text};
pub use requirement::Requirement;
pub use runner::{Machine, Observed, Stop, run_script};
pub use scalar::{Scalar, ScalarKind, ValueType};
pub use shader_test::{Section, ShaderTest, Step};
pub use shakedown_edits::CfgTest;
pub use shakedown_syntax::{Stage, Version};
pub use texture::{Pattern, Texture, TextureFormat};
