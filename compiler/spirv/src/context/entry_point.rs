//! The entry point and its execution modes.

use shakedown_ir::{
    BuiltinVariable, DepthLayout, Modes, Numeric, Primitive, Scalar, Spacing, Stage, Winding,
};
use spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op, StorageClass,
};

use super::Context;
use crate::Cause;
use crate::module::{Extension, Id, Target, Words, string};

fn model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
    }
}

/// The modes that take no operand and need a capability.
const SWITCHES: [(Modes, Mode, Capability); 11] = [
    (Modes::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage, Capability::SampleMaskPostDepthCoverage),
    (
        Modes::PIXEL_INTERLOCK_ORDERED,
        Mode::PixelInterlockOrderedEXT,
        Capability::FragmentShaderPixelInterlockEXT,
    ),
    (
        Modes::PIXEL_INTERLOCK_UNORDERED,
        Mode::PixelInterlockUnorderedEXT,
        Capability::FragmentShaderPixelInterlockEXT,
    ),
    (
        Modes::SAMPLE_INTERLOCK_ORDERED,
        Mode::SampleInterlockOrderedEXT,
        Capability::FragmentShaderSampleInterlockEXT,
    ),
    (
        Modes::SAMPLE_INTERLOCK_UNORDERED,
        Mode::SampleInterlockUnorderedEXT,
        Capability::FragmentShaderSampleInterlockEXT,
    ),
    (
        Modes::SHADING_RATE_INTERLOCK_ORDERED,
        Mode::ShadingRateInterlockOrderedEXT,
        Capability::FragmentShaderShadingRateInterlockEXT,
    ),
    (
        Modes::SHADING_RATE_INTERLOCK_UNORDERED,
        Mode::ShadingRateInterlockUnorderedEXT,
        Capability::FragmentShaderShadingRateInterlockEXT,
    ),
    (
        Modes::DERIVATIVE_GROUP_QUADS,
        Mode::DerivativeGroupQuadsKHR,
        Capability::ComputeDerivativeGroupQuadsKHR,
    ),
    (
        Modes::DERIVATIVE_GROUP_LINEAR,
        Mode::DerivativeGroupLinearKHR,
        Capability::ComputeDerivativeGroupLinearKHR,
    ),
    (Modes::QUAD_DERIVATIVES, Mode::QuadDerivativesKHR, Capability::QuadControlKHR),
    (Modes::FULL_QUADS, Mode::RequireFullQuadsKHR, Capability::QuadControlKHR),
];

/// Those that need only an extension.
const CONVERGENCE: [(Modes, Mode, Extension); 2] = [
    (Modes::MAXIMAL_RECONVERGENCE, Mode::MaximallyReconvergesKHR, Extension::Reconvergence),
    (
        Modes::SUBGROUP_UNIFORM_CONTROL_FLOW,
        Mode::SubgroupUniformControlFlowKHR,
        Extension::UniformControlFlow,
    ),
];

const INTERLOCKS: Modes = Modes::PIXEL_INTERLOCK_ORDERED
    .union(Modes::PIXEL_INTERLOCK_UNORDERED)
    .union(Modes::SAMPLE_INTERLOCK_ORDERED)
    .union(Modes::SAMPLE_INTERLOCK_UNORDERED)
    .union(Modes::SHADING_RATE_INTERLOCK_ORDERED)
    .union(Modes::SHADING_RATE_INTERLOCK_UNORDERED);

fn primitive_mode(primitive: Primitive, is_output: bool) -> Mode {
    match primitive {
        Primitive::Points if is_output => Mode::OutputPoints,
        Primitive::Points => Mode::InputPoints,
        Primitive::Lines if is_output => Mode::OutputLinesEXT,
        Primitive::Triangles if is_output => Mode::OutputTrianglesEXT,
        Primitive::Lines => Mode::InputLines,
        Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
        Primitive::Triangles => Mode::Triangles,
        Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        Primitive::LineStrip => Mode::OutputLineStrip,
        Primitive::TriangleStrip => Mode::OutputTriangleStrip,
        Primitive::Quads => Mode::Quads,
        Primitive::Isolines => Mode::Isolines,
    }
}

impl Context<'_> {
    pub(super) fn declare_entry_point(&mut self, main: Id) {
        let (stage, layout) = (self.shader.stage, &self.shader.layout);
        let (model, capability) = model(stage);
        self.module.require(capability);
        let mut head = Words::from_slice(&[model as u32, main]);
        head.extend(string("main"));
        self.module.entry_point.push_joined(Op::EntryPoint, &head, &self.interface.variables);

        let mut flags = vec![
            layout.input_primitive.map(|primitive| primitive_mode(primitive, false)),
            layout.output_primitive.map(|primitive| primitive_mode(primitive, true)),
            self.interface.captures.then_some(Mode::Xfb),
        ];
        match stage {
            Stage::Compute | Stage::Task => self.declare_local_size(main),
            Stage::Mesh => {
                self.declare_local_size(main);
                self.mode(main, Mode::OutputVertices, &[layout.max_vertices.unwrap_or(0)]);
                self.mode(main, Mode::OutputPrimitivesEXT, &[layout.max_primitives.unwrap_or(0)]);
            }
            Stage::TessControl => {
                self.mode(main, Mode::OutputVertices, &[layout.vertices.unwrap_or(1)])
            }
            Stage::TessEvaluation => flags.extend(self.tessellator_modes()),
            Stage::Geometry => {
                self.mode(main, Mode::Invocations, &[layout.invocations.unwrap_or(1)]);
                self.mode(main, Mode::OutputVertices, &[layout.max_vertices.unwrap_or(0)]);
            }
            Stage::Fragment => flags.extend(self.fragment_modes()),
            _ => {}
        }
        flags.into_iter().flatten().for_each(|mode| self.mode(main, mode, &[]));
        if self.interface.captures {
            self.module.require(Capability::TransformFeedback);
        }
        self.declare_switches(main);
    }

    fn declare_switches(&mut self, main: Id) {
        let mut modes = self.shader.layout.modes;
        if self.has_interlock && !modes.intersects(INTERLOCKS) {
            modes |= Modes::PIXEL_INTERLOCK_ORDERED;
        }
        for (_, mode, capability) in SWITCHES.into_iter().filter(|row| modes.contains(row.0)) {
            self.module.require(capability);
            self.mode(main, mode, &[]);
        }
        for (_, mode, extension) in CONVERGENCE.into_iter().filter(|row| modes.contains(row.0)) {
            self.module.features.extend(extension);
            self.mode(main, mode, &[]);
        }
        if modes.contains(Modes::PRIMITIVE_CULLING) {
            if !self.shader.stage.is_ray_tracing() {
                self.module.require(Capability::RayQueryKHR);
            }
            self.module.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    fn declare_local_size(&mut self, main: Id) {
        let layout = &self.shader.layout;
        let defaults = layout.local_size.unwrap_or([1; 3]);
        if layout.local_size_ids == [None; 3] {
            return self.mode(main, Mode::LocalSize, &defaults);
        }
        let sizes = [0, 1, 2].map(|axis| match layout.local_size_ids[axis] {
            Some(spec) => self.specialized_as(spec, Scalar::UINT),
            None => self.splat(Numeric::UINT, defaults[axis].into()),
        });
        // SPIR-V 1.6 deprecates the builtin, and Vulkan has the other mode only from 1.3.
        if self.module.is_at_least(6) {
            let head = [main, Mode::LocalSizeId as u32];
            return self.module.entry_point.push_joined(Op::ExecutionModeId, &head, &sizes);
        }
        let ty = self.numeric_type(Numeric::vector(Scalar::UINT, 3));
        let size = Target::Whole(self.module.constant(Op::SpecConstantComposite, ty, &sizes));
        self.module.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        self.mode(main, Mode::LocalSize, &defaults);
    }

    fn mode(&mut self, main: Id, mode: Mode, operands: &[u32]) {
        self.module.entry_point.push_joined(Op::ExecutionMode, &[main, mode as u32], operands);
    }

    fn tessellator_modes(&self) -> [Option<Mode>; 3] {
        let layout = &self.shader.layout;
        let spacing = match layout.spacing {
            Some(Spacing::Equal) | None => Mode::SpacingEqual,
            Some(Spacing::FractionalEven) => Mode::SpacingFractionalEven,
            Some(Spacing::FractionalOdd) => Mode::SpacingFractionalOdd,
        };
        let winding = match layout.winding {
            Some(Winding::Clockwise) => Mode::VertexOrderCw,
            Some(Winding::CounterClockwise) | None => Mode::VertexOrderCcw,
        };
        let points = layout.modes.contains(Modes::POINT_MODE).then_some(Mode::PointMode);
        [Some(spacing), Some(winding), points]
    }

    fn fragment_modes(&mut self) -> [Option<Mode>; 6] {
        let layout = &self.shader.layout;
        let has = |modes| layout.modes.contains(modes);
        if self.is_vulkan() && has(Modes::PIXEL_CENTER_INTEGER) {
            self.refuse(Cause::PixelCenterInteger, BuiltinVariable::FragCoord.name());
        }
        // Vulkan asks nothing of a shader whose output is blended so.
        if !self.is_vulkan() && has(Modes::BLEND_SUPPORT) {
            self.refuse(Cause::AdvancedBlending, "");
        }
        let is_upper = self.is_vulkan() || has(Modes::ORIGIN_UPPER_LEFT);
        let stencil = self.declared_builtin(BuiltIn::FragStencilRefEXT, StorageClass::Output);
        let depth = self.declared_builtin(BuiltIn::FragDepth, StorageClass::Output);
        [
            Some(if is_upper { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft }),
            has(Modes::PIXEL_CENTER_INTEGER).then_some(Mode::PixelCenterInteger),
            stencil.map(|_| Mode::StencilRefReplacingEXT),
            (has(Modes::EARLY_FRAGMENT_TESTS) || has(Modes::POST_DEPTH_COVERAGE))
                .then_some(Mode::EarlyFragmentTests),
            depth.map(|_| Mode::DepthReplacing),
            depth.and(layout.depth).and_then(|layout| match layout {
                DepthLayout::Any => None,
                DepthLayout::Greater => Some(Mode::DepthGreater),
                DepthLayout::Less => Some(Mode::DepthLess),
                DepthLayout::Unchanged => Some(Mode::DepthUnchanged),
            }),
        ]
    }
}
