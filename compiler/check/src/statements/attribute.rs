//! Control-flow attributes. One that is unknown or out of place is ignored, with a warning.

use shakedown_syntax::tree::Attribute;
use shakedown_typed_tree::{BranchHint, Id, LoopHint, LoopHints, VulkanVersion};

use crate::checker::{Checked, Checker};
use crate::features::Feature;

/// Whether SPIR-V does not allow these hints together.
fn contradicts(first: LoopHint, second: LoopHint) -> bool {
    use LoopHint::*;
    const PAIRS: [(LoopHint, LoopHint); 4] = [
        (Unroll, DontUnroll),
        (PeelCount, DontUnroll),
        (PartialCount, DontUnroll),
        (DependencyInfinite, DependencyLength),
    ];
    PAIRS.contains(&(first, second)) || PAIRS.contains(&(second, first))
}

/// The first version whose SPIR-V has `hint`.
fn first_version(hint: LoopHint) -> VulkanVersion {
    match hint {
        LoopHint::Unroll | LoopHint::DontUnroll => VulkanVersion::V1_0,
        LoopHint::DependencyInfinite | LoopHint::DependencyLength => VulkanVersion::V1_1,
        _ => VulkanVersion::V1_2,
    }
}

impl Checker<'_> {
    pub(super) fn branch_hint(&mut self, attributes: &[Attribute]) -> Option<BranchHint> {
        let mut chosen = None;
        for attribute in attributes {
            let hint = match self.unit.name(attribute.name.symbol) {
                "branch" => Some(BranchHint::DontFlatten),
                name => BranchHint::from_name(name),
            };
            match hint {
                None => self.ignore(attribute, "is no attribute of `if` or `switch`"),
                Some(_) if attribute.argument.is_some() => self.ignore(attribute, "takes no value"),
                Some(_) if chosen.is_some() && chosen != hint => {
                    self.ignore(attribute, "contradicts an earlier attribute");
                }
                Some(_) => chosen = hint,
            }
        }
        chosen
    }

    pub(super) fn loop_hints(&mut self, attributes: &[Attribute]) -> Option<Id<LoopHints>> {
        let mut hints = LoopHints::default();
        for attribute in attributes {
            let _reported = self.add_loop_hint(attribute, &mut hints);
        }
        (!hints.is_empty()).then(|| self.unit.loop_hints.push(hints))
    }

    fn add_loop_hint(&mut self, attribute: &Attribute, hints: &mut LoopHints) -> Checked<()> {
        let hint = match self.unit.name(attribute.name.symbol) {
            "loop" => Some(LoopHint::DontUnroll),
            name => LoopHint::from_name(name),
        };
        let problem = match (hint, attribute.argument) {
            (None, _) => "is no attribute of a loop",
            (Some(hint), None) if hint.takes_count() => "needs a value",
            (Some(hint), Some(_)) if !hint.takes_count() => "takes no value",
            (Some(hint), argument) => {
                if first_version(hint) == VulkanVersion::V1_2 {
                    self.tolerate_without(Feature::ControlFlowAttributes2, attribute.span)?;
                }
                let mut count = 0;
                if let Some(argument) = argument {
                    let (_, value) =
                        self.constant_integer(argument, "the value of an attribute")?;
                    let (span, message) = (self.tree[argument].span, "this value must be positive");
                    match hint {
                        LoopHint::DependencyLength | LoopHint::IterationMultiple => {
                            self.ensure(value > 0, span, message)?;
                        }
                        _ => self.expect(value > 0, span, message)?,
                    }
                    count = value as u32;
                }
                if hints.iter().any(|(earlier, _)| contradicts(earlier, hint)) {
                    "contradicts an earlier attribute"
                } else if self.unit.vulkan < first_version(hint) {
                    "needs a later version of Vulkan"
                } else {
                    hints.set(hint, count);
                    return Ok(());
                }
            }
        };
        self.ignore(attribute, problem);
        Ok(())
    }

    fn ignore(&mut self, attribute: &Attribute, problem: &str) {
        let name = self.unit.name(attribute.name.symbol);
        self.diagnostics.warning(attribute.span, format!("`{name}` {problem}, and is ignored"));
    }
}
