//! The OpenGL state that a script can change, and the commands that change it.

use std::collections::BTreeMap;
use std::fmt;

use crate::mistake::Mistake;
use crate::words::{Spaced, Words, keywords};
use crate::{Sampling, Texture, TextureTarget};

/// The number of user clip planes, and of lights.
pub(crate) const PLANES_AND_LIGHTS: usize = 8;

keywords! {
    /// What `enable` and `disable` switch, clip planes aside.
    Capability {
        CullFace "GL_CULL_FACE",
        DepthTest "GL_DEPTH_TEST",
        ProgramPointSize "GL_PROGRAM_POINT_SIZE",
        TwoSidedColor "GL_VERTEX_PROGRAM_TWO_SIDE",
    }
}

keywords! {
    /// What is drawn of a polygon.
    PolygonMode { Fill "GL_FILL", Line "GL_LINE", Point "GL_POINT" }
}

keywords! {
    /// A vector that describes a light.
    LightVector {
        Ambient "GL_AMBIENT",
        Diffuse "GL_DIFFUSE",
        Specular "GL_SPECULAR",
        Position "GL_POSITION",
    }
}

/// The projection matrix. The other matrices are always the identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Left, right, bottom and top, with depths from -1 to 1.
    Ortho([f32; 4]),
    /// Left, right, bottom, top, near and far.
    Frustum([f32; 6]),
}

/// A command that changes the [`DrawState`].
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    /// `enable` or `disable`.
    Enable(Capability, bool),
    /// `enable GL_CLIP_PLANEn`, which is also `GL_CLIP_DISTANCEn`, or `disable`.
    EnableClipPlane(u32, bool),
    /// `clip plane N A B C D`.
    ClipPlane(u32, [f32; 4]),
    /// `ortho L R B T` or `frustum L R B T N F`.
    Projection(Projection),
    /// `ortho`: one unit is one pixel.
    PixelProjection,
    /// `shade model flat` or `shade model smooth`.
    FlatShading(bool),
    /// `color R G B A`.
    Color([f32; 4]),
    /// `light N VECTOR float X Y Z W`.
    Light(u32, LightVector, [f32; 4]),
    /// `polygon mode GL_FRONT_AND_BACK MODE`.
    PolygonMode(PolygonMode),
}

/// All state that a draw depends on. What is absent has OpenGL's initial value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawState {
    /// Whether Vulkan's conventions hold, and not OpenGL's.
    pub is_vulkan: bool,
    pub enabled: Vec<Capability>,
    pub clips: [bool; PLANES_AND_LIGHTS],
    pub clip_planes: [[f32; 4]; PLANES_AND_LIGHTS],
    pub projection: Option<Projection>,
    pub is_flat_shaded: bool,
    /// `gl_Color` where the vertex data has none.
    pub color: Option<[f32; 4]>,
    pub lights: BTreeMap<(u32, LightVector), [f32; 4]>,
    pub polygon_mode: Option<PolygonMode>,
    /// The textures by unit and target.
    pub textures: BTreeMap<(u32, TextureTarget), (Texture, Sampling)>,
    /// Those of the pipeline, which on Vulkan take the place of the textures' own parameters.
    pub samplers: Vec<Sampling>,
    /// The units whose 2D or explicit texture has been cleared, drawn to or bound as an image. A
    /// look-up in one is not supported, since `textures` may no longer tell what it holds.
    pub overwritten_units: Vec<u32>,
    /// Whether the pipeline has any, so that a fragment's result may depend on its pixel.
    pub has_input_attachments: bool,
}

impl DrawState {
    pub fn is_enabled(&self, capability: Capability) -> bool {
        self.enabled.contains(&capability)
    }

    /// Whether `texture`, which is on `unit`, may no longer hold what it was created with.
    pub fn is_overwritten(&self, unit: u32, texture: &Texture) -> bool {
        (texture.target == TextureTarget::D2 || texture.is_explicit())
            && self.overwritten_units.contains(&unit)
    }

    /// The texture on a unit. On Vulkan there is at most one.
    pub fn texture(&self, unit: u32) -> Option<&Texture> {
        let mut from_unit = self.textures.range((unit, TextureTarget::D1)..);
        from_unit.next().filter(|it| it.0.0 == unit).map(|(_, (texture, _))| texture)
    }

    /// `size` is that of the framebuffer.
    pub(crate) fn change(&mut self, setting: &Setting, size: [u32; 2]) -> Result<(), Mistake> {
        let checked = |index: u32| match index as usize {
            index @ ..PLANES_AND_LIGHTS => Ok(index),
            _ => Err(Mistake::NoSuchPlaneOrLight),
        };
        match *setting {
            Setting::Enable(capability, is_on) => {
                self.enabled.retain(|&other| other != capability);
                self.enabled.extend(is_on.then_some(capability));
            }
            Setting::EnableClipPlane(plane, is_on) => self.clips[checked(plane)?] = is_on,
            Setting::ClipPlane(plane, equation) => self.clip_planes[checked(plane)?] = equation,
            Setting::Projection(projection) if projection.is_empty() => {
                return Err(Mistake::EmptyProjection);
            }
            Setting::Projection(projection) => self.projection = Some(projection),
            Setting::PixelProjection => {
                let [width, height] = size.map(|pixels| pixels as f32);
                self.projection = Some(Projection::Ortho([0.0, width, 0.0, height]));
            }
            Setting::FlatShading(is_flat) => self.is_flat_shaded = is_flat,
            Setting::Color(color) => self.color = Some(color),
            Setting::Light(light, vector, value) => {
                checked(light)?;
                self.lights.insert((light, vector), value);
            }
            Setting::PolygonMode(mode) => self.polygon_mode = Some(mode),
        }
        Ok(())
    }
}

impl Projection {
    fn is_empty(self) -> bool {
        match self {
            Self::Ortho([left, right, bottom, top]) => left == right || bottom == top,
            Self::Frustum([left, right, bottom, top, near, far]) => {
                left == right || bottom == top || near == far || near.min(far) <= 0.0
            }
        }
    }
}

impl Setting {
    pub(crate) fn parse(words: &[&str]) -> Result<Option<Self>, Mistake> {
        let after = |count: usize| Words(&words[count..]);
        Ok(match *words {
            [verb @ ("enable" | "disable"), name, ..] => {
                let is_on = verb == "enable";
                let plane = ["GL_CLIP_PLANE", "GL_CLIP_DISTANCE"]
                    .iter()
                    .find_map(|prefix| name.strip_prefix(prefix)?.parse().ok());
                match plane {
                    Some(plane) => Some(Self::EnableClipPlane(plane, is_on)),
                    None => Capability::from_word(name).map(|it| Self::Enable(it, is_on)),
                }
            }
            ["clip", "plane", ..] => {
                let mut rest = after(2);
                Some(Self::ClipPlane(rest.number("a plane")?, rest.floats()?))
            }
            ["ortho"] => Some(Self::PixelProjection),
            ["ortho", ..] => Some(Self::Projection(Projection::Ortho(after(1).floats()?))),
            ["frustum", ..] => Some(Self::Projection(Projection::Frustum(after(1).floats()?))),
            ["shade", "model", model @ ("flat" | "smooth"), ..] => {
                Some(Self::FlatShading(model == "flat"))
            }
            ["color", ..] => Some(Self::Color(after(1).floats()?)),
            ["light", _, vector, "float", ..] => match LightVector::from_word(vector) {
                Some(it) => Some(Self::Light(after(1).number("a light")?, it, after(4).floats()?)),
                None => None,
            },
            ["polygon", "mode", "GL_FRONT_AND_BACK", mode, ..] => {
                PolygonMode::from_word(mode).map(Self::PolygonMode)
            }
            _ => None,
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = |is_on: &bool| if *is_on { "enable" } else { "disable" };
        match self {
            Self::Enable(capability, is_on) => write!(f, "{} {capability}", verb(is_on)),
            // Older piglit knows only this name.
            Self::EnableClipPlane(plane, is_on) => {
                write!(f, "{} GL_CLIP_PLANE{plane}", verb(is_on))
            }
            Self::ClipPlane(plane, equation) => write!(f, "clip plane {plane}{}", Spaced(equation)),
            Self::Projection(Projection::Ortho(sides)) => write!(f, "ortho{}", Spaced(sides)),
            Self::Projection(Projection::Frustum(sides)) => write!(f, "frustum{}", Spaced(sides)),
            Self::PixelProjection => f.write_str("ortho"),
            Self::FlatShading(true) => f.write_str("shade model flat"),
            Self::FlatShading(false) => f.write_str("shade model smooth"),
            Self::Color(color) => write!(f, "color{}", Spaced(color)),
            Self::Light(light, vector, value) => {
                write!(f, "light {light} {vector} float{}", Spaced(value))
            }
            Self::PolygonMode(mode) => write!(f, "polygon mode GL_FRONT_AND_BACK {mode}"),
        }
    }
}
