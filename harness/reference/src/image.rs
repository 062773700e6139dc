//! Images, and what their formats do to a stored texel.

use shakedown_syntax::Span;
use shakedown_typed_tree::Dimension;

use crate::float::{Float, Format, exponent, power_of_two};
use crate::hazard::{Fault, HazardCause};
use crate::scalar::{Integer, ScalarType};
use crate::value::{ExactValue, Value};

/// The part of a step by which a load may miss a normalised value. For 8 bits it is 2⁻¹¹, as in a
/// texture.
const LOAD_ERROR: f64 = 0.125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Float,
    Unorm,
    Snorm,
    Int,
    Uint,
}

/// The layout of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    encoding: Encoding,
    /// The width of each channel, or 0 if there is none.
    bits: [u8; 4],
}

impl ImageFormat {
    /// The format that a GLSL layout qualifier such as `rgba8` or `r32i` names.
    pub fn from_qualifier(qualifier: &str) -> Option<Self> {
        let (encoding, bits) = match qualifier {
            "r11f_g11f_b10f" => (Encoding::Float, [11, 11, 10, 0]),
            "rgb10_a2" => (Encoding::Unorm, [10, 10, 10, 2]),
            "rgb10_a2ui" => (Encoding::Uint, [10, 10, 10, 2]),
            _ => {
                let (channels, rest) = qualifier.split_at(qualifier.find(['1', '3', '8'])?);
                let suffix = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
                let width: u8 = rest.strip_suffix(suffix)?.parse().ok()?;
                let encoding = match (width, suffix) {
                    (16 | 32, "f") => Encoding::Float,
                    (8 | 16, "") => Encoding::Unorm,
                    (8 | 16, "_snorm") => Encoding::Snorm,
                    (8 | 16 | 32, "i") => Encoding::Int,
                    (8 | 16 | 32, "ui") => Encoding::Uint,
                    _ => return None,
                };
                matches!(channels, "r" | "rg" | "rgba").then_some(())?;
                (encoding, [0, 1, 2, 3].map(|index| if index < channels.len() { width } else { 0 }))
            }
        };
        Some(Self { encoding, bits })
    }

    /// The type of the components that a shader loads and stores.
    pub fn kind(self) -> ScalarType {
        match self.encoding {
            Encoding::Float | Encoding::Unorm | Encoding::Snorm => ScalarType::FLOAT,
            Encoding::Int => ScalarType::INT,
            Encoding::Uint => ScalarType::UINT,
        }
    }

    pub(crate) fn has_alpha(self) -> bool {
        self.bits[3] != 0
    }

    /// The same if the image is given the bits that stand for `value`, so that no store rounds it.
    fn given(self, channel: usize, value: Value) -> Result<Value, Fault> {
        let bits = match (self.encoding, self.bits[channel]) {
            (Encoding::Unorm, bits @ 1..) => bits,
            (Encoding::Snorm, bits @ 1..) => bits - 1,
            _ => return self.stored(channel, value),
        };
        match value.bounds() {
            Some((number, _)) if number.fract() != 0.0 => {
                let error = LOAD_ERROR / f64::from((1 << bits) - 1);
                Ok(Value::between(number - error, number + error))
            }
            _ => self.stored(channel, value),
        }
    }

    /// What a load gives after `value` is stored in `channel`.
    pub(crate) fn stored(self, channel: usize, value: Value) -> Result<Value, Fault> {
        let bits = u32::from(self.bits[channel]);
        match (self.encoding, value) {
            _ if bits == 0 => Ok(Value::zero_or_one(channel == 3, self.kind())),
            (_, Value::Pointer(_)) => Err(crate::pointer::OPEN),
            (_, Value::Unknown(_) | Value::Undefined(_)) => Ok(value),
            (Encoding::Int | Encoding::Uint, Value::Bits(stored)) => {
                let integer = Integer::of(self.kind());
                let fits = Integer { width: bits, ..integer }.holds(integer.number(stored));
                Fault::when(HazardCause::ConversionOutOfRange, !fits)?;
                Ok(value)
            }
            (Encoding::Float, Value::Float(_)) if bits == 32 => Ok(value),
            (Encoding::Float, Value::Float(float)) => small_float(float, bits).map(Value::Float),
            (Encoding::Unorm, Value::Float(float)) => normalized(float, 0.0, bits),
            (Encoding::Snorm, Value::Float(float)) => normalized(float, -1.0, bits - 1),
            _ => Err(Fault::Undefined(HazardCause::ImageFormatMismatch)),
        }
    }
}

/// A store may pick either neighbouring step, and a load divides by the number of steps.
fn normalized(float: Float, least: f64, bits: u32) -> Result<Value, Fault> {
    let steps = f64::from((1 << bits) - 1);
    let (low, high) = float.bounds();
    let low = libm::floor(low.clamp(least, 1.0) * steps) / steps;
    let high = libm::ceil(high.clamp(least, 1.0) * steps) / steps;
    let ulps = if low == high { 0.0 } else { 3.5 };
    Float::exact(0.0, Format::Single).approximately(low, high, ulps, 0.0).map(Value::Float)
}

/// Rounds to a float of 16 bits with a sign, or of 11 or 10 bits without.
pub(crate) fn small_float(float: Float, bits: u32) -> Result<Float, Fault> {
    let fraction_bits = if bits == 16 { 10 } else { bits.cast_signed() - 5 };
    let (low, high) = float.finite_bounds()?;
    let (low, high) = if bits == 16 { (low, high) } else { (low.max(0.0), high.max(0.0)) };
    let (low, high) = (round_small(low, fraction_bits), -round_small(-high, fraction_bits));
    let beyond = 65536.0;
    let certain = low >= beyond || high <= -beyond;
    Fault::check(HazardCause::ConversionOutOfRange, certain, high >= beyond || low <= -beyond)?;
    Ok(Float::between(low, high, Format::Single))
}

/// Rounds down to a float with a five-bit exponent, whose subnormals may be flushed.
fn round_small(number: f64, fraction_bits: i32) -> f64 {
    let exponent = exponent(number);
    if exponent < -14 && number >= 0.0 {
        return 0.0;
    }
    let step = power_of_two(exponent.max(-14) - fraction_bits);
    libm::floor(number / step) * step
}

/// What the type of an image says of its coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    pub dimension: Dimension,
    pub arrayed: bool,
}

impl ImageShape {
    pub const FLAT: Self = Self { dimension: Dimension::Two, arrayed: false };

    /// For each component of a coordinate, its axis. Layers and faces are along the last.
    pub(crate) fn axes(self) -> &'static [usize] {
        match (self.dimension, self.arrayed) {
            (Dimension::One | Dimension::Buffer, false) => &[0],
            (Dimension::One, true) => &[0, 2],
            (Dimension::Two | Dimension::Rectangle, false) => &[0, 1],
            _ => &[0, 1, 2],
        }
    }

    /// What `imageSize` gives for an image of this size.
    pub(crate) fn lengths(self, mut size: [u32; 3]) -> impl Iterator<Item = u32> {
        let is_cube = self.dimension == Dimension::Cube;
        size[2] /= if is_cube { 6 } else { 1 };
        let count = if is_cube && !self.arrayed { 2 } else { 3 };
        self.axes().iter().take(count).map(move |&axis| size[axis])
    }
}

/// One level of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub(crate) format: ImageFormat,
    pub(crate) shape: ImageShape,
    pub(crate) size: [u32; 3],
    pub(crate) texels: Vec<[Value; 4]>,
}

impl Image {
    /// An image of `texels`, given row by row and layer by layer. Missing ones are zero. Unless
    /// they `are_encoded`, and so are values of the format, the driver rounds them.
    pub fn new(
        format: ImageFormat,
        shape: ImageShape,
        size: [u32; 3],
        texels: impl IntoIterator<Item = [ExactValue; 4]>,
        are_encoded: bool,
    ) -> Self {
        let held = if are_encoded { ImageFormat::given } else { ImageFormat::stored };
        let stored = |texel: [ExactValue; 4]| {
            std::array::from_fn(|channel| {
                (texel[channel].value().and_then(|value| held(format, channel, value)))
                    .unwrap_or_else(|fault| Value::from_fault(fault, Span::default()))
            })
        };
        let zero = [ExactValue { ty: format.kind(), bits: 0 }; 4];
        // Most texels are like the one before them.
        let mut last = (zero, stored(zero));
        let texels = (texels.into_iter().chain(std::iter::repeat(zero)))
            .take(size.into_iter().map(|length| length as usize).product())
            .map(|texel| {
                if texel != last.0 {
                    last = (texel, stored(texel));
                }
                last.1
            })
            .collect();
        Self { format, shape, size, texels }
    }

    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The texel as a shader would load it, or `None` outside the image.
    pub fn texel(&self, position: [u32; 3]) -> Option<[Value; 4]> {
        self.index(position).map(|index| self.texels[index])
    }

    pub(crate) fn index(&self, [x, y, z]: [u32; 3]) -> Option<usize> {
        let [width, height, depth] = self.size;
        let row = z as usize * height as usize + y as usize;
        (x < width && y < height && z < depth).then(|| row * width as usize + x as usize)
    }
}
