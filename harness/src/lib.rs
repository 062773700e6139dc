//! Fuzzers and a test harness for GLSL compilers.
