//! Globals, blocks, shared memory, images and the other stages.

use shakedown_ir::interp::{Image, Resources};
use shakedown_ir::{Global, ImageFormat, Jump, Packing, Qualifiers, Shader, Storage};
use shakedown_syntax::Stage;

use crate::{LOG_WORDS, check, dispatch, lowered, program};

fn global<'a>(shader: &'a Shader, name: &str) -> &'a Global {
    shader.globals.iter().map(|(_, global)| global).find(|global| global.name == name).unwrap()
}

fn words(values: &[u32]) -> Vec<Option<u32>> {
    values.iter().copied().map(Some).collect()
}

#[test]
fn globals_are_initialised_in_order_before_main() {
    check(&[
        ("int a = 1; int b = seen(a + 1); int c = b++ * 2;", "put(b); put(c);", &[2, 3, 4]),
        ("layout(location = 0) uniform int u = 7; int g = u;", "put(g);", &[7]),
    ]);
}

#[test]
fn an_object_without_main_keeps_its_initialisers() {
    let shader = lowered(Stage::Compute, "#version 450\nuniform int u; int g = u;");
    let names: Vec<_> = shader.functions.iter().map(|(_, function)| &function.name).collect();
    assert_eq!(names, ["gl_initialize"]);
}

#[test]
fn buffers_have_lengths_and_atomics() {
    check(&[
        ("", "put(logged.length());", &[LOG_WORDS as i32 - 2]),
        ("", "put(atomicAdd(zero, 5)); put(atomicCompSwap(zero, 5, 2)); put(zero);", &[0, 5, 2]),
        (
            "shared uvec2 s;",
            "s = uvec2(6, 3); atomicAnd(s.x, 3u); atomicMax(s.yx[zero], 9u); put(s.x); put(s.y);",
            &[2, 9],
        ),
    ]);
}

#[test]
fn a_swizzled_store_writes_only_its_components() {
    let shader = program("layout(binding = 1) buffer B { ivec4 v; };", "v.wx = ivec2(1, 2);");
    let main = &shader.functions[shader.entry_point.unwrap()];
    let accesses = main.values().filter(|&value| main[value].opcode().root().is_some());
    let stored = accesses.map(|value| shader.type_of(main, main[value].path_and_data().1[0]));
    assert_eq!(stored.collect::<Vec<_>>(), [shakedown_ir::Type::INT; 2]);
}

#[test]
fn invocations_meet_at_barriers() {
    let source = "#version 450
        layout(local_size_x = 2, local_size_y = 2) in;
        layout(std430, binding = 0) buffer B { uint results[]; };
        shared uint slots[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
        void main() {
            slots[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x + 10u * gl_LocalInvocationID.y;
            memoryBarrierShared();
            barrier();
            results[gl_LocalInvocationIndex] = slots[3u - gl_LocalInvocationIndex];
        }";
    let mut resources = Resources::default();
    resources
        .storage_buffers
        .bind(0, shakedown_ir::interp::ByteBuffer::from_words(&words(&[0; 4])));
    dispatch(&lowered(Stage::Compute, source), &mut resources);
    assert_eq!(resources.storage_buffers[&0].words().collect::<Vec<_>>(), words(&[11, 10, 1, 0]));
}

#[test]
fn images_pass_through_functions() {
    let declarations = "layout(r32i, binding = 2) uniform iimage2D images[2];
        void paint(writeonly iimage2D image) { imageStore(image, ivec2(1, 0), ivec4(5)); }";
    let body = "paint(images[zero + 1]);
        put(imageAtomicAdd(images[1], ivec2(1, 0), 2));
        put(imageLoad(images[1], ivec2(1, 0)).x);
        put(imageSize(images[1]).y);";
    let mut resources = Resources::default();
    resources
        .storage_buffers
        .bind(0, shakedown_ir::interp::ByteBuffer::from_words(&words(&[0; 5])));
    resources.images.insert(3, Image::new(ImageFormat::R32i, [2, 4, 1]));
    dispatch(&program(declarations, body), &mut resources);
    assert_eq!(resources.storage_buffers[&0].words().collect::<Vec<_>>(), words(&[0, 3, 5, 7, 4]));
}

#[test]
fn blocks_keep_their_decorations() {
    let declarations = "layout(std140, binding = 3, row_major) uniform Shape {
            layout(offset = 16) mat2 rows;
            layout(column_major, align = 64) mat2 columns;
        } shapes[2];
        layout(std430) readonly buffer Data { coherent int first; } data;";
    let shader = program(declarations, "");
    let (shapes, data) = (global(&shader, "shapes"), global(&shader, "data"));
    assert_eq!((shapes.storage, shapes.decorations.binding), (Storage::UniformBlock, Some(3)));
    let block = shapes.block.as_ref().unwrap();
    assert_eq!((block.name.as_str(), block.packing), ("Shape", Packing::Std140));
    let members: Vec<_> =
        block.members.iter().map(|it| (it.offset, it.align, it.qualifiers)).collect();
    assert_eq!(
        members,
        [(Some(16), None, Qualifiers::ROW_MAJOR), (None, Some(64), Qualifiers::empty())]
    );
    let first = data.block.as_ref().unwrap().members[0];
    assert_eq!(data.storage, Storage::BufferBlock);
    assert_eq!(first.qualifiers, Qualifiers::READONLY | Qualifiers::COHERENT);
}

#[test]
fn a_fragment_shader_has_inputs_outputs_and_discard() {
    let source = "#version 450
        flat in int kind;
        layout(location = 1) out vec4 colour;
        void main() { if (kind == 0) discard; colour = gl_FragCoord; }";
    let shader = lowered(Stage::Fragment, source);
    let [kind, colour, position] = ["kind", "colour", "gl_FragCoord"].map(|it| global(&shader, it));
    assert_eq!((kind.storage, kind.decorations.qualifiers), (Storage::Input, Qualifiers::FLAT));
    assert_eq!((colour.storage, colour.decorations.location), (Storage::Output, Some(1)));
    assert_eq!(position.storage, Storage::Builtin);
    let main = &shader.functions[shader.entry_point.unwrap()];
    assert!(main.blocks().any(|block| main.jump(block) == Some(Jump::Discard)));
}
