//! The user's own runner as a machine. Buffers stay here, and go to it for each dispatch.

use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_ir::Type;
use shakedown_test_files::{
    DescriptorKind, DrawState, Machine, Observed, Pipeline, Scalar, ScalarType, Stage, Stop,
    Texture, ValueType,
};

use crate::compute_test::{BufferSize, ComputeTest};

/// Why a pass may show nothing.
const NOTHING_CHANGED: &str = "no buffer has changed, so nothing need have run";

/// One dispatch.
#[derive(Clone)]
pub struct Job {
    pub local_size: [u32; 3],
    pub groups: [u32; 3],
    pub storage: Vec<Buffer>,
    pub uniform: Vec<Buffer>,
}

#[derive(Clone)]
pub struct Buffer {
    pub set: u32,
    pub binding: u32,
    /// Its index in an array of blocks.
    pub element: u32,
    pub bytes: Vec<u8>,
}

/// Runs a job, and returns the contents of its storage buffers, in their order and sizes.
pub type Dispatcher<'a> = &'a mut dyn FnMut(&Job) -> Result<Vec<Vec<u8>>, Stop>;

/// Runs the script of `case`.
pub fn run(case: &ComputeTest, dispatcher: Dispatcher) -> Result<(), Stop> {
    let uniforms = &case.program.reflection.uniforms;
    if uniforms.iter().any(|uniform| matches!(uniform.ty, Type::Numeric(_))) {
        return Err(Stop::Unsupported("uniforms outside blocks, which are in no buffer".into()));
    }
    if !uniforms.is_empty() {
        return Err(not_given("images"));
    }
    let compute = case.program.stages.iter().find(|it| it.stage == Stage::Compute.into());
    let local_size = compute.and_then(|it| it.layout.local_size);
    let mut machine = Runner {
        local_size: local_size
            .ok_or_else(|| not_given("shaders other than a compute shader in GLSL"))?,
        dispatcher,
        pipeline: Pipeline::default(),
        buffers: BTreeMap::new(),
        has_changed: false,
    };
    case.run_bound(BufferSize::OfScript, &mut machine)?;
    match machine.has_changed {
        true => Ok(()),
        false => Err(Stop::Inconclusive(NOTHING_CHANGED.into())),
    }
}

/// The first dispatch of the script. Later ones depend on its results.
pub fn first_job(case: &ComputeTest) -> Result<Job, Stop> {
    let (mut first, no_more) = (None, || Stop::Unsupported("a script with no dispatch".into()));
    let outcome = run(case, &mut |job| {
        first = Some(job.clone());
        Err(no_more())
    });
    first.ok_or_else(|| outcome.err().unwrap_or_else(no_more))
}

/// The script's number for each storage buffer of a job, in their order.
pub fn storage_numbers(pipeline: &Pipeline) -> impl Iterator<Item = u32> {
    let storage = pipeline.descriptors.iter().filter(|it| it.kind == DescriptorKind::StorageBuffer);
    storage.flat_map(|descriptor| descriptor.elements.iter().copied())
}

fn not_given(what: &str) -> Stop {
    Stop::Unsupported(format!("{what}, which a runner is not given"))
}

struct Runner<'a> {
    local_size: [u32; 3],
    dispatcher: Dispatcher<'a>,
    pipeline: Pipeline,
    /// By the script's numbers.
    buffers: BTreeMap<u32, Vec<u8>>,
    has_changed: bool,
}

impl Runner<'_> {
    fn bound(&self, kind: DescriptorKind) -> Result<Vec<Buffer>, Stop> {
        let descriptors = self.pipeline.descriptors.iter().filter(|it| it.kind == kind);
        let elements = descriptors.flat_map(|it| {
            (0..).zip(&it.elements).map(|(element, number)| {
                let bytes = self.buffers.get(number).cloned();
                let bytes =
                    bytes.ok_or_else(|| not_given("buffers that are made after a dispatch"))?;
                Ok(Buffer { set: it.set, binding: it.binding, element, bytes })
            })
        });
        elements.collect()
    }
}

fn bytes_of(offset: u32, kind: ScalarType) -> Range<usize> {
    offset as usize..(offset + kind.size()) as usize
}

impl Machine for Runner<'_> {
    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Stop> {
        use DescriptorKind::{StorageBuffer, UniformBuffer};
        let mut numbers = Vec::from_iter(storage_numbers(pipeline));
        numbers.sort_unstable();
        let mut kinds = pipeline.descriptors.iter().map(|it| it.kind);
        let lacking = [
            (kinds.any(|it| !matches!(it, StorageBuffer | UniformBuffer)), "images"),
            (pipeline.push_constants.is_some(), "push constants"),
            (!pipeline.specializations.is_empty(), "values for specialisation constants"),
            (pipeline.subgroups.is_some(), "subgroups of a stated size"),
            (numbers.windows(2).any(|pair| pair[0] == pair[1]), "buffers that are bound twice"),
        ];
        lacking.iter().find(|it| it.0).map_or(Ok(()), |it| Err(not_given(it.1)))?;
        self.pipeline.clone_from(pipeline);
        Ok(())
    }

    fn set_uniform(&mut self, _: &str, _: u32, _: ValueType, _: &[Scalar]) -> Result<(), Stop> {
        unreachable!("a test with a pipeline has its uniforms in buffers")
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.buffers.insert(binding, vec![0; size as usize]);
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let bytes = &mut self.buffers.entry(binding).or_default()[bytes_of(offset, value.kind())];
        bytes.copy_from_slice(&value.to_bits().to_le_bytes()[..bytes.len()]);
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        let bytes = self.buffers[&binding][bytes_of(offset, kind)].iter();
        let bits = bytes.rfold(0, |high, &byte| high << u8::BITS | u64::from(byte));
        Observed::Exact(Scalar::from_bits(kind, bits))
    }

    fn set_image(
        &mut self,
        _: u32,
        _: &Texture,
        _: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        Err(not_given("images"))
    }

    fn read_texel(&self, _: u32, _: [u32; 3]) -> [Observed; 4] {
        unreachable!("no image can be made")
    }

    fn dispatch(&mut self, groups: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        let job = Job {
            local_size: self.local_size,
            groups,
            storage: self.bound(DescriptorKind::StorageBuffer)?,
            uniform: self.bound(DescriptorKind::UniformBuffer)?,
        };
        for (number, after) in storage_numbers(&self.pipeline).zip((self.dispatcher)(&job)?) {
            self.has_changed |= self.buffers[&number] != after;
            self.buffers.insert(number, after);
        }
        Ok(())
    }
}
