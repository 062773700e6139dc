//! Computes specialisation constants from the values that a pipeline gives.

use super::Translated;
use super::instruction::MISFIT;
use super::sizes::Sizes;
use super::variable::write_constant;
use crate::interp::{MAX_LANES, Trap};
use crate::{Lane, Lanes, Opcode, Shader, Spec, SpecId, SpecKind};

impl Sizes<'_> {
    /// Computes `root` and its parts. The types that they have must have their sizes.
    pub(super) fn specialize(
        &mut self,
        shader: &Shader,
        root: SpecId,
        given: &[(u32, u32)],
    ) -> Translated {
        for id in shader.types.spec_parts_first(root, |it| self.specs.contains_key(&it)) {
            let spec = shader.spec(id);
            let count = self.lanes(spec.ty) as usize;
            self.spec_lanes = self.spec_lanes.saturating_add(count);
            if self.spec_lanes > MAX_LANES {
                return Err(Trap::TooLarge);
            }
            let value = match &spec.kind {
                SpecKind::Operation { opcode, .. } => self.operation(shader, spec, opcode),
                SpecKind::Leaf { id, .. }
                    if let Some(it) = given.iter().rfind(|it| it.0 == *id) =>
                {
                    spec.ty.numeric().map(|ty| vec![Lane::from_specialization(it.1, ty.kind)])
                }
                SpecKind::Leaf { .. } | SpecKind::Constant => {
                    let mut value = vec![Lane::POISON; count];
                    write_constant(&shader.constants, self, spec.default, &mut value);
                    Some(value)
                }
            };
            self.specs.insert(id, value.filter(|it| it.len() == count).ok_or(MISFIT)?);
        }
        Ok(())
    }

    fn operation(&self, shader: &Shader, spec: &Spec, opcode: &Opcode) -> Option<Vec<Lane>> {
        let operands = spec.operands();
        let value = |id: &SpecId| &self.specs[id][..];
        let part = |index, count| {
            let start = self.offset(shader.spec(operands[0]).ty, index) as usize;
            start..start + count
        };
        let end_to_end = || operands.iter().flat_map(value).copied().collect::<Vec<_>>();
        match *opcode {
            Opcode::Op(op) => {
                let lanes = |id: &SpecId| Lanes::new(shader.spec(*id).ty.numeric()?, value(id));
                Some(
                    op.evaluate(&operands.iter().map(lanes).collect::<Option<Vec<_>>>()?)?.to_vec(),
                )
            }
            Opcode::Construct => Some(end_to_end()),
            Opcode::Extract(index) => {
                let count = self.lanes(spec.ty) as usize;
                let found = value(&operands[0]).get(part(index, count));
                Some(found.map_or_else(|| vec![Lane::POISON; count], <[_]>::to_vec))
            }
            Opcode::Insert(index) => {
                let (mut whole, new) = (value(&operands[0]).to_vec(), value(&operands[1]));
                whole.get_mut(part(index, new.len()))?.copy_from_slice(new);
                Some(whole)
            }
            Opcode::Shuffle(swizzle) => {
                let all = end_to_end();
                swizzle.components().iter().map(|&at| all.get(usize::from(at)).copied()).collect()
            }
            _ => None,
        }
    }

    /// The value of an integer scalar, unless it is negative or undefined.
    pub(super) fn spec_number(&self, shader: &Shader, id: SpecId) -> Option<u32> {
        let spec = shader.spec(id);
        match self.specs.get(&id) {
            Some(value) => value.first()?.integer(spec.ty.numeric()?.kind)?.try_into().ok(),
            None => shader.constants[spec.default].integer()?.try_into().ok(),
        }
    }

    /// Likewise, as the size of an array or of a work group.
    pub(super) fn spec_size(&self, shader: &Shader, id: SpecId) -> Translated<u32> {
        self.spec_number(shader, id).filter(|&size| size > 0).ok_or(Trap::BadSize)
    }
}
