//! The pipeline, driven by scripts, with closures for shaders.

mod coverage;
mod fragments;
mod mock;
mod scripts;
mod textures;
mod vulkan;
mod vulkan_textures;
