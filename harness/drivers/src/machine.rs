//! OpenGL as a machine. Buffers and images live in host memory and are on the
//! device only during a dispatch or a draw, so no case can leave any behind for the next.

use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Scalar, ScalarType, Stop, Texture, ValueType,
};

use crate::GlProgram;
use crate::image::Image;

const COUNTER_SIZE: usize = size_of::<u32>();

/// A script's storage buffers and buffers of atomic counters by binding, and its images by unit.
#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) buffers: BTreeMap<u32, Vec<u8>>,
    pub(crate) counters: BTreeMap<u32, Vec<u8>>,
    pub(crate) images: BTreeMap<u32, Image>,
}

/// A program with its memory.
pub struct DriverMachine<'a> {
    pub(crate) device: GlProgram<'a>,
    pub(crate) memory: Memory,
}

impl<'a> DriverMachine<'a> {
    pub fn new(device: GlProgram<'a>) -> Self {
        Self { device, memory: Memory::default() }
    }
}

/// Where the low bytes of a `u64` that hold a `kind` lie among its bytes in memory.
fn low_bytes(kind: ScalarType) -> Range<usize> {
    let (size, whole) = (kind.size() as usize, size_of::<u64>());
    if cfg!(target_endian = "little") { 0..size } else { whole - size..whole }
}

/// Writes `value` at the start of `bytes`.
pub(crate) fn store(bytes: &mut [u8], value: Scalar) {
    let own = &value.to_bits().to_ne_bytes()[low_bytes(value.kind())];
    bytes[..own.len()].copy_from_slice(own);
}

/// Reads a value from the start of `bytes`.
pub(crate) fn load(bytes: &[u8], kind: ScalarType) -> Observed {
    let mut whole = [0; size_of::<u64>()];
    whole[low_bytes(kind)].copy_from_slice(&bytes[..kind.size() as usize]);
    Observed::Exact(Scalar::from_bits(kind, u64::from_ne_bytes(whole)))
}

impl Machine for DriverMachine<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        self.device.set_uniform(name, block_element, ty, values)
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.memory.buffers.insert(binding, vec![0; size as usize]);
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        store(&mut self.memory.buffers.entry(binding).or_default()[offset as usize..], value);
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        load(&self.memory.buffers[&binding][offset as usize..], kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        self.memory.images.insert(unit, Image::new(texture, texels)?);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 3]) -> [Observed; 4] {
        self.memory.images[&unit].texel(position).map(Observed::Exact)
    }

    fn dispatch(&mut self, groups: [u32; 3], state: &DrawState) -> Result<(), Stop> {
        self.device.dispatch(groups, &mut self.memory, state)
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Ok(self)
    }

    fn create_counters(&mut self, binding: u32, count: u32) {
        self.memory.counters.insert(binding, vec![0; count as usize * COUNTER_SIZE]);
    }

    fn write_counter(&mut self, binding: u32, index: u32, value: u32) -> Result<(), Stop> {
        let bytes = self.memory.counters.entry(binding).or_default();
        store(&mut bytes[index as usize * COUNTER_SIZE..], Scalar::Uint(value));
        Ok(())
    }

    fn read_counter(&self, binding: u32, index: u32) -> Result<Observed, Stop> {
        Ok(load(&self.memory.counters[&binding][index as usize * COUNTER_SIZE..], ScalarType::UINT))
    }
}
