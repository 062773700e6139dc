//! The small drawing pipeline that both interpreters plug into. It is a test fixture, not a
//! renderer: it shades only what a probe reads, and only once where pixels cannot differ.
//!
//! This crate is unstable: depend on `shakedown` instead. It must never know GLSL, the IR or how
//! varyings are matched: an interpreter implements [`Stages`], and a [`Fixture`] draws with them.

mod assembly;
mod attributes;
mod bounds;
mod builtin;
mod context;
mod fixture;
mod inputs;
mod painter;
mod shader;
mod shape;
mod stages;
mod surface;
mod texture;
mod vertices;

pub use attributes::Attributes;
pub use builtin::Builtin;
pub use context::Context;
pub use fixture::Fixture;
pub use stages::{
    Fragment, FragmentLayout, GeometryLayout, Interpolation, Layout, MAX_COLORS, Number, Stages,
    Strips,
};
pub use texture::{Detail, Lookup, Misuse, Sampler, Shadow};
