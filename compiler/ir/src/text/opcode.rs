//! The word that names an opcode, without its variable, callee or specialisation constant.

use std::fmt;

use crate::device::takes_place;
use crate::{AtomicOp, DeviceFunction, Intrinsic, Jump, Op, Opcode, Root, SamplePoint, Swizzle};

impl fmt::Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Parameter(index) => write!(out, "parameter.{index}"),
            Self::Op(op) => out.write_str(op.name()),
            Self::Construct => out.write_str("construct"),
            Self::Extract(index) => write!(out, "extract.{index}"),
            Self::Insert(index) => write!(out, "insert.{index}"),
            Self::ExtractDynamic => out.write_str("extract_dynamic"),
            Self::InsertDynamic => out.write_str("insert_dynamic"),
            Self::Shuffle(swizzle) => {
                out.write_str("shuffle.")?;
                swizzle.components().iter().try_for_each(|index| write!(out, "{index}"))
            }
            Self::Choose => out.write_str("choose"),
            Self::Load(_) => out.write_str("load"),
            Self::Store(_) => out.write_str("store"),
            Self::Atomic(op, _) => write!(out, "atomic.{}", op.name()),
            Self::ScopedAtomic(op, _) => write!(out, "scoped_atomic.{}", op.name()),
            Self::Specialized(_) => out.write_str("specialized"),
            Self::Reinterpret => out.write_str("reinterpret"),
            Self::Device(function) | Self::DeviceAccess(function, _) => {
                write!(out, "device.{}", function.name())
            }
            Self::ArrayLength(_) => out.write_str("array_length"),
            Self::Call(_) => out.write_str("call"),
            Self::Phi(_) => out.write_str("phi"),
            Self::Interpolate(point, _) => write!(out, "interpolate.{}", point.name()),
            Self::Intrinsic(intrinsic) => write!(out, "{intrinsic}"),
            Self::Jump(jump) => out.write_str(jump.name()),
        }
    }
}

impl Opcode {
    /// The opcode that a word alone gives: not a phi, a call, `specialized` or a memory instruction.
    pub fn named(word: &str) -> Option<Self> {
        let (name, suffix) = word.split_once('.').unwrap_or((word, ""));
        Some(match (name, suffix) {
            ("parameter", _) => Self::Parameter(suffix.parse().ok()?),
            ("extract", _) => Self::Extract(suffix.parse().ok()?),
            ("insert", _) => Self::Insert(suffix.parse().ok()?),
            ("shuffle", _) => {
                let digits = suffix.chars().map(|digit| digit.to_digit(10).map(|it| it as u8));
                Self::Shuffle(Swizzle::new(&digits.collect::<Option<Vec<u8>>>()?)?)
            }
            ("construct", "") => Self::Construct,
            ("extract_dynamic", "") => Self::ExtractDynamic,
            ("insert_dynamic", "") => Self::InsertDynamic,
            ("reinterpret", "") => Self::Reinterpret,
            ("device", _) => {
                Self::Device(DeviceFunction::from_name(suffix).filter(|&it| !takes_place(it))?)
            }
            ("choose", "") => Self::Choose,
            _ => (Op::from_name(word).map(Self::Op))
                .or_else(|| Jump::from_name(word).map(Self::Jump))
                .or_else(|| Intrinsic::parse(name, suffix).map(Self::Intrinsic))?,
        })
    }

    /// The memory instruction that a word gives, once it has its variable.
    pub fn access_named(word: &str) -> Option<Box<dyn Fn(Root) -> Self>> {
        Some(match word.split_once('.').unwrap_or((word, "")) {
            ("load", "") => Box::new(Self::Load),
            ("store", "") => Box::new(Self::Store),
            ("array_length", "") => Box::new(Self::ArrayLength),
            ("atomic", op) => {
                let op = AtomicOp::from_name(op)?;
                Box::new(move |root| Self::Atomic(op, root))
            }
            ("scoped_atomic", op) => {
                let op = AtomicOp::from_name(op)?;
                Box::new(move |root| Self::ScopedAtomic(op, root))
            }
            ("device", name) => {
                let function = DeviceFunction::from_name(name).filter(|&it| takes_place(it))?;
                Box::new(move |root| Self::DeviceAccess(function, root))
            }
            ("interpolate", point) => {
                let point = SamplePoint::from_name(point)?;
                Box::new(move |root| Self::Interpolate(point, root))
            }
            _ => return None,
        })
    }
}
