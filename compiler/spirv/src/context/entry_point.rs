//! The entry point and its execution modes.

use shakedown_ir::{BuiltinVariable, DepthLayout, Modes, Primitive, Spacing, Stage, Winding};
use spirv::{BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, Op, StorageClass};

use super::Context;
use crate::Cause;
use crate::module::{Id, Words, string};

fn model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
    }
}

fn primitive_mode(primitive: Primitive, is_output: bool) -> Mode {
    match primitive {
        Primitive::Points if is_output => Mode::OutputPoints,
        Primitive::Points => Mode::InputPoints,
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
            Stage::Vertex => {}
            Stage::Compute => {
                self.mode(main, Mode::LocalSize, &layout.local_size.unwrap_or([1; 3]))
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
        }
        flags.into_iter().flatten().for_each(|mode| self.mode(main, mode, &[]));
        if self.interface.captures {
            self.module.require(Capability::TransformFeedback);
        }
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

    fn fragment_modes(&mut self) -> [Option<Mode>; 5] {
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
        let depth = self.declared_builtin(BuiltIn::FragDepth, StorageClass::Output);
        [
            Some(if is_upper { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft }),
            has(Modes::PIXEL_CENTER_INTEGER).then_some(Mode::PixelCenterInteger),
            has(Modes::EARLY_FRAGMENT_TESTS).then_some(Mode::EarlyFragmentTests),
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
