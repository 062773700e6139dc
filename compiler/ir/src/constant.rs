//! Constants, interned in their shader so that equal values have equal handles.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Arena, Handle, Numeric, ScalarKind, Type};

/// Names a constant of a shader.
pub type ConstantId = Handle<Constant>;

/// A value known at compile time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub value: ConstantValue,
}

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantValue {
    /// Wholly undefined. Whatever is poison in every part is stored as this.
    Poison,
    /// A scalar, vector or matrix.
    Numeric {
        /// The bits of each component in column-major order, zero-extended; 0 where poison.
        bits: SmallVec<[u64; 4]>,
        /// Bit `i` is set if component `i` is poison.
        poison: u16,
    },
    /// The elements of an array or the members of a struct.
    Aggregate(Box<[ConstantId]>),
}

/// The constants of one shader. Each comes after its parts.
#[derive(Default)]
pub struct Constants {
    arena: Arena<Constant>,
    known: FxHashMap<Constant, ConstantId>,
}

impl Constants {
    fn intern(&mut self, ty: Type, value: ConstantValue) -> ConstantId {
        let entry = self.known.entry(Constant { ty, value });
        *entry.or_insert_with_key(|constant| self.arena.add(constant.clone()))
    }

    /// The undefined value of a type.
    pub fn poison(&mut self, ty: Type) -> ConstantId {
        self.intern(ty, ConstantValue::Poison)
    }

    /// A scalar, vector or matrix from the bits of its components; `None` is poison.
    pub fn numeric(
        &mut self,
        ty: Numeric,
        components: impl IntoIterator<Item = Option<u64>>,
    ) -> ConstantId {
        let (mut bits, mut poison) = (SmallVec::new(), 0u16);
        for component in components {
            if component.is_none() {
                poison |= 1u16.unbounded_shl(bits.len() as u32);
            }
            bits.push(component.unwrap_or(0));
        }
        if poison.count_ones() as usize == ty.components() {
            return self.poison(ty.into());
        }
        self.intern(ty.into(), ConstantValue::Numeric { bits, poison })
    }

    /// A scalar, vector or matrix whose components all have these bits.
    pub fn splat(&mut self, ty: Numeric, bits: u64) -> ConstantId {
        self.numeric(ty, std::iter::repeat_n(Some(bits), ty.components()))
    }

    /// An array or a struct of type `ty`.
    pub fn aggregate(&mut self, ty: Type, parts: impl Into<Box<[ConstantId]>>) -> ConstantId {
        let parts = parts.into();
        if parts.iter().all(|&part| self.arena.get(part).is_ok_and(Constant::is_poison)) {
            return self.poison(ty);
        }
        self.intern(ty, ConstantValue::Aggregate(parts))
    }

    /// A `bool`.
    pub fn bool(&mut self, value: bool) -> ConstantId {
        self.splat(Numeric::BOOL, value.into())
    }

    /// An `int`.
    pub fn int(&mut self, value: i32) -> ConstantId {
        self.splat(Numeric::INT, value.cast_unsigned().into())
    }

    /// A `uint`.
    pub fn uint(&mut self, value: u32) -> ConstantId {
        self.splat(Numeric::UINT, value.into())
    }

    /// A `float`.
    pub fn float(&mut self, value: f32) -> ConstantId {
        self.splat(Numeric::FLOAT, value.to_bits().into())
    }

    /// A `double`.
    pub fn double(&mut self, value: f64) -> ConstantId {
        self.splat(Numeric::DOUBLE, value.to_bits())
    }

    /// Every constant.
    pub fn arena(&self) -> &Arena<Constant> {
        &self.arena
    }
}

impl Index<ConstantId> for Constants {
    type Output = Constant;

    #[inline]
    #[track_caller]
    fn index(&self, handle: ConstantId) -> &Constant {
        &self.arena[handle]
    }
}

impl Constant {
    /// Whether it is wholly undefined.
    pub fn is_poison(&self) -> bool {
        matches!(self.value, ConstantValue::Poison)
    }

    /// The bits of each component, `None` where poison; nothing unless the type is numeric.
    pub fn components(&self) -> impl Iterator<Item = Option<u64>> {
        (0..self.ty.numeric().map_or(0, Numeric::components)).map(|index| match &self.value {
            ConstantValue::Numeric { bits, poison } if poison >> index & 1 == 0 => {
                bits.get(index).copied()
            }
            _ => None,
        })
    }

    /// The value of an `int` or a `uint` that is not poison.
    pub fn integer(&self) -> Option<i64> {
        let bits = self.components().next()??;
        match self.ty.numeric().filter(|ty| ty.is_scalar())?.kind {
            ScalarKind::Int => Some((bits as i32).into()),
            ScalarKind::Uint => Some((bits as u32).into()),
            ScalarKind::Bool | ScalarKind::Float | ScalarKind::Double => None,
        }
    }
}
