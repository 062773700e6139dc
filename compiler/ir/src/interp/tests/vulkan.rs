//! What only Vulkan has: the part that runs, and the refusal of the rest.

use super::*;

#[test]
fn small_and_wide_scalars_lie_in_buffers_as_their_layout_says() {
    let declarations = "
        struct #Mixed { .byte: int8_t, .pair: u16vec2, .half: float16_t, .wide: int64_t }
        global buffer_block @mixed: #Mixed (binding 0) block .Mixed scalar { (), (), (), () }";
    let main = "
        %byte: int8_t = load @mixed[0]
        %product: int8_t = mul %byte, -2i8
        store @mixed[0], %product
        store @mixed[1], u16vec2(1u16, 2u16)
        %third: float16_t = div 1.0hf, 3.0hf
        store @mixed[2], %third
        %wide: int64_t = to_int64 %byte
        %old: int64_t = atomic.add @mixed[3], %wide
        %words: uvec2 = reinterpret %old
        %high: uint = extract.1 %words
        store @out[0][4], %high";
    assert_eq!(run(declarations, main, 5), Ok(defined(&[0x0001_003a, 0x3555_0002, 198, 99, 99])));
}

#[test]
fn specialisation_constants_have_their_defaults() {
    let declarations = "
        spec ^n: uint = id 0 .n 3u
        spec ^twice: uint = add ^n, ^n
        global shared @zeros: [uint; ^twice] = [uint; ^twice](null)";
    let main = "
        %n: uint = specialized ^n
        %length: int = array_length @zeros
        %count: uint = to_uint %length
        store @zeros[%n], %count
        %all: [uint; ^twice] = load @zeros
        %same: [uint; ^twice] = insert.6 %all, 1u
        %set: uint = extract.3 %same
        %last: uint = load @zeros[5]
        %beyond: uint = extract.6 %same
        store @out[0][0], %set
        store @out[0][1], %last
        store @out[0][2], %beyond";
    assert_eq!(run(declarations, main, 3), Ok(vec![Some(6), Some(0), None]));
}

#[test]
fn scoped_atomics_meet_at_a_scoped_barrier() {
    let declarations = "
        global shared @sum: float = 0.0
        global builtin @gl_LocalInvocationIndex: uint";
    let main = "
        %0: float = scoped_atomic.add @sum, 1.5, 2, 256, 0
        device.controlBarrier 2, 2, 256, 8
        %sum: float = scoped_atomic.load @sum, 2, 256, 2
        %whole: uint = to_uint %sum
        %index: uint = load @gl_LocalInvocationIndex
        %copy: uint = device.nonuniformEXT %index
        %dot: uint = device.dotPacked4x8AccSatEXT 258u, 772u, %whole
        scoped_atomic.store @out[0][%copy], %dot, 1, 64, 4
        %1: uint = scoped_atomic.compare_exchange @out[0][2], 14u, %index, 1, 0, 0, 0, 0";
    let (shader, out) = (shader("2 1 1", declarations, main), &mut with_out(vec![Some(14); 3]));
    assert_eq!(dispatch(&shader, out, [1; 3]), Ok(defined(&[14, 14, 0])));
}

#[test]
fn what_needs_a_device_is_refused_by_name() {
    let declarations = "
        spec ^n: uint = constant 2u
        struct #B { .word: uint }
        global buffer_block @many: [#B] (binding 1) block .B std430 { () }
        global builtin @gl_SubgroupSize: uint
        global private @matrices: [coopmat<float, ^n, ^n, ^n, ^n>; 2]";
    for (main, what) in [
        ("%0: uint = device.subgroupAdd 1u", "subgroupAdd"),
        ("%0: uint = load @gl_SubgroupSize", "gl_SubgroupSize"),
        ("device.controlBarrier 1, 3, 0, 0", "barriers for more than a work group"),
        ("%0: acceleration_structure = reinterpret 16u64", "acceleration structures"),
        ("store @many[0][0], 1u", "arrays of descriptors without a size"),
        ("store @matrices[0][0], 1.0", "cooperative matrices"),
    ] {
        assert_eq!(run(declarations, main, 1), Err(Trap::Unsupported(what)));
    }
    let grouped = shader("2 2 1 derivative_group_quads", "", "%0: float = derivative_x.any 1.0");
    assert!(matches!(Executable::new(&grouped), Err(Trap::Unsupported(_))));
}
