//! Programs of several objects and stages, with what linking them must give.
//!
//! A program is a sum of independent features, each with names of its own, so its answer is the sum
//! of theirs. A broken program has one more feature, which breaks one rule.

mod attributes;
mod blocks;
mod draft;
mod functions;
mod globals;
mod layouts;
mod rules;
mod types;
mod uniforms;
mod varyings;

use arbitrary::Unstructured;

use crate::choices::Choices;
use attributes::End;
use draft::{Draft, Stage};
use rules::{Feature, Needs, RULES};

const MAX_FEATURES: u8 = 12;

/// The valid features, with their weights.
const FEATURES: [(Needs, u32, Feature); 11] = [
    (Needs::Graphics, 6, |draft| draft.varying(None)),
    (Needs::Graphics, 3, |draft| draft.attributes(End::VertexInputs)),
    (Needs::Graphics, 2, |draft| draft.attributes(End::FragmentOutputs)),
    (Needs::Graphics, 2, |draft| draft.packed_varyings(None)),
    (Needs::Graphics, 1, |draft| draft.stray_output()),
    (Needs::Nothing, 3, |draft| draft.calls(None)),
    (Needs::Nothing, 3, |draft| draft.global(None)),
    (Needs::Nothing, 1, |draft| draft.implicit_array(false)),
    (Needs::Nothing, 3, |draft| draft.uniform(None)),
    (Needs::Nothing, 1, |draft| draft.sampler(false)),
    (Needs::Nothing, 4, |draft| draft.block(None)),
];

/// The text of a `.shader_test` that only links. It states the verdict, and in `# shakedown` lines
/// either the one rule that is broken or the interface of the linked program.
pub fn link_test(input: &mut Unstructured) -> String {
    let mut choices = Choices(input);
    let stages = choices.pick(&Stage::PIPELINES);
    let mut draft = Draft::new(choices, stages);
    draft.choose_layouts();
    // The fault comes first, while there is room for it.
    let mut broken = None;
    if draft.choices.one_in(3) {
        let rules: Vec<_> = RULES.iter().filter(|rule| rule.1.is_met(&draft)).collect();
        let (name, _, fault) = draft.choices.pick(&rules);
        fault(&mut draft);
        broken = Some(*name);
    }
    for _ in 0..draft.choices.within(1..=MAX_FEATURES) {
        if draft.choices.is_exhausted() {
            break;
        }
        let features = FEATURES
            .map(|(needs, weight, feature)| (feature, weight * u32::from(needs.is_met(&draft))));
        let feature = draft.choices.weighted(features.into_iter());
        feature.expect("some features need nothing")(&mut draft);
    }
    draft.declare_layouts();
    draft.into_test(broken)
}

/// The names of the rules that [`link_test`] breaks.
pub fn link_rules() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.0)
}
