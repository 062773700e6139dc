//! What a case can run on: Shakedown's own compiler and reference, drivers, and tools.
//!
//! A [`Target`] is a name with its settings. Behind it stands an implementation of `TargetKind`,
//! from the table in `kinds.rs`, which opens a [`Session`]. `shared/` has what they are made of.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of workers or campaigns;
//! a crash of a driver, or a hang, is for its caller to notice.

mod config;
mod description;
mod kind;
mod kinds;
mod library_paths;
mod recipe;
mod session;
mod shared;
mod target;

pub use config::read_toml;
pub use description::Description;
pub use kinds::vulkan::is_only_compiled;
pub use recipe::Recipe;
pub use session::Session;
pub use shared::compiler::runner::lacks_spirv_command;
pub use shared::crash::failure as crash;
pub use target::Target;
