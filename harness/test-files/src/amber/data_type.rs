//! The types of buffers: where the numbers of an element lie, and which Vulkan format that is.

use super::names::{SCALAR_TYPES, meaning};
use crate::{FloatWidth, IntWidth, ScalarType, TextureFormat};

/// The formats whose components differ in size or share bytes.
const MIXED_FORMATS: [&str; 4] =
    ["D16_UNORM_S8_UINT", "D24_UNORM_S8_UINT", "D32_SFLOAT_S8_UINT", "S8_UINT"];
const PACKINGS: [&str; 3] = ["_PACK8", "_PACK16", "_PACK32"];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct DataType {
    /// How each number is stored.
    pub(super) kind: ScalarType,
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub(super) is_array: bool,
    pub(super) is_std140: bool,
    /// Whether it is named as a format of more than a red component.
    pub(super) is_list: bool,
    /// Those of its format, in the order of memory.
    pub(super) letters: String,
    /// The last part of the name of its format.
    pub(super) encoding: String,
}

impl DataType {
    /// Reads a type such as `vec2<float>[]`, or a format.
    pub(super) fn parse(name: &str) -> Option<Self> {
        let element = name.strip_suffix("[]").unwrap_or(name);
        let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
        let (shape, scalar) =
            element.strip_suffix('>').and_then(|it| it.split_once('<')).unwrap_or(("", element));
        let Some(kind) = meaning(SCALAR_TYPES, scalar) else { return Self::of_format(name) };
        let (columns, rows) = match *shape.as_bytes() {
            [] if scalar == element => (1, 1),
            [b'v', b'e', b'c', rows] => (1, size(rows)?),
            [b'm', b'a', b't', columns, b'x', rows] => (size(columns)?, size(rows)?),
            _ => return None,
        };
        let encoding = match kind {
            ScalarType::Signed(_) => "SINT",
            ScalarType::Unsigned(_) => "UINT",
            ScalarType::Floating(_) => "SFLOAT",
        };
        let plain = Self::new(kind, &"RGBA"[..rows as usize], encoding);
        Some(Self { columns, is_array: element != name, ..plain })
    }

    fn new(kind: ScalarType, letters: &str, encoding: &str) -> Self {
        Self {
            kind,
            rows: letters.len() as u32,
            columns: 1,
            is_array: false,
            is_std140: false,
            is_list: false,
            letters: letters.into(),
            encoding: encoding.into(),
        }
    }

    fn of_format(name: &str) -> Option<Self> {
        let (components, encoding) = name.split_once('_')?;
        let letters = components.replace(|c: char| c.is_ascii_digit(), "");
        ["R", "RG", "RGB", "RGBA", "BGR", "BGRA", "D"].contains(&letters.as_str()).then_some(())?;
        let (bits, width, float) = [
            (8, IntWidth::W8, None),
            (16, IntWidth::W16, Some(FloatWidth::W16)),
            (32, IntWidth::W32, Some(FloatWidth::W32)),
            (64, IntWidth::W64, Some(FloatWidth::W64)),
        ]
        .into_iter()
        .find(|row| sized(&letters, row.0) == components)?;
        let kind = match encoding {
            "UINT" | "UNORM" | "USCALED" => ScalarType::Unsigned(width),
            "SRGB" if bits == 8 => ScalarType::Unsigned(width),
            "SINT" | "SNORM" | "SSCALED" => ScalarType::Signed(width),
            "SFLOAT" => ScalarType::Floating(float?),
            _ => return None,
        };
        Some(Self { is_list: letters != "R", ..Self::new(kind, &letters, encoding) })
    }

    /// Whether Amber has a format of this name, though [`Self::parse`] does not read it.
    pub(super) fn is_lacking(name: &str) -> bool {
        MIXED_FORMATS.contains(&name) || PACKINGS.iter().any(|end| name.ends_with(end))
    }

    pub(super) fn components(&self) -> u32 {
        self.rows * self.columns
    }

    /// Amber pads to four numbers, and not to 16 bytes.
    fn padded_rows(&self) -> u32 {
        let is_padded = self.is_std140 && (self.is_array || self.columns > 1);
        if is_padded || self.rows == 3 { 4 } else { self.rows }
    }

    /// Of one element, in bytes.
    pub(super) fn size(&self) -> u32 {
        self.columns * self.padded_rows() * self.kind.size()
    }

    /// Where the number with this index lies, counting on through the elements.
    pub(super) fn offset(&self, index: usize) -> usize {
        let rows = self.rows as usize;
        (index / rows * self.padded_rows() as usize + index % rows) * self.kind.size() as usize
    }

    pub(super) fn is_unorm8(&self) -> bool {
        self.kind == ScalarType::UINT8 && self.encoding == "UNORM"
    }

    /// Whether blue comes first in memory.
    pub(super) fn is_reversed(&self) -> bool {
        self.letters.starts_with('B')
    }

    /// The format of a texture that holds the same, with red first.
    pub(super) fn texture_format(&self) -> Option<TextureFormat> {
        let letters = self.letters.replace("BGR", "RGB");
        let name = format!("{}_{}", sized(&letters, 8 * self.kind.size()), self.encoding);
        let is_tight = self.columns == 1 && self.padded_rows() == self.rows;
        TextureFormat::from_vulkan_name(&name).filter(|_| is_tight)
    }
}

fn sized(letters: &str, bits: u32) -> String {
    letters.chars().map(|letter| format!("{letter}{bits}")).collect()
}
