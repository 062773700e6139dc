//! What only a device can run, so that the instructions themselves are compared.

use shakedown_ir::{DeviceFunction, Opcode, Qualifiers, Root};
use shakedown_syntax::Stage;

use super::{instructions, vulkan};

/// Each case is the body of `main`, and pieces of the IR's text in their order.
#[track_caller]
fn check(stage: Stage, extensions: &str, declarations: &str, cases: &[(&str, &[&str])]) {
    for &(body, pieces) in cases {
        let source = format!("{declarations} void main() {{ {body} }}");
        let text = vulkan(stage, extensions, &source).to_string();
        let mut rest = text.as_str();
        for piece in pieces {
            rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} in\n{text}")).1;
        }
    }
}

#[test]
fn references_are_followed_and_moved_by_whole_blocks() {
    check(
        Stage::Vertex,
        "EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_shader_explicit_arithmetic_types",
        "layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int x[3]; };
        layout(push_constant) uniform P { Node n; uvec2 address; };",
        &[
            ("n.next.x[2] = 7;", &["%0", "%1", "[%0][0]", "store", "[%1][1][2], 7"]),
            ("n[2].x[0] = 7;", &["reinterpret %0", "mul", ", 24", "add", "reinterpret", "store"]),
            ("Node m = n; m -= 1;", &["mul", ", 24", "sub", "reinterpret", "store $m"]),
            ("int64_t d = n.next - n;", &["sub", "to_int64", "div", ", 24"]),
            ("uint64_t a = uint64_t(Node(address));", &["reinterpret %0", "reinterpret %1"]),
        ],
    );
}

#[test]
fn a_reference_passes_on_the_memory_qualifiers_of_its_holder() {
    let source = "layout(buffer_reference) buffer R { int x; };
        layout(binding = 0) coherent buffer B { R member[2]; };
        void main() { R plain = member[0]; volatile R shaky = plain; plain.x = 1; shaky.x = 2; member[1].x = 3; }";
    let shader = vulkan(Stage::Vertex, "EXT_buffer_reference", source);
    let stored = instructions(&shader).filter_map(|it| match *it.opcode() {
        Opcode::Store(Root::Global(id)) => {
            Some(shader.globals[id].block.as_ref()?.members[0].qualifiers)
        }
        _ => None,
    });
    assert_eq!(
        stored.collect::<Vec<_>>(),
        [Qualifiers::empty(), Qualifiers::VOLATILE, Qualifiers::COHERENT]
    );
}

#[test]
fn operators_on_cooperative_matrices_are_device_functions() {
    use DeviceFunction as F;
    let source = "layout(local_size_x = 32) in; layout(constant_id = 0) const uint n = 16;
        layout(binding = 0) buffer B { float data[]; };
        #define M(type, use) coopmat<type, gl_ScopeSubgroup, n, 16, gl_MatrixUse##use>
        M(float, Accumulator) one = M(float, Accumulator)(1.0);
        void main() {
            M(float, A) a; M(float, B) b = M(float, B)(M(int, B)(2));
            coopMatLoad(a, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
            a = -a + 2.0 * a - a * a / a; a *= 3.0; a[a.length() - 1] = (+b)[0];
            coopMatStore(coopMatMulAdd(a, b, one), data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
        }";
    let shader =
        vulkan(Stage::Compute, "KHR_cooperative_matrix KHR_memory_scope_semantics", source);
    let functions = instructions(&shader).filter_map(|it| match *it.opcode() {
        Opcode::Device(function) | Opcode::DeviceAccess(function, _) => Some(function),
        _ => None,
    });
    #[rustfmt::skip]
    let expected = [
        F::CoopMatConvert, F::CoopMatLoad, F::CoopMatNegate, F::CoopMatScale, F::CoopMatAdd,
        F::CoopMatMultiply, F::CoopMatDivide, F::CoopMatSubtract, F::CoopMatScale,
        F::CoopMatLength, F::CoopMatMulAdd, F::CoopMatStore,
    ];
    assert_eq!(functions.collect::<Vec<_>>(), expected);
}

#[test]
fn a_ray_query_is_never_copied() {
    let source = "bool next(rayQueryEXT query) { return rayQueryProceedEXT(query); }
        void main() { for (;;) { rayQueryEXT mine, more[2]; next(mine); next(more[1]); } }";
    let shader = vulkan(Stage::Vertex, "EXT_ray_query", source);
    assert_eq!(shader.globals.iter().filter(|(_, it)| shader.is_ray_query(it)).count(), 2);
    assert!(instructions(&shader).all(|it| !matches!(it.opcode(), Opcode::Store(_))), "{shader}");
}

#[test]
fn payloads_are_places_and_ending_functions_jump() {
    check(
        Stage::Miss,
        "EXT_ray_tracing",
        "layout(location = 1) callableDataEXT int one; layout(location = 2) callableDataEXT int two;",
        &[("executeCallableEXT(5u, 2);", &["executeCallableEXT @two, 5u"])],
    );
    let cases: &[(_, &[_])] = &[("ignoreIntersectionEXT;", &["ignoreIntersectionEXT\n  discard"])];
    check(Stage::AnyHit, "EXT_ray_tracing", "", cases);
}

#[test]
fn atomics_have_a_scope_only_if_the_source_gives_one() {
    check(
        Stage::Fragment,
        "KHR_memory_scope_semantics",
        "layout(binding = 0) buffer B { int x; } b; layout(binding = 1, r32i) uniform iimage2DMS i;",
        &[
            ("atomicCompSwap(b.x, 1, 2);", &[" atomic.compare_exchange @b[0], 1, 2\n"]),
            ("atomicAdd(b.x, 7, gl_ScopeDevice, 0, 0);", &["scoped_atomic.add @b[0], 7, 1, 0, 0"]),
            ("atomicStore(b.x, 7, gl_ScopeDevice, 0, 0);", &["scoped_atomic.store @b[0], 7, 1"]),
            ("imageAtomicAdd(i, ivec2(0), 1, 7);", &["image_atomic.add"]),
            ("imageAtomicAdd(i, ivec2(0), 1, 7, 1, 0, 0);", &["image_scoped_atomic.add"]),
        ],
    );
}

#[test]
fn sparse_look_ups_store_their_texel() {
    check(
        Stage::Fragment,
        "ARB_sparse_texture2 ARB_sparse_texture_clamp",
        "layout(binding = 0) uniform sampler2D s; layout(binding = 1, rgba8) uniform image2D i;
        vec4 texel; int code;",
        &[
            (
                "code = sparseTextureOffsetClampARB(s, vec2(1), ivec2(2), 3.0, texel, 4.0);",
                &[".sparse", "4.0", "2", "3.0\n", "extract.1", "@texel", "extract.0", "@code"],
            ),
            ("sparseTextureGatherARB(s, vec2(1), texel);", &[".sparse", ", 0\n", "store @texel"]),
            ("sparseImageLoadARB(i, ivec2(1), texel);", &["sparse_image_load", "store @texel"]),
        ],
    );
}

#[test]
fn nonuniform_marks_the_index_of_a_descriptor() {
    let marked: &[_] = &["%1: int = device.nonuniformEXT %0", "[%1]"];
    check(
        Stage::Fragment,
        "EXT_nonuniform_qualifier",
        "layout(binding = 0) uniform sampler2D all[]; layout(binding = 1) uniform texture2D t[];
        layout(binding = 2) uniform sampler s; int i; nonuniformEXT int j;",
        &[
            ("texture(all[nonuniformEXT(i)], vec2(0));", marked),
            ("texture(all[j], vec2(0));", marked),
            ("texture(nonuniformEXT(all[i]), vec2(0));", marked),
            ("texture(nonuniformEXT(sampler2D(t[i], s)), vec2(0));", marked),
        ],
    );
}
