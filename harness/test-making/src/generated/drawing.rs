//! Writes the commands that draw with a graphics program, and probe its pixels.

use shakedown_generate::{Attribute, Drawing, Interface, Program};
use shakedown_reference::Ending;
use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{
    Area, Capability, Column, Command, Draw, FramebufferRole, Pattern, Requirement, Scope,
    ScriptLine, Setting, Setup, ShaderTest, Stop, Texture, TextureFormat, Topology, VertexData,
    survey,
};

use super::script::{buffer_probes, scalar, value_type};
use crate::probes::pixels::{self, Overwrite};

/// A few fragments fail the depth test, and none comes close to this.
const CLEAR_DEPTH: f32 = 0.9;

/// Adds the vertex data, the draw, and for each pixel probes that expect nothing to be drawn.
/// Textures to draw to get the units from `free_unit` on.
pub(crate) fn add_draw(
    test: &mut ShaderTest,
    program: &Program,
    drawing: &Drawing,
    free_unit: u32,
) {
    let is_vulkan = program.version.is_vulkan();
    let limit = |(name, minimum)| Requirement::Limit { name: format!("GL_MAX_{name}"), minimum };
    test.requirements.extend(program.least_limits().into_iter().filter(|_| !is_vulkan).map(limit));
    let size = Drawing::WINDOW_SIZE;
    // In OpenGL ES, piglit's runner can neither clear nor read depths.
    let has_depth = drawing.writes_depth && !test.glsl_version().is_some_and(|it| it.is_es());
    test.requirements.push(Requirement::Setup(Setup::Size([size; 2])));
    test.vertex_data = vertex_data(&drawing.attributes, is_vulkan);
    let bind = |units| Command::BindFramebuffer { role: FramebufferRole::Both, units };
    let units = free_unit..free_unit + u32::from(drawing.colors);
    let mut commands = Vec::new();
    if drawing.colors > 1 {
        let format = TextureFormat::from_qualifier("rgba8");
        let texture = Texture::flat([size; 2], format, Pattern::Quadrants);
        let create = |unit| Command::CreateTexture { unit, texture: texture.clone() };
        commands.extend(units.clone().map(create).chain([bind(units.clone().collect())]));
    }
    if has_depth {
        test.requirements.push(Requirement::Setup(Setup::DepthBuffer));
        let enable = Command::Set(Setting::Enable(Capability::DepthTest, true));
        commands.extend([enable, Command::ClearDepth(CLEAR_DEPTH)]);
    }
    let (topology, count) = (topology(drawing), test.vertex_data.rows.len() as u32);
    commands.extend([Command::ClearColor([0.0; 4]), Command::Clear]);
    let instances = drawing.instances.into();
    commands.push(Command::Draw(Draw::Arrays { topology, first: 0, count, instances }));
    if !is_vulkan && test.script.iter().any(|it| matches!(it.command, Command::CreateBuffer { .. }))
    {
        commands.push(Command::NoEffect("memory barrier GL_BUFFER_UPDATE_BARRIER_BIT".into()));
    }
    for unit in units {
        commands.extend((unit > free_unit).then(|| bind(vec![unit])));
        for &position in &drawing.pixels {
            commands
                .push(Command::ProbePixels { area: Area::Pixel(position), color: vec![0.0; 4] });
            if has_depth {
                commands.push(Command::ProbeDepth { position, depth: CLEAR_DEPTH });
            }
        }
    }
    test.script.extend(commands.into_iter().map(ScriptLine::from));
}

fn topology(drawing: &Drawing) -> Topology {
    match drawing.vertices_per_primitive {
        1 => Topology::Points,
        2 => Topology::Lines,
        3 => Topology::Triangles,
        4 => Topology::LinesAdjacency,
        _ => Topology::TrianglesAdjacency,
    }
}

fn vertex_data(attributes: &[Attribute], has_locations: bool) -> VertexData {
    let columns = attributes.iter().flat_map(|Attribute { name, ty, location, .. }| {
        let column = move |matrix_column: u8| Column {
            name: name.clone(),
            ty: value_type(*ty),
            matrix_column,
            location: location.filter(|_| has_locations).map(|it| it + u32::from(matrix_column)),
        };
        (0..ty.columns).map(column)
    });
    let row = |vertex: usize| {
        attributes.iter().flat_map(|it| &it.values[vertex]).copied().map(scalar).collect()
    };
    let rows = (0..attributes[0].values.len()).map(row).collect();
    VertexData { columns: columns.collect(), rows }
}

/// Runs `test`, and returns its script with what each probe sees, or why that is not known.
pub(crate) fn probed_script(
    test: &ShaderTest,
    interface: &Interface,
    machine: &mut ReferenceMachine,
) -> Result<Vec<Command>, Stop> {
    let sightings = survey(test.scene(), &test.script, Scope::Probed, machine)?;
    match machine.last_run().map(|run| run.ending) {
        Some(Ending::Undefined(hazard)) => return Err(Stop::Undefined(hazard.cause.to_string())),
        Some(Ending::Inconclusive(doubt)) => {
            return Err(Stop::Inconclusive(doubt.reason.to_string()));
        }
        Some(Ending::Finished) | None => {}
    }
    let mut script: Vec<_> = test.script.iter().map(|step| step.command.clone()).collect();
    pixels::record(&mut script, &sightings, Overwrite::All)?;
    script.extend(buffer_probes(interface, machine)?);
    Ok(script)
}

/// Whether a script expects every pixel to stay as it was cleared.
pub(crate) fn shows_nothing(script: &[Command]) -> bool {
    script.iter().all(|command| match command {
        Command::ProbePixels { color, .. } => color.iter().all(|&channel| channel == 0.0),
        _ => true,
    })
}
