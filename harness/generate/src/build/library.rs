//! Calls of the arithmetic builtins.

use super::{Builder, Mode};
use crate::ast::{Binary, ExprId, Op};
use crate::builtins::{BUILTINS, Builtin, Domain, VULKAN_BUILTINS};
use crate::ingredients::Ingredient;
use crate::scalar::Value;
use crate::types::{Basic, Type};

impl Builder<'_, '_> {
    /// The overloads that this program may call here, of which `holds` is true.
    fn overloads(&self, holds: impl Fn(&Builtin, Basic) -> bool) -> Vec<(&'static Builtin, Basic)> {
        let added = if self.is_vulkan() { &VULKAN_BUILTINS[..] } else { &[] };
        let callable = BUILTINS.iter().chain(added).filter(|builtin| {
            (self.mode == Mode::Any || !builtin.has_outputs())
                && (!self.must_fold || builtin.must_be_folded())
        });
        let all = callable
            .flat_map(|builtin| builtin.overloads.iter().map(move |&generic| (builtin, generic)));
        all.filter(|&(builtin, generic)| {
            holds(builtin, generic)
                && self.has_scalar(generic.scalar)
                && builtin
                    .types(generic)
                    .all(|it| !it.scalar.is_sized() || self.has_scalar(it.scalar))
                && builtin.has_only(self.allowed, generic)
                && builtin.has_overload(self.program.version, generic)
                && builtin.ingredient(generic).is_none_or(|ingredient| self.has(ingredient))
        })
        .collect()
    }

    pub(super) fn builtin(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let wanted = ty.basic()?;
        let overloads = self.overloads(|builtin, generic| {
            builtin.result.domain != Domain::Output && builtin.result.resolve(generic) == wanted
        });
        let (builtin, generic) = self.choices.pick_any(&overloads)?;
        self.builtin_call(builtin, generic, depth)
    }

    /// A call in which every builtin is as likely as any other, however rare its result's type.
    pub(super) fn any_builtin(&mut self, depth: u8) -> Option<ExprId> {
        let added = if self.is_vulkan() && self.choices.one_in(2) {
            self.overloads(|builtin, _| {
                VULKAN_BUILTINS.as_ptr_range().contains(&(builtin as *const _))
            })
        } else {
            Vec::new()
        };
        let mut added: Vec<_> = added.into_iter().map(|overload| overload.0).collect();
        added.dedup_by(|one, other| std::ptr::eq(*one, *other));
        let builtin = self.choices.pick_any(&added);
        let builtin = builtin
            .unwrap_or_else(|| &BUILTINS[self.choices.below(BUILTINS.len() as u32) as usize]);
        let overloads = self.overloads(|other, _| std::ptr::eq(other, builtin));
        let (builtin, generic) = self.choices.pick_any(&overloads)?;
        self.builtin_call(builtin, generic, depth)
    }

    pub(super) fn dot_product(&mut self, ty: Type, depth: u8) -> Option<ExprId> {
        let wanted = ty.basic()?;
        // Hardware has instructions for the packed forms, which are few among the overloads.
        let is_packed = wanted.scalar.is_int_or_uint() && self.choices.one_in(2);
        let overloads = self.overloads(|builtin, generic| {
            builtin.result.resolve(generic) == wanted
                && builtin.is_integer_dot()
                && generic.is_scalar() == is_packed
        });
        let (builtin, generic) = self.choices.pick_any(&overloads)?;
        self.builtin_call(builtin, generic, depth)
    }

    fn builtin_call(
        &mut self,
        builtin: &'static Builtin,
        generic: Basic,
        depth: u8,
    ) -> Option<ExprId> {
        let mut arguments = Vec::new();
        let mut outputs = Vec::new();
        // Constant arguments are folded in the front end, by other code than runs on the device.
        let mode = if !builtin.has_outputs() && self.chance(Ingredient::ConstantExpression) {
            Mode::Constant
        } else {
            Mode::Any
        };
        for slot in builtin.parameters {
            let ty = slot.resolve(generic);
            arguments.push(if slot.domain == Domain::Output {
                let place = self.output_place(ty.into())?;
                outputs.push(place.root);
                place.expression
            } else if slot.domain == Domain::BitPosition {
                let limit = generic.scalar.bits() / 2 + 1;
                self.in_mode(mode, |builder| builder.small_of(ty.into(), limit))
            } else {
                self.in_mode(mode, |builder| builder.argument_within(slot.domain, ty, depth))
            });
        }
        outputs.into_iter().for_each(|output| self.note_write(output));
        let is_void = builtin.result.domain == Domain::Output;
        let result = if is_void { Type::VOID } else { builtin.result.resolve(generic).into() };
        Some(self.program.add(Op::Builtin(builtin), result, arguments))
    }

    /// An argument with a fair chance of being in `domain`.
    fn argument_within(&mut self, domain: Domain, basic: Basic, depth: u8) -> ExprId {
        let ty = Type::from(basic);
        let likely: &[f64] = match domain {
            Domain::Factor if basic.scalar.bits() >= 32 => {
                let any = self.expression(ty, depth);
                return self.program.restrict(any, domain);
            }
            Domain::Accumulator if self.choices.one_in(2) => {
                let end = if basic.scalar.is_unsigned() { 0 } else { basic.scalar.top_bit() };
                let near =
                    end.wrapping_add(self.choices.pick(&[-1, -100, -20_000, 0, 100, 20_000]));
                let near = self.program.literal(Value::wrapping(basic.scalar, near));
                let small = self.small_of(ty, 8);
                return self.program.binary(Binary::BitXor, near, small);
            }
            Domain::Moderate if basic.scalar.is_integer() => return self.small_of(ty, 8),
            Domain::Low if basic.scalar.is_floating() => &[0.0, 0.0, -1.0, -2.5, 0.25],
            Domain::Low => &[0.0, 1.0],
            Domain::High if basic.scalar.is_floating() => &[1.0, 1.0, 2.0, 7.5],
            Domain::High => &[1.0, 7.0, 100.0, 255.0, 65535.0],
            Domain::Exact | Domain::Unit | Domain::Moderate => {
                return self.expression(ty, depth.min(1));
            }
            _ => return self.expression(ty, depth),
        };
        if self.choices.one_in(3) {
            return self.expression(ty, depth);
        }
        self.literal_of(ty, &|builder| Value::new(basic.scalar, builder.choices.pick(likely)))
    }
}
