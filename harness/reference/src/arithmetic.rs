//! The operators and pure builtins, computed one component of the result at a time.

mod address;
mod common;
mod comparison;
mod dot;
mod elementary;
mod geometry;
mod integer;
mod origin;
mod packing;
mod trigonometry;

use std::cell::OnceCell;

use shakedown_syntax::Span;
use shakedown_typed_tree::{BinaryOp, Builtin, Precision, UnaryOp};

use crate::float::{Float, Format};
use crate::hazard::{Fault, HazardCause, Reason};
use crate::model::Model;
use crate::pointer;
use crate::scalar::{Integer, ScalarType, format_of, takes_precision};
use crate::value::Value;
pub(crate) use comparison::all_equal;
use comparison::compare;
use origin::Suspect;
pub(crate) use origin::loose_origin;

/// What an [`Operation`] computes. `==` and `!=` work on each component here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Builtin(Builtin),
    Convert(ScalarType),
    /// `mix` with a Boolean selector.
    Select,
    /// `dotEXT` and its kin. A third operand is added with saturation.
    IntegerDot {
        is_packed: bool,
    },
    /// `x - x`, which is zero however little is known of `x`.
    Cancel,
    /// `x * x`
    Square,
    /// `dot(x, x)`
    SquaredLength,
    /// From GLSL 4.40 on it is zero.
    Noise {
        is_zero: bool,
    },
}

impl Function {
    /// Whether a result that is an interval has crossed a step of the function.
    pub(crate) fn has_steps(self) -> bool {
        use Builtin::{Ceil, Floor, Round, RoundEven, Sign, Step, Trunc};
        matches!(self, Self::Builtin(Ceil | Floor | Round | RoundEven | Sign | Step | Trunc))
    }
}

/// A function with the shapes of its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub(crate) function: Function,
    /// The component type of the first operand.
    pub(crate) kind: ScalarType,
    /// That of the second argument, which may be an `out` parameter.
    pub(crate) second_kind: ScalarType,
    /// The component type of the first result.
    pub(crate) result_kind: ScalarType,
    pub(crate) precision: Precision,
    /// Operand `n` has the components from `starts[n]` up to `starts[n + 1]`.
    pub(crate) starts: [u8; 5],
    /// The rows of the first operand, which is 1 for a vector that multiplies a matrix.
    pub(crate) rows: u8,
    /// The components of one result, and how many results there are with the `out` parameters.
    pub(crate) components: u8,
    pub(crate) results: u8,
    /// Whether a compiler has to fold it.
    pub(crate) is_constant: bool,
}

/// Why a component has no known value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Fault(Fault),
    /// It depends on the unknown or undefined value at this position among the operands.
    Inherited(usize),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

type Outcome<T = Value> = Result<T, Failure>;

/// What all components of a result need, and the first has worked out.
#[derive(Default)]
pub(crate) struct Common {
    term: OnceCell<Outcome<Float>>,
    suspect: OnceCell<Option<Suspect>>,
}

/// An operation with the values of its operands.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    pub(crate) operation: &'a Operation,
    pub(crate) values: &'a [Value],
    pub(crate) model: Model,
    pub(crate) common: &'a Common,
}

impl Operands<'_> {
    /// The one term of a formula that is the same for every component.
    fn once(self, term: impl FnOnce() -> Outcome<Float>) -> Outcome<Float> {
        *self.common.term.get_or_init(term)
    }

    #[inline(always)]
    fn size(self, operand: usize) -> usize {
        usize::from(self.operation.starts[operand + 1] - self.operation.starts[operand])
    }

    /// Where a component is. A scalar stands for all components.
    #[inline(always)]
    fn position(self, operand: usize, index: usize) -> usize {
        usize::from(self.operation.starts[operand]) + index.min(self.size(operand) - 1)
    }

    fn value(self, operand: usize, index: usize) -> Value {
        self.values[self.position(operand, index)]
    }

    fn bits(self, operand: usize, index: usize) -> Outcome<u64> {
        let position = self.position(operand, index);
        match self.values[position] {
            Value::Bits(bits) => Ok(bits),
            _ => Err(Failure::Inherited(position)),
        }
    }

    /// An operand that is an `int` or a `uint` in every overload of its function.
    fn word(self, operand: usize, index: usize) -> Outcome<u32> {
        self.bits(operand, index).map(|bits| bits as u32)
    }

    #[inline(always)]
    fn float(self, operand: usize, index: usize) -> Outcome<Float> {
        let position = self.position(operand, index);
        match (&self.values[position], self.operation.kind, self.operation.precision) {
            (Value::Float(float), ScalarType::FLOAT, Precision::High)
                if float.format() == Format::Single =>
            {
                Ok(*float)
            }
            _ => self.converted(position),
        }
    }

    #[inline(never)]
    fn converted(self, position: usize) -> Outcome<Float> {
        let format = match (self.operation.kind, self.operation.precision) {
            (ScalarType::FLOAT, Precision::Medium | Precision::Low) => Format::Medium,
            (ScalarType::Float(width), _) => format_of(width),
            _ => return Err(UNSUPPORTED.into()),
        };
        let float = as_float(&self.values[position]).ok_or(Failure::Inherited(position))?;
        Ok(if float.format() == format { float } else { float.convert(format)? })
    }

    /// An operand of a function that rounds, or of a conversion, which can show more digits.
    #[inline(always)]
    fn number(self, operand: usize, index: usize) -> Outcome<Float> {
        let float = self.float(operand, index)?;
        Ok(if self.operation.is_constant { float.into_decimal_literal() } else { float })
    }

    /// Component `index` of the return value, or of a later `result` for an `out` parameter.
    #[inline]
    pub(crate) fn compute(self, result: usize, index: usize, span: Span) -> Result<Value, Fault> {
        match self.evaluate(result, index) {
            Ok(Value::Float(float)) => {
                let holds_derivative = self.model.follows_derivatives
                    && self.sources(index).any(|source| source.holds_derivative());
                let float = float.traced_to(|| self.suspect(index), span);
                self.model.admit(Value::Float(float.with_derivative(holds_derivative)))
            }
            Err(Failure::Inherited(position)) => self.despite(position, result, index),
            Err(Failure::Fault(fault)) => Err(fault),
            Ok(value) => Ok(value),
        }
    }

    /// What is left of a component whose operand at `position` is not known.
    #[cold]
    fn despite(self, position: usize, result: usize, index: usize) -> Result<Value, Fault> {
        let open = self.values[position];
        if let Value::Pointer(_) = open {
            return self.on_address(result, index).ok_or(pointer::OPEN);
        }
        let operands = self.positions(index).map(|position| &self.values[position]);
        Ok(self.range_despite(open, index).unwrap_or_else(|| open.worsened_by(operands)))
    }

    #[inline(always)]
    fn evaluate(self, result: usize, index: usize) -> Outcome {
        let floating = self.operation.kind.is_floating();
        match self.operation.function {
            Function::Binary(op) if floating => self.float_binary(op, index),
            Function::Binary(op) => Ok(Value::Bits(self.operation.on_bits(
                op,
                self.bits(0, index)?,
                self.bits(1, index)?,
            )?)),
            Function::Unary(UnaryOp::Plus) => Ok(self.value(0, index)),
            Function::Unary(UnaryOp::Negate) if floating => {
                Ok(Value::Float(self.float(0, index)?.negate()))
            }
            Function::Unary(UnaryOp::Negate) => Ok(self.wrapped(-self.integer(0, index)?)),
            Function::Unary(UnaryOp::Not) => Ok(Value::from_bool(self.bits(0, index)? == 0)),
            Function::Unary(UnaryOp::Complement) => Ok(self.wrapped(!self.integer(0, index)?)),
            Function::Convert(kind) if floating => Ok(convert_float(self.number(0, index)?, kind)?),
            Function::Convert(kind) => Ok(convert_integer(self.integer(0, index)?, kind)?),
            Function::Select => Ok(self.value(usize::from(self.bits(2, index)? != 0), index)),
            Function::IntegerDot { is_packed } => self.integer_dot(is_packed),
            Function::Cancel => {
                let float = self.float(0, index)?;
                float.finite_bounds()?;
                Ok(Value::Float(float.constant(0.0)))
            }
            Function::Square => Ok(Value::Float(self.number(0, index)?.times_itself()?)),
            Function::SquaredLength => self.squared_length().map(Value::Float),
            Function::Noise { is_zero } => {
                let limit = f64::from(!is_zero);
                let noise = Float::between(0.0 - limit, limit, self.float(0, index)?.format());
                Ok(Value::Float(noise.because(Reason::Pipeline)))
            }
            Function::Builtin(builtin) => self.builtin(builtin, result, index),
        }
    }

    #[inline(always)]
    fn float_binary(self, op: BinaryOp, index: usize) -> Outcome {
        let arithmetic = match op {
            BinaryOp::Add => Float::plus,
            BinaryOp::Subtract => Float::minus,
            BinaryOp::Multiply => Float::times,
            BinaryOp::Divide => Float::over,
            BinaryOp::MatrixMultiply => return self.matrix_product(index).map(Value::Float),
            _ => {
                let holds = compare(op, self.float(0, index)?, self.float(1, index)?)?;
                return Ok(Value::from_bool(holds));
            }
        };
        Ok(Value::Float(arithmetic(self.number(0, index)?, self.number(1, index)?)?))
    }

    /// Each family answers `None` for the builtins of the others.
    #[inline(never)]
    fn builtin(self, builtin: Builtin, result: usize, index: usize) -> Outcome {
        if let Some(value) = self.packing(builtin, index)? {
            return Ok(value);
        }
        let value = if !self.operation.kind.is_floating() {
            self.integer_builtin(builtin, result, index)?
        } else if let Some(value) = self.common(builtin, result, index)? {
            Some(value)
        } else if let Some(float) = self.geometric(builtin, index)? {
            Some(Value::Float(float))
        } else {
            self.elementary(builtin, index)?.map(Value::Float)
        };
        value.ok_or(UNSUPPORTED.into())
    }
}

const UNSUPPORTED: Fault = Fault::Open(Reason::Unsupported);

/// A known value as a float. Bits in its place are the guess of a survey, which has no type.
pub(crate) fn as_float(value: &Value) -> Option<Float> {
    match *value {
        Value::Float(float) => Some(float),
        Value::Bits(guess) => Some(Float::exact(guess as f64, Format::Single)),
        Value::Pointer(_) | Value::Unknown(_) | Value::Undefined(_) => None,
    }
}

fn convert_float(float: Float, kind: ScalarType) -> Result<Value, Fault> {
    let integer = match kind {
        ScalarType::Bool => {
            return compare(BinaryOp::NotEqual, float, float.constant(0.0)).map(Value::from_bool);
        }
        ScalarType::Float(width) => return float.convert(format_of(width)).map(Value::Float),
        ScalarType::Int(_) | ScalarType::Uint(_) => Integer::of(kind),
    };
    float.truncate(integer).map(Value::Bits)
}

fn convert_integer(number: i128, kind: ScalarType) -> Result<Value, Fault> {
    Ok(match kind {
        ScalarType::Bool => Value::from_bool(number != 0),
        ScalarType::Int(_) | ScalarType::Uint(_) => Value::Bits(Integer::of(kind).wrap(number)),
        ScalarType::Float(width) => {
            Value::Float(Float::from_integers(number, number, format_of(width))?)
        }
    })
}

/// What is left of `value` where GLSL ES keeps it at `precision`.
pub(crate) fn narrow(value: Value, kind: ScalarType, precision: Precision) -> Result<Value, Fault> {
    match value {
        _ if precision == Precision::High || !takes_precision(kind) => Ok(value),
        Value::Bits(bits) => {
            let integer = Integer::of(kind);
            let fits = integer.at(precision).holds(integer.number(bits));
            Fault::when(HazardCause::PrecisionRange, !fits)?;
            Ok(value)
        }
        Value::Float(float) => {
            const LOW_STEPS: f64 = 256.0;
            let is_low = precision == Precision::Low;
            let max = if is_low { 2.0 - 1.0 / LOW_STEPS } else { Format::Medium.max() };
            let (least, greatest) = float.absolute_bounds();
            Fault::check(HazardCause::PrecisionRange, least > max, greatest > max)?;
            let float = float.convert(Format::Medium)?;
            if !is_low {
                return Ok(Value::Float(float));
            }
            let (low, high) = float.bounds();
            let (low, high) = (libm::floor(low * LOW_STEPS), libm::ceil(high * LOW_STEPS));
            let stepped = Float::between(low / LOW_STEPS, high / LOW_STEPS, Format::Medium);
            Ok(Value::Float(stepped.standing_for(float)))
        }
        Value::Pointer(_) => Err(pointer::OPEN),
        Value::Unknown(_) | Value::Undefined(_) => Ok(value),
    }
}
