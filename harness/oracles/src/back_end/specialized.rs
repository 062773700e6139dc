//! Compares a module's specialisation constants with the reflection. Unused ones may be left out.

use shakedown_spirv_read::Declarations;

use super::{Checked, Source, difference, same};

pub(super) fn check(module: &Declarations, source: &Source) -> Checked {
    module.specializations.iter().try_for_each(|found| {
        let name = &found.name;
        // A dimension of the work group may share its id with a constant that has a name.
        let mut listed = source.interface.specialization_constants.iter();
        let Some(wanted) = listed.find(|it| (Some(it.id), &it.name) == (found.id, name)) else {
            return Err(difference("decoration SpecId", name, format_args!("is {:?}", found.id)));
        };
        same("type", name, wanted.ty, found.kind)?;
        same("default", name, wanted.default_bits, found.default)
    })
}
