//! The reference and the IR interpreter as [machines](shakedown_cases::Machine) that test scripts
//! can drive.
//!
//! This crate is unstable: depend on `shakedown` instead. It judges nothing.

mod ir;
mod reference;

pub use ir::{IrMachine, set_uniform};
pub use reference::ReferenceMachine;

use shakedown_cases::{Stop, TextureFormat};

fn unsupported_format(format: &TextureFormat) -> Stop {
    Stop::Unsupported(format!("the texture format {format}"))
}
