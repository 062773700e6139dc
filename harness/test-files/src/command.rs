//! The commands of a `[test]` section, read and written.

mod area;
mod draw;
mod own;
mod texture;

use std::fmt;

pub use area::Area;
pub use draw::{Draw, Topology};

use crate::mistake::Mistake;
use crate::words::{Spaced, Words, keywords};
use crate::{
    Directive, Scalar, ScalarType, Setting, TexelBounds, Texture, TextureFormat, TextureParameter,
    TextureTarget, ValueType, lacking,
};

keywords! {
    /// How a probe compares, with the observed value on the left.
    Comparison {
        Equal "==",
        NotEqual "!=",
        Less "<",
        LessOrEqual "<=",
        Greater ">",
        GreaterOrEqual ">=",
    }
}

/// What a framebuffer is bound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramebufferRole {
    Both,
    /// Drawing and clearing.
    Draw,
    /// Probing.
    Read,
}

/// One command of a script. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// `link success` or `link error`.
    Link {
        succeeds: bool,
    },
    /// `uniform TYPE NAME VALUES`: a default-block uniform, or a member of a uniform block.
    Uniform {
        ty: ValueType,
        name: String,
        values: Vec<Scalar>,
    },
    /// `ubo array index N`: the element of an array of blocks that `uniform` sets from here on.
    BlockArrayIndex(u32),
    /// `ssbo BINDING SIZE`, filled with zeros.
    CreateBuffer {
        binding: u32,
        size: u32,
    },
    /// `ssbo BINDING subdata TYPE OFFSET VALUE`.
    WriteBuffer {
        binding: u32,
        offset: u32,
        value: Scalar,
    },
    /// Writes the 64-bit address of a byte of the buffer `target`. Only Vulkan has it.
    WriteAddress {
        binding: u32,
        offset: u32,
        target: u32,
        target_offset: u32,
    },
    /// `atomic counters N`.
    CreateCounters(u32),
    /// `atomic counter buffer BINDING N`.
    CreateCounterBuffer {
        binding: u32,
        count: u32,
    },
    /// `atomic counter BINDING INDEX VALUE`.
    WriteCounter {
        binding: u32,
        index: u32,
        value: u32,
    },
    /// `texture KIND UNIT ...`.
    CreateTexture {
        unit: u32,
        texture: Texture,
    },
    /// `texparameter TARGET ...`, on the unit of the latest `texture` command.
    TextureParameter(TextureTarget, TextureParameter),
    /// `image texture UNIT FORMAT`.
    BindImage {
        unit: u32,
        format: TextureFormat,
    },
    /// `fb tex 2d UNITS`, or with no units `fb winsys`. A probe reads the first texture.
    BindFramebuffer {
        role: FramebufferRole,
        units: Vec<u32>,
    },
    /// `clear color R G B A`.
    ClearColor([f32; 4]),
    /// `clear depth DEPTH`.
    ClearDepth(f32),
    /// `clear`.
    Clear,
    /// `tolerance R G B A`, for pixel probes.
    Tolerance([f32; 4]),
    /// `compute X Y Z`.
    Compute([u32; 3]),
    Set(Setting),
    Draw(Draw),
    /// `hint ...` or `memory barrier ...`, kept as written. No result may depend on a hint, and
    /// every machine finishes a draw or a dispatch before the next command.
    NoEffect(String),
    /// `probe ssbo TYPE BINDING OFFSET COMPARISON VALUE`.
    ProbeBuffer {
        binding: u32,
        offset: u32,
        comparison: Comparison,
        value: Scalar,
    },
    /// `probe atomic counter INDEX COMPARISON VALUE`, at binding 0.
    ProbeCounter {
        index: u32,
        comparison: Comparison,
        value: u32,
    },
    /// A probe of three or four channels.
    ProbePixels {
        area: Area,
        color: Vec<f32>,
    },
    /// `probe depth X Y DEPTH`.
    ProbeDepth {
        position: [u32; 2],
        depth: f32,
    },
    /// `# shakedown probe texel UNIT (X, Y, Z) TYPE BOUNDS`, of a texture that is an image or in a
    /// framebuffer. Z is the layer, even of a 1D array.
    ProbeTexel {
        unit: u32,
        position: [u32; 3],
        bounds: TexelBounds,
    },
    /// `# shakedown ...`, which concerns linking.
    Directive(Directive),
    /// Any other command of piglit, kept as written. It makes the test a skip.
    Unsupported(String),
}

impl Command {
    /// Reads one line. Words past the last argument are ignored, as piglit ignores them.
    pub(crate) fn parse(line: &str) -> Result<Vec<Self>, Mistake> {
        // Only these have punctuation. Elsewhere a comma may be a decimal comma.
        let has_lists = matches!(
            line.split_whitespace().take(2).collect::<Vec<_>>()[..],
            ["texture" | "relative", ..] | ["probe", "rect"]
        );
        let punctuation = if has_lists { "(),;" } else { ";" };
        let separator = |c: char| c.is_whitespace() || punctuation.contains(c);
        let words: Vec<&str> = line.split(separator).filter(|word| !word.is_empty()).collect();
        if let ["ssbo", binding, "subdata", kind, rest @ ..] = &words[..]
            && let Some(kind) = ScalarType::from_name(kind)
        {
            return parse_writes(Words(&[binding]).number("a binding")?, kind, Words(rest));
        }
        match Self::parse_single(&words)? {
            Some(command) => Ok(vec![command]),
            None if lacking::is_command(&words) => Ok(vec![Self::Unsupported(line.to_owned())]),
            None => Err(Mistake::Misspelt { what: "command", text: line.into() }),
        }
    }

    fn parse_single(words: &[&str]) -> Result<Option<Self>, Mistake> {
        let after = |count: usize| Words(&words[count..]);
        Ok(Some(match *words {
            ["link", "success", ..] => Self::Link { succeeds: true },
            ["link", "error", ..] => Self::Link { succeeds: false },
            ["verify", "program_interface_query", ref rest @ ..] => {
                return Ok(Directive::from_query(rest).map(Self::Directive));
            }
            ["uniform", ty, ..] => {
                let Some(ty) = ValueType::from_name(ty) else { return Ok(None) };
                let mut rest = after(2);
                let name = rest.next("a name", |word| Some(word.to_owned()))?;
                let values = (0..ty.components()).map(|_| rest.scalar(ty.kind));
                Self::Uniform { ty, name, values: values.collect::<Result<_, _>>()? }
            }
            ["ubo" | "block", "array", "index", ..] => {
                Self::BlockArrayIndex(after(3).number("an index")?)
            }
            ["ssbo", _, "subdata", ..] => return Ok(None),
            ["ssbo", ..] => {
                let mut rest = after(1);
                let binding = rest.number("a binding")?;
                Self::CreateBuffer { binding, size: rest.number("a size")? }
            }
            ["atomic", "counters", ..] => Self::CreateCounters(after(2).number("a count")?),
            ["atomic", "counter", "buffer", ..] => {
                let mut rest = after(3);
                let binding = rest.number("a binding")?;
                Self::CreateCounterBuffer { binding, count: rest.number("a count")? }
            }
            ["atomic", "counter", ..] => {
                let mut rest = after(2);
                let (binding, index) = (rest.number("a binding")?, rest.number("an index")?);
                Self::WriteCounter { binding, index, value: rest.number("a value")? }
            }
            ["image", "texture", ..] => {
                let mut rest = after(2);
                Self::BindImage { unit: rest.number("a unit")?, format: rest.format()? }
            }
            ["compute", "group", ..] => return Ok(None),
            ["compute", ..] => {
                let mut rest = after(1);
                let mut count = || rest.number("a number of work groups");
                Self::Compute([count()?, count()?, count()?])
            }
            ["probe", "ssbo", kind, ..] => {
                let Some(kind) = ScalarType::from_name(kind) else { return Ok(None) };
                parse_buffer_probe(kind, after(3))?
            }
            ["probe", "atomic", "counter", index, ..] if index != "buffer" => {
                let mut rest = after(3);
                let (index, comparison) = (rest.number("an index")?, rest.comparison()?);
                Self::ProbeCounter { index, comparison, value: rest.number("a value")? }
            }
            _ => return Self::parse_drawing(words),
        }))
    }

    fn parse_drawing(words: &[&str]) -> Result<Option<Self>, Mistake> {
        let after = |count: usize| Words(&words[count..]);
        Ok(match *words {
            ["texture", kind, ..] => texture::parse(kind, after(2))?,
            ["texparameter", target, name, ..] => TextureTarget::from_word(target)
                .zip(TextureParameter::parse(name, after(3))?)
                .map(|(target, parameter)| Self::TextureParameter(target, parameter)),
            ["fb", "draw", ref rest @ ..] => parse_framebuffer(FramebufferRole::Draw, rest)?,
            ["fb", "read", ref rest @ ..] => parse_framebuffer(FramebufferRole::Read, rest)?,
            ["fb", ref rest @ ..] => parse_framebuffer(FramebufferRole::Both, rest)?,
            ["clear", "color", ..] => Some(Self::ClearColor(after(2).floats()?)),
            ["clear", "depth", ..] => Some(Self::ClearDepth(after(2).float()?)),
            ["clear"] => Some(Self::Clear),
            ["tolerance", ..] => Some(Self::Tolerance(after(1).floats()?)),
            ["draw", ref rest @ ..] => Draw::parse(rest)?.map(Self::Draw),
            ["hint", _, _] | ["memory", "barrier", _] => Some(Self::NoEffect(words.join(" "))),
            ["probe", "depth", ..] => {
                let mut rest = after(2);
                Some(Self::ProbeDepth { position: rest.position()?, depth: rest.float()? })
            }
            ["probe" | "relative", ..] => area::parse_probe(words)?,
            _ => Setting::parse(words)?.map(Self::Set),
        })
    }

    /// Whether it dispatches or draws.
    pub fn runs_shaders(&self) -> bool {
        matches!(self, Self::Compute(_) | Self::Draw(_))
    }

    /// Whether it compares a result with an expected value.
    pub fn is_probe(&self) -> bool {
        matches!(
            self,
            Self::ProbeBuffer { .. }
                | Self::ProbeCounter { .. }
                | Self::ProbePixels { .. }
                | Self::ProbeDepth { .. }
                | Self::ProbeTexel { .. }
        )
    }
}

/// Several values on one line go to consecutive offsets.
fn parse_writes(binding: u32, kind: ScalarType, mut words: Words) -> Result<Vec<Command>, Mistake> {
    let mut offset: u32 = words.number("an offset")?;
    let mut writes = Vec::new();
    while writes.is_empty() || !words.0.is_empty() {
        writes.push(Command::WriteBuffer { binding, offset, value: words.scalar(kind)? });
        offset = offset.saturating_add(kind.size());
    }
    Ok(writes)
}

fn parse_framebuffer(role: FramebufferRole, words: &[&str]) -> Result<Option<Command>, Mistake> {
    let units = match words {
        ["winsys"] => Vec::new(),
        // A unit of -1 leaves an attachment empty.
        ["tex", "2d", units @ ..] if !units.contains(&"-1") => {
            let mut rest = Words(units);
            (0..units.len().max(1)).map(|_| rest.number("a unit")).collect::<Result<_, _>>()?
        }
        _ => return Ok(None),
    };
    Ok(Some(Command::BindFramebuffer { role, units }))
}

fn parse_buffer_probe(kind: ScalarType, mut words: Words) -> Result<Command, Mistake> {
    let (binding, offset) = (words.number("a binding")?, words.number("an offset")?);
    let comparison = words.comparison()?;
    let value = words.scalar(kind)?;
    // Ignoring it, as piglit does, would pass a value that was never checked.
    if words.scalar(kind).is_ok() {
        return Err(Mistake::SeveralProbedValues);
    }
    Ok(Command::ProbeBuffer { binding, offset, comparison, value })
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link { succeeds: true } => f.write_str("link success"),
            Self::Link { succeeds: false } => f.write_str("link error"),
            Self::Uniform { ty, name, values } => {
                write!(f, "uniform {ty} {name}{}", Spaced(values))
            }
            Self::BlockArrayIndex(index) => write!(f, "ubo array index {index}"),
            Self::CreateBuffer { binding, size } => write!(f, "ssbo {binding} {size}"),
            // piglit has no `subdata uint`.
            Self::WriteBuffer { binding, offset, value: Scalar::Uint(value) } => {
                write!(f, "ssbo {binding} subdata int {offset} {}", value.cast_signed())
            }
            Self::WriteBuffer { binding, offset, value } => {
                write!(f, "ssbo {binding} subdata {} {offset} {value}", value.kind())
            }
            Self::WriteAddress { binding, offset, target, target_offset } => {
                write!(f, "ssbo {binding} subdata address {offset} {target} {target_offset}")
            }
            Self::CreateCounters(count) => write!(f, "atomic counters {count}"),
            Self::CreateCounterBuffer { binding, count } => {
                write!(f, "atomic counter buffer {binding} {count}")
            }
            Self::WriteCounter { binding, index, value } => {
                write!(f, "atomic counter {binding} {index} {value}")
            }
            Self::CreateTexture { unit, texture } => texture::write(*unit, texture, f),
            Self::TextureParameter(target, it) => write!(f, "texparameter {target} {it}"),
            Self::BindImage { unit, format } => write!(f, "image texture {unit} {format}"),
            Self::BindFramebuffer { role, units } => {
                let role = match role {
                    FramebufferRole::Both => "",
                    FramebufferRole::Draw => " draw",
                    FramebufferRole::Read => " read",
                };
                let kind = if units.is_empty() { "winsys" } else { "tex 2d" };
                write!(f, "fb{role} {kind}{}", Spaced(units))
            }
            Self::ClearDepth(depth) => write!(f, "clear depth {depth}"),
            Self::ClearColor(color) => write!(f, "clear color{}", Spaced(color)),
            Self::Clear => f.write_str("clear"),
            Self::Tolerance(color) => write!(f, "tolerance{}", Spaced(color)),
            Self::Compute(groups) => write!(f, "compute{}", Spaced(groups)),
            Self::ProbeBuffer { binding, offset, comparison, value } => {
                write!(f, "probe ssbo {} {binding} {offset} {comparison} {value}", value.kind())
            }
            Self::ProbeCounter { index, comparison, value } => {
                write!(f, "probe atomic counter {index} {comparison} {value}")
            }
            Self::ProbePixels { area, color } => area.write_probe(color, f),
            Self::ProbeDepth { position: [x, y], depth } => {
                write!(f, "probe depth {x} {y} {depth}")
            }
            Self::ProbeTexel { unit, position, bounds } => {
                own::write_probe(*unit, *position, bounds, f)
            }
            Self::Set(setting) => write!(f, "{setting}"),
            Self::Draw(draw) => write!(f, "{draw}"),
            Self::Directive(directive) => write!(f, "{directive}"),
            Self::NoEffect(line) | Self::Unsupported(line) => f.write_str(line),
        }
    }
}
