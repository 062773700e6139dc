//! Graphics pipelines. Whatever a script cannot change is as Amber has it.

use ash::Device;
use ash::prelude::VkResult;
use ash::vk::{self, ImageUsageFlags as Use, PrimitiveTopology as Primitives};
use shakedown_test_files::{PolygonMode, ScalarType, Topology};
use spirv::ExecutionMode as Input;

use super::images::{format_of_numbers, layout_for};
use super::objects::Objects;
use super::pipeline::Parts;

/// One column of the vertex data.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Attribute {
    pub(super) column: usize,
    pub(super) location: u32,
    pub(super) kind: ScalarType,
    pub(super) count: u8,
}

impl Attribute {
    pub(super) fn size(self) -> u32 {
        self.kind.size() * u32::from(self.count)
    }

    pub(super) fn format(self) -> vk::Format {
        format_of_numbers(self.kind, self.count.into())
    }
}

/// All of a draw that is part of its pipeline.
#[derive(PartialEq)]
pub(super) struct FixedState {
    pub(super) topology: Primitives,
    /// Each has a buffer of its own.
    pub(super) attributes: Vec<Attribute>,
    pub(super) extent: vk::Extent2D,
    pub(super) colors: Vec<vk::Format>,
    pub(super) depth: Option<vk::Format>,
    /// The input attachments, by their indices.
    pub(super) inputs: Vec<Option<vk::Format>>,
    pub(super) tests_depth: bool,
    pub(super) culls: bool,
    pub(super) polygon_mode: Option<PolygonMode>,
}

/// Vulkan's name for a topology that it has, and what a geometry shader gets from it.
pub(super) fn primitive(topology: Topology) -> Option<(Primitives, Input)> {
    use Input::{InputLines, InputLinesAdjacency, InputPoints, InputTrianglesAdjacency, Triangles};
    Some(match topology {
        Topology::Points => (Primitives::POINT_LIST, InputPoints),
        Topology::Lines => (Primitives::LINE_LIST, InputLines),
        Topology::LineStrip => (Primitives::LINE_STRIP, InputLines),
        Topology::Triangles => (Primitives::TRIANGLE_LIST, Triangles),
        Topology::TriangleStrip => (Primitives::TRIANGLE_STRIP, Triangles),
        Topology::TriangleFan => (Primitives::TRIANGLE_FAN, Triangles),
        Topology::LinesAdjacency => (Primitives::LINE_LIST_WITH_ADJACENCY, InputLinesAdjacency),
        Topology::LineStripAdjacency => {
            (Primitives::LINE_STRIP_WITH_ADJACENCY, InputLinesAdjacency)
        }
        Topology::TrianglesAdjacency => {
            (Primitives::TRIANGLE_LIST_WITH_ADJACENCY, InputTrianglesAdjacency)
        }
        Topology::TriangleStripAdjacency => {
            (Primitives::TRIANGLE_STRIP_WITH_ADJACENCY, InputTrianglesAdjacency)
        }
        Topology::LineLoop | Topology::Quads | Topology::QuadStrip | Topology::Polygon => {
            return None;
        }
    })
}

impl FixedState {
    fn rasterization(&self) -> vk::PipelineRasterizationStateCreateInfo<'_> {
        vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(match self.polygon_mode {
                None | Some(PolygonMode::Fill) => vk::PolygonMode::FILL,
                Some(PolygonMode::Line) => vk::PolygonMode::LINE,
                Some(PolygonMode::Point) => vk::PolygonMode::POINT,
            })
            .cull_mode(if self.culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0)
    }
}

impl Objects<'_> {
    /// Its attachments are the colours, the depths and then the inputs, which it loads and stores.
    pub(super) fn render_pass(&mut self, state: &FixedState) -> VkResult<vk::RenderPass> {
        let colors = state.colors.iter().map(|&it| (it, layout_for(Use::COLOR_ATTACHMENT)));
        let depth = state.depth.map(|it| (it, layout_for(Use::DEPTH_STENCIL_ATTACHMENT)));
        let inputs =
            state.inputs.iter().flatten().map(|&it| (it, layout_for(Use::INPUT_ATTACHMENT)));
        let describe = |(attachment, (format, layout))| {
            let description = vk::AttachmentDescription::default()
                .format(format)
                .samples(vk::SampleCountFlags::TYPE_1)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .store_op(vk::AttachmentStoreOp::STORE)
                .initial_layout(layout)
                .final_layout(layout);
            (description, vk::AttachmentReference { attachment, layout })
        };
        let (attachments, references): (Vec<_>, Vec<_>) =
            (0..).zip(colors.chain(depth).chain(inputs)).map(describe).unzip();
        let (colors, rest) = references.split_at(state.colors.len());
        let (depth, inputs) = rest.split_at(state.depth.iter().len());
        let unused = vk::AttachmentReference::default().attachment(vk::ATTACHMENT_UNUSED);
        let mut inputs = inputs.iter().copied();
        let inputs: Vec<_> = state
            .inputs
            .iter()
            .map(|it| it.and_then(|_| inputs.next()).unwrap_or(unused))
            .collect();
        let subpass =
            vk::SubpassDescription::default().color_attachments(colors).input_attachments(&inputs);
        let subpass = [depth.iter().fold(subpass, |all, it| all.depth_stencil_attachment(it))];
        let info =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
        // SAFETY: `info` borrows what it points to.
        unsafe { self.make(|it| it.create_render_pass(&info, None), Device::destroy_render_pass) }
    }

    pub(super) fn graphics_pipeline(
        &mut self,
        parts: &Parts,
        state: &FixedState,
        pass: vk::RenderPass,
    ) -> VkResult<vk::Pipeline> {
        let describe = |(binding, it): (u32, &Attribute)| {
            let attribute = vk::VertexInputAttributeDescription::default().binding(binding);
            let buffer = vk::VertexInputBindingDescription::default().binding(binding);
            (attribute.location(it.location).format(it.format()), buffer.stride(it.size()))
        };
        let (attributes, buffers): (Vec<_>, Vec<_>) =
            (0..).zip(&state.attributes).map(describe).unzip();
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_attribute_descriptions(&attributes)
            .vertex_binding_descriptions(&buffers);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);
        let [width, height] = [state.extent.width, state.extent.height].map(|it| it as f32);
        let whole = [vk::Viewport::default().width(width).height(height).max_depth(1.0)];
        let scissors = [state.extent.into()];
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&whole).scissors(&scissors);
        let rasterization = state.rasterization();
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.tests_depth)
            .depth_write_enable(state.tests_depth)
            .depth_compare_op(vk::CompareOp::LESS);
        let unblended = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let unblended = vec![unblended; state.colors.len()];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&unblended);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .layout(parts.layout)
            .render_pass(pass);
        // SAFETY: `info` borrows what it points to, and the objects that it names are alive.
        unsafe {
            self.pipeline(parts, |device, stages| {
                device.create_graphics_pipelines(
                    vk::PipelineCache::null(),
                    &[info.stages(stages)],
                    None,
                )
            })
        }
    }
}
