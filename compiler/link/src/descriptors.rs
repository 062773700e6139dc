//! Gives the resources of a Vulkan program their descriptor sets and bindings.

use rustc_hash::FxHashMap;
use shakedown_ir::Shader;

use crate::declaration::{is_pushed, is_resource};

/// The default set is 0, and a resource that declares no binding gets the lowest that is free in
/// its set. An array takes only one.
pub(crate) fn assign(shader: &mut Shader) {
    let globals = &mut shader.globals;
    let ids: Vec<_> = globals.handles().filter(|&id| is_resource(&globals[id])).collect();
    let declared = ids.iter().map(|&id| &globals[id].decorations);
    let mut taken: Vec<_> =
        declared.filter_map(|it| Some((it.set.unwrap_or(0), it.binding?))).collect();
    taken.sort_unstable();
    let mut untried = FxHashMap::default();
    for id in ids {
        let decorations = &mut globals[id].decorations;
        if is_pushed(decorations) {
            continue;
        }
        let set = *decorations.set.get_or_insert(0);
        let is_free = |&binding: &u32| taken.binary_search(&(set, binding)).is_err();
        decorations.binding =
            decorations.binding.or_else(|| untried.entry(set).or_insert(0..).find(is_free));
        decorations.location = None;
    }
}
