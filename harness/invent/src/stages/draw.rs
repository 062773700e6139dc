//! Writes the part of a test that draws.

use shakedown_test_files::{
    Capability, Command, Draw, FramebufferRole, Pattern, Requirement, Scalar as Number, ScriptLine,
    Setting, Setup, ShaderTest, Texture, TextureFormat, TextureTarget,
};
use shakedown_test_making::numbers::script_number;
use shakedown_typed_tree::Scalar;

use super::{Free, Staging, vertices};
use crate::inputs::Inputs;

/// What a shader is unlikely to write, in the steps of 1/255 that AmberScript clears to.
const BACKGROUND: [f32; 4] = [37.0 / 255.0, 91.0 / 255.0, 143.0 / 255.0, 209.0 / 255.0];
/// What the depths are cleared to.
pub(super) const FAR: f32 = 1.0;
/// How far a depth may be off on Vulkan. piglit has a tolerance of its own.
const DEPTH_TOLERANCE: f32 = 0.001;

/// Where a program leaves what it shows.
#[derive(Clone)]
pub(super) enum Target {
    Colors(Vec<Attachment>),
    Depth,
}

#[derive(Clone, Copy)]
pub(super) struct Attachment {
    /// `float`, `int` or `uint`.
    pub(super) kind: Scalar,
    /// A bit for each channel that holds an output.
    pub(super) channels: u8,
}

impl Attachment {
    pub(super) fn shows(self, channel: usize) -> bool {
        self.channels >> channel & 1 == 1
    }
}

/// What the attachments are cleared to. Integers can be cleared only to zeros.
pub(super) fn background(attachments: &[Attachment]) -> [f32; 4] {
    if attachments.iter().all(|it| it.kind == Scalar::FLOAT) { BACKGROUND } else { [0.0; 4] }
}

fn texture(kind: Scalar, size @ [width, height]: [u32; 2], is_vulkan: bool) -> Texture {
    let format = TextureFormat::from_qualifier(match kind {
        Scalar::INT => "rgba32i",
        Scalar::UINT => "rgba32ui",
        _ => "rgba32f",
    });
    if kind == Scalar::FLOAT && !is_vulkan {
        return Texture::flat(size, format, Pattern::Quadrants);
    }
    let zeros: [Number; 4] = [script_number(0.0, kind); 4];
    Texture::explicit(TextureTarget::D2, [width, height, 1], format, vec![vec![zeros]])
}

impl Staging {
    /// Adds the vertex data, the attachments, the draws, and a probe of any value for each pixel
    /// that is to be seen, to a test that has these shaders and sets up their resources.
    pub(crate) fn draw(&self, test: &mut ShaderTest, inputs: &mut Inputs, free: Free) {
        let (size, is_vulkan) = (self.layout.size(), test.pipeline.is_some());
        let draw = self.layout.arrange(self.state.uses_memory(), inputs);
        let slope = self.layout.slope(inputs);
        test.vertex_data = vertices::data(&self.feeds, &draw, slope, inputs, is_vulkan);
        self.state.set_up(test, self.layout, inputs);
        // piglit draws to a texture with the viewport of its window.
        test.requirements.push(Requirement::Setup(Setup::Size(size)));
        let (mut commands, mut probes) = (Vec::new(), Vec::new());
        match &self.target {
            Target::Colors(attachments) if !attachments.is_empty() => {
                for (unit, it) in (free.unit..).zip(attachments) {
                    let texture = texture(it.kind, size, is_vulkan);
                    commands.push(Command::CreateTexture { unit, texture });
                    let pixels = draw.pixels.iter().filter(|_| it.channels != 0);
                    probes.extend(pixels.map(|&[x, y]| Command::ProbeTexel {
                        unit,
                        position: [x, y, 0],
                        bounds: [None; 4],
                    }));
                }
                let units = (free.unit..).take(attachments.len()).collect();
                commands.push(Command::BindFramebuffer { role: FramebufferRole::Both, units });
                commands.extend([Command::ClearColor(background(attachments)), Command::Clear]);
            }
            Target::Colors(_) => {}
            Target::Depth => {
                test.requirements.push(Requirement::Setup(Setup::DepthBuffer));
                commands.push(Command::Set(Setting::Enable(Capability::DepthTest, true)));
                commands.extend([Command::ClearColor([0.0; 4]), Command::ClearDepth(FAR)]);
                commands.push(Command::Clear);
                probes.extend(is_vulkan.then_some(Command::Tolerance([DEPTH_TOLERANCE; 4])));
                let probe = |&position| Command::ProbeDepth { position, depth: FAR };
                probes.extend(draw.pixels.iter().map(probe));
            }
        }
        let (topology, count, instances) = (draw.topology, draw.batch, draw.instances);
        let part = |first| Command::Draw(Draw::Arrays { topology, first, count, instances });
        commands.extend((0..draw.count).step_by(count as usize).map(part));
        let mut before = test.script.iter().map(|it| &it.command);
        if !is_vulkan && before.any(|it| matches!(it, Command::CreateBuffer { .. })) {
            commands.push(Command::NoEffect("memory barrier GL_BUFFER_UPDATE_BARRIER_BIT".into()));
        }
        test.script.extend(commands.into_iter().chain(probes).map(ScriptLine::from));
    }
}
