//! A checked shader, made ready to run.

use shakedown_front::tree::Unit;
use shakedown_syntax::{Span, Stage};

use crate::code::Code;
use crate::compile::compile;
use crate::hazard::{Doubt, Reason};
use crate::interface::{Block, Interface, Member, UniformError};
use crate::machine;
use crate::resources::Resources;
use crate::run::{Options, Run};
use crate::value::Scalar;

/// A compute shader that can be dispatched any number of times.
#[derive(Debug)]
pub struct Program {
    pub(crate) code: Code,
    pub(crate) interface: Interface,
    pub(crate) local_size: [u32; 3],
    pub(crate) is_es: bool,
}

impl Program {
    /// Prepares a unit that was checked without errors. It fails if that is not a whole compute
    /// shader, or if its variables exceed the memory cap.
    pub fn new(unit: &Unit) -> Result<Self, Doubt> {
        Self::prepare(unit, false)
    }

    /// Like [`Self::new`], but each dispatch also reports [`Run::first_values`], for more fuel.
    pub fn traced(unit: &Unit) -> Result<Self, Doubt> {
        Self::prepare(unit, true)
    }

    fn prepare(unit: &Unit, is_traced: bool) -> Result<Self, Doubt> {
        let local_size = (unit.local_size.filter(|_| unit.stage == Stage::Compute))
            .ok_or(Doubt { reason: Reason::Unsupported, span: Span::default() })?;
        let (code, interface) = compile(unit, is_traced)?;
        Ok(Self { code, interface, local_size, is_es: unit.version.is_es() })
    }

    /// Runs a grid of workgroups. A uniform block without a buffer gets one of zeros.
    pub fn dispatch(&self, resources: &mut Resources, groups: [u32; 3], options: Options) -> Run {
        machine::dispatch(self, resources, groups, options)
    }

    /// Sets a scalar, vector or matrix (column by column) by its OpenGL name, such as `s.a[2].b`.
    /// It may be in a uniform block; `block_element` then chooses among an array of blocks.
    pub fn set_uniform(
        &self,
        resources: &mut Resources,
        name: &str,
        block_element: u32,
        values: &[Scalar],
    ) -> Result<(), UniformError> {
        self.interface.set_uniform(resources, name, block_element, values)
    }

    /// The uniform and buffer blocks, in declaration order.
    pub fn blocks(&self) -> &[Block] {
        &self.interface.blocks
    }

    /// Every scalar, vector and matrix of one of [`Self::blocks`]. A run-time array has as many
    /// elements as fit in `buffer_size` bytes.
    pub fn members(&self, block: &Block, buffer_size: u32) -> Vec<Member> {
        let prefix = if block.has_instance_name { block.name.clone() } else { String::new() };
        let mut members = Vec::new();
        self.interface.flatten(block.shape, prefix, 0, buffer_size / 4, &mut members);
        members
    }

    /// Every scalar, vector, matrix and image of the default block, in declaration order.
    pub fn uniforms(&self) -> Vec<Member> {
        let mut members = Vec::new();
        for uniform in &self.interface.uniforms {
            self.interface.flatten(uniform.shape, uniform.name.clone(), 0, 0, &mut members);
        }
        members
    }
}
