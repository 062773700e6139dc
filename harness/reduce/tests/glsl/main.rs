//! Whole reductions, with predicates as the slow test.

mod amber;
mod examples;
mod properties;
mod support;
mod vulkan;
