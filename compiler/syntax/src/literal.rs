//! Reads the value of a number from its text.

/// A well-formed number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Integer { value: u64, is_unsigned: bool },
    Float { value: f32, has_suffix: bool },
    Double(f64),
}

/// The value of the number token `text`, or the rule that it breaks.
pub(crate) fn read(text: &str) -> Result<Literal, &'static str> {
    if let &[digit @ b'0'..=b'9'] = text.as_bytes() {
        return Ok(Literal::Integer { value: (digit - b'0').into(), is_unsigned: false });
    }
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => return float(text),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let unsuffixed = digits.strip_suffix(['u', 'U']);
    match u64::from_str_radix(unsuffixed.unwrap_or(digits), radix) {
        Ok(value) => Ok(Literal::Integer { value, is_unsigned: unsuffixed.is_some() }),
        Err(error) => Err(match (error.kind(), radix) {
            (std::num::IntErrorKind::PosOverflow, _) => "it is too large",
            (_, 16) => "`0x` takes hexadecimal digits and then at most the suffix `u`",
            _ if text.ends_with(['f', 'F']) => {
                "a floating-point number needs a point or an exponent"
            }
            (_, 8) if text.contains(['8', '9']) => {
                "a leading 0 makes it octal, which has no 8 or 9"
            }
            _ => "the only suffix of an integer is `u`",
        }),
    }
}

fn float(text: &str) -> Result<Literal, &'static str> {
    let literal = if let Some(digits) = text.strip_suffix("lf").or(text.strip_suffix("LF")) {
        digits.parse().map(Literal::Double)
    } else {
        let unsuffixed = text.strip_suffix(['f', 'F']);
        let has_suffix = unsuffixed.is_some();
        unsuffixed.unwrap_or(text).parse().map(|value| Literal::Float { value, has_suffix })
    };
    literal.map_err(|_| "an exponent needs digits, and the only suffixes are `f` and `lf`")
}
