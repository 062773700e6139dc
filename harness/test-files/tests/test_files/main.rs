//! The test formats, and the script runner.

mod amber;
mod assembler;
mod formats;
mod runner;
mod textures;
