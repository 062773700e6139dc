//! The features that the words of a shader give away.

use shakedown_generate::Feature::{self, *};

/// No shader has one of these features without naming its extension, which starts like this.
const EXTENSIONS: &[(&str, Feature)] = &[
    ("GL_EXT_shader_explicit_arithmetic_types_int8", Int8),
    ("GL_EXT_shader_explicit_arithmetic_types_int16", Int16),
    ("GL_EXT_shader_explicit_arithmetic_types_int64", Int64),
    ("GL_EXT_shader_explicit_arithmetic_types_float16", Float16),
    ("GL_EXT_shader_subgroup_extended_types_int8", Int8),
    ("GL_EXT_shader_subgroup_extended_types_int16", Int16),
    ("GL_EXT_shader_subgroup_extended_types_int64", Int64),
    ("GL_EXT_shader_subgroup_extended_types_float16", Float16),
    ("GL_EXT_shader_8bit_storage", Storage8),
    ("GL_EXT_shader_16bit_storage", Storage16),
    ("GL_EXT_integer_dot_product", DotProducts),
    ("GL_EXT_control_flow_attributes", ControlFlowAttributes),
    ("GL_EXT_null_initializer", NullInitializers),
    ("GL_EXT_demote_to_helper_invocation", Demote),
    ("GL_EXT_terminate_invocation", TerminateInvocation),
    ("GL_EXT_buffer_reference", BufferReferences),
    // Its arithmetic is that of 64-bit integers.
    ("GL_EXT_buffer_reference2", Int64),
    ("GL_EXT_nonuniform_qualifier", NonUniformIndexing),
    ("GL_EXT_shader_atomic_int64", Int64Atomics),
    ("GL_EXT_shader_atomic_float", FloatAtomics),
    ("GL_KHR_memory_scope_semantics", MemoryScopes),
    ("GL_KHR_shader_subgroup_", Subgroups),
    ("GL_KHR_shader_subgroup_vote", SubgroupVote),
    ("GL_KHR_shader_subgroup_arithmetic", SubgroupArithmetic),
    ("GL_KHR_shader_subgroup_ballot", SubgroupBallot),
    ("GL_KHR_shader_subgroup_shuffle_relative", SubgroupShuffleRelative),
    ("GL_KHR_shader_subgroup_clustered", SubgroupClustered),
    ("GL_KHR_shader_subgroup_quad", SubgroupQuad),
    ("GL_KHR_shader_subgroup_rotate", SubgroupRotate),
    ("GL_EXT_shader_subgroup_extended_types_", SubgroupExtendedTypes),
];

/// Each feature once or more.
pub(super) fn features(source: &str) -> Vec<Feature> {
    let mut features = Vec::new();
    let mut note = |feature, is_there: bool| features.extend(is_there.then_some(feature));
    for word in source.split(|c: char| !c.is_alphanumeric() && c != '_') {
        if word.starts_with("GL_") {
            EXTENSIONS.iter().for_each(|&(start, feature)| note(feature, word.starts_with(start)));
            continue;
        }
        let word = word.to_lowercase();
        note(Atomics, word.contains("atomic"));
        note(Images, word.contains("image") && !word.contains("barrier"));
        note(SharedMemory, word.contains("barrier"));
        note(Derivatives, word.starts_with("dfd") || word.starts_with("fwidth"));
        note(Matrices, word.ends_with("_major"));
        of_word(&word).inspect(|&feature| note(feature, true));
    }
    note(ShortCircuitOperators, source.contains("&&") || source.contains("||"));
    for line in source.lines().filter(|line| line.starts_with("layout(")) {
        let is_uniform_buffer = line.contains(") uniform ") && !line.contains("push_constant");
        note(Std430Uniforms, is_uniform_buffer && line.contains("std430"));
        note(ScalarLayout, line.contains("(scalar") || line.contains(" scalar"));
    }
    features
}

fn of_word(word: &str) -> Option<Feature> {
    Some(match word {
        "shared" => SharedMemory,
        "struct" => Structs,
        "discard" => Discard,
        "continue" => Continue,
        "do" => DoWhile,
        "precise" => Precise,
        "push_constant" => PushConstants,
        "constant_id" | "local_size_x_id" | "local_size_y_id" | "local_size_z_id" => {
            SpecializationConstants
        }
        "subgroupshuffle" | "subgroupshufflexor" => SubgroupShuffle,
        "subgroup_uniform_control_flow" => SubgroupUniformControlFlow,
        "maximally_reconverges" => MaximalReconvergence,
        _ => return None,
    })
}
