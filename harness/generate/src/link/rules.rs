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

/// What a feature asks of the program's stages.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    Nothing,
    Graphics,
    Geometry,
    /// A stage that has a layout of its own.
    Layouts,
}

impl Needs {
    pub(super) fn is_met(self, draft: &Draft) -> bool {
        match self {
            Self::Nothing => true,
            Self::Graphics => draft.stages.contains(&Stage::Vertex),
            Self::Geometry => draft.stages.contains(&Stage::Geometry),
            Self::Layouts => !draft.layouts.is_empty(),
        }
    }
}

#[rustfmt::skip]
pub(super) const RULES: &[(&str, Needs, Feature)] = {
    use Needs::{Geometry, Graphics, Layouts, Nothing};
    &[
        ("function-undefined", Nothing, |draft| draft.calls(Some(CallFault::Undefined))),
        ("function-in-other-stage", Graphics, |draft| draft.calls(Some(CallFault::OtherStage))),
        ("function-defined-twice", Nothing, |draft| draft.calls(Some(CallFault::DefinedTwice))),
        ("recursion", Nothing, |draft| draft.calls(Some(CallFault::Recursion))),
        ("main-missing", Nothing, |draft| draft.remove_main()),
        ("main-twice", Nothing, |draft| draft.second_main()),
        ("global-type", Nothing, |draft| draft.global(Some(GlobalFault::Type))),
        ("global-initializer", Nothing, |draft| draft.global(Some(GlobalFault::Value))),
        ("global-computed-twice", Nothing, |draft| draft.global(Some(GlobalFault::Computed))),
        ("array-index", Nothing, |draft| draft.implicit_array(true)),
        ("uniform-type", Nothing, |draft| draft.uniform(Some(UniformFault::Type))),
        ("uniform-initializer", Nothing, |draft| draft.uniform(Some(UniformFault::Value))),
        ("uniform-location", Nothing, |draft| draft.uniform(Some(UniformFault::Location))),
        ("uniform-overlap", Nothing, |draft| draft.uniform(Some(UniformFault::Overlap))),
        ("sampler-binding", Nothing, |draft| draft.sampler(true)),
        ("block-member-type", Nothing, |draft| draft.block(Some(BlockFault::MemberType))),
        ("block-member-name", Nothing, |draft| draft.block(Some(BlockFault::MemberName))),
        ("block-member-count", Nothing, |draft| draft.block(Some(BlockFault::MemberCount))),
        ("block-member-offset", Nothing, |draft| draft.block(Some(BlockFault::MemberOffset))),
        ("block-matrix-layout", Nothing, |draft| draft.block(Some(BlockFault::MatrixLayout))),
        ("block-packing", Nothing, |draft| draft.block(Some(BlockFault::Packing))),
        ("block-binding", Nothing, |draft| draft.block(Some(BlockFault::Binding))),
        ("block-array-size", Nothing, |draft| draft.block(Some(BlockFault::ArraySize))),
        ("block-instance-name", Nothing, |draft| draft.block(Some(BlockFault::InstanceName))),
        ("varying-unmatched", Graphics, |draft| draft.varying(Some(VaryingFault::Unmatched))),
        ("varying-type", Graphics, |draft| draft.varying(Some(VaryingFault::Type))),
        ("output-type", Graphics, |draft| draft.varying(Some(VaryingFault::OutputType))),
        ("output-location", Graphics, |draft| draft.varying(Some(VaryingFault::OutputLocation))),
        ("varying-overlap", Graphics, |draft| draft.varying(Some(VaryingFault::Overlap))),
        ("component-overlap", Graphics, |draft| draft.packed_varyings(Some(PackingFault::Overlap))),
        ("component-type", Graphics, |draft| draft.packed_varyings(Some(PackingFault::Type))),
        ("vertex-input-location", Graphics, |draft| draft.two_locations(End::VertexInputs)),
        ("vertex-input-room", Graphics, |draft| draft.no_room(End::VertexInputs)),
        ("fragment-output-location", Graphics, |draft| draft.two_locations(End::FragmentOutputs)),
        ("fragment-output-room", Graphics, |draft| draft.no_room(End::FragmentOutputs)),
        ("fragment-output-overlap", Graphics, |draft| draft.overlapping_colors()),
        ("layout-missing", Layouts, |draft| draft.remove_layout()),
        ("layout-conflict", Layouts, |draft| draft.contradict_layout()),
        ("geometry-input-size", Geometry, |draft| draft.contradict_primitive()),
        ("es-with-desktop", Graphics, |draft| draft.es_object()),
        ("compute-with-graphics", Graphics, |draft| draft.compute_object()),
    ]
};
