//! Shakedown's GLSL linker.
