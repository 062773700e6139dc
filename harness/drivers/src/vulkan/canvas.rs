//! Draws. Surfaces are filled and read in host memory.

use std::collections::BTreeMap;

use ash::prelude::VkResult;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Use};
use shakedown_test_files::{
    Canvas, Capability, Column, DrawCall, Rect, Scalar, Stage, Stop, Surface, SurfaceFormat,
    VertexData, Visit,
};

use super::commands::Work;
use super::graphics::{Attribute, FixedState, primitive};
use super::images::{Picture, format_of};
use super::limits::within;
use super::objects::Objects;
use super::{VulkanMachine, bad_script, fit, require};
use crate::machine::store;

impl Canvas for VulkanMachine<'_> {
    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<(), Stop> {
        self.surfaces.push(Picture::flat(size, format.texture_format())?);
        Ok(())
    }

    fn fill(&mut self, surface: Surface, area: Rect, mut value: [Scalar; 4]) -> Result<(), Stop> {
        let picture = &mut self.surfaces[surface.0];
        if picture.texture.format.is_depth() {
            value[0] = Scalar::Float(value[0].to_f64().clamp(0.0, 1.0) as f32);
        }
        for y in area.y..area.y + area.height {
            picture.fill([area.x, y, 0], area.width, value);
        }
        Ok(())
    }

    fn draw(&mut self, call: &DrawCall) -> Result<(), Stop> {
        let colors = call.colors.iter().map(|it| (it.0, Use::COLOR_ATTACHMENT));
        let depth = call.depth.map(|it| (it.0, Use::DEPTH_STENCIL_ATTACHMENT));
        let surfaces: Vec<_> = colors.chain(depth).collect();
        let inputs = self.input_attachments()?;
        let state = self.fixed_state(call, &inputs)?;
        for &(surface, usage) in &surfaces {
            self.objects.vulkan.check_image(&self.surfaces[surface], usage, Can::empty())?;
        }
        let uses =
            if self.only_compiles { BTreeMap::new() } else { self.gather(call.state, call.size)? };
        let (attributes, extent) = (state.attributes.clone(), state.extent);
        let (pass, pipeline) = self.graphics_pipeline(state)?;
        if self.only_compiles {
            return Ok(());
        }
        self.execute(pipeline, &uses, &surfaces, |objects, images, attached| {
            let all = attached.iter().chain(inputs.iter().flatten().map(|unit| &images[unit]));
            let views: Vec<_> = all.map(|image| image.view).collect();
            let framebuffer = framebuffer(objects, pass, &views, extent)?;
            let upload = |&it| Ok(objects.buffer(&column_bytes(call.vertices, it))?.handle);
            let vertex_buffers = attributes.iter().map(upload).collect::<VkResult<_>>()?;
            let DrawCall { first, count, instances, .. } = *call;
            Ok(Work::Draw { pass, framebuffer, extent, vertex_buffers, first, count, instances })
        })
    }

    fn read(&mut self, surface: Surface, area: Rect, visit: &mut Visit) -> Result<(), Stop> {
        let picture = &self.surfaces[surface.0];
        for y in area.y..area.y + area.height {
            let (pixels, mut x) = (Vec::from_iter(picture.row([area.x, y, 0], area.width)), area.x);
            for run in pixels.chunk_by(PartialEq::eq) {
                let width = run.len() as u32;
                visit(Rect { x, y, width, height: 1 }, &picture.decode(run[0]))?;
                x += width;
            }
        }
        Ok(())
    }
}

impl VulkanMachine<'_> {
    /// `inputs` are the units of the input attachments.
    fn fixed_state(&self, call: &DrawCall, inputs: &[Option<u32>]) -> Result<FixedState, Stop> {
        let (program, vulkan) = (self.program, self.objects.vulkan);
        let vertex = program.stage(Stage::Vertex);
        let vertex = vertex.ok_or_else(|| bad_script("there is no vertex shader".into()))?;
        let unknown = || Stop::Unsupported(format!("drawing {} on Vulkan", call.topology));
        let (topology, input) = primitive(call.topology).ok_or_else(unknown)?;
        if program.stage(Stage::Geometry).is_some_and(|it| it.mode(input).is_none()) {
            return Err(bad_script("the geometry shader takes other primitives".into()));
        }
        let attribute = |(column, it): (usize, &Column)| {
            let location = it.location.or(call.is_rect.then_some(column as u32))?;
            Some(Attribute { column, location, kind: it.ty.kind, count: it.ty.rows })
        };
        let given = call.vertices.columns.iter().enumerate().filter_map(attribute);
        let attributes = fit::feed(vertex, given.collect())?;
        for format in attributes.iter().map(|it| it.format()) {
            let is_read =
                vulkan.format_properties(format).buffer_features.contains(Can::VERTEX_BUFFER);
            require(is_read, &format!("vertex data of the format {format:?}"))?;
        }
        let (limits, [width, height]) = (&vulkan.properties.limits, call.size);
        let most = [
            limits.max_framebuffer_width,
            limits.max_framebuffer_height,
            limits.max_color_attachments,
        ];
        require(within([width, height, call.colors.len() as u32], most), "so large a framebuffer")?;
        let format = |surface: &Surface| self.surfaces[surface.0].format;
        let of_input = |unit| {
            let texture =
                call.state.texture(unit).ok_or_else(|| bad_script("an image is missing".into()))?;
            format_of(&texture.format).ok_or_else(|| Stop::unsupported_format(&texture.format))
        };
        let inputs = inputs.iter().map(|unit| unit.map(of_input).transpose());
        Ok(FixedState {
            inputs: inputs.collect::<Result<_, _>>()?,
            topology,
            attributes,
            extent: vk::Extent2D { width, height },
            colors: call.colors.iter().map(format).collect(),
            depth: call.depth.as_ref().map(format),
            tests_depth: call.depth.is_some() && call.state.is_enabled(Capability::DepthTest),
            culls: call.state.is_enabled(Capability::CullFace),
            polygon_mode: call.state.polygon_mode,
        })
    }

    fn graphics_pipeline(
        &mut self,
        state: FixedState,
    ) -> Result<(vk::RenderPass, vk::Pipeline), Stop> {
        if let Some(&(_, pass, pipeline)) = self.graphics.iter().find(|it| it.0 == state) {
            return Ok((pass, pipeline));
        }
        let (pass, pipeline) = self.compile(|objects, parts| {
            let pass = objects.render_pass(&state)?;
            Ok((pass, objects.graphics_pipeline(parts, &state, pass)?))
        })?;
        self.graphics.push((state, pass, pipeline));
        Ok((pass, pipeline))
    }
}

fn column_bytes(vertices: &VertexData, attribute: Attribute) -> Vec<u8> {
    let mut bytes = vec![0; vertices.rows.len() * attribute.size() as usize];
    let values = (0..vertices.rows.len()).flat_map(|row| vertices.values(row, attribute.column));
    let places = bytes.chunks_mut(attribute.kind.size() as usize);
    places.zip(values).for_each(|(place, &value)| store(place, value));
    bytes
}

pub(super) fn framebuffer(
    objects: &mut Objects,
    pass: vk::RenderPass,
    views: &[vk::ImageView],
    extent: vk::Extent2D,
) -> VkResult<vk::Framebuffer> {
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass)
        .attachments(views)
        .width(extent.width)
        .height(extent.height)
        .layers(1);
    // SAFETY: the views have this size, and the formats of the pass.
    unsafe {
        objects.make(|it| it.create_framebuffer(&info, None), ash::Device::destroy_framebuffer)
    }
}
