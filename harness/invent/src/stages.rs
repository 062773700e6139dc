//! Turns shaders that draw into programs that show all their outputs.

use std::ops::Range;

use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{Observed, Section, ShaderTest, Sighting};
use shakedown_typed_tree::Unit;

use crate::inputs::Inputs;
use crate::{Obstacle, Plain};

/// The names of what supplied code declares start so. No input is invented for them.
pub(crate) const OWN_PREFIX: &str = "shakedown_";

/// A whole program that shows some outputs of the given shaders.
pub(crate) struct Staging {
    pub(crate) shaders: Vec<Section>,
}

/// The first numbers that the invented resources leave free.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Free {
    pub(crate) unit: u32,
    pub(crate) buffer: u32,
}

/// The programs that together show every output of `plain`, whose checked shaders are `units`.
pub(crate) fn stagings(_plain: &Plain, _units: &[Unit]) -> Result<Vec<Staging>, Obstacle> {
    Err(Obstacle::new("no stages are supplied for shaders that draw"))
}

impl Staging {
    /// The shader of the [`Plain`] and the bytes in it that `bytes` of the shader at `position`
    /// stand for. None for supplied code.
    pub(crate) fn origin(
        &self,
        position: usize,
        bytes: Range<usize>,
    ) -> Option<(usize, Range<usize>)> {
        Some((position, bytes))
    }

    /// Adds the vertex data, the attachments, the draws, and a probe of any value for each pixel
    /// that is to be seen, to a test that has these shaders and sets up their resources.
    pub(crate) fn draw(&self, _test: &mut ShaderTest, _inputs: &mut Inputs, _free: Free) {}

    /// Gives the probes of `test` their values and drops those that cannot have one. Returns what
    /// is known of each output, whether or not it is probed.
    pub(crate) fn probe(
        &self,
        _test: &mut ShaderTest,
        _sightings: &[Sighting],
        _machine: &ReferenceMachine,
    ) -> Vec<Observed> {
        Vec::new()
    }
}
