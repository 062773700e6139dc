//! The machine that every driver shares. Buffers and images live in host memory and are on the
//! device only during a dispatch or a draw, so no case can leave any behind for the next.

use std::collections::BTreeMap;
use std::ops::Range;

use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Scalar, ScalarType, Stop, TextureFormat, ValueType,
};

use crate::image::Image;

const COUNTER_SIZE: usize = size_of::<u32>();

/// A script's storage buffers and buffers of atomic counters by binding, and its images by unit.
#[derive(Default)]
pub struct Memory {
    pub(crate) buffers: BTreeMap<u32, Vec<u8>>,
    pub(crate) counters: BTreeMap<u32, Vec<u8>>,
    pub(crate) images: BTreeMap<u32, Image>,
}

/// A program on a driver.
pub trait Device: Sized {
    /// As [`Machine::set_uniform`].
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop>;
    /// Runs work groups on `memory`, and waits for them.
    fn dispatch(&mut self, groups: [u32; 3], memory: &mut Memory) -> Result<(), Stop>;
    /// What its machine draws with, if it does.
    fn canvas(_machine: &mut DriverMachine<Self>) -> Option<&mut dyn Canvas> {
        None
    }
}

/// A [`Device`] with its memory.
pub struct DriverMachine<D> {
    pub(crate) device: D,
    pub(crate) memory: Memory,
}

impl<D: Device> DriverMachine<D> {
    pub fn new(device: D) -> Self {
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

impl<D: Device> Machine for DriverMachine<D> {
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
        size: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        self.memory.images.insert(unit, Image::new(size, format, texels)?);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 2]) -> [Observed; 4] {
        self.memory.images[&unit].texel(position).map(|value| Observed::Exact(Scalar::Float(value)))
    }

    fn dispatch(&mut self, groups: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        self.device.dispatch(groups, &mut self.memory)
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        D::canvas(self).ok_or_else(|| Stop::Unsupported("drawing on this target".into()))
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
