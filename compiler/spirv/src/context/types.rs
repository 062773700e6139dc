//! The types of values, which have no layout.
//!
//! No value holds a sampler, an image or a counter. Where an IR type has one, a `bool` that is
//! never read stands in for it, and `body/resources.rs` follows which uniform is meant.

use shakedown_ir::{Aggregate, AggregateId, Member, Numeric, Scalar, SpecId, Type, Types};
use spirv::{Capability, Op};

use super::Context;
use super::widths::{Families, family};
use crate::Cause;
use crate::module::{Id, NO_ID, Target, Words};

const MAX_DEPTH: u32 = 255;
const MAX_MEMBERS: usize = 16_383;

/// The length of an array.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Known(u32),
    Specialized(SpecId),
    RunTime,
}

/// What a type is made of.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub(crate) has_numbers: bool,
    pub(crate) has_bools: bool,
    pub(crate) has_resources: bool,
    pub(crate) has_references: bool,
    pub(crate) has_specialized_length: bool,
    /// The types of 8 and 16 bits in it.
    pub(super) narrow: Families,
    pub(super) has_narrow_matrices: bool,
    /// In bytes.
    pub(crate) largest_scalar: u8,
    /// How many scalars, vectors, matrices and resources there are, saturating.
    pub(crate) leaves: u32,
    /// The most leaves in any one array.
    pub(crate) largest_array: u32,
    depth: u32,
}

impl Contents {
    /// Whether a value of the type needs no instruction.
    pub(crate) fn is_only_resources(self) -> bool {
        self.has_resources && !self.has_numbers
    }

    fn with(self, part: Self, count: u32) -> Self {
        Self {
            has_numbers: self.has_numbers || part.has_numbers,
            has_bools: self.has_bools || part.has_bools,
            has_resources: self.has_resources || part.has_resources,
            has_references: self.has_references || part.has_references,
            has_specialized_length: self.has_specialized_length || part.has_specialized_length,
            narrow: self.narrow | part.narrow,
            has_narrow_matrices: self.has_narrow_matrices || part.has_narrow_matrices,
            largest_scalar: self.largest_scalar.max(part.largest_scalar),
            leaves: self.leaves.saturating_add(part.leaves.saturating_mul(count)),
            largest_array: self.largest_array.max(part.largest_array),
            depth: self.depth.max(part.depth + 1),
        }
    }
}

pub(super) struct Table {
    /// By kind, columns and rows.
    numerics: [[[Id; 4]; 4]; Scalar::ALL.len()],
    aggregates: Vec<(Id, Contents)>,
    pub(super) has_references: bool,
}

impl Table {
    pub(super) fn new(types: &Types) -> Self {
        let aggregates = Vec::with_capacity(types.aggregates().len());
        let mut table = Self { numerics: Default::default(), aggregates, has_references: false };
        for (_, aggregate) in types.aggregates().iter() {
            let none = Contents::default();
            let contents = match aggregate {
                Aggregate::Array { element, length } => {
                    let array = none.with(table.contents(*element), length.unwrap_or(1));
                    Contents { largest_array: array.leaves, ..array }
                }
                Aggregate::SpecializedArray { element, .. } => {
                    let array = none.with(table.contents(*element), 1);
                    Contents { has_specialized_length: true, ..array }
                }
                Aggregate::Reference { .. } => Contents {
                    has_references: true,
                    ..table.contents(Type::scalar(Scalar::UINT64))
                },
                Aggregate::CooperativeMatrix { component, .. } => {
                    table.contents(Type::scalar(*component))
                }
                Aggregate::Struct { members, .. } => {
                    members.iter().fold(none, |sum, member| sum.with(table.contents(member.ty), 1))
                }
            };
            table.has_references |= contents.has_references;
            table.aggregates.push((NO_ID, contents));
        }
        table
    }

    #[inline]
    pub(super) fn contents(&self, ty: Type) -> Contents {
        let leaf = Contents { leaves: 1, ..Contents::default() };
        match ty {
            Type::Void => Contents::default(),
            Type::Numeric(Numeric { kind, columns, .. }) => Contents {
                has_numbers: true,
                has_bools: kind == Scalar::BOOL,
                narrow: family(kind),
                has_narrow_matrices: kind.is_small() && columns > 1,
                largest_scalar: kind.bytes() as u8,
                ..leaf
            },
            Type::Opaque(_) => Contents { has_resources: true, ..leaf },
            Type::Aggregate(id) => self.aggregates[id.index()].1,
        }
    }
}

impl Context<'_> {
    #[inline]
    pub(crate) fn contents(&self, ty: Type) -> Contents {
        self.types.contents(ty)
    }

    /// The type of a value.
    #[inline]
    pub(crate) fn ty(&mut self, ty: Type) -> Id {
        match ty {
            Type::Numeric(numeric) => self.numeric_type(numeric),
            Type::Void => self.module.ty(Op::TypeVoid, &[]),
            Type::Opaque(_) => self.numeric_type(Numeric::BOOL),
            Type::Aggregate(id) => match self.types.aggregates[id.index()].0 {
                NO_ID => self.declare_aggregate(id),
                known => known,
            },
        }
    }

    #[inline]
    pub(crate) fn numeric_type(&mut self, ty: Numeric) -> Id {
        if *self.numeric_slot(ty) == NO_ID {
            *self.numeric_slot(ty) = self.declare_numeric(ty);
        }
        *self.numeric_slot(ty)
    }

    #[inline]
    fn numeric_slot(&mut self, Numeric { kind, columns, rows }: Numeric) -> &mut Id {
        &mut self.types.numerics[kind.index()][usize::from(columns - 1)][usize::from(rows - 1)]
    }

    #[cold]
    fn declare_numeric(&mut self, ty: Numeric) -> Id {
        match self.held_kind(ty.kind) {
            kind if kind == ty.kind => self.exact_type(ty),
            kind => self.numeric_type(ty.with_kind(kind)),
        }
    }

    /// A scalar, vector or matrix type that is never widened.
    pub(super) fn exact_type(&mut self, ty: Numeric) -> Id {
        if !ty.is_scalar() {
            let (op, part, count) = match ty.is_matrix() {
                true => (Op::TypeMatrix, ty.column(), ty.columns),
                false => (Op::TypeVector, Numeric::scalar(ty.kind), ty.rows),
            };
            let part = self.exact_type(part);
            return self.module.ty(op, &[part, count.into()]);
        }
        match ty.kind {
            Scalar::DOUBLE => self.module.require(Capability::Float64),
            Scalar::INT64 | Scalar::UINT64 => self.module.require(Capability::Int64),
            kind => self.require_arithmetic(family(kind)),
        }
        match ty.kind {
            Scalar::Bool => self.module.ty(Op::TypeBool, &[]),
            Scalar::Int(_) => self.module.ty(Op::TypeInt, &[ty.kind.bits(), 1]),
            Scalar::Uint(_) => self.module.ty(Op::TypeInt, &[ty.kind.bits(), 0]),
            Scalar::Float(_) => self.module.ty(Op::TypeFloat, &[ty.kind.bits()]),
        }
    }

    fn declare_aggregate(&mut self, aggregate: AggregateId) -> Id {
        let ty = Type::Aggregate(aggregate);
        self.check_depth(ty);
        let id = match &self.shader.types[aggregate] {
            Aggregate::Array { .. } | Aggregate::SpecializedArray { .. } => {
                let (element, length) = self.array(ty).expect("it is an array");
                let element = self.ty(element);
                self.array_type(element, length)
            }
            Aggregate::Struct { name, members } => {
                let types: Words = members.iter().map(|member| self.ty(member.ty)).collect();
                self.struct_type(name, members, &types)
            }
            &Aggregate::Reference { block } => self.reference_type(block),
            &Aggregate::CooperativeMatrix { component, .. } => self.cooperative_type(ty, component),
        };
        self.types.aggregates[aggregate.index()].0 = id;
        id
    }

    /// The cooperative matrix that is like `ty`, with components of `kind`.
    pub(crate) fn cooperative_type(&mut self, ty: Type, kind: Scalar) -> Id {
        let Some(&Aggregate::CooperativeMatrix { scope, rows, columns, usage, .. }) =
            self.shader.types.aggregate(ty)
        else {
            unreachable!("valid IR has a cooperative matrix here")
        };
        self.module.require(Capability::CooperativeMatrixKHR);
        self.module.require(Capability::VulkanMemoryModel);
        let mut words = Words::from_slice(&[self.exact_type(Numeric::scalar(kind))]);
        words.extend([scope, rows, columns, usage].map(|spec| self.specialized(spec)));
        self.module.ty(Op::TypeCooperativeMatrixKHR, &words)
    }

    /// The type of the elements and the length, if `ty` is an array.
    pub(crate) fn array(&self, ty: Type) -> Option<(Type, Length)> {
        match *self.shader.types.aggregate(ty)? {
            Aggregate::Array { element, length } => {
                Some((element, length.map_or(Length::RunTime, Length::Known)))
            }
            Aggregate::SpecializedArray { element, length } => {
                Some((element, Length::Specialized(length)))
            }
            _ => None,
        }
    }

    pub(super) fn check_depth(&mut self, ty: Type) {
        if self.contents(ty).depth > MAX_DEPTH {
            self.refuse(Cause::DeepType, "");
        }
    }

    /// A new array type.
    pub(super) fn array_type(&mut self, element: Id, length: Length) -> Id {
        let length = match length {
            Length::Known(length) => self.int(length),
            Length::Specialized(length) => self.specialized(length),
            Length::RunTime => return self.module.distinct_type(Op::TypeRuntimeArray, &[element]),
        };
        self.module.distinct_type(Op::TypeArray, &[element, length])
    }

    /// A new struct type whose members have these names and `types`.
    pub(super) fn struct_type(&mut self, name: &str, members: &[Member], types: &[Id]) -> Id {
        if members.len() > MAX_MEMBERS {
            self.refuse(Cause::ManyMembers, name);
        }
        let id = self.module.distinct_type(Op::TypeStruct, types);
        self.module.name(Target::Whole(id), name);
        for (index, member) in (0..).zip(members) {
            self.module.name(Target::Member(id, index), &member.name);
        }
        id
    }
}
