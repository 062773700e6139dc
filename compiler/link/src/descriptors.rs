//! Gives the resources of a Vulkan program their descriptor sets and bindings.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_ir::Shader;

use crate::declaration::is_pushed;

/// Every global of `resources` is one. The default set is 0, and a resource that declares no
/// binding gets the lowest that is free in its set. An array takes only one.
pub(crate) fn assign(resources: &mut Shader) {
    let globals = &mut resources.globals;
    let declared = globals.iter().map(|(_, global)| global.decorations);
    let taken: FxHashSet<_> =
        declared.filter_map(|it| Some((it.set.unwrap_or(0), it.binding?))).collect();
    let mut untried = FxHashMap::default();
    for id in globals.handles().collect::<Vec<_>>() {
        let decorations = &mut globals[id].decorations;
        if is_pushed(decorations) {
            continue;
        }
        let set = *decorations.set.get_or_insert(0);
        let mut free = untried.entry(set).or_insert(0..).filter(|&it| !taken.contains(&(set, it)));
        decorations.binding = decorations.binding.or_else(|| free.next());
        decorations.location = None;
    }
}
