//! The types of interface variables: their text, their locations and their near misses.

use std::fmt;

use super::draft::Draft;
use crate::types::{Basic, Scalar};

/// The scalars that can pass between stages.
pub(super) const NUMBERS: &[Scalar] =
    &[Scalar::Float, Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Double];
pub(super) const SCALARS: &[Scalar] =
    &[Scalar::Float, Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Double, Scalar::Bool];

#[derive(Clone)]
pub(super) enum Type {
    Basic(Basic),
    Array(Box<Type>, u32),
    Struct(String, Vec<(String, Type)>),
}

impl Type {
    pub(super) const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::Basic(Basic::vector(scalar, rows))
    }

    pub(super) fn array(self, length: Option<u32>) -> Self {
        match length {
            Some(length) => Self::Array(Box::new(self), length),
            None => self,
        }
    }

    /// The sum of `count` over the scalars, vectors and matrices in it.
    pub(super) fn total(&self, count: fn(Basic) -> u32) -> u32 {
        match self {
            Self::Basic(basic) => count(*basic),
            Self::Array(element, length) => element.total(count) * length,
            Self::Struct(_, members) => members.iter().map(|member| member.1.total(count)).sum(),
        }
    }

    /// The locations that it takes between two stages.
    pub(super) fn varying_locations(&self) -> u32 {
        self.total(Basic::locations)
    }

    /// Whether it cannot be interpolated.
    pub(super) fn must_be_flat(&self) -> bool {
        self.total(|basic| u32::from(basic.scalar != Scalar::Float)) > 0
    }

    /// The selectors that lead to its last scalar, and the type of that.
    pub(super) fn last_component(&self) -> (String, Scalar) {
        let (step, inner) = match self {
            Self::Basic(Basic { scalar, columns, rows }) => {
                let sizes = [columns, rows].into_iter().filter(|size| **size > 1);
                return (sizes.map(|size| format!("[{}]", size - 1)).collect(), *scalar);
            }
            Self::Array(element, length) => (format!("[{}]", length - 1), &**element),
            Self::Struct(_, members) => {
                let (name, ty) = &members[members.len() - 1];
                (format!(".{name}"), ty)
            }
        };
        let (rest, scalar) = inner.last_component();
        (step + &rest, scalar)
    }

    /// A statement that gives the last component of `variable` a value.
    pub(super) fn assignment(&self, variable: &str, value: &str) -> String {
        let (path, scalar) = self.last_component();
        format!("{variable}{path} = {}({value});", Basic::vector(scalar, 1))
    }

    /// A constructor whose last innermost argument is `last`. All others are 1.
    pub(super) fn value(&self, last: &str) -> String {
        let parts: Vec<&Self> = match self {
            Self::Basic(_) => return format!("{self}({last})"),
            Self::Array(element, length) => vec![element; *length as usize],
            Self::Struct(_, members) => members.iter().map(|member| &member.1).collect(),
        };
        let arguments = parts.iter().enumerate();
        let arguments = arguments
            .map(|(index, part)| part.value(if index + 1 == parts.len() { last } else { "1" }));
        format!("{self}({})", arguments.collect::<Vec<_>>().join(", "))
    }

    /// Adds the definitions that it needs and that `definitions` lacks, innermost first.
    pub(super) fn define_structs(&self, definitions: &mut Vec<String>) {
        match self {
            Self::Basic(_) => {}
            Self::Array(element, _) => element.define_structs(definitions),
            Self::Struct(name, members) => {
                members.iter().for_each(|member| member.1.define_structs(definitions));
                let members: String =
                    members.iter().map(|(name, ty)| format!(" {ty} {name};")).collect();
                let definition = format!("struct {name} {{{members} }};");
                if !definitions.contains(&definition) {
                    definitions.push(definition);
                }
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut ty, mut sizes) = (self, String::new());
        loop {
            match ty {
                Self::Basic(basic) => return write!(f, "{basic}{sizes}"),
                Self::Struct(name, _) => return write!(f, "{name}{sizes}"),
                Self::Array(element, length) => {
                    sizes += &format!("[{length}]");
                    ty = element;
                }
            }
        }
    }
}

impl Draft<'_, '_> {
    pub(super) fn basic(&mut self, scalars: &[Scalar]) -> Basic {
        let scalar = match self.choices.pick(scalars) {
            Scalar::Double if self.is_es => Scalar::Float,
            scalar => scalar,
        };
        if scalar.is_floating() && self.choices.one_in(3) {
            let (columns, rows) = (self.choices.within(2..=4), self.choices.within(2..=4));
            return Basic { scalar, columns, rows };
        }
        Basic::vector(scalar, self.choices.within(1..=4))
    }

    /// A type with up to `depth` levels of arrays and structs.
    pub(super) fn ty(&mut self, scalars: &[Scalar], depth: u8) -> Type {
        match if depth == 0 { 0 } else { self.choices.below(4) } {
            0 | 1 => Type::Basic(self.basic(scalars)),
            2 => {
                let length = self.choices.within(1..=3).into();
                self.ty(scalars, depth - 1).array(Some(length))
            }
            _ => Type::Struct(self.name("S"), self.members(scalars, depth - 1)),
        }
    }

    pub(super) fn members(&mut self, scalars: &[Scalar], depth: u8) -> Vec<(String, Type)> {
        (0..self.choices.within(1..=3)).map(|_| (self.name("m"), self.ty(scalars, depth))).collect()
    }

    /// A type that differs from `ty` in one detail, and may stand wherever `ty` may.
    pub(super) fn near_miss(&mut self, ty: &Type) -> Type {
        match ty.clone() {
            Type::Basic(basic) => Type::Basic(match basic.scalar {
                Scalar::Int if self.choices.one_in(2) => basic.with_scalar(Scalar::Uint),
                _ => Basic { rows: [2, 3, 4, 3][usize::from(basic.rows) - 1], ..basic },
            }),
            Type::Array(element, length) if self.choices.one_in(2) => {
                Type::Array(element, length + 1)
            }
            Type::Array(element, length) => self.near_miss(&element).array(Some(length)),
            Type::Struct(name, mut members) => {
                let index = self.choices.below(members.len() as u32) as usize;
                match self.choices.below(3) {
                    0 => members[index].1 = self.near_miss(&members[index].1),
                    1 => members[index].0 = self.name("m"),
                    _ => members.push((self.name("m"), Type::vector(Scalar::Float, 1))),
                }
                Type::Struct(name, members)
            }
        }
    }
}
