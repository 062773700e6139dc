//! Constants, interned in their shader so that equal values have equal handles.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Arena, Handle, Lane, Lanes, Numeric, Opaque, Scalar, Shader, Type};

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
    /// The components of a scalar, vector or matrix, in column-major order.
    Numeric(SmallVec<[Lane; 4]>),
    /// The elements of an array or the members of a struct.
    Aggregate(Box<[ConstantId]>),
    /// Zero in every part of an interned type, whatever their number.
    Null,
    /// The text of an [`Opaque::String`].
    String(Box<str>),
}

/// Enough for a small shader.
const USUAL_SCALARS: usize = 14;

/// The constants of one shader. Each comes after its parts.
#[derive(Default)]
pub struct Constants {
    arena: Arena<Constant>,
    /// Most constants are scalars, which have a key that is cheaper to hash and to store.
    scalars: FxHashMap<(Scalar, Lane), ConstantId>,
    others: FxHashMap<Constant, ConstantId>,
}

impl Constants {
    pub(crate) fn intern(&mut self, ty: Type, value: ConstantValue) -> ConstantId {
        if let (Type::Numeric(ty), ConstantValue::Numeric(lanes)) = (ty, &value)
            && let (true, &[lane]) = (ty.is_scalar(), &lanes[..])
        {
            return self.scalar(ty.kind, lane);
        }
        let entry = self.others.entry(Constant { ty, value });
        *entry.or_insert_with_key(|constant| self.arena.add(constant.clone()))
    }

    fn scalar(&mut self, kind: Scalar, lane: Lane) -> ConstantId {
        if self.scalars.capacity() == 0 {
            self.scalars.reserve(USUAL_SCALARS);
            self.arena.reserve(USUAL_SCALARS);
        }
        *self.scalars.entry((kind, lane)).or_insert_with(|| {
            let value = ConstantValue::Numeric(SmallVec::from_slice(&[lane]));
            self.arena.add(Constant { ty: Type::scalar(kind), value })
        })
    }

    /// The undefined value of a type.
    pub fn poison(&mut self, ty: Type) -> ConstantId {
        self.intern(ty, ConstantValue::Poison)
    }

    /// A scalar, vector or matrix.
    pub fn numeric(&mut self, lanes: Lanes) -> ConstantId {
        let ty = lanes.ty().into();
        if lanes.iter().all(|lane| lane.is_poison()) {
            return self.poison(ty);
        }
        self.intern(ty, ConstantValue::Numeric(SmallVec::from_slice(&lanes)))
    }

    /// A scalar, vector or matrix whose components are all the same.
    #[inline]
    pub fn splat(&mut self, ty: Numeric, lane: Lane) -> ConstantId {
        if lane.is_poison() {
            return self.poison(ty.into());
        }
        if ty.is_scalar() {
            return self.scalar(ty.kind, lane);
        }
        self.intern(ty.into(), ConstantValue::Numeric(SmallVec::from_elem(lane, ty.components())))
    }

    /// An array or a struct of type `ty`.
    pub fn aggregate(&mut self, ty: Type, parts: impl Into<Box<[ConstantId]>>) -> ConstantId {
        let parts = parts.into();
        if parts.iter().all(|&part| self.arena.get(part).is_ok_and(Constant::is_poison)) {
            return self.poison(ty);
        }
        self.intern(ty, ConstantValue::Aggregate(parts))
    }

    /// The value of `{}`. That of a scalar, vector or matrix is an ordinary zero.
    pub fn null(&mut self, ty: Type) -> ConstantId {
        match ty.numeric() {
            Some(numeric) => self.splat(numeric, Lane::ZERO),
            None => self.intern(ty, ConstantValue::Null),
        }
    }

    /// A string.
    pub fn string(&mut self, text: &str) -> ConstantId {
        self.intern(Type::Opaque(Opaque::String), ConstantValue::String(text.into()))
    }

    /// A `bool`.
    pub fn bool(&mut self, value: bool) -> ConstantId {
        self.splat(Numeric::BOOL, value.into())
    }

    /// An `int`.
    #[inline]
    pub fn int(&mut self, value: i32) -> ConstantId {
        self.splat(Numeric::INT, value.into())
    }

    /// A `uint`.
    pub fn uint(&mut self, value: u32) -> ConstantId {
        self.splat(Numeric::UINT, value.into())
    }

    /// A `float`.
    pub fn float(&mut self, value: f32) -> ConstantId {
        self.splat(Numeric::FLOAT, value.into())
    }

    /// A `double`.
    pub fn double(&mut self, value: f64) -> ConstantId {
        self.splat(Numeric::DOUBLE, value.into())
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

impl Shader {
    /// Element, member, column or component `index` of a constant, if there is such a part.
    pub fn constant_part(&mut self, whole: ConstantId, index: u32) -> Option<ConstantId> {
        let Constant { ty, value } = &self.constants[whole];
        let (ty, index) = (self.types.part(*ty, index)?, index as usize);
        match value {
            ConstantValue::Poison => Some(self.constants.poison(ty)),
            ConstantValue::Null => Some(self.constants.null(ty)),
            ConstantValue::Aggregate(parts) => parts.get(index).copied(),
            ConstantValue::Numeric(lanes) => {
                let ty = ty.numeric()?;
                let lanes = Lanes::new(ty, lanes.chunks(ty.components()).nth(index)?)?;
                Some(self.constants.numeric(lanes))
            }
            ConstantValue::String(_) => None,
        }
    }
}

impl Constant {
    /// Whether it is wholly undefined.
    pub fn is_poison(&self) -> bool {
        matches!(self.value, ConstantValue::Poison)
    }

    /// The components of a scalar, vector or matrix, even one that is wholly poison.
    pub fn lanes(&self) -> Option<Lanes> {
        let ty = self.ty.numeric().filter(|ty| ty.is_valid())?;
        match &self.value {
            ConstantValue::Poison => Lanes::new(ty, &[Lane::POISON; Lanes::MAX][..ty.components()]),
            ConstantValue::Numeric(lanes) => Lanes::new(ty, lanes),
            ConstantValue::Aggregate(_) | ConstantValue::Null | ConstantValue::String(_) => None,
        }
    }

    /// The value of an integer scalar that is not poison, if an `i64` can hold it.
    #[inline]
    pub fn integer(&self) -> Option<i64> {
        let ConstantValue::Numeric(lanes) = &self.value else { return None };
        let ty = self.ty.numeric().filter(|ty| ty.is_scalar())?;
        lanes.first()?.integer(ty.kind)?.try_into().ok()
    }
}
