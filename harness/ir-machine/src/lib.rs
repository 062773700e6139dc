//! The IR interpreter as a machine.
//!
//! This crate is unstable: depend on `shakedown` instead. It judges nothing.

mod drawing;
mod texture;
mod wiring;

use shakedown_ir::interp::{ByteBuffer, Executable, Image, Resources, Trap};
use shakedown_ir::{ImageFormat, Lane, Lanes, Numeric, Shader};
use shakedown_link::Reflection;
use shakedown_raster::Fixture;
use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Scalar, ScalarType, Stop, TextureFormat, ValueType,
};

use drawing::Drawing;

const UNDEFINED: &str = "a result is undefined";
const COUNTER: shakedown_ir::Scalar = shakedown_ir::Scalar::UINT;

/// A linked program, before or after any pass, with its resources.
pub struct IrMachine<'a>(Fixture<Interpreter<'a>>);

/// An error in making the program ready waits for its first use, since a script may only link.
struct Interpreter<'a> {
    executable: Result<Executable, Stop>,
    drawing: Result<Drawing, Stop>,
    reflection: &'a Reflection,
    resources: Resources,
    fuel: u64,
}

impl<'a> IrMachine<'a> {
    /// `stages` come in pipeline order. `fuel` has to last for all dispatches and draws.
    pub fn new(stages: &[&Shader], reflection: &'a Reflection, fuel: u64) -> Self {
        Self(Fixture::new(Interpreter {
            executable: Executable::new(stages[0]).map_err(stop_for),
            drawing: Drawing::new(stages, reflection),
            reflection,
            resources: reflection.resources(),
            fuel,
        }))
    }

    /// The fuel that is left; none after a run that needed more.
    pub fn fuel(&self) -> u64 {
        self.0.stages.fuel
    }

    /// Whether an index has been out of range, even if no result depends on it.
    pub fn has_strayed(&self) -> bool {
        self.resources().has_indexed_out_of_range
    }

    fn resources(&self) -> &Resources {
        &self.0.stages.resources
    }

    fn resources_mut(&mut self) -> &mut Resources {
        &mut self.0.stages.resources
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
        let Interpreter { reflection, resources, .. } = &mut self.0.stages;
        set_uniform(reflection, resources, name, block_element, ty, values)
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.resources_mut().storage_buffers.bind(binding, ByteBuffer::zeroed(size as usize));
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let buffer = self.resources_mut().storage_buffers.at(binding);
        buffer.write(offset as usize, ir_kind(value.kind()), lane(value));
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        let buffer = &self.resources().storage_buffers[&binding];
        observe(buffer.read(offset as usize, ir_kind(kind)), kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        size @ [width, _]: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        let known = ImageFormat::from_name(format.qualifier());
        let mut image = Image::new(known.ok_or_else(|| Stop::unsupported_format(format))?, size);
        for (index, texel) in (0..).zip(texels) {
            image.store([index % width, index / width], texel.map(lane));
        }
        self.resources_mut().images.insert(unit, image);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 2]) -> [Observed; 4] {
        self.resources().images[&unit].load(position).map(|lane| observe(lane, ScalarType::FLOAT))
    }

    fn dispatch(&mut self, groups: [u32; 3], _: &DrawState) -> Result<(), Stop> {
        let Interpreter { executable, resources, fuel, .. } = &mut self.0.stages;
        let executable = executable.as_ref().map_err(Stop::clone)?;
        let used = executable.dispatch(resources, groups, *fuel).map_err(|trap| {
            if trap == Trap::OutOfFuel {
                *fuel = 0;
            }
            stop_for(trap)
        })?;
        *fuel -= used;
        Ok(())
    }

    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Ok(&mut self.0)
    }

    fn create_counters(&mut self, binding: u32, count: u32) {
        self.resources_mut()
            .counter_buffers
            .bind(binding, ByteBuffer::zeroed(counter_offset(count)));
    }

    fn write_counter(&mut self, binding: u32, index: u32, value: u32) -> Result<(), Stop> {
        let counters = self.resources_mut().counter_buffers.at(binding);
        counters.write(counter_offset(index), COUNTER, value.into());
        Ok(())
    }

    fn read_counter(&self, binding: u32, index: u32) -> Result<Observed, Stop> {
        let counter =
            self.resources().counter_buffers[&binding].read(counter_offset(index), COUNTER);
        Ok(observe(counter, ScalarType::UINT))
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
    let lanes: Vec<Lane> = values.iter().copied().map(lane).collect();
    let value = Lanes::new(Numeric { kind: ir_kind(kind), columns, rows }, &lanes)
        .expect("a command has one value for each component");
    reflection
        .set_uniform(resources, name, block_element, value)
        .map_err(|error| Stop::BadScript(error.to_string().into()))
}

fn counter_offset(index: u32) -> usize {
    index as usize * COUNTER.bytes() as usize
}

fn ir_kind(kind: ScalarType) -> shakedown_ir::Scalar {
    match kind {
        ScalarType::INT => shakedown_ir::Scalar::INT,
        ScalarType::UINT => shakedown_ir::Scalar::UINT,
        ScalarType::FLOAT => shakedown_ir::Scalar::FLOAT,
        ScalarType::DOUBLE => shakedown_ir::Scalar::DOUBLE,
        ScalarType::INT8 => shakedown_ir::Scalar::INT8,
        ScalarType::UINT8 => shakedown_ir::Scalar::UINT8,
        ScalarType::INT16 => shakedown_ir::Scalar::INT16,
        ScalarType::UINT16 => shakedown_ir::Scalar::UINT16,
        ScalarType::INT64 => shakedown_ir::Scalar::INT64,
        ScalarType::UINT64 => shakedown_ir::Scalar::UINT64,
        ScalarType::FLOAT16 => shakedown_ir::Scalar::FLOAT16,
    }
}

/// What an input of this kind reads from vertex data. Only a `float` takes data of another type.
fn attribute(value: Scalar, kind: shakedown_ir::Scalar) -> Lane {
    match (kind, value) {
        _ if kind == ir_kind(value.kind()) => lane(value),
        (shakedown_ir::Scalar::FLOAT, Scalar::Double(value)) => (value as f32).into(),
        _ => Lane::POISON,
    }
}

fn lane(value: Scalar) -> Lane {
    Lane::from_bits(value.to_bits())
}

fn observe(lane: Lane, kind: ScalarType) -> Observed {
    match lane.bits() {
        Some(bits) => Observed::Exact(Scalar::from_bits(kind, bits)),
        None => Observed::Undefined(UNDEFINED.into()),
    }
}

fn stop_for(trap: Trap) -> Stop {
    match trap {
        Trap::OutOfFuel | Trap::TooLarge => Stop::Inconclusive(trap.to_string()),
        Trap::BranchOnPoison | Trap::WriteAtPoison | Trap::DivergentBarrier => {
            Stop::Undefined(trap.to_string())
        }
        Trap::Unsupported(what) => Stop::Unsupported(format!("running {what}")),
        Trap::Malformed(_) => Stop::Mismatch(format!("failed: {trap}").into()),
    }
}
