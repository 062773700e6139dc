//! Writes the commands that set up a program's resources and probe its results.

use shakedown_cases::{
    Command, Comparison, Machine, Observed, Pattern, Requirement, Scalar, ScalarKind, Section,
    ShaderTest, Stage, Texture, TextureFormat, ValueType, Version,
};
use shakedown_generate as generate;
use shakedown_generate::{Interface, Value};
use shakedown_machines::ReferenceMachine;

/// The generator's version as test files name it.
pub fn language(version: generate::Version) -> Version {
    if version.is_es() { Version::es(version.number()) } else { Version::desktop(version.number()) }
}

/// What a test in this version of the language asks of its runner.
pub fn requirements(version: generate::Version) -> Vec<Requirement> {
    let number = version.number();
    let context = || Requirement::Context(format!("ES >= {}.{}", number / 100, number / 10 % 10));
    version
        .is_es()
        .then(context)
        .into_iter()
        .chain([Requirement::Glsl(language(version))])
        .collect()
}

/// A test that sets up and dispatches a shader whose text is still empty.
pub(crate) fn without_probes(version: generate::Version, interface: &Interface) -> ShaderTest {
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
    let mut element = 0;
    for uniform in &interface.uniforms {
        if std::mem::replace(&mut element, uniform.element) != uniform.element {
            commands.push(Command::BlockArrayIndex(element.into()));
        }
        commands.push(Command::Uniform {
            ty: ValueType {
                kind: kind(uniform.ty.scalar),
                columns: uniform.ty.columns,
                rows: uniform.ty.rows,
            },
            name: uniform.name.clone(),
            values: uniform.values.iter().copied().map(scalar).collect(),
        });
    }
    for (unit, image) in (0..).zip(&interface.images) {
        let format = TextureFormat::from_qualifier(image.format);
        let pattern = match format.kind() {
            ScalarKind::Float => Pattern::Quadrants,
            _ => Pattern::Coordinates { blue: image.fill[0], alpha: image.fill[1] },
        };
        let (width, height) = (image.width.into(), image.height.into());
        let texture = Texture { width, height, format: format.clone(), pattern };
        commands.extend([
            Command::CreateTexture { unit, texture },
            Command::BindImage { unit, format },
        ]);
    }
    commands.push(Command::Compute(interface.groups));
    ShaderTest {
        requirements: requirements(version),
        shaders: vec![Section::new(Stage::Compute, String::new())],
        script: commands.into_iter().map(Into::into).collect(),
        ..ShaderTest::default()
    }
}

/// Probes for every result of a finished run, or why one of them is not known.
pub(crate) fn probes(
    interface: &Interface,
    machine: &ReferenceMachine,
) -> Result<Vec<Command>, String> {
    let mut probes = Vec::new();
    for buffer in &interface.buffers {
        let binding = buffer.binding;
        for &(offset, ty) in &buffer.results {
            match machine.read_buffer(binding, offset, kind(ty)) {
                Observed::Undefined(reason) | Observed::Unknown(reason) => return Err(reason),
                // Any bits but zeros stand for true.
                Observed::Exact(value) if ty == generate::Scalar::Bool && value.to_bits() != 0 => {
                    let comparison = Comparison::NotEqual;
                    probes.push(Command::ProbeBuffer {
                        binding,
                        offset,
                        comparison,
                        value: Scalar::Int(0),
                    });
                }
                _ => probes.extend(machine.probes(binding, offset, kind(ty))),
            }
        }
    }
    Ok(probes)
}

fn kind(scalar: generate::Scalar) -> ScalarKind {
    match scalar {
        generate::Scalar::Bool | generate::Scalar::Int => ScalarKind::Int,
        generate::Scalar::Uint => ScalarKind::Uint,
        generate::Scalar::Float => ScalarKind::Float,
        generate::Scalar::Double => ScalarKind::Double,
    }
}

fn scalar(value: Value) -> Scalar {
    match value {
        Value::Bool(value) => Scalar::Int(value.into()),
        Value::Int(value) => Scalar::Int(value),
        Value::Uint(value) => Scalar::Uint(value),
        Value::Float(value) => Scalar::Float(value),
        Value::Double(value) => Scalar::Double(value),
    }
}
