//! Picks types.

use super::Builder;
use crate::ingredients::Ingredient;
use crate::scalar::Scalar;
use crate::types::{Base, Basic, Type};
use crate::version::Since;

/// The most scalars in one value, which keeps initialisers readable.
const MAX_SCALARS: u32 = 18;

impl Builder<'_, '_> {
    pub(super) fn declare_structs(&mut self) {
        let count = if self.has(Ingredient::Struct) { self.choices.within(1..=3) } else { 0 };
        for _ in 0..count {
            let mut members: Vec<Type> = Vec::new();
            let mut room = MAX_SCALARS;
            for _ in 0..self.choices.within(1..=4) {
                let member = self.fresh_type();
                if let Some(rest) = room.checked_sub(self.program.types.scalar_count(member)) {
                    members.push(member);
                    room = rest;
                }
            }
            self.program.types.add_numbered_struct(members);
        }
    }

    pub(super) fn has_scalar(&self, scalar: Scalar) -> bool {
        self.has(scalar.ingredient())
    }

    /// One of the program's component types of which `holds` is true; `int` if there is none.
    pub(super) fn scalar_where(&mut self, holds: impl Fn(Scalar) -> bool) -> Scalar {
        let weights = &self.weights;
        let options = Scalar::ALL.iter().filter(|&&scalar| holds(scalar));
        let options = options.map(|&scalar| (scalar, weights.of(scalar.ingredient())));
        self.choices.weighted(options).unwrap_or(Scalar::INT)
    }

    /// `int` or `uint`, which alone serve as indices, selectors and the memory of atomic functions.
    pub(super) fn int_or_uint(&mut self) -> Scalar {
        self.scalar_where(Scalar::is_int_or_uint)
    }

    /// [`Self::int_or_uint`] as a type.
    pub(super) fn integer_type(&mut self) -> Type {
        self.int_or_uint().into()
    }

    /// `uint`, or `int` where there is none.
    pub(super) fn word_type(&self) -> Type {
        if self.permits(Ingredient::Uint) { Type::UINT } else { Type::INT }
    }

    /// Whether there may be an array of `element`, given that there may be arrays.
    pub(super) fn may_be_element(&self, element: Type) -> bool {
        !element.is_array() || self.has_nested_arrays()
    }

    pub(super) fn has_nested_arrays(&self) -> bool {
        self.allows(Since::ARRAYS_OF_ARRAYS) && self.permits(Ingredient::ArrayOfArrays)
    }

    /// `ty`, or what is left of it without sizes if it [may not be an element](Self::may_be_element).
    pub(super) fn as_element(&self, ty: Type) -> Type {
        if self.may_be_element(ty) { ty } else { Type::new(ty.base) }
    }

    /// A type for a new value, often one that is in use, so that values meet.
    pub(super) fn any_type(&mut self) -> Type {
        if self.choices.one_in(2) {
            let variables = self.visible(|id, facts| {
                facts.is_writable
                    && !self.program[id].is_run_time_array()
                    && self.is_value(self.value_type(id))
            });
            if let Some(variable) = self.choices.pick_recent(&variables) {
                return self.value_type(variable);
            }
        }
        self.fresh_type()
    }

    /// Whether an operand may have this type. Of other types only the parts can be used.
    pub(super) fn is_value(&self, ty: Type) -> bool {
        !ty.is_block() && (!ty.is_array() || self.allows(Since::ARRAY_VALUES))
    }

    pub(super) fn fresh_type(&mut self) -> Type {
        self.shaped_type(self.allows(Since::ARRAY_VALUES))
    }

    pub(super) fn matrix(&mut self, scalar: Scalar) -> Type {
        let columns = self.choices.within(2..=4);
        let is_any = self.allows(Since::NON_SQUARE_MATRICES) && self.choices.one_in(2);
        let rows = if is_any { self.choices.within(2..=4) } else { columns };
        Basic { scalar, columns, rows }.into()
    }

    fn shaped_type(&mut self, may_be_array: bool) -> Type {
        let scalar = self.scalar_where(|_| true);
        // Those with references come after all others.
        let structs =
            (0..self.program.types.structs.len() as u8).map(|it| Type::new(Base::Struct(it)));
        let structs = structs.take_while(|&it| !self.program.holds_reference(it)).count() as u32;
        let shape = self.choose(&[
            (Ingredient::Scalar, true),
            (Ingredient::Vector, true),
            (Ingredient::Matrix, scalar.is_floating()),
            (Ingredient::Struct, structs > 0),
            (Ingredient::Array, may_be_array),
            (Ingredient::ArrayOfArrays, may_be_array),
        ]);
        match shape {
            Some(Ingredient::Vector) => Type::vector(scalar, self.choices.within(2..=4)),
            Some(Ingredient::Matrix) => self.matrix(scalar),
            Some(Ingredient::Struct) => Type::new(Base::Struct(self.choices.below(structs) as u8)),
            Some(Ingredient::Array) => {
                let element = self.shaped_type(false);
                self.array_of(element)
            }
            Some(Ingredient::ArrayOfArrays) => {
                let element = self.shaped_type(false);
                let row = self.array_of(element);
                self.array_of(row)
            }
            _ => scalar.into(),
        }
    }

    /// An array of `element`, or `element` itself if it is too large for that.
    pub(super) fn array_of(&mut self, element: Type) -> Type {
        let fitting = (MAX_SCALARS / self.program.types.scalar_count(element)) as u8;
        let dimensions = element.sizes().count();
        if fitting < 2 || dimensions > usize::from(self.has(Ingredient::ArrayOfArrays)) {
            return element;
        }
        element.array(self.choices.pick(&[2, 2, 3, 3, 4, 4, 5, 1, 8]).min(fitting))
    }

    /// `ty`, or now and then a type that converts to it implicitly.
    pub(super) fn convertible_to(&mut self, ty: Type) -> Type {
        let Some(basic) = ty.basic().filter(|_| self.chance(Ingredient::ImplicitConversion)) else {
            return ty;
        };
        let mut narrower = basic.scalar.narrower(self.allowed);
        narrower.retain(|&scalar| !scalar.is_sized() || self.has_scalar(scalar));
        let narrower = self.choices.pick_any(&narrower);
        let narrower = narrower.filter(|&scalar| match (scalar, basic.scalar) {
            _ if basic.is_matrix() => scalar.is_floating(),
            // It may overflow, and has no place for a guard.
            (Scalar::UINT16, Scalar::FLOAT16) => false,
            (_, Scalar::UINT) => self.allows(Since::CONVERSION_TO_UINT),
            (Scalar::UINT, _) => self.allows(Since::FULL_INTEGERS),
            _ => true,
        });
        narrower.map_or(ty, |scalar| basic.with_scalar(scalar).into())
    }
}
