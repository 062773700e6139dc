//! What the syntax tree, the typed tree and the IR all name alike: scalar types, stages,
//! qualifiers, and builtin variables, uniforms and constants.
//!
//! This crate is internal to Shakedown and its API is unstable. It knows no other crate.

#![warn(missing_docs)]

mod constant;
mod device;
mod hint;
mod keyword;
mod layout;
mod qualifier;
mod scalar;
mod stage;
mod uniform;
mod variable;

pub use constant::BuiltinConstant;
pub use device::DeviceFunction;
pub use hint::{BranchHint, LoopHint, LoopHints};
pub use layout::{DepthLayout, ImageFormat, Packing, Primitive, Spacing, Winding, XFB_BUFFERS};
pub use qualifier::{Passing, Precision};
pub use scalar::{FloatWidth, IntWidth, Scalar, scalars};
pub use stage::{Environment, Stage, VulkanVersion};
pub use uniform::BuiltinUniform;
pub use variable::{BuiltinBlock, BuiltinVariable};
