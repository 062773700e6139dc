//! The IR interpreter as a machine.

use shakedown_cases::{Machine, Observed, Scalar, ScalarKind, Stop, TextureFormat, ValueType};
use shakedown_ir::interp::{Executable, Image, Resources, Trap};
use shakedown_ir::{ImageFormat, Lane, Lanes, Numeric, Shader};
use shakedown_link::Reflection;

use crate::unsupported_format;

/// A linked compute shader, before or after any pass, with its resources.
pub struct IrMachine<'a> {
    /// An error waits for the first dispatch, since a script may only link.
    executable: Result<Executable, Trap>,
    reflection: &'a Reflection,
    resources: Resources,
    fuel: u64,
}

impl<'a> IrMachine<'a> {
    /// `fuel` has to last for all dispatches.
    pub fn new(shader: &Shader, reflection: &'a Reflection, fuel: u64) -> Self {
        let resources = reflection.resources();
        Self { executable: Executable::new(shader), reflection, resources, fuel }
    }

    /// The fuel that is left; none after a run that needed more.
    pub fn fuel(&self) -> u64 {
        self.fuel
    }
}

impl Machine for IrMachine<'_> {
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        set_uniform(self.reflection, &mut self.resources, name, block_element, ty, values)
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.resources.storage_buffers.insert(binding, vec![Some(0); size as usize / 4]);
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let buffer = self.resources.storage_buffers.entry(binding).or_default();
        let (first, count) = (offset as usize / 4, value.kind().size() as usize / 4);
        buffer[first..first + count].copy_from_slice(&lane(value).words()[..count]);
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarKind) -> Observed {
        let words = &self.resources.storage_buffers[&binding][offset as usize / 4..];
        let high = if kind == ScalarKind::Double { words[1] } else { Some(0) };
        observe(Lane::from_words([words[0], high]), kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        size @ [width, _]: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        let known = ImageFormat::from_name(format.qualifier());
        let mut image = Image::new(known.ok_or_else(|| unsupported_format(format))?, size);
        for (index, texel) in (0..).zip(texels) {
            image.store([index % width, index / width], texel.map(lane));
        }
        self.resources.images.insert(unit, image);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 2]) -> [Observed; 4] {
        self.resources.images[&unit].load(position).map(|lane| observe(lane, ScalarKind::Float))
    }

    fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        let executable = self.executable.as_ref().map_err(stop_for)?;
        let used = executable.dispatch(&mut self.resources, groups, self.fuel).map_err(|trap| {
            if trap == Trap::OutOfFuel {
                self.fuel = 0;
            }
            stop_for(&trap)
        })?;
        self.fuel -= used;
        Ok(())
    }
}

/// [`Machine::set_uniform`], for any machine that keeps its uniforms as the linker lays them out.
pub fn set_uniform(
    reflection: &Reflection,
    resources: &mut Resources,
    name: &str,
    block_element: u32,
    ValueType { kind, columns, rows }: ValueType,
    values: &[Scalar],
) -> Result<(), Stop> {
    let kind = match kind {
        ScalarKind::Int => shakedown_ir::ScalarKind::Int,
        ScalarKind::Uint => shakedown_ir::ScalarKind::Uint,
        ScalarKind::Float => shakedown_ir::ScalarKind::Float,
        ScalarKind::Double => shakedown_ir::ScalarKind::Double,
    };
    let lanes: Vec<Lane> = values.iter().copied().map(lane).collect();
    let value = Lanes::new(Numeric { kind, columns, rows }, &lanes)
        .expect("a command has one value for each component");
    reflection
        .set_uniform(resources, name, block_element, value)
        .map_err(|error| Stop::BadScript(error.to_string()))
}

fn lane(value: Scalar) -> Lane {
    Lane::from_bits(value.to_bits())
}

fn observe(lane: Lane, kind: ScalarKind) -> Observed {
    match lane.bits() {
        Some(bits) => Observed::Exact(Scalar::from_bits(kind, bits)),
        None => Observed::Undefined("a result is undefined".into()),
    }
}

fn stop_for(trap: &Trap) -> Stop {
    match trap {
        Trap::OutOfFuel | Trap::TooLarge => Stop::Inconclusive(trap.to_string()),
        Trap::BranchOnPoison | Trap::WriteAtPoison | Trap::DivergentBarrier => {
            Stop::Undefined(trap.to_string())
        }
        Trap::Unsupported(what) => Stop::Unsupported(format!("running {what}")),
        Trap::Malformed(_) => Stop::Mismatch(format!("failed: {trap}")),
    }
}
