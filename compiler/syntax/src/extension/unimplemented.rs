//! Extensions that exist, but that the compiler does not implement.

/// Each vendor's prefix, and the rest of its names.
const NAMES: &[(&str, &str)] = &[
    ("GL_3DL_", "array_objects"),
    (
        "GL_AMD_",
        "gcn_shader gpu_shader_half_float_fetch shader_ballot \
         shader_early_and_late_fragment_tests shader_explicit_vertex_parameter \
         shader_fragment_mask shader_image_load_store_lod shader_trinary_minmax \
         texture_gather_bias_lod",
    ),
    ("GL_ANDROID_", "extension_pack_es31a"),
    ("GL_ARB_", "bindless_texture shader_atomic_counter_ops shader_ballot"),
    (
        "GL_ARM_",
        "shader_core_builtins tensors tensors_bfloat16 tensors_float_e4m3 tensors_float_e5m2",
    ),
    (
        "GL_EXT_",
        "YUV_target abort bfloat16 blend_func_extended conservative_depth descriptor_heap \
         draw_instanced float_e2m1 float_e2m3 float_e3m2 float_e4m3 float_e5m2 float_mxint8 \
         float_ue8m0 frag_depth function_control_attributes geometry_point_size long_vector \
         nontemporal_keyword opacity_micromap opacity_micromap_ray_query_mode \
         optional_input_attachment_index primitive_bounding_box shader_64bit_indexing \
         shader_implicit_conversions shader_integer_mix shader_invocation_reorder \
         shader_non_constant_global_initializers shader_texture_lod shader_tile_image \
         shadow_samplers spec_constant_composites spirv_intrinsics split_barrier \
         structured_descriptor_heap tessellation_point_size texture_array texture_buffer \
         texture_cube_map_array texture_offset_non_const uniform_buffer_unsized_array",
    ),
    ("GL_INTEL_", "shader_integer_functions2"),
    ("GL_KHR_", "blend_equation_advanced"),
    ("GL_NVX_", "multiview_per_view_attributes"),
    (
        "GL_NV_",
        "cluster_acceleration_structure compute_shader_derivatives \
         conservative_raster_underestimation cooperative_matrix cooperative_matrix2 \
         cooperative_matrix_decode_vector cooperative_vector desktop_lowp_mediump \
         displacement_micromap explicit_typecast fragment_shader_barycentric \
         geometry_shader_passthrough gpu_shader5 integer_cooperative_matrix \
         linear_swept_spheres mesh_shader push_constant_bank ray_tracing \
         ray_tracing_motion_blur sample_mask_override_coverage shader_atomic_fp16_vector \
         shader_atomic_int64 shader_invocation_reorder shader_noperspective_interpolation \
         shader_sm_builtins shader_subgroup_partitioned shader_texture_footprint \
         shading_rate_image stereo_view_rendering viewport_array2",
    ),
    (
        "GL_OES_",
        "EGL_image_external EGL_image_external_essl3 geometry_point_size primitive_bounding_box \
         sample_variables shader_multisample_interpolation tessellation_point_size texture_3D \
         texture_buffer texture_cube_map_array texture_storage_multisample_2d_array",
    ),
    ("GL_OVR_", "multiview multiview2"),
    (
        "GL_QCOM_",
        "cooperative_matrix_conversion image_processing image_processing2 image_processing3 \
         multiple_wait_queues tile_shading",
    ),
];

/// Whether `name` is one of them, and so no misspelling.
pub(crate) fn is_unimplemented(name: &str) -> bool {
    NAMES.iter().any(|(prefix, names)| {
        name.strip_prefix(prefix).is_some_and(|rest| names.split(' ').any(|it| it == rest))
    })
}
