//! What a draw sets up and asks of the device, besides its vertices and its attachments.

use std::collections::BTreeMap;

use shakedown_test_files::{
    Command, DeviceNeed, LightVector, Projection, Requirement, Setting, ShaderTest, Stage,
};
use shakedown_typed_tree::{Basic, Modifiers, Scalar, Storage, Type, Unit};

use super::draft::Draft;
use super::layout::Layout;
use crate::inputs::Inputs;

/// How many lights of the compatibility profile get values.
const LIGHTS: u32 = 2;
/// The one limit here that is not of something that a shader can write.
const SAMPLERS: &str = "TEXTURE_IMAGE_UNITS";

pub(super) struct State {
    clip_planes: u32,
    projects: bool,
    has_lights: bool,
    /// The limits of OpenGL that a device may have at 0, and what the shaders need of each.
    limits: BTreeMap<String, u32>,
}

/// What a stage uses of each limit that may be 0, by the end of its name.
fn demands(unit: &Unit) -> impl Iterator<Item = (&'static str, u32)> {
    let globals = unit.globals.iter().map(|&id| &unit[id]);
    globals.filter(|it| it.qualifiers.modifiers.contains(Modifiers::USED)).filter_map(|variable| {
        let (mut ty, mut count) = (variable.ty, 1_u32);
        while let Type::Array { element, length } = unit[ty] {
            (ty, count) = (element, count.saturating_mul(length.unwrap_or(1)));
        }
        let limit = match (variable.storage, unit[ty]) {
            (Storage::Buffer, _) => "SHADER_STORAGE_BLOCKS",
            (_, Type::Image(_)) => "IMAGE_UNIFORMS",
            (_, Type::AtomicCounter) => "ATOMIC_COUNTERS",
            (_, Type::Sampler(_)) if unit.stage == Stage::Vertex => SAMPLERS,
            _ => return None,
        };
        Some((limit, count))
    })
}

impl State {
    pub(super) fn of(drafts: &[Draft], clip_planes: u32) -> Self {
        let units = || drafts.iter().filter_map(Draft::unit);
        let uses = |part: &str| {
            let uniforms = |unit: &Unit| {
                let mut all = unit.globals.iter().filter_map(|&id| unit.builtin_uniform(id));
                all.any(|it| it.name().contains(part))
            };
            units().any(uniforms)
        };
        let mut limits = BTreeMap::<_, u32>::new();
        for unit in units() {
            for (limit, count) in demands(unit) {
                let name = format!("GL_MAX_{}_{limit}", unit.stage.name().to_uppercase());
                let sum = limits.entry(name).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        Self { clip_planes, projects: uses("Projection"), has_lights: uses("Light"), limits }
    }

    /// Whether a shader uses a storage block, an image or an atomic counter.
    pub(super) fn uses_memory(&self) -> bool {
        self.limits.keys().any(|it| !it.ends_with(SAMPLERS))
    }

    pub(super) fn set_up(&self, test: &mut ShaderTest, layout: Layout, inputs: &mut Inputs) {
        if let Some(pipeline) = &mut test.pipeline {
            let feature = match layout {
                Layout::Sprites { .. } => "largePoints",
                Layout::Emitted { .. } => "shaderTessellationAndGeometryPointSize",
                _ => return,
            };
            return pipeline.needs.push(DeviceNeed::Feature(feature.into()));
        }
        let limits = self.limits.clone().into_iter();
        test.requirements
            .extend(limits.map(|(name, minimum)| Requirement::Limit { name, minimum }));
        let planes = 0..self.clip_planes;
        let mut all: Vec<_> = planes.map(|it| Setting::EnableClipPlane(it, true)).collect();
        // A frustum has more to show, but would leave little in sight.
        all.extend(self.projects.then_some(Setting::Projection(match layout.has_edges() {
            true => Projection::Ortho([-1.5, 2.5, -2.5, 1.5]),
            false => Projection::Frustum([-1.0, 3.0, -0.25, 0.75, 1.0, 5.0]),
        })));
        for light in (0..LIGHTS).filter(|_| self.has_lights) {
            use LightVector::{Ambient, Diffuse, Position, Specular};
            all.extend(
                [Ambient, Diffuse, Specular, Position].map(|it| of_light(light, it, inputs)),
            );
        }
        test.script.extend(all.into_iter().map(|it| Command::Set(it).into()));
    }
}

fn of_light(light: u32, vector: LightVector, inputs: &mut Inputs) -> Setting {
    let name = format!("gl_LightSource[{light}].{}", format!("{vector:?}").to_lowercase());
    let numbers = inputs.numbers(&name, Basic::vector(Scalar::FLOAT, 4), 0);
    let mut value: [f32; 4] = std::array::from_fn(|at| numbers[at].to_f64() as f32);
    // The half vector of a light at the origin, or straight ahead, has no direction.
    if vector == LightVector::Position {
        value[2] = value[2].abs() + 0.5;
    }
    Setting::Light(light, vector, value)
}
