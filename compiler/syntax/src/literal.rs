//! Reads the value of a number or a string from its text.

use crate::tree::ExprKind;

/// A well-formed number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Integer { value: u64, is_unsigned: bool, width: IntWidth },
    Float { value: f32, has_suffix: bool },
    Double(f64),
    Float16(f64),
}

impl Literal {
    /// Its node in the tree, or the rule that it breaks.
    #[inline]
    pub(crate) fn node(self) -> Result<ExprKind, &'static str> {
        Ok(match self {
            Self::Integer { value, is_unsigned, width } => match width {
                IntWidth::W32 => {
                    let bits = u32::try_from(value).map_err(|_| "it does not fit in 32 bits")?;
                    if is_unsigned { ExprKind::Uint(bits) } else { ExprKind::Int(bits as i32) }
                }
                IntWidth::W16 => {
                    let bits = u16::try_from(value).map_err(|_| "it does not fit in 16 bits")?;
                    if is_unsigned { ExprKind::Uint16(bits) } else { ExprKind::Int16(bits as i16) }
                }
                IntWidth::W64 if is_unsigned => ExprKind::Uint64(value),
                IntWidth::W64 => ExprKind::Int64(value.cast_signed()),
            },
            Self::Float { value, has_suffix } => ExprKind::Float { value, has_suffix },
            Self::Double(value) => ExprKind::Double(value),
            Self::Float16(value) => ExprKind::Float16(value),
        })
    }
}

/// The widths that a suffix can give an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IntWidth {
    W16,
    W32,
    W64,
}

/// The value of the number token `text`, or the rule that it breaks.
pub(crate) fn read(text: &str) -> Result<Literal, &'static str> {
    if let &[digit @ b'0'..=b'9'] = text.as_bytes() {
        let value = (digit - b'0').into();
        return Ok(Literal::Integer { value, is_unsigned: false, width: IntWidth::W32 });
    }
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => return float(text),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let (digits, width) = match digits.as_bytes() {
        [.., b's' | b'S'] => (&digits[..digits.len() - 1], IntWidth::W16),
        [.., b'l' | b'L'] => (&digits[..digits.len() - 1], IntWidth::W64),
        _ => (digits, IntWidth::W32),
    };
    let unsuffixed = digits.strip_suffix(['u', 'U']);
    match u64::from_str_radix(unsuffixed.unwrap_or(digits), radix) {
        Ok(value) => Ok(Literal::Integer { value, is_unsigned: unsuffixed.is_some(), width }),
        Err(error) => Err(match (error.kind(), radix) {
            (std::num::IntErrorKind::PosOverflow, _) => "it is too large",
            (_, 16) => "`0x` takes hexadecimal digits and then at most a suffix such as `u`",
            _ if text.ends_with(['f', 'F']) => {
                "a floating-point number needs a point or an exponent"
            }
            (_, 8) if text.contains(['8', '9']) => {
                "a leading 0 makes it octal, which has no 8 or 9"
            }
            _ => "the suffixes of an integer are `u`, `s`, `us`, `l` and `ul`",
        }),
    }
}

fn float(text: &str) -> Result<Literal, &'static str> {
    let unsuffixed = text.strip_suffix(['f', 'F']);
    let without = |letters: [char; 2]| unsuffixed?.strip_suffix(letters);
    let literal = if let Some(digits) = without(['l', 'L']) {
        digits.parse().map(Literal::Double)
    } else if let Some(digits) = without(['h', 'H']) {
        digits.parse().map(Literal::Float16)
    } else {
        let has_suffix = unsuffixed.is_some();
        unsuffixed.unwrap_or(text).parse().map(|value| Literal::Float { value, has_suffix })
    };
    literal.map_err(|_| "an exponent needs digits, and the only suffixes are `f`, `lf` and `hf`")
}

/// The text that a string literal stands for. `written` has its quotes, and the escapes of C.
/// `None` if it has any other.
///
/// ```
/// assert_eq!(shakedown_syntax::string_value(r#""a\t\x0042\103\"\n""#).unwrap(), "a\tBC\"\n");
/// assert_eq!(shakedown_syntax::string_value(r#""\8""#), None);
/// ```
pub fn string_value(written: &str) -> Option<String> {
    let mut rest = unquoted(written);
    let mut value = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        value += plain;
        let (character, length) = escaped(escape);
        value.push(character?);
        rest = &escape[length..];
    }
    Some(value + rest)
}

/// What stands between the quotes of a string token.
pub(crate) fn unquoted(written: &str) -> &str {
    written.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(written)
}

/// The character that the start of `text` stands for after a backslash, and the bytes that takes.
fn escaped(text: &str) -> (Option<char>, usize) {
    let number = |skipped: usize, radix: u32, most: usize| {
        let digits = text[skipped..].chars().take(most).map_while(|it| it.to_digit(radix));
        let (code, count) = digits.fold((0u32, 0), |(code, count), it| {
            (code.saturating_mul(radix).saturating_add(it), count + 1)
        });
        (char::from_u32(code), skipped + count)
    };
    let Some(first) = text.chars().next() else { return (None, 0) };
    let character = match first {
        '0'..='7' => return number(0, 8, 3),
        'x' if text[1..].starts_with(|it: char| it.is_ascii_hexdigit()) => {
            return number(1, 16, usize::MAX);
        }
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\'' | '"' | '?' | '\\' => first,
        _ => return (None, 0),
    };
    (Some(character), first.len_utf8())
}
