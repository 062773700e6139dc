//! Checked shaders, made ready to run.

use shakedown_syntax::{Environment, Span, Stage};
use shakedown_typed_tree::{Modes, Unit};

use crate::code::Code;
use crate::compile::{self, Compiled, compile};
use crate::descriptors::Subgroups;
use crate::hazard::{Doubt, Reason};
use crate::interface::{Block, Interface, Member, UniformError};
use crate::machine;
use crate::object::Object;
use crate::resources::Resources;
use crate::run::{Options, Run};
use crate::shader::Shader;
use crate::specialization::{self, SpecializationConstant};
use crate::value::ExactValue;

/// All objects of all stages, which can be dispatched or drawn with any number of times.
#[derive(Debug)]
pub struct Program {
    pub(crate) code: Code,
    pub(crate) interface: Interface,
    shaders: Vec<Shader>,
    /// By object: where its spans start.
    starts: Vec<u32>,
    pub(crate) local_size: [u32; 3],
    pub(crate) subgroups: Option<Subgroups>,
    specialization_constants: Vec<SpecializationConstant>,
    is_es: bool,
    is_vulkan: bool,
}

impl Program {
    /// Prepares units that were checked without errors. It fails if their variables exceed the
    /// memory cap, or if they do not fit together, though it does not look for all link errors.
    pub fn new(units: &[&Unit]) -> Result<Self, Doubt> {
        Self::prepare(units, |objects| compile(objects, false))
    }

    /// Like [`Self::new`], but each run also reports [`Run::traces`], for more fuel.
    pub fn traced(units: &[&Unit]) -> Result<Self, Doubt> {
        Self::prepare(units, |objects| compile(objects, true))
    }

    /// Only the uniforms and blocks of any units. It has no shader to run.
    pub fn of_interface(units: &[&Unit]) -> Result<Self, Doubt> {
        Self::prepare(units, compile::interface)
    }

    fn prepare(
        units: &[&Unit],
        make: fn(&[Object]) -> Result<Compiled, Doubt>,
    ) -> Result<Self, Doubt> {
        let objects = Object::all(units);
        let lacking = |it: &Object| Some(it.span(crate::unsupported::first_in(it.unit)?));
        if let Some(span) = objects.iter().find_map(lacking) {
            return Err(Doubt { reason: Reason::Unsupported, span });
        }
        let Compiled { code, interface, shaders } = make(&objects)?;
        let has_default = |unit: &&Unit| unit.layout.modes.contains(Modes::DEFAULT_LOCAL_SIZE);
        let declared = units.iter().find_map(|unit| unit.local_size);
        let local_size = declared.or(units.iter().any(has_default).then_some([1; 3]));
        if local_size.is_none() && shaders.iter().any(|shader| shader.stage == Stage::Compute) {
            return Err(Doubt { reason: Reason::Unlinked, span: Span::default() });
        }
        Ok(Self {
            code,
            interface,
            shaders,
            starts: objects.iter().map(|object| object.start).collect(),
            local_size: local_size.unwrap_or([1; 3]),
            subgroups: None,
            specialization_constants: (objects.iter())
                .flat_map(|&object| specialization::constants(object))
                .collect(),
            is_vulkan: units.iter().any(|unit| unit.environment == Environment::Vulkan),
            is_es: units.iter().any(|unit| unit.version.is_es()),
        })
    }

    /// The position of the object that a reported span is in, and the span in that object's text.
    /// The spans of the first object stay as they are.
    pub fn locate(&self, span: Span) -> (usize, Span) {
        Self::locate_among(&self.starts, span)
    }

    /// Like [`Self::locate`], for the span of a refusal to prepare `units`.
    pub fn locate_in(units: &[&Unit], span: Span) -> (usize, Span) {
        let starts: Vec<u32> = Object::all(units).iter().map(|object| object.start).collect();
        Self::locate_among(&starts, span)
    }

    fn locate_among(starts: &[u32], span: Span) -> (usize, Span) {
        let object = starts.partition_point(|&start| start <= span.start).saturating_sub(1);
        let start = starts.get(object).copied().unwrap_or(0);
        (object, Span::new(span.start - start, span.end - start))
    }

    pub fn shader(&self, stage: Stage) -> Option<&Shader> {
        self.shaders.iter().find(|shader| shader.stage == stage)
    }

    /// Whether it is in GLSL ES.
    pub fn is_es(&self) -> bool {
        self.is_es
    }

    /// Whether it is in Vulkan's GLSL.
    pub fn is_vulkan(&self) -> bool {
        self.is_vulkan
    }

    /// The size of a workgroup.
    pub fn local_size(&self) -> [u32; 3] {
        self.local_size
    }

    pub(crate) fn invocations(&self) -> u32 {
        self.local_size.into_iter().fold(1, u32::saturating_mul)
    }

    pub fn specialization_constants(&self) -> &[SpecializationConstant] {
        &self.specialization_constants
    }

    /// Runs a grid of workgroups. A uniform block without a buffer gets one of zeros.
    pub fn dispatch(&self, resources: &mut Resources, groups: [u32; 3], options: Options) -> Run {
        self.dispatch_with(resources, groups, options, &|_| None)
    }

    /// The same, with something that answers its texture look-ups.
    pub fn dispatch_with(
        &self,
        resources: &mut Resources,
        groups: [u32; 3],
        options: Options,
        textures: &machine::Textures,
    ) -> Run {
        machine::dispatch(self, resources, groups, options, textures)
    }

    /// Sets a scalar, vector or matrix (column by column) by its OpenGL name, such as `s.a[2].b`.
    /// It may be in a uniform block; `block_element` then chooses among an array of blocks.
    pub fn set_uniform(
        &self,
        resources: &mut Resources,
        name: &str,
        block_element: u32,
        values: &[ExactValue],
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
        self.interface.flatten(block.shape, prefix, 0, buffer_size, &mut members);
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
