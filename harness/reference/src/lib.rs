//! Shakedown's reference interpreter for GLSL.
