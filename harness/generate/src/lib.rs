//! Shakedown's GLSL program generator.

mod choices;
mod profile;

pub use choices::seed_bytes;
pub use profile::Profile;
