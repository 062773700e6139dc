//! The IR interpreter as a machine.
//!
//! This crate is unstable: depend on `shakedown` instead. It judges nothing.

mod drawing;
mod setup;
mod texture;
mod wiring;

use shakedown_ir::interp::{
    ByteBuffer, Executable, Image, Lookup, Resources, Trap, device_address,
};
use shakedown_ir::{ImageFormat, Lane, Lanes, Numeric, Shader};
use shakedown_link::Reflection;
use shakedown_raster::{Context, Fixture};
use shakedown_test_files::{
    Canvas, DrawState, Machine, Observed, Pipeline, Scalar, ScalarType, Stop, Texture, ValueType,
};

use drawing::Drawing;
pub use setup::specializations;

const UNDEFINED: &str = "a result is undefined";
const COUNTER: shakedown_ir::Scalar = shakedown_ir::Scalar::UINT;

/// A linked program, before or after any pass, with its resources.
pub struct IrMachine<'a>(Fixture<Interpreter<'a>>);

/// The program is made ready on first use, since a script may only link.
struct Interpreter<'a> {
    shaders: Vec<&'a Shader>,
    executable: Option<Executable>,
    drawing: Option<Drawing>,
    /// A script for OpenGL names things by this, and one for Vulkan by its pipeline.
    reflection: Option<&'a Reflection>,
    pipeline: Option<Pipeline>,
    resources: Resources,
    fuel: u64,
}

impl Interpreter<'_> {
    fn dispatch(&mut self, groups: [u32; 3], context: &Context) -> Result<(), Stop> {
        let Self { shaders, executable, pipeline, resources, fuel, .. } = self;
        let executable = match executable {
            Some(executable) => executable,
            None => {
                let shader = shaders.first().ok_or(Stop::Unsupported("an empty program".into()))?;
                let setup = pipeline.as_ref().map(|it| setup::setup(it, shader.stage));
                executable.insert(Executable::with_setup(shader, setup.as_ref()).map_err(stop_for)?)
            }
        };
        let mut refusal = None;
        let textures = &mut |it: &Lookup<&[Lane]>| look_up(context, it, [0; 2], &mut refusal);
        let outcome = executable.dispatch_with(resources, textures, groups, *fuel);
        match outcome {
            Ok(used) => *fuel -= used,
            Err(Trap::OutOfFuel) => *fuel = 0,
            Err(_) => {}
        }
        refusal.map_or(outcome.map(drop).map_err(stop_for), Err)
    }
}

/// Gives poison where the fixture cannot answer, and keeps the first `refusal`. `pixel` is that
/// of a fragment.
fn look_up(
    context: &Context,
    lookup: &Lookup<&[Lane]>,
    pixel: [u32; 2],
    refusal: &mut Option<Stop>,
) -> [Lane; 4] {
    texture::look_up(context, lookup, pixel).unwrap_or_else(|stop| {
        refusal.get_or_insert(stop);
        [Lane::POISON; 4]
    })
}

impl<'a> IrMachine<'a> {
    /// `stages` come in pipeline order. `fuel` has to last for all dispatches and draws.
    pub fn new(stages: &[&'a Shader], reflection: &'a Reflection, fuel: u64) -> Self {
        let mut machine = Self::for_vulkan(stages, fuel);
        machine.0.stages.reflection = Some(reflection);
        *machine.resources_mut() = reflection.resources();
        machine
    }

    /// Likewise, for a script that has a pipeline. No name in the stages plays a part.
    pub fn for_vulkan(stages: &[&'a Shader], fuel: u64) -> Self {
        Self(Fixture::new(Interpreter {
            shaders: stages.to_vec(),
            executable: None,
            drawing: None,
            reflection: None,
            pipeline: None,
            resources: Resources::default(),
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
    fn bind(&mut self, pipeline: &Pipeline) -> Result<(), Stop> {
        self.0.stages.pipeline = Some(pipeline.clone());
        Ok(())
    }

    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop> {
        let Interpreter { reflection, resources, .. } = &mut self.0.stages;
        let reflection =
            reflection.ok_or(Stop::Unsupported("uniforms by name on Vulkan".into()))?;
        set_uniform(reflection, resources, name, block_element, ty, values)
    }

    fn create_buffer(&mut self, binding: u32, size: u32) {
        self.resources_mut().storage_buffers.bind(binding, ByteBuffer::zeroed(size as usize));
    }

    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar) {
        let buffer = self.resources_mut().storage_buffers.at(binding);
        buffer.write(offset as usize, ir_kind(value.kind()), lane(value));
    }

    fn write_address(
        &mut self,
        binding: u32,
        offset: u32,
        target: u32,
        target_offset: u32,
    ) -> Result<(), Stop> {
        let address = Scalar::from_bits(ScalarType::UINT64, device_address(target, target_offset));
        self.write_buffer(binding, offset, address);
        Ok(())
    }

    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed {
        let buffer = &self.resources().storage_buffers[&binding];
        observe(buffer.read(offset as usize, ir_kind(kind)), kind)
    }

    fn set_image(
        &mut self,
        unit: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop> {
        let (format, size) = (&texture.format, texture.size(0));
        let known = ImageFormat::from_name(format.qualifier());
        let mut image = Image::new(known.ok_or_else(|| Stop::unsupported_format(format))?, size);
        for (index, texel) in texels.enumerate() {
            image.store(texture.position(index), texel.map(lane));
        }
        self.resources_mut().images.insert(unit, image);
        Ok(())
    }

    fn read_texel(&self, unit: u32, position: [u32; 3]) -> [Observed; 4] {
        let image = &self.resources().images[&unit];
        image.load(position).map(|lane| observe(lane, script_kind(image.kind())))
    }

    fn dispatch(&mut self, groups: [u32; 3], state: &DrawState) -> Result<(), Stop> {
        self.0.stages.dispatch(groups, &Context::new(state))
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

/// The inverse of [`ir_kind`]. A script takes an `int` for a Boolean.
fn script_kind(kind: shakedown_ir::Scalar) -> ScalarType {
    ScalarType::ALL.into_iter().find(|&it| ir_kind(it) == kind).unwrap_or(ScalarType::INT)
}

/// What an input of this kind reads from vertex data. Data of another width is converted, but not
/// data of another class.
fn attribute(value: Scalar, kind: shakedown_ir::Scalar) -> Lane {
    use shakedown_ir::Scalar::{Float, Int, Uint};

    match (kind, ir_kind(value.kind())) {
        (wanted, given) if wanted == given => lane(value),
        (shakedown_ir::Scalar::DOUBLE, _) => Lane::POISON,
        (Float(to), Float(from)) => lane(value).real(from).map(|it| Lane::from_real(it, to)).into(),
        (Int(_), given @ Int(_)) | (Uint(_), given @ Uint(_)) if kind.bits() < 64 => {
            lane(value).integer(given).map(|it| Lane::from_number(it as i64, kind)).into()
        }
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
        Trap::BranchOnPoison
        | Trap::WriteAtPoison
        | Trap::DivergentBarrier
        | Trap::DivergentDescriptor
        | Trap::BadSize => Stop::Undefined(trap.to_string()),
        Trap::Unbound { .. } | Trap::NoPushConstants => Stop::BadScript(trap.to_string().into()),
        Trap::Unsupported(what) => Stop::Unsupported(format!("running {what}")),
        Trap::Malformed(_) => Stop::Mismatch(format!("failed: {trap}").into()),
    }
}
