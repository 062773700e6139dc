//! Runs a script on a machine and judges its probes.

use std::collections::BTreeMap;

use crate::{Command, Comparison, Scalar, ScalarKind, Step, Texture, TextureFormat, ValueType};

/// The largest buffer that a script may create, in bytes.
const MAX_BUFFER_SIZE: u32 = 1 << 24;
/// The most texels that one texture may have.
const MAX_TEXELS: u64 = 1 << 20;
/// Bindings and units are below this.
const MAX_BINDINGS: u32 = 96;
/// piglit's tolerance for pixel probes.
const DEFAULT_TOLERANCE: f32 = 0.01;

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
    Mismatch(String),
    /// The script is wrong: it uses a buffer that it never made, say.
    BadScript(String),
    Undefined(String),
    Inconclusive(String),
    /// The name of something that is not implemented.
    Unsupported(String),
}

impl Stop {
    pub fn detail(&self) -> &str {
        let (Self::Mismatch(detail)
        | Self::BadScript(detail)
        | Self::Undefined(detail)
        | Self::Inconclusive(detail)
        | Self::Unsupported(detail)) = self;
        detail
    }
}

/// A linked program with its resources. [`run_script`] checks bindings and bounds before it calls.
pub trait Machine {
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
    fn read_buffer(&self, binding: u32, offset: u32, kind: ScalarKind) -> Observed;
    /// Replaces the image on `unit` with `texels`, given row by row.
    fn set_image(
        &mut self,
        unit: u32,
        size: [u32; 2],
        format: &TextureFormat,
        texels: &mut dyn Iterator<Item = [Scalar; 4]>,
    ) -> Result<(), Stop>;
    /// A texel of an image with a floating-point or normalised format.
    fn read_texel(&self, unit: u32, position: [u32; 2]) -> [Observed; 4];
    fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop>;
}

/// Runs `script` on a program that linked. An open probe does not end the run, since a later one
/// may still fail.
pub fn run_script(script: &[Step], machine: &mut dyn Machine) -> Result<(), Stop> {
    let mut runner = Runner {
        machine,
        buffer_sizes: BTreeMap::new(),
        textures: BTreeMap::new(),
        framebuffer: None,
        clear_color: None,
        tolerance: [DEFAULT_TOLERANCE; 4],
        block_element: 0,
    };
    let mut outcome = Ok(());
    for step in script {
        match runner.run(&step.command).map_err(|stop| locate(stop, step)) {
            Ok(()) => {}
            Err(open @ Stop::Inconclusive(_)) if !matches!(step.command, Command::Compute(_)) => {
                outcome = outcome.and(Err(open));
            }
            Err(stop) => return Err(stop),
        }
    }
    outcome
}

fn locate(stop: Stop, step: &Step) -> Stop {
    let Step { line, command } = step;
    match stop {
        Stop::Mismatch(why) => Stop::Mismatch(format!("line {line}: `{command}` {why}")),
        Stop::BadScript(why) => Stop::BadScript(format!("line {line}: `{command}`: {why}")),
        Stop::Undefined(why) => Stop::Undefined(format!("{why} (seen by line {line})")),
        Stop::Inconclusive(why) => Stop::Inconclusive(format!("{why} (seen by line {line})")),
        Stop::Unsupported(_) => stop,
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::BadScript(otherwise())) }
}

fn check_binding(binding: u32) -> Result<(), Stop> {
    require(binding < MAX_BINDINGS, || format!("bindings and units must be below {MAX_BINDINGS}"))
}

struct Runner<'a> {
    machine: &'a mut dyn Machine,
    buffer_sizes: BTreeMap<u32, u32>,
    textures: BTreeMap<u32, &'a Texture>,
    framebuffer: Option<u32>,
    clear_color: Option<[f32; 4]>,
    tolerance: [f32; 4],
    block_element: u32,
}

impl<'a> Runner<'a> {
    fn run(&mut self, command: &'a Command) -> Result<(), Stop> {
        match *command {
            // The caller has judged linking, and counters matter only to shaders that use them.
            Command::Link { .. } | Command::Directive(_) | Command::CreateCounters(_) => {}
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
            Command::CreateTexture { unit, ref texture } => self.create_texture(unit, texture)?,
            Command::BindImage { unit, ref format } => {
                if self.texture(unit)?.format != *format {
                    return Err(Stop::Unsupported(
                        "an image in another format than its texture".into(),
                    ));
                }
            }
            Command::BindFramebuffer { unit } => {
                if self.texture(unit)?.format.kind() != ScalarKind::Float {
                    return Err(Stop::Unsupported("an integer texture as the framebuffer".into()));
                }
                self.framebuffer = Some(unit);
            }
            Command::ClearColor(color) => self.clear_color = Some(color),
            Command::Clear => self.clear()?,
            Command::Tolerance(tolerance) => self.tolerance = tolerance,
            Command::Compute(groups) => self.machine.dispatch(groups)?,
            Command::ProbeBuffer { binding, offset, comparison, value } => {
                self.check_access(binding, offset, value.kind())?;
                let observed = self.machine.read_buffer(binding, offset, value.kind());
                judge(&observed, comparison, value.to_f64())?;
            }
            Command::ProbePixels { position, ref color } => self.probe_pixels(position, color)?,
            Command::Unsupported(ref line) => return Err(Stop::Unsupported(format!("`{line}`"))),
        }
        Ok(())
    }

    fn check_access(&self, binding: u32, offset: u32, kind: ScalarKind) -> Result<(), Stop> {
        let Some(&size) = self.buffer_sizes.get(&binding) else {
            return Err(Stop::BadScript(format!("no `ssbo {binding} SIZE` comes before it")));
        };
        require(offset.is_multiple_of(4), || "the offset is not a multiple of 4".into())?;
        require(offset.saturating_add(kind.size()) <= size, || {
            format!("the buffer has {size} bytes")
        })
    }

    fn create_texture(&mut self, unit: u32, texture: &'a Texture) -> Result<(), Stop> {
        check_binding(unit)?;
        let texels = u64::from(texture.width) * u64::from(texture.height);
        require((1..=MAX_TEXELS).contains(&texels), || {
            format!("a texture has from 1 to {MAX_TEXELS} texels")
        })?;
        require(texture.pattern_fits_format(), || {
            "`texture rgbw` takes no integer format, `texture integer` only 32-bit signed ones"
                .into()
        })?;
        self.textures.insert(unit, texture);
        let size = [texture.width, texture.height];
        self.machine.set_image(unit, size, &texture.format, &mut texture.texels())
    }

    fn texture(&self, unit: u32) -> Result<&'a Texture, Stop> {
        let missing = || Stop::BadScript(format!("no `texture` command has filled unit {unit}"));
        self.textures.get(&unit).copied().ok_or_else(missing)
    }

    /// Clearing the window changes nothing that a script can probe.
    fn clear(&mut self) -> Result<(), Stop> {
        let (Some(unit), Some(color)) = (self.framebuffer, self.clear_color) else { return Ok(()) };
        let Texture { width, height, format, .. } = self.texture(unit)?;
        let mut texels = (0..width * height).map(|_| color.map(Scalar::Float));
        self.machine.set_image(unit, [*width, *height], format, &mut texels)
    }

    fn probe_pixels(&self, position: Option<[u32; 2]>, color: &[f32]) -> Result<(), Stop> {
        let Some(unit) = self.framebuffer else {
            return Err(Stop::Unsupported("probing the window, with no `fb tex 2d`".into()));
        };
        let &Texture { width, height, .. } = self.texture(unit)?;
        let Some([x, y]) = position else {
            return (0..width * height).try_for_each(|index| {
                self.probe_pixel(unit, [index % width, index / width], color)
            });
        };
        require(x < width && y < height, || format!("the framebuffer is {width} by {height}"))?;
        self.probe_pixel(unit, [x, y], color)
    }

    fn probe_pixel(&self, unit: u32, [x, y]: [u32; 2], color: &[f32]) -> Result<(), Stop> {
        let texel = self.machine.read_texel(unit, [x, y]);
        for (channel, &expected) in color.iter().enumerate() {
            let (expected, tolerance) = (f64::from(expected), f64::from(self.tolerance[channel]));
            judge(&texel[channel], Comparison::GreaterOrEqual, expected - tolerance)
                .and_then(|()| {
                    judge(&texel[channel], Comparison::LessOrEqual, expected + tolerance)
                })
                .map_err(|stop| match stop {
                    Stop::Mismatch(saw) => {
                        let channel = ["red", "green", "blue", "alpha"][channel];
                        Stop::Mismatch(format!("{saw} as {channel} of pixel ({x}, {y})"))
                    }
                    other => other,
                })?;
        }
        Ok(())
    }
}

/// Passes if every value that `observed` stands for compares as asked, and fails if none does.
fn judge(observed: &Observed, comparison: Comparison, expected: f64) -> Result<(), Stop> {
    let (low, high) = match observed {
        Observed::Exact(value) => (value.to_f64(), value.to_f64()),
        Observed::Range(low, high) => (*low, *high),
        Observed::Undefined(cause) => return Err(Stop::Undefined(cause.clone())),
        Observed::Unknown(why) => return Err(Stop::Inconclusive(why.clone())),
    };
    let (all_equal, some_equal) =
        (low == expected && high == expected, (low..=high).contains(&expected));
    let (all, some) = match comparison {
        Comparison::Equal => (all_equal, some_equal),
        Comparison::NotEqual => (!some_equal, !all_equal),
        Comparison::Less => (high < expected, low < expected),
        Comparison::LessOrEqual => (high <= expected, low <= expected),
        Comparison::Greater => (low > expected, high > expected),
        Comparison::GreaterOrEqual => (low >= expected, high >= expected),
    };
    match observed {
        _ if all => Ok(()),
        Observed::Exact(value) => Err(Stop::Mismatch(format!("saw {value}"))),
        _ if some => {
            Err(Stop::Inconclusive(format!("any value from {low:?} to {high:?} is allowed")))
        }
        _ => Err(Stop::Mismatch(format!("saw a value from {low:?} to {high:?}"))),
    }
}
