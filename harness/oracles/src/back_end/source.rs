//! What the source and the reflection say of one stage.

use shakedown_ir::Stage;
use shakedown_ir_machine::specializations;
use shakedown_link::{Reflection, StageInterface};
use shakedown_test_files::Pipeline;
use shakedown_typed_tree::{Field, Modes, Qualifiers, StageLayout, Storage, Unit};

use crate::compile::CheckedShader;

pub(crate) struct Source<'a> {
    /// The objects of the stage.
    pub(super) units: Vec<&'a Unit>,
    pub(super) reflection: &'a Reflection,
    pub(super) interface: &'a StageInterface,
    /// Whether no pass has run, so that the stage still has every operation of the source.
    pub(super) is_unoptimized: bool,
    /// The values that a pipeline gives to its constants when it runs.
    pub(super) specializations: Vec<(u32, u32)>,
}

/// A global variable or a block, as one object declares it.
pub(super) struct Declared<'a> {
    pub(super) unit: &'a Unit,
    /// For a block, the block name.
    pub(super) name: &'a str,
    pub(super) qualifiers: &'a Qualifiers,
    /// None, unless it is a block.
    pub(super) fields: &'a [Field],
}

impl<'a> Source<'a> {
    pub(crate) fn new(
        shaders: &'a [CheckedShader],
        reflection: &'a Reflection,
        interface: &'a StageInterface,
        is_unoptimized: bool,
    ) -> Self {
        let units =
            shaders.iter().map(|it| &it.unit).filter(|it| it.stage == interface.stage.into());
        Self {
            units: units.collect(),
            reflection,
            interface,
            is_unoptimized,
            specializations: Vec::new(),
        }
    }

    pub(crate) fn in_pipeline(self, pipeline: Option<&Pipeline>) -> Self {
        let given = pipeline.map(|it| specializations(it, self.stage()));
        Self { specializations: given.unwrap_or_default(), ..self }
    }

    pub(super) fn stage(&self) -> Stage {
        self.interface.stage
    }

    /// What any object says of the stage's layout.
    pub(super) fn layout<T>(&self, part: impl Fn(&StageLayout) -> Option<T>) -> Option<T> {
        self.units.iter().find_map(|unit| part(&unit.layout))
    }

    pub(super) fn has(&self, mode: Modes) -> bool {
        self.units.iter().any(|unit| unit.layout.modes.contains(mode))
    }

    pub(super) fn globals(&self, storage: Storage) -> impl Iterator<Item = Declared<'a>> {
        self.units.iter().flat_map(move |&unit| {
            let variables = unit.globals.iter().map(move |&id| &unit[id]);
            variables.filter(move |it| it.storage == storage).filter_map(move |variable| {
                let block = unit.types.block(variable.ty);
                Some(Declared {
                    unit,
                    name: unit.name(block.map_or(variable.name, |block| block.name)?),
                    qualifiers: &variable.qualifiers,
                    fields: block.map_or(&[], |block| &block.fields),
                })
            })
        })
    }

    /// The qualifiers of a variable or a block in each object, with those of one `member`.
    pub(super) fn qualifiers(
        &self,
        storage: Storage,
        name: &str,
        member: Option<usize>,
    ) -> Vec<&'a Qualifiers> {
        let mut all = Vec::new();
        for Declared { qualifiers, fields, .. } in
            self.globals(storage).filter(|it| it.name == name)
        {
            all.push(qualifiers);
            all.extend(member.and_then(|index| Some(&fields.get(index)?.qualifiers)));
        }
        all
    }
}
