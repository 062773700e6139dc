//! Texture look-ups, which the pipeline answers.

use shakedown_syntax::Span;
use shakedown_typed_tree::{TextureArgument, TextureFunction, TextureOperation, TextureType};

use super::{Flow, Machine};
use crate::code::TextureUse;
use crate::hazard::{Doubt, Fault, Hazard, Reason};
use crate::scalar::ScalarType;
use crate::value::Value;

/// The operands of a texture function, after any projection. Those that a call lacks are zero.
#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    /// Never sparse or clamped. `subpassLoad` is a fetch.
    pub function: TextureFunction,
    /// Never that of a multisampled array.
    pub sampler: TextureType,
    /// The place of the fragment among those that run together.
    pub fragment: usize,
    /// What the uniform holds. Vulkan's constructor gives the bitwise OR of its two operands.
    pub unit: u32,
    /// The position of a filtered look-up, and then its layer.
    pub coordinates: [Value; 4],
    /// The depth to compare with.
    pub reference: Value,
    /// Its level of detail, or what is added to the one that follows from the gradients.
    pub detail: Value,
    /// The derivatives of its position, in x and in y.
    pub gradients: Option<[[Value; 3]; 2]>,
    /// Whether those come from the neighbouring fragments.
    pub is_implicit: bool,
    /// The position of a fetch, and then its layer.
    pub texel: [i32; 3],
    pub offset: [i32; 3],
    /// One for each texel of a gather.
    pub offsets: Option<[[i32; 2]; 4]>,
    /// The level of a fetch or of a size, or the sample of a fetch.
    pub level: i32,
    /// The one that a gather reads.
    pub component: i32,
    /// The number of components in the result.
    pub results: u8,
}

/// Answers a look-up, if it can. An undefined or unknown result with no span is blamed on the call.
pub type Textures<'a> = dyn Fn(&Lookup) -> Option<[Value; 4]> + 'a;

/// The next `count` operands, filled up with zeros.
fn floats<const ROOM: usize>(operands: &mut &[Value], count: u8) -> [Value; ROOM] {
    let mut floats = [Value::zero_or_one(false, ScalarType::FLOAT); ROOM];
    let (own, rest) = operands.split_at(count.into());
    floats[..own.len()].copy_from_slice(own);
    *operands = rest;
    floats
}

impl Machine<'_> {
    fn integers<const ROOM: usize>(
        &mut self,
        operands: &mut &[Value],
        count: u8,
    ) -> Flow<[i32; ROOM]> {
        let mut integers = [0; ROOM];
        let values: [Value; ROOM] = floats(operands, count);
        for (integer, value) in integers.iter_mut().zip(values).take(count.into()) {
            *integer = self.journal.decide(value)? as i32;
        }
        Ok(integers)
    }

    fn read_lookup(&mut self, texture: TextureUse, operands: &mut &[Value]) -> Flow<Lookup> {
        let TextureUse { function, sampler, coordinates, is_implicit, results, .. } = texture;
        let is_exact =
            matches!(function.operation, TextureOperation::Fetch | TextureOperation::Size);
        let (axes, [zero]) = (sampler.position_count(), floats(operands, 0));
        let mut lookup = Lookup {
            function,
            sampler,
            fragment: self.current.index as usize,
            unit: self.integers::<1>(operands, 1)?[0].cast_unsigned(),
            coordinates: [zero; 4],
            reference: zero,
            detail: zero,
            gradients: None,
            is_implicit,
            texel: [0; 3],
            offset: [0; 3],
            offsets: None,
            level: 0,
            component: 0,
            results,
        };
        for role in function.arguments(sampler).skip(1) {
            match role {
                _ if operands.is_empty() => break,
                TextureArgument::Coordinate if is_exact => {
                    lookup.texel = self.integers(operands, coordinates)?;
                }
                TextureArgument::Coordinate => {
                    lookup.coordinates = floats(operands, coordinates);
                    let packed = usize::from(sampler.coordinate_count().max(2));
                    lookup.reference = lookup.coordinates.get(packed).copied().unwrap_or(zero);
                    lookup.gradients =
                        is_implicit.then(|| [(); 2].map(|()| floats(operands, axes)));
                }
                TextureArgument::Reference => [lookup.reference] = floats(operands, 1),
                TextureArgument::Level | TextureArgument::Sample if is_exact => {
                    [lookup.level] = self.integers(operands, 1)?
                }
                TextureArgument::Level | TextureArgument::Bias => {
                    [lookup.detail] = floats(operands, 1)
                }
                TextureArgument::Gradient => {
                    lookup
                        .gradients
                        .get_or_insert_with(|| [(); 2].map(|()| floats(operands, axes)));
                }
                TextureArgument::Offset => lookup.offset = self.integers(operands, axes)?,
                TextureArgument::Offsets => {
                    for offset in lookup.offsets.insert([[0; 2]; 4]) {
                        *offset = self.integers(operands, 2)?;
                    }
                }
                TextureArgument::Component => [lookup.component] = self.integers(operands, 1)?,
                TextureArgument::Sampler
                | TextureArgument::Sample
                | TextureArgument::MinLevel
                | TextureArgument::Texel => unreachable!("such a call is not translated"),
            }
        }
        Ok(lookup)
    }

    pub(super) fn texture(&mut self, texture: TextureUse, span: Span) -> Flow {
        let start = self.below(texture.operands.into());
        let stack = std::mem::take(&mut self.current.stack);
        let lookup = self.read_lookup(texture, &mut &stack[start..]);
        self.current.stack = stack;
        self.current.stack.truncate(start);
        let Some(results) = (self.textures)(&lookup?) else {
            return Err(self.journal.give_up(Reason::Unsupported, span));
        };
        for value in results.into_iter().take(texture.results.into()) {
            let result = match value {
                Value::Undefined(Hazard { cause, span, .. }) if span == Span::default() => {
                    Err(Fault::Undefined(cause))
                }
                Value::Unknown(Doubt { reason, span }) if span == Span::default() => {
                    Err(Fault::Open(reason))
                }
                _ => Ok(value),
            };
            self.current.stack.push(self.journal.settle(result, span));
        }
        Ok(())
    }
}
