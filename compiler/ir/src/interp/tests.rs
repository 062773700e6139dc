//! Runs shaders written as text IR.
