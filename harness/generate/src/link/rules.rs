//! The rules of linking, each with a feature that breaks it and no other.

use super::attributes::End;
use super::blocks::BlockFault;
use super::draft::{Draft, Stage};
use super::functions::CallFault;
use super::globals::GlobalFault;
use super::uniforms::UniformFault;
use super::varyings::{PackingFault, VaryingFault};

/// Adds something to a program.
pub(super) type Feature = fn(&mut Draft);

/// Something that a feature asks of the program.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Desktop,
    Es,
    Graphics,
    Has(Stage),
    /// GLSL ES has only one for each stage.
    TwoObjects,
    /// A stage that has a layout of its own.
    Layouts,
}

impl Draft<'_, '_> {
    pub(super) fn meets(&self, needs: &[Need]) -> bool {
        needs.iter().all(|need| match need {
            Need::Desktop => !self.is_es,
            Need::Es => self.is_es,
            Need::Graphics => self.stages != [Stage::Compute],
            Need::Has(stage) => self.stages.contains(stage),
            Need::TwoObjects => !self.is_es || self.stages.len() > 1,
            Need::Layouts => !self.layouts.is_empty(),
        })
    }
}

#[rustfmt::skip]
pub(super) const RULES: &[(&str, &[Need], Feature)] = {
    use {End::{FragmentOutputs, VertexInputs}, Stage::Geometry};
    use {PackingFault::Overlap, VaryingFault::OutputLocation};
    use Need::{Desktop, Es, Graphics, Has, Layouts, TwoObjects};
    &[
        ("function-undefined", &[Desktop], |it| it.calls(Some(CallFault::Undefined))),
        ("function-in-other-stage", &[Desktop, Graphics], |it| it.calls(Some(CallFault::OtherStage))),
        ("function-defined-twice", &[Desktop], |it| it.calls(Some(CallFault::DefinedTwice))),
        ("recursion", &[Desktop], |it| it.calls(Some(CallFault::Recursion))),
        ("main-missing", &[], |it| it.remove_main()),
        ("main-twice", &[Desktop], |it| it.second_main()),
        ("global-type", &[Desktop], |it| it.global(Some(GlobalFault::Type))),
        ("global-initializer", &[Desktop], |it| it.global(Some(GlobalFault::Value))),
        ("global-computed-twice", &[Desktop], |it| it.global(Some(GlobalFault::Computed))),
        ("array-index", &[Desktop], |it| it.implicit_array(true)),
        ("uniform-type", &[TwoObjects], |it| it.uniform(Some(UniformFault::Type))),
        ("uniform-initializer", &[Desktop], |it| it.uniform(Some(UniformFault::Value))),
        ("uniform-precision", &[Es, TwoObjects], |it| it.two_precisions()),
        ("uniform-location", &[TwoObjects], |it| it.uniform(Some(UniformFault::Location))),
        ("uniform-overlap", &[TwoObjects], |it| it.uniform(Some(UniformFault::Overlap))),
        ("sampler-binding", &[TwoObjects], |it| it.sampler(true)),
        ("block-member-type", &[TwoObjects], |it| it.block(Some(BlockFault::MemberType))),
        ("block-member-name", &[TwoObjects], |it| it.block(Some(BlockFault::MemberName))),
        ("block-member-count", &[TwoObjects], |it| it.block(Some(BlockFault::MemberCount))),
        ("block-member-offset", &[Desktop], |it| it.block(Some(BlockFault::MemberOffset))),
        ("block-matrix-layout", &[TwoObjects], |it| it.block(Some(BlockFault::MatrixLayout))),
        ("block-packing", &[TwoObjects], |it| it.block(Some(BlockFault::Packing))),
        ("block-binding", &[TwoObjects], |it| it.block(Some(BlockFault::Binding))),
        ("block-array-size", &[TwoObjects], |it| it.block(Some(BlockFault::ArraySize))),
        ("block-instance-name", &[TwoObjects], |it| it.block(Some(BlockFault::InstanceName))),
        ("varying-unmatched", &[Graphics], |it| it.varying(Some(VaryingFault::Unmatched))),
        ("varying-type", &[Graphics], |it| it.varying(Some(VaryingFault::Type))),
        ("varying-flat", &[Es, Graphics], |it| it.varying(Some(VaryingFault::Interpolation))),
        ("output-type", &[Desktop, Graphics], |it| it.varying(Some(VaryingFault::OutputType))),
        ("output-location", &[Desktop, Graphics], |it| it.varying(Some(OutputLocation))),
        ("varying-overlap", &[Desktop, Graphics], |it| it.varying(Some(VaryingFault::Overlap))),
        ("component-overlap", &[Desktop, Graphics], |it| it.packed_varyings(Some(Overlap))),
        ("component-type", &[Desktop, Graphics], |it| it.packed_varyings(Some(PackingFault::Type))),
        ("vertex-input-location", &[Desktop, Graphics], |it| it.two_locations(VertexInputs)),
        ("vertex-input-room", &[Desktop, Graphics], |it| it.no_room(VertexInputs)),
        ("fragment-output-location", &[Desktop, Graphics], |it| it.two_locations(FragmentOutputs)),
        ("fragment-output-room", &[Desktop, Graphics], |it| it.no_room(FragmentOutputs)),
        ("fragment-output-overlap", &[Desktop, Graphics], |it| it.overlapping_colors()),
        ("layout-missing", &[Layouts], |it| it.remove_layout()),
        ("layout-conflict", &[Desktop, Layouts], |it| it.contradict_layout()),
        ("geometry-input-size", &[Desktop, Has(Geometry)], |it| it.contradict_primitive()),
        ("es-with-desktop", &[Desktop, Graphics], |it| it.es_object()),
        ("compute-with-graphics", &[Graphics], |it| it.compute_object()),
    ]
};
