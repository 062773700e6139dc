//! Writes the commands that set up a program's resources and probe its results.

use shakedown_generate as generate;
use shakedown_generate::{Address, Basic, Interface, Program, Value};
use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{
    Command, Requirement, Scalar, ScalarType, Section, ShaderTest, Stage, Stop, ValueType, Version,
    run_scene,
};

use super::drawing::add_draw;
use super::pipeline::pipeline;
use super::textures;
use crate::probes::BufferSlot;

/// The generator's version as test files name it.
pub fn language(version: generate::Version) -> Version {
    if version.is_es() { Version::es(version.number()) } else { Version::desktop(version.number()) }
}

/// What a test in this version of the language asks of its runner.
pub fn requirements(version: generate::Version) -> Vec<Requirement> {
    requirements_of(language(version))
}

/// The same for a version as test files name it.
pub fn requirements_of(version: Version) -> Vec<Requirement> {
    // Only from OpenGL ES 3.0 on does every fragment stage have `highp`.
    let number = version.number.max(300);
    let context = Requirement::Context(format!("ES >= {}.{}", number / 100, number / 10 % 10));
    match version.is_es() {
        true => vec![context, Requirement::Glsl(version)],
        false => vec![Requirement::Glsl(Version::desktop(version.number))],
    }
}

/// A test that sets up and runs a program, but lacks its shaders and the values of its probes.
pub(crate) fn without_results(program: &Program, interface: &Interface) -> ShaderTest {
    let mut commands = Vec::new();
    for buffer in &interface.buffers {
        let binding = buffer.binding;
        commands.push(Command::CreateBuffer { binding, size: buffer.size });
        let inputs = buffer.inputs.iter();
        commands.extend(inputs.map(|&(offset, value)| Command::WriteBuffer {
            binding,
            offset,
            value: scalar(value),
        }));
    }
    for &Address { binding, offset, target, target_offset } in &interface.addresses {
        commands.push(Command::WriteAddress { binding, offset, target, target_offset });
    }
    let mut element = 0;
    for uniform in &interface.uniforms {
        if std::mem::replace(&mut element, uniform.element) != uniform.element {
            commands.push(Command::BlockArrayIndex(element.into()));
        }
        commands.push(Command::Uniform {
            ty: value_type(uniform.ty),
            name: uniform.name.clone(),
            values: uniform.values.iter().copied().map(scalar).collect(),
        });
    }
    let is_vulkan = program.version.is_vulkan();
    commands.extend(textures::commands(interface, is_vulkan));
    let mut test = ShaderTest {
        requirements: if is_vulkan { Vec::new() } else { requirements(program.version) },
        pipeline: is_vulkan.then(|| pipeline(interface)),
        script: commands.into_iter().map(Into::into).collect(),
        ..ShaderTest::default()
    };
    match &program.drawing {
        Some(drawing) => add_draw(&mut test, program, drawing, textures::free_unit(interface)),
        None => test.script.push(Command::Compute(interface.groups).into()),
    }
    test
}

pub(crate) fn section(own: generate::Stage, source: String) -> Section {
    Section::new(stage(own), source)
}

pub(super) fn stage(stage: generate::Stage) -> Stage {
    match stage {
        generate::Stage::Vertex => Stage::Vertex,
        generate::Stage::Geometry => Stage::Geometry,
        generate::Stage::Fragment => Stage::Fragment,
        generate::Stage::Compute => Stage::Compute,
    }
}

/// Runs a compute test, and returns its script with probes for every result, or why one of them is
/// not known.
pub(crate) fn probed_script(
    test: &ShaderTest,
    interface: &Interface,
    machine: &mut ReferenceMachine,
) -> Result<Vec<Command>, Stop> {
    run_scene(test.scene(), &test.script, machine)?;
    let mut script: Vec<_> = test.script.iter().map(|step| step.command.clone()).collect();
    script.extend(buffer_probes(interface, machine)?);
    Ok(script)
}

/// Probes for every result in a buffer, as a run has left it.
pub(super) fn buffer_probes(
    interface: &Interface,
    machine: &ReferenceMachine,
) -> Result<Vec<Command>, Stop> {
    let mut script = Vec::new();
    for buffer in &interface.buffers {
        for &(offset, ty) in &buffer.results {
            let is_bool = ty == generate::Scalar::BOOL;
            let slot = BufferSlot { binding: buffer.binding, offset, kind: kind(ty), is_bool };
            script.extend(slot.probes(machine)?);
        }
    }
    Ok(script)
}

pub(crate) fn value_type(ty: Basic) -> ValueType {
    ValueType { kind: kind(ty.scalar), columns: ty.columns, rows: ty.rows }
}

fn kind(scalar: generate::Scalar) -> ScalarType {
    match scalar {
        generate::Scalar::BOOL | generate::Scalar::INT => ScalarType::INT,
        generate::Scalar::UINT => ScalarType::UINT,
        generate::Scalar::FLOAT => ScalarType::FLOAT,
        generate::Scalar::DOUBLE => ScalarType::DOUBLE,
        generate::Scalar::INT8 => ScalarType::INT8,
        generate::Scalar::UINT8 => ScalarType::UINT8,
        generate::Scalar::INT16 => ScalarType::INT16,
        generate::Scalar::UINT16 => ScalarType::UINT16,
        generate::Scalar::INT64 => ScalarType::INT64,
        generate::Scalar::UINT64 => ScalarType::UINT64,
        generate::Scalar::FLOAT16 => ScalarType::FLOAT16,
    }
}

pub(crate) fn scalar(value: Value) -> Scalar {
    match value {
        Value::Bool(value) => Scalar::Int(value.into()),
        Value::Int(value) => Scalar::Int(value),
        Value::Uint(value) => Scalar::Uint(value),
        Value::Float(value) => Scalar::Float(value),
        Value::Double(value) => Scalar::Double(value),
        Value::Int8(value) => Scalar::Int8(value),
        Value::Uint8(value) => Scalar::Uint8(value),
        Value::Int16(value) => Scalar::Int16(value),
        Value::Uint16(value) => Scalar::Uint16(value),
        Value::Int64(value) => Scalar::Int64(value),
        Value::Uint64(value) => Scalar::Uint64(value),
        Value::Half(value) => Scalar::Float16(value),
    }
}
