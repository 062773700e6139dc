//! Writes the commands that draw with a graphics program, and probe its pixels.

use shakedown_generate::{Attribute, Drawing};
use shakedown_reference::Ending;
use shakedown_reference_machine::ReferenceMachine;
use shakedown_test_files::{
    Area, Capability, Column, Command, Draw, FramebufferRole, Pattern, Requirement, Scope,
    ScriptLine, Setting, Setup, ShaderTest, Stop, Texture, TextureFormat, Topology, VertexData,
    survey,
};

use super::script::{scalar, value_type};
use crate::probes::pixels::{self, Overwrite};

/// A few fragments fail the depth test, and none comes close to this.
const CLEAR_DEPTH: f32 = 0.9;

/// Adds the vertex data, the draw, and for each pixel probes that expect nothing to be drawn.
pub(crate) fn add_draw(test: &mut ShaderTest, drawing: &Drawing) {
    let size = Drawing::WINDOW_SIZE;
    // In OpenGL ES, piglit's runner can neither clear nor read depths.
    let has_depth = drawing.writes_depth && !test.glsl_version().is_some_and(|it| it.is_es());
    test.requirements.push(Requirement::Setup(Setup::Size([size; 2])));
    test.vertex_data = vertex_data(&drawing.attributes);
    let bind = |units| Command::BindFramebuffer { role: FramebufferRole::Both, units };
    let units = 0..u32::from(drawing.colors);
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
    commands.push(Command::Draw(Draw::Arrays { topology, first: 0, count, instances: 1 }));
    for unit in units {
        commands.extend((unit > 0).then(|| bind(vec![unit])));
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

fn vertex_data(attributes: &[Attribute]) -> VertexData {
    let columns = attributes.iter().flat_map(|Attribute { name, ty, .. }| {
        let column = |matrix_column| Column {
            name: name.clone(),
            ty: value_type(*ty),
            matrix_column,
            location: None,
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
    Ok(script)
}

/// Whether a script expects every pixel to stay as it was cleared.
pub(crate) fn shows_nothing(script: &[Command]) -> bool {
    script.iter().all(|command| match command {
        Command::ProbePixels { color, .. } => color.iter().all(|&channel| channel == 0.0),
        _ => true,
    })
}
