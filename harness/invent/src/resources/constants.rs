//! The values of specialisation constants.

use shakedown_test_files::Specialization;
use shakedown_typed_tree::Scalar;

use super::Furnisher;
use crate::flow::Keys;

impl Furnisher<'_> {
    /// A constant that gives a size keeps its default, since buffers and dispatches follow from it.
    pub(super) fn specialize(&mut self) {
        let Some(pipeline) = &mut self.pipeline else { return };
        for (position, unit) in self.units.iter().enumerate() {
            let lengths = unit.types.specialized_lengths().into_iter();
            let sizing = lengths.fold(Keys::NONE, |all, it| all | self.flow.of(position, it));
            let sizes_groups = |id| {
                let mut sizes = unit.local_size_ids.iter().flatten();
                sizes.any(|&it| unit[it].qualifiers.layout.constant_id == Some(id))
            };
            for (_, variable) in unit.variables.iter() {
                let (Some(id), Some(name), Some(ty)) =
                    (variable.qualifiers.layout.constant_id, variable.name, variable.ty.basic())
                else {
                    continue;
                };
                let name = unit.name(name);
                let is_free = [Scalar::BOOL, Scalar::INT, Scalar::UINT, Scalar::FLOAT]
                    .contains(&ty.scalar)
                    && self.flow.is_named(name)
                    && !self.flow.key(name).meets(sizing)
                    && !sizes_groups(id)
                    && !pipeline.specializations_of(unit.stage).any(|it| it.id == id);
                if !is_free {
                    continue;
                }
                let value = self.inputs.distinct_numbers(name, ty, 0)[0];
                if self.inputs.choice(name, 4) > 0 {
                    pipeline.specializations.push(Specialization { stage: unit.stage, id, value });
                }
            }
        }
    }
}
