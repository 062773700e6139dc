//! The commands of a `[test]` section, read and written.

use std::fmt;
use std::str::FromStr;

use crate::{Directive, Pattern, Scalar, ScalarKind, Texture, TextureFormat, ValueType};

/// How a probe compares, with the observed value on the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

const COMPARISONS: [(Comparison, &str); 6] = [
    (Comparison::Equal, "=="),
    (Comparison::NotEqual, "!="),
    (Comparison::Less, "<"),
    (Comparison::LessOrEqual, "<="),
    (Comparison::Greater, ">"),
    (Comparison::GreaterOrEqual, ">="),
];

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(COMPARISONS[*self as usize].1)
    }
}

/// One command of a script. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// `link success` or `link error`.
    Link { succeeds: bool },
    /// `uniform TYPE NAME VALUES`: a default-block uniform, or a member of a uniform block.
    Uniform { ty: ValueType, name: String, values: Vec<Scalar> },
    /// `ubo array index N`: the element of an array of blocks that `uniform` sets from here on.
    BlockArrayIndex(u32),
    /// `ssbo BINDING SIZE`, filled with zeros.
    CreateBuffer { binding: u32, size: u32 },
    /// `ssbo BINDING subdata TYPE OFFSET VALUE`.
    WriteBuffer { binding: u32, offset: u32, value: Scalar },
    /// `atomic counters N`.
    CreateCounters(u32),
    /// `texture rgbw` or `texture integer`.
    CreateTexture { unit: u32, texture: Texture },
    /// `image texture UNIT FORMAT`.
    BindImage { unit: u32, format: TextureFormat },
    /// `fb tex 2d UNIT`: pixel probes and `clear` use this texture from here on.
    BindFramebuffer { unit: u32 },
    /// `clear color R G B A`.
    ClearColor([f32; 4]),
    /// `clear`.
    Clear,
    /// `tolerance R G B A`, for pixel probes.
    Tolerance([f32; 4]),
    /// `compute X Y Z`.
    Compute([u32; 3]),
    /// `probe ssbo TYPE BINDING OFFSET COMPARISON VALUE`.
    ProbeBuffer { binding: u32, offset: u32, comparison: Comparison, value: Scalar },
    /// `probe rgb`, `probe rgba`, and with no position `probe all rgb` and `probe all rgba`.
    ProbePixels { position: Option<[u32; 2]>, color: Vec<f32> },
    /// `# shakedown ...`, which concerns linking.
    Directive(Directive),
    /// Any other line, kept as written. It makes the test a skip.
    Unsupported(String),
}

/// The words of a line that are still to be read. Errors say what was expected.
pub(crate) struct Words<'a>(pub(crate) &'a [&'a str]);

impl<'a> Words<'a> {
    pub(crate) fn next<T>(
        &mut self,
        what: &str,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Result<T, String> {
        let word = self.0.split_off_first().ok_or_else(|| format!("{what} is missing"))?;
        read(word).ok_or_else(|| format!("expected {what}, found `{}`", word.escape_debug()))
    }

    pub(crate) fn number<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        self.next(what, |word| word.parse().ok())
    }

    fn scalar(&mut self, kind: ScalarKind) -> Result<Scalar, String> {
        self.next(&format!("a value of type {kind}"), |word| Scalar::parse(kind, word))
    }

    fn color(&mut self, channels: usize) -> Result<Vec<f32>, String> {
        (0..channels).map(|_| Ok(self.scalar(ScalarKind::Float)?.to_f64() as f32)).collect()
    }

    fn rgba(&mut self) -> Result<[f32; 4], String> {
        self.color(4).map(|color| std::array::from_fn(|channel| color[channel]))
    }

    fn format(&mut self) -> Result<TextureFormat, String> {
        self.next("a format such as GL_RGBA8", TextureFormat::from_gl_name)
    }
}

impl Command {
    /// Reads one line. Words past the last argument are ignored, as piglit ignores them.
    pub(crate) fn parse(line: &str) -> Result<Vec<Self>, String> {
        // Only a texture's sizes have punctuation. Elsewhere a comma may be a decimal comma.
        let punctuation = if line.starts_with("texture") { "(),;" } else { ";" };
        let separator = |c: char| c.is_whitespace() || punctuation.contains(c);
        let words: Vec<&str> = line.split(separator).filter(|word| !word.is_empty()).collect();
        if let ["ssbo", binding, "subdata", kind, rest @ ..] = &words[..]
            && let Some(kind) = ScalarKind::from_name(kind)
        {
            return parse_writes(Words(&[binding]).number("a binding")?, kind, Words(rest));
        }
        Ok(vec![Self::parse_single(&words)?.unwrap_or_else(|| Self::Unsupported(line.to_owned()))])
    }

    fn parse_single(words: &[&str]) -> Result<Option<Self>, String> {
        let after = |count: usize| Words(&words[count..]);
        Ok(Some(match *words {
            ["link", "success", ..] => Self::Link { succeeds: true },
            ["link", "error", ..] => Self::Link { succeeds: false },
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
            ["texture", pattern @ ("rgbw" | "integer"), unit, ..] if !unit.contains('D') => {
                parse_texture(pattern == "integer", after(2))?
            }
            ["image", "texture", ..] => {
                let mut rest = after(2);
                Self::BindImage { unit: rest.number("a unit")?, format: rest.format()? }
            }
            ["fb", "tex", "2d", _] => Self::BindFramebuffer { unit: after(3).number("a unit")? },
            ["clear", "color", ..] => Self::ClearColor(after(2).rgba()?),
            ["clear"] => Self::Clear,
            ["tolerance", ..] => Self::Tolerance(after(1).rgba()?),
            ["compute", "group", ..] => return Ok(None),
            ["compute", ..] => {
                let mut rest = after(1);
                let mut count = || rest.number("a number of work groups");
                Self::Compute([count()?, count()?, count()?])
            }
            ["probe", "ssbo", kind, ..] => {
                let Some(kind) = ScalarKind::from_name(kind) else { return Ok(None) };
                parse_buffer_probe(kind, after(3))?
            }
            ["probe", "all", channels @ ("rgb" | "rgba"), ..] => {
                Self::ProbePixels { position: None, color: after(3).color(channels.len())? }
            }
            ["probe", channels @ ("rgb" | "rgba"), ..] => {
                let mut rest = after(2);
                let mut coordinate = || rest.number::<f32>("a coordinate").map(|at| at as u32);
                let position = Some([coordinate()?, coordinate()?]);
                Self::ProbePixels { position, color: rest.color(channels.len())? }
            }
            _ => return Ok(None),
        }))
    }
}

/// Several values on one line go to consecutive offsets.
fn parse_writes(binding: u32, kind: ScalarKind, mut words: Words) -> Result<Vec<Command>, String> {
    let mut offset: u32 = words.number("an offset")?;
    let mut writes = Vec::new();
    while writes.is_empty() || !words.0.is_empty() {
        writes.push(Command::WriteBuffer { binding, offset, value: words.scalar(kind)? });
        offset = offset.saturating_add(kind.size());
    }
    Ok(writes)
}

fn parse_texture(integer: bool, mut words: Words) -> Result<Command, String> {
    let unit = words.number("a unit")?;
    let (width, height) = (words.number("a width")?, words.number("a height")?);
    let pattern = if integer {
        Pattern::Coordinates { blue: words.number("blue")?, alpha: words.number("alpha")? }
    } else {
        Pattern::Quadrants
    };
    let format = if words.0.is_empty() && !integer {
        TextureFormat::from_qualifier("rgba8")
    } else {
        words.format()?
    };
    Ok(Command::CreateTexture { unit, texture: Texture { width, height, format, pattern } })
}

fn parse_buffer_probe(kind: ScalarKind, mut words: Words) -> Result<Command, String> {
    let (binding, offset) = (words.number("a binding")?, words.number("an offset")?);
    let comparison = words.next("a comparison such as ==", |word| {
        COMPARISONS.iter().find(|row| row.1 == word).map(|row| row.0)
    })?;
    let value = words.scalar(kind)?;
    // Ignoring it, as piglit does, would pass a value that was never checked.
    if words.scalar(kind).is_ok() {
        return Err("a probe takes one value; give each its own line".into());
    }
    Ok(Command::ProbeBuffer { binding, offset, comparison, value })
}

/// Values with a space before each.
struct Spaced<'a, T>(&'a [T]);

impl<T: fmt::Display> fmt::Display for Spaced<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|value| write!(f, " {value}"))
    }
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
            Self::CreateCounters(count) => write!(f, "atomic counters {count}"),
            Self::CreateTexture { unit, texture: Texture { width, height, format, pattern } } => {
                let size = format_args!("{unit} ({width}, {height})");
                match pattern {
                    Pattern::Quadrants => write!(f, "texture rgbw {size} {format}"),
                    Pattern::Coordinates { blue, alpha } => {
                        write!(f, "texture integer {size} ({blue}, {alpha}) {format}")
                    }
                }
            }
            Self::BindImage { unit, format } => write!(f, "image texture {unit} {format}"),
            Self::BindFramebuffer { unit } => write!(f, "fb tex 2d {unit}"),
            Self::ClearColor(color) => write!(f, "clear color{}", Spaced(color)),
            Self::Clear => f.write_str("clear"),
            Self::Tolerance(color) => write!(f, "tolerance{}", Spaced(color)),
            Self::Compute(groups) => write!(f, "compute{}", Spaced(groups)),
            Self::ProbeBuffer { binding, offset, comparison, value } => {
                write!(f, "probe ssbo {} {binding} {offset} {comparison} {value}", value.kind())
            }
            Self::ProbePixels { position, color } => {
                let channels = &"rgba"[..color.len()];
                match position {
                    Some([x, y]) => write!(f, "probe {channels} {x} {y}{}", Spaced(color)),
                    None => write!(f, "probe all {channels}{}", Spaced(color)),
                }
            }
            Self::Directive(directive) => write!(f, "{directive}"),
            Self::Unsupported(line) => f.write_str(line),
        }
    }
}
