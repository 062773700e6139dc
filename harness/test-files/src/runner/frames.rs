//! Framebuffers: clearing them, drawing to them and reading their pixels.

use std::collections::BTreeMap;

use super::units::Unit;
use super::{Runner, require};
use crate::{
    Area, Column, Command, Draw, DrawCall, FramebufferRole, Rect, Scalar, ScalarType, ScriptLine,
    Stop, Surface, SurfaceFormat, TextureTarget, Topology, VertexData, Visit,
};

/// The most texels that one texture may have, and the most pixels of the window.
pub(crate) const MAX_TEXELS: u64 = 1 << 20;
/// The most textures in one framebuffer.
pub(crate) const MAX_ATTACHMENTS: usize = 8;
/// The most textures that a script may draw to.
const MAX_SURFACES: usize = 32;
/// The most vertices of one draw, over all its instances.
pub(crate) const MAX_VERTICES: u64 = 1 << 14;
/// A draw is told of this many probes one by one. If more follow it, all pixels count as probed.
const MAX_LISTED_PROBES: usize = 1024;

/// What the runner knows of pixels.
#[derive(Default)]
pub(super) struct Frames<'a> {
    pub(super) units: BTreeMap<u32, Unit<'a>>,
    /// The unit of the latest `texture` command.
    pub(super) active_unit: u32,
    /// The units of the framebuffer that is drawn to; none for the window.
    pub(super) draw_units: &'a [u32],
    pub(super) read_unit: Option<u32>,
    /// The window's colours and depths, once they are needed.
    window: Option<(Surface, Option<Surface>)>,
    surface_count: usize,
    pub(super) clear_color: Option<[f32; 4]>,
    pub(super) clear_depth: Option<f32>,
}

pub(super) fn check_size(what: &str, size: &[u32]) -> Result<(), Stop> {
    let count = size.iter().fold(1, |all: u64, &length| all.saturating_mul(length.into()));
    require((1..=MAX_TEXELS).contains(&count), || {
        format!("{what} has from 1 to {MAX_TEXELS} texels")
    })
}

pub(super) fn unsupported<T>(what: &str) -> Result<T, Stop> {
    Err(Stop::Unsupported(what.into()))
}

impl<'a> Runner<'a> {
    pub(super) fn bind_framebuffer(
        &mut self,
        role: FramebufferRole,
        units: &'a [u32],
    ) -> Result<(), Stop> {
        require(units.len() <= MAX_ATTACHMENTS, || {
            format!("a framebuffer has at most {MAX_ATTACHMENTS} textures")
        })?;
        for &unit in units {
            if self.unit(unit)?.texture.target != TextureTarget::D2 {
                return unsupported("a texture of this kind as a framebuffer");
            }
            if self.size_of(Some(unit)) != self.size_of(Some(units[0])) {
                return unsupported("a framebuffer whose textures differ in size");
            }
        }
        if role != FramebufferRole::Read {
            self.frames.draw_units = units;
        }
        if role != FramebufferRole::Draw {
            self.frames.read_unit = units.first().copied();
        }
        Ok(())
    }

    /// The size of a texture that has been bound as a framebuffer, or of the window.
    fn size_of(&self, unit: Option<u32>) -> [u32; 2] {
        let texture = unit.map(|unit| self.frames.units[&unit].texture);
        texture.map_or(self.scene.size, |texture| [texture.width, texture.height])
    }

    pub(super) fn draw_size(&self) -> [u32; 2] {
        self.size_of(self.frames.draw_units.first().copied())
    }

    fn create_surface(&mut self, size: [u32; 2], format: SurfaceFormat) -> Result<Surface, Stop> {
        let surface = Surface(self.frames.surface_count);
        require(surface.0 < MAX_SURFACES, || format!("the limit is {MAX_SURFACES} framebuffers"))?;
        self.machine.canvas()?.create_surface(size, format)?;
        self.frames.surface_count += 1;
        Ok(surface)
    }

    fn window(&mut self) -> Result<(Surface, Option<Surface>), Stop> {
        if let Some(window) = self.frames.window {
            return Ok(window);
        }
        let size = self.scene.size;
        check_size("the window", &size)?;
        let colors = self.create_surface(size, SurfaceFormat::Rgba8)?;
        let depths = self.scene.has_depth.then(|| self.create_surface(size, SurfaceFormat::Depth));
        Ok(*self.frames.window.insert((colors, depths.transpose()?)))
    }

    /// On Vulkan the window's depths go with whatever is drawn to.
    fn shared_depths(&mut self) -> Result<Option<Surface>, Stop> {
        if !self.state.is_vulkan || !self.scene.has_depth {
            return Ok(None);
        }
        require(self.draw_size() == self.scene.size, || "the depths are of another size".into())?;
        Ok(self.window()?.1)
    }

    /// Moves the pixels of a texture to a surface, if they are not there yet.
    fn surface(&mut self, unit: u32) -> Result<Surface, Stop> {
        let &mut Unit { texture, cleared_to, is_image, surface, .. } = self.overwrite(unit)?;
        let format = match (surface, SurfaceFormat::of(&texture.format)) {
            (Some(surface), _) => return Ok(surface),
            _ if is_image => return unsupported("drawing to an image"),
            (None, Some(format)) => format,
            _ => return unsupported(&format!("drawing to a {} texture", texture.format)),
        };
        let surface = self.create_surface([texture.width, texture.height], format)?;
        let fills = match cleared_to {
            Some(color) => vec![(Rect::whole([texture.width, texture.height]), color)],
            None => texture.patches(),
        };
        for (area, color) in fills {
            self.machine.canvas()?.fill(surface, area, color)?;
        }
        self.unit(unit)?.surface = Some(surface);
        Ok(surface)
    }

    /// As in piglit, only what has been given a value to clear to is cleared.
    pub(super) fn clear(&mut self) -> Result<(), Stop> {
        let (size, color) = (self.draw_size(), self.frames.clear_color);
        let whole = Rect::whole(size);
        // On a machine that does not draw, no script can probe the window.
        if self.frames.draw_units.is_empty() && self.machine.canvas().is_ok() {
            let (colors, depths) = self.window()?;
            let depth = self.frames.clear_depth.map(|depth| [depth; 4]);
            for (surface, value) in
                [Some(colors).zip(color), depths.zip(depth)].into_iter().flatten()
            {
                self.machine.canvas()?.fill(surface, whole, value.map(Scalar::Float))?;
            }
        }
        if !self.frames.draw_units.is_empty()
            && let Some((surface, depth)) = self.shared_depths()?.zip(self.frames.clear_depth)
        {
            self.machine.canvas()?.fill(surface, whole, [Scalar::Float(depth); 4])?;
        }
        let Some(color) = color else { return Ok(()) };
        for &number in self.frames.draw_units {
            let unit = self.overwrite(number)?;
            let kind = unit.texture.format.kind();
            // piglit leaves them undefined, and Amber gives them the bits of the floats.
            if !kind.is_floating() && color != [0.0; 4] {
                return unsupported("clearing a texture of integers to other than zeros");
            }
            let mut color = color.map(|channel| Scalar::from_f64(kind, channel.into()));
            // A machine takes all texels of such a texture for values of its format.
            if unit.texture.is_explicit() {
                unit.texture.format.round(std::slice::from_mut(&mut color));
            }
            unit.cleared_to = Some(color);
            match (unit.surface, unit.texture) {
                (Some(surface), _) => self.machine.canvas()?.fill(surface, whole, color)?,
                (None, texture) => {
                    let texels = &mut whole.positions().map(|_| color);
                    self.machine.set_image(number, texture, texels)?;
                }
            }
        }
        Ok(())
    }

    /// `later` is the rest of the script.
    pub(super) fn draw(&mut self, draw: Draw, later: &[ScriptLine]) -> Result<(), Stop> {
        let (colors, depth) = match self.frames.draw_units {
            [] => self.window().map(|(colors, depths)| (vec![colors], depths))?,
            units => {
                let colors = units.iter().map(|&it| self.surface(it)).collect::<Result<_, _>>()?;
                (colors, self.shared_depths()?)
            }
        };
        let size = self.draw_size();
        let corners = corners(draw, size, self.state.is_vulkan);
        let Some(vertices) = corners.as_ref().or(self.scene.vertices) else {
            return unsupported("vertex data of this type");
        };
        let (topology, first, count, instances) = match draw {
            Draw::Rect { instances, .. } => (Topology::TriangleStrip, 0, 4, instances),
            Draw::TexturedRect { .. } => (Topology::TriangleStrip, 0, 4, 1),
            Draw::Arrays { topology, first, count, instances } => {
                (topology, first, count, instances)
            }
        };
        let end = u64::from(first) + u64::from(count);
        require(end.max(1) * u64::from(instances.max(1)) <= MAX_VERTICES, || {
            format!("the limit is {MAX_VERTICES} vertices, over all instances")
        })?;
        require(vertices.columns.is_empty() || end <= vertices.rows.len() as u64, || {
            match self.state.is_vulkan {
                true => format!("the vertex data has {} elements", vertices.rows.len()),
                false => format!("`[vertex data]` has {} rows", vertices.rows.len()),
            }
        })?;
        let probed = self.probed_by(later);
        self.machine.canvas()?.draw(&DrawCall {
            topology,
            vertices,
            is_rect: corners.is_some(),
            first,
            count,
            instances,
            state: &self.state,
            size,
            colors: &colors,
            depth,
            probed: &probed,
            scope: self.scope,
        })
    }

    /// The pixels of the current framebuffer that these steps may read before they clear it.
    fn probed_by(&self, steps: &[ScriptLine]) -> Vec<Rect> {
        let size = self.draw_size();
        let mut is_same_framebuffer = true;
        let mut probed = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            match step.command {
                _ if probed.len() > MAX_LISTED_PROBES || index > 16 * MAX_LISTED_PROBES => {
                    return vec![Rect::whole(size)];
                }
                Command::ProbePixels { area: Area::All, .. } => return vec![Rect::whole(size)],
                Command::ProbePixels { area, .. } => probed.push(area.on(size)),
                Command::ProbeDepth { position, .. } => probed.push(Rect::pixel(position)),
                Command::ProbeTexel { position: [x, y, _], .. } => {
                    // The attachments of one pixel are probed one after the other.
                    let pixel = Rect::pixel([x, y]);
                    probed.extend(Some(pixel).filter(|it| probed.last() != Some(it)));
                }
                Command::BindFramebuffer { .. } => is_same_framebuffer = false,
                Command::Clear if is_same_framebuffer && self.clears_everything() => break,
                _ => {}
            }
        }
        probed
    }

    fn clears_everything(&self) -> bool {
        self.frames.clear_color.is_some()
            && (self.frames.clear_depth.is_some() || !self.scene.has_depth)
    }

    fn locate(&self, area: Area) -> Result<Rect, Stop> {
        locate(area, self.size_of(self.frames.read_unit))
    }

    pub(super) fn read_colors(&mut self, area: Area, visit: &mut Visit) -> Result<(), Stop> {
        let surface = match self.frames.read_unit {
            None => self.window()?.0,
            Some(unit) => match *self.unit(unit)? {
                Unit { texture, .. } if !texture.format.kind().is_floating() => {
                    return unsupported("probing a texture of integers for a colour");
                }
                Unit { surface: Some(surface), .. } => surface,
                Unit { surface: None, .. } => {
                    let mut positions = self.locate(area)?.positions();
                    return positions
                        .try_for_each(|[x, y]| self.read_texel(unit, [x, y, 0], visit));
                }
            },
        };
        let rect = self.locate(area)?;
        self.machine.canvas()?.read(surface, rect, visit)
    }

    pub(super) fn read_depth(&mut self, position: [u32; 2], visit: &mut Visit) -> Result<(), Stop> {
        let unit = self.frames.read_unit.filter(|_| !self.state.is_vulkan);
        let (None, (_, Some(surface))) = (unit, self.window()?) else {
            let why = "only the window has depths, if `[require]` has `depthbuffer`";
            return Err(Stop::BadScript(why.into()));
        };
        let rect = locate(Area::Pixel(position), self.scene.size)?;
        self.machine.canvas()?.read(surface, rect, visit)
    }
}

/// The pixels that a probe names, if a framebuffer of this size has them.
fn locate(area: Area, size @ [width, height]: [u32; 2]) -> Result<Rect, Stop> {
    let rect = area.on(size);
    let fits =
        rect.x.saturating_add(rect.width) <= width && rect.y.saturating_add(rect.height) <= height;
    require(fits, || format!("the framebuffer is {width} by {height}"))?;
    require(rect.width > 0 && rect.height > 0, || "it probes no pixel".into())?;
    Ok(rect)
}

/// The triangle strip of a rectangle, on a framebuffer of this size.
fn corners(draw: Draw, size: [u32; 2], is_vulkan: bool) -> Option<VertexData> {
    let (rect, coordinates) = match draw {
        Draw::Arrays { .. } => return None,
        Draw::TexturedRect { rect, coordinates } => (rect, Some(coordinates)),
        Draw::Rect { rect, is_in_pixels: false, .. } => (rect, None),
        Draw::Rect { rect, is_in_pixels: true, .. } => {
            let [x, y, width, height] = [0, 1, 2, 3].map(|at| rect[at] / size[at % 2] as f32 * 2.0);
            ([x - 1.0, y - 1.0, width, height], None)
        }
    };
    let mut columns = vec![Column::new("piglit_vertex", ScalarType::FLOAT, 4)];
    columns.extend(coordinates.map(|_| Column::new("piglit_texcoord", ScalarType::FLOAT, 2)));
    let row = |index: usize| {
        let corner = |[x, y, width, height]: [f32; 4]| {
            [[x, x + width][index % 2], [y, y + height][index / 2]]
        };
        let position = corner(rect).into_iter().chain([0.0, 1.0]);
        position.chain(coordinates.into_iter().flat_map(corner)).map(Scalar::Float).collect()
    };
    // Amber starts at another corner than piglit, and so splits along the other diagonal.
    let order = if is_vulkan { [2, 0, 3, 1] } else { [0, 1, 2, 3] };
    columns[0].location = is_vulkan.then_some(0);
    Some(VertexData { columns, rows: order.map(row).into() })
}
