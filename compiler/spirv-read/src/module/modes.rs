//! Execution modes, which become the layout of the stage.

use shakedown_ir::{
    DepthLayout, Environment, Modes, Primitive, Shader, Spacing, SpecId, SpecKind, Stage,
    StageLayout, Winding,
};
use spirv::{Capability, Decoration, ExecutionMode, Op};

use super::Parsed;
use super::constants::default_size;
use crate::binary::{Instruction, exactly, leading};
use crate::error::{Read, ensure};
use crate::{Feature, Mode, Rule};

impl Parsed<'_> {
    pub(super) fn read_mode(&mut self, instruction: Instruction<'_>, shader: &mut Shader) -> Read {
        use ExecutionMode as M;

        let ([_, number], rest) = leading(instruction.operands)?;
        let mode = M::from_u32(number).ok_or(Feature::Unknown("execution mode", number))?;
        ensure(stages(mode)?.contains(&shader.stage), Rule::ExecutionMode)?;
        ensure(
            (instruction.site.op == Op::ExecutionModeId) == (mode == M::LocalSizeId),
            Rule::ExecutionMode,
        )?;
        let mut operands = rest.to_vec();
        match mode {
            M::LocalSizeId => {
                let [x, y, z] = exactly(rest)?.map(|id| self.parameter(id, shader));
                operands = specialize_size([x?, y?, z?], shader)?.to_vec();
            }
            M::Xfb => self.require(Capability::TransformFeedback)?,
            // The interpreter does these anyway, but the IR cannot ask a device for them.
            M::DenormPreserve | M::SignedZeroInfNanPreserve | M::RoundingModeRTE => {
                ensure(!self.is_rewritten(), Feature::ExecutionMode(mode))?;
            }
            _ => {}
        }
        apply(mode, &operands, shader.stage, &mut shader.layout)?;
        self.declarations.modes.push(Mode { mode, operands });
        Ok(())
    }

    /// Adds what decorations say of the stage, and checks that nothing is missing.
    pub(super) fn finish_modes(&self, shader: &mut Shader) -> Read {
        if let Some(size) = self.workgroup_size.filter(|_| shader.stage.has_work_groups()) {
            shader.layout.local_size = Some(specialize_size(size, shader)?);
        }
        let culls = self.has(Capability::RayTraversalPrimitiveCullingKHR);
        shader.layout.modes.set(Modes::PRIMITIVE_CULLING, culls);
        self.read_strides(&mut shader.layout)?;
        let has = |mode| self.declarations.modes.iter().any(|it| it.mode == mode);
        let layout = &shader.layout;
        let is_complete = match shader.stage {
            Stage::Compute | Stage::Task => layout.local_size.is_some(),
            Stage::Mesh => {
                layout.local_size.and(layout.output_primitive).is_some()
                    && layout.max_vertices.and(layout.max_primitives).is_some()
            }
            Stage::Geometry => layout.input_primitive.and(layout.output_primitive).is_some(),
            Stage::Fragment if self.environment == Environment::Vulkan => {
                has(ExecutionMode::OriginUpperLeft)
                    && !has(ExecutionMode::OriginLowerLeft)
                    && !has(ExecutionMode::PixelCenterInteger)
            }
            Stage::Fragment => {
                has(ExecutionMode::OriginUpperLeft) != has(ExecutionMode::OriginLowerLeft)
            }
            _ => true,
        };
        ensure(is_complete, Rule::ExecutionMode)
    }

    fn read_strides(&self, layout: &mut StageLayout) -> Read {
        for variable in &self.declarations.variables {
            let [buffer, stride] = [Decoration::XfbBuffer, Decoration::XfbStride]
                .map(|it| variable.decorations.get(it));
            if let (Some(buffer), Some(stride)) = (buffer, stride) {
                let known = layout.xfb_strides.get_mut(buffer as usize);
                *known.ok_or(Feature::Other("so many buffers for transform feedback"))? =
                    Some(stride);
            }
        }
        Ok(())
    }
}

/// Notes the dimensions that are specialised, and gives the defaults of all.
fn specialize_size(size: [SpecId; 3], shader: &mut Shader) -> Read<[u32; 3]> {
    shader.layout.local_size_ids =
        size.map(|it| (shader.spec(it).kind != SpecKind::Constant).then_some(it));
    let [x, y, z] = size.map(|it| {
        default_size(it, shader).ok_or(Feature::Other("work groups that are empty by default"))
    });
    Ok([x?, y?, z?])
}

/// The modes that are one flag of the IR, with the stages that can have them.
fn flag(mode: ExecutionMode) -> Option<(Modes, &'static [Stage])> {
    use ExecutionMode as M;

    const FRAGMENT: &[Stage] = &[Stage::Fragment];
    const GROUPED: &[Stage] = &[Stage::Compute, Stage::Task, Stage::Mesh];
    Some(match mode {
        M::OriginUpperLeft => (Modes::ORIGIN_UPPER_LEFT, FRAGMENT),
        M::PixelCenterInteger => (Modes::PIXEL_CENTER_INTEGER, FRAGMENT),
        M::EarlyFragmentTests => (Modes::EARLY_FRAGMENT_TESTS, FRAGMENT),
        M::PostDepthCoverage => (Modes::POST_DEPTH_COVERAGE, FRAGMENT),
        M::PixelInterlockOrderedEXT => (Modes::PIXEL_INTERLOCK_ORDERED, FRAGMENT),
        M::PixelInterlockUnorderedEXT => (Modes::PIXEL_INTERLOCK_UNORDERED, FRAGMENT),
        M::SampleInterlockOrderedEXT => (Modes::SAMPLE_INTERLOCK_ORDERED, FRAGMENT),
        M::SampleInterlockUnorderedEXT => (Modes::SAMPLE_INTERLOCK_UNORDERED, FRAGMENT),
        M::ShadingRateInterlockOrderedEXT => (Modes::SHADING_RATE_INTERLOCK_ORDERED, FRAGMENT),
        M::ShadingRateInterlockUnorderedEXT => (Modes::SHADING_RATE_INTERLOCK_UNORDERED, FRAGMENT),
        M::RequireFullQuadsKHR => (Modes::FULL_QUADS, FRAGMENT),
        M::QuadDerivativesKHR => (Modes::QUAD_DERIVATIVES, Stage::ALL),
        M::MaximallyReconvergesKHR => (Modes::MAXIMAL_RECONVERGENCE, Stage::ALL),
        M::SubgroupUniformControlFlowKHR => (Modes::SUBGROUP_UNIFORM_CONTROL_FLOW, Stage::ALL),
        M::DerivativeGroupQuadsKHR => (Modes::DERIVATIVE_GROUP_QUADS, GROUPED),
        M::DerivativeGroupLinearKHR => (Modes::DERIVATIVE_GROUP_LINEAR, GROUPED),
        M::PointMode => (Modes::POINT_MODE, &[Stage::TessControl, Stage::TessEvaluation]),
        _ => return None,
    })
}

/// The stages that can have a mode.
fn stages(mode: ExecutionMode) -> Read<&'static [Stage]> {
    use ExecutionMode as M;
    use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEvaluation};

    Ok(match mode {
        M::LocalSize | M::LocalSizeId => &[Compute, Task, Mesh],
        M::OriginLowerLeft | M::DepthReplacing | M::StencilRefReplacingEXT => &[Fragment],
        M::DepthGreater | M::DepthLess | M::DepthUnchanged => &[Fragment],
        M::InputPoints | M::InputLines | M::InputLinesAdjacency => &[Geometry],
        M::InputTrianglesAdjacency | M::Invocations => &[Geometry],
        M::OutputLineStrip | M::OutputTriangleStrip => &[Geometry],
        M::OutputPoints => &[Geometry, Mesh],
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => &[Mesh],
        M::OutputVertices => &[Geometry, TessControl, TessEvaluation, Mesh],
        M::Triangles => &[Geometry, TessControl, TessEvaluation],
        M::Quads | M::Isolines | M::VertexOrderCw | M::VertexOrderCcw => {
            &[TessControl, TessEvaluation]
        }
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd => {
            &[TessControl, TessEvaluation]
        }
        M::Xfb | M::DenormPreserve | M::SignedZeroInfNanPreserve | M::RoundingModeRTE => Stage::ALL,
        _ => flag(mode).ok_or(Feature::ExecutionMode(mode))?.1,
    })
}

fn apply(mode: ExecutionMode, operands: &[u32], stage: Stage, layout: &mut StageLayout) -> Read {
    use ExecutionMode as M;

    /// A second mode of one kind must say the same.
    fn set<T: PartialEq>(field: &mut Option<T>, value: T) -> Read {
        ensure(field.as_ref().is_none_or(|known| *known == value), Rule::ExecutionMode)?;
        *field = Some(value);
        Ok(())
    }

    let number = || exactly(operands).map(|[number]| number);
    match mode {
        M::LocalSize | M::LocalSizeId => set(&mut layout.local_size, exactly(operands)?),
        M::Invocations => set(&mut layout.invocations, number()?),
        M::OutputVertices if matches!(stage, Stage::Geometry | Stage::Mesh) => {
            set(&mut layout.max_vertices, number()?)
        }
        M::OutputVertices => set(&mut layout.vertices, number()?),
        M::OutputPrimitivesEXT => set(&mut layout.max_primitives, number()?),
        M::DepthGreater => set(&mut layout.depth, DepthLayout::Greater),
        M::DepthLess => set(&mut layout.depth, DepthLayout::Less),
        M::DepthUnchanged => set(&mut layout.depth, DepthLayout::Unchanged),
        M::InputPoints => set(&mut layout.input_primitive, Primitive::Points),
        M::InputLines => set(&mut layout.input_primitive, Primitive::Lines),
        M::InputLinesAdjacency => set(&mut layout.input_primitive, Primitive::LinesAdjacency),
        M::Triangles => set(&mut layout.input_primitive, Primitive::Triangles),
        M::InputTrianglesAdjacency => {
            set(&mut layout.input_primitive, Primitive::TrianglesAdjacency)
        }
        M::Quads => set(&mut layout.input_primitive, Primitive::Quads),
        M::Isolines => set(&mut layout.input_primitive, Primitive::Isolines),
        M::OutputPoints => set(&mut layout.output_primitive, Primitive::Points),
        M::OutputLinesEXT => set(&mut layout.output_primitive, Primitive::Lines),
        M::OutputTrianglesEXT => set(&mut layout.output_primitive, Primitive::Triangles),
        M::OutputLineStrip => set(&mut layout.output_primitive, Primitive::LineStrip),
        M::OutputTriangleStrip => set(&mut layout.output_primitive, Primitive::TriangleStrip),
        M::SpacingEqual => set(&mut layout.spacing, Spacing::Equal),
        M::SpacingFractionalEven => set(&mut layout.spacing, Spacing::FractionalEven),
        M::SpacingFractionalOdd => set(&mut layout.spacing, Spacing::FractionalOdd),
        M::VertexOrderCw => set(&mut layout.winding, Winding::Clockwise),
        M::VertexOrderCcw => set(&mut layout.winding, Winding::CounterClockwise),
        _ => {
            layout.modes |= flag(mode).map_or(Modes::empty(), |row| row.0);
            Ok(())
        }
    }
}
