//! What the reference knows about one scalar.

use shakedown_syntax::Span;

use crate::arithmetic::{as_float, loose_origin};
use crate::float::{Float, Format};
use crate::hazard::{Doubt, Fault, Hazard, HazardCause, Reason};
use crate::pointer::Pointer;
use crate::scalar::{ScalarType, decode, encode, format_of};

/// One scalar of a running shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An exact integer or `bool` (0 or 1). The bits above its type's width are zero.
    Bits(u64),
    /// A floating-point number of any width.
    Float(Float),
    /// An integer that is the address of a buffer, or a part of it.
    Pointer(Pointer),
    /// Defined, but implementations may differ.
    Unknown(Doubt),
    Undefined(Hazard),
}

impl Value {
    pub(crate) const ZERO: Self = Self::Bits(0);

    pub(crate) fn from_bool(value: bool) -> Self {
        Self::Bits(value.into())
    }

    /// The number 0 or 1 in the type `kind`.
    pub(crate) fn zero_or_one(one: bool, kind: ScalarType) -> Self {
        if let ScalarType::Float(width) = kind {
            Self::Float(Float::exact(one.into(), format_of(width)))
        } else {
            Self::from_bool(one)
        }
    }

    pub fn from_int(value: i32) -> Self {
        Self::from_uint(value.cast_unsigned())
    }

    pub fn from_uint(value: u32) -> Self {
        Self::Bits(value.into())
    }

    /// Whether this is a number or an interval, rather than an address, unknown or undefined.
    pub fn is_known(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Float(_))
    }

    /// A `float` anywhere between these bounds.
    pub fn between(low: f64, high: f64) -> Self {
        Float::rounded(low, high, Format::Single)
            .map_or_else(|fault| Self::from_fault(fault, Span::default()), Self::Float)
    }

    #[inline]
    pub(crate) fn float(&self) -> Option<Float> {
        if let Self::Float(float) = *self { Some(float) } else { None }
    }

    pub(crate) fn is_infinite(&self) -> bool {
        matches!(self, Self::Float(float) if float.magnitude().is_infinite())
    }

    /// A value that the pipeline has made of `source`, which keeps any blame that it had.
    pub fn derived_from(self, source: Self) -> Self {
        match (self, loose_origin(source.float().into_iter())) {
            (Self::Float(float), Some(origin)) => Self::Float(float.with_origin(origin)),
            _ => self,
        }
    }

    /// The bounds of a floating-point number that is known.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        as_float(self).map(|float| float.bounds())
    }

    /// What a variable holds in place of a value, until a read takes the blame.
    pub fn unset(cause: HazardCause, declaration: Span) -> Self {
        Self::from_fault(Fault::Undefined(cause), declaration)
    }

    /// The value that stands for a failed operation at `span`.
    pub(crate) fn from_fault(fault: Fault, span: Span) -> Self {
        match fault {
            Fault::Undefined(cause) => Self::Undefined(Hazard { cause, span, declaration: None }),
            Fault::Open(reason) => Self::Unknown(Doubt { reason, span }),
        }
    }

    /// What becomes of a result that depends on the number that this is not known to be.
    pub(crate) fn as_operand(self) -> Result<Self, Fault> {
        if let Self::Pointer(_) = self { Err(crate::pointer::OPEN) } else { Ok(self) }
    }

    /// The doubt that stands for it, if it is undefined or may be.
    fn risk(&self) -> Option<Doubt> {
        match *self {
            Self::Unknown(doubt @ Doubt { reason: Reason::Possibly(_), .. }) => Some(doubt),
            Self::Undefined(Hazard { cause, span, .. }) => {
                Some(Doubt { reason: Reason::Possibly(cause), span })
            }
            _ => None,
        }
    }

    /// Its doubt, if it is not known, and no hazard is why.
    pub(crate) fn mere_doubt(&self) -> Option<Doubt> {
        if let (Self::Unknown(doubt), None) = (self, self.risk()) { Some(*doubt) } else { None }
    }

    /// This result of `operands`, which must not pass for defined if one of them is not.
    pub(crate) fn worsened_by<'a>(self, mut operands: impl Iterator<Item = &'a Self>) -> Self {
        self.mere_doubt().and_then(|_| operands.find_map(Self::risk)).map_or(self, Self::Unknown)
    }

    /// The value that is one of the two, where `doubt` leaves open which.
    pub(crate) fn either(self, other: Self, doubt: Doubt) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Undefined(_), Self::Undefined(_)) => self,
            (Self::Float(own), Self::Float(theirs))
                if !self.is_infinite() && !other.is_infinite() =>
            {
                let holds_derivative = own.holds_derivative() || theirs.holds_derivative();
                Self::Float(own.either(theirs).with_origin(doubt).with_derivative(holds_derivative))
            }
            _ => Self::Unknown(self.risk().or(other.risk()).unwrap_or(doubt)),
        }
    }

    /// Whether this allows all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown(_) | Self::Undefined(_), _) => true,
            (Self::Float(own), Self::Float(other)) => {
                own.contains(other.bounds().0) && own.contains(other.bounds().1)
            }
            _ => self == other,
        }
    }

    /// Whether an implementation may give `actual` for this value.
    pub fn admits(&self, actual: ExactValue) -> bool {
        match (self, actual.ty) {
            (Self::Pointer(_) | Self::Unknown(_) | Self::Undefined(_), _) => true,
            (Self::Float(float), ScalarType::Float(width)) => {
                float.contains(decode(actual.bits, width))
            }
            (Self::Float(_), _) | (Self::Bits(_), ScalarType::Float(_)) => false,
            (Self::Bits(bits), _) => *bits == actual.bits,
        }
    }
}

/// One number of a known type, as an application gives it to a shader or reads it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExactValue {
    pub ty: ScalarType,
    /// Its encoding in a buffer. The bits above the type's width are zero.
    pub bits: u64,
}

impl ExactValue {
    pub fn bool(value: bool) -> Self {
        Self { ty: ScalarType::BOOL, bits: value.into() }
    }

    pub fn int(value: i32) -> Self {
        Self { ty: ScalarType::INT, bits: value.cast_unsigned().into() }
    }

    pub fn uint(value: u32) -> Self {
        Self { ty: ScalarType::UINT, bits: value.into() }
    }

    pub fn float(value: f32) -> Self {
        Self { ty: ScalarType::FLOAT, bits: value.to_bits().into() }
    }

    pub fn double(value: f64) -> Self {
        Self { ty: ScalarType::DOUBLE, bits: value.to_bits() }
    }

    pub(crate) fn is_zero(self) -> bool {
        match self.ty {
            ScalarType::Float(width) => decode(self.bits, width) == 0.0,
            ScalarType::Bool | ScalarType::Int(_) | ScalarType::Uint(_) => self.bits == 0,
        }
    }

    pub(crate) fn value(self) -> Result<Value, Fault> {
        from_bits(self.bits, self.ty)
    }
}

impl From<ExactValue> for Value {
    fn from(exact: ExactValue) -> Self {
        exact.value().unwrap_or_else(|fault| Self::from_fault(fault, Span::default()))
    }
}

/// The value of `kind` that `bits` encode.
#[inline]
pub(crate) fn from_bits(bits: u64, kind: ScalarType) -> Result<Value, Fault> {
    match kind {
        ScalarType::Bool => Ok(Value::from_bool(bits != 0)),
        ScalarType::Int(_) | ScalarType::Uint(_) => Ok(Value::Bits(bits)),
        ScalarType::Float(width) => {
            let number = decode(bits, width);
            Fault::when(HazardCause::NotANumber, number.is_nan())?;
            Ok(Value::Float(Float::exact(number, format_of(width))))
        }
    }
}

/// The encoding of `float`, if it has only one.
pub(crate) fn to_bits(float: Float) -> Result<u64, Fault> {
    let number = float.point().filter(|&number| number != 0.0);
    number.map(|number| encode(number, float.format())).ok_or(Fault::Open(Reason::Bits))
}
