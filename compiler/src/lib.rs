//! A GLSL compiler built to be fuzzed.
