//! Shaders with Vulkan's extensions, which are compiled, read, written again and read again.

use shakedown_compiler::{LinkOptions, Options, Stage, TargetEnv, compile, link_with};
use shakedown_ir::Environment;

use crate::{interface, shader, to_rewrite};

pub(crate) struct Case {
    /// The extension of its file.
    pub(crate) name: &'static str,
    stage: Stage,
    extensions: &'static str,
    text: &'static str,
    /// What its IR has.
    wanted: &'static str,
}

pub(crate) const CASES: [Case; 8] = [
    Case {
        name: "references.comp",
        stage: Stage::Compute,
        extensions: "EXT_buffer_reference2 EXT_scalar_block_layout EXT_shader_explicit_arithmetic_types
            EXT_shader_atomic_int64 EXT_shader_atomic_float EXT_null_initializer",
        text: "layout(local_size_x_id = 3) in;
            layout(constant_id = 1) const int N = 2;
            struct Item { f16vec3 at; uint8_t tag; mat2x3 m; };
            layout(buffer_reference) buffer Node;
            layout(buffer_reference, scalar, row_major) buffer Node { Node next; Item item; uint64_t sum; float mass; };
            layout(push_constant) uniform Roots { Node root; uint64_t other; };
            shared int counts[N * 2 % 3] = {};
            Node second(Node node) { return node.next + 1; }
            void main() {
                Item item = second(root).item;
                Node(other).item = item;
                atomicAdd(root.sum, uint64_t(counts[item.tag]));
                atomicAdd(root.mass, float(gl_WorkGroupSize.x));
            }",
        wanted: "referenced reinterpret atomic.add row_major",
    },
    Case {
        name: "matrices.comp",
        stage: Stage::Compute,
        extensions: "KHR_cooperative_matrix KHR_memory_scope_semantics EXT_shader_explicit_arithmetic_types
            EXT_integer_dot_product",
        text: "layout(local_size_x = 32) in;
            layout(constant_id = 0) const uint M = 16;
            layout(binding = 0) workgroupcoherent buffer Data { uint n; uvec4 all[]; };
            #define OF(T, USE) coopmat<T, gl_ScopeSubgroup, M, 16, gl_MatrixUse##USE>
            void main() {
                OF(int8_t, A) a;
                coopMatLoad(a, all, n, 4, gl_CooperativeMatrixLayoutRowMajor);
                coopmat<uint8_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b = coopmat<uint8_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(2);
                OF(int, Accumulator) c = coopMatMulAdd(a, b, OF(int, Accumulator)(0));
                for (int i = 0; i < c.length(); i++) c[i] += dotPacked4x8AccSatEXT(n, i, 3);
                coopMatStore(OF(uint16_t, Accumulator)(-c * 2 + c), all, 0, 4, gl_CooperativeMatrixLayoutColumnMajor);
            }",
        wanted: "coopMatLoad coopMatMulAdd coopMatLength coopMatNegate coopMatScale coopMatAdd coopMatConvert
            coopMatStore dotPacked4x8AccSatEXT",
    },
    Case {
        name: "subgroups.comp",
        stage: Stage::Compute,
        extensions: "KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_clustered
            KHR_shader_subgroup_quad KHR_memory_scope_semantics EXT_debug_printf ARB_shader_clock",
        text: "layout(local_size_x = 8) in;
            layout(binding = 0) buffer Data { uint n; int i; float f; };
            void main() {
                n = subgroupBallotExclusiveBitCount(subgroupBallot(subgroupElect()) & gl_SubgroupLtMask);
                i = subgroupInclusiveMin(i) + subgroupClusteredXor(i, 4);
                f = subgroupQuadSwapDiagonal(f);
                subgroupBarrier();
                atomicStore(n, clock2x32ARB().x, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
                debugPrintfEXT(\"%d apples\", i);
            }",
        wanted: "subgroupBallotExclusiveBitCount subgroupElect gl_SubgroupLtMask subgroupInclusiveMin
            subgroupClusteredXor subgroupQuadSwapDiagonal controlBarrier clock2x32ARB debugPrintfEXT apples",
    },
    Case {
        name: "images.frag",
        stage: Stage::Fragment,
        extensions: "EXT_nonuniform_qualifier ARB_sparse_texture2 ARB_sparse_texture_clamp
            EXT_demote_to_helper_invocation EXT_samplerless_texture_functions EXT_multiview
            EXT_fragment_shader_barycentric",
        text: "layout(binding = 0) uniform texture2D textures[];
            layout(binding = 1) uniform sampler state;
            layout(binding = 2, input_attachment_index = 1) uniform subpassInputMS before;
            layout(location = 0) flat in int index;
            layout(location = 1) pervertexEXT in vec2 corners[];
            layout(location = 0) out mediump vec4 color;
            void main() {
                vec2 at = corners[1] * gl_BaryCoordEXT.y;
                int code = sparseTextureClampARB(sampler2D(textures[nonuniformEXT(index)], state), at, 2.0, color);
                if (!sparseTexelsResidentARB(code)) demote;
                color += subpassLoad(before, gl_ViewIndex) + texelFetch(textures[0], ivec2(at), 0);
            }",
        wanted: "nonuniformEXT min_level.sparse sparseTexelsResidentARB demote subpassLoad gl_BaryCoordEXT",
    },
    Case {
        name: "rays.rchit",
        stage: Stage::ClosestHit,
        extensions: "EXT_ray_tracing EXT_ray_query",
        text: "layout(binding = 0) uniform accelerationStructureEXT scene;
            layout(shaderRecordEXT) buffer Record { uvec2 address; };
            layout(location = 0) rayPayloadInEXT vec4 result;
            layout(location = 1) rayPayloadEXT float shade;
            layout(location = 2) callableDataEXT int called;
            hitAttributeEXT vec2 weights;
            float distance_of(rayQueryEXT query) {
                while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query);
                return rayQueryGetIntersectionTEXT(query, true);
            }
            void main() {
                rayQueryEXT query;
                rayQueryInitializeEXT(query, scene, 0, 255, gl_WorldRayOriginEXT, 0.0, gl_ObjectToWorldEXT[1], gl_HitTEXT);
                traceRayEXT(accelerationStructureEXT(address), 0, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), distance_of(query), 1);
                executeCallableEXT(gl_InstanceID, 2);
                result = vec4(weights, shade, called);
            }",
        wanted: "rayQueryInitializeEXT rayQueryGetIntersectionTEXT traceRayEXT executeCallableEXT shader_record",
    },
    Case {
        name: "rays.rahit",
        stage: Stage::AnyHit,
        extensions: "EXT_ray_tracing",
        text: "void main() { if (gl_PrimitiveID > 2) ignoreIntersectionEXT; terminateRayEXT; }",
        wanted: "ignoreIntersectionEXT terminateRayEXT",
    },
    Case {
        name: "meshes.task",
        stage: Stage::Task,
        extensions: "EXT_mesh_shader",
        text: "layout(local_size_x = 1) in;
            taskPayloadSharedEXT uint first;
            void main() { first = gl_WorkGroupID.x; EmitMeshTasksEXT(2, 1, 1); }",
        wanted: "task_payload EmitMeshTasksEXT",
    },
    Case {
        name: "meshes.mesh",
        stage: Stage::Mesh,
        extensions: "EXT_mesh_shader",
        text: "layout(local_size_x = 3) in;
            layout(triangles, max_vertices = 3, max_primitives = 2) out;
            layout(location = 0) perprimitiveEXT out vec3 normals[];
            void main() {
                SetMeshOutputsEXT(3, 1);
                gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(1);
                gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = false;
                gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
                normals[0] = vec3(1);
            }",
        wanted: "SetMeshOutputsEXT gl_MeshVerticesEXT gl_CullPrimitiveEXT gl_PrimitiveTriangleIndicesEXT",
    },
];

impl Case {
    pub(crate) fn source(&self) -> String {
        let extensions =
            self.extensions.split_whitespace().map(|it| format!("#extension GL_{it} : require\n"));
        format!("#version 460\n{}{}", String::from_iter(extensions), self.text)
    }

    fn compile(&self, environment: TargetEnv) -> Vec<u32> {
        let options = Options::default().target_env(environment);
        let object = compile(self.name, &self.source(), self.stage, &options)
            .unwrap_or_else(|it| panic!("{it}"));
        let program = link_with(&[&object], &LinkOptions::default().separable(true)).unwrap();
        program.spirv(self.stage).unwrap()
    }

    /// Checks how a module of it reads, and gives what the back end writes of that.
    pub(crate) fn rewrite(&self, module: &[u32]) -> Vec<u32> {
        drop(shader(module));
        let before = to_rewrite(module);
        let written = shakedown_spirv::emit(&before.shader, Environment::Vulkan).unwrap();
        let after = to_rewrite(&written);
        assert_eq!(interface::difference(&before, &after), None, "{}", self.name);
        for text in [before.shader.to_string(), after.shader.to_string()] {
            for word in self.wanted.split_whitespace() {
                assert!(text.contains(word), "{word}\n{text}");
            }
        }
        written
    }
}

pub(crate) fn modules() -> impl Iterator<Item = Vec<u32>> {
    CASES.iter().map(|case| case.compile(TargetEnv::Vulkan1_3))
}

#[test]
fn a_rewritten_module_keeps_its_interface_and_its_device_functions() {
    for case in &CASES {
        for environment in [TargetEnv::Vulkan1_2, TargetEnv::Vulkan1_3] {
            let module = case.compile(environment);
            assert_eq!(case.rewrite(&module)[1], module[1], "the version of {}", case.name);
        }
    }
}
