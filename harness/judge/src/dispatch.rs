//! The user's own runner as a machine. Buffers stay here, and go to it for each dispatch.

use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_ir::Type;
use shakedown_ir::interp::Resources;
use shakedown_link::Block;
use shakedown_test_files::{
    DrawState, Machine, Observed, Scalar, ScalarType, Stop, TextureFormat, ValueType,
};

use crate::compute_test::ComputeTest;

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
    let reflection = &case.program.reflection;
    if let Some(uniform) = reflection.uniforms.first() {
        return Err(match uniform.ty {
            Type::Numeric(_) => {
                Stop::Unsupported("uniforms outside blocks, which are in no buffer".into())
            }
            _ => no_images(),
        });
    }
    let mut machine = Runner::new(case, dispatcher);
    case.run(&mut machine)?;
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

fn no_images() -> Stop {
    Stop::Unsupported("images, which a runner is not given".into())
}

struct Runner<'a> {
    case: &'a ComputeTest,
    dispatcher: Dispatcher<'a>,
    uniforms: Resources,
    /// By the script's numbers, where each element of an array of blocks has its own.
    buffers: BTreeMap<u32, Vec<u8>>,
    has_changed: bool,
}

impl<'a> Runner<'a> {
    fn new(case: &'a ComputeTest, dispatcher: Dispatcher<'a>) -> Self {
        let (uniforms, buffers) = (case.program.reflection.resources(), BTreeMap::new());
        Self { case, dispatcher, uniforms, buffers, has_changed: false }
    }
}

/// `contents` takes the script's number for a buffer.
fn buffers_of<'a>(blocks: &[Block], contents: impl Fn(&u32) -> Option<&'a [u8]>) -> Vec<Buffer> {
    let buffer = &|block: &Block, element, number| {
        // A script need not make a buffer for a block that is never used.
        let made = contents(number).filter(|bytes| !bytes.is_empty());
        let bytes = made.map_or_else(|| vec![0; block.size as usize], <[u8]>::to_vec);
        Buffer { set: 0, binding: block.bindings[0], element, bytes }
    };
    let elements = blocks.iter().flat_map(|block| {
        (0..).zip(&block.bindings).map(move |(element, number)| buffer(block, element, number))
    });
    elements.collect()
}

fn bytes_of(offset: u32, kind: ScalarType) -> Range<usize> {
    offset as usize..(offset + kind.size()) as usize
}

impl Machine for Runner<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let reflection = &self.case.program.reflection;
        shakedown_ir_machine::set_uniform(reflection, &mut self.uniforms, name, element, ty, values)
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
        _: [u32; 2],
        _: &TextureFormat,
        _: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        Err(no_images())
    }

    fn read_texel(&self, _: u32, _: [u32; 2]) -> [Observed; 4] {
        unreachable!("no image can be made")
    }

    fn dispatch(&mut self, groups: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        let program = &self.case.program;
        let job = Job {
            local_size: program.stages[0].layout.local_size.expect("it is a linked compute shader"),
            groups,
            storage: buffers_of(&program.reflection.storage_blocks, |at| {
                self.buffers.get(at).map(Vec::as_slice)
            }),
            uniform: buffers_of(&program.reflection.uniform_blocks, |at| {
                Some(self.uniforms.uniform_buffers[at].bytes())
            }),
        };
        for (before, after) in job.storage.iter().zip((self.dispatcher)(&job)?) {
            self.has_changed |= before.bytes != after;
            self.buffers.insert(before.binding + before.element, after);
        }
        Ok(())
    }
}
