//! The machine that every driver shares. Buffers and images live in host memory and are on the
//! device only during a dispatch, so no case can leave any behind for the next.

use std::collections::BTreeMap;

use shakedown_cases::{Machine, Observed, Scalar, ScalarKind, Stop, TextureFormat, ValueType};

use crate::image::Image;

/// A script's storage buffers by binding, and its images by unit.
#[derive(Default)]
pub struct Memory {
    pub(crate) buffers: BTreeMap<u32, Vec<u8>>,
    pub(crate) images: BTreeMap<u32, Image>,
}

/// A program on a driver.
pub trait Device {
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
}

/// A [`Device`] with its memory.
pub struct DriverMachine<D> {
    device: D,
    memory: Memory,
}

impl<D: Device> DriverMachine<D> {
    pub fn new(device: D) -> Self {
        Self { device, memory: Memory::default() }
    }
}

/// Writes `value` at the start of `bytes`.
pub(crate) fn store(bytes: &mut [u8], value: Scalar) {
    match value {
        Scalar::Double(value) => bytes[..8].copy_from_slice(&value.to_ne_bytes()),
        _ => bytes[..4].copy_from_slice(&(value.to_bits() as u32).to_ne_bytes()),
    }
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

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarKind) -> Observed {
        let bytes = &self.memory.buffers[&binding][offset as usize..];
        let bits = match kind {
            ScalarKind::Double => u64::from_ne_bytes(std::array::from_fn(|index| bytes[index])),
            _ => u32::from_ne_bytes(std::array::from_fn(|index| bytes[index])).into(),
        };
        Observed::Exact(Scalar::from_bits(kind, bits))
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

    fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        self.device.dispatch(groups, &mut self.memory)
    }
}
