//! Draws. Surfaces are filled and read in host memory.

use std::collections::BTreeMap;

use ash::prelude::VkResult;
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Use};
use shakedown_test_files::{
    Canvas, Capability, Column, DrawCall, Rect, Scalar, Stage, Stop, Surface, SurfaceFormat,
    TextureFormat, VertexData, Visit,
};

use super::commands::Work;
use super::graphics::{Attribute, FixedState, primitive};
use super::images::{Image, Picture};
use super::limits::within;
use super::objects::Objects;
use super::{VulkanMachine, bad_script, fit, require};
use crate::machine::store;

impl Canvas for VulkanMachine<'_> {
    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<(), Stop> {
        let format = TextureFormat::from_qualifier(match format {
            SurfaceFormat::Rgba8 => "rgba8",
            SurfaceFormat::Rgba32f => "rgba32f",
            SurfaceFormat::Depth => "depth_component32f",
        });
        self.surfaces.push(Picture::flat(size, format)?);
        Ok(())
    }

    fn fill(&mut self, surface: Surface, area: Rect, mut value: [f32; 4]) -> Result<(), Stop> {
        let picture = &mut self.surfaces[surface.0];
        if picture.texture.format.is_depth() {
            value[0] = value[0].clamp(0.0, 1.0);
        }
        for y in area.y..area.y + area.height {
            picture.fill([area.x, y], area.width, value.map(Scalar::Float));
        }
        Ok(())
    }

    fn draw(&mut self, call: &DrawCall) -> Result<(), Stop> {
        let colors = call.colors.iter().map(|it| (it.0, Use::COLOR_ATTACHMENT));
        let depth = call.depth.map(|it| (it.0, Use::DEPTH_STENCIL_ATTACHMENT));
        let surfaces: Vec<_> = colors.chain(depth).collect();
        let state = self.fixed_state(call)?;
        for &(surface, usage) in &surfaces {
            self.objects.vulkan.check_image(&self.surfaces[surface], usage, Can::empty())?;
        }
        let uses = if self.only_compiles { BTreeMap::new() } else { self.gather(call.state)? };
        let (attributes, extent) = (state.attributes.clone(), state.extent);
        let (pass, pipeline) = self.graphics_pipeline(state)?;
        if self.only_compiles {
            return Ok(());
        }
        self.execute(pipeline, &uses, &surfaces, |objects, attached| {
            let framebuffer = framebuffer(objects, pass, attached, extent)?;
            let upload = |&it| Ok(objects.buffer(&column_bytes(call.vertices, it))?.handle);
            let vertex_buffers = attributes.iter().map(upload).collect::<VkResult<_>>()?;
            let DrawCall { first, count, instances, .. } = *call;
            Ok(Work::Draw { pass, framebuffer, extent, vertex_buffers, first, count, instances })
        })
    }

    fn read(&mut self, surface: Surface, area: Rect, visit: &mut Visit) -> Result<(), Stop> {
        let picture = &self.surfaces[surface.0];
        for y in area.y..area.y + area.height {
            let (pixels, mut x) = (Vec::from_iter(picture.row([area.x, y], area.width)), area.x);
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
    fn fixed_state(&self, call: &DrawCall) -> Result<FixedState, Stop> {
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
        Ok(FixedState {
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

fn framebuffer(
    objects: &mut Objects,
    pass: vk::RenderPass,
    attached: &[Image],
    extent: vk::Extent2D,
) -> VkResult<vk::Framebuffer> {
    let views: Vec<_> = attached.iter().map(|image| image.view).collect();
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass)
        .attachments(&views)
        .width(extent.width)
        .height(extent.height)
        .layers(1);
    // SAFETY: the views have this size, and the formats of the pass.
    unsafe {
        objects.make(|it| it.create_framebuffer(&info, None), ash::Device::destroy_framebuffer)
    }
}
