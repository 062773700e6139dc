//! Compares a module's execution modes with the layout of its stage.

use shakedown_ir::{Environment, Shader, Stage};
use shakedown_spirv_read::Declarations;
use shakedown_spirv_read::spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode};
use shakedown_typed_tree::{DepthLayout, Modes, Primitive, Spacing, Winding};

use super::{Checked, Source, same, same_sets};

const SWITCHES: [(Modes, Mode); 7] = [
    (Modes::MAXIMAL_RECONVERGENCE, Mode::MaximallyReconvergesKHR),
    (Modes::SUBGROUP_UNIFORM_CONTROL_FLOW, Mode::SubgroupUniformControlFlowKHR),
    (Modes::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (Modes::DERIVATIVE_GROUP_QUADS, Mode::DerivativeGroupQuadsKHR),
    (Modes::DERIVATIVE_GROUP_LINEAR, Mode::DerivativeGroupLinearKHR),
    (Modes::QUAD_DERIVATIVES, Mode::QuadDerivativesKHR),
    (Modes::FULL_QUADS, Mode::RequireFullQuadsKHR),
];

const INTERLOCKS: [(Modes, Mode); 4] = [
    (Modes::PIXEL_INTERLOCK_ORDERED, Mode::PixelInterlockOrderedEXT),
    (Modes::PIXEL_INTERLOCK_UNORDERED, Mode::PixelInterlockUnorderedEXT),
    (Modes::SAMPLE_INTERLOCK_ORDERED, Mode::SampleInterlockOrderedEXT),
    (Modes::SAMPLE_INTERLOCK_UNORDERED, Mode::SampleInterlockUnorderedEXT),
];

/// `read` is the module's IR, whose local size is that of the mode or the builtin that gives it.
pub(super) fn check(
    module: &Declarations,
    read: &Shader,
    source: &Source,
    api: Environment,
) -> Checked {
    let mut flags = match source.stage() {
        Stage::TessEvaluation => tessellator(source),
        Stage::Fragment => fragment(module, source, api),
        _ => vec![source.layout(|it| it.output_primitive).and_then(output)],
    };
    flags.extend(SWITCHES.map(|(switch, mode)| source.has(switch).then_some(mode)));
    let captures = module.variables.iter().any(|it| it.decorations.has(Decoration::XfbBuffer));
    flags.extend([
        source.layout(|it| it.input_primitive).and_then(input),
        captures.then_some(Mode::Xfb),
    ]);

    let mut wanted: Vec<_> = flags.into_iter().flatten().map(|it| (it, Vec::new())).collect();
    let size = source.units.iter().find_map(|unit| unit.local_size);
    let size = size.or(source.has(Modes::DEFAULT_LOCAL_SIZE).then_some([1; 3]));
    same("execution mode LocalSize", "main", size, read.layout.local_size)?;
    let primitives = source.layout(|it| it.max_primitives);
    wanted.extend(primitives.map(|count| (Mode::OutputPrimitivesEXT, vec![count])));
    let vertices = source.layout(|it| it.vertices.or(it.max_vertices));
    wanted.extend(vertices.map(|count| (Mode::OutputVertices, vec![count])));
    if source.stage() == Stage::Geometry {
        wanted.push((Mode::Invocations, vec![source.layout(|it| it.invocations).unwrap_or(1)]));
    }
    let others =
        module.modes.iter().filter(|it| !matches!(it.mode, Mode::LocalSize | Mode::LocalSizeId));
    let found: Vec<_> = others.map(|it| (it.mode, it.operands.clone())).collect();
    same_sets("execution mode", "main", &wanted, &found)
}

fn input(primitive: Primitive) -> Option<Mode> {
    Some(match primitive {
        Primitive::Points => Mode::InputPoints,
        Primitive::Lines => Mode::InputLines,
        Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
        Primitive::Triangles => Mode::Triangles,
        Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        Primitive::Quads => Mode::Quads,
        Primitive::Isolines => Mode::Isolines,
        Primitive::LineStrip | Primitive::TriangleStrip => return None,
    })
}

fn output(primitive: Primitive) -> Option<Mode> {
    match primitive {
        Primitive::Points => Some(Mode::OutputPoints),
        Primitive::Lines => Some(Mode::OutputLinesEXT),
        Primitive::Triangles => Some(Mode::OutputTrianglesEXT),
        Primitive::LineStrip => Some(Mode::OutputLineStrip),
        Primitive::TriangleStrip => Some(Mode::OutputTriangleStrip),
        _ => None,
    }
}

/// SPIR-V has no defaults for these, so GLSL's are spelt out.
fn tessellator(source: &Source) -> Vec<Option<Mode>> {
    let spacing = match source.layout(|it| it.spacing).unwrap_or(Spacing::Equal) {
        Spacing::Equal => Mode::SpacingEqual,
        Spacing::FractionalEven => Mode::SpacingFractionalEven,
        Spacing::FractionalOdd => Mode::SpacingFractionalOdd,
    };
    let is_clockwise = source.layout(|it| it.winding) == Some(Winding::Clockwise);
    vec![
        Some(spacing),
        Some(if is_clockwise { Mode::VertexOrderCw } else { Mode::VertexOrderCcw }),
        source.has(Modes::POINT_MODE).then_some(Mode::PointMode),
    ]
}

fn fragment(module: &Declarations, source: &Source, api: Environment) -> Vec<Option<Mode>> {
    let is_lower = api == Environment::OpenGl && !source.has(Modes::ORIGIN_UPPER_LEFT);
    let has = |builtin| module.variables.iter().any(|it| it.decorations.builtin() == Some(builtin));
    let has_depth = has(BuiltIn::FragDepth);
    // A critical section with no layout is the strictest of a pixel.
    let is_locked = module.capabilities.contains(&Capability::FragmentShaderPixelInterlockEXT);
    let interlock = INTERLOCKS.iter().find(|it| source.has(it.0)).map(|it| it.1);
    let tests_early =
        source.has(Modes::EARLY_FRAGMENT_TESTS) || source.has(Modes::POST_DEPTH_COVERAGE);
    let depth = match source.layout(|it| it.depth).filter(|_| has_depth) {
        None | Some(DepthLayout::Any) => None,
        Some(DepthLayout::Greater) => Some(Mode::DepthGreater),
        Some(DepthLayout::Less) => Some(Mode::DepthLess),
        Some(DepthLayout::Unchanged) => Some(Mode::DepthUnchanged),
    };
    vec![
        Some(if is_lower { Mode::OriginLowerLeft } else { Mode::OriginUpperLeft }),
        source.has(Modes::PIXEL_CENTER_INTEGER).then_some(Mode::PixelCenterInteger),
        tests_early.then_some(Mode::EarlyFragmentTests),
        has_depth.then_some(Mode::DepthReplacing),
        depth,
        has(BuiltIn::FragStencilRefEXT).then_some(Mode::StencilRefReplacingEXT),
        interlock.or(is_locked.then_some(Mode::PixelInterlockOrderedEXT)),
    ]
}
