//! Lowers the layout of the stage. The tree and the IR both name its modes as GLSL does.

use shakedown_ir::{Modes, StageLayout};
use shakedown_syntax::{Environment, Profile, Stage};
use shakedown_typed_tree::Unit;

pub(crate) fn lower(unit: &Unit) -> StageLayout {
    let layout = &unit.layout;
    let mut modes: Modes =
        layout.modes.iter_names().filter_map(|(name, _)| Modes::from_name(name)).collect();
    modes.set(Modes::COMPATIBILITY, unit.version.profile == Profile::Compatibility);
    if unit.environment == Environment::Vulkan && unit.stage == Stage::Fragment {
        modes |= Modes::ORIGIN_UPPER_LEFT;
    }
    StageLayout {
        local_size: unit.local_size,
        local_size_ids: [None; 3],
        max_primitives: layout.max_primitives,
        input_primitive: layout.input_primitive,
        output_primitive: layout.output_primitive,
        max_vertices: layout.max_vertices,
        invocations: layout.invocations,
        vertices: layout.vertices,
        spacing: layout.spacing,
        winding: layout.winding,
        depth: layout.depth,
        xfb_strides: layout.xfb_strides,
        modes,
    }
}
