//! What a campaign says of the passes and rules that fired.

use serde_json::{Map, Value, json};
use shakedown_campaign::Firings;
use shakedown_oracles::PASSES;

/// How many of those that never fired the summary names.
const MAX_NAMED: usize = 8;

/// One line, or none if the optimiser did not run.
pub(crate) fn as_text(firings: &Firings) -> Option<String> {
    let (mut idle_passes, mut idle_rules) = (Vec::new(), Vec::new());
    for pass in PASSES {
        idle_passes.extend((firings.of_pass(pass) == 0).then(|| pass.name.to_owned()));
        let idle = firings.of_rules(pass).filter(|&(_, count)| count == 0);
        idle_rules.extend(idle.map(|(rule, _)| format!("{}/{rule}", pass.name)));
    }
    let (passes, rules) = (PASSES.len(), PASSES.iter().map(|pass| pass.rules.len()).sum::<usize>());
    let mut text = format!(
        "{} of {passes} passes and {} of {rules} rules fired",
        passes - idle_passes.len(),
        rules - idle_rules.len()
    );
    let idle = [idle_passes, idle_rules].concat();
    if !idle.is_empty() {
        text += &format!("; never: {}", idle[..idle.len().min(MAX_NAMED)].join(", "));
    }
    if idle.len() > MAX_NAMED {
        text += &format!(" and {} more (see --json)", idle.len() - MAX_NAMED);
    }
    (!firings.is_empty()).then_some(text)
}

/// Every pass and rule, with its count.
pub(crate) fn as_json(firings: &Firings) -> Value {
    let passes = PASSES.iter().map(|pass| {
        let rules = firings.of_rules(pass).map(|(rule, count)| (rule.to_owned(), count.into()));
        let rules: Map<_, _> = rules.collect();
        (pass.name.to_owned(), json!({ "fired": firings.of_pass(pass), "rules": rules }))
    });
    Value::Object(passes.collect())
}
