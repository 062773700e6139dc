//! Runs a script on a machine and judges its probes.

mod frames;
mod judge;
mod pipeline;
mod units;

use std::collections::BTreeMap;

use frames::Frames;
pub(crate) use frames::{MAX_ATTACHMENTS, MAX_TEXELS, MAX_VERTICES};
use judge::{Tally, judge, judge_pixel, judge_texel};

use shakedown_verdict::{Check, Complaint};

use crate::{
    Area, Canvas, Command, DescriptorKind, DrawState, Pipeline, Rect, Sampling, Scalar, ScalarType,
    Scene, Scope, ScriptLine, Texture, TextureFormat, ValueType,
};

/// The largest buffer that a script may create, in bytes.
pub(crate) const MAX_BUFFER_SIZE: u32 = 1 << 24;
/// The most counters in one buffer.
const MAX_COUNTERS: u32 = 1 << 14;
/// Bindings and units are below this.
pub(crate) const MAX_BINDINGS: u32 = 96;
/// piglit's tolerance for pixel probes.
pub(crate) const DEFAULT_TOLERANCE: f32 = 0.01;

/// What a machine knows of one number.
#[derive(Clone, Debug, PartialEq)]
pub enum Observed {
    Exact(Scalar),
    /// Any value between these bounds, both included.
    Range(f64, f64),
    /// The result of undefined behaviour, and its cause.
    Undefined(String),
    /// Defined, but not fixed by the specification, and why.
    Unknown(String),
}

/// Why a script did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A probe saw another value.
    Mismatch(Complaint),
    /// The script is wrong: it uses a buffer that it never made, say.
    BadScript(Complaint),
    Undefined(String),
    Inconclusive(String),
    /// The name of something that is not implemented.
    Unsupported(String),
}

impl Stop {
    pub fn unsupported_format(format: &TextureFormat) -> Self {
        Self::Unsupported(format!("the texture format {format}"))
    }

    pub fn detail(&self) -> &str {
        match self {
            Self::Mismatch(complaint) | Self::BadScript(complaint) => &complaint.text,
            Self::Undefined(why) | Self::Inconclusive(why) | Self::Unsupported(why) => why,
        }
    }

    /// Its detail, and the check that it is about.
    pub fn into_complaint(self) -> Complaint {
        match self {
            Self::Mismatch(complaint) | Self::BadScript(complaint) => complaint,
            Self::Undefined(why) | Self::Inconclusive(why) | Self::Unsupported(why) => why.into(),
        }
    }
}

/// A linked program with its resources. [`run_script`] checks bindings and bounds before it calls.
pub trait Machine {
    /// Comes before all else in a test for Vulkan.
    fn bind(&mut self, _pipeline: &Pipeline) -> Result<(), Stop> {
        Err(Stop::Unsupported("AmberScript on this target".into()))
    }
    /// Sets a default-block uniform, or a member of a uniform block, in element `block_element`
    /// if the block is an array. Matrices come column by column.
    fn set_uniform(
        &mut self,
        name: &str,
        block_element: u32,
        ty: ValueType,
        values: &[Scalar],
    ) -> Result<(), Stop>;
    fn create_buffer(&mut self, binding: u32, size: u32);
    fn write_buffer(&mut self, binding: u32, offset: u32, value: Scalar);
    /// Writes the address of the byte `target_offset` of the buffer `target`.
    fn write_address(
        &mut self,
        _binding: u32,
        _offset: u32,
        _target: u32,
        _target_offset: u32,
    ) -> Result<(), Stop> {
        Err(Stop::Unsupported("the address of a buffer on this target".into()))
    }
    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarType) -> Observed;
    /// Replaces the image on `unit` with one of the shape and the format of `texture`. Its
    /// `texels` come row by row and layer by layer.
    fn set_image(
        &mut self,
        unit: u32,
        texture: &Texture,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop>;
    /// A texel of an image, as a shader would load it.
    fn read_texel(&self, unit: u32, position: [u32; 3]) -> [Observed; 4];
    /// `state` has the textures.
    fn dispatch(&mut self, groups: [u32; 3], state: &DrawState) -> Result<(), Stop>;
    /// What it draws with.
    fn canvas(&mut self) -> Result<&mut dyn Canvas, Stop> {
        Err(Stop::Unsupported("drawing and probing the window on this target".into()))
    }
    /// Creates a buffer of `count` atomic counters, all 0. A machine that keeps no counters between
    /// commands leaves this and the next two as they are.
    fn create_counters(&mut self, _binding: u32, _count: u32) {}
    fn write_counter(&mut self, _binding: u32, _index: u32, _value: u32) -> Result<(), Stop> {
        Err(Stop::Unsupported("setting an atomic counter on this target".into()))
    }
    fn read_counter(&self, _binding: u32, _index: u32) -> Result<Observed, Stop> {
        Err(Stop::Unsupported("probing an atomic counter on this target".into()))
    }
}

/// Runs `script` on a program that linked. An open probe does not end the run, since a later one
/// may still fail.
pub fn run_scene(
    scene: Scene,
    script: &[ScriptLine],
    machine: &mut dyn Machine,
) -> Result<(), Stop> {
    let mut runner = Runner::new(scene, machine)?;
    let mut tally = Tally::default();
    for (index, step) in script.iter().enumerate() {
        let outcome = runner.run(&step.command, &script[index + 1..]);
        let outcome = outcome.map_err(|stop| locate(stop, step, scene));
        if step.command.is_probe() { tally.add(outcome) } else { outcome }?;
    }
    tally.outcome()
}

/// [`run_scene`] with piglit's usual window and no vertex data.
pub fn run_script(script: &[ScriptLine], machine: &mut dyn Machine) -> Result<(), Stop> {
    run_scene(Scene::default(), script, machine)
}

/// Pixels of one value that a probe has read.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// The probe's index in the script.
    pub step: usize,
    pub area: Rect,
    /// For `probe depth`, the depth is the first channel.
    pub color: [Observed; 4],
    /// How far the probe lets each channel be off.
    pub tolerance: [f32; 4],
    /// Whether the probe gives channels from 0 to 1 in steps of 1/255, as AmberScript does.
    pub is_in_steps: bool,
}

/// Runs a script as [`run_scene`] does, but judges no probe: it tells what those of pixels see.
pub fn survey(
    scene: Scene,
    script: &[ScriptLine],
    scope: Scope,
    machine: &mut dyn Machine,
) -> Result<Vec<Sighting>, Stop> {
    let mut runner = Runner { scope, ..Runner::new(scene, machine)? };
    let mut sightings = Vec::new();
    for (index, step) in script.iter().enumerate() {
        let is_depth = matches!(step.command, Command::ProbeDepth { .. });
        let tolerance = if is_depth { runner.depth_tolerance() } else { runner.tolerance };
        let is_in_steps = scene.pipeline.is_some() && !is_depth;
        let mut note = |area, color: &[Observed; 4]| {
            let color = color.clone();
            sightings.push(Sighting { step: index, area, color, tolerance, is_in_steps });
            Ok(())
        };
        let outcome = match &step.command {
            Command::ProbePixels { area, .. } => runner.read_colors(*area, &mut note),
            Command::ProbeDepth { position, .. } => runner.read_depth(*position, &mut note),
            Command::ProbeTexel { unit, position, .. } => {
                runner.read_texel(*unit, *position, &mut note)
            }
            probe if probe.is_probe() => Ok(()),
            command => runner.run(command, &script[index + 1..]),
        };
        outcome.map_err(|stop| locate(stop, step, scene))?;
    }
    Ok(sightings)
}

fn locate(stop: Stop, step: &ScriptLine, scene: Scene) -> Stop {
    let (line, command) = (step.line, step.command.quote(scene.pipeline.is_some()));
    // A generated command is on no line.
    let (at, seen) = match line {
        0 => (String::new(), String::new()),
        _ => (format!("line {line}: "), format!(" (seen by line {line})")),
    };
    let about = |text| Complaint { text, check: as_check(&step.command, &command) };
    match stop {
        Stop::Mismatch(why) => Stop::Mismatch(about(format!("{at}`{command}` {why}"))),
        Stop::BadScript(why) => Stop::BadScript(about(format!("{at}`{command}`: {why}"))),
        Stop::Undefined(why) => Stop::Undefined(format!("{why}{seen}")),
        Stop::Inconclusive(why) => Stop::Inconclusive(format!("{why}{seen}")),
        Stop::Unsupported(_) => stop,
    }
}

fn as_check(command: &Command, quote: &str) -> Option<Check> {
    let variant = match command {
        Command::ProbePixels { area: Area::RelativePixel(_) | Area::RelativeRect(_), .. } => {
            Check::RelativeProbe
        }
        _ if command.is_probe() => Check::Probe,
        _ => return None,
    };
    Some(variant(quote.into()))
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::BadScript(otherwise().into())) }
}

fn check_binding(binding: u32) -> Result<(), Stop> {
    require(binding < MAX_BINDINGS, || format!("bindings and units must be below {MAX_BINDINGS}"))
}

struct Runner<'a> {
    machine: &'a mut dyn Machine,
    scene: Scene<'a>,
    scope: Scope,
    buffer_sizes: BTreeMap<u32, u32>,
    counter_counts: BTreeMap<u32, u32>,
    frames: Frames<'a>,
    state: DrawState,
    tolerance: [f32; 4],
    block_element: u32,
}

impl<'a> Runner<'a> {
    fn new(scene: Scene<'a>, machine: &'a mut dyn Machine) -> Result<Self, Stop> {
        let mut state = DrawState::default();
        if let Some(pipeline) = scene.pipeline {
            if let Some(flaw) = pipeline.samplers.iter().find_map(Sampling::flaw) {
                return Err(Stop::BadScript(flaw.into()));
            }
            (state.is_vulkan, state.samplers) = (true, pipeline.samplers.clone());
            state.has_input_attachments =
                pipeline.descriptors.iter().any(|it| it.kind == DescriptorKind::InputAttachment);
            machine.bind(pipeline)?;
        }
        Ok(Self {
            machine,
            scene,
            scope: Scope::Probed,
            buffer_sizes: BTreeMap::new(),
            counter_counts: BTreeMap::new(),
            frames: Frames::default(),
            state,
            tolerance: [DEFAULT_TOLERANCE; 4],
            block_element: 0,
        })
    }

    /// `later` is the rest of the script.
    fn run(&mut self, command: &'a Command, later: &[ScriptLine]) -> Result<(), Stop> {
        match *command {
            // The caller has judged linking.
            Command::Link { .. } | Command::Directive(_) | Command::NoEffect(_) => {}
            Command::Uniform { ty, ref name, ref values } => {
                self.machine.set_uniform(name, self.block_element, ty, values)?;
            }
            Command::BlockArrayIndex(index) => self.block_element = index,
            Command::CreateBuffer { binding, size } => {
                check_binding(binding)?;
                require(size <= MAX_BUFFER_SIZE, || {
                    format!("the limit is {MAX_BUFFER_SIZE} bytes")
                })?;
                self.buffer_sizes.insert(binding, size);
                self.machine.create_buffer(binding, size);
            }
            Command::WriteBuffer { binding, offset, value } => {
                self.check_access(binding, offset, value.kind())?;
                self.machine.write_buffer(binding, offset, value);
            }
            Command::WriteAddress { binding, offset, target, target_offset } => {
                self.check_access(binding, offset, ScalarType::UINT64)?;
                self.check_access(target, target_offset, ScalarType::UINT8)?;
                self.machine.write_address(binding, offset, target, target_offset)?;
            }
            Command::CreateCounters(count) => self.create_counters(0, count)?,
            Command::CreateCounterBuffer { binding, count } => {
                self.create_counters(binding, count)?
            }
            Command::WriteCounter { binding, index, value } => {
                self.check_counter(binding, index)?;
                self.machine.write_counter(binding, index, value)?;
            }
            Command::TextureParameter(target, parameter) => {
                self.set_parameter(target, parameter)?
            }
            Command::CreateTexture { unit, ref texture } => self.create_texture(unit, texture)?,
            Command::BindImage { unit, ref format } => {
                if self.bind_image(unit)?.format != *format {
                    return Err(Stop::Unsupported(
                        "an image in another format than its texture".into(),
                    ));
                }
            }
            Command::BindFramebuffer { role, ref units } => self.bind_framebuffer(role, units)?,
            Command::ClearColor(color) => self.frames.clear_color = Some(color),
            Command::ClearDepth(depth) => self.frames.clear_depth = Some(depth),
            Command::Clear => self.clear()?,
            Command::Tolerance(tolerance) => self.tolerance = tolerance,
            Command::Compute(groups) => {
                self.check_pipeline()?;
                self.machine.dispatch(groups, &self.state)?;
            }
            Command::Set(ref setting) => {
                self.state
                    .change(setting, self.draw_size())
                    .map_err(|why| Stop::BadScript(why.to_string().into()))?;
            }
            Command::Draw(draw) => {
                self.check_pipeline()?;
                self.draw(draw, later)?;
            }
            Command::ProbeBuffer { binding, offset, comparison, value } => {
                self.check_access(binding, offset, value.kind())?;
                let observed = self.machine.read_buffer(binding, offset, value.kind());
                judge(&observed, comparison, value)?;
            }
            Command::ProbeCounter { index, comparison, value } => {
                self.check_counter(0, index)?;
                judge(&self.machine.read_counter(0, index)?, comparison, Scalar::Uint(value))?;
            }
            Command::ProbePixels { area, ref color } => self.probe_pixels(area, color)?,
            Command::ProbeDepth { position, depth } => {
                let tolerance = self.depth_tolerance();
                self.read_depth(position, &mut |_, it| {
                    judge_pixel(it, &[depth], tolerance, position)
                })?;
            }
            Command::ProbeTexel { unit, position, ref bounds } => {
                self.read_texel(unit, position, &mut |_, it| judge_texel(it, bounds))?;
            }
            Command::Unsupported(ref line) => return Err(Stop::Unsupported(format!("`{line}`"))),
        }
        Ok(())
    }

    /// piglit's `tolerance` is only for colours.
    fn depth_tolerance(&self) -> [f32; 4] {
        if self.state.is_vulkan { self.tolerance } else { [DEFAULT_TOLERANCE; 4] }
    }

    fn check_access(&self, binding: u32, offset: u32, kind: ScalarType) -> Result<(), Stop> {
        let Some(&size) = self.buffer_sizes.get(&binding) else {
            return Err(Stop::BadScript(
                format!("no `ssbo {binding} SIZE` comes before it").into(),
            ));
        };
        // A script may take any two neighbouring words for a wider number.
        let alignment = kind.size().min(4);
        require(offset.is_multiple_of(alignment), || {
            format!("the offset is not a multiple of {alignment}")
        })?;
        require(offset.saturating_add(kind.size()) <= size, || {
            format!("the buffer has {size} bytes")
        })
    }

    fn create_counters(&mut self, binding: u32, count: u32) -> Result<(), Stop> {
        check_binding(binding)?;
        require(count <= MAX_COUNTERS, || format!("the limit is {MAX_COUNTERS} counters"))?;
        self.counter_counts.insert(binding, count);
        self.machine.create_counters(binding, count);
        Ok(())
    }

    fn check_counter(&self, binding: u32, index: u32) -> Result<(), Stop> {
        let count = self.counter_counts.get(&binding).copied().unwrap_or(0);
        require(index < count, || format!("binding {binding} has {count} counters"))
    }

    fn probe_pixels(&mut self, area: Area, color: &[f32]) -> Result<(), Stop> {
        let (mut tally, tolerance) = (Tally::default(), self.tolerance);
        let outcome = self.read_colors(area, &mut |run, seen| {
            tally.add(judge_pixel(seen, color, tolerance, [run.x, run.y]))
        });
        match outcome.and(tally.outcome()) {
            Err(Stop::Mismatch(saw)) if area == Area::AllAsWarning => {
                Err(Stop::Inconclusive(format!("`probe warn` {saw}")))
            }
            outcome => outcome,
        }
    }
}
