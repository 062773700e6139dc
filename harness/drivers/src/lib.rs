//! OpenGL, OpenGL ES and Vulkan drivers as [machines](shakedown_test_files::Machine) that test scripts
//! can drive. Their libraries are loaded at run time.
//!
//! This crate is unstable: depend on `shakedown` instead. It judges nothing, and must never know
//! Shakedown's compiler. It is the only crate with `unsafe` code. It answers for its own pointers
//! and handles, not for what a driver does with a shader: use it in a process that may die.

mod choice;
mod fault;
mod gl;
mod image;
mod machine;
mod missing;
mod vulkan;

pub use fault::Fault;
pub use gl::{Api, Display, Gl, GlProgram, GlShader, Linking, Resource};
pub use machine::DriverMachine;
pub use missing::Missing;
pub use vulkan::{Vulkan, VulkanMachine, VulkanProgram};
