//! The uniforms, uniform blocks and atomic counters of OpenGL, which a script sets by name.

use std::collections::BTreeMap;

use shakedown_test_files::{Command, Scalar, ScalarType};
use shakedown_test_making::numbers::script_type;
use shakedown_typed_tree::{self as tree, Basic, Type, TypeId, Unit};

use super::{Declared, Furnisher};
use crate::Obstacle;

/// The commands after which the remaining uniforms stay 0.
const MAX_COMMANDS: usize = 1 << 13;
/// The bytes of an atomic counter.
const COUNTER_SIZE: u32 = 4;

impl<'a> Furnisher<'a> {
    pub(super) fn uniform(&mut self, declared: Declared<'a>) -> Result<(), Obstacle> {
        let Declared { unit, variable, name, .. } = declared;
        let is_kept = variable.initializer.is_some() && self.inputs.choice(name, 2) == 0;
        if is_kept || self.set_uniforms.contains(&name) {
            return Ok(());
        }
        self.set_uniforms.push(name);
        if unit.types.block(variable.ty).is_none() {
            let mut binding = variable.qualifiers.layout.binding;
            return self.set(declared, name, variable.ty, 0, &mut binding);
        }
        let (count, block) =
            (self.element_count(unit, variable.ty)?, unit.types.innermost(variable.ty));
        for element in 0..count {
            self.script.extend((count > 1).then_some(Command::BlockArrayIndex(element)));
            let prefix = if variable.name.is_some() { name } else { "" };
            self.set(declared, prefix, block, element, &mut None)?;
        }
        self.script.extend((count > 1).then_some(Command::BlockArrayIndex(0)));
        Ok(())
    }

    /// Sets all parts of `name`. `binding` is the unit that the next sampler or image starts with.
    fn set(
        &mut self,
        declared: Declared,
        name: &str,
        ty: TypeId,
        element: u32,
        binding: &mut Option<u32>,
    ) -> Result<(), Obstacle> {
        let unit = declared.unit;
        match unit[ty] {
            Type::Basic(basic) => {
                let ty = script_type(basic);
                if !ScalarType::PIGLIT.contains(&ty.kind) {
                    return Err(Obstacle::new(format!("a script cannot set a uniform `{basic}`")));
                }
                let values = self.inputs.distinct_numbers(name, basic, element);
                self.script.push(Command::Uniform { ty, name: name.to_owned(), values });
            }
            Type::Array { element: inner, length } => {
                for at in 0..length.unwrap_or(0) {
                    if self.script.len() >= MAX_COMMANDS {
                        break;
                    }
                    self.set(declared, &format!("{name}[{at}]"), inner, element, binding)?;
                }
            }
            Type::Struct(body) => {
                let dot = if name.is_empty() { "" } else { "." };
                for field in &unit[body].fields {
                    let name = format!("{name}{dot}{}", unit.name(field.name));
                    self.set(declared, &name, field.ty, element, binding)?;
                }
            }
            opaque @ (Type::Sampler(_) | Type::Image(_)) => {
                let initial = binding.unwrap_or(0);
                let is_fixed = matches!(opaque, Type::Image(_)) && unit.version.is_es();
                let is_free = !self.taken_units.contains(&initial);
                let number = if is_free || is_fixed { initial } else { self.free_unit() };
                *binding = binding.map(|it| it.saturating_add(1));
                if is_free || !is_fixed {
                    self.texture(declared, name, opaque, number)?;
                }
                if number != initial {
                    let ty = script_type(Basic::scalar(tree::Scalar::INT));
                    let values = vec![Scalar::Int(number.cast_signed())];
                    self.script.push(Command::Uniform { ty, name: name.to_owned(), values });
                }
            }
            _ => {
                let name = unit.type_name(ty);
                return Err(Obstacle::new(format!("a script cannot set a uniform `{name}`")));
            }
        }
        Ok(())
    }

    /// Creates one buffer for all counters of each binding.
    pub(super) fn counters(&mut self, all: &[Declared]) {
        let mut counts = BTreeMap::new();
        for declared in all.iter().filter(|it| it.innermost() == Type::AtomicCounter) {
            let first = declared.variable.qualifiers.layout.offset.unwrap_or(0) / COUNTER_SIZE;
            let end = first.saturating_add(elements(declared.unit, declared.variable.ty));
            let count = counts.entry(declared.slot().1).or_insert(0);
            *count = end.max(*count);
        }
        for (binding, count) in counts {
            self.script.push(Command::CreateCounterBuffer { binding, count });
            for index in 0..count.min(MAX_COMMANDS as u32) {
                let value = self.inputs.distinct_numbers(
                    "atomic_uint",
                    Basic::scalar(tree::Scalar::UINT),
                    index,
                );
                let value = value[0].to_bits() as u32;
                self.script.push(Command::WriteCounter { binding, index, value });
                self.counters.extend((binding == 0).then_some(value));
            }
        }
    }
}

pub(super) fn elements(unit: &Unit, ty: TypeId) -> u32 {
    match unit[ty] {
        Type::Array { element, length } => {
            elements(unit, element).saturating_mul(length.unwrap_or(1))
        }
        _ => 1,
    }
}
