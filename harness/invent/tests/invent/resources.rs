//! Each kind of resource gets values that show in a probe.

use shakedown_invent::{Conclusion, Obstacle};
use shakedown_syntax::Environment::{OpenGl, Vulkan};
use shakedown_syntax::VulkanVersion;
use shakedown_test_files::{DeviceNeed, Requirement};

use crate::{assert_shows, compute, surveyed};

#[test]
fn blocks_and_constants_of_vulkan() {
    let text = "#version 450
        layout(local_size_x = 4) in;
        struct Item { vec3 place; int weight; };
        layout(constant_id = 3) const bool doubles = false;
        layout(constant_id = 4) const int size = 2;
        layout(set = 1, binding = 2) uniform View { layout(row_major) mat3 turn; } views[2];
        layout(push_constant) uniform Push { layout(offset = 8) float scale; };
        layout(binding = 0) readonly buffer Items { Item items[]; };
        layout(binding = 1) buffer Results { vec4 results[]; };
        void main() {
            uint id = gl_GlobalInvocationID.x;
            float own[size];
            own[1] = items[id + 40].weight;
            results[id] = vec4(views[1].turn * items[id].place * scale, own[1]);
            if (doubles) results[id] *= 2.0;
        }";
    let faults = [["views[1]", "views[0]"], ["* scale", "+ scale"], ["40", "41"], ["2.0", "3.0"]];
    assert_shows(&compute(Vulkan, text), &faults);
}

#[test]
fn uniforms_and_counters_of_opengl() {
    let text = "#version 430
        #extension GL_ARB_gpu_shader_fp64 : enable
        layout(local_size_x = 1) in;
        struct Light { vec2 tint[2]; bool is_on; };
        uniform Light lights[2];
        uniform float gain = 2.0;
        layout(std140) uniform Named { ivec2 pair; } named[2];
        layout(std140) uniform Bare { dvec2 fine; };
        layout(binding = 0, offset = 4) uniform atomic_uint calls;
        layout(std430, binding = 3) buffer Results { vec2 color; int whole; double sum; };
        void main() {
            if (lights[1].is_on) color = lights[1].tint[0] * gain;
            whole = named[1].pair.x * 7 + named[0].pair.y;
            sum = fine.x + fine.y;
            atomicCounterIncrement(calls);
        }";
    let faults = [
        ["tint[0]", "tint[1]"],
        ["named[1]", "named[0]"],
        ["fine.y", "fine.x"],
        ["Increment", "Decrement"],
    ];
    let found = assert_shows(&compute(OpenGl, text), &faults);
    let name = "GL_ARB_gpu_shader_fp64".into();
    assert!(found.tests[0].requirements.contains(&Requirement::Extension { name, present: true }));
}

#[test]
fn textures_and_images_of_each_api() {
    let body = "layout(local_size_x = 2, local_size_y = 2) in;
        layout(binding = 0) uniform highp sampler2D plain;
        layout(binding = 1) uniform highp samplerCube sky;
        layout(binding = 2) uniform highp usampler2DArray layers;
        layout(binding = 3) uniform highp sampler2DShadow depths;
        layout(binding = 4, rgba8) uniform readonly highp image2D before;
        layout(binding = 5, rgba32f) uniform writeonly highp image2D after;
        layout(binding = 6, r32ui) uniform highp uimage2D counts;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            vec4 seen = imageLoad(before, at);
            vec4 color = texture(plain, seen.xy) + textureLod(sky, seen.xyz - 0.5, 1.0);
            imageStore(after, at, color + texture(depths, seen.xyz));
            imageAtomicAdd(counts, at, texelFetch(layers, ivec3(0, 0, 1), 0).y);
        }";
    let faults = [
        ["seen.xy)", "seen.yx)"],
        ["0.5, 1.0", "0.5, 0.0"],
        ["+ texture(d", "- texture(d"],
        ["0, 0, 1", "0, 0, 2"],
    ];
    for (api, version) in [(Vulkan, "450"), (OpenGl, "430"), (OpenGl, "320 es")] {
        assert_shows(&compute(api, &format!("#version {version}\n{body}")), &faults);
    }
}

#[test]
fn separate_samplers_and_arrays_with_no_size() {
    let text = "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 2) in;
        layout(binding = 0) uniform itexture2D pictures[];
        layout(binding = 1) uniform sampler nearest;
        layout(binding = 2) buffer Data { uint which[2]; ivec4 results[2]; };
        void main() {
            uint id = gl_LocalInvocationID.x;
            results[id] = texture(nonuniformEXT(isampler2D(pictures[which[id]], nearest)), vec2(0.3));
        }";
    assert_shows(&compute(Vulkan, text), &[["which[id]", "which[id] / 2"]]);
}

#[test]
fn references_lead_to_buffers_and_lists_end() {
    let text = "#version 450
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430) buffer Node { Node next; int value; };
        layout(buffer_reference, std430) buffer Sums { int sums[]; };
        layout(push_constant) uniform Push { Node first; uint64_t address; };
        layout(local_size_x = 1) in;
        void main() {
            int sum = 0;
            for (Node node = first; uint64_t(node) != 0; node = node.next) sum = sum * 5 + node.value;
            Sums(address).sums[gl_GlobalInvocationID.x] = sum;
        }";
    let mut plain = compute(Vulkan, text);
    plain.vulkan = VulkanVersion::V1_2;
    let found = assert_shows(&plain, &[["* 5", "* 6"]]);
    let needs = &found.tests[0].pipeline.as_ref().unwrap().needs;
    assert!(needs.contains(&DeviceNeed::Feature("shaderInt64".into())));
}

#[test]
fn subgroups_have_the_size_of_the_target() {
    let text = "#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 16) in;
        layout(binding = 0) buffer Data { int data[]; };
        void main() {
            uint id = (gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID) * gl_SubgroupSize + gl_SubgroupInvocationID;
            data[id] = subgroupAdd(data[id]);
        }";
    let mut plain = compute(Vulkan, text);
    (plain.vulkan, plain.subgroup_size) = (VulkanVersion::V1_1, Some(8));
    let found = assert_shows(&plain, &[["subgroupAdd", "subgroupMax"]]);
    assert_eq!(found.tests[0].pipeline.as_ref().unwrap().subgroup_size(), Some(8));
}

#[test]
fn uniform_blocks_of_opengl_with_one_binding_are_refused() {
    let text = "#version 430
        layout(local_size_x = 1) in;
        layout(std140, binding = 0) uniform First { float one; } first[2];
        layout(std140, binding = 1) uniform Second { float other; };
        layout(std430, binding = 0) buffer Out { float result; };
        void main() { result = first[1].one - other; }";
    let obstacle = Obstacle::new("no script can give two uniform blocks one binding");
    assert_eq!(surveyed(&compute(OpenGl, text)).conclusion, Conclusion::Inconclusive(obstacle));
}

#[test]
fn a_resource_of_vulkan_with_no_binding_is_refused_by_name() {
    let text = "#version 450
        layout(local_size_x = 1) in;
        buffer Out { float result; };
        void main() { result = 2.0; }";
    let found = surveyed(&compute(Vulkan, text)).conclusion;
    assert!(
        matches!(&found, Conclusion::Inconclusive(it) if it.cause.contains("`binding`")),
        "{found:?}"
    );
}

#[test]
fn a_block_beyond_the_limit_is_refused_by_name() {
    let text = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Data { vec4 data[1 << 20]; };
        void main() { data[0] = data[1]; }";
    let Conclusion::Inconclusive(obstacle) = surveyed(&compute(Vulkan, text)).conclusion else {
        panic!("the block is too large");
    };
    assert_eq!(obstacle.cause, "a block of over 1048576 bytes");
}
