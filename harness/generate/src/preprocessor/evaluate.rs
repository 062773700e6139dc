//! The value of an expanded expression, where GLSL, C++ and every width of integer agree on it.

/// The binary operators, from those that bind least.
const LEVELS: [&str; 10] =
    ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
/// No value, even on the way, is this far from zero.
const LIMIT: i64 = 1 << 30;

/// What a name that is left after expansion stands for, given its arguments if it is called.
pub(super) type Names<'a> = &'a dyn Fn(&str, Option<&[i64]>) -> Option<i64>;

/// A number, or `None` for an operation that must not be evaluated.
type Value = Option<i64>;

pub(super) fn evaluate(tokens: &[String], names: Names) -> Option<i32> {
    let mut reader = Reader { tokens, names };
    let value = reader.binary(0)??;
    reader.tokens.is_empty().then_some(value as i32)
}

/// Its methods give `None` if the tokens are no expression.
struct Reader<'a> {
    tokens: &'a [String],
    names: Names<'a>,
}

impl<'a> Reader<'a> {
    /// Takes the next token if it is one of the words of `options`.
    fn take(&mut self, options: &str) -> Option<&'a str> {
        let (first, rest) = self.tokens.split_first()?;
        options.split(' ').find(|option| option == first)?;
        self.tokens = rest;
        Some(first)
    }

    fn binary(&mut self, level: usize) -> Option<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            let right = self.binary(level + 1)?;
            left = apply(left, operator, right).filter(|value| value.abs() < LIMIT);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        let first = self.tokens.split_off_first()?;
        Some(match first.as_str() {
            "+" => self.unary()?,
            "-" => self.unary()?.map(|value| -value),
            "~" => self.unary()?.map(|value| !value),
            "!" => self.unary()?.map(|value| (value == 0).into()),
            "(" => {
                let value = self.binary(0)?;
                self.take(")").and(Some(value))?
            }
            word if word.starts_with(|first: char| first.is_ascii_digit()) => Some(number(word)?),
            name if self.take("(").is_some() => {
                let mut arguments = Vec::new();
                while self.take(")").is_none() {
                    if !arguments.is_empty() {
                        self.take(",")?;
                    }
                    arguments.push(self.binary(0)??);
                }
                Some((self.names)(name, Some(&arguments)).filter(|value| value.abs() < LIMIT)?)
            }
            name => Some((self.names)(name, None)?),
        })
    }
}

fn number(word: &str) -> Option<i64> {
    let (digits, radix) = match word.get(..2) {
        Some("0x" | "0X") => (&word[2..], 16),
        _ => (word, if word.starts_with('0') { 8 } else { 10 }),
    };
    i64::from_str_radix(digits, radix).ok().filter(|&value| value < LIMIT)
}

fn apply(left: Value, operator: &str, right: Value) -> Value {
    let left = left?;
    match operator {
        "&&" if left == 0 => return Some(0),
        "||" if left != 0 => return Some(1),
        _ => {}
    }
    let right = right?;
    Some(match operator {
        "/" | "%" | "<<" | ">>" if left < 0 || right < 0 => return None,
        "<<" | ">>" if right > 30 => return None,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left << right,
        ">>" => left >> right,
        "*" => left * right,
        "+" => left + right,
        "-" => left - right,
        "&" => left & right,
        "^" => left ^ right,
        "|" => left | right,
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        _ => (right != 0).into(),
    })
}
