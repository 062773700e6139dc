//! Shakedown's GLSL checker, builtin library and lowering.
