//! The layout qualifiers that apply to a whole stage.

use bitflags::bitflags;
use shakedown_language::XFB_BUFFERS;

use crate::{DepthLayout, Primitive, Spacing, Winding};

/// The layout of a graphics stage, as far as this object declares it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageLayout {
    /// What a geometry shader reads, or what the tessellator makes for an evaluation shader.
    pub input_primitive: Option<Primitive>,
    /// What a geometry or mesh shader emits.
    pub output_primitive: Option<Primitive>,
    /// `max_vertices`
    pub max_vertices: Option<u32>,
    /// `max_primitives`
    pub max_primitives: Option<u32>,
    /// `invocations`
    pub invocations: Option<u32>,
    /// `vertices`
    pub vertices: Option<u32>,
    /// How the tessellator divides an edge.
    pub spacing: Option<Spacing>,
    /// The order of the vertices in the tessellator's triangles.
    pub winding: Option<Winding>,
    /// The layout with which `gl_FragDepth` is redeclared.
    pub depth: Option<DepthLayout>,
    /// By transform feedback buffer: its `xfb_stride`.
    pub xfb_strides: [Option<u32>; XFB_BUFFERS],
    /// The qualifiers that take no value.
    pub modes: Modes,
}

bitflags! {
    /// The layout qualifiers of a stage that are either present or absent.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modes: u32 {
        /// `point_mode`
        const POINT_MODE = 1;
        /// `early_fragment_tests`
        const EARLY_FRAGMENT_TESTS = 1 << 1;
        /// `origin_upper_left`
        const ORIGIN_UPPER_LEFT = 1 << 2;
        /// `pixel_center_integer`
        const PIXEL_CENTER_INTEGER = 1 << 3;
        /// Any of `blend_support_*`.
        const BLEND_SUPPORT = 1 << 4;
        /// `#pragma STDGL invariant(all)`, which leaves the qualifiers of outputs as written.
        const INVARIANT_ALL = 1 << 5;
        /// Some declaration says `precise`.
        const PRECISE = 1 << 6;
        /// `[[maximally_reconverges]]` on `main`.
        const MAXIMAL_RECONVERGENCE = 1 << 7;
        /// `[[subgroup_uniform_control_flow]]` on `main`.
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 8;
        /// `#pragma use_vulkan_memory_model`, or a feature that needs that model.
        const VULKAN_MEMORY_MODEL = 1 << 9;
        /// `post_depth_coverage`
        const POST_DEPTH_COVERAGE = 1 << 10;
        /// `derivative_group_quadsNV` or its `KHR` twin.
        const DERIVATIVE_GROUP_QUADS = 1 << 11;
        /// `derivative_group_linearNV` or its `KHR` twin.
        const DERIVATIVE_GROUP_LINEAR = 1 << 12;
        /// `primitive_culling`
        const PRIMITIVE_CULLING = 1 << 13;
        /// `pixel_interlock_ordered`
        const PIXEL_INTERLOCK_ORDERED = 1 << 14;
        /// `pixel_interlock_unordered`
        const PIXEL_INTERLOCK_UNORDERED = 1 << 15;
        /// `sample_interlock_ordered`
        const SAMPLE_INTERLOCK_ORDERED = 1 << 16;
        /// `sample_interlock_unordered`
        const SAMPLE_INTERLOCK_UNORDERED = 1 << 17;
        /// `quad_derivatives`
        const QUAD_DERIVATIVES = 1 << 18;
        /// `full_quads`
        const FULL_QUADS = 1 << 19;
        /// The local size is 1 by 1 by 1 unless another object declares it.
        const DEFAULT_LOCAL_SIZE = 1 << 20;
    }
}
