//! Shakedown's GLSL program generator.
