//! What the application decides about a program before it links it.

use std::collections::BTreeMap;

/// How to link. A location in a shader's text wins over one given here, and a name that the
/// program does not declare is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The program may be one part of a pipeline, so it needs no particular stage.
    pub separable: bool,
    /// The locations of vertex inputs, as from `glBindAttribLocation`.
    pub input_locations: BTreeMap<String, u32>,
    /// The locations of fragment outputs, as from `glBindFragDataLocationIndexed`.
    pub output_locations: BTreeMap<String, OutputLocation>,
}

/// Where a fragment output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputLocation {
    /// The draw buffer.
    pub location: u32,
    /// Which input of the blend equation it is: 0 or 1.
    pub index: u32,
}
