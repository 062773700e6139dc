//! Checks that a script has made all that its pipeline binds.

use super::{Runner, require};
use crate::{Descriptor, DescriptorKind, Stop};

impl Runner<'_> {
    /// Comes before each dispatch and each draw.
    pub(super) fn check_pipeline(&self) -> Result<(), Stop> {
        let Some(pipeline) = self.scene.pipeline else { return Ok(()) };
        let has_buffer = |number: &u32| self.buffer_sizes.get(number).is_some_and(|&size| size > 0);
        let has_sampler = |index: &u32| (*index as usize) < pipeline.samplers.len();
        for Descriptor { set, binding, kind, elements, sampler } in &pipeline.descriptors {
            let is_there = |element: &u32| match kind {
                DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                    has_buffer(element)
                }
                DescriptorKind::Sampler => has_sampler(element),
                _ => self.state.texture(*element).is_some(),
            };
            let is_whole = !elements.is_empty()
                && elements.iter().all(is_there)
                && (*kind != DescriptorKind::CombinedImageSampler
                    || sampler.as_ref().is_some_and(has_sampler));
            require(is_whole, || {
                format!("what set {set} has at binding {binding} is missing or empty")
            })?;
        }
        require(pipeline.push_constants.iter().all(has_buffer), || {
            "the buffer of the push constants is missing or empty".into()
        })
    }
}
