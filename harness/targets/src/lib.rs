//! Names the targets, and gives the verdicts of those that are other people's: drivers and tool
//! chains. `docs/targets.md` describes them.
//!
//! This crate is unstable: depend on `shakedown` instead. It knows nothing of workers or campaigns;
//! a crash of a driver, or a hang, is for its caller to notice.

mod blame;
mod compiler;
mod config;
mod declared;
mod ending;
mod fault;
mod gl;
mod interface;
mod modules;
mod needs;
mod optimizer;
mod own;
mod paths;
mod portable;
mod recipe;
mod session;
mod target;
mod tool;
mod trivial;
mod vulkan;

pub use config::read_toml;
pub use ending::crash;
pub use recipe::Recipe;
pub use session::{Description, Session};
pub use target::Target;
