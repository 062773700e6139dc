//! Numbers of 8, 16 and 64 bits: their values, and how the narrow ones get into and out of blocks.

use super::Builder;
use super::scope::Facts;
use crate::Stage;
use crate::ast::{BlockKind, ExprId, Op, Statement};
use crate::ingredients::Ingredient;
use crate::scalar::{Scalar, Value};
use crate::types::{Basic, Type};

const EDGE_HALVES: [f64; 10] =
    [0.1, 0.3, -0.7, 1.0 / 1024.0, 1.0 + 1.0 / 1024.0, 255.0, -100.5, 1023.5, 2048.0, 65504.0];

impl Builder<'_, '_> {
    /// Often at an end of its own range, or of that of a narrower type.
    pub(super) fn sized_integer(&mut self, scalar: Scalar) -> Value {
        let (choices, bits) = (&mut self.choices, u32::from(scalar.bits()));
        let number: i64 = match choices.below(16) {
            0..=3 => (1 + choices.below(9)).into(),
            4 => choices.below(2).into(),
            5 | 6 => -i64::from(1 + choices.below(8)),
            7 => choices.below(200).into(),
            8 => 1 << choices.below(bits),
            9 => (1i64 << choices.below(bits)).wrapping_sub(1),
            10..=12 => {
                let width = bits >> choices.pick(&[0, 0, 1, 1, 2]);
                let top = 1i64 << (width - 1);
                let edge = choices.pick(&[top, top, top.wrapping_neg(), top << 1]);
                edge.wrapping_add(choices.pick(&[0, 0, -1, -1, 1]))
            }
            _ if bits == 64 => i64::from(choices.word()) << 32 | i64::from(choices.word()),
            _ => choices.word().into(),
        };
        Value::wrapping(scalar, number)
    }

    pub(super) fn half(&mut self) -> Value {
        let number = if self.choices.one_in(24) {
            self.choices.pick(&EDGE_HALVES)
        } else {
            self.real_number()
        };
        Value::new(Scalar::FLOAT16, if number.abs() > 65504.0 { 0.75 } else { number })
    }

    /// One of the program's sized integer types of which `holds` is true.
    pub(super) fn sized_integer_type(&mut self, holds: impl Fn(Scalar) -> bool) -> Option<Scalar> {
        if !self.is_vulkan() {
            return None;
        }
        let scalar = self.scalar_where(|it| it.is_sized() && it.is_integer() && holds(it));
        scalar.is_sized().then_some(scalar)
    }

    /// An index below `count`, now and then in a type of 8 or 16 bits.
    pub(super) fn index_below(&mut self, count: u8) -> ExprId {
        let index = self.small(count);
        match self.sized_integer_type(|it| it.bits() < 32 && count <= 128) {
            Some(narrow)
                if self.permits(Ingredient::ImplicitConversion) && self.choices.one_in(6) =>
            {
                self.program.convert(index, narrow.into())
            }
            _ => index,
        }
    }

    /// Whether a block may hold it.
    pub(super) fn may_be_stored(&self, ty: Type) -> bool {
        let fits = |storage, bits| self.has(storage) || !self.program.types.has_bits(ty, bits);
        !self.is_vulkan() || fits(Ingredient::Storage8, 8) && fits(Ingredient::Storage16, 16)
    }

    /// `basic`, in 32 bits if no block may hold it.
    pub(super) fn storable(&self, basic: Basic) -> Basic {
        if self.may_be_stored(basic.into()) { basic } else { widened(basic) }
    }

    /// A narrow type that a block may hold in place of `wide`, even if there is no arithmetic on it.
    fn narrow_form(&mut self, wide: Type) -> Option<Type> {
        let wide = wide.basic().filter(|it| !it.is_matrix())?;
        let forms = Scalar::ALL.iter().map(|&scalar| wide.with_scalar(scalar));
        let forms = forms.filter(|&it| it != wide && widened(it) == wide).map(Type::from);
        let forms: Vec<_> = forms.filter(|&it| self.may_be_stored(it)).collect();
        self.choices.pick_any(&forms)
    }

    /// A new input of a narrow type, converted to `ty`. Nothing else uses it.
    pub(super) fn narrow_load(&mut self, ty: Type) -> Option<ExprId> {
        let narrow = self.narrow_form(ty)?;
        let input = self.input_in_block(narrow)?;
        let mut value = self.read(input);
        if let Some(count) = self.program[value].ty.sizes().next() {
            let index = self.small(count);
            value = self.program.index(Op::Index, value, index);
        }
        Some(self.program.convert(value, ty))
    }

    /// Converts a value into a new result of a narrow type. Neighbouring invocations then write
    /// parts of one word.
    pub(super) fn narrow_store(&mut self, depth: u8) -> Option<Statement> {
        let scalar = self.scalar_where(|it| it.bits() == 32 && it != Scalar::BOOL);
        let wide = Type::vector(scalar, self.choices.pick(&[1, 1, 2, 3, 4]));
        let narrow = self.narrow_form(wide)?;
        if self.stage != Stage::Compute || !self.has_room_for_result(narrow) {
            return None;
        }
        let facts = Facts { is_writable: true, owner: self.invocation, ..Facts::default() };
        let result = self.member(BlockKind::Results, "r", narrow, facts);
        self.note_read(result);
        // A constant of a type that is only for storage is no valid SPIR-V.
        let value = self.run_time_expression(wide, depth);
        let value = self.program.convert(value, narrow);
        Some(self.set(result, value))
    }
}

/// With components of at least 32 bits.
fn widened(basic: Basic) -> Basic {
    basic.with_scalar(basic.scalar.resized(basic.scalar.bits().max(32)))
}
