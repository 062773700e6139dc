//! The layout qualifiers that apply to a whole stage.

use crate::{DepthLayout, Primitive, Spacing, SpecId, Winding, XFB_BUFFERS};

/// The layout qualifiers that apply to a whole stage. `None` means that this shader does not
/// declare it, though another object of the stage may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageLayout {
    /// The work-group size, with the default of each dimension that is specialised.
    pub local_size: Option<[u32; 3]>,
    /// By dimension: the `uint` or `int` that specialises the work-group size. These are handles,
    /// so another shader gets a layout from [`Cloner::layout`](crate::Cloner::layout).
    pub local_size_ids: [Option<SpecId>; 3],
    /// What a geometry shader reads, or what the tessellator makes for an evaluation shader.
    pub input_primitive: Option<Primitive>,
    /// What a geometry or mesh shader emits.
    pub output_primitive: Option<Primitive>,
    /// The most vertices that one invocation of a geometry shader, or one work group of a mesh
    /// shader, emits.
    pub max_vertices: Option<u32>,
    /// The most primitives that one work group of a mesh shader emits.
    pub max_primitives: Option<u32>,
    /// How often a geometry shader runs for each primitive.
    pub invocations: Option<u32>,
    /// The number of vertices in the output patch of a tessellation control shader.
    pub vertices: Option<u32>,
    /// How the tessellator divides an edge.
    pub spacing: Option<Spacing>,
    /// The order of the vertices in the tessellator's triangles.
    pub winding: Option<Winding>,
    /// The layout with which `gl_FragDepth` is redeclared.
    pub depth: Option<DepthLayout>,
    /// By transform feedback buffer: its stride in bytes.
    pub xfb_strides: [Option<u32>; XFB_BUFFERS],
    /// The qualifiers that take no value.
    pub modes: Modes,
}

bitflags::bitflags! {
    /// The properties of a stage that are either present or absent.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modes: u32 {
        /// The source is of the compatibility profile.
        const COMPATIBILITY = 1;
        /// `point_mode`.
        const POINT_MODE = 1 << 1;
        /// `early_fragment_tests`.
        const EARLY_FRAGMENT_TESTS = 1 << 2;
        /// `gl_FragCoord` is redeclared with `origin_upper_left`, or the shader is for Vulkan.
        const ORIGIN_UPPER_LEFT = 1 << 3;
        /// `gl_FragCoord` is redeclared with `pixel_center_integer`.
        const PIXEL_CENTER_INTEGER = 1 << 4;
        /// Some `blend_support_*` qualifier asks for advanced blending.
        const BLEND_SUPPORT = 1 << 5;
        /// `#pragma STDGL invariant(all)`, which leaves the qualifiers of outputs as written.
        const INVARIANT_ALL = 1 << 6;
        /// `[[maximally_reconverges]]`.
        const MAXIMAL_RECONVERGENCE = 1 << 7;
        /// `[[subgroup_uniform_control_flow]]`.
        const SUBGROUP_UNIFORM_CONTROL_FLOW = 1 << 8;
        /// The source asks for the Vulkan memory model, or uses what needs it.
        const VULKAN_MEMORY_MODEL = 1 << 9;
        /// `#pragma use_storage_buffer`.
        const STORAGE_BUFFER = 1 << 10;
        /// `post_depth_coverage`.
        const POST_DEPTH_COVERAGE = 1 << 11;
        /// `pixel_interlock_ordered`.
        const PIXEL_INTERLOCK_ORDERED = 1 << 12;
        /// `pixel_interlock_unordered`.
        const PIXEL_INTERLOCK_UNORDERED = 1 << 13;
        /// `sample_interlock_ordered`.
        const SAMPLE_INTERLOCK_ORDERED = 1 << 14;
        /// `sample_interlock_unordered`.
        const SAMPLE_INTERLOCK_UNORDERED = 1 << 15;
        /// `shading_rate_interlock_ordered`.
        const SHADING_RATE_INTERLOCK_ORDERED = 1 << 16;
        /// `shading_rate_interlock_unordered`.
        const SHADING_RATE_INTERLOCK_UNORDERED = 1 << 17;
        /// Derivatives are taken in squares of four invocations of a work group.
        const DERIVATIVE_GROUP_QUADS = 1 << 18;
        /// Derivatives are taken in runs of four invocations of a work group.
        const DERIVATIVE_GROUP_LINEAR = 1 << 19;
        /// `quad_derivatives`.
        const QUAD_DERIVATIVES = 1 << 20;
        /// `full_quads`.
        const FULL_QUADS = 1 << 21;
        /// `primitive_culling`.
        const PRIMITIVE_CULLING = 1 << 22;
        /// The linker makes the local size 1 by 1 by 1, if no object declares one.
        const DEFAULT_LOCAL_SIZE = 1 << 30;
    }
}
